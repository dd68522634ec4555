package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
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
