package specmsg

import (
	"math/bits"
	"slices"
)

// stream is a sender's record of one stream: its payloads and every node of its
// mountain range, from the cut on. Appending writes only past the end of its
// slices, so a copy of the struct is a view that never changes.
type stream struct {
	cut      Frontier // what remains of the pruned leaves (M26)
	payloads [][]byte
	versions []uint8
	nodes    []Hash // in the order of their making, each parent after its children
}

func (s *stream) count() uint64 { return s.cut.Count + uint64(len(s.payloads)) }

// node returns node(h, i) of M5. One that lies wholly before the cut must be
// among its peaks, as all are that a proof from the cut on can need.
func (s *stream) node(h int, i uint64) Hash {
	end := (i + 1) << h
	if end <= s.cut.Count {
		return s.cut.Peaks[bits.OnesCount64(i)]
	}
	return s.nodes[MMRSize(end-1)+uint64(h)-MMRSize(s.cut.Count)]
}

func (s *stream) append(version uint8, payload []byte) {
	position, top := s.count(), LeafHash(version, payload)
	s.nodes = append(s.nodes, top)
	for h := range bits.TrailingZeros64(^position) {
		left := s.node(h, position>>h-1)
		top = merge(&left, &top)
		s.nodes = append(s.nodes, top)
	}
	s.payloads, s.versions = append(s.payloads, payload), append(s.versions, version)
}

// prune lets go of the leaves below a position between the cut and the end.
// Their memory is freed once the slices have grown and older views are gone.
func (s *stream) prune(below uint64) {
	cut, leaves := s.frontier(below), below-s.cut.Count
	*s = stream{cut, s.payloads[leaves:], s.versions[leaves:], s.nodes[MMRSize(below)-MMRSize(s.cut.Count):]}
}

// appendPeaks adds the peaks of the first count leaves whose heights are set in
// mask, the tallest first.
func (s *stream) appendPeaks(dst []Hash, count, mask uint64) []Hash {
	for rest := count & mask; rest != 0; {
		h := bits.Len64(rest) - 1
		dst = append(dst, s.node(h, count>>h-1))
		rest &^= 1 << h
	}
	return dst
}

// frontier returns the frontier of the first count leaves (M6).
func (s *stream) frontier(count uint64) Frontier {
	return Frontier{count, s.appendPeaks(slices.Grow([]Hash(nil), bits.OnesCount64(count)), count, count)}
}

func (s *stream) root() Hash {
	var space peakSpace
	return streamRoot(s.count(), s.appendPeaks(space[:0], s.count(), s.count()))
}

// appendRightBag adds the bag of the peaks that follow m, if there are any.
func (s *stream) appendRightBag(dst []Hash, m mountain) []Hash {
	if m.right == 0 {
		return dst
	}
	var space peakSpace
	return append(dst, bag(s.appendPeaks(space[:0], s.count(), 1<<m.height-1)))
}

// inclusion proves the leaf at position (M10).
func (s *stream) inclusion(position uint64) Inclusion {
	m := locate(position, s.count())
	items := s.appendPeaks(make([]Hash, 0, m.left+m.height+m.right), s.count(), ^uint64(0)<<(m.height+1))
	for h := range m.height {
		items = append(items, s.node(h, position>>h^1))
	}
	return Inclusion{MMRSize(s.count()), s.appendRightBag(items, m)}
}

// extension proves the whole stream from its first from leaves (M12).
func (s *stream) extension(from uint64) Extension {
	count := s.count()
	switch from {
	case count:
		return Extension{}
	case 0:
		return Extension{count, s.frontier(count).Peaks}
	}
	last := from - 1
	m := locate(last, count)
	nodes := make([]Hash, 0, extensionLen(from, count))
	for h := range m.height {
		if last>>h&1 == 0 {
			nodes = append(nodes, s.node(h, last>>h+1))
		}
	}
	return Extension{count, s.appendRightBag(nodes, m)}
}

// page returns the payloads from start on that one response may carry within a
// budget, and their leaf version (M25).
func (s *stream) page(start uint64, budget int) ([][]byte, uint8) {
	payloads, versions := s.payloads[start-s.cut.Count:], s.versions[start-s.cut.Count:]
	if budget == 0 {
		return nil, LeafVersion
	}
	n := 0
	for n < min(len(payloads), MaxPayloads) && len(payloads[n]) <= budget && versions[n] == versions[0] {
		budget -= len(payloads[n])
		n++
	}
	if n == 0 {
		return nil, LeafVersion
	}
	return payloads[:n:n], versions[0]
}
