package collator

import (
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
)

// Store is a collator's copy of its own chain, which outlives a restart. The
// zero value has no blocks. While a [Node] runs on it, import through the node.
type Store struct {
	Server specmsg.Server

	cursors     []chain.Cursor
	unfinalized []*chain.Block
	finalized   uint64
}

// Import adds the chain's next block.
func (s *Store) Import(b *chain.Block) {
	if b.Streams != nil {
		s.Server.Retain(b.Streams)
	}
	for _, root := range b.Expired {
		s.Server.Forget(root)
	}
	for _, c := range b.Cursors {
		if c.Index == len(s.cursors) {
			s.cursors = append(s.cursors, c)
		}
		s.cursors[c.Index] = c
	}
	if len(b.Consumed) > 0 && b.Number > s.finalized {
		s.unfinalized = append(s.unfinalized, b)
	}
}

// Finalize says that the blocks up to number are irreversible.
func (s *Store) Finalize(number uint64) {
	s.finalized = max(s.finalized, number)
	for len(s.unfinalized) > 0 && s.unfinalized[0].Number <= number {
		s.unfinalized[0] = nil
		s.unfinalized = s.unfinalized[1:]
	}
}
