package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// retire notes that k may no longer be needed. A shared interner's keys last for
// the whole run, so there is nothing to note.
func (n *Node) retire(k protocol.Key) {
	if !n.keys.Shared() {
		n.retired.Set(uint(k))
	}
}

// release gives the interner back the retired keys that no table mentions. Those
// still in the ledger or an outbox wait for a later call. It follows other events
// and has no timer, so that a node does the same with either kind of interner.
func (n *Node) release() {
	if n.keys.Shared() || n.retired.None() {
		return
	}
	unqueued := n.retired.Clone()
	for _, p := range n.peers {
		if p != nil {
			for _, k := range p.outbox.Items() {
				unqueued.Clear(uint(k))
			}
		}
	}
	for i := range unqueued.EachSet() {
		switch k := protocol.Key(i); {
		case n.store.Remembers(k): // The store will retire it again.
			n.retired.Clear(i)
		case n.ledger.cell(k) == 0:
			n.retired.Clear(i)
			n.keys.Release(k)
		}
	}
	if n.catalog.Compact() {
		n.audience.unlearn()
	}
}

// withKey lends use the key of a statement that the node may not be holding.
func withKey(keys *protocol.Interner, s *record.Statement, use func(protocol.Key)) {
	before := keys.Len()
	k := keys.Key(s.ID())
	if use(k); keys.Len() > before {
		keys.Release(k)
	}
}
