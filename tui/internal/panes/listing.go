package panes

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/match"
)

// Scope narrows all four panes. Its zero value shows everything.
type Scope struct {
	Filter             string
	Context, Namespace string
	// Incident is the ID of one.
	Incident string
}

// Reaches reports whether an object is in the scope's context and namespace. A node belongs to no namespace and concerns them all.
func (scope Scope) Reaches(context string, object event.Ref) bool {
	return (scope.Context == "" || context == scope.Context) && (scope.Namespace == "" || object.Namespace == "" || object.Namespace == scope.Namespace)
}

// Listing holds the rows of all panes, and makes anew only what a change of board or scope touches.
type Listing struct {
	Lists [len(event.Panes)]List
	// Headlines holds the problems that are neither chronic nor muted, worst first.
	Headlines []*Headline
	// Card is the incident in scope. It is nil once that has ended.
	Card *Card
	// Counts covers the whole fleet, whatever the scope.
	Counts board.Counts

	made      stamp
	services  *services
	incidents []board.Incident
	// worstChronic is nil when no chronic finding is above info.
	worstChronic *event.Finding
	// members holds the IDs of Card's findings.
	members map[string]bool
	// recovered holds the incidents that ended lately, latest first.
	recovered []recovery
	// ranks holds the Rank of each finding of each of the board's panes.
	ranks [len(event.Panes)][]int
	// ranked is where listFindings sorts, kept so that a busy board makes no garbage.
	ranked     [board.Ranks][]*event.Finding
	headlineAt struct {
		changes uint64
		time    time.Time
	}
}

// Orders holds each pane's Order.
type Orders [len(event.Panes)]Order

type stamp struct {
	board    *board.Board
	revision board.Revision
	scope    Scope
	orders   Orders
	mutes    int
	names    int
	// period lets mutes expire and cleared losses leave without an Event.
	period time.Time
}

// Period is the longest that a Listing may go without a Refresh.
const Period = 10 * time.Second

// Refresh brings the rows up to date. The number mutes must change whenever Scene.Triage does.
func (l *Listing) Refresh(s *Scene, scope Scope, orders Orders, mutes int) {
	old := l.made
	l.made = stamp{s.Board, s.Board.Revision(), scope, orders, mutes, len(s.Services), s.Now.Truncate(Period)}
	if old.board != s.Board || old.revision.Exports != l.made.revision.Exports {
		l.services = gatherServices(s.Board.Exports())
	}
	headlinesChanged := l.refreshHeadlines(s, old)
	if headlinesChanged || old.scope.Incident != scope.Incident {
		l.openCard(s, scope.Incident)
	}
	if old == l.made && !headlinesChanged {
		return
	}
	old.revision = board.Revision{Findings: old.revision.Findings}
	now := l.made
	now.revision = board.Revision{Findings: now.revision.Findings}
	if old.board != now.board || old.revision != now.revision || old.mutes != now.mutes || old.period != now.period {
		l.rank(s)
	}
	if old != now || headlinesChanged && scope.Incident != "" {
		for i, pane := range event.Panes {
			l.listFindings(s, &l.Lists[i], pane, l.ranks[i], orders[i])
		}
	}
	clusters := l.clustersIn(s, scope)
	for i := range l.Lists {
		list := &l.Lists[i]
		list.scope = scope
		list.coverage, list.hidden = cover(clusters, list.Pane)
		list.overview, list.quiet = l.overview(s, list, clusters)
	}
}

// rank is apart from listing, so that a key that only narrows or sorts need not try every mute again.
func (l *Listing) rank(s *Scene) {
	l.Counts, l.worstChronic = board.Counts{}, nil
	for i, pane := range event.Panes {
		l.ranks[i] = l.ranks[i][:0]
		for _, f := range s.Board.Pane(pane) {
			rank := s.Triage.Rank(f)
			l.ranks[i] = append(l.ranks[i], rank)
			tier := board.TierOf(rank)
			l.Counts.Add(tier, f.Severity)
			if tier == board.Chronic && f.Severity != event.Info && (l.worstChronic == nil || f.Severity.Rank() > l.worstChronic.Severity.Rank()) {
				l.worstChronic = f
			}
		}
	}
}

func (l *Listing) listFindings(s *Scene, list *List, pane event.Pane, ranks []int, order Order) {
	*list = List{Pane: pane, Folded: list.Folded, QuietFolded: list.QuietFolded, findings: list.findings[:0]}
	for rank := range l.ranked {
		l.ranked[rank] = l.ranked[rank][:0]
	}
	for i, f := range s.Board.Pane(pane) {
		if l.holds(s, f) {
			list.counts.Add(board.TierOf(ranks[i]), f.Severity)
			l.ranked[ranks[i]] = append(l.ranked[ranks[i]], f)
		} else {
			list.outside++
		}
	}
	var cleared []*event.Finding
	for _, f := range s.Board.RecentlyResolved(s.Now) {
		if f.Pane == pane && l.holds(s, f) {
			cleared = append(cleared, f)
		}
	}
	for _, findings := range l.ranked {
		list.findings = append(list.findings, causesFirst(findings)...)
	}
	recent := list.recent()
	order.sort(s, list.findings[:recent])
	order.sort(s, list.findings[recent:recent+list.counts.In(board.Chronic)])
	list.findings = slices.Insert(list.findings, recent, cleared...)
}

func (l *Listing) holds(s *Scene, f *event.Finding) bool {
	scope := &l.made.scope
	if !scope.Reaches(f.Context, f.Object) {
		return false
	}
	if scope.Incident != "" && !l.members[f.ID] && !l.members[s.Board.Root(f).ID] {
		return false
	}
	return s.Query.Admits(func(word match.Word) bool { return s.matches(word, f) })
}

func (s *Scene) matches(word match.Word, f *event.Finding) bool {
	return word.InName(f.Object.Namespace, "/", f.Object.Name) || s.inContext(word, f.Context) ||
		word.InProse(f.Brief) || word.InProse(string(f.Reason)) || word.InProse(string(f.Cause))
}

func (l *Listing) clustersIn(s *Scene, scope Scope) []*event.Cluster {
	struck := map[string]bool{}
	if l.Card != nil {
		for _, root := range l.Card.Members {
			struck[root.Context] = true
		}
	}
	return slices.DeleteFunc(s.Board.Clusters(), func(c *event.Cluster) bool {
		if scope.Context != "" {
			return c.SameAs != "" || c.Context != scope.Context
		}
		return c.SameAs != "" || len(struck) > 0 && !struck[c.Context]
	})
}

// overview lists a pane's figures, and counts those at their end that can fold because all is well there.
func (l *Listing) overview(s *Scene, list *List, clusters []*event.Cluster) (rows []Row, quiet int) {
	switch list.Pane {
	case event.Exports:
		list.matrix = newMatrix(l.services, list.findings)
		return list.matrix.rows(s, l.made.scope, &l.Lists[event.Endpoints.Index()])
	case event.Endpoints:
		rows, quiet = clusterRows(s, clusters, s.lagTrouble)
		return append(s.foundRows(l.made.scope), rows...), quiet
	case event.Nodes:
		rows, _ = clusterRows(s, clusters, s.nodeTrouble)
	}
	return rows, 0
}

// clusterRows lists the clusters that have figures: troubled ones first, and unseen ones last.
func clusterRows(s *Scene, clusters []*event.Cluster, trouble func(context string) (score int, shown bool)) (rows []Row, quiet int) {
	scores := map[string]int{}
	for _, cluster := range clusters {
		if !s.Query.Admits(func(word match.Word) bool { return s.inContext(word, cluster.Context) }) {
			continue
		}
		if score, shown := trouble(cluster.Context); shown {
			if scores[cluster.Context] = score; !cluster.State.Seen() {
				scores[cluster.Context] = -1
			}
			if rows = append(rows, Row{Cluster: cluster.Context}); scores[cluster.Context] <= 0 {
				quiet++
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return scores[b.Cluster] - scores[a.Cluster] })
	return rows, quiet
}

// Worst returns the pane that holds the worst finding in scope, new before old, and that finding's
// key. It prefers the cause of the first headline.
func (l *Listing) Worst(s *Scene) (pane int, key string, found bool) {
	if len(l.Headlines) > 0 {
		f := l.Headlines[0].Root
		if s.Triage.Tier(f) != board.Recent {
			f = l.Headlines[0].Lead
		}
		if pane = f.Pane.Index(); pane >= 0 && s.Board.Finding(f.ID) != nil && l.holds(s, f) {
			return pane, f.ID, true
		}
	}
	pane, best := 0, board.Ranks+1
	for i := range l.Lists {
		list, rank := &l.Lists[i], board.Ranks
		if len(list.findings) == 0 {
			continue
		}
		if first := list.findings[0]; first.Ended.IsZero() {
			rank = s.Triage.Rank(first)
		}
		if rank < best {
			pane, best = i, rank
		}
	}
	return pane, "", best <= board.Ranks
}

// Shown returns the findings in scope, in a slice that the caller owns.
func (l *Listing) Shown() (findings []*event.Finding) {
	for i := range l.Lists {
		findings = append(findings, l.Lists[i].findings...)
	}
	return findings
}
