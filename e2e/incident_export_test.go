package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/slim"
)

// exportConflict also shows that an export API is picked up when it is installed after the start.
func (f *incidentFleet) exportConflict(t *testing.T) {
	f.east.InstallAPIs(t, slim.GKEExports)
	f.west.InstallAPIs(t, slim.GKEExports)
	initialized := fixture.Condition("Initialized", metav1.ConditionTrue, "", "")
	winner := fixture.Custom(slim.GKEExports, "shop", "web", initialized, fixture.Condition("Exported", metav1.ConditionTrue, "", ""))
	loser := fixture.Custom(slim.GKEExports, "shop", "web", initialized, fixture.Condition("Exported", metav1.ConditionFalse, "Conflict",
		`Conflicting "Project". Using from oldest service export in cluster "projects/alpha/locations/us-east1/clusters/east"`))
	f.east.Create(t, winner)
	f.west.Create(t, loser)

	expectAlarm(t, waitForSaying(t, f.stream, event.ExportConflict, "shop/web", "Project", "east", "one project"), "west")
	f.stream.waitFor(t, "east to be shown as exporting", func(e event.Event) bool {
		return e.Export != nil && e.Export.Context == "east" && e.Export.State == event.CellExported
	})
	f.screen.waitForText(t, "shop/web", "Project")
	status := f.operator.status(t)
	status.expect(t, 3)
	if conflict := status.find(event.ExportConflict, "shop/web"); conflict == nil || conflict.Context != "west" {
		t.Errorf("status did not blame west alone: %s", status)
	}

	f.west.Delete(t, loser)
	f.stream.waitForFinding(t, event.Resolved, event.ExportConflict, "shop/web")
}
