package chain

import (
	"encoding/binary"
	"errors"

	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// MaxDataLen is the most application bytes that one leaf of a channel holds:
// the rest is its tag and length (M34).
const MaxDataLen = specmsg.MaxPayloadLen - 5

// PayloadKind says what a leaf of a channel is. All but Data are signals.
type PayloadKind uint8

// The kinds of M34. A signal's value is its second byte on the wire.
const (
	OpenChannel PayloadKind = iota
	CloseChannel
	Upgrade
	Data
)

var errUnknownSignal = errors.New("unknown signal")

// Payload is a leaf of a channel (M34).
type Payload struct {
	Kind PayloadKind
	// Version belongs to OpenChannel and Upgrade.
	Version uint8
	Data    []byte
}

// Encode returns the bytes of the leaf.
func (p Payload) Encode() []byte {
	switch p.Kind {
	case Data:
		return scale.AppendBytes(append(make([]byte, 0, p.size()), 1), p.Data)
	case CloseChannel:
		return []byte{0, byte(p.Kind)}
	default:
		return []byte{0, byte(p.Kind), p.Version}
	}
}

func (p Payload) size() int {
	if p.Kind == Data {
		return 1 + scale.BytesLen(len(p.Data))
	}
	return len(p.Encode())
}

// DecodePayload reads a leaf of a channel. Its data are a part of b.
func DecodePayload(b []byte) (Payload, error) {
	r := scale.NewReader(b)
	if isData := r.Bool(); isData {
		p := Payload{Kind: Data, Data: r.Bytes()}
		return p, r.Finish()
	}
	p := Payload{Kind: PayloadKind(r.U8())}
	switch p.Kind {
	case OpenChannel, Upgrade:
		p.Version = r.U8()
	case CloseChannel:
	default:
		r.Fail(errUnknownSignal)
	}
	return p, r.Finish()
}

// Grant is what a receiver lets a sender have in flight (M35).
type Grant struct {
	MaxMessages    uint32
	MaxBytes       uint64
	MaxMessageSize uint32
}

// Register is a leaf of an Ack stream (M35).
type Register struct {
	Version uint8
	// UpTo is the watermark: every lower position has been consumed.
	UpTo uint64
	Grant
	Closed bool
}

// Encode returns the register's 26 bytes.
func (r Register) Encode() []byte {
	b := binary.LittleEndian.AppendUint64([]byte{r.Version}, r.UpTo)
	b = binary.LittleEndian.AppendUint32(b, r.MaxMessages)
	b = binary.LittleEndian.AppendUint64(b, r.MaxBytes)
	b = binary.LittleEndian.AppendUint32(b, r.MaxMessageSize)
	if r.Closed {
		return append(b, 1)
	}
	return append(b, 0)
}

// DecodeRegister reads a leaf of an Ack stream.
func DecodeRegister(b []byte) (Register, error) {
	r := scale.NewReader(b)
	register := Register{r.U8(), r.U64(), Grant{r.U32(), r.U64(), r.U32()}, r.Bool()}
	return register, r.Finish()
}
