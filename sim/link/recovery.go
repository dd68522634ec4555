package link

import (
	"time"

	"github.com/hearsay-sim/hearsay/sim/engine"
)

// Linux's timers (L7).
const (
	minTimeoutMargin = 200 * time.Millisecond
	maxTimeout       = 120 * time.Second
	maxBackoff       = 10 // doublings enough to reach maxTimeout
	probeMargin      = 2 * time.Millisecond
	delayedAck       = 200 * time.Millisecond
)

// recovery is what a sender knows of its losses. They are counted in bytes, since
// retransmissions are packed into full segments again.
type recovery struct {
	dueBytes        int // known to be lost, and not yet sent again
	suspectBytes    int // lost at the tail, where only a timer or later data reveals it
	suspectSegments int
	lastHeard       Time   // the last acknowledgement
	silentSince     Time   // when one was first missed
	suspectPiece    uint32 // the latest
	cutAtPiece      uint32 // losses up to this piece have been answered with a cut
	backoff         uint8
	recovering      bool // there has been a cut
	suspectRepair   bool // a retransmission is among the suspects, or they have been probed for
	timedOut        bool // the window was reset, and so grows even while repairing
	urgent          bool // one segment may be sent again, whatever the window
	hopeless        bool
}

// timeout returns the RTO after so many doublings (L7).
func (t *sender) timeout(c *conn, backoff int) Time {
	roundTrip := t.smoothedRoundTrip(c)
	// The margin starts at two round trips and, as in Linux, loses a quarter of its
	// excess over the minimum with each round.
	excess := max(0, 2*roundTrip-minTimeoutMargin)
	for i := uint8(0); i < t.rounds && excess > time.Millisecond; i++ {
		excess -= excess / 4
	}
	base := roundTrip + minTimeoutMargin + excess
	return max(base, min(maxTimeout, min(base, maxTimeout)<<min(backoff, maxBackoff)))
}

// deadline returns when the sender stops waiting to hear of the suspects (L7).
func (r *recovery) deadline(c *conn, t *sender) Time {
	wait := t.timeout(c, int(r.backoff))
	if !r.suspectRepair {
		margin := probeMargin
		if t.outstanding == 1 {
			margin = delayedAck
		}
		wait = min(wait, 2*t.smoothedRoundTrip(c)+margin)
	}
	return max(r.lastHeard, t.lastSent) + wait
}

// acknowledgeInRecovery applies a flight's outcome while anything is lost (L6).
func (p *Port) acknowledgeInRecovery(peer Peer, c *conn, t *sender, f *flight) {
	s := p.stream(peer)
	arrived := int(f.segments - f.lost)
	if f.marks&hasRepair != 0 && !s.timedOut && !s.answered(f.lastPiece) {
		s.cutAtPiece = f.lastPiece // new data sent beside a retransmission is part of the recovery
	}
	answered := s.answered(f.lastPiece)
	unanswered := s.suspectBytes > 0 && !s.answered(s.suspectPiece)
	if arrived == 0 && f.lostBytes > 0 {
		s.suspect(f)
		s.hopeless = f.marks&lostRepair != 0 && f.ack-s.silentSince >= p.net.config.Timeout
		return
	}
	s.lastHeard, s.silentSince, s.backoff = f.ack, f.ack, 0
	fast := f.lostBytes > 0 && (f.marks&exposed != 0 || s.sendable(c) || s.dueBytes > 0)
	switch {
	case p.paces:
		t.followBandwidth(c, float32(arrived))
	case answered && f.marks&lostRepair == 0:
	case fast:
		p.cut(peer, c, t, int(f.ahead))
	case unanswered:
		p.cut(peer, c, t, 0)
	case f.lostBytes == 0 && (f.marks&hasRepair == 0 || s.timedOut):
		p.grow(peer, c, t, f)
	}
	t.acknowledge(arrived)
	s.condemn(t)
	if f.lostBytes > 0 {
		s.suspect(f)
	}
	if fast {
		s.condemn(t)
	}
}

// answered reports whether a loss in this piece belongs to a recovery that has
// already cut the window.
func (r *recovery) answered(piece uint32) bool {
	return r.recovering && int32(piece-r.cutAtPiece) <= 0
}

func (r *recovery) suspect(f *flight) {
	if r.suspectBytes == 0 && r.backoff == 0 && f.marks&lostRepair == 0 {
		r.silentSince = f.ack
	}
	r.suspectBytes += int(f.lostBytes)
	r.suspectSegments += int(f.lost)
	r.suspectPiece = f.lastPiece
	r.suspectRepair = r.suspectRepair || f.marks&lostRepair != 0
}

// condemn gives the suspects up for lost.
func (r *recovery) condemn(t *sender) {
	if r.suspectBytes == 0 {
		return
	}
	t.outstanding -= int32(r.suspectSegments)
	r.dueBytes += r.suspectBytes
	r.suspectBytes, r.suspectSegments, r.suspectRepair, r.urgent = 0, 0, false, true
}

// expire answers the deadline, first with a probe and then with time-outs (L7).
func (p *Port) expire(peer Peer, c *conn, t *sender) {
	s := p.streams[peer]
	switch {
	case !s.suspectRepair:
		if !s.answered(s.suspectPiece) {
			p.cut(peer, c, t, 0)
		}
	case p.paces:
		s.backoff = min(s.backoff+1, maxBackoff)
	default:
		s.backoff = min(s.backoff+1, maxBackoff)
		t.window, s.peak, s.timedOut = 1, 0, true
		c.flags &^= avoiding
		s.condemn(t)
		return
	}
	if s.suspectBytes <= segmentPayload {
		s.condemn(t)
		return
	}
	// Only the probe goes now. Its acknowledgement will reveal the rest.
	s.dueBytes, s.suspectBytes = s.dueBytes+segmentPayload, s.suspectBytes-segmentPayload
	s.suspectRepair, s.urgent = true, true
}

// takeDue returns how many bytes to send again now.
func (r *recovery) takeDue(t *sender) int {
	segments := t.freeSegments()
	if r.urgent {
		segments = max(segments, 1)
	}
	bytes := min(r.dueBytes, segments*segmentPayload)
	r.dueBytes, r.urgent = r.dueBytes-bytes, false
	if bytes > 0 {
		t.spare = 0
	}
	return bytes
}

// flightOf returns the flight that holds a piece, or nil if that is settled.
func (t *sender) flightOf(piece uint32) *flight {
	if t.rounds > 0 && int32(piece-t.settledPiece) <= 0 {
		return nil
	}
	for i := range t.flights[:t.count] {
		if int32(piece-t.flights[i].lastPiece) <= 0 {
			return &t.flights[i]
		}
	}
	return nil
}

// onDelay postpones an acknowledgement by the wait at the peer's downlink (L11).
func (p *Port) onDelay(w *engine.Worker, peer Peer, piece uint32, wait Time) {
	t := &p.senders[peer]
	if f := t.flightOf(piece); f != nil {
		f.ack = max(f.ack, w.Now()+wait)
		t.waitMicros = micros(wait)
	}
}

// onDrop takes word of a loss at the peer's downlink (L11).
func (p *Port) onDrop(w *engine.Worker, peer Peer, piece uint32, bytes int, repair bool) {
	c, t, s := &p.conns[peer], &p.senders[peer], p.stream(peer)
	c.flags |= repairing
	if f := t.flightOf(piece); f != nil {
		f.lostBytes += uint32(bytes)
		f.lost = uint16(min(int(f.segments), max(int(f.lost), segmentsIn(int(f.lostBytes)))))
		f.ahead = min(f.ahead, f.segments-f.lost)
		if repair {
			f.marks |= lostRepair
		}
	} else {
		// The round was taken as acknowledged when its first piece was.
		if repair || !s.answered(piece) {
			p.cut(peer, c, t, 0)
		}
		s.dueBytes, s.silentSince = s.dueBytes+bytes, w.Now()
		p.wake(w, peer, w.Now())
	}
	p.arm(w, peer)
}
