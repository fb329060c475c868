package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Parts are the pieces of a headline, for a view that must fit them or colour them. All but What may be empty.
type Parts struct {
	// What is the subject and the cause: "eu-2 lost zone b".
	What string
	// Impact is "2 Services down, 11 degraded, 3 volumes".
	Impact string
	// Elsewhere is "eu-1 still serves it", or "healthy in ap-1". Short says that in fewer letters.
	Elsewhere, Short string
}

func (p Parts) String() string {
	return words.Join("; ", words.Join(" → ", p.What, p.Impact), p.Elsewhere)
}

// Headline tells the incident in one line. The function name gives a context's name for display.
func (i Incident) Headline(name func(context string) string) string { return i.Parts(name).String() }

// Parts is Headline in pieces.
func (i Incident) Parts(name func(context string) string) Parts {
	p := Parts{What: i.what(name), Impact: i.toll(), Elsewhere: i.stillServed(name), Short: "served elsewhere"}
	if len(i.HealthyIn) > 0 {
		p.Elsewhere, p.Short = "healthy in "+some(i.HealthyIn, name, 2), fmt.Sprintf("%d still healthy", len(i.HealthyIn))
	}
	if len(p.Elsewhere) <= len(p.Short) {
		p.Short = p.Elsewhere
	}
	return p
}

// Recovery tells how an incident ended: "shop/checkout recovered after 4m10s".
func (i Incident) Recovery(name func(context string) string) string {
	subject := i.subject(name)
	if speaksOfCluster(i.Root) {
		subject += " " + i.Root.Why() + ":"
	}
	switch {
	case i.Continued:
		return subject + " went on under another cause"
	case i.EndUnseen:
		return subject + " ended, and was not seen to recover"
	case i.BeganUnknown:
		return subject + " recovered after at least " + words.Elapsed(i.Ended.Sub(i.Began))
	}
	return subject + " recovered after " + words.Elapsed(i.Ended.Sub(i.Began))
}

// speaksOfCluster reports whether a finding's brief reads on from its cluster's name: "eu-2 lost zone b".
func speaksOfCluster(f *event.Finding) bool {
	return slices.Contains([]event.Reason{reasons.ZoneLost, reasons.AllNodesLost, reasons.NodesShareFault, reasons.EndpointBacklog, reasons.ControllerStalled}, f.Reason)
}

func (i Incident) what(name func(string) string) string {
	text := i.subject(name) + ": " + i.Root.Why()
	if speaksOfCluster(i.Root) {
		text = i.subject(name) + " " + i.Root.Why()
	}
	differs := func(f *event.Finding) bool {
		return f.Context != i.Root.Context && f.Cause != i.Root.Cause && f.Cause != event.Unexplained && f.Severity != event.Info
	}
	if at := slices.IndexFunc(i.Members, differs); at >= 0 && i.After == nil && i.Root.Shared == "" {
		text += fmt.Sprintf(" (in %s: %s)", name(i.Members[at].Context), i.Members[at].Why())
	}
	switch {
	case i.After == nil:
		return text
	case speaksOfCluster(i.After):
		return text + " (after it " + i.After.Why() + ")"
	}
	return text + " (after " + i.After.Object.Path() + ": " + i.After.Why() + ")"
}

// subject says what fails and where. Of many objects it names the worst and the newest.
func (i Incident) subject(name func(string) string) string {
	var contexts []string
	objects, newest := map[string]bool{}, i.Root
	for _, f := range i.Members {
		if f.Severity == event.Info && f != i.Root {
			continue
		}
		if objects[f.Object.Path()] = true; !slices.Contains(contexts, f.Context) {
			contexts = append(contexts, f.Context)
		}
		if f.Since.After(newest.Since) && !f.SinceUnknown {
			newest = f
		}
	}
	slices.Sort(contexts)
	where, named := some(contexts, name, 3), slices.Compact([]string{i.Root.Object.Path(), newest.Object.Path()})
	switch more := len(objects) - len(named); {
	case speaksOfCluster(i.Root):
		return where
	case len(objects) == 1 && len(contexts) == 1:
		return where + " " + named[0]
	case more > 0:
		named = append(named, fmt.Sprintf("%d more like it", more))
	}
	if len(objects) > 1 && i.Root.Shared != "" {
		where += " (" + i.Root.Shared + ")"
	}
	return words.List(named) + " in " + where
}

// some names contexts, or counts them when there are more than most.
func some(contexts []string, name func(string) string, most int) string {
	if len(contexts) > most {
		return fmt.Sprintf("%d clusters", len(contexts))
	}
	return strings.Join(words.Each(contexts, name), ", ")
}

// toll counts what is down and degraded, and then the other effects. It says nothing of a lone object, whose brief does.
func (i Incident) toll() string {
	rows, noun := i.Impact(), "Service"
	if !slices.ContainsFunc(rows, func(row Impact) bool { return row.Object.Path() != i.Root.Object.Path() }) {
		rows = nil
	}
	listed, states := map[placed]bool{placeOf(i.Root): true}, map[event.ImpactState]int{}
	for _, row := range rows {
		listed[placeOf(row.Finding)] = true
		if states[row.State]++; row.Object.Kind != "Service" {
			noun = "workload"
		}
	}
	var parts []string
	for _, state := range []event.ImpactState{event.Down, event.Degraded} {
		if n := states[state]; n > 0 && parts == nil {
			parts = append(parts, words.Count(n, noun)+" "+string(state))
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, state))
		}
	}
	others := map[string]int{}
	for _, f := range i.Effects {
		if listed[placeOf(f)] {
			continue
		}
		switch listed[placeOf(f)] = true; {
		case f.Reason == reasons.EndpointLag || f.Reason == reasons.StaleEndpoint:
			others["endpoint"] += max(1, f.Figures.Affected)
		case f.Object.Kind == "Service" && len(rows) > 0:
			others["other Service"]++
		case f.Object.Kind == "Service":
			others["Service"]++
		case f.Pane == event.Volumes:
			others["volume"]++
		case f.Pane == event.Exports:
			others["export"]++
		}
	}
	return strings.Join(append(parts, counted(others, "Service", "other Service", "endpoint", "volume", "export")...), ", ")
}

// stillServed names the contexts that serve every export that the incident touches.
func (i Incident) stillServed(name func(string) string) string {
	exports, serves := 0, map[string]int{}
	for _, f := range i.Effects {
		if f.Object.Kind == "ServiceExport" {
			exports++
			for _, context := range f.ServedBy {
				serves[context]++
			}
		}
	}
	var names []string
	for context, count := range serves {
		if count == exports {
			names = append(names, name(context))
		}
	}
	slices.Sort(names)
	what := "it"
	if exports > 1 {
		what = "them"
	}
	switch len(names) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("%s still serves %s", names[0], what)
	case 2:
		return fmt.Sprintf("%s and %s still serve %s", names[0], names[1], what)
	}
	return fmt.Sprintf("%s and %d others still serve %s", names[0], len(names)-1, what)
}
