package scale

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
)

// ErrFrameTooLarge is returned for a frame that declares more than its limit.
var ErrFrameTooLarge = errors.New("frame is too large")

// firstRead is the most that a frame's length alone makes a reader allocate.
const firstRead = 4096

// FrameLen is the size of a frame around n bytes: an unsigned LEB128 length,
// then the bytes.
func FrameLen(n int) int { return (bits.Len(uint(n)|1)+6)/7 + n }

// AppendFrameHeader opens a frame. The caller appends its n bytes.
func AppendFrameHeader(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendFrame adds payload to dst as one frame.
func AppendFrame(dst, payload []byte) []byte {
	return append(AppendFrameHeader(dst, len(payload)), payload...)
}

// ReadFrame returns the payload of the next frame, in a slice of its own, or
// io.EOF if r ends between frames. It reads nothing past the frame, so it suits
// a handshake, and it allocates in step with the bytes that really arrive.
func ReadFrame(r io.Reader, limit int) ([]byte, error) {
	declared, err := binary.ReadUvarint(byteReader{r})
	if err != nil {
		return nil, err
	}
	if declared > uint64(limit) {
		return nil, fmt.Errorf("%w: %d bytes, over the limit of %d", ErrFrameTooLarge, declared, limit)
	}
	payload := []byte{}
	for have := 0; have < int(declared); have = len(payload) {
		step := min(int(declared)-have, max(3*have, firstRead))
		payload = slices.Grow(payload, step)[:have+step]
		if _, err := io.ReadFull(r, payload[have:]); errors.Is(err, io.EOF) {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
	}
	return payload, nil
}

// byteReader reads single bytes without buffering ahead.
type byteReader struct{ io.Reader }

func (r byteReader) ReadByte() (byte, error) {
	var one [1]byte
	_, err := io.ReadFull(r.Reader, one[:])
	return one[0], err
}
