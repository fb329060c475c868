// Package service sets one Service's clusters side by side, for the service command and the screen.
package service

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sahilm/fuzzy"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Column is one of the facts that are compared.
type Column int

// The columns.
const (
	Ready Column = iota
	Image
	Rollout
	Restarts
	Routes
	Export
	columns
)

// Headings names the columns.
var Headings = [columns]string{"READY", "IMAGE", "ROLLOUT", "RESTARTS", "ROUTES", "EXPORT"}

// Nothing fills a cell that has no value.
const Nothing = "-"

// Cell is one fact in one cluster. Odd is set when it stands out from the other clusters.
type Cell struct {
	Text string
	Odd  bool
}

// Row is the Service in one cluster.
type Row struct {
	*event.Service
	Cells  [columns]Cell
	Export event.CellState
	// Findings are about the Service or its export, or name it as related, or break a hop of its path, worst first.
	Findings []*event.Finding
	// Seen is false when the row is what was last known.
	Seen bool
}

// Comparison is one Service in the whole fleet.
type Comparison struct {
	Name board.ServiceName
	// Rows has the clusters in trouble first.
	Rows []Row
	// Absent lists the contexts that do not have the Service, and Unseen those where that is not known.
	Absent, Unseen []string
}

// Compare lays the board's findings and exports over a Service's clusters.
func Compare(b *board.Board, triage board.Triage, name board.ServiceName, services []*event.Service) Comparison {
	c := Comparison{Name: name}
	findings := findingsOf(b, name, services)
	for _, service := range services {
		cluster := b.Cluster(service.Context)
		if cluster != nil && cluster.SameAs != "" {
			continue
		}
		row := Row{Service: service, Findings: withHops(b, service, findings[service.Context]), Export: b.ExportState(service.Context, name),
			Seen: cluster == nil || cluster.State.Seen()}
		slices.SortStableFunc(row.Findings, func(x, y *event.Finding) int {
			return cmp.Or(cmp.Compare(triage.Tier(x), triage.Tier(y)), cmp.Compare(y.Severity.Rank(), x.Severity.Rank()))
		})
		row.fill(triage.Now, versions(service, services))
		c.Rows = append(c.Rows, row)
	}
	slices.SortFunc(c.Rows, func(x, y Row) int {
		return cmp.Or(cmp.Compare(x.rank(triage), y.rank(triage)), cmp.Compare(x.Context, y.Context))
	})
	c.markOdd(triage.Now)
	for _, cluster := range b.Clusters() {
		switch {
		case cluster.SameAs != "" || slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Context == cluster.Context }):
		case cluster.State.Seen() && !slices.ContainsFunc(cluster.Gaps, func(g event.Gap) bool { return hidesServices(g, name.Namespace) }):
			c.Absent = append(c.Absent, cluster.Context)
		default:
			c.Unseen = append(c.Unseen, cluster.Context)
		}
	}
	return c
}

func hidesServices(gap event.Gap, namespace string) bool {
	return gap.Resource == "services" && !slices.Contains(gap.Visible, namespace)
}

func findingsOf(b *board.Board, name board.ServiceName, services []*event.Service) map[string][]*event.Finding {
	isIt := func(object event.Ref) bool {
		return object.Name == name.Name && object.Namespace == name.Namespace &&
			(strings.HasPrefix(object.Kind, "Service") || slices.ContainsFunc(services, func(s *event.Service) bool { return s.Kind == object.Kind }))
	}
	var found []*event.Finding
	for f := range b.All() {
		if isIt(f.Object) || slices.ContainsFunc(f.Related, isIt) {
			found = append(found, f)
		}
	}
	// The Service's own finding says more than that of its export or its node.
	indirect := func(f *event.Finding) int {
		return slices.Index([]bool{true, false}, isIt(f.Object) && f.Pane == event.Endpoints)
	}
	slices.SortFunc(found, func(x, y *event.Finding) int {
		return cmp.Or(cmp.Compare(indirect(x), indirect(y)), board.Compare(x, y))
	})
	byContext := map[string][]*event.Finding{}
	for _, f := range found {
		byContext[f.Context] = append(byContext[f.Context], f)
	}
	return byContext
}

// splitImage leaves out the registry, which often differs by region for the very same image.
func splitImage(image string) (name, version string) {
	repository, version := event.SplitImage(image)
	return path.Base(repository), version
}

// versions words a Service's images: the main one by its version alone if it has one name everywhere,
// and a sidecar only where the clusters differ in it.
func versions(service *event.Service, all []*event.Service) (texts []string) {
	for _, image := range service.Images {
		name, version := splitImage(image)
		mainName, _ := splitImage(service.Images[0])
		mainEverywhere, sameEverywhere := true, true
		for _, other := range all {
			if len(other.Images) == 0 {
				continue
			}
			otherMain, _ := splitImage(other.Images[0])
			mainEverywhere = mainEverywhere && otherMain == name
			sameEverywhere = sameEverywhere && slices.ContainsFunc(other.Images, func(theirs string) bool {
				theirName, theirVersion := splitImage(theirs)
				return theirName == name && theirVersion == version
			})
		}
		switch {
		case mainEverywhere:
			texts = append(texts, version)
		case name == mainName || !sameEverywhere:
			texts = append(texts, name+":"+version)
		}
	}
	return texts
}

// Trouble words the first of Findings, and names the Service that it is about if that is another.
func (r *Row) Trouble() string {
	f := r.Findings[0]
	brief := cmp.Or(f.Brief, string(f.Reason))
	if f.Object.Name != r.Name && f.Pane == event.Endpoints {
		return f.Object.Name + ": " + brief
	}
	return brief
}

func (r *Row) rank(triage board.Triage) int {
	if len(r.Findings) > 0 && r.Findings[0].Severity != event.Info {
		return triage.Rank(r.Findings[0])
	}
	return board.Ranks
}

func (r *Row) fill(now time.Time, images []string) {
	ready, rollout := fmt.Sprintf("%d/%d", r.Ready, r.Desired), ""
	switch {
	case r.Missing:
		ready = "no Service"
	case r.ExternalName:
		ready = "DNS alias"
	case r.Unknown:
		ready = "?"
	}
	if r.RollingOut {
		rollout = fmt.Sprintf("%d/%d updated (%d ready)", r.Updated, r.Desired, r.UpdatedReady)
	} else if !r.LastRollout.IsZero() {
		rollout = words.Age(now.Sub(r.LastRollout)) + " ago"
	}
	for column, text := range [columns]string{ready, strings.Join(images, ", "), rollout, strconv.Itoa(r.Restarts), strings.Join(r.Routes, ", "), string(r.Export)} {
		r.Cells[column].Text = cmp.Or(text, Nothing)
	}
}

// recentRollout is the age up to which a rollout is worth a second look.
const recentRollout = time.Hour

func (c *Comparison) markOdd(now time.Time) {
	c.markUnless(Ready, func(r *Row) bool { return (r.Ready >= r.Desired || r.Unknown) && !r.Missing })
	c.markUnless(Restarts, func(r *Row) bool { return r.Restarts == 0 })
	c.markUnless(Rollout, func(r *Row) bool { return !r.RollingOut && now.Sub(r.LastRollout) > recentRollout })
	for _, column := range []Column{Image, Routes, Export} {
		usual := c.usual(column)
		c.markUnless(column, func(r *Row) bool { return r.Cells[column].Text == usual })
	}
}

// markUnless marks the rows that are not ordinary, if any is: what all have in common is not odd.
func (c *Comparison) markUnless(column Column, ordinary func(*Row) bool) {
	if !slices.ContainsFunc(c.Rows, func(r Row) bool { return ordinary(&r) }) {
		return
	}
	for i := range c.Rows {
		c.Rows[i].Cells[column].Odd = !ordinary(&c.Rows[i])
	}
}

// usual is a column's commonest text where the Service is healthy, so that a bad release stands
// out even when most clusters have it.
func (c *Comparison) usual(column Column) (usual string) {
	votes := map[string]int{}
	for _, row := range c.Rows {
		text, weight := row.Cells[column].Text, 1
		if row.Healthy() && (len(row.Findings) == 0 || row.Findings[0].Severity == event.Info) {
			weight += len(c.Rows)
		}
		if votes[text] += weight; votes[text] > votes[usual] {
			usual = text
		}
	}
	return usual
}

// Shows reports whether any cluster has a value in a column.
func (c *Comparison) Shows(column Column) bool {
	return slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Cells[column].Text != Nothing })
}

// Find returns the Services that are called so or, failing that, those whose name holds the word or,
// failing that, its letters in order, the closest first.
func Find(word string, all []board.ServiceName) (found []board.ServiceName) {
	word = strings.ToLower(word)
	names := make([]string, len(all))
	var holding []board.ServiceName
	for i, name := range all {
		if names[i] = name.Name; name.Name == word {
			found = append(found, name)
		} else if strings.Contains(name.Name, word) {
			holding = append(holding, name)
		}
	}
	if len(found) > 0 {
		return found
	}
	if len(holding) > 0 {
		return holding
	}
	for _, match := range fuzzy.Find(word, names) {
		found = append(found, all[match.Index])
	}
	return found
}
