package diagnose

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/slim"
)

// cluster holds one context's objects, and the indexes that its rules need.
type cluster struct {
	engine *Engine
	name   string
	// receivedAt is the time of the batch being applied.
	receivedAt time.Time
	objects    [slim.ResourceCount]map[slim.Key]slim.Object
	marked     [ruleCount]set[slim.Key]
	// markEverything stands for a mark on every subject, and saves making them one by one during a list.
	markEverything bool
	records        set[*record]
	suspects       set[*record]

	coverage
	reads       readBudget
	eventsAbout index[slim.Key, *slim.Event]
	endpoints   endpointIndex
	nodes       nodeIndex
	volumes     volumeIndex
	exports     exportIndex
	summary     summaryState
}

func newCluster(e *Engine, name string) *cluster {
	c := &cluster{engine: e, name: name, markEverything: true, reads: newReadBudget()}
	c.connection.State = event.Connecting
	c.mark(stateTopic, slim.Key{})
	c.identityChanged()
	return c
}

func (c *cluster) apply(change *slim.Change) {
	switch change.Op {
	case slim.Put:
		c.put(change.Resource, change.Object)
	case slim.Delete:
		c.remove(change.Resource, change.Object.Metadata().Key)
	case slim.Answered:
		c.answered(*change.Answer)
	case slim.Connected:
		c.connect(*change.Connection)
	default:
		c.cover(change)
	}
}

func (c *cluster) put(r slim.Resource, object slim.Object) {
	meta := object.Metadata()
	old := c.objects[r][meta.Key]
	if old != nil {
		delete(c.resources[r].unlisted, meta.Key)
		if held := old.Metadata(); held == meta || meta.Version != 0 && held.Version == meta.Version && held.UID == meta.UID {
			return
		}
	} else if c.objects[r] == nil {
		c.objects[r] = map[slim.Key]slim.Object{}
	}
	c.objects[r][meta.Key] = object
	c.index(r, meta.Key, old, object)
}

func (c *cluster) remove(r slim.Resource, key slim.Key) {
	if old := c.objects[r][key]; old != nil {
		delete(c.objects[r], key)
		c.index(r, key, old, nil)
	}
}

// index follows one object from old to current, either of which may be nil.
func (c *cluster) index(r slim.Resource, key slim.Key, old, current slim.Object) {
	if len(c.records) > 0 {
		c.engine.touch(c.object(r, key))
		c.engine.touch(c.object(r, slim.Key{}))
	}
	switch r {
	case slim.Pods:
		before, after := as[*slim.Pod](old), as[*slim.Pod](current)
		c.indexBackend(before, after)
		c.indexPodOnNode(before, after)
		c.indexConsumer(before, after)
	case slim.Services:
		c.indexService(key, as[*slim.Service](current))
	case slim.EndpointSlices:
		before, after := as[*slim.EndpointSlice](old), as[*slim.EndpointSlice](current)
		c.indexSlice(before, after)
		c.indexSliceOnNodes(before, after)
	case slim.Deployments, slim.StatefulSets:
		c.indexWorkload(as[*slim.Workload](old), as[*slim.Workload](current))
	case slim.Ingresses:
		c.indexIngress(as[*slim.Ingress](old), as[*slim.Ingress](current))
	case slim.Nodes:
		c.indexNode(key.Name, as[*slim.Node](current))
	case slim.NodeLeases:
		c.indexNodeLease(key.Name, as[*slim.Lease](current))
	case slim.ControllerLeases:
		c.endpoints.controller.update(as[*slim.Lease](current), c.receivedAt)
		c.mark(controllerTopic, slim.Key{})
	case slim.Claims:
		c.markIndexed(claimTopic, key)
	case slim.Volumes:
		c.indexVolume(as[*slim.Volume](old), as[*slim.Volume](current))
	case slim.VolumeAttachments:
		c.indexAttachment(as[*slim.VolumeAttachment](old), as[*slim.VolumeAttachment](current))
	case slim.Events:
		c.indexEvent(as[*slim.Event](old), as[*slim.Event](current))
	default:
	}
	c.indexExports(r, key, old, current)
	if (old == nil || current == nil) && !c.summary.due {
		c.summary.due = true
		c.mark(summaryTopic, slim.Key{})
	}
}

// markIndexed is mark for the paths that every object of a list takes.
func (c *cluster) markIndexed(t topic, key slim.Key) {
	if !c.markEverything {
		c.mark(t, key)
	}
}

// reconsider has everything judged again, because what is known has changed.
func (c *cluster) reconsider() {
	c.markEverything = true
	c.identityChanged()
	c.mark(stateTopic, slim.Key{})
	c.engine.pending[c] = struct{}{}
}

func (c *cluster) evaluate() {
	if !c.judgeable() {
		c.judgeMarked(stateTopic)
		return
	}
	if c.markEverything {
		c.markEverything = false
		for t := range ruleCount {
			t.rule().markAll(c)
		}
		for r := range c.records {
			c.mark(r.topic, r.key)
		}
	}
	for t := range ruleCount {
		c.judgeMarked(t)
	}
	if slices.ContainsFunc(c.marked[:], func(keys set[slim.Key]) bool { return len(keys) > 0 }) {
		c.engine.pending[c] = struct{}{}
	}
}

func (c *cluster) judgeMarked(t topic) {
	if len(c.marked[t]) == 0 {
		return
	}
	keys := c.marked[t]
	c.marked[t] = nil
	judge := t.rule().judge
	var j judgement
	for key := range keys {
		j.begin(c.subject(t, key))
		judge(c, &j, key)
		j.conclude()
	}
}

func as[T slim.Object](object slim.Object) T {
	typed, _ := object.(T)
	return typed
}

// held returns the object that we hold, or nil. Nil means absent only where the resource is known.
func held[T slim.Object](c *cluster, r slim.Resource, key slim.Key) T {
	return as[T](c.objects[r][key])
}

// every yields a resource's objects in no order. Use it on resources that have few.
func every[T slim.Object](c *cluster, r slim.Resource) iter.Seq[T] {
	return func(yield func(T) bool) {
		for object := range maps.Values(c.objects[r]) {
			if !yield(as[T](object)) {
				return
			}
		}
	}
}

// kubectl is a command for this context.
func (c *cluster) kubectl(namespace string, args ...string) string {
	if path := c.engine.options.Kubeconfig; path != "" {
		args = append(args, "--kubeconfig", path)
	}
	if c.name == c.engine.options.Unnamed {
		return safe.Kubectl("", namespace, args...)
	}
	return safe.Kubectl(c.name, namespace, args...)
}
