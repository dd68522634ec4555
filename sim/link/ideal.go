package link

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// The ideal transport (L14) puts whole messages on the uplink in the order they
// were written. The uplink takes one buffer's worth ahead of time, and the rest
// waits, so that a writer feels back-pressure and a close or crash loses it.

func (p *Port) writeIdeal(w *engine.Worker, peer Peer, c *conn, msg protocol.Message, size int) {
	now := w.Now()
	if c.flags&(backlogged|throttled) == 0 && p.uplinkReady(now) && !p.isCut(c, now) {
		p.transmitIdeal(w, peer, c, msg, size)
		return
	}
	p.enqueue(peer, msg, size)
	p.rejoinUplink(w, peer)
}

func (p *Port) uplinkReady(now Time) bool {
	return p.up.free-now <= p.grace && (!p.hasStreams || p.waiting.Len() == 0)
}

func (p *Port) isCut(c *conn, now Time) bool {
	return !p.uniform && p.net.faults.between(p.id, c.remote, now).cut()
}

func (p *Port) transmitIdeal(w *engine.Worker, peer Peer, c *conn, msg protocol.Message, size int) {
	left := p.carry(&p.up, w.Now(), int64(size))
	at, repair := left+c.latency, Time(0)
	if !p.uniform {
		sky := p.net.faults.between(p.id, c.remote, w.Now())
		repair = p.repairTime(c, size, sky.loss)
		at = p.arrival(peer, left, 0, sky.delay+repair)
	}
	if j := p.journey(msg); j != nil {
		j.depart(p, peer, w.Now(), left, size)
		j.Recovery += repair
	}
	ev := p.post(w, c, at, kindArrive)
	ev.A, ev.Message = uint32(size), msg
}

// repairTime is what a fault's loss costs a message: a round trip each time that
// some of its segments have to be sent again.
func (p *Port) repairTime(c *conn, size int, loss Chance) (total Time) {
	for lost := max(1, segmentsIn(size)); total < p.net.config.Timeout; total += c.roundTrip() {
		if lost = p.drawLosses(lost, loss).count; lost == 0 {
			break
		}
	}
	return total
}

// fitsAtOnce reports whether an ideal uplink would take a copy for every peer
// now, within the second that it is counting.
func (p *Port) fitsAtOnce(now Time, size int) bool {
	if !p.ideal || !p.uniform || p.traced || p.hasStreams {
		return false
	}
	end := max(now, p.up.free) + p.up.pace.timeFor(int64(size)*int64(len(p.conns))) + Time(len(p.conns))
	return end <= p.up.horizon && end-now <= p.grace
}

// broadcastAtOnce is Send to each peer, less the checks that fitsAtOnce has made.
func (p *Port) broadcastAtOnce(w *engine.Worker, msg protocol.Message, size int, except Peer) (copies int) {
	left, each := max(w.Now(), p.up.free), p.up.pace.timeFor(int64(size))
	for peer := range p.conns {
		if c := &p.conns[peer]; c.state == open && Peer(peer) != except {
			left += each
			ev := w.Schedule(c.remote, left+c.latency, kindArrive)
			copies++
			ev.Source, ev.Seq, ev.Epoch = uint32(c.peer), p.seq+uint32(copies), c.remoteEpoch
			ev.A, ev.Message = uint32(size), msg
		}
	}
	p.seq += uint32(copies)
	p.sent += int64(copies)
	p.up.free = left
	p.up.used.Bytes += int64(copies) * int64(size)
	return copies
}

// rejoinUplink gives each of a stream's unsent messages a place in line.
func (p *Port) rejoinUplink(w *engine.Worker, peer Peer) {
	if !p.canProceed(w, peer) {
		return
	}
	idle := p.waiting.Len() == 0
	for s := p.streams[peer]; s.tickets < s.unsent.Len(); s.tickets++ {
		p.waiting.Push(peer)
	}
	if idle {
		p.feedUplink(w)
	}
}

// canProceed reports whether a stream has a message that only the uplink holds
// up. If a cut does, the stream is woken when that heals.
func (p *Port) canProceed(w *engine.Worker, peer Peer) bool {
	c, s := &p.conns[peer], p.streams[peer]
	switch {
	case s.unsent.Len() == 0:
		return false
	case c.flags&throttled != 0 && int64(s.unsent.First().size) > s.credit:
		return false
	case p.isCut(c, w.Now()):
		p.wake(w, peer, p.net.faults.healed(p.id, c.remote, w.Now()))
		return false
	}
	return true
}

// feedUplink serves the line. While that is not empty, one kindUplink is pending.
func (p *Port) feedUplink(w *engine.Worker) {
	for p.waiting.Len() > 0 {
		if ready := p.up.free - p.grace; ready > w.Now() {
			p.schedule(w, p.id, ready, kindUplink)
			return
		}
		peer := p.waiting.Pop()
		c, s := &p.conns[peer], p.streams[peer]
		s.tickets--
		if !p.canProceed(w, peer) {
			continue
		}
		msg, size, _ := s.dequeue(c, s.unsentBytes)
		p.transmitIdeal(w, peer, c, msg, size)
		if s.hasRoom() {
			p.wake(w, peer, w.Now())
		}
	}
}

func (p *Port) onArrive(w *engine.Worker, ev *engine.Event) {
	if !p.steady && !p.isCurrent(ev) {
		p.lose(w.Now(), ev.Message)
		return
	}
	done := p.carry(&p.down, w.Now(), int64(ev.A))
	if j := p.journey(ev.Message); j != nil {
		j.arrive(w.Now(), done)
	}
	p.deliverAt(w, done, ev, int(ev.A))
}
