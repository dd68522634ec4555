package flood

import (
	"encoding/binary"
	"errors"
	"io"

	"golang.org/x/crypto/blake2b"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
)

const (
	// MaxDataLen is the most data that a message holds.
	MaxDataLen = 64 << 20
	// nonceLen bytes tell apart messages whose data is the same.
	nonceLen = 8
)

// Message is some data. On the wire it is a frame of a nonce and the data, and it
// is known by the BLAKE2b hash of the two.
type Message struct {
	id      *protocol.ID
	nonce   uint64
	dataLen int
	data    []byte // nil if it is all zeros
}

// NewMessage returns a message with the given nonce and data, which it keeps.
func NewMessage(nonce uint64, data []byte) *Message {
	m := &Message{nonce: nonce, dataLen: len(data), data: data}
	m.id = protocol.NewID(m.hash())
	return m
}

// Blank returns a message of so many zero bytes, which are not held in memory.
// identify makes its id.
func Blank(nonce uint64, dataLen int, identify func(hash func() protocol.Hash) *protocol.ID) *Message {
	m := &Message{nonce: nonce, dataLen: dataLen}
	m.id = identify(m.hash)
	return m
}

// Nonce returns the number that the publisher gave the message.
func (m *Message) Nonce() uint64 { return m.nonce }

// Data returns what the message carries.
func (m *Message) Data() []byte {
	if m.data == nil {
		return make([]byte, m.dataLen)
	}
	return m.data
}

func (m *Message) appendBody(dst []byte) []byte {
	return append(binary.LittleEndian.AppendUint64(dst, m.nonce), m.Data()...)
}

func (m *Message) hash() protocol.Hash { return blake2b.Sum256(m.appendBody(nil)) }

// Size implements [protocol.Message].
func (m *Message) Size() int { return scale.FrameLen(nonceLen + m.dataLen) }

// Codec is flood's form on the wire. Its peers have nothing to agree on.
type Codec struct{}

// Handshake implements [protocol.Codec].
func (Codec) Handshake(io.ReadWriter, protocol.Hello, bool) (protocol.Hello, error) {
	return protocol.Hello{}, nil
}

// HandshakeRoundTrips implements [protocol.Codec].
func (Codec) HandshakeRoundTrips() int { return 0 }

// Append implements [protocol.Codec].
func (Codec) Append(dst []byte, m protocol.Message, _ protocol.Conn, _ protocol.Time) []byte {
	message := m.(*Message)
	return message.appendBody(scale.AppendFrameHeader(dst, nonceLen+message.dataLen))
}

// NewDecoder implements [protocol.Codec].
func (Codec) NewDecoder(r io.Reader, _ protocol.Conn) protocol.Decoder { return decoder{r} }

type decoder struct{ r io.Reader }

func (d decoder) Decode() (protocol.Message, error) {
	body, err := scale.ReadFrame(d.r, nonceLen+MaxDataLen)
	if err != nil {
		return nil, err
	}
	if len(body) < nonceLen {
		return nil, errors.New("flood: a frame is too short for its nonce")
	}
	return NewMessage(binary.LittleEndian.Uint64(body), body[nonceLen:]), nil
}
