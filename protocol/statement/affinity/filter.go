// Package affinity is the bloom filter by which a peer says which topics it
// wants (G44 to G47, G50).
package affinity

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// The limits of G44.
const (
	MaxWords  = 131_072
	MaxHashes = 64
)

// ErrShape is a filter with no words, or with a number of hashes out of range.
var ErrShape = errors.New("a filter needs at least one word, and 1 to 64 hashes")

// Seed keys a filter's hash.
type Seed [16]byte

// Filter is a set of topics, with false positives. The library holds and tests
// the bits, but its hash is not upstream's, so the positions are computed here.
// A filter is immutable, and safe for concurrent use.
type Filter struct {
	seed     Seed
	hasher   hasher
	bloom    *bloom.BloomFilter
	selected atomic.Pointer[selection]
}

// New returns a filter of the given shape that contains the topics.
func New(seed Seed, words, hashes int, topics []record.Topic) *Filter {
	f := fromWords(seed, make([]uint64, words), hashes)
	for i := range topics {
		for _, position := range f.appendPositions(make([]uint64, 0, MaxHashes), &topics[i]) {
			f.bloom.BitSet().Set(uint(position))
		}
	}
	return f
}

func fromWords(seed Seed, words []uint64, hashes int) *Filter {
	return &Filter{seed: seed, hasher: newHasher(seed), bloom: bloom.FromWithM(words, uint(64*len(words)), uint(hashes))}
}

// Of returns a filter of the topics, sized for a false-positive rate by [Shape]
// as far as the format allows.
func Of(seed Seed, topics []record.Topic, rate float64) *Filter {
	words, hashes := Shape(len(topics), rate)
	return New(seed, min(words, MaxWords), min(hashes, MaxHashes), topics)
}

// MatchAll returns the conventional filter that contains every topic (G49).
func MatchAll() *Filter {
	return fromWords(Seed{}, slices.Repeat([]uint64{math.MaxUint64}, 16), 1)
}

// Seed returns the seed.
func (f *Filter) Seed() Seed { return f.seed }

// Hashes is the number of positions that a topic has.
func (f *Filter) Hashes() int { return int(f.bloom.K()) }

// Words returns the bits, which must not be changed.
func (f *Filter) Words() []uint64 { return f.bloom.BitSet().Words() }

// Hash is h₀ of G45.
func (f *Filter) Hash(t *record.Topic) uint64 { return f.hasher.sum(t) }

// probe yields a topic's positions in turn (G46).
type probe struct{ hash, step, bits uint64 }

func (f *Filter) probe(t *record.Topic) probe {
	h := f.Hash(t)
	return probe{h, h * 0x517cc1b727220a95, uint64(f.bloom.Cap())}
}

func (p *probe) next() uint64 {
	position, _ := bits.Mul64(p.hash, p.bits)
	p.hash = bits.RotateLeft64(p.hash, 5) + p.step
	return position
}

// Positions returns the bits that stand for a topic.
func (f *Filter) Positions(t *record.Topic) []uint64 {
	return f.appendPositions(nil, t)
}

func (f *Filter) appendPositions(dst []uint64, t *record.Topic) []uint64 {
	p := f.probe(t)
	for range f.Hashes() {
		dst = append(dst, p.next())
	}
	return dst
}

// Contains says whether all of a topic's positions are set.
func (f *Filter) Contains(t *record.Topic) bool {
	// Nearly every topic is absent, and a few positions show it. Half the bits are
	// set, so they are read without a branch that would often be mispredicted.
	const glance = 7
	p, words, all := f.probe(t), f.Words(), uint64(1)
	for range min(f.Hashes(), glance) {
		position := p.next()
		all &= words[position/64] >> (position % 64)
	}
	return all != 0 && f.bloom.TestLocations(f.appendPositions(make([]uint64, 0, MaxHashes), t))
}

// Matches says whether a statement with these topics passes (G47).
func (f *Filter) Matches(topics []record.Topic) bool {
	for i := range topics {
		if f.Contains(&topics[i]) {
			return true
		}
	}
	return len(topics) == 0
}

// selection is an answer of [Filter.Select].
type selection struct {
	lists   [][]record.Topic
	matched []int
}

// Select returns the indices of the lists of topics that match. It remembers its
// last answer, for callers that share both the filter and the lists, so neither
// the lists nor the answer may be changed.
func (f *Filter) Select(lists [][]record.Topic) []int {
	if len(lists) == 0 {
		return nil
	}
	if last := f.selected.Load(); last != nil && len(last.lists) == len(lists) && &last.lists[0] == &lists[0] {
		return last.matched
	}
	s := &selection{lists: lists}
	for i, topics := range lists {
		if f.Matches(topics) {
			s.matched = append(s.matched, i)
		}
	}
	f.selected.Store(s)
	return s.matched
}

// Size is the length of the encoding.
func (f *Filter) Size() int {
	words := len(f.Words())
	return len(f.seed) + 4 + scale.CompactLen(uint64(words)) + 8*words
}

// Append adds the encoding to dst (G44).
func (f *Filter) Append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(append(dst, f.seed[:]...), uint32(f.Hashes()))
	dst = scale.AppendCompact(dst, uint64(len(f.Words())))
	for _, word := range f.Words() {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst
}

// Read decodes the filter at the front of r, or fails r and returns nil.
func Read(r *scale.Reader) *Filter {
	var seed Seed
	r.Fill(seed[:])
	hashes := r.U32()
	words := make([]uint64, r.Count(MaxWords, 8))
	if len(words) == 0 || hashes == 0 || hashes > MaxHashes {
		r.Fail(ErrShape)
		return nil
	}
	for i := range words {
		words[i] = r.U64()
	}
	return fromWords(seed, words, int(hashes))
}
