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
	unfinalised []*chain.Block
	finalised   uint64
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
	if len(b.Consumed) > 0 && b.Number > s.finalised {
		s.unfinalised = append(s.unfinalised, b)
	}
}

// Finalise says that the blocks up to number are irreversible.
func (s *Store) Finalise(number uint64) {
	s.finalised = max(s.finalised, number)
	for len(s.unfinalised) > 0 && s.unfinalised[0].Number <= number {
		s.unfinalised[0] = nil
		s.unfinalised = s.unfinalised[1:]
	}
}
