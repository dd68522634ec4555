package statement

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"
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

// below says whether every member is less than a limit of at most 64.
func (s *senders) below(limit sender) bool { return s.high == nil && s.low>>limit == 0 }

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
