package specmsg

import (
	"encoding/binary"
	"hash"
	"sync"

	"golang.org/x/crypto/blake2b"
)

// Hash is a BLAKE2b digest of 32 bytes (M2).
type Hash [hashLen]byte

const hashLen = blake2b.Size256

// The byte that opens each kind of preimage (M2).
const (
	tagLeaf = iota + 1
	tagInner
	tagBag
	tagStreamRoot
	tagTrieLeaf
	tagTrieBranch
)

const leafPrefixLen = 2

// LeafHash is the hash of a payload as a leaf (M5).
func LeafHash(version uint8, payload []byte) Hash {
	if len(payload) <= 2*blake2b.BlockSize-leafPrefixLen {
		preimage := [2 * blake2b.BlockSize]byte{tagLeaf, version}
		return blake2b.Sum256(preimage[:leafPrefixLen+copy(preimage[leafPrefixLen:], payload)])
	}
	long := longLeaves.Get().(*longLeaf)
	defer longLeaves.Put(long)
	long.state.Reset()
	long.state.Write(append(long.scratch[:0], tagLeaf, version))
	long.state.Write(payload)
	return Hash(long.state.Sum(long.scratch[:0]))
}

// longLeaf hashes a payload that is not worth copying behind its prefix.
type longLeaf struct {
	state   hash.Hash
	scratch Hash
}

var longLeaves = sync.Pool{New: func() any {
	state, _ := blake2b.New256(nil) // only a key can make it fail
	return &longLeaf{state: state}
}}

func hashPair(tag byte, first, second *Hash) Hash {
	preimage := [1 + 2*hashLen]byte{tag}
	copy(preimage[1:], first[:])
	copy(preimage[1+hashLen:], second[:])
	return blake2b.Sum256(preimage[:])
}

// merge joins two subtrees of one height (M5).
func merge(left, right *Hash) Hash { return hashPair(tagInner, left, right) }

// bag folds peaks from the right, the accumulator first in each preimage (M7).
func bag(peaks []Hash) Hash {
	if len(peaks) == 0 {
		return Hash{}
	}
	sum := peaks[len(peaks)-1]
	for i := len(peaks) - 2; i >= 0; i-- {
		sum = hashPair(tagBag, &sum, &peaks[i])
	}
	return sum
}

// streamRoot binds peaks to their leaf count (M8).
func streamRoot(count uint64, peaks []Hash) Hash {
	preimage := [1 + 8 + hashLen]byte{tagStreamRoot}
	binary.LittleEndian.PutUint64(preimage[1:], count)
	bagged := bag(peaks)
	copy(preimage[1+8:], bagged[:])
	return blake2b.Sum256(preimage[:])
}

// hashTrieLeaf is the hash of a single entry (M14).
func hashTrieLeaf(id StreamID, root Hash) Hash {
	preimage := [1 + streamIDLen + hashLen]byte{tagTrieLeaf}
	binary.BigEndian.PutUint64(preimage[1:], uint64(id))
	copy(preimage[1+streamIDLen:], root[:])
	return blake2b.Sum256(preimage[:])
}

// hashTrieBranch is the hash of entries whose keys first disagree at bit (M14).
func hashTrieBranch(bit uint8, zero, one *Hash) Hash {
	preimage := [2 + 2*hashLen]byte{tagTrieBranch, bit}
	copy(preimage[2:], zero[:])
	copy(preimage[2+hashLen:], one[:])
	return blake2b.Sum256(preimage[:])
}

// leafBlocks counts the BLAKE2b blocks in a leaf's preimage. Every other
// preimage fits in one.
func leafBlocks(payload []byte) int {
	return (leafPrefixLen + len(payload) + blake2b.BlockSize - 1) / blake2b.BlockSize
}
