package kinds

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func init() {
	declareTyped(Events, ResourceInfo{Plural: "events", Kind: "Event", Namespaced: true},
		(*Converter).Event, eventFields)
}

// CoreEvent is a Kubernetes Event.
type CoreEvent struct {
	Meta
	// About names the object that the Event is about, with AboutKind and AboutUID.
	About               Key
	AboutKind, AboutUID string
	// FieldPath names the part of that object, as in spec.containers{app}.
	FieldPath       string
	Reason, Message string
	// Host is the node whose kubelet wrote it, if one did.
	Host        string
	First, Last Time
	// Count is how often it happened, and at least 1.
	Count   int32
	Warning bool
}

// NoisyEventReasons are most of a cluster's Events. A field selector cannot list what it wants,
// but it can leave these out.
var NoisyEventReasons = []string{
	"Scheduled", "FailedScheduling", "Pulling", "Pulled", "Created", "Started", "Killing", "Unhealthy", "BackOff", "Failed",
	"SuccessfulCreate", "SuccessfulDelete", "ScalingReplicaSet", "Completed", "SawCompletedJob", "SuccessfulRescale",
	"SuccessfulAttachVolume", "RegisteredNode", "Sync", "Synced", "PolicyViolation", "PolicyApplied",
}

// UnwatchedEventReasons are the noisy reasons, except those that are needed.
func UnwatchedEventReasons(needed []string) []string {
	return slices.DeleteFunc(slices.Clone(NoisyEventReasons), func(reason string) bool { return slices.Contains(needed, reason) })
}

const eventFields = "InvolvedObject{Kind Namespace Name UID FieldPath} Source{Host} Reason Message Type Count FirstTimestamp LastTimestamp EventTime Series"

// Event converts an Event.
func (c *Converter) Event(e *corev1.Event) *CoreEvent {
	about := &e.InvolvedObject
	slim := &CoreEvent{
		Meta:      c.meta(&e.ObjectMeta),
		About:     Key{Namespace: c.share(about.Namespace), Name: about.Name},
		AboutKind: c.share(about.Kind),
		AboutUID:  string(about.UID),
		FieldPath: c.share(about.FieldPath),
		Reason:    c.share(e.Reason),
		Message:   storageError(e.Message),
		Host:      c.share(e.Source.Host),
		Count:     max(1, e.Count),
		Warning:   e.Type == corev1.EventTypeWarning,
	}
	if clusterScoped(about.Kind) {
		slim.About.Namespace = ""
	} else {
		slim.About.Namespace = cmp.Or(slim.About.Namespace, slim.Namespace)
	}
	slim.First = cmp.Or(TimeOf(e.FirstTimestamp.Time), TimeOf(e.EventTime.Time), slim.Created, TimeOf(e.LastTimestamp.Time))
	slim.Last = max(slim.First, TimeOf(e.LastTimestamp.Time))
	if e.Series != nil {
		slim.Last, slim.Count = max(slim.Last, TimeOf(e.Series.LastObservedTime.Time)), max(slim.Count, e.Series.Count)
	}
	return slim
}

// clusterScoped matters because the Events of such an object are kept in some namespace all the same.
func clusterScoped(kind string) bool {
	for r := range ResourceCount {
		if info := r.Info(); info.Kind == kind {
			return !info.Namespaced
		}
	}
	return false
}

// WarningsRationed reports whether a pod's kubelet has sent the 25 Warnings after which it sends one in five minutes. That one
// goes to whatever fails most often, so the lack of a newer Event no longer shows that an error has stopped.
func WarningsRationed(events []*CoreEvent) bool {
	const burst = 25
	var sent int32
	for _, e := range events {
		if e.Warning && e.Reason != "FailedScheduling" {
			sent += e.Count
		}
	}
	return sent >= burst
}
