package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
)

// The multiplexer's framing (T10).
const (
	headerSize   = 8
	payloadMax   = 12_288
	responderBit = 1 << 15

	handshakeNumber = 0
	// Number is tx-submission's number among the mini-protocols.
	Number = 4
)

// framed is the size of a payload with the headers of its segments.
func framed(payload int) int { return payload + (payload+payloadMax-1)/payloadMax*headerSize }

// Segment is the multiplexer's unit of transfer.
type Segment struct {
	// Timestamp is the sender's monotonic clock in microseconds, modulo 2³².
	Timestamp uint32
	Responder bool
	Protocol  uint16
	Payload   []byte
}

// Append adds s to dst, as several segments if its payload is too long for one.
func (s Segment) Append(dst []byte) []byte {
	number := s.Protocol
	if s.Responder {
		number |= responderBit
	}
	for part := range slices.Chunk(s.Payload, payloadMax) {
		dst = binary.BigEndian.AppendUint32(dst, s.Timestamp)
		dst = binary.BigEndian.AppendUint16(dst, number)
		dst = binary.BigEndian.AppendUint16(dst, uint16(len(part)))
		dst = append(dst, part...)
	}
	return dst
}

// ReadSegment reads one segment and no more. It returns [io.EOF] only if r
// ended before the segment began.
func ReadSegment(r io.Reader) (Segment, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Segment{}, err
	}
	number, length := binary.BigEndian.Uint16(header[4:]), binary.BigEndian.Uint16(header[6:])
	if length == 0 {
		return Segment{}, errors.New("an empty segment")
	}
	s := Segment{binary.BigEndian.Uint32(header[:]), number&responderBit != 0, number &^ responderBit, make([]byte, length)}
	_, err := io.ReadFull(r, s.Payload)
	return s, cutShort(err)
}

// cutShort turns the end of a stream into an error, where more was due.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Codec is tx-submission over the multiplexer, as a [protocol.Codec].
type Codec struct{}

// Append implements [protocol.Codec]. Each message starts a segment.
func (Codec) Append(dst []byte, m protocol.Message, _ protocol.Conn, now protocol.Time) []byte {
	if raw, ok := m.(protocol.Raw); ok {
		return append(dst, raw...)
	}
	payload := m.(Message).AppendCBOR(make([]byte, 0, m.Size()))
	return Segment{uint32(now.Microseconds()), FromInbound(m), Number, payload}.Append(dst)
}

// NewDecoder implements [protocol.Codec]. Only the node knows the state of the
// protocol, so it is the node that calls [State.Check].
func (Codec) NewDecoder(r io.Reader, _ protocol.Conn) protocol.Decoder {
	return &decoder{r: r, responder: stream{responder: true}}
}

// decoder reassembles the two instances of a duplex connection, whose segments
// may interleave (T3).
type decoder struct {
	r                    io.Reader
	initiator, responder stream
	fromResponder        bool // the latest segment
}

func (d *decoder) Decode() (protocol.Message, error) {
	for {
		if m, err := d.latest().next(); m != nil || err != nil {
			return m, err
		}
		s, err := ReadSegment(d.r)
		switch {
		case err != nil && len(d.initiator.unread)+len(d.responder.unread) > 0:
			return nil, cutShort(err)
		case err != nil:
			return nil, err
		case s.Protocol != Number:
			return nil, fmt.Errorf("a segment of mini-protocol %d, not %d", s.Protocol, Number)
		}
		d.fromResponder = s.Responder
		d.latest().unread = append(d.latest().unread, s.Payload...)
	}
}

func (d *decoder) latest() *stream {
	if d.fromResponder {
		return &d.responder
	}
	return &d.initiator
}

// stream is what has arrived from one side of one instance.
type stream struct {
	unread    []byte
	responder bool
	rescanned int // bytes, of the first unread message
}

// rescanMax bounds the work on one message, which is parsed afresh as each segment
// arrives. The largest message in full segments takes a quarter of it.
const rescanMax = 1 << 30

// ErrFragmented is the error for a large message in very small segments.
var ErrFragmented = errors.New("a message is cut into too many segments")

// next returns the first unread message, or nil if it is not all there yet.
func (s *stream) next() (protocol.Message, error) {
	limit := ReplySizeMax
	if s.responder {
		limit = RequestSizeMax
	}
	m, rest, err := Parse(s.unread[:min(len(s.unread), limit)])
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && len(s.unread) > limit:
		return nil, ErrTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		if s.rescanned += len(s.unread); s.rescanned > rescanMax {
			return nil, ErrFragmented
		}
		return nil, nil
	case err != nil:
		return nil, err
	case FromInbound(m) != s.responder:
		return nil, fmt.Errorf("%s with the other side's direction bit", m.Name())
	}
	s.unread, s.rescanned = s.unread[min(len(s.unread), limit)-len(rest):], 0
	if len(s.unread) == 0 {
		s.unread = nil
	}
	return m, nil
}
