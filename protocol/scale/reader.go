package scale

import (
	"encoding/binary"
	"errors"
	"math"
)

// The ways in which a [Reader] fails by itself.
var (
	ErrTruncated  = errors.New("input ends early")
	ErrNotMinimal = errors.New("integer is longer than necessary")
	ErrTooLarge   = errors.New("integer or count is past its bound")
	ErrBadFlag    = errors.New("flag byte is neither 0 nor 1")
	ErrTrailing   = errors.New("bytes follow the end of the value")
)

// Reader takes values from the front of untrusted bytes. Its first failure
// sticks, and every later read gives a zero value, so a decoder can check once,
// at its end. It never allocates: the slices it returns are parts of the input.
type Reader struct {
	rest []byte
	err  error
}

// NewReader returns a reader of b.
func NewReader(b []byte) *Reader { return &Reader{rest: b} }

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// Fail records err, unless the reader has failed already.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.rest, r.err = nil, err
	}
}

// Finish is [Reader.Err] for a value that must take up the whole input.
func (r *Reader) Finish() error {
	if len(r.rest) > 0 {
		r.Fail(ErrTrailing)
	}
	return r.err
}

// Len counts the unread bytes. It is 0 after a failure.
func (r *Reader) Len() int { return len(r.rest) }

// Take returns the next n bytes, or nil on failure.
func (r *Reader) Take(n int) []byte {
	if uint(n) > uint(len(r.rest)) {
		r.Fail(ErrTruncated)
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

// Fill copies the next len(dst) bytes to dst, or leaves it alone on failure.
func (r *Reader) Fill(dst []byte) { copy(dst, r.Take(len(dst))) }

// U8 reads one byte.
func (r *Reader) U8() uint8 { return uint8(r.fixed(1)) }

// U32 reads four bytes, little-endian.
func (r *Reader) U32() uint32 { return uint32(r.fixed(4)) }

// U64 reads eight bytes, little-endian.
func (r *Reader) U64() uint64 { return r.fixed(8) }

func (r *Reader) fixed(width int) uint64 {
	var wide [8]byte
	r.Fill(wide[:width])
	return binary.LittleEndian.Uint64(wide[:])
}

// Bool reads a boolean, or the first byte of an option.
func (r *Reader) Bool() bool {
	flag := r.U8()
	if flag > 1 {
		r.Fail(ErrBadFlag)
	}
	return flag == 1
}

// Compact reads a compact integer of up to 64 bits, in its shortest form.
func (r *Reader) Compact() uint64 {
	before := r.Len()
	first := uint64(r.U8())
	v := first >> 2
	switch first & 3 {
	case 1:
		v |= r.fixed(1) << 6
	case 2:
		v |= r.fixed(3) << 6
	case 3:
		if v > 4 {
			r.Fail(ErrTooLarge)
			return 0
		}
		v = r.fixed(int(v) + 4)
	}
	if before-r.Len() != CompactLen(v) {
		r.Fail(ErrNotMinimal)
	}
	if r.err != nil {
		return 0
	}
	return v
}

// Compact32 reads a compact integer of up to 32 bits.
func (r *Reader) Compact32() uint32 {
	v := r.Compact()
	if v > math.MaxUint32 {
		r.Fail(ErrTooLarge)
		return 0
	}
	return uint32(v)
}

// Count reads the length of a list of at most limit elements, none shorter than
// elementLen bytes. A count that the unread input cannot hold fails here, so it
// is safe to allocate by.
func (r *Reader) Count(limit, elementLen int) int {
	n := int64(r.Compact32())
	switch {
	case n > int64(limit):
		r.Fail(ErrTooLarge)
	case n*int64(elementLen) > int64(r.Len()):
		r.Fail(ErrTruncated)
	default:
		return int(n)
	}
	return 0
}

// Bytes reads a compact length and that many bytes.
func (r *Reader) Bytes() []byte { return r.Take(r.Count(math.MaxInt, 1)) }
