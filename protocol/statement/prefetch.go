package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// Prefetch implements [protocol.Prefetcher]. It reads a word of each cache line.
func (n *Node) Prefetch(id protocol.Peer, _ protocol.Message) (uintptr, protocol.Reach) {
	sum := uintptr(n.wall.seconds(0)) + uintptr(len(n.contacts)) + uintptr(len(n.ledger.cells)) +
		uintptr(n.outstanding) + uintptr(n.pause.recovering) + uintptr(n.store.Watermark())
	if int(id) < len(n.peers) && n.peers[id] != nil {
		sum += uintptr(n.peers[id].sender) + uintptr(n.contacts[id].sender)
	}
	return sum, protocol.ReachesPeer
}

// Prefetch implements [protocol.Prefetcher].
func (c *Client) Prefetch(_ protocol.Peer, m protocol.Message) (uintptr, protocol.Reach) {
	const keysPerLine = 16
	var sum uintptr
	for i := range c.topics[:min(len(c.topics), 8)] {
		sum += uintptr(c.topics[i][0])
	}
	for i := len(c.seen) - 1; i >= max(0, len(c.seen)-4*keysPerLine); i -= keysPerLine {
		sum += uintptr(c.seen[i])
	}
	if b, ok := m.(*wire.Batch); ok && len(b.Statements) > 0 {
		sum += uintptr(b.Statements[0].Size())
	}
	return sum, protocol.ReachesPeer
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
		sum += cell(p.sender) + cell(p.outbox.len()) + cell(p.slot.kind)
	}
	for _, p := range n.audience.members {
		sum += cell(p.filter.matches.Len())
	}
	n.ledger.warmth = sum
}

// prefetchCells loads what the ledger and the store know of a batch. Sorting it
// branches on each, and so would wait for them one at a time. Keys that are issued
// in order of publication make that one short stretch.
func (n *Node) prefetchCells(statements []*record.Statement) {
	if !n.keys.Shared() || len(statements) == 0 {
		return
	}
	const cellsPerLine, sampled = 16, 4
	low, high := ^protocol.Key(0), protocol.Key(0)
	for i := 0; i < len(statements); i += sampled {
		k := n.keys.Key(statements[i].ID())
		low, high = min(low, k), max(high, k)
	}
	if int(high-low) > cellsPerLine*len(statements) {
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
