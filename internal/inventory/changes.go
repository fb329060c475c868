package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/changes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// readsAtOnce bounds the requests to one cluster.
const readsAtOnce = 6

// Changes lists what has changed in the fleet. It reads the history of workloads that were lately written, so it can take seconds.
func (v *Inventory) Changes(ctx context.Context, since time.Time) event.Changelog {
	log := v.survey(ctx, func(string) changes.Survey { return changes.Everything(since) })
	log.Changes = slices.DeleteFunc(log.Changes, func(c event.Change) bool {
		return c.Object.Namespace != "" && v.LeavesOut != nil && v.LeavesOut(c.Object.Namespace)
	})
	return log
}

// AddChanges gives each row of one Service what has changed behind it within changes.Window. It reads, as Changes does.
func (v *Inventory) AddChanges(ctx context.Context, now time.Time, rows []*event.Service) {
	byContext := map[string]*event.Service{}
	for _, row := range rows {
		byContext[row.Context] = row
	}
	for _, change := range v.survey(ctx, func(name string) changes.Survey {
		if byContext[name] == nil {
			return nil
		}
		return changes.Behind(byContext[name].Ref(), now.Add(-changes.Window))
	}).Changes {
		byContext[change.Context].Changes = append(byContext[change.Context].Changes, change)
	}
}

func (v *Inventory) survey(ctx context.Context, of func(context string) changes.Survey) (log event.Changelog) {
	var surveys []*clusterSurvey
	v.EachCluster(func(c *rule.Cluster) {
		if survey := of(c.Name()); survey != nil && engine.SameAs(c) == "" {
			surveys = append(surveys, &clusterSurvey{Inventory: v, context: c.Name(), survey: survey, answers: map[changes.Need][]kinds.Object{}, refused: map[kinds.Resource]string{}})
		}
	})
	crash.Each(surveys, len(surveys), func(_ int, s *clusterSurvey) { s.run(ctx) })
	// A Change is large, so it is pointers that are sorted.
	var all []*event.Change
	for _, s := range surveys {
		for i := range s.found {
			s.found[i].Context, all = s.context, append(all, &s.found[i])
		}
		for _, r := range slices.Sorted(maps.Keys(s.refused)) {
			log.Unread = append(log.Unread, fmt.Sprintf("%s in %s: %s", r.Info().Plural, s.context, s.refused[r]))
		}
	}
	slices.SortStableFunc(all, func(a, b *event.Change) int {
		if later := b.Time.Compare(a.Time); later != 0 {
			return later
		}
		return cmp.Or(strings.Compare(a.Context, b.Context), strings.Compare(a.Object.Namespace, b.Object.Namespace),
			strings.Compare(a.Object.Name, b.Object.Name), strings.Compare(a.Object.Kind, b.Object.Kind))
	})
	log.Changes = make([]event.Change, len(all))
	for i, change := range all {
		log.Changes[i] = *change
	}
	return log
}

// clusterSurvey runs a survey, reads what it lacked, and runs it again, so that diagnosis never waits for a read.
type clusterSurvey struct {
	*Inventory
	context string
	survey  changes.Survey
	found   []event.Change

	answered sync.Mutex
	answers  map[changes.Need][]kinds.Object
	refused  map[kinds.Resource]string
}

func (s *clusterSurvey) run(ctx context.Context) {
	// Revisions name the ConfigMaps, and the last round only looks.
	const rounds = 3
	for round := 1; ; round++ {
		lacking := s.look()
		if len(lacking) == 0 || round == rounds {
			return
		}
		crash.Each(lacking, readsAtOnce, func(_ int, need changes.Need) { s.read(ctx, need) })
	}
}

func (s *clusterSurvey) look() (lacking []changes.Need) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c := s.Inspect(s.context); {
	case c == nil:
	case c.Saved():
		s.found = s.survey(c, changes.Saved(c))
	default:
		s.found = s.survey(c, func(need changes.Need) []kinds.Object {
			objects, asked := s.answers[need]
			if !asked {
				s.answers[need], lacking = nil, append(lacking, need)
			}
			return objects
		})
	}
	return lacking
}

func (s *clusterSurvey) read(ctx context.Context, need changes.Need) {
	check := kinds.Check{Context: s.context, Resource: need.Resource, Namespace: need.Namespace, Name: need.Name, Selector: need.Selector}
	if need.Resource == kinds.Events {
		check.AboutKind = need.Owner.Kind
	}
	objects, failure := s.Read(ctx, check)
	s.answered.Lock()
	defer s.answered.Unlock()
	if s.answers[need] = objects; failure != nil {
		s.refused[need.Resource] = failure.Message
	}
}
