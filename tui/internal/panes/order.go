package panes

import (
	"cmp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Order is how a pane sorts its findings.
type Order int

// The orders.
const (
	WorstFirst Order = iota
	newestFirst
	byCluster
	byName
	orderCount
)

// Next is the order that follows when the user cycles through them.
func (o Order) Next() Order { return (o + 1) % orderCount }

func (o Order) String() string {
	return [...]string{"worst first", "newest first", "by cluster", "by name"}[o]
}

// sort rearranges findings that are worst first, which breaks ties.
func (o Order) sort(s *Scene, findings []*event.Finding) {
	switch o {
	case WorstFirst:
	case newestFirst:
		sortBy(findings, func(f *event.Finding) int64 {
			if f.SinceUnknown {
				return 0
			}
			return -f.Since.UnixMilli()
		})
	case byCluster:
		groupBy(findings, func(f *event.Finding) string { return s.Name(f.Context) }, nil)
	default:
		groupBy(findings, func(f *event.Finding) string { return f.Object.Namespace }, func(group []*event.Finding) {
			sortBy(group, func(f *event.Finding) string { return f.Object.Name })
		})
	}
}

// causesFirst moves effects to the end, so that one incident's many rows do not bury another's cause.
func causesFirst(findings []*event.Finding) []*event.Finding {
	var effects []*event.Finding
	causes := findings[:0]
	for _, f := range findings {
		if f.CausedBy != "" {
			effects = append(effects, f)
		} else {
			causes = append(causes, f)
		}
	}
	return append(causes, effects...)
}

// sortBy is a stable sort that reads each finding once.
func sortBy[K cmp.Ordered](findings []*event.Finding, key func(*event.Finding) K) {
	type keyed struct {
		key   K
		index int
	}
	keys := make([]keyed, len(findings))
	for i, f := range findings {
		keys[i] = keyed{key(f), i}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if order := cmp.Compare(a.key, b.key); order != 0 {
			return order
		}
		return a.index - b.index
	})
	original := slices.Clone(findings)
	for i, k := range keys {
		findings[i] = original[k.index]
	}
}

// groupBy is a stable sort for keys with few distinct values.
func groupBy(findings []*event.Finding, key func(*event.Finding) string, within func([]*event.Finding)) {
	groups := words.Group(findings, key)
	slices.SortFunc(groups, func(a, b []*event.Finding) int { return cmp.Compare(key(a[0]), key(b[0])) })
	for _, group := range groups {
		if within != nil {
			within(group)
		}
		findings = findings[copy(findings, group):]
	}
}
