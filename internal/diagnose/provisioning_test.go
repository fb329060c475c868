package diagnose

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/slim"
)

func TestAnOldClaimsGraceBeginsWhenItGetsANode(t *testing.T) {
	claim := func(node string) item {
		return item{mainContext, slim.Claims, &slim.Claim{Meta: metaOf("shop", "data"), Phase: corev1.ClaimPending, Class: "gp3", SelectedNode: node}}
	}
	s := newShop()
	s.put(item{mainContext, slim.StorageClasses, &slim.StorageClass{Meta: metaOf("", "gp3"), Provisioner: "disk.example", WaitsForConsumer: true}}, claim(""))
	s.pass(time.Minute)
	s.put(claim("n1"))
	s.pass(DefaultGrace - time.Second)
	s.wantQuiet(t)
	s.pass(time.Second)
	s.one(t, event.ProvisionerSilent)
}
