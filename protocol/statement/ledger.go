package statement

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
)

// sender numbers the peers that have ever sent a batch, from 1, so that even on
// a node with thousands of light clients a set of them is usually one word. No
// set holds sender 0, which stands for all the other peers.
type sender uint32

// senders is a set of them.
type senders struct {
	low  uint64
	high *bitset.BitSet // those from 64 up
}

func (s *senders) has(x sender) bool {
	if x < 64 {
		return s.low>>x&1 != 0
	}
	return s.high != nil && s.high.Test(uint(x))
}

func (s *senders) add(x sender) {
	if x < 64 {
		s.low |= 1 << x
	} else {
		s.addHigh(x)
	}
}

func (s *senders) addHigh(x sender) {
	if s.high == nil {
		s.high = new(bitset.BitSet)
	}
	s.high.Set(uint(x))
}

func (s *senders) empty() bool { return s.low == 0 && s.high == nil }

// union returns the members of s and t, and may share memory with either.
func (s senders) union(t senders) senders {
	switch {
	case s.high == nil:
		s.high = t.high
	case t.high != nil:
		s.high = s.high.Union(t.high)
	}
	s.low |= t.low
	return s
}

func (s senders) all(yield func(sender) bool) {
	for rest := s.low; rest != 0; rest &= rest - 1 {
		if !yield(sender(bits.TrailingZeros64(rest))) {
			return
		}
	}
	if s.high != nil {
		for x := range s.high.EachSet() {
			if !yield(sender(x)) {
				return
			}
		}
	}
}

// entry is a statement's pending and suppliers entries (G14). Neither is ever
// created empty, so an empty set means that there is none.
type entry struct {
	pending, suppliers senders
	key                protocol.Key
}

// ledger records who has sent which statements lately. It costs four bytes for
// each key, and an entry for each statement that is pending or awaits the tick.
type ledger struct {
	index   []uint32 // by key, into entries
	entries []entry  // the first stays blank, for statements that have none
	peers   []protocol.Peer
}

func newLedger(keys int) ledger {
	return ledger{make([]uint32, keys), make([]entry, 1), []protocol.Peer{protocol.NoPeer}}
}

func (l *ledger) enrol(p protocol.Peer) sender {
	l.peers = append(l.peers, p)
	return sender(len(l.peers) - 1)
}

// find returns k's entry, or the blank one, until the next create.
func (l *ledger) find(k protocol.Key) *entry {
	if int(k) >= len(l.index) {
		return &l.entries[0]
	}
	return &l.entries[l.index[k]]
}

// create returns k's own entry.
func (l *ledger) create(k protocol.Key) *entry {
	if short := int(k) + 1 - len(l.index); short > 0 {
		l.index = append(l.index, make([]uint32, short)...)
	}
	if l.index[k] == 0 {
		l.index[k] = uint32(len(l.entries))
		l.entries = append(l.entries, entry{key: k})
	}
	return &l.entries[l.index[k]]
}

// supplied says whether x supplied k, in the sense of G29.
func (l *ledger) supplied(k protocol.Key, x sender) bool {
	e := l.find(k)
	return e.pending.has(x) || e.suppliers.has(x)
}

// clearSuppliers keeps only the pending entries (G28).
func (l *ledger) clearSuppliers() {
	kept := l.entries[:1]
	for _, e := range l.entries[1:] {
		l.index[e.key] = 0
		if !e.pending.empty() {
			l.index[e.key] = uint32(len(kept))
			kept = append(kept, entry{pending: e.pending, key: e.key})
		}
	}
	l.entries = kept
}

func (l *ledger) empty() bool { return len(l.entries) == 1 }
