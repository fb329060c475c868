package services

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// users are what is known to need a Service.
type users struct {
	frontends []joins.Frontend
	// callers leaves out those that named it only in an init container, and have started.
	callers []joins.Caller
	// outside is set for a Service that takes requests from outside the cluster.
	outside bool
	// everyPod is set for the cluster's DNS.
	everyPod bool
	// failing is set when a caller is short of Ready pods.
	failing bool
}

func usersOf(j *rule.Judgement, s *joins.Service) users {
	u := users{frontends: joins.FrontendsOf(j.Cluster, s.Key), outside: s.Object.Type == corev1.ServiceTypeLoadBalancer, everyPod: joins.IsClusterDNS(s.Key)}
	u.callers, u.failing = calls.Needing(j, s.Key)
	return u
}

func (u users) any() bool { return len(u.frontends)+len(u.callers) > 0 || u.outside || u.everyPod }

// urgent tells a need that is surely real from a variable that may be left over.
func (u users) urgent(j *rule.Judgement, s *joins.Service) bool {
	justLost := s.History.LostWorkload || slicesRewritten(s) && !health.Lasted(j, s.SlicesChanged(), health.JustChanged)
	return len(u.frontends) > 0 || u.outside || u.everyPod || u.failing || len(u.callers) > 0 && justLost
}

func (u users) evidence() []string {
	return append(joins.UsedBy(u.frontends), calls.NamedBy(u.callers)...)
}

// slicesRewritten reports whether the slices changed well after the Service was made, as they do when it loses its pods.
func slicesRewritten(s *joins.Service) bool {
	return s.SlicesChanged().Std().Sub(s.Object.Created.Std()) > health.Settling
}

// emptySince is since when a Service is proved to have had no endpoint. An edit proves only that it may be new.
func emptySince(j *rule.Judgement, s *joins.Service) time.Time {
	if changed := s.SlicesChanged(); changed != 0 {
		return j.Local(changed)
	}
	return health.Since(j, 0, s.Object.Created, s.Object.Edited.At)
}
