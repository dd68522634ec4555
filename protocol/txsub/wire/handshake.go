package wire

import (
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Version is the node-to-node version that a [protocol.Hello] should give.
const Version = 14

// The roles of a [protocol.Hello], which upstream calls diffusion modes.
const (
	InitiatorAndResponder = 0
	InitiatorOnly         = 1
)

const mainnetMagic = 764_824_073

// The tags of the handshake's messages, and of its reasons to refuse.
const (
	tagPropose = 0
	tagAccept  = 1
	tagRefuse  = 2

	reasonVersionMismatch = 0
	reasonRefused         = 2
)

type versionData struct {
	_             struct{} `cbor:",toarray"`
	Magic         uint32
	InitiatorOnly bool
	PeerSharing   uint8
	Query         bool
}

type proposal struct {
	_        struct{} `cbor:",toarray"`
	Tag      uint8
	Versions map[uint16]cbor.RawMessage // other versions may have other data
}

type acceptance struct {
	_       struct{} `cbor:",toarray"`
	Tag     uint8
	Version uint16
	Data    versionData
}

type refusal struct {
	_      struct{} `cbor:",toarray"`
	Tag    uint8
	Reason []any // its fields depend on the first
}

func dataOf(h protocol.Hello) versionData {
	return versionData{Magic: mainnetMagic, InitiatorOnly: h.Role == InitiatorOnly}
}

func (d versionData) hello(version uint16) protocol.Hello {
	if d.InitiatorOnly {
		return protocol.Hello{Version: version, Role: InitiatorOnly}
	}
	return protocol.Hello{Version: version, Role: InitiatorAndResponder}
}

// HandshakeRoundTrips implements [protocol.Codec].
func (Codec) HandshakeRoundTrips() int { return 1 }

// Handshake implements [protocol.Codec] with mini-protocol 0: the dialler
// proposes its version, and the other end accepts or refuses it.
func (Codec) Handshake(rw io.ReadWriter, local protocol.Hello, dialler bool) (protocol.Hello, error) {
	if dialler {
		return propose(rw, local)
	}
	return accept(rw, local)
}

func propose(rw io.ReadWriter, local protocol.Hello) (protocol.Hello, error) {
	data, err := cbor.Marshal(dataOf(local))
	if err != nil {
		return protocol.Hello{}, err
	}
	if err := say(rw, false, proposal{Tag: tagPropose, Versions: map[uint16]cbor.RawMessage{local.Version: data}}); err != nil {
		return protocol.Hello{}, err
	}
	answer, err := hear(rw, true)
	if err != nil {
		return protocol.Hello{}, err
	}
	var a acceptance
	if decoding.Unmarshal(answer, &a) != nil || a.Tag != tagAccept || a.Version != local.Version || a.Data.Magic != mainnetMagic {
		return protocol.Hello{}, fmt.Errorf("handshake: the peer did not accept version %d", local.Version)
	}
	return a.Data.hello(a.Version), nil
}

func accept(rw io.ReadWriter, local protocol.Hello) (protocol.Hello, error) {
	question, err := hear(rw, false)
	if err != nil {
		return protocol.Hello{}, err
	}
	var p proposal
	if decoding.Unmarshal(question, &p) != nil || p.Tag != tagPropose {
		return protocol.Hello{}, errors.New("handshake: expected a proposal of versions")
	}
	offered, ok := p.Versions[local.Version]
	if !ok {
		return refuse(rw, fmt.Sprintf("version %d was not proposed", local.Version), reasonVersionMismatch, []uint16{local.Version})
	}
	var remote versionData
	if decoding.Unmarshal(offered, &remote) != nil || remote.Magic != mainnetMagic {
		const why = "the proposal is not for this network"
		return refuse(rw, why, reasonRefused, local.Version, why)
	}
	return remote.hello(local.Version), say(rw, true, acceptance{Tag: tagAccept, Version: local.Version, Data: dataOf(local)})
}

func refuse(w io.Writer, why string, reason ...any) (protocol.Hello, error) {
	return protocol.Hello{}, errors.Join(errors.New("handshake: "+why), say(w, true, refusal{Tag: tagRefuse, Reason: reason}))
}

func say[T proposal | acceptance | refusal](w io.Writer, responder bool, m T) error {
	payload, err := cbor.Marshal(m)
	if err != nil {
		return err
	}
	_, err = w.Write(Segment{Responder: responder, Protocol: handshakeNumber, Payload: payload}.Append(nil))
	return err
}

// hear reads a message of the handshake, which is always one segment.
func hear(r io.Reader, responder bool) ([]byte, error) {
	s, err := ReadSegment(r)
	if err != nil {
		return nil, fmt.Errorf("handshake: %w", err)
	}
	if s.Protocol != handshakeNumber || s.Responder != responder {
		return nil, fmt.Errorf("handshake: a segment of mini-protocol %d, or from the wrong side", s.Protocol)
	}
	return s.Payload, nil
}
