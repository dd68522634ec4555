package specmsg

import (
	"math/bits"
	"slices"
)

// Frontier is all of a stream that appending to it needs (M6). The zero value
// is an empty stream.
type Frontier struct {
	Count uint64
	// Peaks has one hash for each set bit of Count, the tallest first.
	Peaks []Hash
}

// peakSpace holds any frontier's peaks, with a proof's last nodes behind them.
// It keeps verification off the heap.
type peakSpace [MaxProofLen]Hash

// WellFormed says whether f has the right number of peaks for a legal count.
func (f Frontier) WellFormed() bool {
	return f.Count <= MaxLeafCount && len(f.Peaks) == bits.OnesCount64(f.Count)
}

// Clone returns a frontier that shares no memory with f.
func (f Frontier) Clone() Frontier { return Frontier{f.Count, slices.Clone(f.Peaks)} }

// Append returns the well-formed frontier f with one more leaf. Like the
// built-in append it reuses f's memory, so clone a frontier that is still needed.
func (f Frontier) Append(leaf Hash) Frontier {
	top := len(f.Peaks)
	for range bits.TrailingZeros64(^f.Count) {
		top--
		leaf = merge(&f.Peaks[top], &leaf)
	}
	return Frontier{f.Count + 1, append(f.Peaks[:top], leaf)}
}

// Root returns the stream root (M8).
func (f Frontier) Root() Hash { return streamRoot(f.Count, f.Peaks) }

// mountain is where a leaf stands among a stream's peaks (M9).
type mountain struct {
	height int // d
	left   int // L, the number of peaks before it
	right  int // R, 1 if any peak follows it
}

func locate(position, count uint64) mountain {
	height := bits.Len64(position^count) - 1
	return mountain{height, bits.OnesCount64(count >> (height + 1)), int(min(count&(1<<height-1), 1))}
}

// Extension proves that a frontier is the beginning of a longer stream (M12).
// The zero value is the identity.
type Extension struct {
	LeafCount uint64
	Nodes     []Hash
}

// Apply returns the stream root that e implies for a well-formed frontier (M13).
func (e Extension) Apply(f Frontier) (Hash, error) {
	switch {
	case e.LeafCount > MaxLeafCount:
		return Hash{}, ErrLeafCountTooLarge
	case e.LeafCount != 0 && e.LeafCount <= f.Count:
		return Hash{}, ErrNotForward
	case len(e.Nodes) != extensionLen(f.Count, e.LeafCount):
		return Hash{}, ErrInvalidProof
	case e.LeafCount == 0:
		return f.Root(), nil
	case f.Count == 0:
		return streamRoot(e.LeafCount, e.Nodes), nil
	}
	last, nodes := f.Count-1, e.Nodes
	top := len(f.Peaks) - 1
	climbed := f.Peaks[top]
	for h, height := bits.TrailingZeros64(f.Count), locate(last, e.LeafCount).height; h < height; h++ {
		if last>>h&1 == 1 {
			top--
			climbed = merge(&f.Peaks[top], &climbed)
		} else {
			climbed, nodes = merge(&climbed, &nodes[0]), nodes[1:]
		}
	}
	return rootAround(e.LeafCount, f.Peaks[:top], climbed, nodes), nil
}

// extensionLen is the number of nodes that extend a stream of from leaves to a
// greater leafCount, or to 0 for the identity.
func extensionLen(from, leafCount uint64) int {
	if from == 0 || leafCount == 0 {
		return bits.OnesCount64(leafCount)
	}
	m := locate(from-1, leafCount)
	return m.height - bits.OnesCount64((from-1)&(1<<m.height-1)) + m.right
}

// rootAround is the root of a stream with one peak between two runs of others.
func rootAround(count uint64, left []Hash, peak Hash, right []Hash) Hash {
	var space peakSpace
	return streamRoot(count, append(append(append(space[:0], left...), peak), right...))
}

// Inclusion proves one leaf's place in a stream (M10).
type Inclusion struct {
	// MMRSize counts the stream's nodes, not its leaves.
	MMRSize uint64
	Items   []Hash
}

// MMRSize is the number of nodes over count leaves.
func MMRSize(count uint64) uint64 { return 2*count - uint64(bits.OnesCount64(count)) }

// LeafCount recovers the length of the stream (M11, steps 1 and 2).
func (p Inclusion) LeafCount() (uint64, error) {
	var count uint64
	rest := p.MMRSize
	for h := bits.Len64(rest) - 1; h >= 0; h-- {
		// At height 63 the shift wraps to 0, which still gives 2^64 - 1.
		if nodes := uint64(2)<<h - 1; rest >= nodes {
			rest -= nodes
			count |= 1 << h
		}
	}
	switch {
	case rest != 0:
		return 0, ErrInvalidProof
	case count > MaxLeafCount:
		return 0, ErrLeafCountTooLarge
	}
	return count, nil
}

// Apply returns the stream root that p implies for a leaf at position (M11).
func (p Inclusion) Apply(position uint64, leaf Hash) (Hash, error) {
	count, err := p.LeafCount()
	if err != nil {
		return Hash{}, err
	}
	if position >= count {
		return Hash{}, ErrPositionOutOfRange
	}
	m := locate(position, count)
	if len(p.Items) != m.left+m.height+m.right {
		return Hash{}, ErrInvalidProof
	}
	for h := range m.height {
		if sibling := &p.Items[m.left+h]; position>>h&1 == 1 {
			leaf = merge(sibling, &leaf)
		} else {
			leaf = merge(&leaf, sibling)
		}
	}
	return rootAround(count, p.Items[:m.left], leaf, p.Items[m.left+m.height:]), nil
}

// before returns the frontier that precedes the last of count leaves, from that
// leaf's valid proof. All its siblings lie to its left, so they are those peaks.
func (p Inclusion) before(count uint64) Frontier {
	peaks := slices.Clone(p.Items)
	slices.Reverse(peaks[locate(count-1, count).left:])
	return Frontier{count - 1, peaks}
}
