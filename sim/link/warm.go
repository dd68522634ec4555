package link

// These load what is about to be used, so that the cache misses overlap, and
// return a meaningless sum for [engine.Worker.Keep].

// Warm loads what any reception touches, and where the connections are.
func (p *Port) Warm() uintptr { return uintptr(p.received) + uintptr(len(p.conns)) }

// WarmPeer loads what an event of peer's stream, or writing to it, touches.
func (p *Port) WarmPeer(peer Peer) uintptr {
	sum := uintptr(p.up.free) + uintptr(p.up.sharedAt) + uintptr(p.lost)
	if int(peer) < len(p.senders) {
		t := &p.senders[peer]
		sum += uintptr(p.conns[peer].latency) + uintptr(t.count)
	}
	if p.hasStream(peer) {
		s := p.streams[peer]
		sum += uintptr(s.unsentBytes) + uintptr(s.credit) + uintptr(s.cutAtPiece) + uintptr(s.partial) + uintptr(s.pacedBytes)
		if s.unsent.len() > 0 {
			sum += uintptr(s.unsent.first().size)
		}
	}
	return sum
}

// warmPeers loads what a broadcast touches.
func (p *Port) warmPeers() uintptr {
	sum := uintptr(p.up.free)
	for i := 0; i < len(p.conns); i += 2 {
		sum += uintptr(p.conns[i].remote)
	}
	for i := range p.senders {
		sum += uintptr(p.senders[i].count)
	}
	return sum
}
