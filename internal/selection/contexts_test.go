package selection

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/config"
)

func TestWhichLostContextsWereAskedFor(t *testing.T) {
	settings := config.Config{Aliases: map[string]string{"us": "prod-us"}, Groups: map[string][]string{"prod": {"prod-eu", "prod-us"}}}
	configured := settings
	configured.Contexts = []string{"prod-eu", "test-1"}
	for _, c := range []struct {
		Selection
		want string
	}{
		{Selection{Config: &settings}, ""},
		{Selection{Config: &settings, Contexts: []string{"prod-*"}}, ""},
		{Selection{Config: &settings, Contexts: []string{"^dev"}}, ""},
		{Selection{Config: &settings, Context: "us"}, "prod-us"},
		{Selection{Config: &settings, Contexts: []string{"prod-eu,prod-us"}}, "prod-us"},
		{Selection{Config: &settings, Contexts: []string{"@prod"}}, "prod-us"},
		{Selection{Config: &settings, Contexts: []string{"prod-*,test-*"}}, "test-1 test-2"},
		{Selection{Config: &configured}, "test-1"},
	} {
		asked := c.AskedFor([]string{"prod-eu", "dev"})
		got := slices.DeleteFunc([]string{"prod-us", "test-1", "test-2"}, func(name string) bool { return !asked(name) })
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q %q: got %q, want %q", c.Context, c.Contexts, got, c.want)
		}
	}
}

func TestAChoiceOfNothingGetsOneLineWithTheNextStep(t *testing.T) {
	for want, s := range map[string]Selection{
		`no context is named "eu-2"; did you mean`: {Context: "eu-2"},
		`no context matches "ap-*"; `:              {Contexts: []string{"eu-1,ap-*"}},
		"excludes every context; ":                 {Contexts: []string{"^*"}},
	} {
		s.Config = &config.Config{}
		if _, err := s.ByFlags([]string{"eu-1", "us-1"}, "list them"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
