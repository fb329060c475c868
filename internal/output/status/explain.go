package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// mostChanges is how many of the latest changes the short form gives.
const mostChanges = 3

func (t *text) explain(f *event.Finding, margin string) {
	t.say(margin, "", words.Join(": ", string(f.Cause), f.Summary))
	for _, change := range f.Changes[:t.limit(len(f.Changes), mostChanges)] {
		t.say(margin, "Changed: ", changeAgo(change, t.Now))
	}
	t.say(margin, "Only here: ", f.OnlyHere)
	if t.Wide {
		t.say(margin, "Observed: ", f.Evidence...)
		t.say(margin, "Log: ", f.LogLines...)
		t.say(margin, "Inferred: ", f.Inferred...)
		t.say(margin, "Differs: ", t.differences(f.Comparison)...)
		if !f.Deadline.IsZero() {
			t.say(margin, "Eviction: ", words.Clock(f.Deadline))
		}
	}
	t.say(margin, "Advice: ", f.Advice)
	t.fixes(f, margin)
	if t.Wide {
		t.command(margin+"Check: ", f.Check)
	}
}

func (t *text) fixes(f *event.Finding, margin string) {
	if t.Origin == FromClusters {
		t.command(margin+"Fix: ", f.Fix)
	} else {
		t.command(margin+"Fix, in that cluster: ", f.Fix)
	}
	for _, action := range f.Actions {
		// Saved objects have the command above, and no action.
		if action != event.Rollback || t.Origin == FromClusters {
			t.command(margin+"Fix: ", t.fix(f, action))
		}
	}
}

// command is never wrapped, so that it can be pasted.
func (t *text) command(label, line string) {
	if line != "" {
		t.line(span{label, faint}, span{text: line})
	}
}

// changeAgo is "deployment shop/web rolled out 37s ago, v1 → v2 (its change-cause)".
func changeAgo(c event.Change, now time.Time) string {
	when := words.Age(now.Sub(c.Time)) + " ago"
	if c.Manager != "" {
		when += " by " + c.Manager
	}
	return c.Object.Short() + " " + c.Tell(when)
}

func (t *text) differences(comparison *event.Comparison) (lines []string) {
	if comparison == nil {
		return nil
	}
	for _, property := range comparison.Properties {
		var values []string
		for _, v := range property.Values {
			value := t.name(v.Context) + " has " + v.Value
			if v.Context == comparison.Winner {
				value += " (wins)"
			}
			values = append(values, value)
		}
		if len(values) > 0 {
			lines = append(lines, property.Name+": "+strings.Join(values, "; "))
		}
	}
	return lines
}

// fix is the command that runs an action. A saved or simulated context has none: a real context
// of the same name must not be changed on its account.
func (t *text) fix(f *event.Finding, action string) string {
	if t.Origin != FromClusters {
		return action + " can help"
	}
	target := f.Object.Name
	if action == event.PinZone {
		target = f.Object.ShortKind() + "/" + target
	}
	if back := f.Rollback; action == event.Rollback {
		return t.kubectl(f.Context, "fleet", action, back.Object.ShortKind()+"/"+back.Object.Name, fmt.Sprint("--to-revision=", back.Number), "-n", back.Object.Namespace)
	}
	return t.kubectl(f.Context, "fleet", action, target, "-n", f.Object.Namespace)
}

func (t *text) kubectl(context string, args ...string) string {
	return safe.Command(slices.Concat([]string{"kubectl"}, args, []string{"--context", context}, t.ConnectionFlags)...)
}
