package exports

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// ifRecent is the Since of a problem that cannot be older than a time, such as an export's creation. That shows a
// problem to be new, and never that it is old: most of what breaks an export leaves no timestamp.
func ifRecent(j *rule.Judgement, earliest time.Time) time.Time {
	if j.Now().Sub(earliest) >= health.JustChanged {
		return time.Time{}
	}
	return earliest
}

// provedOr is the Since that some timestamps prove if all of them are set, and otherwise ifRecent's.
func provedOr(j *rule.Judgement, earliest time.Time, proofs ...kinds.Time) time.Time {
	if slices.Contains(proofs, 0) {
		return ifRecent(j, earliest)
	}
	return rule.Later(earliest, health.Since(j, proofs...))
}

// watched reports whether every member has been watched for long enough that a new state is new.
func watched(members []*rule.Cluster, resources ...kinds.Resource) bool {
	return !slices.ContainsFunc(members, func(member *rule.Cluster) bool { return !member.Watching(resources...) })
}

// sawBegin is Judgement.SawBegin for a state that several clusters have a part in.
func sawBegin(j *rule.Judgement, watch rule.Stopwatch, members []*rule.Cluster, resources ...kinds.Resource) time.Time {
	if watched(members, resources...) {
		return j.FirstSeen(watch)
	}
	return j.Remembered(watch, time.Time{})
}
