package services

import (
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Each function here is a reason to stay silent about a symptom. docs/findings.md lists them, and each has a scenario.

// restingRollout is a Service that Argo Rollouts points at one revision, which it scales to zero when that has no part to play.
// Source: argoproj/argo-rollouts rollout/service.go.
func restingRollout(s *kinds.Service) bool { return s.Selector.Has(kinds.ArgoRolloutsHash) }

// restingCanary is the Service that Flagger and its like make for a release's new pods, of which there are none between releases.
func restingCanary(s *kinds.Service) bool {
	return strings.HasSuffix(s.Name, "-canary") || strings.HasSuffix(s.Name, "-preview")
}

// scrapeOnly is a headless Service that a monitoring chart makes for a control plane's pods, which a managed cluster does not
// show. Source: prometheus-community/helm-charts, kube-prometheus-stack's exporters.
func scrapeOnly(s *kinds.Service) bool { return s.Headless && s.Namespace == "kube-system" }

// scaledByController is a workload that something other than a person keeps at zero: its operator, or a tool that
// parks idle workloads or shifts their traffic.
func scaledByController(w *kinds.Workload) bool {
	return w.Owner.Name != "" || w.Parked || words.ContainsAny(w.Edited.Manager+" "+w.Labels.String(), "keda", "downscaler", "kube-green", "sablier", "flagger", "rollouts-controller", "elasti.")
}
