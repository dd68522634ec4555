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
	halfPaced // acknowledgements spread out half of the round
	fullyPaced
)

// pacedBy returns the pattern for the pieces of a round that follows the
// acknowledgement of so many segments (L9).
func pacedBy(clocked, segments int) piece {
	switch {
	case clocked == 0:
		return piece{}
	case 4*clocked >= 3*segments:
		return piece{clocked: clocked, flags: fullyPaced}
	default:
		return piece{clocked: clocked, flags: halfPaced}
	}
}

// losses says which of a run of segments were lost.
type losses struct {
	count int
	first int  // the index of the first, or the length of the run
	last  bool // the run ends with one
}

// drawLosses draws for each segment: a lossy path keeps rounds so short that this
// costs less than sampling the distance to the next loss. Bursts follow Gilbert's
// two-state model, starting from its steady state.
func (p *Port) drawLosses(segments int, loss Chance) losses {
	l := losses{first: segments}
	if loss == 0 {
		return l
	}
	chance, afterLoss, afterArrival := loss, loss, loss
	if burst := p.net.config.LossBurst; burst > 1 && loss < Certain {
		afterLoss = max(loss, Certain-Chance(float64(Certain)/burst))
		afterArrival = loss * (Certain - afterLoss) / (Certain - loss)
	}
	for i := range segments {
		l.last, chance = p.random.Chance(chance), afterArrival
		if l.last {
			l.count, l.first, chance = l.count+1, min(l.first, i), afterLoss
		}
	}
	return l
}

// admitted returns how many of a run of segments find room in a lane's queue, if
// the first must wait so long and they come spread over some time (L9).
func (p *Port) admitted(l *lane, segments int, wait, spread Time) int {
	slack, each := p.net.config.Queue+spread-wait, l.pace.timeFor(segmentBytes)
	if slack >= Time(segments)*each {
		return segments
	}
	kept := 0
	if slack >= 0 {
		kept = int(slack/each) + 1
	}
	l.used.Drops += int64(segments - kept)
	return kept
}

// carrySegments is carry for payload with headers.
func (p *Port) carrySegments(l *lane, now Time, payload, segments int, flags pieceFlags) Time {
	headers := int64(segments) * segmentHeaders
	end := p.carry(l, now, int64(payload)+headers)
	l.used.Headers += headers
	if flags&isRepair != 0 {
		l.used.Retransmitted += int64(payload)
	}
	return end
}

// transmit puts a piece on the uplink, decides its fate on the way, and predicts
// its acknowledgement.
func (p *Port) transmit(w *engine.Worker, peer Peer, c *conn, t *sender, pc *piece) {
	now := w.Now()
	shared := t.shareable(now)
	segments := segmentsIn(max(0, pc.bytes-shared))
	spare := shared + segments*segmentPayload - pc.bytes
	var sky weather
	if !p.uniform {
		sky = p.net.faults.between(p.id, c.remote, now)
	}

	start := p.front(&p.up, now)
	kept := p.admitted(&p.up, segments, start-now, p.spread(&p.up, c, pc.clocked*segmentBytes))
	left := start
	if kept > 0 || segments == 0 {
		left = p.carrySegments(&p.up, now, min(pc.bytes, shared+kept*segmentPayload), kept, pc.flags)
	}
	lost := p.drawLosses(kept, either(Chance(c.loss), sky.loss))
	if kept < segments {
		lost.count, lost.last = lost.count+segments-kept, true
	}
	if j := p.journey(pc.msg); j != nil {
		j.depart(p, peer, now, left, pc.size)
	}

	at, span := start+c.latency, left-start
	if !p.uniform || p.paces {
		span = max(span, p.pacing(c, t, segments))
		at = p.arrival(peer, start, span, sky.delay)
	}
	if !t.inRound(now) {
		pc.flags |= opensRound
		t.waitMicros = micros(at - now - c.latency)
	}
	f := flight{
		ack:      at + c.back() + min(span, p.up.pace.timeFor(segmentBytes)),
		segments: uint16(segments),
		ahead:    uint16(lost.first),
	}
	if lost.count > 0 || pc.flags&isRepair != 0 {
		c.flags |= repairing
		f.noteLosses(lost, pc, spare)
		spare = 0
	}
	if !p.uniform && lost.count < segments {
		f.ack = p.acknowledgedAt(c, t, now, at, f.ack)
	}
	p.emit(w, c, pc, &f, at, span)
	f.lastPiece, t.spare = p.seq, uint16(spare)
	t.record(&f, now)
}

// spread returns over how long acknowledgements for so many bytes came in: as a
// bottleneck passed them, and within one round trip (L9).
func (p *Port) spread(l *lane, c *conn, bytes int) Time {
	if bytes == 0 {
		return 0
	}
	return min(l.pace.timeFor(int64(bytes)), c.roundTrip())
}

func (f *flight) noteLosses(lost losses, pc *piece, spare int) {
	f.lost = uint16(lost.count)
	switch {
	case f.lost == f.segments:
		f.lostBytes = uint32(pc.bytes)
	case lost.last:
		f.lostBytes = uint32(lost.count*segmentPayload - spare)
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
func (p *Port) emit(w *engine.Worker, c *conn, pc *piece, f *flight, at, span Time) {
	bytes, flags := pc.bytes-int(f.lostBytes), pc.flags
	switch {
	case f.lost == 0:
	case bytes == 0 && flags&isRepair != 0:
		return
	case bytes == 0:
		bytes, flags = pc.bytes, flags|isHole
	case flags&isRepair == 0:
		hole := p.post(w, c, at, kindPiece)
		hole.Flags, hole.A = uint8(isHole), f.lostBytes
	}
	if int(f.segments-f.lost) < segmentsIn(bytes) {
		flags |= sharesSegment
	}
	ev := p.post(w, c, at, kindPiece)
	ev.Flags, ev.A, ev.B, ev.Message = uint8(flags), uint32(bytes), micros(span), pc.msg
}
