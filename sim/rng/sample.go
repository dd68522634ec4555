package rng

import (
	"math"
	"math/bits"
)

// fractionBits is the precision of this file's fixed-point logarithms.
const fractionBits = 56

// negLog2 returns −log₂(x / 2⁶⁴) in fixed point, for x > 0, one bit a squaring.
func negLog2(x uint64) uint64 {
	zeros := bits.LeadingZeros64(x)
	mantissa := x << zeros // in [1, 2), with 63 bits of fraction
	var fraction uint64
	for range fractionBits {
		high, low := bits.Mul64(mantissa, mantissa)
		carry := high >> 63
		fraction = fraction<<1 | carry
		mantissa = high<<(1-carry) | low>>63&(1-carry)
	}
	return uint64(zeros+1)<<fractionBits - fraction
}

// Exponential returns a waiting time with the given mean, at most MaxInt64.
func (s *Stream) Exponential[T ~int64](mean T) T {
	const ln2 = 0xb17217f7d1cf79ab // times 2⁶⁴
	unit, _ := bits.Mul64(negLog2(s.Uint64()|1), ln2)
	high, low := bits.Mul64(unit, uint64(mean))
	if high >= 1<<(fractionBits-1) {
		return math.MaxInt64
	}
	return T(high<<(64-fractionBits) | low>>fractionBits)
}
