package actions

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// toYAML is for values that encode takes.
func toYAML[T any](value T) string {
	data, err := yaml.JSONToYAML(encode(value))
	if err != nil {
		panic(err)
	}
	return string(data)
}

// diff compares two texts, and keeps every line: it is given only the fields that matter.
func diff(before, after string) string {
	split := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }) }
	a, b := split(before), split(after)
	var lines []string
	add := func(mark string, some []string) {
		for _, line := range some {
			lines = append(lines, mark+line)
		}
	}
	for _, op := range difflib.NewMatcher(a, b).GetOpCodes() {
		if op.Tag == 'e' {
			add("  ", a[op.I1:op.I2])
			continue
		}
		add("- ", a[op.I1:op.I2])
		add("+ ", b[op.J1:op.J2])
	}
	return strings.Join(lines, "\n")
}

// kubectl is a command that can be pasted.
func (p *Planner) kubectl(args ...string) string {
	return safe.Command(slices.Concat([]string{"kubectl"}, args, p.options.ConnectionFlags)...)
}

// kubectl is such a command for the context and namespace of the change.
func (c *change) kubectl(args ...string) string {
	return c.planner.kubectl(slices.Concat([]string{"--context", c.client.Name(), "-n", c.preview.Object.Namespace}, args)...)
}

// equivalent gives the kubectl commands that make the same writes.
func (c *change) equivalent() string {
	var commands []string
	for _, w := range c.writes {
		switch w.verb {
		case verbPatch:
			commands = append(commands, c.kubectl("patch", w.at.String(), w.Name, "--field-manager="+fieldManager, "--type=merge", "-p", string(encode(w.patch))))
		case verbDelete:
			commands = append(commands, c.kubectl("delete", w.at.String(), w.Name))
		case verbCreate:
			commands = append(commands, c.kubectl("create", "-f", "-")+" <<'EOF'\n"+shown(w.body)+"EOF")
		}
		if w.await != nil {
			commands = append(commands, c.kubectl(w.await...))
		}
	}
	return strings.Join(commands, "\n")
}

// warnOfOwners names whatever else writes the object, and may take the change back.
func (c *change) warnOfOwners(o *object, deletes bool) {
	argo := "With self-heal it reverts an edit to a field that is in Git; make the change there too."
	flux := "It reverts an edit to a field that is in Git at its next interval; make the change there too."
	helm := "The next upgrade or rollback may revert this; put it in the chart's values too."
	operator := "It will probably rewrite the object; make the change there instead."
	if deletes {
		argo, flux, operator = "With self-heal it may create the export again before we do.", "It may create the export again before we do.", "It may create the export again before we do."
		helm = "The new export keeps the release's labels and annotations."
	}
	consequences := map[kinds.Tool]string{kinds.ArgoCD: argo, kinds.Flux: flux, kinds.Helm: helm, kinds.Karmada: operator}
	for _, by := range kinds.Deployers(&o.ObjectMeta) {
		name := ""
		if by.Name != "" {
			name = " (" + map[kinds.Tool]string{kinds.ArgoCD: "application ", kinds.Helm: "release "}[by.Tool] + by.Name + ")"
		}
		c.warn("%s manages this object%s. %s", by.Tool, name, consequences[by.Tool])
	}
	if owner := metav1.GetControllerOf(&o.ObjectMeta); owner != nil && owner.Kind != "Service" {
		c.warn("An operator owns this object, through %s %s. %s", owner.Kind, owner.Name, operator)
	}
}
