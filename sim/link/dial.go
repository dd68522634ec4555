package link

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// Linux sends a lost SYN again after a second, doubling, and gives up after six.
const (
	synTimeout   = time.Second
	dialPatience = 127 * time.Second
)

// introduction comes with a dial to a node that may not know the dialler.
type introduction struct{ path Path } // seen from the dialled node

func (introduction) Size() int { return 0 }

// Add returns the peer for a remote node, making one if there is none. The remote
// port learns of it when it is dialled.
func (p *Port) Add(remote NodeID, path Path) Peer {
	for peer := range p.conns {
		if p.conns[peer].remote == remote {
			return Peer(peer)
		}
	}
	return p.add(remote, path)
}

func (p *Port) add(remote NodeID, path Path) Peer {
	peer := Peer(len(p.conns))
	c := p.net.newConn(remote, path)
	c.peer = protocol.NoPeer
	p.conns = append(p.conns, c)
	if !p.ideal {
		p.senders = append(p.senders, sender{})
	}
	if p.added == nil {
		p.added = map[NodeID]addition{}
	}
	p.added[remote] = addition{peer, path}
	return peer
}

// addition is a peer that no wire gave.
type addition struct {
	peer Peer
	path Path
}

// Dial opens a stream to peer, unless it is open or opening or the port is down.
// Opened or DialFailed follows. Dials that cross give one stream.
func (p *Port) Dial(w *engine.Worker, peer Peer) {
	c := &p.conns[peer]
	if !p.running || c.state != closed {
		return
	}
	c.state, c.flags = dialling, dialled
	trips := Time(p.net.config.HandshakeRoundTrips)
	deadline := w.Now() + trips*c.roundTrip() + min(p.net.config.Timeout, dialPatience)
	p.remind(w, peer, deadline, kindDeadline).Flags = uint8(dialling)

	at := p.handshake(c, w.Now(), deadline)
	if at >= deadline {
		return
	}
	if !p.uniform && p.hasStream(peer) {
		at = max(at, p.streams[peer].signalArrives)
	}
	ev := p.signalAt(w, peer, at, signalDial)
	ev.A, ev.B = uint32(peer), uint32(c.epoch)
	if c.peer == protocol.NoPeer {
		ev.Kind, ev.Source = kindIntroduce, uint32(p.id)
		ev.Message = introduction{p.added[c.remote].path.reversed()}
	}
}

// handshake plays out the round trips of a dial, with their losses, and returns
// when the last one reaches the other end (L13).
func (p *Port) handshake(c *conn, now, deadline Time) Time {
	patience := synTimeout
	for trips := p.net.config.HandshakeRoundTrips; now < deadline; {
		out := p.net.faults.between(p.id, c.remote, now)
		there := now + c.latency + out.delay
		back := p.net.faults.between(c.remote, p.id, there)
		loss := either(either(Chance(c.loss), out.loss), either(Chance(c.loss), back.loss))
		if p.random.Chance(loss) {
			now, patience = now+patience, 2*patience
			continue
		}
		if trips--; trips == 0 {
			return there
		}
		now, patience = there+c.back()+back.delay, c.roundTrip()+minTimeoutMargin
	}
	return deadline
}

func (p *Port) onIntroduce(w *engine.Worker, ev *engine.Event) {
	remote := NodeID(ev.Source)
	known, ok := p.added[remote]
	if !ok {
		known.peer = p.add(remote, ev.Message.(introduction).path)
	}
	p.onDial(w, known.peer, Peer(ev.A), uint16(ev.B))
}

func (p *Port) onDial(w *engine.Worker, peer, remotePeer Peer, remoteEpoch uint16) {
	p.conns[peer].peer = remotePeer
	if p.insists(peer) {
		return
	}
	if c := &p.conns[peer]; c.state == open {
		if int16(remoteEpoch-c.remoteEpoch) <= 0 {
			return // it crossed the dial that opened this stream
		}
		p.shut(w.Now(), peer) // the peer has forgotten the stream
		p.endpoint.Closed(peer)
	}
	if !p.running || !p.IsDialling(peer) && !p.endpoint.Admits(peer) {
		p.signal(w, peer, signalRefuse).Epoch = remoteEpoch
		return
	}
	c := &p.conns[peer]
	c.remoteEpoch = remoteEpoch
	ev := p.signal(w, peer, signalAccept)
	ev.A, ev.B = uint32(peer), uint32(c.epoch)
	if ev.At > w.Now()+c.latency {
		p.stream(peer).dataArrives, c.flags = ev.At, c.flags|delayed
	}
	p.establish(w, peer)
}

// insists says whether to wait for this end's own dial rather than take the peer's.
// A dial that has been called off opens a stream that soon closes, which calls off
// the other end's dial in turn. That would go on for ever unless one end stood firm.
func (p *Port) insists(peer Peer) bool {
	return p.IsDialling(peer) && p.id < p.Remote(peer) && p.hasStream(peer) && p.streams[peer].crossed
}

func (p *Port) onAccept(w *engine.Worker, ev *engine.Event) {
	peer, remoteEpoch := Peer(ev.Source), uint16(ev.B)
	c := &p.conns[peer]
	c.peer = Peer(ev.A)
	switch current := p.isCurrent(ev); {
	case current && c.state == dialling:
		if c.remoteEpoch = remoteEpoch; p.hasStream(peer) {
			p.streams[peer].crossed = false
		}
		p.establish(w, peer)
	case current && c.remoteEpoch == remoteEpoch:
		// The dials crossed, and the peer's has already opened this end.
	default:
		// The peer took a dial that has since been called off or overtaken.
		p.stream(peer).crossed = true
		p.signal(w, peer, signalClose).Epoch = remoteEpoch
		if current {
			p.Close(w, peer)
		}
	}
}

func (p *Port) onRefuse(w *engine.Worker, peer Peer) {
	if p.IsDialling(peer) {
		p.Close(w, peer)
	}
}

func (p *Port) establish(w *engine.Worker, peer Peer) {
	p.conns[peer].state = open
	if p.stalled {
		p.signal(w, peer, signalStall)
	}
	p.endpoint.Opened(peer)
}
