package affinity

import (
	"encoding/binary"
	"math/bits"

	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// hasher is the state of SipHash-1-3 (G45). Go's libraries offer only 2-4.
type hasher struct{ a, b, c, d uint64 }

// newHasher returns the state after the first word, which is the same for every
// topic: its length.
func newHasher(seed Seed) hasher {
	k0, k1 := binary.LittleEndian.Uint64(seed[:]), binary.LittleEndian.Uint64(seed[8:])
	const length = uint64(len(record.Topic{}))
	a, b, c, d := round(k0^0x736f6d6570736575, k1^0x646f72616e646f6d, k0^0x6c7967656e657261, k1^0x7465646279746573^length)
	return hasher{a ^ length, b, c, d}
}

func (h *hasher) sum(t *record.Topic) uint64 {
	const last = 40 << 56
	a, b, c, d := h.a, h.b, h.c, h.d
	for i := 0; i < len(t); i += 8 {
		word := binary.LittleEndian.Uint64(t[i:])
		a, b, c, d = round(a, b, c, d^word)
		a ^= word
	}
	a, b, c, d = round(a, b, c, d^last)
	a, b, c, d = round(a^last, b, c^0xff, d)
	a, b, c, d = round(round(a, b, c, d))
	return a ^ b ^ c ^ d
}

// round is written so that the compiler can inline it.
func round(a, b, c, d uint64) (_, _, _, _ uint64) {
	a += b
	c += d
	b = bits.RotateLeft64(b, 13) ^ a
	d = bits.RotateLeft64(d, 16) ^ c
	a = bits.RotateLeft64(a, 32) + d
	c += b
	return a, bits.RotateLeft64(b, 17) ^ c, bits.RotateLeft64(c, 32), bits.RotateLeft64(d, 21) ^ a
}
