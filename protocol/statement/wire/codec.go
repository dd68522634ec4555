package wire

import (
	"cmp"
	"fmt"
	"io"

	"github.com/multiformats/go-multistream"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
)

// Role is the byte of a handshake (G12).
type Role uint8

// The roles. The first three are bits, and may be combined.
const (
	Full      Role = 1
	Light     Role = 2
	Authority Role = 4
	// Unknown stands for a handshake that is not one valid byte.
	Unknown Role = 0xff
)

// Valid says whether a handshake may be this byte.
func (r Role) Valid() bool { return r <= Full|Light|Authority }

// Light says whether a peer with this role is a light client.
func (r Role) Light() bool { return r&(Full|Authority) == 0 }

const maxHandshake = 1024 // G11

// Codec implements [protocol.Codec] for one chain.
type Codec struct {
	Genesis protocol.Hash
	ForkID  string
	// Limit is the largest payload, by default [DefaultLimit].
	Limit int
}

// Name returns the protocol name of a version (G9).
func (c Codec) Name(v Version) string {
	if c.ForkID != "" {
		return fmt.Sprintf("/%x/%s/statement/%d", c.Genesis, c.ForkID, v)
	}
	return fmt.Sprintf("/%x/statement/%d", c.Genesis, v)
}

// Handshake opens the dialler's substream and then the other's (G10). Upstream
// multiplexes the two; here they are the two directions of rw.
func (c Codec) Handshake(rw io.ReadWriter, local protocol.Hello, dialler bool) (remote protocol.Hello, err error) {
	s := substream{ReadWriter: rw, role: Role(local.Role), versions: map[string]Version{}}
	for v := Version(local.Version); v >= V1; v-- {
		s.names, s.versions[c.Name(v)] = append(s.names, c.Name(v)), v
	}
	first, second := s.open, s.accept
	if !dialler {
		first, second = second, first
	}
	if _, err = first(); err == nil {
		remote, err = second()
	}
	if err != nil {
		return protocol.Hello{}, fmt.Errorf("statement handshake: %w", err)
	}
	return remote, nil
}

// HandshakeRoundTrips implements [protocol.Codec]. Each substream takes two, but
// the second begins as the first is answered, and the last answer need not
// arrive before its sender may send.
func (Codec) HandshakeRoundTrips() int { return 3 }

type substream struct {
	io.ReadWriter
	role     Role
	names    []string // best first
	versions map[string]Version
}

// Close leaves closing to the host, which does so on any error.
func (substream) Close() error { return nil }

func (s substream) open() (protocol.Hello, error) {
	name, err := multistream.SelectOneOf(s.names, s)
	if err == nil {
		err = s.greet()
	}
	if err != nil {
		return protocol.Hello{}, err
	}
	return s.readHello(name)
}

func (s substream) accept() (protocol.Hello, error) {
	muxer := multistream.NewMultistreamMuxer[string]()
	for _, name := range s.names {
		muxer.AddHandler(name, nil)
	}
	name, _, err := muxer.Negotiate(s)
	if err != nil {
		return protocol.Hello{}, err
	}
	hello, err := s.readHello(name)
	if err != nil {
		return protocol.Hello{}, err
	}
	return hello, s.greet()
}

func (s substream) greet() error {
	_, err := s.Write(scale.AppendFrame(nil, []byte{byte(s.role)}))
	return err
}

func (s substream) readHello(name string) (protocol.Hello, error) {
	handshake, err := scale.ReadFrame(s, maxHandshake)
	role := Unknown
	if len(handshake) == 1 && Role(handshake[0]).Valid() {
		role = Role(handshake[0])
	}
	return protocol.Hello{Version: uint16(s.versions[name]), Role: uint8(role)}, err
}

// Append implements [protocol.Codec] (G11).
func (Codec) Append(dst []byte, m protocol.Message, _ protocol.Conn, _ protocol.Time) []byte {
	if raw, ok := m.(protocol.Raw); ok {
		return append(dst, raw...)
	}
	n := m.(Notification)
	return n.AppendPayload(scale.AppendFrameHeader(dst, n.PayloadLen()))
}

// NewDecoder implements [protocol.Codec].
func (c Codec) NewDecoder(r io.Reader, conn protocol.Conn) protocol.Decoder {
	limit := cmp.Or(c.Limit, DefaultLimit)
	return &decoder{r, limit, Parser{VersionOf(conn), MaxBatch(limit), Role(conn.Local.Role).Light()}}
}

type decoder struct {
	stream io.Reader
	limit  int
	parser Parser
}

func (d *decoder) Decode() (protocol.Message, error) {
	payload, err := scale.ReadFrame(d.stream, d.limit)
	if err != nil {
		return nil, err
	}
	return d.parser.Parse(payload), nil
}
