package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// Prefetch implements [protocol.Prefetcher].
func (n *Node) Prefetch(id protocol.Peer, m protocol.Message, d protocol.Depth, l *protocol.Lines) protocol.Reach {
	switch {
	case d == protocol.DepthNode:
		l.Want(&n.wall)
		l.Want(&n.peers)
		l.Want(&n.contacts)
		l.Want(&n.ledger.cells)
		l.Want(&n.outstanding)
		l.Want(&n.pause)
		prefetchBatch(m, l)
	case int(id) >= len(n.peers):
	case d == protocol.DepthPeer:
		l.Want(&n.peers[id])
	default:
		if p := n.peers[id]; p != nil {
			l.Want(&p.sender)
			l.Want(&p.limiter)
		}
	}
	return protocol.ReachesPeer
}

// Prefetch implements [protocol.Prefetcher].
func (c *Client) Prefetch(_ protocol.Peer, m protocol.Message, d protocol.Depth, l *protocol.Lines) protocol.Reach {
	const keysPerLine = 16
	switch d {
	case protocol.DepthNode:
		l.Want(&c.topics)
		l.Want(&c.seen)
		prefetchBatch(m, l)
	case protocol.DepthPeer:
		for i := 0; i < min(len(c.topics), 8); i += 2 {
			l.Want(&c.topics[i])
		}
		for i := len(c.seen) - 1; i >= max(0, len(c.seen)-4*keysPerLine); i -= keysPerLine {
			l.Want(&c.seen[i])
		}
		if b, ok := m.(*wire.Batch); ok && b.Statements.Len() > 0 {
			l.Want(b.Statements.At(0))
		}
	case protocol.DepthItem:
	}
	return protocol.ReachesPeer
}

// prefetchBatch lists the start of a batch, which another core may have written.
func prefetchBatch(m protocol.Message, l *protocol.Lines) {
	if b, ok := m.(*wire.Batch); ok {
		b.Statements.Prefetch(l)
	}
}

// prefetchAudience loads the peers that a tick is about to visit by topic, in no
// order that the processor could foresee.
func (n *Node) prefetchAudience(recent []protocol.Key) {
	var sum cell
	for _, k := range recent {
		if k == store.Gap {
			continue
		}
		if peers := n.audience.byClass[n.catalog.Class(k)]; len(peers) > 0 && peers[0] == peers[len(peers)-1] {
			sum++
		}
	}
	for _, p := range n.audience.members {
		sum += cell(p.sender) + cell(p.outbox.Len()) + cell(p.slot.kind)
	}
	for _, p := range n.audience.members {
		sum += cell(p.filter.matches.Len())
	}
	n.ledger.warmth = sum
}

// prefetchCells loads what the ledger and the store know of a batch. Sorting it
// branches on each, and so would wait for them one at a time. Keys that are issued
// in order of publication make that one short stretch.
func (n *Node) prefetchCells(statements *record.List) {
	if !n.keys.Shared() || statements.Len() == 0 {
		return
	}
	const cellsPerLine, sampled = 16, 4
	low, high := ^protocol.Key(0), protocol.Key(0)
	for i := 0; i < statements.Len(); i += sampled {
		k := statements.Key(i, n.keys)
		low, high = min(low, k), max(high, k)
	}
	if int(high-low) > cellsPerLine*statements.Len() {
		return
	}
	sum := n.ledger.cell(high)
	for k := low; k < high; k += cellsPerLine {
		sum += n.ledger.cell(k)
	}
	if n.store.Has(low) != n.store.Has(high) {
		sum++
	}
	n.ledger.warmth = sum
}
