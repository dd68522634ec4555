package engine

import (
	"math/bits"
	"slices"
)

// entry is an event with a key that settles nearly every comparison.
type entry struct {
	key uint64
	ev  *Event
}

func (a entry) less(b entry, seed uint64) bool {
	return a.key < b.key || a.key == b.key && before(a.ev, b.ev, seed)
}

// sorter orders a lane's events. It deals them into about twice as many bins
// as there are events, by the top bits of their keys, which leaves little for
// insertion to do.
type sorter struct {
	seed    uint64
	keyBits int
	input   []entry
	output  []entry
	bins    []uint32
	crowded []span
}

type span struct{ from, to uint32 }

// insertionMax is the most entries that are left to insertion alone.
const insertionMax = 16

// sort returns the input in order. The result is valid until the next call.
func (s *sorter) sort() []entry {
	sorted := s.input
	if len(sorted) > insertionMax {
		sorted = s.deal()
	}
	for i := 1; i < len(sorted); i++ {
		e := sorted[i]
		if e.key > sorted[i-1].key {
			continue
		}
		j := i
		for ; j > 0 && e.less(sorted[j-1], s.seed); j-- {
			sorted[j] = sorted[j-1]
		}
		sorted[j] = e
	}
	return sorted
}

func (s *sorter) deal() []entry {
	input := s.input
	binBits := min(bits.Len(uint(len(input)))+1, s.keyBits)
	shift := uint(s.keyBits-binBits) & 63
	s.bins = slices.Grow(s.bins[:0], 1<<binBits)[:1<<binBits]
	s.output = slices.Grow(s.output[:0], len(input))[:len(input)]
	bins, output := s.bins, s.output

	clear(bins)
	for _, e := range input {
		bins[e.key>>shift]++
	}
	s.crowded = s.crowded[:0]
	var start uint32
	for i, n := range bins {
		bins[i] = start
		start += n
		if n > insertionMax {
			s.crowded = append(s.crowded, span{start - n, start})
		}
	}
	for _, e := range input {
		at := &bins[e.key>>shift]
		output[*at] = e
		*at++
	}
	// A hub's events share a bin, and insertion would be quadratic in them.
	for _, c := range s.crowded {
		slices.SortFunc(output[c.from:c.to], func(a, b entry) int {
			if a.less(b, s.seed) {
				return -1
			}
			return 1
		})
	}
	return output
}

// heap is a binary min-heap. container/heap would allocate for every push.
type heap []entry

func (h *heap) push(e entry, seed uint64) {
	*h = append(*h, e)
	items, i := *h, len(*h)-1
	for ; i > 0 && e.less(items[(i-1)/2], seed); i = (i - 1) / 2 {
		items[i] = items[(i-1)/2]
	}
	items[i] = e
}

func (h *heap) pop(seed uint64) *Event {
	items, last := *h, len(*h)-1
	top, e := items[0].ev, items[last]
	*h = items[:last]
	i := 0
	for child := 1; child < last; child = 2*i + 1 {
		if child+1 < last && items[child+1].less(items[child], seed) {
			child++
		}
		if !items[child].less(e, seed) {
			break
		}
		items[i], i = items[child], child
	}
	items[i] = e
	return top
}
