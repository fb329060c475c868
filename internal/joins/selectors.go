package joins

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// SelectorIndex joins one namespace's Services to the label sets that they select. Both directions
// cost what they find, not what the namespace holds.
type SelectorIndex struct {
	Groups map[kinds.Labels]*LabelGroup
	// withLabel files each group under each of its labels.
	withLabel sets.Multi[kinds.Labels, *LabelGroup]
	// prefixes is a trie of selectors, label by label, with each node stored under its whole path.
	prefixes map[kinds.Labels]*selectorPrefix
}

// LabelGroup is the pods and pod templates that have one set of labels.
type LabelGroup struct {
	Labels    kinds.Labels
	Pods      sets.Bag[*kinds.Pod]
	Workloads sets.Bag[*kinds.Workload]
	Services  sets.Bag[*Service]
	// shape is the latest pod's, for the next one to share.
	shape *kinds.Shape
	// active counts the pods that mayServe.
	active int
}

type selectorPrefix struct {
	// below counts the selectors that start with this prefix, and services have exactly it.
	below    int
	services sets.Bag[*Service]
}

func newSelectorIndex() *SelectorIndex {
	return &SelectorIndex{Groups: map[kinds.Labels]*LabelGroup{}, prefixes: map[kinds.Labels]*selectorPrefix{}}
}

func (x *SelectorIndex) empty() bool { return len(x.Groups) == 0 && len(x.prefixes) == 0 }

// group finds or makes the group for a label set. Call release after taking something out of it.
func (x *SelectorIndex) group(labels kinds.Labels) *LabelGroup {
	g := x.Groups[labels]
	if g != nil {
		return g
	}
	g = &LabelGroup{Labels: labels}
	x.Groups[labels] = g
	for rest := labels; rest != ""; {
		var label kinds.Labels
		label, rest = rest.Cut()
		x.withLabel.Add(label, g)
	}
	var path [256]byte
	x.match(g, path[:0], labels)
	return g
}

func (x *SelectorIndex) match(g *LabelGroup, path []byte, rest kinds.Labels) {
	for rest != "" {
		var label kinds.Labels
		label, rest = rest.Cut()
		longer := append(path, label...) //nolint:gocritic // Siblings reuse the space after path.
		if prefix := x.prefixes[kinds.Labels(longer)]; prefix != nil {
			for s := range prefix.services.All() {
				g.Services.Add(s)
				s.Groups.Add(g)
			}
			if prefix.below > prefix.services.Len() {
				x.match(g, longer, rest)
			}
		}
	}
}

func (x *SelectorIndex) release(g *LabelGroup) {
	if g.Pods.Len()+g.Workloads.Len() > 0 {
		return
	}
	delete(x.Groups, g.Labels)
	for rest := g.Labels; rest != ""; {
		var label kinds.Labels
		label, rest = rest.Cut()
		x.withLabel.Remove(label, g)
	}
	for s := range g.Services.All() {
		s.Groups.Remove(g)
	}
}

func (x *SelectorIndex) addService(s *Service, selector kinds.Labels) {
	var rarest sets.Bag[*LabelGroup]
	for rest := selector; rest != ""; {
		var label kinds.Labels
		first := rest == selector
		label, rest = rest.Cut()
		if groups := x.withLabel[label]; first || groups.Len() < rarest.Len() {
			rarest = groups
		}
		path := selector[:len(selector)-len(rest)]
		if x.prefixes[path] == nil {
			x.prefixes[path] = &selectorPrefix{}
		}
		x.prefixes[path].below++
	}
	x.prefixes[selector].services.Add(s)
	for g := range rarest.All() {
		if g.Labels.Contains(selector) {
			g.Services.Add(s)
			s.Groups.Add(g)
		}
	}
}

func (x *SelectorIndex) removeService(s *Service, selector kinds.Labels) {
	x.prefixes[selector].services.Remove(s)
	for rest := selector; rest != ""; {
		_, rest = rest.Cut()
		path := selector[:len(selector)-len(rest)]
		if x.prefixes[path].below--; x.prefixes[path].below == 0 {
			delete(x.prefixes, path)
		}
	}
	for g := range s.Groups.All() {
		g.Services.Remove(s)
	}
	s.Groups = sets.Bag[*LabelGroup]{}
}
