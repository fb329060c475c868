package board

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Tier is how much of the reader's attention a finding deserves, most first.
type Tier int

// The tiers.
const (
	Recent Tier = iota
	Chronic
	Muted
)

// Triage puts what is new before what is old. The zero Triage takes every finding for recent.
type Triage struct {
	Now time.Time
	// Muted and Chronic may be nil.
	Muted, Chronic func(f *event.Finding, now time.Time) bool
}

// Settings are the user's standing choices. They may be asked from any goroutine.
type Settings interface {
	Muted(f *event.Finding, now time.Time) bool
	Chronic(f *event.Finding, now time.Time) bool
	Accepts(context string, gap event.Gap) bool
}

// Tier says where a finding belongs.
func (t Triage) Tier(f *event.Finding) Tier {
	switch {
	case t.Muted != nil && t.Muted(f, t.Now):
		return Muted
	case t.Chronic != nil && t.Chronic(f, t.Now):
		return Chronic
	}
	return Recent
}

// justBegan is the age up to which a finding is likely to be what the reader was paged for.
const justBegan = 15 * time.Minute

// JustBegan reports whether a finding goes before older ones of its tier and severity.
func (t Triage) JustBegan(f *event.Finding) bool {
	return !f.Since.IsZero() && !f.SinceUnknown && !f.OlderThan(justBegan, t.Now)
}

// Rank is lower for a finding that goes first: by tier, then by severity, then what has just begun,
// with unknown ages last.
func (t Triage) Rank(f *event.Finding) int {
	rank := ranksPerTier*int(t.Tier(f)) + 3*(event.Critical.Rank()-f.Severity.Rank())
	return rank + one(!t.JustBegan(f)) + one(f.SinceUnknown)
}

// TierOf is the tier of the findings with a Rank.
func TierOf(rank int) Tier { return Tier(rank / ranksPerTier) }

const ranksPerTier = 12

// Ranks is the number of values that Rank has.
const Ranks = ranksPerTier * (int(Muted) + 1)

// Sort orders findings by Rank, keeps the order of equals, and returns the same slice.
func (t Triage) Sort(findings []*event.Finding) []*event.Finding {
	var byRank [Ranks][]*event.Finding
	for _, f := range findings {
		rank := t.Rank(f)
		byRank[rank] = append(byRank[rank], f)
	}
	copy(findings, slices.Concat(byRank[:]...))
	return findings
}

// Counts tallies findings by tier, and by the rank of their severity.
type Counts [Muted + 1][4]int

// Add counts one finding. A severity of a later release counts as info.
func (c *Counts) Add(tier Tier, severity event.Severity) { c[tier][max(severity.Rank(), 1)]++ }

// Of counts the findings of one severity in a tier.
func (c *Counts) Of(tier Tier, severity event.Severity) int { return c[tier][severity.Rank()] }

// AboveInfo counts a tier's warnings and critical findings.
func (c *Counts) AboveInfo(tier Tier) int {
	return c.Of(tier, event.Warning) + c.Of(tier, event.Critical)
}

// In counts all the findings of a tier.
func (c *Counts) In(tier Tier) int { return c.AboveInfo(tier) + c.Of(tier, event.Info) }
