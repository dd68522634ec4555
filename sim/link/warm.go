package link

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// Warmer loads what some events are about to touch. Its methods list cache lines,
// and each reads only what the one before it has listed.
type Warmer struct {
	// Sum takes loads that only warm the cache, which the compiler would otherwise drop.
	Sum     uintptr
	streams []**stream
	protocol.Lines
}

// Warm loads what any reception at a node touches, and returns a sum for [Warmer.Sum].
func (n *Network) Warm(node NodeID) uintptr {
	p := &n.ports[node]
	if n.ideal {
		return uintptr(p.received)
	}
	return uintptr(p.received) + uintptr(p.seq)
}

// Involved guesses whether an event needs the state of its connection.
func (p *Port) Involved(ev *engine.Event) bool {
	return needsStream(ev) || ev.Kind == kindPiece && (ev.Source >= 16 || p.firstReassembling>>ev.Source&1 != 0)
}

func needsStream(ev *engine.Event) bool {
	return ev.Kind == kindPiece && pieceFlags(ev.Flags)&^opensRound != endsMessage || ev.Kind == kindWake || ev.Kind == kindSignal
}

// Uplink lists what any write touches, and where the connections are.
func (w *Warmer) Uplink(p *Port) {
	w.Want(&p.conns)
	w.Want(&p.senders)
	w.Want(&p.streams)
}

// Peer lists a connection.
func (w *Warmer) Peer(p *Port, peer Peer) {
	if int(peer) < len(p.senders) {
		w.Want(&p.conns[peer])
		w.Want(&p.senders[peer])
	}
}

// Peers lists all the connections.
func (w *Warmer) Peers(p *Port) {
	for i := 0; i < len(p.conns); i += 2 {
		w.Want(&p.conns[i])
	}
	for i := range p.senders {
		w.Want(&p.senders[i])
		w.Want(&p.senders[i].flights[2])
	}
}

// Stream notes the stream of an event's connection, if the event will touch it.
func (w *Warmer) Stream(p *Port, peer Peer, ev *engine.Event) {
	if int(peer) < len(p.streams) && (needsStream(ev) || p.conns[peer].flags&(backlogged|repairing|reassembling|avoiding) != 0) {
		w.streams = append(w.streams, &p.streams[peer])
	}
}

// Streams notes the streams that a broadcast would touch.
func (w *Warmer) Streams(p *Port) {
	for peer := range p.streams {
		if p.conns[peer].flags&(backlogged|repairing|avoiding) != 0 {
			w.streams = append(w.streams, &p.streams[peer])
		}
	}
}

// LoadStreams loads what is listed, and the streams noted with their queues.
func (w *Warmer) LoadStreams() {
	for _, slot := range w.streams {
		w.Want(slot)
	}
	w.Load()
	for _, slot := range w.streams {
		if s := *slot; s != nil {
			w.Want(s)
			w.Want(&s.credit)
			w.Want(&s.cutAtPiece)
			w.Want(&s.partial)
			w.Want(&s.pacedBytes)
		}
	}
	w.Load()
	for _, slot := range w.streams {
		if s := *slot; s != nil {
			s.unsent.Prefetch(&w.Lines)
			s.early.Prefetch(&w.Lines)
		}
	}
	w.Load()
	w.streams = w.streams[:0]
}
