package engine

import (
	"iter"
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Rule is all that the engine, the Event filter and the manual need to know about one symptom.
type Rule struct {
	Name string
	Pane event.Pane
	// Reasons are those that it may report.
	Reasons []event.Reason
	// Requires are reasons whose rules run first, because it builds on their findings or results.
	Requires []event.Reason
	// Subjects are what it is run on.
	Subjects *Subjects
	// Needs are resources without whose present state it cannot judge. While one is loading, or lost
	// after we had seen it, the rule is not run and its findings stay. One that was never visible does
	// not stop it.
	Needs []kinds.Resource
	// Reads are the other resources without which its pane is incomplete.
	Reads []kinds.Resource
	// ReadsPeers is for a rule whose conclusion another cluster can overturn. A context is nobody's peer until it
	// has loaded, so at start-up the rule's findings wait for the others.
	ReadsPeers bool
	Judge      func(j *Judgement, key kinds.Key)
}

// Facts are what a rule established. Wording them can change nothing else about the finding.
type Facts interface{ Word(kubectl Kubectl) Text }

// Text is the words of a finding. It holds no running clock.
type Text struct {
	Brief, Summary     string
	Evidence, Inferred []string
	Advice, Check, Fix string
}

// Word lets fixed words stand for their facts.
func (t Text) Word(Kubectl) Text { return t }

// Kubectl makes a shell-quoted command for one cluster.
type Kubectl func(namespace string, args ...string) string

// Subjects are a family of things that rules judge, such as Services.
type Subjects struct {
	// changed is touched when a subject is marked, and judged when its findings change.
	changed, judged Topic[kinds.Key]
	slot            int
	// own is set for the resources whose objects mark the subject of their key.
	own [kinds.ResourceCount]bool
	all func(*Cluster) iter.Seq[kinds.Key]
}

// declared holds what packages declare as they are initialised. Using a declaration is the only
// way to read what it stands for, so none can be forgotten.
var declared struct {
	subjects int
	owners   [kinds.ResourceCount][]*Subjects
	objects  [kinds.ResourceCount]*Subjects
	joins    []joinDeclaration
	fleet    []func() FleetJoiner
	events   map[eventType]bool
}

// NewSubjects declares a family that a Join marks. all must yield every member, healthy or not. An object
// of the own resources is part of the subject that has its key, and marks it with no help.
func NewSubjects(all func(*Cluster) iter.Seq[kinds.Key], own ...kinds.Resource) *Subjects {
	subjects := &Subjects{slot: declared.subjects, all: all}
	declared.subjects++
	for _, r := range own {
		subjects.own[r], declared.owners[r] = true, append(declared.owners[r], subjects)
	}
	return subjects
}

// Whole is the key of a family's only subject, and stands for any object of a resource.
var Whole = kinds.Key{}

// OneSubject declares a family whose only member, Whole, is the cluster.
func OneSubject() *Subjects {
	return NewSubjects(func(*Cluster) iter.Seq[kinds.Key] { return slices.Values([]kinds.Key{Whole}) })
}

// EveryObject declares the objects of a resource as subjects. Each is marked when it changes.
func EveryObject(r kinds.Resource) *Subjects {
	if declared.objects[r] == nil {
		declared.objects[r] = NewSubjects(func(c *Cluster) iter.Seq[kinds.Key] { return maps.Keys(c.objects[r]) }, r)
	}
	return declared.objects[r]
}

// Named is the key of something that has no namespace.
func Named(name string) kinds.Key { return kinds.Key{Name: name} }

// panesOf gives, for each resource, the panes that are incomplete without it.
func panesOf(rules []*Rule) (panes [kinds.ResourceCount][]event.Pane) {
	for r := range kinds.ResourceCount {
		for _, pane := range event.Panes {
			if slices.ContainsFunc(rules, func(rule *Rule) bool {
				return rule.Pane == pane && (slices.Contains(rule.Needs, r) || slices.Contains(rule.Reads, r))
			}) {
				panes[r] = append(panes[r], pane)
			}
		}
	}
	return panes
}

// Amendment adds to a finding that a rule has just reported. It must not change its reason or its object.
type Amendment func(j *Judgement, f *event.Finding)

// Amended returns rules that pass all they report through the amendments, so that what goes for every
// finding is said once, and no rule can forget it.
func Amended(rules []*Rule, amendments ...Amendment) []*Rule {
	amended := make([]*Rule, len(rules))
	for i, rule := range rules {
		amended[i] = new(*rule)
		amended[i].Judge = func(j *Judgement, key kinds.Key) {
			rule.Judge(j, key)
			for at := range j.reported {
				for _, amend := range amendments {
					amend(j, &j.reported[at])
				}
			}
		}
	}
	return amended
}
