package panes

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// slowLag is the delay from which lag figures draw the eye.
const slowLag = 5 * time.Second

const lagIntervals = int(board.LagWindow / event.LagInterval)

func (s *Scene) lags(contexts []string) (lags []*event.Lag) {
	for _, context := range contexts {
		lags = append(lags, s.Board.Lags(context, s.Now)...)
	}
	return lags
}

func (s *Scene) lagHistogram(contexts ...string) event.Histogram {
	var all event.Histogram
	for _, lag := range s.lags(contexts) {
		all = all.Merge(lag.Histogram)
	}
	return all
}

func (s *Scene) lagTrouble(context string) (score int, shown bool) {
	all := s.lagHistogram(context)
	if p99 := all.Quantile(0.99); p99 >= slowLag {
		return int(p99 / time.Second), true
	}
	return 0, all.Count() > 0
}

func lagStyle(delay time.Duration) text.Style {
	if delay >= slowLag {
		return text.Warning
	}
	return text.Good
}

// sparkline draws each interval's p99 on one log scale for all clusters, from 10 ms to a minute.
func (s *Scene) sparkline(contexts []string, cells int) text.Line {
	cells = max(0, min(cells, lagIntervals))
	intervals := make([]event.Histogram, cells)
	latest := s.Now.Truncate(event.LagInterval).Add(-event.LagInterval)
	for _, lag := range s.lags(contexts) {
		if i := cells - 1 - max(0, int(latest.Sub(lag.Start)/event.LagInterval)); i >= 0 {
			intervals[i] = intervals[i].Merge(lag.Histogram)
		}
	}
	bars := []rune("▁▂▃▄▅▆▇")
	var line text.Line
	for _, interval := range intervals {
		if p99 := interval.Quantile(0.99); p99 == 0 {
			line = append(line, text.Border.Repeat('▁', 1)...)
		} else {
			level := int(math.Log(p99.Seconds()/0.01) / math.Log(60/0.01) * float64(len(bars)-1))
			line = append(line, lagStyle(p99).Repeat(bars[max(0, min(level, len(bars)-1))], 1)...)
		}
	}
	return line
}

func (s *Scene) lagFigures(width int, contexts ...string) text.Line {
	all := s.lagHistogram(contexts...)
	figure := func(name string, quantile float64) text.Line {
		value := text.Faint.Of("-")
		if delay := all.Quantile(quantile); delay >= slowLag {
			value = text.Warning.Of(words.Latency(delay))
		} else if delay > 0 {
			value = text.Plain.Of(words.Latency(delay))
		}
		return text.Cat(text.Faint.Of(name), value.Right(6), text.Space(2))
	}
	line := text.Cat(figure("p50", 0.5), figure("p99", 0.99))
	line = text.Cat(line, s.sparkline(contexts, width-line.Width()))
	if changes := text.Faint.Of(words.Count(all.Count(), "change")); all.Count() > 0 && line.Width()+len(" 99999 changes") <= width {
		return text.Spread(line, changes, width)
	}
	return line
}

func lagMeaning(width int) []text.Line {
	return text.Plain.Of("Lag is the time from a pod's change to its EndpointSlice, over the last " +
		wholeMinutes(board.LagWindow) + "; a bar is the p99 of " + words.Running(event.LagInterval) + ".").Wrap(width)
}

func (s *Scene) nodeTrouble(context string) (score int, shown bool) {
	summary := s.Board.Summary(context)
	if summary == nil {
		return 0, false
	}
	all := summary.Nodes()
	return all.Lost + all.Silent, all.Total() > 0
}

// zoneLetter is what tells a zone from the others of its region: "b" for eu-west-1b or us-east1-b.
func zoneLetter(zone string, zones []event.Zone) string {
	if zone == "" {
		return "-"
	}
	region := zone[:len(zone)-1]
	for _, other := range zones {
		if other.Name != "" && (!strings.HasPrefix(other.Name, region) || len(other.Name) != len(zone)) {
			return zone
		}
	}
	if last := zone[len(region):]; last[0] < 0x80 {
		return last
	}
	return zone
}

// shortZones replaces the zones in a phrase by the letters that the nodes pane shows.
func (s *Scene) shortZones(context, phrase string) string {
	if summary := s.Board.Summary(context); summary != nil && len(summary.Zones) > 1 {
		for _, zone := range summary.Zones {
			if zone.Name != "" {
				phrase = strings.ReplaceAll(phrase, zone.Name, zoneLetter(zone.Name, summary.Zones))
			}
		}
	}
	return phrase
}

// nodeBar has a cell for each node. Where there are too many, each state keeps at least one.
func nodeBar(zone event.Zone, cells int) text.Line {
	scale := func(count int) int {
		if count <= 0 || zone.Total() <= cells {
			return min(count, cells)
		}
		return max(1, count*cells/zone.Total())
	}
	trouble := text.Cat(text.Soft.Repeat('○', scale(zone.Passing)), text.Warning.Repeat('▒', scale(zone.Silent)),
		(text.Critical|text.Bold).Repeat('×', scale(zone.Lost)))
	ready := min(zone.Ready, max(cells-trouble.Width(), 1))
	return text.Cat(text.Good.Repeat('■', ready), trouble)
}

func readiness(zone event.Zone) text.Line {
	style := text.Faint
	if zone.Lost > 0 {
		style = text.Critical
	} else if zone.Silent > 0 {
		style = text.Warning
	}
	return style.Of(fmt.Sprintf("%d/%d", zone.Ready, zone.Total()))
}

// zoneBars draws a cluster's zones. Bars are padded to largest, so that they align between clusters.
func (s *Scene) zoneBars(context string, largest, width int) text.Line {
	summary := s.Board.Summary(context)
	count := readiness(summary.Nodes())
	if width >= 60 {
		count = text.Cat(count, text.Faint.Of(" ready"))
	}
	room := (width - max(count.Width(), 7)) / max(len(summary.Zones), 3)
	var line text.Line
	for _, zone := range summary.Zones {
		name := text.Soft.Of(zoneLetter(zone.Name, summary.Zones)).Elide(max(room/2, 1))
		cells := max(1, min(largest, room-name.Width()-3))
		bar := nodeBar(zone, cells)
		line = text.Cat(line, name, space, bar.Fit(max(cells, bar.Width())+2))
	}
	return text.Spread(line, count, width)
}

// clusterFigures draws the rows of figures in the endpoints or the nodes pane.
func (s *Scene) clusterFigures(pane event.Pane, rows []Row, width int) []text.Line {
	nameWidth, largest := 0, 0
	for _, row := range rows {
		nameWidth = min(max(nameWidth, s.Context(row.Cluster).Width()), width/4)
		if summary := s.Board.Summary(row.Cluster); summary != nil {
			for _, zone := range summary.Zones {
				largest = max(largest, zone.Total())
			}
		}
	}
	lines := make([]text.Line, len(rows))
	for i, row := range rows {
		name, rest := s.Context(row.Cluster).Elide(nameWidth).Fit(nameWidth+2), width-nameWidth-4
		if pane == event.Nodes {
			lines[i] = text.Cat(name, s.zoneBars(row.Cluster, largest, rest))
		} else {
			lines[i] = text.Cat(text.Faint.Of("lag "), name, s.lagFigures(rest-len("lag "), row.Cluster))
		}
		if s.seen(row.Cluster) {
			lines[i] = text.Cat(text.Space(2), lines[i])
		} else {
			lines[i] = text.Cat(text.Warning.Of("◌ "), lines[i].Dimmed())
		}
	}
	return lines
}

// clusterDetail is the long form of a row of figures.
func (s *Scene) clusterDetail(context string, pane event.Pane, width int) []text.Line {
	var lines []text.Line
	if pane == event.Endpoints {
		lines = append(lagMeaning(width), s.lagFigures(min(width, 72), context))
	}
	if summary := s.Board.Summary(context); summary != nil && pane == event.Nodes {
		var rows [][]text.Line
		for _, zone := range summary.Zones {
			facts := []text.Line{text.Cat(readiness(zone), text.Faint.Of(" ready"))}
			for i, count := range []int{zone.Lost, zone.Silent, zone.Passing} {
				if count > 0 {
					facts = append(facts, text.Plain.Ofn("%d "+[]string{"lost", "silent", "joining or leaving"}[i], count))
				}
			}
			name := zone.Name
			if name == "" {
				name = "no zone"
			}
			rows = append(rows, []text.Line{text.Plain.Of(name), nodeBar(zone, width/4), text.Join(dot, facts...)})
		}
		lines = text.Table(rows, width)
	}
	if cluster := s.Board.Cluster(context); cluster != nil {
		lines = append(lines, s.Connection(cluster, width)...)
	}
	return lines
}
