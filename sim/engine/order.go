package engine

import "slices"

// key stands for an event while it is sorted: its rank, and below that its index.
type key uint64

func (k key) rank() uint64 { return uint64(k >> 32) }

// sorter orders a lane's events by node, and each node's as [before] does. It
// deals them by rank into more bins than there are events, which leaves little
// for insertion to do.
type sorter struct {
	ranking
	seed    uint64
	events  []*Event
	keys    []key
	dealt   []key
	bins    []uint32
	crowded []span
}

type span struct{ from, to uint32 }

// insertionMax is the most keys that are left to insertion alone.
const insertionMax = 16

func (s *sorter) event(k key) *Event { return s.events[uint32(k)] }

// sort returns the keys of some events in order. They are valid until the next call.
func (s *sorter) sort(runs [][]Event) []key {
	s.events, s.keys = s.events[:0], s.keys[:0]
	for _, run := range runs {
		s.add(run)
	}
	keys := s.keys
	if len(keys) > insertionMax {
		keys = s.deal()
	}
	if tied := insertionSort(keys); tied {
		s.breakTies(keys)
	}
	return keys
}

func (s *sorter) add(run []Event) {
	first := len(s.keys)
	s.events, s.keys = resized(s.events, first+len(run)), resized(s.keys, first+len(run))
	events, keys, ranks := s.events[first:][:len(run)], s.keys[first:][:len(run)], &s.ranking
	for i := range run {
		events[i] = &run[i]
	}
	for i := range run {
		keys[i] = key(ranks.of(&run[i])<<32 + uint64(first+i))
	}
}

func resized[T any](list []T, n int) []T { return slices.Grow(list, max(0, n-len(list)))[:n] }

func (s *sorter) deal() []key {
	s.bins, s.dealt = resized(s.bins, 2*len(s.keys)), resized(s.dealt, len(s.keys))
	countBins(s.bins, s.keys)
	s.crowded = locateBins(s.bins, s.crowded[:0])
	fillBins(s.dealt, s.bins, s.keys)
	// A hub's events share a bin, and insertion would be quadratic in them.
	for _, c := range s.crowded {
		slices.Sort(s.dealt[c.from:c.to])
	}
	return s.dealt
}

func binOf(bins []uint32, k key) *uint32 { return &bins[k.rank()*uint64(len(bins))>>32] }

func countBins(bins []uint32, keys []key) {
	clear(bins)
	for _, k := range keys {
		*binOf(bins, k)++
	}
}

// locateBins replaces each count by where its bin starts, and lists the crowded.
func locateBins(bins []uint32, crowded []span) []span {
	var start, counts uint32
	for i, n := range bins {
		bins[i] = start
		start += n
		counts |= n
	}
	for i := len(bins) - 1; counts > insertionMax && i >= 0; i-- {
		if start-bins[i] > insertionMax {
			crowded = append(crowded, span{bins[i], start})
		}
		start = bins[i]
	}
	return crowded
}

func fillBins(dealt []key, bins []uint32, keys []key) {
	for _, k := range keys {
		at := binOf(bins, k)
		dealt[*at] = k
		*at++
	}
}

// insertionSort says whether any keys share a rank. Those that do must already be
// in order among themselves.
func insertionSort(keys []key) (tied bool) {
	for i := 1; i < len(keys); i++ {
		k := keys[i]
		if k.rank() > keys[i-1].rank() {
			continue
		}
		j := i
		for ; j > 0 && k < keys[j-1]; j-- {
			keys[j] = keys[j-1]
		}
		keys[j] = k
		tied = tied || j > 0 && k.rank() == keys[j-1].rank()
	}
	return tied
}

func (s *sorter) breakTies(keys []key) {
	from := 0
	for to := 1; to <= len(keys); to++ {
		if to < len(keys) && keys[to].rank() == keys[from].rank() {
			continue
		}
		if to-from > 1 {
			slices.SortFunc(keys[from:to], func(a, b key) int {
				if before(s.event(a), s.event(b), s.seed) {
					return -1
				}
				return 1
			})
		}
		from = to
	}
}
