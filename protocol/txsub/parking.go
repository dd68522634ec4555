package txsub

import (
	"cmp"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// dormitory holds the parked peers (T45). One alarm serves all their timers.
//
// An advance of the generation wakes them all (T44), but the decision of a peer
// without a score depends only on the records it is tied to. If none of those
// has changed it would park again with the same timer, so it is left asleep.
// Records share 64 signals, and a false match costs only such a decision.
type dormitory struct {
	generation uint32 // as of the last wake-up
	sleepers   []sleeper
	alarm      protocol.Time
}

type sleeper struct {
	peer       *v2
	due        protocol.Time
	interest   uint64 // the signals of its records
	generation uint32
	number     protocol.Peer
	concerned  bool // its next decision could differ from its last
}

// park is T45.
func (p *v2) park(delay time.Duration) {
	n := p.node
	s := sleeper{peer: p, number: p.peer, due: protocol.Never, generation: n.table.generation, concerned: delay > 0}
	for i := range p.list {
		t := &p.list[i]
		s.interest |= t.bit()
		if free := t.freeAt() + delay; t.status == active && t.is(wanted) && free > n.now {
			s.due = min(s.due, free)
		}
		if t.is(held) && t.jammed() {
			s.due = min(s.due, t.raiseTime(n.config))
		}
	}
	n.dormitory.sleepers = append(n.dormitory.sleepers, s)
	n.setAlarm(min(n.dormitory.alarm, s.due))
}

func (n *Node) setAlarm(at protocol.Time) {
	if at != n.dormitory.alarm {
		n.dormitory.alarm = at
		n.host.SetTimer(timerAlarm, at)
	}
}

// wake runs parked peers until the generation stands still.
func (n *Node) wake() {
	for n.dormitory.generation != n.table.generation {
		n.rouse()
	}
}

// riser is a woken peer and its place in the order.
type riser struct {
	rank uint64
	peer *v2
}

// rouse runs the peers that the generation or their timers have woken.
func (n *Node) rouse() {
	d, changed := &n.dormitory, n.table.changed
	d.generation, n.table.changed = n.table.generation, 0
	var few [32]riser
	risers, asleep, alarm := few[:0], d.sleepers[:0], protocol.Never
	for _, s := range d.sleepers {
		s.concerned = s.concerned || s.interest&changed != 0
		if s.due <= n.now || s.concerned && s.generation != d.generation {
			risers = append(risers, riser{uint64(s.number), s.peer})
		} else {
			s.generation = d.generation
			asleep, alarm = append(asleep, s), min(alarm, s.due)
		}
	}
	d.sleepers = asleep
	n.setAlarm(alarm)
	n.order(risers)
	for _, r := range risers {
		// A parked peer has no replies to collect, so nothing can fail.
		if r.peer.phase == parked && r.peer.run(deciding) != nil {
			panic("txsub: a parked peer had a reply outstanding")
		}
	}
}

// order settles who wins a claim, afresh each time and favouring none (T45).
// Ranks start as peer numbers, and a draw of 0 leaves them so.
func (n *Node) order(risers []riser) {
	if len(risers) < 2 {
		return
	}
	salt := n.host.Random()
	for i := range risers {
		z := salt * (2*risers[i].rank + 1)
		risers[i].rank |= (z ^ z>>32) * 0x9e3779b97f4a7c15 >> 32 << 32
	}
	slices.SortFunc(risers, func(a, b riser) int { return cmp.Compare(a.rank, b.rank) })
}
