package engine

import (
	"cmp"
	"container/heap"
	"time"
)

// ticket is a place in a queue, and is in one at a time. A timer is a ticket in the engine's queue of deadlines.
type ticket struct {
	at     time.Time
	holder interface{ wakeUp() }
	in     *queue
	slot   int32
	// arrival decides between equal times.
	arrival uint32
}

// callback lets a function hold a ticket.
type callback func()

func (f callback) wakeUp() { f() }

// queue is a heap of tickets, earliest first unless it says otherwise.
type queue struct {
	tickets     []*ticket
	latestFirst bool
	arrivals    uint32
}

// set gives a ticket its time in this queue. The zero time takes it out of whichever it is in.
func (q *queue) set(t *ticket, at time.Time) {
	if t.in == q && t.at.Equal(at) {
		return
	}
	if t.in != nil && (t.in != q || at.IsZero()) {
		heap.Remove(t.in, int(t.slot))
	}
	if t.at = at; t.in != nil {
		heap.Fix(q, int(t.slot))
	} else if !at.IsZero() {
		heap.Push(q, t)
	}
}

// next is zero if the queue is empty.
func (q *queue) next() time.Time {
	if len(q.tickets) == 0 {
		return time.Time{}
	}
	return q.tickets[0].at
}

// take removes the first ticket, of which there must be one.
func (q *queue) take() *ticket { return heap.Pop(q).(*ticket) }

func (q *queue) Len() int { return len(q.tickets) }

func (q *queue) Less(i, k int) bool {
	a, b := q.tickets[i], q.tickets[k]
	order := a.at.Compare(b.at)
	if q.latestFirst {
		order = -order
	}
	return cmp.Or(order, cmp.Compare(a.arrival, b.arrival)) < 0
}

func (q *queue) Swap(i, k int) {
	q.tickets[i], q.tickets[k] = q.tickets[k], q.tickets[i]
	q.tickets[i].slot, q.tickets[k].slot = int32(i), int32(k)
}

func (q *queue) Push(item any) {
	t := item.(*ticket)
	q.arrivals++
	t.in, t.slot, t.arrival = q, int32(len(q.tickets)), q.arrivals
	q.tickets = append(q.tickets, t)
}

func (q *queue) Pop() any {
	last := len(q.tickets) - 1
	t := q.tickets[last]
	t.in, q.tickets[last], q.tickets = nil, nil, q.tickets[:last]
	return t
}
