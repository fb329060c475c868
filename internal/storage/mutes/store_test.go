package mutes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/fakeclock"
)

func at(path string) *Store { return &Store{path: path, matcher: InMemory().matcher} }

func pending(context, namespace string) *event.Finding {
	return &event.Finding{ID: "other", Context: context, Reason: reasons.ClaimPending, Object: event.Ref{Namespace: namespace, Name: "scratch"}}
}

func TestVersion1OpensWhole(t *testing.T) {
	s := at(filepath.Join("testdata", "v1.json"))
	if list := s.List(); len(list) != 2 || list[1].Comment != "the team knows" {
		t.Fatalf("have %+v", list)
	}
	for f, want := range map[*event.Finding]bool{
		{ID: "0123456789abcdef"}: true, pending("eu-1", "sandbox-7"): true, pending("eu-2", "sandbox-7"): false, pending("eu-1", "shop"): false,
	} {
		if s.Muted(f) != want {
			t.Errorf("%+v: want muted=%t", f, want)
		}
	}
}

func TestInstancesShareMutesUntilTheyEndOrAreLifted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "mutes.json")
	fakeclock.Test(t, func(t *testing.T) {
		writer, reader, f := at(path), at(path), pending("eu-1", "lab")
		expect := func(when string, want bool) {
			t.Helper()
			if time.Sleep(recheck); reader.Muted(f) != want || at(path).Muted(f) != want {
				t.Fatalf("%s: want muted=%t", when, want)
			}
		}
		expect("at first", false)
		mute, err := writer.Add(Mute{Namespace: "lab"}, time.Hour)
		if expect("once muted", true); err != nil {
			t.Fatal(err)
		}
		if _, err := writer.Lift(mute.ID, "nothing"); err == nil {
			t.Fatal("an unknown ID was taken")
		}
		expect("after a refused lift", true)
		_, _ = writer.Lift(mute.ID)
		expect("once lifted", false)
		_, _ = writer.Add(Mute{Reason: reasons.ClaimPending}, time.Hour)
		expect("muted again", true)
		time.Sleep(time.Hour)
		expect("after its end", false)
	})
}

func TestWritersAtOneTimeLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mutes.json")
	var writers sync.WaitGroup
	for i := range 4 {
		writers.Go(func() {
			if _, err := at(path).Add(Mute{Name: fmt.Sprint(i)}, time.Hour); err != nil {
				t.Error(err)
			}
		})
	}
	if writers.Wait(); len(at(path).List()) != 4 {
		t.Errorf("have %+v", at(path).List())
	}
}

func TestADamagedFileIsReportedMutesNothingAndIsKept(t *testing.T) {
	const good = `{"id":"a","namespace":"lab","until":"2999-01-01T00:00:00Z"}`
	for text, want := range map[string]string{
		``:                                      "damaged",
		`{"version":1,"mutes":[` + good:         "damaged",
		`{"version":2,"mutes":[` + good + `]}`:  "a later release",
		`{"mutes":[` + good + `]}`:              "version 1",
		`{"version":1,"mutes":[` + good + `]}{`: "version 1",
		`{"version":1,"mutes":[` + good + `,{"id":"b","until":"2999-01-01T00:00:00Z"}]}`:       "entry 2",
		`{"version":1,"mutes":[{"namespace":"lab","nam":"x","until":"2999-01-01T00:00:00Z"}]}`: `"nam"`,
	} {
		path := filepath.Join(t.TempDir(), "mutes.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		s, reported := at(path), ""
		s.OnDamage(func(err error) { reported += err.Error() })
		if s.Muted(pending("eu-1", "lab")) || !strings.Contains(reported, want) || !strings.Contains(reported, path) {
			t.Errorf("%s: reported %q", text, reported)
		}
		_, err := s.Add(Mute{Name: "x"}, time.Hour)
		if kept, _ := os.ReadFile(path); err == nil || string(kept) != text {
			t.Errorf("%s was overwritten", text)
		}
	}
}

func TestLengths(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "7d": 168 * time.Hour, "0d": 0, "-1h": 0, "367d": 0, "soon": 0} {
		if have, err := ParseLength(text); have != want || (err != nil) != (want == 0) {
			t.Errorf("%s: have %s, %v", text, have, err)
		}
	}
}

func TestAMuteByIDEndsWhereTheFindingTurnsCritical(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mutes.json")
	warning, critical := pending("eu-1", "lab"), pending("eu-1", "lab")
	warning.Severity, critical.Severity = event.Warning, event.Critical
	sawWarning, sawCritical := at(path), at(path)
	mute, err := sawWarning.Add(Mute{Finding: warning.ID}, time.Hour)
	if err != nil || !sawWarning.Muted(warning) || !sawCritical.Muted(critical) {
		t.Fatal("it is not muted as it was", err)
	}
	if _, err := sawWarning.Add(Mute{Namespace: "other"}, time.Hour); err != nil || sawWarning.Muted(critical) || !sawWarning.Muted(warning) {
		t.Error("a warning's mute covers a critical finding, or no longer the warning", err)
	}
	if critical.Since = mute.Created.Add(time.Minute); at(path).Muted(critical) || !sawCritical.Muted(critical) {
		t.Error("a fresh run mutes what got worse, or a critical finding's mute does not cover its return")
	}
}
