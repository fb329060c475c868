package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// The chart's measures, in pixels.
const (
	laneHeight = 22
	lagHeight  = 18
)

// chart is one cluster's timeline. Horizontal positions are percentages.
type chart struct {
	Name, Verdict string
	Severity      event.Severity
	Height        int
	Lanes         []lane
	Gaps, Marks   []shape
}

type lane struct {
	Label  string
	Top    int
	Shapes []shape
}

type shape struct {
	Left, Width  float64
	Top, Height  int
	Style, Title string
}

type tick struct {
	Left  float64
	Label string
}

// fraction is how far into the report a time is, from 0 to 1.
func (r *Report) fraction(at time.Time) float64 {
	return min(1, max(0, float64(at.Sub(r.From))/float64(max(1, r.Until.Sub(r.From)))))
}

func (r *Report) percent(at time.Time) float64 { return math.Round(r.fraction(at)*1e4) / 100 }

func (r *Report) shape(p period, style, title string) shape {
	const thinnest = 0.25
	width := max(thinnest, math.Round((r.percent(p.until)-r.percent(p.from))*100)/100)
	return shape{Left: min(r.percent(p.from), 100-width), Width: width, Style: style,
		Title: fmt.Sprintf("%s to %s: %s", r.clock(p.from), r.clock(p.until), title)}
}

// charts puts the clusters that had it worst first.
func (r *Report) charts() []chart {
	problems := map[string][]*Problem{}
	for _, p := range r.problems {
		problems[p.Finding.Context] = append(problems[p.Finding.Context], p)
	}
	var charts []chart
	for _, cluster := range r.Clusters {
		charts = append(charts, r.chart(cluster.Context, problems[cluster.Context]))
	}
	slices.SortStableFunc(charts, func(a, b chart) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(min(1, len(b.Gaps)), min(1, len(a.Gaps))))
	})
	return charts
}

func (r *Report) chart(context string, problems []*Problem) chart {
	c := chart{Name: r.name(context), Verdict: "quiet"}
	for _, gap := range r.Gaps {
		if style := "gap"; gap.Context == context {
			if gap.Resource != "" {
				style = "partial"
			}
			c.Gaps, c.Verdict = append(c.Gaps, r.shape(period{gap.From, gap.Until}, style, gap.describe())), "not fully observed"
		}
	}
	for _, p := range problems {
		if p.Finding.Severity.Rank() > max(c.Severity.Rank(), event.Info.Rank()) {
			c.Severity, c.Verdict = p.Finding.Severity, string(p.Finding.Severity)
		}
	}
	for _, pane := range event.Panes {
		if shapes := r.paneShapes(pane, problems); len(shapes) > 0 {
			c.Lanes = append(c.Lanes, lane{Label: string(pane), Shapes: shapes})
		}
	}
	if lag := r.lagCharts[context]; lag != nil {
		c.Lanes = append(c.Lanes, lane{Label: "lag p99", Shapes: lagShapes(lag)})
	}
	for i := range c.Lanes {
		c.Lanes[i].Top = i * laneHeight
	}
	c.Height = max(1, len(c.Lanes)) * laneHeight
	for _, a := range r.Actions {
		if a.Context == context {
			c.Marks = append(c.Marks, shape{Left: r.percent(a.Started), Style: "action", Title: r.clock(a.Started) + ": " + a.Name + " " + a.Object.Title()})
		}
	}
	return c
}

// stretch is a time during which a problem had one severity.
type stretch struct {
	period
	glimpse
	problem *Problem
}

// stretchesOf cuts p's periods wherever it changed, and keeps what is within the report's times.
func (r *Report) stretchesOf(p *Problem) (stretches []stretch) {
	add := func(lasted period, g glimpse) {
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

// paneShapes draws the worse over the milder, and what is new over what was already wrong, which
// is pale. Problems that touch, or nearly, are one shape.
func (r *Report) paneShapes(pane event.Pane, problems []*Problem) (shapes []shape) {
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
			s, rank := r.shape(joined, style, title), all[0].severity.Rank()
			s.Top, s.Height = 7-rank, 8+2*rank
			shapes, all = append(shapes, s), all[n:]
		}
	}
	return shapes
}

// lagShapes share one logarithmic scale, from 10 ms to 100 s, so that clusters can be compared.
func lagShapes(lag *lagChart) []shape {
	const decades, floor = 4, 10 * time.Millisecond
	percent := func(columns int) float64 { return math.Round(float64(columns)*1e4/lagColumns) / 100 }
	var shapes []shape
	for from, to := 0, 0; from < lagColumns; from = to {
		p99 := lag.p99[from]
		for to < lagColumns && lag.p99[to] == p99 {
			to++
		}
		if p99 > 0 {
			height := min(lagHeight, 1+int(lagHeight*math.Log10(float64(p99)/float64(floor))/decades))
			shapes = append(shapes, shape{percent(from), percent(to - from), laneHeight - 2 - height, height, "lag", "p99 up to " + words.Elapsed(p99)})
		}
	}
	return shapes
}

// ticks returns round times for the axis.
func (r *Report) ticks() []tick {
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
	var ticks []tick
	for at := r.From.Add(step - 1).Truncate(step); !at.After(r.Until) && len(ticks) <= most; at = at.Add(step) {
		ticks = append(ticks, tick{r.percent(at), at.Format(layout)})
	}
	return ticks
}
