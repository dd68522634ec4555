package link

import (
	"math"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// Segments (L1).
const (
	segmentPayload = 1448
	segmentHeaders = 52
	segmentBytes   = segmentPayload + segmentHeaders
)

func segmentsIn(bytes int) int { return int(uint(bytes+segmentPayload-1) / segmentPayload) }

// HeaderBytes is what TCP and IP add to a write of so many bytes.
func HeaderBytes(bytes int) int { return segmentsIn(bytes) * segmentHeaders }

// sender is the sending half of a TCP connection: two cache lines, free of
// pointers. It predicts each acknowledgement as it sends, and applies it when it
// next matters, so acknowledgements cost no events (L11).
type sender struct {
	lastSent     Time
	window       float32 // in segments; 0 until the first write
	threshold    float32
	outstanding  int32  // segments neither acknowledged nor given up for lost
	settledPiece uint32 // the last piece of the last flight settled
	waitMicros   uint32 // the queueing that the latest round met
	spare        uint16 // the room left in the last segment sent
	rounds       uint8  // acknowledged, saturating
	count        uint8  // of flights
	flights      [4]flight
}

// flight is a round (L2): the segments sent at one instant, which are
// acknowledged together. A stream of separate writes has several under way.
type flight struct {
	ack       Time
	lastPiece uint32 // the Seq of its last event
	lostBytes uint32
	segments  uint16
	lost      uint16
	ahead     uint16 // segments before the first lost one
	marks     flightMarks
}

type flightMarks uint8

const (
	exposed    flightMarks = 1 << iota // a segment after the first hole arrived
	hasRepair                          // it holds a retransmission
	lostRepair                         // and that was lost
)

// absorb makes a later flight part of f.
func (f *flight) absorb(later *flight) {
	if f.lost == 0 {
		f.ahead += later.ahead
	} else if later.lost < later.segments {
		f.marks |= exposed
	}
	f.lastPiece = later.lastPiece
	f.lostBytes += later.lostBytes
	f.segments += later.segments
	f.lost += later.lost
	f.marks |= later.marks
}

// record adds what was sent now to the flights.
func (t *sender) record(f *flight, now Time) {
	switch {
	case t.inRound(now):
		t.flights[t.count-1].absorb(f)
	case int(t.count) == len(t.flights):
		t.squeezeIn(f)
	default:
		// Field by field, since one wide copy would wait for the narrow writes to f.
		to := &t.flights[t.count]
		to.ack, to.lastPiece, to.lostBytes, to.marks = f.ack, f.lastPiece, f.lostBytes, f.marks
		to.segments, to.lost, to.ahead = f.segments, f.lost, f.ahead
		t.count++
	}
	t.outstanding += int32(f.segments)
	t.lastSent = now
}

// inRound reports whether a flight has already begun at this instant.
func (t *sender) inRound(now Time) bool { return t.count > 0 && t.lastSent == now }

// squeezeIn makes room for f by letting two flights share the later one's
// acknowledgement: the two for which that postpones the least.
func (t *sender) squeezeIn(f *flight) {
	var all [len(t.flights) + 1]flight
	all[copy(all[:], t.flights[:])] = *f
	postponed := func(i int) float64 { return float64(all[i+1].ack-all[i].ack) * float64(all[i].segments) }
	closest := 0
	for i := range t.flights {
		if postponed(i) < postponed(closest) {
			closest = i
		}
	}
	all[closest].absorb(&all[closest+1])
	all[closest].ack = max(all[closest].ack, all[closest+1].ack)
	copy(t.flights[copy(t.flights[:], all[:closest+1]):], all[closest+2:])
}

// room returns how many bytes the window lets out now. What is written at one
// instant shares segments (L10).
func (t *sender) room(now Time) int {
	return t.shareable(now) + t.freeSegments()*segmentPayload
}

func (t *sender) freeSegments() int { return max(0, int(t.window)-int(t.outstanding)) }

func (t *sender) shareable(now Time) int {
	if t.inRound(now) {
		return int(t.spare)
	}
	return 0
}

// smoothedRoundTrip is the round trip as the sender has seen it, with queueing.
func (t *sender) smoothedRoundTrip(c *conn) Time { return c.roundTrip() + fromMicros(t.waitMicros) }

func (p *Port) writeTCP(w *engine.Worker, peer Peer, c *conn, msg protocol.Message, size int) {
	if c.flags&backlogged != 0 {
		p.enqueue(peer, msg, size)
		return
	}
	if c.flags&(throttled|repairing) == 0 {
		t := &p.senders[peer]
		p.settle(w.Now(), peer, c, t)
		p.leaveIdle(w.Now(), peer, c, t)
		if size <= t.room(w.Now()) {
			if p.transmitPlain(w, c, t, msg, size) {
				return
			}
			p.transmit(w, peer, c, t, &piece{msg: msg, bytes: size, size: size, flags: endsMessage})
			if c.flags&repairing != 0 {
				p.arm(w, peer)
			}
			return
		}
	}
	p.enqueue(peer, msg, size)
	p.pump(w, peer)
}

// settle applies the acknowledgements that have come in by now, and returns how
// many segments were acknowledged at this very instant.
func (p *Port) settle(now Time, peer Peer, c *conn, t *sender) (clocked int) {
	for t.count > 0 && t.flights[0].ack <= now {
		f := t.flights[0]
		t.count--
		for i := range t.count { // too short for copy to pay
			t.flights[i%4] = t.flights[(i+1)%4]
		}
		t.settledPiece = f.lastPiece
		if f.ack == now {
			clocked += int(f.segments - f.lost)
		}
		if c.flags&repairing != 0 {
			p.acknowledgeInRecovery(peer, c, t, &f)
			continue
		}
		p.grow(peer, c, t, &f)
		t.acknowledge(int(f.segments))
	}
	return clocked
}

func (t *sender) acknowledge(segments int) {
	t.outstanding -= int32(segments)
	if t.rounds < math.MaxUint8 {
		t.rounds++
	}
}

// pump sends all that the window allows, retransmissions first (L2).
func (p *Port) pump(w *engine.Worker, peer Peer) {
	now, c, t, s := w.Now(), &p.conns[peer], &p.senders[peer], p.stream(peer)
	clocked := p.settle(now, peer, c, t)
	if s.hopeless {
		p.Close(w, peer)
		return
	}
	if s.suspectBytes > 0 && s.deadline(c, t) <= now {
		p.expire(peer, c, t)
	}
	if s.dueBytes == 0 && s.sendable(c) {
		p.leaveIdle(now, peer, c, t)
	}
	next := t.pattern(clocked)
	if bytes := s.takeDue(t); bytes > 0 {
		repair := next
		repair.bytes, repair.flags = bytes, next.flags|isRepair
		p.transmit(w, peer, c, t, &repair)
	}
	for s.dueBytes == 0 && s.sendable(c) && t.room(now) > 0 {
		fresh := next
		s.fill(&fresh, c, t.room(now))
		p.transmit(w, peer, c, t, &fresh)
	}
	p.arm(w, peer)
}

func (s *stream) sendable(c *conn) bool {
	return c.flags&backlogged != 0 && (c.flags&throttled == 0 || s.credit > 0)
}

// fill gives a piece as much of the first unsent message as there is room for.
func (s *stream) fill(next *piece, c *conn, room int) {
	if c.flags&throttled != 0 {
		room = int(min(int64(room), s.credit))
	}
	next.size = s.unsent.First().size
	var last bool
	if next.msg, next.bytes, last = s.dequeue(c, room); last {
		next.flags |= endsMessage
	}
}

// arm sets a wake for the next acknowledgement or timer, if anything waits for it.
func (p *Port) arm(w *engine.Worker, peer Peer) {
	c, t, s := &p.conns[peer], &p.senders[peer], p.stream(peer)
	at, urgent := forever, s.dueBytes > 0 || s.suspectBytes > 0 || s.sendable(c)
	if s.suspectBytes > 0 {
		at = s.deadline(c, t)
	}
	var marks flightMarks
	lossy := false
	for _, f := range t.flights[:t.count] {
		marks, lossy = marks|f.marks, lossy || f.lostBytes > 0
	}
	if t.count > 0 && (urgent || lossy) {
		at = min(at, t.flights[0].ack)
	}
	if !lossy && marks&hasRepair == 0 && s.dueBytes == 0 && s.suspectBytes == 0 {
		c.flags &^= repairing
	}
	p.wake(w, peer, max(at, w.Now()))
}
