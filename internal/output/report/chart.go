package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// The chart's measures, in pixels.
const (
	laneHeight = 22
	lagHeight  = 18
)

// chart is one cluster's timeline. Horizontal positions are percentages.
type chart struct {
	context string
	// severity is the worst above info, or empty.
	severity event.Severity
	gaps     []*Gap
	problems []*Problem
}

// fraction is how far into the report a time is, from 0 to 1.
func (r *Report) fraction(at time.Time) float64 {
	return min(1, max(0, float64(at.Sub(r.From))/float64(max(1, r.Until.Sub(r.From)))))
}

func (r *Report) percent(at time.Time) float64 { return math.Round(r.fraction(at)*1e4) / 100 }

// charts puts the clusters that had it worst first.
func (r *Report) charts() (charts []*chart) {
	byContext := map[string]*chart{}
	for _, cluster := range r.Clusters {
		c := &chart{context: cluster.Context, gaps: without(r.Gaps, func(gap *Gap) bool { return gap.Context != cluster.Context })}
		byContext[c.context], charts = c, append(charts, c)
	}
	for _, p := range r.problems {
		c := byContext[p.Finding.Context]
		if c.problems = append(c.problems, p); p.Finding.Severity.Rank() > max(c.severity.Rank(), event.Info.Rank()) {
			c.severity = p.Finding.Severity
		}
	}
	slices.SortStableFunc(charts, func(a, b *chart) int {
		return cmp.Or(cmp.Compare(b.severity.Rank(), a.severity.Rank()), cmp.Compare(min(1, len(b.gaps)), min(1, len(a.gaps))))
	})
	return charts
}

func (r *Report) htmlChart(c *chart, grid g.Node) g.Node {
	var lanes, gaps, marks g.Group
	addLane := func(label string, bars g.Group) {
		lanes = append(lanes, g.El("g", g.Attr("transform", fmt.Sprintf("translate(0 %d)", len(lanes)*laneHeight)),
			g.El("text", h.Class("lane"), svgPixels("x", -8), svgPixels("y", 15), htmlText(label)), bars))
	}
	for _, pane := range event.Panes {
		if bars := r.paneBars(pane, c.problems); len(bars) > 0 {
			addLane(string(pane), bars)
		}
	}
	if lag := r.lagCharts[c.context]; lag != nil {
		addLane("lag p99", lagBars(lag))
	}
	height, verdict := max(1, len(lanes))*laneHeight, "quiet"
	for _, gap := range c.gaps {
		style, extent := "gap", svgPercent("height", 100)
		if gap.Resource != "" {
			style, extent = "partial", svgPixels("height", 3)
		}
		gaps, verdict = append(gaps, r.svgPeriod(period{gap.From, gap.Until}, style, gap.describe(), extent)), "not fully observed"
	}
	for _, a := range r.Actions {
		if a.Context == c.context {
			title := h.TitleEl(htmlText(r.clock(a.Started) + ": " + a.Name + " " + a.Object.Title()))
			marks = append(marks, svgUpright("action", r.percent(a.Started), svgPixels("y1", -3), svgPixels("y2", height), title))
		}
	}
	name, verdict := r.name(c.context), cmp.Or(string(c.severity), verdict)
	return h.Figure(
		h.FigCaption(h.B(htmlText(name)), g.Text(" "), h.Span(htmlClass(cmp.Or(string(c.severity), "dim")), htmlText(verdict))),
		svgImage(height, "Timeline of "+name+": "+verdict, grid, htmlLines(lanes, func(lane g.Node) g.Node { return lane }), gaps, marks))
}

func (r *Report) svgPeriod(p period, style, title string, extent ...g.Node) g.Node {
	const thinnest = 0.25
	width := max(thinnest, math.Round((r.percent(p.until)-r.percent(p.from))*100)/100)
	return svgBar(min(r.percent(p.from), 100-width), width, style, fmt.Sprintf("%s to %s: %s", r.clock(p.from), r.clock(p.until), title), extent...)
}

// stretch is a time during which a problem had one severity.
type stretch struct {
	period
	reading
	problem *Problem
}

// stretchesOf cuts p's periods wherever it changed, and keeps what is within the report's times.
func (r *Report) stretchesOf(p *Problem) (stretches []stretch) {
	add := func(lasted period, g reading) {
		if clipped, inside := r.clip(lasted); inside {
			stretches = append(stretches, stretch{clipped, g, p})
		}
	}
	for n, lasted := range p.periods {
		was := p.openings[n]
		for _, step := range p.stepsIn(n) {
			add(period{lasted.from, step.at}, was)
			lasted.from, was = step.at, step
		}
		add(lasted, was)
	}
	return stretches
}

// paneBars draws the worse over the milder, and what is new over what was already wrong, which
// is pale. Problems that touch, or nearly, are one bar.
func (r *Report) paneBars(pane event.Pane, problems []*Problem) (bars g.Group) {
	byStyle := map[string][]stretch{}
	for _, p := range without(problems, func(p *Problem) bool { return p.Finding.Pane != pane }) {
		for _, s := range r.stretchesOf(p) {
			style := string(s.severity)
			if p.AlreadyWrong && s.severity.Rank() <= p.openings[0].severity.Rank() {
				style += " old"
			}
			byStyle[style] = append(byStyle[style], s)
		}
	}
	pixel := r.Until.Sub(r.From) / 1000
	for _, style := range []string{"info old", "warning old", "critical old", "info", "warning", "critical"} {
		all := byStyle[style]
		slices.SortStableFunc(all, func(a, b stretch) int { return a.from.Compare(b.from) })
		for len(all) > 0 {
			joined, title, n := all[0].period, all[0].describe(all[0].problem), 1
			for ; n < len(all) && !all[n].from.After(joined.until.Add(pixel)); n++ {
				joined.until = event.Later(joined.until, all[n].until)
			}
			if n > 1 {
				title += fmt.Sprintf(", and %d more", n-1)
			}
			rank := all[0].severity.Rank()
			bars, all = append(bars, r.svgPeriod(joined, style, title, svgPixels("y", 7-rank), svgPixels("height", 8+2*rank))), all[n:]
		}
	}
	return bars
}

// lagBars share one logarithmic scale, from 10 ms to 100 s, so that clusters can be compared.
func lagBars(lag *lagChart) (bars g.Group) {
	const decades, floor = 4, 10 * time.Millisecond
	percent := func(columns int) float64 { return math.Round(float64(columns)*1e4/lagColumns) / 100 }
	for from, to := 0, 0; from < lagColumns; from = to {
		p99 := lag.p99[from]
		for to < lagColumns && lag.p99[to] == p99 {
			to++
		}
		if p99 > 0 {
			height := min(lagHeight, 1+int(lagHeight*math.Log10(float64(p99)/float64(floor))/decades))
			bars = append(bars, svgBar(percent(from), percent(to-from), "lag", "p99 up to "+words.Elapsed(p99),
				svgPixels("y", laneHeight-2-height), svgPixels("height", height)))
		}
	}
	return bars
}

// axis returns the labels of some round times, and their lines across a chart.
func (r *Report) axis() (labels, grid g.Group) {
	const most, day = 8, 24 * time.Hour
	span := r.Until.Sub(r.From)
	step := (span / most).Truncate(day) + day
	for _, round := range []time.Duration{12 * time.Hour, 6 * time.Hour, 3 * time.Hour, time.Hour, 30 * time.Minute, 15 * time.Minute, 10 * time.Minute,
		5 * time.Minute, 2 * time.Minute, time.Minute, 30 * time.Second, 15 * time.Second, 5 * time.Second, time.Second} {
		if span/round < most {
			step = round
		}
	}
	layout := "15:04"
	if step < time.Minute {
		layout = time.TimeOnly
	} else if span > day {
		layout = "2 Jan 15:04"
	}
	for at := r.From.Add(step - 1).Truncate(step); !at.After(r.Until) && len(grid) <= most; at = at.Add(step) {
		labels = append(labels, g.El("text", svgPercent("x", r.percent(at)), svgPixels("y", 14), htmlText(at.Format(layout))))
		grid = append(grid, svgUpright("grid", r.percent(at), svgPercent("y2", 100)))
	}
	return labels, grid
}

const chartLegend = `<p class="legend dim">
  <span><i class="critical"></i>critical</span><span><i class="warning"></i>warning</span><span><i class="info"></i>info</span>
  <span><i class="critical old"></i>already wrong</span>
  <span><i class="lag"></i>lag, 10 ms to 100 s</span><span><i class="gap"></i>not observed</span><span><i class="partial"></i>partly observed</span>
  <span><i class="action"></i>action</span><span><i class="note"></i>note</span>
</p>
<svg class="patterns" aria-hidden="true"><defs>
  <pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect class="veil" width="6" height="6"/><rect width="2" height="6"/></pattern>
</defs></svg>`

func svgPercent(name string, value float64) g.Node {
	return g.Attr(name, strconv.FormatFloat(value, 'f', -1, 64)+"%")
}

func svgPixels(name string, value int) g.Node { return g.Attr(name, strconv.Itoa(value)) }

func svgImage(height int, label string, children ...g.Node) g.Node {
	return h.SVG(svgPixels("height", height), h.Role("img"), h.Aria("label", safe.Text(label)), g.Group(children))
}

func svgBar(left, width float64, style, title string, extent ...g.Node) g.Node {
	return g.El("rect", htmlClass(style), svgPercent("x", left), svgPercent("width", width), g.Group(extent), h.TitleEl(htmlText(title)))
}

func svgUpright(class string, left float64, rest ...g.Node) g.Node {
	return g.El("line", h.Class(class), svgPercent("x1", left), svgPercent("x2", left), g.Group(rest))
}

func (r *Report) htmlCharts() g.Node {
	axis, grid := r.axis()
	for _, note := range r.Notes {
		axis = append(axis, g.El("circle", h.Class("note"), svgPercent("cx", r.percent(note.Time)), svgPixels("cy", 26), g.Attr("r", "4.5"),
			h.TitleEl(htmlText(r.clock(note.Time)+": "+r.freeText(note.Text)))))
	}
	return h.Section(h.ID("clusters"), h.H2(g.Text("Clusters over time")), g.Raw(chartLegend),
		h.Div(h.Class("scroll"), h.Div(h.Class("charts"),
			h.Div(h.Class("axis"), svgImage(34, "Time, with the notes", axis)),
			htmlLines(r.charts(), func(c *chart) g.Node { return r.htmlChart(c, grid) }))))
}
