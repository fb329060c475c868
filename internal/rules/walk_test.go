package rules

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// TestWalkBetweenVariants goes from each scenario to each of its variants and back, one object at a time. After
// each step the findings must be those of a fresh run, which they are not if a rule reads something untracked.
func TestWalkBetweenVariants(t *testing.T) {
	for name, s := range loadScenarios(t) {
		t.Run(name, func(t *testing.T) {
			base := s.world(t, &s.variant)
			for _, v := range s.cases()[1:] {
				other := s.world(t, v)
				contexts := contextsOf(slices.Concat(slices.Collect(maps.Values(base)), slices.Collect(maps.Values(other))))
				w := walk{options: engine.Options{Clustersets: s.Clustersets}, contexts: contexts, current: maps.Clone(base), history: s.History != ""}
				// By then every wait is over, so that it does not matter when a run first saw a state.
				w.rig = w.fresh(epoch.Add(2 * time.Hour))
				w.to(t, other, v.About)
				w.to(t, base, "back from: "+v.About)
			}
		})
	}
}

type walk struct {
	*rig
	options  engine.Options
	contexts []string
	current  map[string]item
	history  bool
}

func (s *scenario) world(t *testing.T, v *variant) map[string]item {
	items, err := s.items(v, false)
	if err != nil {
		t.Fatal(err)
	}
	world := map[string]item{}
	for _, i := range items {
		world[i.id()] = i
	}
	return world
}

func (w *walk) fresh(now time.Time) *rig {
	r := newRig(w.options)
	r.now = now
	for _, context := range w.contexts {
		r.connect(context, slices.Collect(maps.Values(w.current)), nil)
	}
	return r
}

// stepsTo changes one object at a time, and yields the ID of each.
func (w *walk) stepsTo(world map[string]item) iter.Seq[string] {
	return func(yield func(string) bool) {
		ids := slices.Concat(slices.Collect(maps.Keys(w.current)), slices.Collect(maps.Keys(world)))
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			old, had := w.current[id]
			i, stays := world[id]
			switch {
			case !stays:
				w.remove(old)
				delete(w.current, id)
			case had && old.object.Metadata().Version == i.object.Metadata().Version:
				continue
			default:
				w.put(i)
				w.current[id] = i
			}
			if !yield(id) {
				return
			}
		}
	}
}

func (w *walk) to(t *testing.T, world map[string]item, about string) {
	w.outwait()
	for id := range w.stepsTo(world) {
		scratch := w.fresh(w.now)
		for _, context := range w.contexts {
			copyHistory(w.engine.Inspect(context), scratch.engine.Inspect(context))
		}
		w.outwait()
		scratch.outwait()
		got := conclusions(w.board)
		if w.history {
			// No fresh run can agree, so this one is made to judge everything again.
			scratch = w.rig
			for _, context := range w.contexts {
				engine.Reconsider(w.engine.Inspect(context))
			}
			w.evaluate()
		}
		if want := conclusions(scratch.board); got != want {
			t.Fatalf("%s\nafter %s:\n%s\nfrom scratch:\n%s", about, id, got, want)
		}
		w.outwait()
	}
}

// outwait lets every grace period end, without a turn for each second between.
func (r *rig) outwait() {
	for range 4 {
		r.pass(2 * time.Second)
		r.now = r.now.Add(30 * time.Minute)
	}
	r.pass(2 * time.Second)
}

func TestTheOrderOfRulesMeansNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, s := range loadScenarios(t) {
		shuffled := slices.Clone(All)
		random.Shuffle(len(shuffled), func(a, b int) { shuffled[a], shuffled[b] = shuffled[b], shuffled[a] })
		if got, want := s.findings(t, shuffled), s.findings(t, All); !bytes.Equal(got, want) {
			t.Errorf("%s, with the rules shuffled:\n%s\nin order:\n%s", name, got, want)
		}
	}
}

// TestGolden shows every word and field that a change to the rules alters.
func TestGolden(t *testing.T) {
	t.Parallel()
	for name, s := range loadScenarios(t) {
		path, got := filepath.Join("testdata", "golden", name+".jsonl"), s.findings(t, All)
		if want, _ := os.ReadFile(path); bytes.Equal(got, want) {
			continue
		}
		if !*update {
			t.Errorf("%s differs: run \"make golden\", and read the diff", path)
		} else if err := os.WriteFile(path, got, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// findings has a line for each case, with what its saved objects give.
func (s *scenario) findings(t *testing.T, rules []*engine.Rule) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, v := range s.cases() {
		items, err := s.items(v, true)
		if err != nil {
			t.Fatal(err)
		}
		r := newRigWith(rules, engine.Options{Saved: true, Clustersets: s.Clustersets})
		for _, context := range contextsOf(items) {
			r.connect(context, items, v.hides(context))
		}
		r.evaluate()
		if err := encoder.Encode(struct {
			About    string           `json:"about"`
			Findings []*event.Finding `json:"findings"`
		}{v.About, r.board.Findings()}); err != nil {
			t.Fatal(err)
		}
	}
	return text.Bytes()
}
