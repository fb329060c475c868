package mcs

import (
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Lattice is the AWS Gateway API controller, which makes a VPC Lattice target group of each export.
// It is no implementation of the standard: exports never conflict, and an import is only a name for a route to use.
var Lattice = &Dialect{
	Name: "VPC Lattice",
	api:  &API{Exports: kinds.LatticeExports},
	controllers: []*Component{
		{Duty: bothWays, Effect: "target groups are not updated, so VPC Lattice goes on sending to pods that are gone",
			label: label("app.kubernetes.io/name", "aws-gateway-controller-chart"), namespaces: named("aws-application-networking-system"), parts: named("gateway-api-controller")},
	},
	Finalizer: "serviceexport.k8s.aws/resources", AckByFinalizer: true,
	NeedsMark:     label("application-networking.k8s.aws/federation", "amazon-vpc-lattice"),
	ServiceMark:   "application-networking.k8s.aws/service-name",
	FailureEvents: named("FailedBuildModel", "FailedDeployModel"),
	Reacts:        prompt, Exports: usual, Deletes: 10 * time.Minute,
	PendingAdvice: "Read the log of the AWS Gateway API controller, and check its IAM role.",
	Nudge:         true, WhenLast: "its target group is deleted, and routes to it fail",
}
