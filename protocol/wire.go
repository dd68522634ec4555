package protocol

import (
	"io"
	"time"
)

// Message is what crosses a stream. A host may hand the sender's own value to
// the receiver, on another goroutine, so it must not change once sent.
type Message interface {
	// Size is the exact number of bytes that the codec writes, framing included.
	Size() int
}

// Raw is a message that is already encoded and framed. It is written as it is,
// and the receiver gets whatever its decoder makes of it.
type Raw []byte

// Size implements [Message].
func (r Raw) Size() int { return len(r) }

// Hello is what an end says of itself in the handshake. The protocol gives the
// fields their meaning.
type Hello struct {
	Version uint16
	Role    uint8
}

// Conn describes an open stream from one end.
type Conn struct {
	Local, Remote Hello
	// Dialled says that this end chose the peer, and Accepted that the peer
	// chose this end. If both, a one-way protocol runs in both directions (T3).
	Dialled, Accepted bool
	// Age is how long the stream had been open when the node was given it.
	Age time.Duration
}

// Codec is a protocol's form on the wire. It holds no state of its own and is
// safe for concurrent use.
//
// A host may skip the codec, so a limit that an honest peer's messages can
// break must be enforced by the node as well.
type Codec interface {
	// Handshake exchanges hellos over a new connection.
	Handshake(rw io.ReadWriter, local Hello, dialler bool) (remote Hello, err error)
	// HandshakeRoundTrips is what opening a stream costs on top of TCP's own.
	HandshakeRoundTrips() int
	// Append adds the m.Size() bytes of m, sent over c at the given time, to dst.
	Append(dst []byte, m Message, c Conn, now Time) []byte
	// NewDecoder reads the messages that arrive over c.
	NewDecoder(r io.Reader, c Conn) Decoder
}

// Decoder reads one direction of one stream.
type Decoder interface {
	// Decode returns the next message, or io.EOF if the stream ended between
	// messages. Any error closes the stream, so a fault that the protocol
	// survives (G22) must come back as a message.
	Decode() (Message, error)
}
