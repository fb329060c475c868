package engine

import "time"

// round wakes the readers of a paced topic, a few each second, until all have run since it was last touched.
type round struct {
	// began is the first run after the touch that this round answers, and touched the first after the latest.
	began, touched run
	timer          ticket
}

func (e *Engine) pace(f followed, perSecond int) {
	r := e.rounds[f]
	if r == nil {
		r = &round{began: e.runs.next()}
		r.timer.holder = callback(func() { e.step(f, r, perSecond) })
		e.rounds[f] = r
		e.timers.set(&r.timer, Later(e.now, e.receivedAt))
	}
	r.touched = e.runs.next()
}

// step stays one second after it has woken anybody, so that a touch in that second waits its turn.
func (e *Engine) step(f followed, r *round, perSecond int) {
	woken := e.wakeOutdated(f, r.began, perSecond)
	if woken == 0 && r.began != r.touched {
		r.began = r.touched
		woken = e.wakeOutdated(f, r.began, perSecond)
	}
	if woken == 0 {
		delete(e.rounds, f)
		return
	}
	e.timers.set(&r.timer, e.now.Add(time.Second))
}

func (e *Engine) wakeOutdated(f followed, since run, most int) (woken int) {
	readers := e.followers.of(f)
	for reader := range readers.All() {
		if reader.ran < since {
			reader.wakeUp()
			if woken++; woken == most {
				break
			}
		}
	}
	return woken
}

// run numbers the runs of rules, since many share one instant.
type run uint64

func (r run) next() run { return r + 1 }
