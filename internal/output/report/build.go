package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Options cut and redact a report. The zero value reports everything.
type Options struct {
	Since, Until time.Time
	Redact       bool
	// Name gives a context's name for display. JSON fields keep the real one.
	Name func(context string) string
	// Incident is the ID of one of an incident's findings, or the name of one of its objects.
	Incident  string
	Namespace string
	// Contexts is nil for all.
	Contexts []string
	// Muted and Chronic say which findings are folded away. Either may be nil.
	Muted, Chronic func(f *event.Finding, now time.Time) bool
}

// builder folds a recording's events, in order, into a Report.
type builder struct {
	*Report
	options   Options
	selection selection
	board     *board.Board
	// blind holds when each cluster was not seen at all, and fell when a finding with an old Since was seen to begin or get worse.
	blind map[string][]period
	fell  map[string]time.Time
	// widened holds when a resource last came into sight in each cluster.
	widened  map[string]time.Time
	services map[board.ServiceName]map[string][]serviceState
	// filter is all that stands between the recording and the report, so redaction happens in one place.
	filter   func(event.Event) event.Event
	arrivals map[string]arrival
	clusters map[string]*event.Cluster
	byID     map[string][]*Problem
	openGaps map[string][]*Gap
}

// Build reads a recording. It is an error if Since and Until leave none of it.
func Build(ctx context.Context, timeline *recording.Timeline, options Options) (*Report, error) {
	selected, err := choose(ctx, timeline, &options)
	if err != nil {
		return nil, err
	}
	r, err := read(ctx, timeline, options, selected)
	if err != nil {
		return nil, err
	}
	r.single, r.remark, r.scope = options.Incident != "", selected.remark, scopeOf(options)
	shown := r.foreground()
	r.Summary.Text, r.Summary.Incidents = shown.summarize(), len(shown.Incidents)
	return r, nil
}

func scopeOf(options Options) string {
	var parts []string
	if options.Incident != "" {
		parts = append(parts, "one incident")
	}
	if options.Namespace != "" && options.Redact {
		parts = append(parts, "one namespace")
	} else if options.Namespace != "" {
		parts = append(parts, "namespace "+options.Namespace)
	}
	if options.Contexts != nil {
		parts = append(parts, "the chosen clusters")
	}
	return words.List(parts)
}

func read(ctx context.Context, timeline *recording.Timeline, options Options, selected selection) (*Report, error) {
	from, until, err := window(timeline, options)
	if err != nil {
		return nil, err
	}
	b := newBuilder(from, until)
	b.options, b.selection = options, selected
	b.board.RememberAll()
	contextName := func(context string) string { return context }
	if options.Redact {
		redactor := newRedactor(timeline.Contexts())
		b.Redacted, b.filter, contextName = true, redactor.event, redactor.context
	} else if options.Name != nil {
		b.name = words.ContextNames(timeline.Contexts(), options.Name)
	}
	for context, arrived := range arrivals(timeline) {
		b.arrivals[contextName(context)] = arrived
	}
	if chosen := selected.incident; chosen != nil {
		b.selection.rootID = b.filter(event.Event{Type: event.Opened, Finding: chosen.Root.Finding}).Finding.ID
	}
	eve := from.Add(-time.Millisecond)
	for _, e := range timeline.Board(eve).Snapshot() {
		if e.Type == event.Opened || e.Type == event.TypeCluster || e.Type == event.TypeService {
			e.Time = eve
			b.take(e)
		}
	}
	for e := range timeline.Events(eve, until) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		b.take(e)
	}
	b.listClusters()
	b.finishGaps()
	b.blind = b.unobserved()
	b.finishProblems()
	b.takeMarks(timeline.Marks())
	b.takeDamage(timeline.Damages())
	b.finishLag()
	b.Services = b.servicesOf(b.problems)
	slices.SortStableFunc(b.Timeline, func(x, y Entry) int { return x.Time.Compare(y.Time) })
	return b.Report, nil
}

func newBuilder(from, until time.Time) *builder {
	return &builder{
		Report: &Report{
			APIVersion: "fleet/v1", Kind: "Report", From: from, Until: until,
			Clusters: []Cluster{}, Incidents: []*Incident{}, AlreadyWrong: []*Incident{}, Timeline: []Entry{}, Services: []Service{},
			Lag: []Lag{}, Actions: []*Action{}, Notes: []Note{}, StillOpen: []Problem{}, Gaps: []*Gap{}, Damage: []string{},
			name: func(context string) string { return context }, lagCharts: map[string]*lagChart{},
		},
		board: board.New(), fell: map[string]time.Time{}, widened: map[string]time.Time{},
		filter:   func(e event.Event) event.Event { return e },
		services: map[board.ServiceName]map[string][]serviceState{},
		arrivals: map[string]arrival{}, clusters: map[string]*event.Cluster{}, byID: map[string][]*Problem{}, openGaps: map[string][]*Gap{},
	}
}

func window(timeline *recording.Timeline, options Options) (from, until time.Time, err error) {
	if !options.Until.IsZero() && options.Since.After(options.Until) {
		return from, until, fmt.Errorf("--since %s is after --until %s", words.Timestamp(options.Since), words.Timestamp(options.Until))
	}
	start, end := timeline.Bounds()
	from, until = event.Later(start, event.Stamp(options.Since)), event.Earlier(end, event.Stamp(cmp.Or(options.Until, end)))
	if from.After(until) {
		return from, until, fmt.Errorf("nothing was recorded in those times: the recording runs from %s to %s", words.Timestamp(start), words.Timestamp(end))
	}
	return from, until, nil
}

func (b *builder) take(e event.Event) {
	if !b.selection.has(e) {
		return
	}
	switch e.Type {
	case event.Opened, event.Changed:
		f := *b.filter(e).Finding
		b.redate(e.Time, &f)
		// What began in these times is their news, however long it then lasted.
		f.Chronic, f.Muted = b.options.Chronic != nil && b.options.Chronic(&f, b.From), b.options.Muted != nil && b.options.Muted(e.Finding, e.Time)
		e.Finding = &f
		b.takeFinding(e.Time, &f)
		b.board.Apply(e)
	case event.Resolved:
		e = b.filter(e)
		b.takeResolved(e.Time, e.Finding)
		b.board.Apply(e)
	case event.TypeCluster:
		e = b.filter(e)
		b.takeCluster(e.Time, e.Cluster)
		b.board.Apply(e)
	case event.TypeService:
		if e.Service != nil {
			b.takeService(e.Time, b.filter(e).Service)
		}
	case event.TypeLag:
		b.takeLag(b.filter(e).Lag)
	}
}

// tell adds an entry to the timeline, if it is within the report's times.
func (b *builder) tell(entry Entry) {
	if !entry.Time.Before(b.From) && !entry.Time.After(b.Until) {
		b.Timeline = append(b.Timeline, entry)
	}
}

func (b *builder) takeDamage(damages []recording.Damage) {
	for _, damage := range damages {
		switch {
		case damage.From.After(b.Until), !damage.Until.IsZero() && damage.Until.Before(b.From):
		case b.Redacted:
			b.Damage = append(b.Damage, "a file: "+damage.Describe())
		default:
			b.Damage = append(b.Damage, damage.String())
		}
	}
}

func (b *builder) listClusters() {
	contexts := map[string]string{}
	for _, p := range b.problems {
		contexts[p.Finding.Context] = ""
	}
	for context, c := range b.clusters {
		if c.SameAs == "" {
			contexts[context] = c.Server
		}
	}
	for _, context := range slices.Sorted(maps.Keys(contexts)) {
		b.Clusters = append(b.Clusters, Cluster{context, contexts[context]})
	}
}

// lagColumns is how many bars a cluster's chart has room for.
const lagColumns = 240

// lagChart holds one cluster's lag: in all, and as the worst p99 of the intervals in each column.
type lagChart struct {
	total event.Histogram
	p99   [lagColumns]time.Duration
}

func (b *builder) takeLag(lag *event.Lag) {
	chart := b.lagCharts[lag.Context]
	if chart == nil {
		chart = &lagChart{}
		b.lagCharts[lag.Context] = chart
	}
	chart.total = chart.total.Merge(lag.Histogram)
	column := func(at time.Time) int { return min(int(b.fraction(at)*lagColumns), lagColumns-1) }
	for i := column(lag.Start); i <= column(lag.Start.Add(event.LagInterval-time.Millisecond)); i++ {
		chart.p99[i] = max(chart.p99[i], lag.Histogram.Quantile(0.99))
	}
}

func (b *builder) finishLag() {
	for context, chart := range b.lagCharts {
		if h := chart.total; h.Count() > 0 {
			quantile := func(q float64) Seconds { return seconds(h.Quantile(q)) }
			b.Lag = append(b.Lag, Lag{context, h.Count(), quantile(0.5), quantile(0.9), quantile(0.99), quantile(1)})
		}
	}
	slices.SortFunc(b.Lag, func(x, y Lag) int { return cmp.Or(cmp.Compare(y.P99, x.P99), cmp.Compare(x.Context, y.Context)) })
}
