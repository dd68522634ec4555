package statement

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
)

// The timers, in G15's order.
const (
	tickTimer protocol.Timer = iota
	burstTimer
	affinityTimer
	recoveryTimer
	sendTimer
	backoffTimer
	banTimer
	sweepTimer
	purgeTimer
	filterTimer
)

// periodic is a timer that keeps its phase (G16), but is set only while there is
// something for it to do, so that an idle node costs nothing.
type periodic struct {
	timer  protocol.Timer
	period time.Duration
	first  protocol.Time
	setFor protocol.Time
}

// newPeriodic draws the phase: nodes that start together did not boot together.
func newPeriodic(h protocol.Host, t protocol.Timer, period time.Duration) periodic {
	return periodic{t, period, h.Now() + 1 + time.Duration(h.Random()%uint64(period)), protocol.Never}
}

// arm makes the timer fire at its next turn.
func (p *periodic) arm(h protocol.Host) {
	if p.setFor == protocol.Never {
		p.armFrom(h, 0)
	}
}

// armFrom makes the timer fire no later than its first turn from the given time on.
func (p *periodic) armFrom(h protocol.Host, from protocol.Time) {
	if from >= p.setFor {
		return
	}
	if at := p.turnFrom(max(from, h.Now()+1)); at < p.setFor {
		p.setFor = at
		h.SetTimer(p.timer, at)
	}
}

// setPeriod takes effect after the next turn.
func (p *periodic) setPeriod(h protocol.Host, period time.Duration) {
	if period == p.period {
		return
	}
	p.first, p.period = p.turnFrom(h.Now()+1), period
	if p.setFor != protocol.Never {
		p.setFor = protocol.Never
		p.arm(h)
	}
}

func (p *periodic) turnFrom(t protocol.Time) protocol.Time {
	return p.first + (max(0, t-p.first)+p.period-1)/p.period*p.period
}

func (p *periodic) fired() { p.setFor = protocol.Never }

// wallClock converts between a host's clock and Unix seconds (G8).
type wallClock struct{ epoch time.Duration }

func (w wallClock) seconds(now protocol.Time) int64 { return int64((w.epoch + now) / time.Second) }

// when returns the time at which the wall clock reads the given second. The last
// second that an expiry can name, or any later, never comes.
func (w wallClock) when(second int64) protocol.Time {
	if second >= 1<<32-1 {
		return protocol.Never
	}
	return time.Duration(second)*time.Second - w.epoch
}

// deadline is a peer's wait for a fixed delay. Unless the delay is changed, such
// waits end in the order in which they began, so one timer serves a queue of them.
type deadline struct {
	peer *peer
	at   protocol.Time
}

func (n *Node) await(q *fifo.Queue[deadline], t protocol.Timer, d deadline) {
	q.Push(d)
	waits, i := q.Items(), q.Len()-1
	for ; i > 0 && waits[i-1].at > d.at; i-- {
		waits[i-1], waits[i] = d, waits[i-1]
	}
	if i == 0 {
		n.host.SetTimer(t, d.at)
	}
}

// due removes and returns the first peer whose wait has ended, or nil.
func (n *Node) due(q *fifo.Queue[deadline], t protocol.Timer) *peer {
	if q.Len() == 0 || q.Items()[0].at > n.host.Now() {
		return nil
	}
	p := q.Pop().peer
	if q.Len() > 0 {
		n.host.SetTimer(t, q.Items()[0].at)
	}
	return p
}
