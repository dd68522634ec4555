// Package scale is the part of Polkadot's wire format that statement gossip and
// speculative messaging share: SCALE's compact integers (G1, M17), a reader for
// untrusted bytes, and the length-prefixed frames that carry them (G11).
//
// Fixed-width integers are little-endian: write them with encoding/binary.
package scale

import (
	"encoding/binary"
	"math/bits"
)

// CompactLen is the number of bytes that [AppendCompact] writes for v.
func CompactLen(v uint64) int {
	switch {
	case v < 1<<6:
		return 1
	case v < 1<<14:
		return 2
	case v < 1<<30:
		return 4
	default:
		return 1 + (bits.Len64(v)+7)/8
	}
}

// AppendCompact adds the shortest compact form of v to dst.
func AppendCompact(dst []byte, v uint64) []byte {
	switch n := CompactLen(v); n {
	case 1:
		return append(dst, byte(v<<2))
	case 2:
		return binary.LittleEndian.AppendUint16(dst, uint16(v<<2|1))
	case 4:
		return binary.LittleEndian.AppendUint32(dst, uint32(v<<2|2))
	default:
		var wide [8]byte
		binary.LittleEndian.PutUint64(wide[:], v)
		return append(append(dst, byte(n-5)<<2|3), wide[:n-1]...)
	}
}

// BytesLen is the number of bytes that [AppendBytes] writes for n bytes.
func BytesLen(n int) int { return CompactLen(uint64(n)) + n }

// AppendBytes adds b to dst, behind its compact length.
func AppendBytes(dst, b []byte) []byte {
	return append(AppendCompact(dst, uint64(len(b))), b...)
}
