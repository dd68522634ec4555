// Package rng gives every purpose and entity a random stream of its own, keyed
// from the seed, so that one new draw disturbs nothing else.
//
// Everything is integer arithmetic, and so the same on every processor.
package rng

import "math/bits"

const golden = 0x9e3779b97f4a7c15

// Stream is a SplitMix64 generator. It is one word, so it can be embedded.
type Stream struct{ state uint64 }

// New returns the stream for a purpose, such as "dial", and an entity.
func New(seed uint64, purpose string, entity ...uint64) Stream {
	s := Stream{Mix(seed + golden)}
	for i := range len(purpose) {
		s = s.Fork(uint64(purpose[i]))
	}
	s = s.Fork(uint64(len(purpose)))
	for _, e := range entity {
		s = s.Fork(e)
	}
	return s
}

// Fork returns an independent stream for an entity, without advancing s.
func (s Stream) Fork(entity uint64) Stream { return Stream{Mix(s.state ^ Mix(entity+golden))} }

// Mix scrambles z, one to one.
func Mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uint64 returns 64 uniform bits.
func (s *Stream) Uint64() uint64 {
	s.state += golden
	return Mix(s.state)
}

// Below returns a number in [0, n), biased by at most n in 2⁶⁴.
func (s *Stream) Below(n uint64) uint64 {
	high, _ := bits.Mul64(s.Uint64(), n)
	return high
}

// Intn returns a number in [0, n).
func (s *Stream) Intn(n int) int { return int(s.Below(uint64(n))) }

// Between returns a number from low to high, both included.
func (s *Stream) Between[T ~int | ~int64](low, high T) T {
	return low + T(s.Below(uint64(high-low)+1))
}

// Chance is true with a probability of the given billionths.
func (s *Stream) Chance(billionths int64) bool { return int64(s.Below(1e9)) < billionths }

// Shuffle puts items in a uniformly random order.
func (s *Stream) Shuffle[T any](items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.Intn(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// Fill overwrites b with random bytes.
func (s *Stream) Fill(b []byte) {
	var word uint64
	for i := range b {
		if i%8 == 0 {
			word = s.Uint64()
		}
		b[i], word = byte(word), word>>8
	}
}
