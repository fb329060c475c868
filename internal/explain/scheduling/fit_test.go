package scheduling

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

var appSelector = metav1.LabelSelector{MatchLabels: pairs("app", "db")}

func TestOutcome(t *testing.T) {
	const azure, hetzner = "topology.disk.csi.azure.com/zone", "csi.hetzner.cloud/location"
	inA, inB := disk("data", ebsKey, "a"), disk("logs", ebsKey, "b")
	zrs := bound("zrs", kinds.PV{Affinity: anyOf(term(in(azure, "a")), term(in(azure, "b")), term(in(azure, "")))})
	inTree := bound("old", kinds.PV{Affinity: anyOf(term(in(betaKey, "a"))), Migrated: anyOf(term(in(ebsKey, "a")))})
	tolerant := &kinds.Placement{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}
	for _, c := range []struct {
		name string
		in   Input
		want Outcome
	}{
		{"one volume", pod(nil, inA), Fits},
		{"two zones", pod(nil, inA, inB), VolumesInDifferentZones},
		{"two zones, nodes unknown", pod(nil, inA, inB).on(), VolumesInDifferentZones},
		{"two zones beside an unbound claim", pod(nil, inA, inB, immediate("new")), VolumesInDifferentZones},
		{"two zones under a key we do not know", pod(nil, disk("x", hetzner, "fsn"), disk("y", hetzner, "nbg")).
			on(bareNode("a1", zoneKey, "a", hetzner, "fsn"), bareNode("b1", zoneKey, "b", hetzner, "nbg")), VolumesInDifferentZones},
		{"legacy labels apart", pod(nil, labelled("x", betaKey, "a"), labelled("y", betaKey, "b")), VolumesInDifferentZones},
		{"legacy label of either zone", pod(nil, labelled("x", betaKey, "a__b"), inB), Fits},
		{"legacy label that cannot be read", pod(nil, labelled("x", betaKey, "a__"), inB), Fits},
		{"legacy label and unlabelled nodes", pod(nil, labelled("x", betaKey, "a")).on(bareNode("n")), Fits},
		{"another region", pod(nil, labelled("x", corev1.LabelFailureDomainBetaRegion, "r2")), NoNodeInVolumeZone},
		{"regional disk", pod(nil, disk("x", zoneKey, "a", "b")).on(node("a1", cordoned), node("b1")), Fits},
		{"ZRS beside a non-zonal disk", pod(nil, zrs, disk("x", azure, "")).on(bareNode("n", zoneKey, "0", azure, "")), Fits},
		{"zonal beside a non-zonal disk", pod(nil, disk("x", azure, "a"), disk("y", azure, "")).on(), VolumesInDifferentZones},
		{"migrated in-tree volume", pod(nil, inTree), Fits},
		{"local disks on two nodes", pod(nil, disk("x", hostKey, "a1"), disk("y", hostKey, "a2")).on(node("a1"), node("a2")), VolumesInDifferentZones},
		{"local disk on a lost node", pod(nil, disk("x", hostKey, "a9")), NoNodeInVolumeZone},
		{"empty zone", pod(nil, disk("x", ebsKey, "d")), NoNodeInVolumeZone},
		{"empty zone, and the rest tainted", pod(nil, inA).on(node("b1", tainted)), NoNodeInVolumeZone},
		{"rightly pinned to a cordoned zone", pod(selecting(zoneKey, "a"), inA).on(node("a1", cordoned), node("b1")), NoNodeInVolumeZone},
		{"wrongly pinned, and the zone is full", pod(selecting(zoneKey, "b"), inA).on(node("a1", full), node("b1")), NoNodeInVolumeZone},
		{"tolerated taint and cordon", pod(tolerant, inA).on(node("a1", tainted, cordoned)), Fits},
		{"wrong nodeSelector", pod(selecting(zoneKey, "b"), inA), PinnedToWrongZone},
		{"wrong nodeSelector, nodes unknown", pod(selecting(zoneKey, "b"), inA).on(), PinnedToWrongZone},
		{"right nodeSelector, nodes unknown", pod(selecting(zoneKey, "a"), inA).on(), Undecided},
		{"zone that does not exist", pod(selecting(zoneKey, "z"), inA), PinnedToWrongZone},
		{"right zone under a label no node has", pod(selecting(betaKey, "a"), inA), PinnedToWrongZone},
		{"NotIn", pod(&kinds.Placement{Affinity: anyOf(term(notIn(zoneKey, "a")))}, inA), PinnedToWrongZone},
		{"one term of two allows it", pod(&kinds.Placement{Affinity: anyOf(term(in(zoneKey, "b")), term(in(zoneKey, "a")))}, inA), Fits},
		{"allowedTopologies", pod(selecting(zoneKey, "b"), waiting("x", "", "a")), PinnedToWrongZone},
		{"allowedTopologies against a volume", pod(nil, inB, waiting("x", "", "a")), VolumesInDifferentZones},
		{"selected node is down", pod(nil, waiting("x", "a1")).on(node("a1", notReady), node("a2")), NoNodeInVolumeZone},
		{"zone spread", pod(nil, inA).spreading(zoneKey, 1, "a1"), PinnedToWrongZone},
		{"zone spread that is met", pod(nil, inA).spreading(zoneKey, 1, "a1", "b1", "c1"), Fits},
		{"host spread", pod(nil, inA).spreading(hostKey, 1, "a1"), NoNodeInVolumeZone},
		{"every node is full", pod(nil, inA).on(node("a1", full), node("b1", full)), NotTheVolumes},
		{"no node has the pool", pod(selecting("pool", "x"), inA), NotTheVolumes},
		{"bad zone and a volume with none", pod(selecting(zoneKey, "z"), bound("nfs", kinds.PV{})), NotTheVolumes},
		{"unbound Immediate claim", pod(nil, immediate("x")), ClaimNotReady},
		{"missing claim", pod(nil, Mount{Name: "x"}), ClaimNotReady},
		{"unseen volume", pod(nil, Mount{Name: "x", Unseen: true}), Undecided},
	} {
		if got := Evaluate(c.in).Outcome; got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestZonesSayWhyNodesAreUnusable(t *testing.T) {
	got := Evaluate(pod(selecting(zoneKey, "b"), disk("data", ebsKey, "a")).on(
		node("a1", notReady), node("a2", cordoned), node("a3", cordoned), node("a4", tainted), node("a5", full), bareNode("a6", zoneKey, "a"), node("b1")))
	want := "2 cordoned, 1 not Ready, 1 out of CPU, 1 tainted gpu:NoSchedule, 1 without the label " + ebsKey
	if a := got.Zone("a"); a.Unusable != want || a.Nodes != 6 || a.Usable != 0 {
		t.Errorf("zone a is %+v: %s", a, a.Unusable)
	}
	if !got.Excluded || !reflect.DeepEqual(got.PodZones, []string{"b"}) || !reflect.DeepEqual(got.VolumeZones, []string{"a"}) || got.Zone("b").Usable != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestLocalDiskTakesTheZoneOfItsNode(t *testing.T) {
	v := Evaluate(pod(nil, disk("x", hostKey, "b1"))).Volumes[0]
	if !reflect.DeepEqual(v.Nodes, []string{"b1"}) || !reflect.DeepEqual(v.Zones, []string{"b"}) {
		t.Errorf("got nodes %v in zones %v", v.Nodes, v.Zones)
	}
}

func TestReplicasShareOnlyWhatTheyHaveInCommon(t *testing.T) {
	replica := pod(nil).on(node("a1"), bareNode("a2", zoneKey, "a"), node("b1", cordoned))
	for _, c := range []struct {
		placement *kinds.Placement
		mount     Mount
		want      Outcome
		usableInA int
	}{
		{nil, disk("x", ebsKey, "a"), Fits, 1},
		{nil, disk("y", zoneKey, "a"), Fits, 2},
		{nil, disk("z", zoneKey, "b"), NoNodeInVolumeZone, 2},
		{&kinds.Placement{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}, disk("z", zoneKey, "b"), Fits, 2},
		{&kinds.Placement{Affinity: anyOf(kinds.NodeNamed("a1"))}, disk("y", zoneKey, "a"), Fits, 1},
		{&kinds.Placement{Affinity: anyOf(kinds.NodeNamed("b1"))}, disk("y", zoneKey, "a"), NotTheVolumes, 0},
	} {
		replica.Placement, replica.Mounts = c.placement, []Mount{c.mount}
		if got := Evaluate(replica); got.Outcome != c.want || got.Zone("a").Usable != c.usableInA {
			t.Errorf("claim %s under %v: got %s with %d usable in zone a", c.mount.Name, c.placement, got.Outcome, got.Zone("a").Usable)
		}
	}
}
