package exports

import (
	"cmp"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// annotatedCase is a Service that some cluster shares by a label or an annotation, while it is judged in one cluster.
type annotatedCase struct {
	*rule.Judgement
	key kinds.Key
	// service is nil where the cluster has none of that name.
	service *kinds.Service
	cell    event.Export
	lag     lag
}

func judgeAnnotated(j *rule.Judgement, key kinds.Key) {
	m := &annotatedCase{Judgement: j, key: key}
	if clustersets.IsAnnotated(j.Cluster, key) && !joins.HoldsTemplates(j.Cluster, key.Namespace) {
		m.service = clustersets.ServiceIn(j.Cluster, key)
		m.judgeGlobal()
		m.judgeLinkerd()
	}
	if j.Failing() && m.cell.State != "" {
		m.cell.State = event.CellFailing
	}
	publish(j, clustersets.Annotated, clustersets.Cell{Export: m.cell}, m.lag)
}

func (m *annotatedCase) ref() event.Ref {
	return kinds.Services.Ref(&cmp.Or(m.service, &kinds.Service{Meta: kinds.Meta{Key: m.key}}).Meta)
}

// show gives the Service a cell. An export's stands over an import's.
func (m *annotatedCase) show(d *mcs.Dialect, state event.CellState) {
	if m.cell.State != event.CellExported {
		serving := state == event.CellExported && clustersets.BackendsOf(m.Cluster, m.key) == rule.Present
		m.cell = event.Export{Context: m.Name(), Object: m.ref(), Dialect: d.Name, State: state, Serving: serving}
	}
}

// once reports a finding unless there is one with its reason, since both would have one ID.
func (m *annotatedCase) once(f event.Finding, t rule.Text) {
	for _, earlier := range m.Reported() {
		if earlier.Reason == f.Reason {
			return
		}
	}
	f.Object = m.ref()
	m.Report(f, t)
}

// lasted gives a state's Since, and reports whether it has outlasted wait. Labels and annotations
// leave no timestamp, so it counts from when we saw it begin, or else from stamp.
func (m *annotatedCase) lasted(watch rule.Stopwatch, stamp time.Time, wait time.Duration) (time.Time, bool) {
	began := rule.Later(stamp, m.SawBegin(watch, kinds.Services))
	return ifRecent(m.Judgement, began), m.Passed(began.Add(wait))
}
