package snapshot

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// stamps hold the latest time that each node or component wrote, by its own clock.
type stamps map[string]time.Time

func (s stamps) add(writer string, at time.Time) {
	if at.After(s[writer]) {
		s[writer] = at
	}
}

// clocks has the times in all Leases and Events, and apart from those, nodes' Leases and status heartbeats.
type clocks struct{ written, nodeLeases, nodeStatus stamps }

const (
	// A kubelet renews its Lease every 10 seconds, and posts its status every 5 minutes.
	leaseSlack  = 30 * time.Second
	statusSlack = 5*time.Minute + leaseSlack
)

var heartbeatField = regexp.MustCompile(`"lastHeartbeatTime":\s*"([^"]+)"`)

func (s *Snapshot) noteTimes(r kinds.Resource, object kinds.Object, d *Traces) {
	switch object := object.(type) {
	case *kinds.CoreEvent:
		at := object.Last
		// What happened only once did so before the API server recorded it.
		if d.Count == 1 && object.Count == 1 && object.Created != 0 {
			at = min(at, object.Created)
		}
		s.written.add(cmp.Or(d.Source.Host, d.DeprecatedSource.Host, d.Source.Component, d.ReportingInstance, d.ReportingComponent), at.Std())
	case *kinds.Node:
		for _, field := range heartbeatField.FindAllSubmatch(d.Status, -1) {
			s.nodeStatus.add(object.Name, ParseTime(string(field[1])))
		}
	default:
		writer := leaseHost(d.Spec.HolderIdentity)
		if object != nil && r == kinds.NodeLeases {
			writer = object.Metadata().Name
			s.nodeLeases.add(writer, ParseTime(d.Spec.RenewTime))
		}
		s.written.add(writer, ParseTime(d.Spec.RenewTime))
	}
}

// ParseTime takes RFC 3339, and the spellings that YAML libraries give it. It returns zero for any other.
func ParseTime(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at.UTC()
		}
	}
	return time.Time{}
}

// leaseHost undoes leader election's HOST_UUID.
func leaseHost(holder string) string {
	host, _, _ := strings.Cut(holder, "_")
	return host
}

// setTime finds when the files were saved: at the latest Lease or Event, unless that is ahead of the nodes' heartbeats.
func (s *Snapshot) setTime() {
	beats, slack := s.beating(s.nodeLeases), leaseSlack
	if len(beats) == 0 {
		beats, slack = s.beating(s.nodeStatus), statusSlack
	}
	agreed := s.agreedTime(beats, slack)
	for writer, at := range s.written {
		// Status heartbeats are minutes apart, so they can show only that another node's clock is fast.
		if !agreed.IsZero() && at.Sub(agreed) > slack && (slack == leaseSlack || s.isNode(writer)) {
			at = agreed
		}
		if at.After(s.at) {
			s.at = at
		}
	}
	// A fast Lease would make all others look silent. Of two, nobody can tell which is right.
	for lease := range each[*kinds.Lease](s, kinds.NodeLeases, kinds.ControllerLeases) {
		if len(beats) > 2 && lease.Renewed.After(s.at) {
			lease.Ahead = lease.Renewed.Sub(s.at)
		}
	}
}

// estimateTime is for files with no Lease or Event. They were saved after the newest time in them, and
// within restartBackOff of it if they hold a node or a crash loop. The end of that span is taken, or the
// latest fault would always seem to be in its grace period.
func (s *Snapshot) estimateTime() time.Time {
	const restartBackOff = 5 * time.Minute
	var newest kinds.Time
	for _, at := range s.nodeStatus {
		newest = max(newest, kinds.TimeOf(at))
	}
	for r := range kinds.ResourceCount {
		for object := range each[kinds.Object](s, r) {
			newest = max(newest, object.Metadata().Created, object.Metadata().Deleted)
		}
	}
	for pod := range each[*kinds.Pod](s, kinds.Pods) {
		if newest = max(newest, pod.ReadySince); pod.Restarts != nil {
			newest = max(newest, pod.Restarts.Latest)
		}
	}
	if at := newest.Std().Add(restartBackOff); newest != 0 && at.Before(time.Now()) {
		return at
	}
	return time.Time{}
}

func (s *Snapshot) isNode(name string) bool { return s.Find(kinds.Nodes, "", name) != nil }

// beating returns the heartbeats of the nodes that are not known to be lost, the latest first.
func (s *Snapshot) beating(heartbeats stamps) (times []time.Time) {
	for name, at := range heartbeats {
		if node, is := s.Find(kinds.Nodes, "", name).(*kinds.Node); is && node.Ready().Status != metav1.ConditionUnknown {
			times = append(times, at)
		}
	}
	slices.SortFunc(times, latestFirst)
	return times
}

func latestFirst(a, b time.Time) int { return b.Compare(a) }

// agreedTime is the latest that a quarter of the nodes, and at least two, have reached; or two writers that are
// not nodes; or a controller manager that runs on none. It is zero if the heartbeats cannot tell.
func (s *Snapshot) agreedTime(beats []time.Time, slack time.Duration) time.Time {
	if len(beats) == 0 {
		return time.Time{}
	}
	reached := []time.Time{beats[min(len(beats), max(2, (len(beats)+3)/4))-1]}
	var others []time.Time
	for writer, at := range s.written {
		if !s.isNode(writer) {
			others = append(others, at)
		}
	}
	if slices.SortFunc(others, latestFirst); len(others) > 1 {
		reached = append(reached, others[1])
	}
	for lease := range each[*kinds.Lease](s, kinds.ControllerLeases) {
		if !s.isNode(leaseHost(lease.Holder)) {
			reached = append(reached, lease.Renewed)
		}
	}
	agreed := slices.MaxFunc(reached, time.Time.Compare)
	// The API server dates new objects, so a later one shows that the heartbeats were saved long before the rest.
	for object := range each[kinds.Object](s, kinds.Pods, kinds.PVCs) {
		if created := object.Metadata().Created.Std(); min(created.Sub(agreed), created.Sub(beats[0])) > slack {
			return time.Time{}
		}
	}
	return agreed
}
