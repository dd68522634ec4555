package tcphost

import (
	"container/heap"

	"github.com/hearsay-sim/hearsay/protocol"
)

// alarm is a node's timer, or the wait before a peer is dialled again.
type alarm struct {
	due  protocol.Time // Never unless it is in the heap
	rank uint64        // orders those that are due together
	slot int
	ring func()
}

func newAlarm(ring func()) *alarm { return &alarm{due: protocol.Never, ring: ring} }

// SetTimer implements [protocol.Host].
func (h *Host) SetTimer(t protocol.Timer, at protocol.Time) {
	for int(t) >= len(h.timers) {
		id := protocol.Timer(len(h.timers))
		h.timers = append(h.timers, newAlarm(func() { h.node.Fired(id) }))
	}
	a := h.timers[t]
	if a.rank = uint64(t); t >= protocol.OrderedTimers {
		a.rank = h.Random() | uint64(protocol.OrderedTimers)
	}
	h.alarms.set(a, max(at, h.now))
}

func (h *Host) ringIfDue(a *alarm) bool {
	if a.due > h.clock() {
		return false
	}
	h.alarms.set(a, protocol.Never)
	h.handle(a.ring)
	return true
}

// alarms is a heap of those that are set.
type alarms []*alarm

func (q *alarms) set(a *alarm, due protocol.Time) {
	if a.due != protocol.Never {
		heap.Remove(q, a.slot)
	}
	if a.due = due; due != protocol.Never {
		heap.Push(q, a)
	}
}

func (q alarms) next() protocol.Time {
	if len(q) == 0 {
		return protocol.Never
	}
	return q[0].due
}

func (q alarms) Len() int { return len(q) }

func (q alarms) Less(i, j int) bool {
	return q[i].due < q[j].due || q[i].due == q[j].due && q[i].rank < q[j].rank
}

func (q alarms) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].slot, q[j].slot = i, j
}

func (q *alarms) Push(x any) {
	a := x.(*alarm)
	a.slot, *q = len(*q), append(*q, a)
}

func (q *alarms) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
