package status

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

func (t *text) clusterTable() {
	rows := []row{header("CONTEXT", "STATE", "NODES READY", "PODS", "SERVICES", "CLAIMS", "SERVER")}
	for _, c := range t.fleet {
		state, server := span{string(c.State), stateTone(c)}, c.Server
		if c.SameAs != "" {
			server = "the same cluster as " + t.name(c.SameAs)
		}
		var summary event.Summary
		if held := t.Board.Summary(c.Context); held != nil {
			summary = *held
		}
		figure := func(resource, value string) span {
			hidden := func(gap event.Gap) bool {
				// Saved objects count even where their list is not whole.
				return gap.Resource == resource && len(gap.Visible) == 0 && (t.Origin != FromFiles || value == "0" || value == "0/0")
			}
			if !c.State.Seen() || c.SameAs != "" || slices.ContainsFunc(c.Gaps, hidden) {
				return span{"?", faint}
			}
			return span{text: value}
		}
		rows = append(rows, row{cells: []span{{text: t.name(c.Context)}, state,
			figure("nodes", fmt.Sprintf("%d/%d", summary.Nodes().Ready, summary.Nodes().Total())), figure("pods", strconv.Itoa(summary.Pods)),
			figure("services", strconv.Itoa(summary.Services)), figure("persistentvolumeclaims", strconv.Itoa(summary.Claims)), {text: server}}})
	}
	t.gap()
	t.table(rows)
}

func stateTone(c *event.Cluster) tone {
	if unseen(c) {
		return yellow
	}
	return plain
}

// coverage names all that was not seen, whether or not it counts towards the exit code. Clusters
// with the same trouble share an entry, since one expired login or one role often covers many.
func (t *text) coverage() {
	hidden := slices.DeleteFunc(slices.Clone(t.fleet), func(c *event.Cluster) bool { return c.SameAs != "" || c.Whole() })
	if len(hidden) == 0 {
		return
	}
	t.gap()
	t.line(span{"Not seen:", bold})
	for _, alike := range words.Group(hidden, func(c *event.Cluster) string { return t.state(c) + "\n" + strings.Join(hiddenIn(c, t.Wide), "\n") }) {
		t.troubled(alike)
	}
	if hasGap(t.fleet, event.CauseForbidden) {
		t.paragraph("", span{}, span{words.Join(" ", board.NamespaceHint(t.fleet, t.Namespace), `"kubectl fleet rbac" prints a role that sees everything.`), faint})
	}
	if hasGap(t.fleet, event.CauseNotInDump) {
		t.line(span{"To save all built-in kinds: " + t.SaveCommand, faint})
	}
}

func (t *text) state(c *event.Cluster) string {
	if c.State.Seen() || c.LastSeen.IsZero() {
		return string(c.State)
	}
	return string(c.State) + ", last seen " + words.Age(t.Now.Sub(c.LastSeen)) + " ago"
}

func (t *text) troubled(clusters []*event.Cluster) {
	names, first := words.Each(clusters, func(c *event.Cluster) string { return t.name(c.Context) }), clusters[0]
	t.paragraph("", span{"? ", stateTone(first)}, span{strings.Join(names, ", ") + ": " + t.state(first), stateTone(first)})
	t.say("    ", "", hiddenIn(first, t.Wide)...)
	if first.State == event.LoginNeeded && first.Cause == event.CausePlugin {
		t.line(span{"    To log in: ", faint}, span{text: t.kubectl(first.Context, "version")})
	}
}

func hasGap(clusters []*event.Cluster, cause event.Cause) bool {
	return slices.ContainsFunc(clusters, func(c *event.Cluster) bool {
		return slices.ContainsFunc(c.Gaps, func(gap event.Gap) bool { return gap.Reason == cause && !gap.Accepted })
	})
}

// hiddenIn says why a cluster is not seen, with one sentence for the gaps that share a cause.
func hiddenIn(c *event.Cluster, wide bool) (sentences []string) {
	if why := cmp.Or(c.Message, c.Cause.Plainly()); why != "" && (!c.State.Seen() || len(c.Gaps) == 0) {
		sentences = append(sentences, why)
	}
	for _, alike := range words.Group(c.Gaps, func(gap event.Gap) string { return gap.Tell("") }) {
		if gap := alike[0]; gap.Reason == event.CauseUndecided {
			sentences = slices.Insert(sentences, 0, "Undecided: "+gap.Message+". Look again, or for longer with --observe.")
		} else {
			sentences = append(sentences, words.Capital(gap.Tell(strings.Join(event.Resources(alike), ", "))))
		}
	}
	for _, gap := range c.Gaps {
		if wide && gap.Rule != "" {
			sentences = append(sentences, "Needs: "+gap.Rule)
		}
	}
	return sentences
}

// unchecked names the optional resources that were not seen, in one sentence.
func (t *text) unchecked() {
	var resources, contexts []string
	remedy := ""
	for _, c := range t.fleet {
		if c.SameAs != "" || !c.State.Seen() {
			continue
		}
		for _, gap := range c.Unchecked {
			if t.Settings.Accepts(c.Context, gap) {
				continue
			}
			resources, contexts = append(resources, gap.Resource), append(contexts, t.name(c.Context))
			if gap.Reason == event.CauseForbidden {
				remedy = ` "kubectl fleet rbac" prints a role that reads them.`
			}
		}
	}
	if len(resources) == 0 {
		return
	}
	slices.Sort(resources)
	resources, contexts = slices.Compact(resources), slices.Compact(contexts)
	what, where := words.List(resources), words.ListAtMost(contexts, 3)
	if t.Wide {
		what, where = strings.Join(resources, ", "), strings.Join(contexts, ", ")
	}
	t.remark(span{"More could be checked in " + where + " with " + what + "." + remedy, faint})
}

// passedOver says what each context's saved files held that diagnosis did not use.
func (t *text) passedOver() {
	for _, c := range t.fleet {
		summary := t.Board.Summary(c.Context)
		if summary == nil || summary.PassedOver == nil {
			continue
		}
		passed, context := summary.PassedOver, span{text: t.name(c.Context) + ": "}
		if n := passed.NeverApplied; n > 0 {
			t.gap()
			t.paragraph("", context, span{fmt.Sprintf("%s %s never applied, and so not diagnosed. Only objects saved from a cluster show how it is doing.",
				words.Count(n, "manifest"), words.Agree(n, "was", "were")), yellow})
		}
		if passed.Files+passed.Objects > 0 {
			t.gap()
			t.passedFiles(context, passed)
		}
	}
}

func (t *text) passedFiles(context span, passed *event.PassedOver) {
	some := func(n int, noun string) string {
		if n == 0 {
			return ""
		}
		return words.Count(n, noun)
	}
	sentence := "Passed over " + words.Join(" and ", some(passed.Files, "file"), some(passed.Objects, "object")) + ", as broken or not Kubernetes objects"
	if !t.Wide {
		t.paragraph("", context, span{text: sentence + "; -o wide names them."})
		return
	}
	t.paragraph("", context, span{text: sentence + ":"})
	for _, why := range passed.Broken {
		t.line(span{text: "    " + why})
	}
	for _, name := range passed.Other {
		t.line(span{"    " + name + ": no objects", faint})
	}
	if more := passed.Files + passed.Objects - len(passed.Broken) - len(passed.Other); more > 0 {
		t.line(span{fmt.Sprintf("    and %d more", more), faint})
	}
}
