package nodes

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var agentRoles = [...]struct {
	cause        event.FindingCause
	name, effect string
}{
	health.ServiceProxy:  {causes.KubeProxyFailing, "kube-proxy", "The node's Service rules no longer follow changes, so its pods may send to endpoints that are gone."},
	health.NetworkPlugin: {causes.NetworkPluginFailing, "its network plugin (CNI)", "New pods there may get no network, and its routes and network policies no longer follow changes."},
	health.DNSCache:      {causes.DNSCacheFailing, "its DNS cache", "Pods there that ask the cache resolve no names."},
}

// examineAgents finds a kube-proxy, network plugin or DNS cache that fails while its node stays Ready.
func (v *visit) examineAgents() {
	unready := v.unready(health.IsNodeAgent)
	if len(unready) == 0 || v.settingUp() {
		return
	}
	f, t := event.Finding{Reason: reasons.NodeAgentDown, Severity: event.Warning}, rule.Text{}
	var first rule.Explanation
	var broken []*kinds.Pod
	for role := health.ServiceProxy; role <= health.DNSCache; role++ {
		for _, pod := range unready {
			// One that waits with all the others after a reboot is not their cause.
			if health.RoleOf(health.AgentName(pod)) != role || slices.Contains(v.notBackFromReboot(), pod) {
				continue
			}
			why := v.failing([]*kinds.Pod{pod}, agentRoles[role].cause, agentRoles[role].name)
			// Every update of an agent replaces its pod.
			if !why.Found() || !why.Lasting && v.InGrace(max(pod.Created, pod.ReadySince)) {
				continue
			}
			if broken = append(broken, pod); !first.Found() {
				first = why
			} else {
				first.Evidence, first.Related = append(first.Evidence, why.Evidence...), append(first.Related, why.Related...)
			}
			t.Inferred = append(t.Inferred, agentRoles[role].effect)
			if role == health.DNSCache && slices.ContainsFunc(joins.PodsOn(v.Cluster, v.n), (*kinds.Pod).IsWork) {
				f.Severity = event.Critical
			}
		}
	}
	if len(broken) == 0 {
		return
	}
	t.Brief, t.Summary, t.Inferred = first.Brief, "Node "+v.n.Name+" is Ready, but "+first.Because+".", slices.Compact(t.Inferred)
	if len(broken) > 1 {
		t.Summary += " Also failing there: " + words.List(quote.Names(broken[1:])) + "."
	}
	f.Since, first.Advice = v.Local(health.Onset(v.Judgement, broken, false)), strings.TrimPrefix(first.Advice, fixThatPod)
	if cutOff := v.unanswering(); len(cutOff) > 0 {
		f.Severity, t.Summary = event.Critical, t.Summary+" Its "+words.Count(len(cutOff), "probed pod")+" have stopped answering."
		relatePods(&f, cutOff)
	}
	if v.MayAlarm(&f, rule.Basis{Resource: kinds.Pods, Key: broken[0].Key}) {
		v.report(f, first, t)
	}
}

// settingUp is true of a node that has only just joined or come back, whose pods wait for each other.
func (v *visit) settingUp() bool { return v.InGrace(max(v.n.Object.Created, v.n.Object.Ready().Since)) }
