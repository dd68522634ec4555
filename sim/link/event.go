package link

import "github.com/hearsay-sim/hearsay/sim/engine"

// The kinds of event, in the order they go when simultaneous. Unless noted,
// Source is the handling port's name for the peer, and Epoch is the incarnation
// of its connection that the event is meant for.
const (
	kindEnded     engine.Kind = firstKind + iota // tell the endpoint of its own close; A is the port's life
	kindRead                                     // a stall is over
	kindSignal                                   // Flags is a signal from the peer
	kindIntroduce                                // a dial from node Source, which may not be a peer yet
	kindDeliver                                  // a message of A bytes has crossed the downlink
	kindArrive                                   // on ideal, a message of A bytes reaches the downlink
	kindPiece                                    // on TCP, A bytes reach it over B µs; Flags are pieceFlags
	kindHangUp                                   // the peer's close has crossed the downlink
	kindDeadline                                 // give up, if still in state Flags
	kindAudit                                    // look for streams that a cut has silenced
	kindWake                                     // a stream may be able to send
	kindUplink                                   // on ideal, the uplink can take more
)

const firstKind, lastKind engine.Kind = 8, 31

// Owns reports whether events of this kind are for [Port.Handle].
func Owns(kind engine.Kind) bool { return kind >= firstKind && kind <= lastKind }

// Handle takes one of the port's events. It may move the node's clock on, with
// [engine.Worker.Advance], before it calls the endpoint.
func (p *Port) Handle(w *engine.Worker, ev *engine.Event) {
	switch ev.Kind {
	case kindArrive:
		p.onArrive(w, ev)
	case kindPiece:
		p.onPiece(w, ev)
	case kindDeliver:
		p.deliver(w, ev, int(ev.A))
	case kindWake:
		p.onWake(w, ev)
	case kindUplink:
		p.feedUplink(w)
	case kindSignal:
		p.onSignal(w, ev)
	case kindIntroduce:
		p.onIntroduce(w, ev)
	case kindHangUp:
		p.onHangUp(w, ev)
	case kindDeadline:
		p.onDeadline(w, ev)
	case kindEnded:
		p.onEnded(ev)
	case kindAudit:
		p.onAudit(w, ev)
	case kindRead:
		p.onRead(w, ev)
	default:
		panic("link: handed an event of another package")
	}
}

// isCurrent reports whether ev is for the present incarnation of its connection.
func (p *Port) isCurrent(ev *engine.Event) bool {
	return p.running && p.conns[ev.Source].epoch == ev.Epoch
}

// schedule adds an event that is ordered after this port's earlier ones.
func (p *Port) schedule(w *engine.Worker, node NodeID, at Time, kind engine.Kind) *engine.Event {
	ev := w.Schedule(node, at, kind)
	p.seq++
	ev.Seq = p.seq
	return ev
}

// remind schedules an event for this end of a connection.
func (p *Port) remind(w *engine.Worker, peer Peer, at Time, kind engine.Kind) *engine.Event {
	ev := p.schedule(w, p.id, at, kind)
	ev.Source, ev.Epoch = uint32(peer), p.conns[peer].epoch
	return ev
}

// post schedules an event for the other end of a connection.
func (p *Port) post(w *engine.Worker, c *conn, at Time, kind engine.Kind) *engine.Event {
	ev := p.schedule(w, c.remote, at, kind)
	ev.Source, ev.Epoch = uint32(c.peer), c.remoteEpoch
	return ev
}

// signal is word from one end of a connection to the other. It takes no
// bandwidth and is never lost, but it waits for a cut to heal.
type signal uint8

const (
	signalDial    signal = iota // A and B are the dialler's peer number and epoch
	signalAccept                // A and B are the acceptor's peer number and epoch
	signalRefuse                //
	signalClose                 //
	signalSilence               // stands for the acknowledgements that a crashed node no longer sends
	signalStall                 // the reader has stopped
	signalResume                // the reader has started again
	signalDelay                 // piece A waited B µs at the downlink (L11)
	signalDrop                  // piece A lost B bytes at the downlink (L11)
	signalRedrop                // the same, for a retransmission
)

// signal sends sig, behind all earlier signals to peer.
func (p *Port) signal(w *engine.Worker, peer Peer, sig signal) *engine.Event {
	return p.signalAt(w, peer, p.signalArrival(peer, w.Now()), sig)
}

func (p *Port) signalAt(w *engine.Worker, peer Peer, at Time, sig signal) *engine.Event {
	ev := p.post(w, &p.conns[peer], at, kindSignal)
	ev.Flags = uint8(sig)
	return ev
}

func (p *Port) signalArrival(peer Peer, now Time) Time {
	c := &p.conns[peer]
	if p.uniform {
		return now + c.latency
	}
	leaves := p.net.faults.healed(p.id, c.remote, now)
	at := leaves + c.latency + p.net.faults.between(p.id, c.remote, leaves).delay
	if at > now+c.latency || p.hasStream(peer) {
		s := p.stream(peer)
		at = max(at, s.signalArrives)
		s.signalArrives = at
	}
	return at
}

func (p *Port) onSignal(w *engine.Worker, ev *engine.Event) {
	peer, sig := Peer(ev.Source), signal(ev.Flags)
	switch {
	case sig == signalDial:
		p.onDial(w, peer, Peer(ev.A), uint16(ev.B))
	case sig == signalAccept:
		p.onAccept(w, ev)
	case !p.isCurrent(ev):
	case sig == signalRefuse:
		p.onRefuse(w, peer)
	case sig == signalClose:
		p.remind(w, peer, max(w.Now(), p.down.free), kindHangUp)
	case sig == signalSilence:
		p.onSilence(w, peer)
	case sig == signalStall:
		p.onStall(w, peer)
	case sig == signalResume:
		p.onResume(w, peer)
	case sig == signalDelay:
		p.onDelay(w, peer, ev.A, fromMicros(ev.B))
	default:
		p.onDrop(w, peer, ev.A, int(ev.B), sig == signalRedrop)
	}
}
