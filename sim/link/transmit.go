package link

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// piece is the part of one message that goes in one round, or a round's
// retransmissions. It travels as one event.
type piece struct {
	msg     protocol.Message // with the last piece
	bytes   int
	size    int // of the whole message
	clocked int // the segments whose acknowledgements pace this round
	flags   pieceFlags
}

type pieceFlags uint8

const (
	endsMessage   pieceFlags = 1 << iota
	isHole                   // stands for bytes that were lost, so that the receiver waits for them
	isRepair                 // fills holes
	sharesSegment            // has one set of headers less than its size suggests
	opensRound
	doubling // acknowledgements pace the round, in slow start
	cruising // they pace it, in congestion avoidance
)

// pattern returns what the pieces of a round share, if it follows the
// acknowledgement of so many segments.
func (t *sender) pattern(clocked int) piece {
	switch {
	case clocked == 0:
		return piece{}
	case t.window < t.threshold:
		return piece{clocked: clocked, flags: doubling}
	default:
		return piece{clocked: clocked, flags: cruising}
	}
}

// passage is what becomes of a piece on its way to the receiver's downlink.
type passage struct {
	segments int // new ones: it may begin in the last segment of an earlier piece
	spare    int // the room left in its own last segment
	lost     losses
	arrives  Time // its first byte
	span     Time // from then until its last
}

// transmit sends a piece, and predicts its acknowledgement.
func (p *Port) transmit(w *engine.Worker, peer Peer, c *conn, t *sender, pc *piece) {
	now := w.Now()
	if !t.inRound(now) {
		pc.flags |= opensRound
	}
	var way passage
	p.launch(now, peer, c, t, pc, &way)
	if pc.flags&opensRound != 0 {
		t.waitMicros = micros(way.arrives - now - c.latency)
	}
	f := flight{
		ack:      p.predictAck(c, way.arrives, way.span),
		segments: uint16(way.segments),
		ahead:    uint16(way.lost.first),
	}
	if way.lost.count > 0 || pc.flags&isRepair != 0 {
		c.flags |= repairing
		f.noteLosses(pc, &way)
		if c.flags&backlogged == 0 && way.lost.count < way.segments {
			// No next round will hide that late holes are found out late.
			f.ack += way.span / Time(way.segments) * Time(way.lost.end)
		}
		way.spare = 0
	}
	if !p.uniform && way.lost.count < way.segments {
		f.ack = p.acknowledgedAt(c, t, now, way.arrives, f.ack)
	}
	p.emit(w, c, pc, &f, &way)
	f.lastPiece, t.spare = p.seq, uint16(way.spare)
	t.record(&f, now)
}

// transmitPlain is transmit for most messages: one segment that opens a round, finds
// room in the queue, and is not lost. It says whether this is one, and otherwise
// changes nothing. A traced run does without it, which tests that the two agree.
func (p *Port) transmitPlain(w *engine.Worker, c *conn, t *sender, msg protocol.Message, size int) bool {
	now, random := w.Now(), p.random
	if !p.uniform || p.paces || p.traced || segmentsIn(size) != 1 || t.inRound(now) ||
		p.up.free-now > p.net.config.Queue || c.loss != 0 && random.Chance(Chance(c.loss)) {
		return false
	}
	start := max(now, p.up.free)
	span := p.carrySegments(&p.up, now, size, 1, 0) - start
	ev := p.post(w, c, start+c.latency, kindPiece)
	ev.Flags, ev.A, ev.B, ev.Message = uint8(opensRound|endsMessage), uint32(size), micros(span), msg
	p.random, t.waitMicros, t.spare = random, micros(start-now), uint16(segmentPayload-size)
	t.record(&flight{ack: p.predictAck(c, ev.At, span), lastPiece: p.seq, segments: 1, ahead: 1}, now)
	return true
}

// predictAck returns when the first segment of a round will have been acknowledged.
func (p *Port) predictAck(c *conn, arrives, span Time) Time {
	return arrives + c.back() + min(span, p.up.pace.timeFor(segmentBytes))
}

// launch puts a piece on the uplink, and decides its passage.
func (p *Port) launch(now Time, peer Peer, c *conn, t *sender, pc *piece, way *passage) {
	shared := t.shareable(now)
	segments := segmentsIn(max(0, pc.bytes-shared))
	way.segments, way.spare = segments, shared+segments*segmentPayload-pc.bytes
	if p.paces && (segments > 1 || t.inRound(now)) {
		pc.clocked, pc.flags = int(t.window), pc.flags&^doubling|cruising
	}
	start := p.front(&p.up, now)
	kept := p.admit(&p.up, now, &burst{peer, pc.flags, segments, start - now, 0, pc.clocked * segmentBytes})
	left := start
	if kept > 0 || segments == 0 {
		left = p.carrySegments(&p.up, now, min(pc.bytes, shared+kept*segmentPayload), kept, pc.flags)
	}
	if j := p.journey(pc.msg); j != nil {
		j.depart(p, peer, now, left, pc.size)
	}

	way.arrives, way.span = start+c.latency, left-start
	loss := Chance(c.loss)
	if !p.uniform || p.paces {
		sky := p.net.faults.between(p.id, c.remote, now)
		loss = either(loss, sky.loss)
		if paced := p.pacing(now, c, t, segments); paced > way.span {
			way.span, c.flags = paced, c.flags|delayed
		}
		way.arrives = p.arrival(peer, start, way.span, sky.delay)
	}
	way.lost = p.drawLosses(kept, loss)
	if kept < segments {
		way.lost.count, way.lost.end = way.lost.count+segments-kept, segments
	}
}

func (f *flight) noteLosses(pc *piece, way *passage) {
	lost := way.lost
	f.lost = uint16(lost.count)
	switch {
	case f.lost == f.segments:
		f.lostBytes = uint32(pc.bytes)
	case lost.end == way.segments:
		f.lostBytes = uint32(lost.count*segmentPayload - way.spare)
	default:
		f.lostBytes = uint32(lost.count * segmentPayload)
	}
	if f.lost > 0 && f.ahead+f.lost < f.segments {
		f.marks |= exposed
	}
	if pc.flags&isRepair != 0 {
		f.marks |= hasRepair
		if f.lost > 0 {
			f.marks |= lostRepair
		}
	}
}

// acknowledgedAt corrects a prediction for faults on the way back. If that is cut,
// the sender hears only after its first retransmission once it has healed.
func (p *Port) acknowledgedAt(c *conn, t *sender, sent, arrives, predicted Time) Time {
	sky := p.net.faults.between(c.remote, p.id, arrives)
	if !sky.cut() {
		return predicted + sky.delay
	}
	healed := p.net.faults.healed(c.remote, p.id, arrives)
	if healed >= forever {
		return forever
	}
	for backoff := 0; sent < healed; backoff++ {
		sent += t.timeout(c, backoff)
	}
	return max(predicted, sent+c.roundTrip())
}

// emit schedules a piece's arrival. A message always travels with its last piece,
// lost or not, and waits at the receiver for the holes before it to be filled.
func (p *Port) emit(w *engine.Worker, c *conn, pc *piece, f *flight, way *passage) {
	bytes, flags := pc.bytes-int(f.lostBytes), pc.flags
	switch {
	case f.lost == 0:
	case bytes == 0 && flags&isRepair != 0:
		return
	case bytes == 0:
		bytes, flags = pc.bytes, flags|isHole
	case flags&isRepair == 0:
		hole := p.post(w, c, way.arrives, kindPiece)
		hole.Flags, hole.A = uint8(isHole), f.lostBytes
	}
	if int(f.segments-f.lost) < segmentsIn(bytes) {
		flags |= sharesSegment
	}
	ev := p.post(w, c, way.arrives, kindPiece)
	ev.Flags, ev.A, ev.B, ev.Message = uint8(flags), uint32(bytes), micros(way.span), pc.msg
}
