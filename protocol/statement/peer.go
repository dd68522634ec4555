package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/peerstore"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// peer is the state of one stream (G14). Each opening makes a new one, and a
// send result finds its way to the one that started it. That does the work of
// upstream's chunk and sync ids (G37, G42).
type peer struct {
	// What receiving needs comes first, within one cache line.
	id      protocol.Peer
	sender  sender
	limiter peerstore.Limiter

	version wire.Version
	light   bool
	closing bool // the network has no stream, though Closed may be yet to come
	closed  bool
	floor   store.Seq
	filter  *activeFilter
	sync    *syncState
	outbox  fifo.Queue[protocol.Key]
	slot    chunk
	queue   fifo.Queue[*wire.Batch] // the one in the writer's hand, then the send queue (G38)

	waitingFilter         *affinity.Filter
	filterLimiter, mirror peerstore.Limiter
}

// contact is what outlives a peer's streams.
type contact struct {
	reputation peerstore.Reputation
	sender     sender
	role       wire.Role
	roleKnown  bool
	parked     bool
	banned     bool
	deferred   bool
}

// contact is valid until it is called for a peer not met before.
func (n *Node) contact(id protocol.Peer) *contact {
	if short := int(id) + 1 - len(n.contacts); short > 0 {
		n.contacts = append(n.contacts, make([]contact, short)...)
		n.peers = append(n.peers, make([]*peer, short)...)
	}
	return &n.contacts[id]
}

// peer returns nil unless id is open.
func (n *Node) peer(id protocol.Peer) *peer {
	if int(id) >= len(n.peers) {
		return nil
	}
	return n.peers[id]
}

// Admits implements [protocol.Node]. The host stands for block sync, so a peer
// is reserved (G17) unless it is banned or major sync is keeping it away.
func (n *Node) Admits(id protocol.Peer) bool {
	return !n.isBanned(id) && !n.keepsAway(id)
}

// Opened implements [protocol.Node] (G18).
func (n *Node) Opened(id protocol.Peer, c protocol.Conn) { n.Resumed(id, c, nil) }

// Resumed is Opened for a peer that has already been sent the given spans of the
// journal, in ascending order. Its first sync leaves them out.
func (n *Node) Resumed(id protocol.Peer, c protocol.Conn, sent []Span) {
	known := n.contact(id)
	if role := wire.Role(c.Remote.Role); role.Valid() {
		known.role, known.roleKnown = role, true
	}
	if !known.roleKnown { // G12
		n.host.Disconnect(id)
		return
	}
	p := &peer{id: id, sender: known.sender, version: wire.VersionOf(c), light: known.role.Light()}
	n.peers[id] = p
	n.observer.Opened(id, c)
	n.countPeer(p, +1)
	if eligible := !p.light || p.version == wire.V1; eligible { // G19
		n.unfiltered.Set(uint(id))
		n.scheduleSync(p, sent)
	}
	n.interest.opened(id, p.version)
}

// Closed implements [protocol.Node] (G20).
func (n *Node) Closed(id protocol.Peer) {
	p := n.peer(id)
	if p == nil {
		return
	}
	n.peers[id], p.closing, p.closed = nil, true, true
	n.countPeer(p, -1)
	n.unfiltered.Clear(uint(id))
	n.audience.leave(p)
	n.interest.closed(id)
	n.emptyOutbox(p, "the stream closed while it was in the outbox")
	n.abandonSync(p)
	n.closeQueue(p)
	n.startBackoff(p)
	n.settle()
}

func (n *Node) disconnect(id protocol.Peer) {
	if p := n.peer(id); p != nil && !p.closing {
		p.closing = true
		n.host.Disconnect(id)
	}
}

func (n *Node) countPeer(p *peer, change int64) {
	kind, gauge := 0, fullPeers
	if p.light {
		kind, gauge = 1, lightPeers
	}
	n.open[kind] += change
	n.host.Level(gauge, 0, n.open[kind], param.Unlimited)
}
