package rules

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
)

// TestEveryGetterIsTracked gives each getter of the joins a rule that reads nothing else. A real rule reads so much
// that another read often hides a missing one. After each change, judging everything again must alter no answer.
func TestEveryGetterIsTracked(t *testing.T) {
	seen := answersSeen{}
	for name, s := range loadScenarios(t) {
		t.Run(name, func(t *testing.T) {
			base := s.world(t, &s.variant)
			worlds := []map[string]item{{}, base}
			for _, v := range s.cases()[1:] {
				worlds = append(worlds, s.world(t, v), base)
			}
			var all []item
			for _, world := range worlds {
				all = slices.AppendSeq(all, maps.Values(world))
			}
			answers := map[question]string{}
			w := walk{contexts: contextsOf(all), current: maps.Clone(base)}
			w.rig = newRigWith(slices.Concat(All, probes(all, answers)), engine.Options{Clustersets: s.Clustersets})
			for _, context := range w.contexts {
				w.connect(context, slices.Collect(maps.Values(base)), nil)
			}
			w.outwait()
			for _, world := range worlds {
				for id := range w.stepsTo(world) {
					w.pass(time.Minute)
					w.checkAnswers(t, answers, id)
					seen.add(answers)
				}
			}
		})
	}
	for getter, different := range seen {
		if len(different) < 2 {
			t.Errorf("no scenario changes the answer of %s", getter)
		}
	}
}

// answersSeen holds each getter's different answers.
type answersSeen map[string]map[string]bool

func (seen answersSeen) add(answers map[question]string) {
	for q, answer := range answers {
		if seen[q.getter] == nil {
			seen[q.getter] = map[string]bool{}
		}
		seen[q.getter][answer] = true
	}
}

func (w *walk) checkAnswers(t *testing.T, answers map[question]string, step string) {
	tracked := maps.Clone(answers)
	for _, context := range w.contexts {
		engine.Reconsider(w.engine.Inspect(context))
	}
	w.evaluate()
	for q, fresh := range answers {
		if tracked[q] != fresh {
			t.Fatalf("after %s, %v was left at %s, and is %s", step, q, tracked[q], fresh)
		}
	}
}

type question struct {
	getter, context string
	key             kinds.Key
}

var (
	probedKeys []kinds.Key
	// Nothing marks these subjects, so only a tracked read runs a probe again. Rules that share subjects run together, so each has its own.
	probed = map[string]*engine.Subjects{}
)

func init() {
	for name := range objectGetters {
		probed[name] = engine.NewSubjects(func(*engine.Cluster) iter.Seq[kinds.Key] { return slices.Values(probedKeys) })
	}
	for name := range clusterGetters {
		probed[name] = engine.OneSubject()
	}
}

// probes ask about the key of every item, and note the answers.
func probes(items []item, answers map[question]string) (rules []*engine.Rule) {
	probedKeys = nil
	for _, i := range items {
		probedKeys = append(probedKeys, i.object.Metadata().Key)
	}
	probedKeys = slices.Compact(slices.SortedFunc(slices.Values(probedKeys), kinds.Key.Compare))
	add := func(name string, get func(*engine.Judgement, kinds.Key) string) {
		rules = append(rules, &engine.Rule{Name: name, Subjects: probed[name], Judge: func(j *engine.Judgement, key kinds.Key) {
			answers[question{name, j.Name(), key}] = get(j, key)
		}})
	}
	for name, get := range objectGetters {
		add(name, get)
	}
	for name, get := range clusterGetters {
		add(name, func(j *engine.Judgement, _ kinds.Key) string { return get(j) })
	}
	return rules
}

// each describes some things, in an order that does not depend on theirs.
func each[T any](all []T, describe func(T) string) string {
	texts := make([]string, len(all))
	for i, one := range all {
		texts[i] = describe(one)
	}
	slices.Sort(texts)
	return fmt.Sprint(texts)
}

func versioned[T kinds.Object](o T) string {
	return fmt.Sprint(o.Metadata().Key, "@", o.Metadata().Version)
}

// ifAny describes what may be nil.
func ifAny[T any](thing *T, describe func(*T) string) string {
	if thing == nil {
		return ""
	}
	return describe(thing)
}

// A getter's argument is fetched untracked where following it would hide what the getter must follow.
var objectGetters = map[string]func(*engine.Judgement, kinds.Key) string{
	"ServiceOf": func(j *engine.Judgement, key kinds.Key) string {
		return ifAny(joins.ServiceOf(j.Cluster, key), func(s *joins.Service) string {
			return fmt.Sprint(ifAny(s.Object, versioned), s.Ready(), s.Selected, s.ReadyPods, len(s.Late), each(slices.Collect(s.Slices.All()), versioned),
				each(slices.Collect(s.Unready.All()), versioned), each(slices.Collect(s.Workloads.All()), versioned))
		})
	},
	"WorkloadOf": func(j *engine.Judgement, key kinds.Key) string {
		return ifAny(joins.WorkloadOf(j.Cluster, joins.WorkloadKey(key.Namespace, kinds.Owner{Kind: "Deployment", Name: key.Name})), func(w *joins.Workload) string {
			return ifAny(w.Object, versioned) + each(slices.Collect(w.Pods.All()), versioned)
		})
	},
	"ConsumersOf": func(j *engine.Judgement, key kinds.Key) string {
		return each(joins.ConsumersOf(j.Cluster, key), versioned)
	},
	"CalleeOf": func(j *engine.Judgement, key kinds.Key) string { return fmt.Sprint(joins.CalleeOf(j.Cluster, key)) },
	"CallersOf": func(j *engine.Judgement, key kinds.Key) string {
		return each(joins.CallersOf(j.Cluster, key), func(c joins.Caller) string { return versioned(c.Workload) })
	},
	"FrontendsOf": func(j *engine.Judgement, key kinds.Key) string {
		return each(joins.FrontendsOf(j.Cluster, key), versioned)
	},
	"EditsOf": func(j *engine.Judgement, key kinds.Key) string {
		return fmt.Sprint(joins.EditsOf(j.Cluster, kinds.Services, key), joins.EditsOf(j.Cluster, kinds.Deployments, key))
	},
	"SendsToLostNode": func(j *engine.Judgement, key kinds.Key) string {
		return fmt.Sprint(joins.SendsToLostNode(j.Cluster, key))
	},
	"RefusalNear": func(j *engine.Judgement, key kinds.Key) string {
		return ifAny(engine.Get[*kinds.Service](j.Cluster, kinds.Services, key), func(*kinds.Service) string {
			return fmt.Sprint(joins.RefusalNear(j.Cluster, &joins.Service{Key: key}))
		})
	},
	"NodeOf": func(j *engine.Judgement, key kinds.Key) string {
		if n := joins.NodeOf(j.Cluster, key.Name); n != nil && n.Object != nil {
			return fmt.Sprint(versioned(n.Object), n.Health, n.Faulty, n.Notice)
		}
		return ""
	},
	"BeatingNode": func(j *engine.Judgement, key kinds.Key) string {
		if n := joins.BeatingNode(j.Cluster, engine.Named(key.Name)); n != nil {
			return ifAny(n.Object, versioned) + ifAny(n.Heartbeat.Lease, versioned)
		}
		return ""
	},
	"OnLostNodes": func(j *engine.Judgement, key kinds.Key) string {
		var ready []*kinds.Endpoint
		engine.Untracked(j.Cluster, func() {
			if s := joins.ServiceOf(j.Cluster, key); s != nil {
				ready = slices.Collect(s.ReadyEndpoints())
			}
		})
		return fmt.Sprint(joins.OnLostNodes(j.Cluster, key, slices.Values(ready)))
	},
	"PodsOn": func(j *engine.Judgement, key kinds.Key) string {
		return ifAny(joins.NodeOf(j.Cluster, key.Name), func(n *joins.Node) string {
			if pods := joins.PodsOn(j.Cluster, n); n.Object != nil {
				return each(pods, versioned)
			}
			return ""
		})
	},
	"PodsNear": func(j *engine.Judgement, key kinds.Key) string {
		if s := engine.Get[*kinds.Service](j.Cluster, kinds.Services, key); s == nil || s.Selector == "" {
			return ""
		}
		var service *joins.Service
		engine.Untracked(j.Cluster, func() { service = joins.ServiceOf(j.Cluster, key) })
		return ifAny(service, func(s *joins.Service) string {
			return each(joins.PodsNear(j, s), func(near joins.Sample) string {
				return fmt.Sprint(joins.OldestLike(j.Cluster, near.Pod).Key, near.Selected)
			})
		})
	},
	"ServicesSelecting": func(j *engine.Judgement, key kinds.Key) string {
		return ifAny(engine.Get[*kinds.Pod](j.Cluster, kinds.Pods, key), func(pod *kinds.Pod) string {
			return fmt.Sprint(joins.ServicesSelecting(j.Cluster, pod.Namespace, pod.Labels))
		})
	},
	"ServingElsewhere": func(j *engine.Judgement, key kinds.Key) string {
		return each(joins.ServingElsewhere(j.Cluster, &kinds.Workload{Meta: kinds.Meta{Key: key}, Kind: "Deployment"}), func(n joins.Namesake) string { return n.Cluster.Name() })
	},
	"IsAnnotated": func(j *engine.Judgement, key kinds.Key) string {
		return fmt.Sprint(clustersets.IsAnnotated(j.Cluster, key))
	},
	"ServedBy": func(j *engine.Judgement, key kinds.Key) string {
		return fmt.Sprint(clustersets.ServedBy(j.Cluster, key))
	},
	"ControlPlaneOf": func(j *engine.Judgement, key kinds.Key) string {
		return ifAny(clustersets.ControlPlaneOf(j.Cluster, kinds.Key{Namespace: key.Namespace}), func(p *clustersets.ControlPlane) string { return describeControllers(p.Controllers) })
	},
	"ViewOf": func(j *engine.Judgement, key kinds.Key) string {
		view, own := clustersets.Standard.ViewOf(j.Cluster, key)
		return ifAny(view, func(v *clustersets.View) string {
			return ifAny(own.Import, versioned) + each(own.Copies, versioned) + each(v.Sites, func(s *mcs.Site) string {
				return fmt.Sprint(s.Cluster.Context, ifAny(s.Export, versioned), ifAny(s.Service, versioned), s.Serving)
			})
		})
	},
}

var clusterGetters = map[string]func(*engine.Judgement) string{
	"ZoneCounts":    func(j *engine.Judgement) string { return fmt.Sprint(joins.ZoneCounts(j.Cluster)) },
	"FewFaulty":     func(j *engine.Judgement) string { return fmt.Sprint(joins.FewFaulty(j, 1)) },
	"EntryServices": func(j *engine.Judgement) string { return each(joins.EntryServices(j.Cluster), versioned) },
	"GroupFaults": func(j *engine.Judgement) string {
		return fmt.Sprint(joins.GroupFaults(j.Cluster, func(joins.Fault) bool { return true }))
	},
	"EveryNode": func(j *engine.Judgement) string {
		present := slices.DeleteFunc(slices.Collect(joins.EveryNode(j.Cluster)), func(n *joins.Node) bool { return n.Object == nil })
		return each(present, func(n *joins.Node) string { return fmt.Sprint(n.Name, n.Pods.Len(), n.Health >= joins.Silent) })
	},
	"Backlog": func(j *engine.Judgement) string {
		waiting, _ := joins.Backlog(j)
		return fmt.Sprint(waiting)
	},
	"ControllerHeartbeat": func(j *engine.Judgement) string { return ifAny(joins.ControllerHeartbeat(j.Cluster).Lease, versioned) },
	"Controllers":         func(j *engine.Judgement) string { return describeControllers(clustersets.Controllers(j.Cluster)) },
	"IdentityOf":          func(j *engine.Judgement) string { return clustersets.IdentityOf(j.Cluster).ID(kinds.SIGExports) },
	"Fleet": func(j *engine.Judgement) string {
		return each(clustersets.Fleet(j.Cluster), func(c *engine.Cluster) (id string) {
			engine.Untracked(c, func() { id = clustersets.IdentityOf(c).ID(kinds.SIGExports) })
			return id
		})
	},
	"Members": func(j *engine.Judgement) string {
		return each(clustersets.Standard.Members(j.Cluster), (*engine.Cluster).Name)
	},
}

func describeControllers(all []*clustersets.Controller) string {
	return each(all, func(c *clustersets.Controller) string { return c.Ref.Name + each(c.Pods, versioned) })
}
