package report

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// datingError is how far an effect may seem to precede its cause, whose start is often an estimate.
const datingError = time.Minute

func (b *builder) linkCauses() {
	for _, p := range b.problems {
		if before := p.earlier; before != nil && before.causeID == "" {
			before.causeID, before.linkedAt = p.causeID, p.linkedAt
		}
	}
	for _, p := range b.problems {
		if cause := b.causeOf(p); cause != nil && p.canFollow(cause) {
			p.follow(cause)
		}
	}
}

// causeOf is what p was before, or else the occurrence of its cause that it named.
func (b *builder) causeOf(p *Problem) (cause *Problem) {
	if p.earlier != nil && (p.causeID == "" || p.causeID == p.earlier.causeID) {
		return p.earlier
	} else if p.causeID == "" {
		return nil
	}
	if candidates := b.byID[p.causeID]; len(candidates) > 0 {
		cause = candidates[max(0, noticedBy(candidates, p.linkedAt)-1)]
	}
	// What was noticed before a node went from silent to lost is an effect of the silence.
	for cause != nil && cause.earlier != nil && cause.earlier != p && p.Noticed.Before(cause.Noticed) && cause.earlier.Noticed.Before(cause.Noticed) {
		cause = cause.earlier
	}
	return cause
}

// canFollow refuses a cycle, a chain deeper than any real one, and a cause in another incident.
func (p *Problem) canFollow(cause *Problem) bool {
	const deepestChain = 16
	depth := p.height()
	for above := cause; above != nil; above = above.cause {
		if depth++; above == p || depth > deepestChain {
			return false
		}
	}
	return p.incident == cause.incident && !cause.fleeting
}

// follow hangs p under its cause, and dates the two so that the cause comes first.
func (p *Problem) follow(cause *Problem) {
	p.cause, cause.Effects = cause, append(cause.Effects, p)
	if !p.AlreadyWrong && cause.start().Sub(p.start()) > datingError && len(p.periods) == 1 && p.rise() >= 0 {
		// Until then it was only info, on some other account.
		p.openings[0], p.steps = p.steps[p.rise()], p.steps[p.rise()+1:]
		p.Began, p.Estimated, p.periods[0].from = p.openings[0].at, false, p.openings[0].at
	}
	for above := cause; above != nil && !above.AlreadyWrong && p.start().Before(above.start()); above = above.cause {
		if above.start().Sub(p.start()) <= datingError {
			above.Began, above.Estimated, above.periods[0].from = p.start(), true, p.start()
		}
	}
}

func (p *Problem) start() time.Time { return p.periods[0].from }

// rise is the step at which a problem that opened as info became more, or -1.
func (p *Problem) rise() int {
	if p.openings[0].severity != event.Info {
		return -1
	}
	return slices.IndexFunc(p.steps, func(g reading) bool { return g.severity != event.Info })
}

func (p *Problem) troubleStart() time.Time {
	if rise := p.rise(); rise >= 0 {
		return p.steps[rise].at
	}
	return p.start()
}

func (p *Problem) height() int {
	height := 0
	for _, effect := range p.Effects {
		height = max(height, effect.height()+1)
	}
	return height
}

// family returns p and all that it caused, causes first.
func (p *Problem) family() []*Problem {
	members := []*Problem{p}
	for i := 0; i < len(members); i++ {
		members = append(members, members[i].Effects...)
	}
	return members
}
