package traffic

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// wrongAddress finds a call to a Service or port that does not exist, for which there is a second sign.
func (c caller) wrongAddress() (found fault) {
	for _, call := range c.calls {
		var next fault
		if s := c.service(call); s == nil {
			next = c.wrongName(call)
		} else if !calls.HasPort(s, call.Port) {
			next = c.wrongPort(call, s)
		}
		if next.Found() && (!found.Found() || next.proved && !found.proved) {
			next.call = call
			found = next
			found.Check = cmp.Or(found.Check, c.checkEnv())
		}
	}
	return found
}

const mostWitnesses = 20

// witnesses are, of the Deployments that name an address and have earlier templates, the first to be rolled out and then the latest.
var witnesses = (&joins.Digest[kinds.Address, *kinds.Workload]{
	KeysOf: func(w *kinds.Workload) (addresses []kinds.Address) {
		if hasHistory(w) && w.Wanted > 0 {
			for _, call := range w.Network.Calls {
				addresses = append(addresses, call.Address)
			}
		}
		return addresses
	},
	Select: func(_ *rule.Cluster, callers iter.Seq[*kinds.Workload]) []*kinds.Workload {
		all := slices.SortedFunc(callers, byRollout)
		return slices.Concat(all[:1], all[max(1, len(all)+1-mostWitnesses):])
	},
	Affects: func(chosen []*kinds.Workload, w *kinds.Workload) bool {
		return len(chosen) < mostWitnesses || byRollout(w, chosen[0]) <= 0 || byRollout(w, chosen[1]) >= 0
	},
}).Over(kinds.Deployments)

func byRollout(a, b *kinds.Workload) int {
	return cmp.Or(cmp.Compare(rolledOut(a), rolledOut(b)), a.Compare(b.Key))
}

// changedFrom returns the address that a rollout of the last day replaced with this one, if that address works.
// A dead address in every template, such as an absent collector's, must not cost a read for each of the day's
// rollouts. So after its first hour, only a witness is looked up, and the others if the first or the last shows a change.
func (c caller) changedFrom(call kinds.Call) *kinds.Call {
	showsChange := func(w *kinds.Workload) bool {
		witness := caller{c.j, w, w.Network.Calls}
		return !health.Lasted(c.j, rolledOut(w), event.DefaultChronic) && slices.ContainsFunc(witness.calls, func(theirs kinds.Call) bool {
			return theirs.Address == call.Address && witness.replaced(theirs) != nil
		})
	}
	if c.recent(health.JustChanged) {
		return c.replaced(call)
	}
	if !c.recent(event.DefaultChronic) {
		return nil
	}
	if chosen := witnesses.Of(c.j.Cluster, call.Address); len(chosen) > 0 && (slices.Contains(chosen, c.w) || showsChange(chosen[0]) || showsChange(chosen[len(chosen)-1])) {
		return c.replaced(call)
	}
	return nil
}

// replaced looks for that address in the workload's earlier templates.
func (c caller) replaced(call kinds.Call) *kinds.Call {
	for _, set := range c.earlier() {
		if slices.Contains(set.Network.Calls, call) {
			continue
		}
		at := slices.IndexFunc(set.Network.Calls, func(old kinds.Call) bool {
			return old.Container == call.Container && old.Variable == call.Variable && !slices.Contains(c.calls, old) && c.works(old)
		})
		if at >= 0 {
			return &set.Network.Calls[at]
		}
		break
	}
	return nil
}

// address leaves out the caller's own namespace.
func (c caller) address(call kinds.Call) string {
	if call.Service.Namespace != c.w.Namespace {
		return call.String()
	}
	return strings.Replace(call.String(), "."+c.w.Namespace, "", 1)
}

func (c caller) wrongPort(call kinds.Call, s *kinds.Service) fault {
	j := c.j
	found := fault{edited: []kinds.Time{s.Edited.At}, Explanation: rule.Explanation{
		Cause: causes.WrongServicePort, Brief: fmt.Sprintf("%s has no port %d", s.Name, call.Port), Lasting: true,
		Because: fmt.Sprintf("%s names %s, and Service %s has only %s", call.Where(), c.address(call), s.Key, quote.Ports(s)),
		Advice:  "Name one of the Service's own ports, or give the Service that port.",
	}}
	isCalled := func(p kinds.Port) bool { return p.Port == call.Port }
	switch before := c.changedFrom(call); {
	case before != nil:
		found.proved, found.Evidence = true, []string{"Before a rollout it named " + c.address(*before) + "."}
	case slices.ContainsFunc(joins.ServiceOf(j.Cluster, s.Key).History.FormerPorts, isCalled):
		found.proved, found.Evidence = true, []string{"The Service had that port until it was edited."}
	case c.fails(call):
		found.Evidence = []string{"Container " + call.Container + " does not work."}
	case call.Init, slices.ContainsFunc(c.calls, func(other kinds.Call) bool { return other.Service == call.Service && other.Port != 0 && c.works(other) }):
		return fault{}
	case slices.ContainsFunc(s.Ports, func(p kinds.Port) bool { return p.Target == call.Port }), c.declares(s, call.Port):
		found.Evidence = []string{fmt.Sprintf("%d is the port of the Service's pods, and not of the Service.", call.Port)}
	case health.JustEdited(j, &s.Meta, s.Edited) && s.Edited.At > rolledOut(c.w), j.Alarmed(reasons.CallBroken):
		found.Evidence = []string{"The Service was edited after this workload's last rollout."}
	default:
		return fault{}
	}
	return found
}

// declares reports whether a port is the one that a Service's pods give the name of its target.
func (c caller) declares(service *kinds.Service, number int32) bool {
	return slices.ContainsFunc(joins.ServiceOf(c.j.Cluster, service.Key).Pods(), func(pod *kinds.Pod) bool {
		return slices.ContainsFunc(pod.Declared, func(declared kinds.ContainerPort) bool {
			return declared.Number == number && slices.ContainsFunc(service.Ports, func(p kinds.Port) bool { return joins.Targets(&p, &declared) })
		})
	})
}

func (c caller) wrongName(call kinds.Call) fault {
	j, key, settings := c.j, call.Service, c.w.Network.Settings()
	// A short name may be a host outside the cluster.
	outside := call.Zone == kinds.ShortName && (settings.DNSPolicy != "" || len(settings.Searches) > 0 ||
		key.Namespace != c.w.Namespace && joins.ServicesIn.Count(j.Cluster, key.Namespace) == 0)
	if outside || !j.Known(kinds.Services, key.Namespace) {
		return fault{}
	}
	found := fault{Explanation: rule.Explanation{
		Cause: causes.WrongServiceName, Brief: "calls " + key.Name + ", which does not exist",
		Because: fmt.Sprintf("%s names %s, and there is no Service %s", call.Where(), c.address(call), key),
		Advice:  "Correct the address, or create the Service.",
	}}
	meant := c.meant(call)
	if meant != nil {
		found.Lasting, found.Advice = true, fmt.Sprintf("It probably means Service %s. Correct the address.", meant.Key)
		found.Evidence = []string{fmt.Sprintf("Service %s has a like name, and the ports %s.", meant.Key, quote.Ports(meant))}
	}
	switch before := c.changedFrom(call); {
	case before != nil:
		found.proved, found.Lasting, found.Evidence = true, true, append(found.Evidence, "Before a rollout it named "+c.address(*before)+".")
	case call.Init && c.fails(call):
		found.proved, found.Evidence = true, append(found.Evidence, "Init container "+call.Container+" does not end.")
	case call.Init, meant == nil:
		return fault{}
	}
	// The Service itself has the finding if it is known to be missing.
	if joins.CalleeOf(j.Cluster, key).Deleted || orphanNamed(j, key) != nil {
		return fault{}
	}
	if _, presence := rule.Lookup[*kinds.Service](j, kinds.Services, key); presence != rule.Absent {
		return fault{}
	}
	if quota := fullQuota(j, key.Namespace); quota.Found() && meant == nil {
		found.Inferred, found.Advice = []string{"It may never have been made: " + quota.Because + "."}, quota.Advice
	}
	return found
}

// meant returns the Service that a missing name is an evident slip for: one with that port, which this workload does
// not also call. Unless the name is only misspelt, nothing else may call that Service either.
func (c caller) meant(call kinds.Call) *kinds.Service {
	j, missing := c.j, call.Service
	var candidates []*kinds.Service
	if own := rule.Get[*kinds.Service](j.Cluster, kinds.Services, kinds.Key{Namespace: c.w.Namespace, Name: missing.Name}); own != nil {
		candidates = append(candidates, own)
	}
	if joins.ServicesIn.Count(j.Cluster, missing.Namespace) <= joins.MostCompared {
		candidates = append(candidates, joins.ServicesIn.Get(j.Cluster, missing.Namespace)...)
	}
	for _, s := range candidates {
		misspelt := s.Name != missing.Name && words.Misspelt(s.Name, missing.Name)
		alike := words.Stem(s.Name) == words.Stem(missing.Name) || call.Port != 0 && (extends(missing.Name, s.Name) || extends(s.Name, missing.Name))
		if !misspelt && !alike || call.Port != 0 && !slices.ContainsFunc(s.Ports, func(p kinds.Port) bool { return p.Port == call.Port }) ||
			s.Selector != "" && s.Namespace == c.w.Namespace && c.w.PodLabels.Contains(s.Selector) ||
			slices.ContainsFunc(c.calls, func(other kinds.Call) bool { return other.Service == s.Key }) {
			continue
		}
		if !joins.CalleeOf(j.Cluster, s.Key).Named() || misspelt && len(joins.CallersOf(j.Cluster, missing)) == 1 {
			return s
		}
	}
	return nil
}

// extends reports whether a name is another with a word added, as a chart's prefix or a role's suffix is.
func extends(long, short string) bool {
	return strings.HasPrefix(long, short+"-") || strings.HasSuffix(long, "-"+short)
}
