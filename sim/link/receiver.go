package link

import (
	"github.com/hearsay-sim/hearsay/protocol/fifo"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// reassembly is the receiving half of a TCP connection. Holes are filled oldest
// first, so counting their bytes is enough to keep the stream in order (L10).
type reassembly struct {
	partial       int   // bytes so far of the message under way
	holes, filled int64 // bytes ever lost, and ever made good
	early         fifo.Queue[earlyParcel]
	pacedBytes    int // of the round under way
}

// earlyParcel is a message that waits until so many bytes have been made good.
type earlyParcel struct {
	parcel
	needs int64
	seq   uint32
}

// A wait at the downlink below this share of the round trip is not worth an event.
const negligibleWait = 16

func (p *Port) onPiece(w *engine.Worker, ev *engine.Event) {
	flags := pieceFlags(ev.Flags)
	if !p.steady && !p.isCurrent(ev) {
		if flags&endsMessage != 0 {
			p.lose(w.Now(), ev.Message)
		}
		return
	}
	lastByte := w.Now() + fromMicros(ev.B)
	done, missing := lastByte, int(ev.A)
	if flags&isHole == 0 {
		done, missing = p.crossDownlink(w, ev)
		done = max(done, lastByte) // L11
	}
	if j := p.journey(ev.Message); j != nil {
		j.arrive(lastByte, done)
	}
	whole := missing == 0 && flags&endsMessage != 0
	if whole && !p.isReassembling(Peer(ev.Source)) {
		p.deliverAt(w, done, ev, int(ev.A))
		return
	}
	p.reassemble(w, ev, done, missing)
}

// crossDownlink returns when a piece is through, and how many of its bytes found
// the queue full. The sender is told what it could not predict (L11).
func (p *Port) crossDownlink(w *engine.Worker, ev *engine.Event) (done Time, dropped int) {
	now, peer, flags, bytes := w.Now(), Peer(ev.Source), pieceFlags(ev.Flags), int(ev.A)
	segments := segmentsIn(bytes)
	if flags&sharesSegment != 0 {
		segments--
	}
	if segments == 1 && flags&(doubling|cruising) == 0 && p.down.free <= now { // it can neither wait nor be dropped
		return p.carrySegments(&p.down, now, bytes, 1, flags), 0
	}
	start := p.front(&p.down, now)
	var clocked int
	if flags&(doubling|cruising) != 0 {
		clocked = p.stream(peer).paced(flags, segments)
	}
	kept := p.admit(&p.down, now, &burst{peer, flags, segments, start - now, fromMicros(ev.B), clocked})
	if kept < segments {
		dropped = max(bytes-kept*segmentPayload, 1)
		sig := signalDrop
		if flags&isRepair != 0 {
			sig = signalRedrop
		}
		p.correct(w, ev, sig, uint32(dropped))
		if kept == 0 {
			return now, dropped
		}
	}
	if start > now && flags&opensRound != 0 && start-now > p.conns[peer].roundTrip()/negligibleWait {
		p.correct(w, ev, signalDelay, micros(start-now))
	}
	return p.carrySegments(&p.down, now, bytes-dropped, kept, flags), dropped
}

func (p *Port) correct(w *engine.Worker, piece *engine.Event, sig signal, amount uint32) {
	ev := p.signal(w, Peer(piece.Source), sig)
	ev.A, ev.B = piece.Seq, amount
}

// paced returns how many bytes of the round, up to this piece, were spread out by
// acknowledgements.
func (r *reassembly) paced(flags pieceFlags, segments int) int {
	if flags&opensRound != 0 {
		r.pacedBytes = 0
	}
	bytes := segments * segmentBytes
	if flags&doubling != 0 {
		bytes /= 2
	}
	r.pacedBytes += bytes
	return r.pacedBytes
}

// reassemble takes a piece that is not simply the whole of the next message.
func (p *Port) reassemble(w *engine.Worker, ev *engine.Event, done Time, missing int) {
	peer, flags := Peer(ev.Source), pieceFlags(ev.Flags)
	r := &p.stream(peer).reassembly
	if flags&isRepair != 0 {
		r.filled += int64(int(ev.A) - missing)
	} else {
		r.holes += int64(missing)
		r.partial += int(ev.A)
	}
	if flags&endsMessage != 0 {
		r.early.Push(earlyParcel{parcel{ev.Message, r.partial}, r.holes, ev.Seq})
		r.partial = 0
	}
	for r.early.Len() > 0 && r.early.First().needs <= r.filled {
		m := r.early.Pop()
		p.deliverLater(w, done, &engine.Event{Source: ev.Source, Seq: m.seq, Epoch: ev.Epoch, Message: m.msg}, m.size)
	}
	p.setReassembling(peer, r.partial > 0 || r.filled < r.holes)
}

// isReassembling spares most arrivals a cache miss on their connection.
func (p *Port) isReassembling(peer Peer) bool {
	if peer < 16 {
		return p.firstReassembling>>peer&1 != 0
	}
	return p.conns[peer].flags&reassembling != 0
}

func (p *Port) setReassembling(peer Peer, on bool) {
	p.conns[peer].flags &^= reassembling
	p.firstReassembling &^= 1 << peer
	if on {
		p.conns[peer].flags |= reassembling
		p.firstReassembling |= 1 << peer
	}
}
