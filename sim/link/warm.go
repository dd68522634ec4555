package link

import "github.com/hearsay-sim/hearsay/sim/engine"

// These load what is about to be used, so that the cache misses overlap, and
// return a meaningless sum for [engine.Worker.Keep]. Each follows pointers that
// the one before it has fetched.

// Warm loads what any reception at a node touches.
func (n *Network) Warm(node NodeID) uintptr {
	p := &n.ports[node]
	if n.ideal {
		return uintptr(p.received)
	}
	return uintptr(p.received) + uintptr(p.seq)
}

// Involved guesses whether an event needs the state of its connection.
func (p *Port) Involved(ev *engine.Event) bool {
	if ev.Kind == kindPiece {
		return pieceFlags(ev.Flags)&^opensRound != endsMessage || ev.Source >= 16 || p.firstReassembling>>ev.Source&1 != 0
	}
	return ev.Kind == kindWake || ev.Kind == kindSignal
}

// WarmUplink loads what any write touches, and where the connections are.
func (p *Port) WarmUplink() uintptr {
	return uintptr(p.seq) + uintptr(len(p.conns)) + uintptr(len(p.senders)) + uintptr(p.grace) + uintptr(len(p.streams))
}

// WarmPeer loads a connection.
func (p *Port) WarmPeer(peer Peer) (sum uintptr) {
	if int(peer) < len(p.senders) {
		sum += uintptr(p.conns[peer].latency) + uintptr(p.senders[peer].count)
	}
	if p.hasStream(peer) {
		sum++
	}
	return sum
}

// WarmStream loads the rest of a connection that has left the common case.
func (p *Port) WarmStream(peer Peer) uintptr {
	if !p.hasStream(peer) {
		return 0
	}
	s := p.streams[peer]
	return uintptr(s.unsentBytes) + uintptr(s.credit) + uintptr(s.cutAtPiece) + uintptr(s.partial) + uintptr(s.pacedBytes)
}

// WarmQueues loads the ends of that stream's queues.
func (p *Port) WarmQueues(peer Peer) (sum uintptr) {
	if !p.hasStream(peer) {
		return 0
	}
	s := p.streams[peer]
	if cap(s.unsent.items) > s.unsent.head {
		sum += uintptr(s.unsent.items[s.unsent.head:cap(s.unsent.items)][0].size)
	}
	if cap(s.early.items) > s.early.head {
		sum += uintptr(s.early.items[s.early.head:cap(s.early.items)][0].size)
	}
	return sum
}

// WarmPeers loads all the connections.
func (p *Port) WarmPeers() (sum uintptr) {
	for i := 0; i < len(p.conns); i += 2 {
		sum += uintptr(p.conns[i].remote)
	}
	for i := range p.senders {
		sum += uintptr(p.senders[i].count) + uintptr(p.senders[i].flights[2].ack)
	}
	for i := 0; i < len(p.streams); i += 8 {
		if p.streams[i] != nil {
			sum++
		}
	}
	return sum
}

// WarmStreams loads the streams that a broadcast would touch.
func (p *Port) WarmStreams() (sum uintptr) {
	for peer := range Peer(len(p.streams)) {
		if p.conns[peer].flags&(backlogged|repairing|avoiding) != 0 {
			sum += p.WarmStream(peer)
		}
	}
	return sum
}
