package demo

import (
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim/control"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// liveThePast sets the clocks back and runs the controllers up to the present, so that objects have
// believable ages and something is already wrong in every pane.
func (f *fleet) liveThePast() {
	f.ago(200*day, f.build)
	f.gatherNoise()
	f.ago(9*day, f.runPricing)
	f.ago(20*time.Hour, f.exportFromASecondProject)
	f.ago(3*time.Hour, f.initFederation)
	f.ago(47*time.Minute, f.splitDisksAcrossZones)
	f.ago(19*time.Minute, func() { f.eu1.Put(fixture.Custom(kinds.SIGExports, "shop", "search")) })
	// The export came first, and its controller does not look again. Re-exporting mends it.
	f.ago(18*time.Minute, func() { f.eu1.Put(deployment("shop", "search", 2), fixture.Service("shop", "search")) })
	f.ago(11*time.Minute, f.pinToTheWrongZone)
	f.ago(6*time.Minute, func() {}) // the last heartbeats of the zone
	f.setZoneSilent(true)
	f.ago(5*time.Minute, func() {})               // its nodes are marked
	f.ago(4*time.Minute-5*time.Second, func() {}) // and their pods evicted
	f.ago(95*time.Second, func() { releasePricing(true, f.eu1) })
	f.ago(40*time.Second, func() { releasePricing(true, f.us1) })
	f.setClocks(0)
	f.step()
}

// ago does something in the past, and gives its pods time to start and its exports time to be judged.
func (f *fleet) ago(age time.Duration, happen func()) {
	f.setClocks(-age)
	happen()
	f.step()
	f.setClocks(-age + 4*time.Second)
	f.step()
}

func (f *fleet) setClocks(offset time.Duration) {
	for _, c := range f.clusters() {
		c.SetClockOffset(offset)
	}
}

func (f *fleet) exportFromASecondProject() {
	f.gkeWest.Put(fixture.Custom(kinds.GKEExports, "shop", "web"))
}

// initFederation starts a control plane whose image tag holds an unexpanded placeholder.
func (f *fleet) initFederation() {
	f.us1.Put(fixture.Namespace("federation-system"))
	for _, name := range []string{"apiserver", "controller-manager"} {
		f.us1.Put(fixture.FederationComponent(name))
	}
}

func (f *fleet) splitDisksAcrossZones() {
	putDisk(f.ap1, "orders-data", "ap-south-1a")
	putDisk(f.ap1, "orders-wal", "ap-south-1c")
	f.ap1.Put(deployment("db", "orders", 1, "orders-data", "orders-wal"))
}

// pinToTheWrongZone is what pin-zone mends.
func (f *fleet) pinToTheWrongZone() {
	putDisk(f.eu1, "reports-data", "eu-west-1a")
	f.eu1.Put(inZone(deployment("db", "reports", 1, "reports-data"), "eu-west-1c"))
}

const day = 24 * time.Hour

// gatherNoise leaves the experiments that nobody cleans up, which every real fleet has.
func (f *fleet) gatherNoise() {
	clusters := []*control.Plane{f.eu1, f.us1, f.ap1}
	for i, app := range []string{
		"hackathon", "load-test", "old-search", "ml-notebook", "chat-poc", "mesh-trial", "intern-app", "grafana-copy", "redis-test",
		"ab-engine", "pr-4412", "kafka-eval", "docs-preview", "vector-db", "wiki-import",
	} {
		c := clusters[i%len(clusters)]
		f.ago(time.Duration(157-10*i)*day, func() {
			c.Put(fixture.Namespace("sandbox"))
			d := deployment("sandbox", app, 1)
			switch i % 5 {
			case 1, 4:
				claim := fixture.Claim("sandbox", app, "retired-hdd")
				claim.Status.Phase = "Pending"
				c.Put(claim)
				return
			case 2:
				d.Spec.Template.Spec.Containers[0].Image = "registry.example/" + app + ":${TAG}"
			default:
				d.Spec.Template.Annotations = map[string]string{fixture.CrashAnnotation: "DATABASE_URL is not set"}
			}
			c.Put(d, fixture.Service("sandbox", app))
		})
	}
}
