// Package metrics exports the board to Prometheus. docs/recorder.md lists the series.
package metrics

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// DefaultLimit is how many incidents, and how many findings, get a series of their own.
const DefaultLimit = 2000

var (
	clusterState = describe("cluster_state", "1 for the present state of a cluster.", "context", "state")
	clusterGap   = describe("cluster_gap", "1 while a resource is not seen in a cluster that is seen.", "context", "group", "resource", "reason", "accepted")
	buildInfo    = describe("build_info", "1, with the recorder's release.", "version")
	loopAge      = describe("loop_age_seconds", "How long ago the recorder last took in changes. It does so every few seconds, unless it is stuck.")
	notRecording = describe("recording_failing", "1 while the recording cannot be written. Absent when none was asked for.")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("kubectl_fleet_"+name, help, labels, nil)
}

// Options say what an Exporter exports. Only Settings is required.
type Options struct {
	Settings board.Settings
	Version  string
	// Limit is DefaultLimit by default.
	Limit int
	// RecordingFails is nil when nothing is recorded.
	RecordingFails func() bool
}

// Exporter is a prometheus.Collector that follows Events. It is safe for concurrent use.
type Exporter struct {
	options Options

	mu      sync.Mutex
	board   *board.Board
	lags    map[string]event.Histogram
	applied time.Time
	started bool
}

// New returns an Exporter of an empty board.
func New(options Options) *Exporter {
	options.Limit = cmp.Or(options.Limit, DefaultLimit)
	return &Exporter{options: options, board: board.New(), lags: map[string]event.Histogram{}, applied: time.Now()}
}

// Apply folds events in. Call it every few seconds even with none, since that is the sign of life.
func (x *Exporter) Apply(events ...event.Event) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.applied, x.started = time.Now(), x.started || len(events) > 0
	x.board.Apply(events...)
	for _, e := range events {
		if e.Lag != nil {
			x.lags[e.Lag.Context] = x.lags[e.Lag.Context].Merge(e.Lag.Histogram)
		}
	}
}

func (x *Exporter) sinceApplied() time.Duration {
	x.mu.Lock()
	defer x.mu.Unlock()
	return time.Since(x.applied)
}

// Describe implements prometheus.Collector.
func (x *Exporter) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{incident, incidentInfo, finding, criticalEffects, openFindings, omittedFindings, clusterState, clusterGap, endpointLag, buildInfo, loopAge, notRecording} {
		descs <- desc
	}
}

// Collect implements prometheus.Collector.
func (x *Exporter) Collect(metrics chan<- prometheus.Metric) {
	out := &scrape{metrics: metrics, sent: map[series]bool{}}
	incidents, findings, clusters, lags := x.snapshot()
	for _, labels := range incidents {
		out.gauge(incident, 1, labels.incident...)
		out.gauge(incidentInfo, 1, labels.info...)
	}
	x.collectFindings(out, findings)
	for _, c := range clusters {
		out.gauge(clusterState, 1, c.Context, string(c.State))
		metrics <- lagHistogram(c.Context, lags[c.Context])
		if !c.State.Seen() {
			continue
		}
		for _, gap := range c.Gaps {
			out.gauge(clusterGap, 1, c.Context, gap.Group, gap.Resource, string(gap.Reason), strconv.FormatBool(x.options.Settings.Accepts(c.Context, gap)))
		}
	}
	out.gauge(buildInfo, 1, x.options.Version)
	out.gauge(loopAge, x.sinceApplied().Seconds())
	if fails := x.options.RecordingFails; fails != nil {
		value := 0.0
		if fails() {
			value = 1
		}
		out.gauge(notRecording, value)
	}
}

// snapshot takes what a scrape needs, so that a slow one does not hold up the watch.
func (x *Exporter) snapshot() ([]incidentLabels, []row, []*event.Cluster, map[string]event.Histogram) {
	x.mu.Lock()
	defer x.mu.Unlock()
	rows := make([]row, 0, x.board.Open())
	for f := range x.board.All() {
		rows = append(rows, row{Finding: f, root: x.board.Root(f), rank: f.Severity.Rank()})
	}
	clusters := slices.DeleteFunc(x.board.Clusters(), func(c *event.Cluster) bool { return c.SameAs != "" })
	lags := map[string]event.Histogram{}
	for _, c := range clusters {
		lags[c.Context] = slices.Clone(x.lags[c.Context])
	}
	return x.incidents(), rows, clusters, lags
}

type series struct {
	desc   *prometheus.Desc
	labels string
}

// scrape sends each series once. Two dialects' objects can share every label, and one repeated
// series would fail the whole scrape.
type scrape struct {
	metrics chan<- prometheus.Metric
	sent    map[series]bool
}

func (s *scrape) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	for i := range labels {
		labels[i] = labelValue(labels[i])
	}
	if key := (series{desc, strings.Join(labels, "\xff")}); !s.sent[key] {
		s.sent[key] = true
		s.metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
}

func labelValue(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

var endpointLag = describe("endpoint_lag_seconds", "How long a pod's change took to reach its EndpointSlices. The sum is estimated from the buckets.", "context")

// lagBounds are every second bound of an event.Histogram, so the counts are exact.
var lagBounds = prometheus.ExponentialBuckets(0.01, 2, 16)

func lagHistogram(context string, h event.Histogram) prometheus.Metric {
	buckets := make(map[float64]uint64, len(lagBounds))
	for i, bound := range lagBounds {
		buckets[bound] = uint64(h[:min(len(h), 2*i+1)].Count())
	}
	sum := 0.0
	for bucket, count := range h {
		middle := lagBounds[0] * math.Exp2((float64(bucket)-0.5)/2)
		sum += float64(count) * middle
	}
	return prometheus.MustNewConstHistogram(endpointLag, uint64(h.Count()), sum, buckets, labelValue(context))
}
