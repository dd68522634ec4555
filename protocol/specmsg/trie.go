package specmsg

import "math/bits"

// TrieStep is one branch above a stream's entry in the StreamsRoot (M15).
type TrieStep struct {
	Bit     uint8
	Sibling Hash
}

// TrieProof lists the branches above an entry, the deepest first.
type TrieProof []TrieStep

// keyBits is the length of a key, and so below every legal split bit.
const keyBits = 8 * streamIDLen

// Apply returns the StreamsRoot that p implies for a stream and its root (M16).
func (p TrieProof) Apply(id StreamID, root Hash) (Hash, error) {
	running, above := hashTrieLeaf(id, root), uint8(keyBits)
	for i := range p {
		step := &p[i]
		if step.Bit >= above {
			return Hash{}, ErrTreeProof
		}
		if above = step.Bit; id.bit(step.Bit) == 0 {
			running = hashTrieBranch(step.Bit, &running, &step.Sibling)
		} else {
			running = hashTrieBranch(step.Bit, &step.Sibling, &running)
		}
	}
	return running, nil
}

// trie is a node of the trie of M14, nil if there are no entries. It never
// changes: an update copies one path and shares the rest, which is what makes
// every past root cheap to keep.
type trie struct {
	hash  Hash
	key   StreamID // of any entry below; all agree with it before bit
	bit   uint8    // keyBits in a leaf
	sides [2]*trie
	view  *stream // in a leaf
}

func trieLeaf(id StreamID, root Hash, view *stream) *trie {
	return &trie{hash: hashTrieLeaf(id, root), key: id, bit: keyBits, view: view}
}

// with returns the trie in which leaf is the entry for its key.
func (t *trie) with(leaf *trie) *trie {
	if t == nil || t.bit == keyBits && t.key == leaf.key {
		return leaf
	}
	bit := min(t.bit, uint8(bits.LeadingZeros64(uint64(t.key^leaf.key))))
	sides, side := t.sides, leaf.key.bit(bit)
	if bit < t.bit {
		sides[side], sides[1-side] = nil, t
	}
	sides[side] = sides[side].with(leaf)
	return &trie{hash: hashTrieBranch(bit, &sides[0].hash, &sides[1].hash), key: t.key, bit: bit, sides: sides}
}

// find returns id's leaf, or nil, and the number of branches above it.
func (t *trie) find(id StreamID) (leaf *trie, depth int) {
	for ; t != nil && t.bit < keyBits; depth++ {
		t = t.sides[id.bit(t.bit)]
	}
	if t == nil || t.key != id {
		return nil, 0
	}
	return t, depth
}

// prove returns the proof of an entry that find placed at depth (M15).
func (t *trie) prove(id StreamID, depth int) TrieProof {
	proof := make(TrieProof, depth)
	for i := depth - 1; i >= 0; i-- {
		side := id.bit(t.bit)
		proof[i], t = TrieStep{t.bit, t.sides[1-side].hash}, t.sides[side]
	}
	return proof
}
