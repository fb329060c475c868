package files

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDirectories(t *testing.T) {
	home, chosen := t.TempDir(), t.TempDir()
	for _, c := range []struct {
		name, variable, value string
		dir                   func(string) (string, error)
		want                  string
	}{
		{"state as set", "XDG_STATE_HOME", chosen, State, chosen},
		{"state by default", "XDG_STATE_HOME", "", State, filepath.Join(home, ".local", "state")},
		{"config as set", "XDG_CONFIG_HOME", chosen, Config, chosen},
		{"a relative path is ignored", "XDG_CONFIG_HOME", "here", Config, filepath.Join(home, ".config")},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("HOME", home)
			t.Setenv("USERPROFILE", home)
			t.Setenv(c.variable, c.value)
			if got, err := c.dir("x"); err != nil || got != filepath.Join(c.want, "kubectl-fleet", "x") {
				t.Errorf("got %q, %v; want kubectl-fleet under %q", got, err, c.want)
			}
		})
	}
}

func TestNoHomeNamesTheVariable(t *testing.T) {
	for _, variable := range []string{"HOME", "USERPROFILE", "XDG_STATE_HOME"} {
		t.Setenv(variable, "")
	}
	if _, err := State("journal"); err == nil || !strings.Contains(err.Error(), "XDG_STATE_HOME") {
		t.Errorf("got %v", err)
	}
}
