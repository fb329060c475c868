package board

import (
	"fmt"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Sight counts clusters by how well they are seen. A second context for one cluster is left out.
type Sight struct{ Total, Seen, Whole, Loading int }

// SightOf counts some clusters.
func SightOf(clusters []*event.Cluster) (s Sight) {
	for _, c := range clusters {
		if c.SameAs == "" {
			s.Total++
			s.Seen += one(c.State.Seen())
			s.Whole += one(c.Whole())
			s.Loading += one(c.State == event.Connecting)
		}
	}
	return s
}

// Standing is what a Verdict comes to.
type Standing int

// The standings, worst first. Only Clear proves that all is well.
const (
	Troubled Standing = iota
	Unseen
	OnlyChronic
	Clear
)

// Verdict sums up a fleet, for the last line of status and the first of a screen without incidents.
type Verdict struct {
	Standing Standing
	// Lead is "No problems in namespace shop".
	Lead string
	// Tally goes on from it, with what it leaves uncounted: " (2 info, 1 muted)".
	Tally string
}

// Judge gives the verdict on some findings. troubled says whether the reader takes any of them for a problem, as
// status does a chronic one and the screen does not. scope goes on from "No problems": " in namespace shop".
func Judge(counts *Counts, sight Sight, troubled bool, scope string) Verdict {
	tally, chronic, inBrackets := counts.tally(), counts.AboveInfo(Chronic), ""
	if tally != "" {
		inBrackets = " (" + tally + ")"
	}
	standing, found, inSight := Clear, "", ""
	if sight.Whole < sight.Total {
		standing, found, inSight = Unseen, " found", " in what could be seen"
	}
	switch {
	case troubled:
		if chronic > 0 {
			tally += fmt.Sprintf(" (%d chronic)", chronic)
		}
		return Verdict{Standing: Troubled, Lead: tally + scope}
	case chronic > 0:
		return Verdict{min(standing, OnlyChronic), "Nothing new" + scope + inSight + "; " + words.Count(counts.In(Chronic), "chronic finding"), inBrackets}
	case sight.Seen == 0:
		return Verdict{Standing: Unseen, Lead: "Nothing is known"}
	}
	return Verdict{standing, "No problems" + found + scope + inSight, inBrackets}
}

// tally is "1 critical, 2 info, 1 muted".
func (c *Counts) tally() string {
	var parts []string
	for _, severity := range event.Severities {
		if n := c.Of(Recent, severity) + c.Of(Chronic, severity); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	if n := c.In(Muted); n > 0 {
		parts = append(parts, fmt.Sprintf("%d muted", n))
	}
	return strings.Join(parts, ", ")
}

// InNamespace is the scope of a Verdict on one namespace, or on all if it is empty.
func InNamespace(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " in namespace " + namespace
}

// Checked says in a sentence what "No problems" covers.
func (b *Board) Checked() string {
	counts := map[string]int{}
	for context, c := range b.clusters {
		if summary := b.summaries[context]; summary != nil && c.SameAs == "" && c.State.Seen() {
			counts["Service"] += summary.Services
			counts["claim"] += summary.Claims
			counts["node"] += summary.Nodes().Total()
		}
	}
	for _, cell := range b.exports {
		if c := b.clusters[cell.Context]; cell.Object.Kind == "ServiceExport" && c != nil && c.State.Seen() {
			counts["export"]++
		}
	}
	if parts := counted(counts, "Service", "claim", "node", "export"); len(parts) > 0 {
		return "Checked " + words.List(parts) + ", and the workloads that were seen."
	}
	return "There was no Service, claim, node or export to check."
}

// counted words the counts that are not zero, in the order of their nouns.
func counted(counts map[string]int, nouns ...string) (parts []string) {
	for _, noun := range nouns {
		if counts[noun] > 0 {
			parts = append(parts, words.Count(counts[noun], noun))
		}
	}
	return parts
}

// NamespaceHint is for an account that may not list the pods that were asked for, in one namespace or in all. It is empty otherwise.
func NamespaceHint(clusters []*event.Cluster, namespace string) string {
	for _, c := range clusters {
		for _, gap := range c.Gaps {
			switch {
			case gap.Resource != "pods" || gap.Reason != event.CauseForbidden || gap.Accepted:
			case namespace == "":
				return `If your account is limited to a namespace, try -n NAMESPACE; "kubectl fleet rbac -n NAMESPACE" prints its Role.`
			default:
				return `"kubectl fleet rbac -n ` + namespace + `" prints a Role for this namespace.`
			}
		}
	}
	return ""
}
