// Package wire is what statement gossip writes to a stream: the handshake, and
// notifications in both versions (G9 to G13).
package wire

import (
	"bytes"
	"errors"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// Version is a version of the protocol. Only the second has filters.
type Version uint8

// The versions.
const (
	V1 Version = 1
	V2 Version = 2
)

// VersionOf returns the version that a stream's ends agreed on (G9).
func VersionOf(c protocol.Conn) Version { return Version(min(c.Local.Version, c.Remote.Version)) }

// The first byte of a payload in version 2.
const (
	kindBatch = iota
	kindAffinity
)

// kindLen is the length of that byte, which version 1 lacks.
func (v Version) kindLen() int { return int(v - V1) }

// DefaultLimit is upstream's largest payload.
const DefaultLimit = 1 << 20

// Room is how many statement bytes a chunk may have, if payloads have the given
// limit. Upstream sets aside the longest form of the count.
func Room(v Version, limit int) int { return limit - 5 - v.kindLen() }

// MaxBatch is how many statements a batch may declare under that limit.
func MaxBatch(limit int) int { return Room(V1, limit) / record.MinSize }

// Notification is a [*Batch], an [*Affinity] or a [*Malformed].
type Notification interface {
	protocol.Message
	// PayloadLen leaves out the length prefix.
	PayloadLen() int
	// AppendPayload adds those bytes to dst.
	AppendPayload(dst []byte) []byte
}

// Batch is a notification of statements.
type Batch struct {
	Statements record.List
	bytes      uint32
	version    Version
	received   *[]byte // the payload, where it was not the canonical one
}

// NewBatch returns a batch of the statements, which it keeps.
func NewBatch(v Version, statements []*record.Statement) *Batch {
	list := record.ListOf(statements)
	return SizedBatch(v, list, list.Size())
}

// SizedBatch is [NewBatch] for a caller that has already added up the sizes.
func SizedBatch(v Version, statements record.List, total int) *Batch {
	return &Batch{Statements: statements, bytes: uint32(total), version: v}
}

// StatementBytes is the total size of the statements.
func (b *Batch) StatementBytes() int { return int(b.bytes) }

// Size implements [protocol.Message].
func (b *Batch) Size() int { return scale.FrameLen(b.PayloadLen()) }

// PayloadLen implements [Notification].
func (b *Batch) PayloadLen() int {
	if b.received != nil {
		return len(*b.received)
	}
	return b.version.kindLen() + scale.CompactLen(uint64(b.Statements.Len())) + int(b.bytes)
}

// AppendPayload implements [Notification].
func (b *Batch) AppendPayload(dst []byte) []byte {
	if b.received != nil {
		return append(dst, *b.received...)
	}
	if b.version == V2 {
		dst = append(dst, kindBatch)
	}
	dst = scale.AppendCompact(dst, uint64(b.Statements.Len()))
	for s := range b.Statements.All() {
		dst = append(dst, s.Encoded()...)
	}
	return dst
}

// Affinity is a notification of a filter.
type Affinity struct {
	Filter   *affinity.Filter
	trailing []byte
}

// Size implements [protocol.Message].
func (a *Affinity) Size() int { return scale.FrameLen(a.PayloadLen()) }

// PayloadLen implements [Notification].
func (a *Affinity) PayloadLen() int { return 1 + a.Filter.Size() + len(a.trailing) }

// AppendPayload implements [Notification].
func (a *Affinity) AppendPayload(dst []byte) []byte {
	return append(a.Filter.Append(append(dst, kindAffinity)), a.trailing...)
}

// Malformed is a payload that does not decode. The stream survives it (G22).
type Malformed struct {
	Payload []byte
	Err     error
}

// Size implements [protocol.Message].
func (m *Malformed) Size() int { return scale.FrameLen(m.PayloadLen()) }

// PayloadLen implements [Notification].
func (m *Malformed) PayloadLen() int { return len(m.Payload) }

// AppendPayload implements [Notification].
func (m *Malformed) AppendPayload(dst []byte) []byte { return append(dst, m.Payload...) }

// The faults of a payload, beside those of its parts.
var (
	ErrUnknownKind  = errors.New("first byte is neither 00 (statements) nor 01 (a filter)")
	ErrNotCanonical = errors.New("payload is not canonical")
)

// Parser decodes payloads (G13).
type Parser struct {
	Version  Version
	MaxBatch int
	// Strict takes only canonical batches, as the light client does (G51).
	Strict bool
}

// Parse returns a [*Malformed] if the payload does not decode. The result keeps
// parts of the payload.
func (p Parser) Parse(payload []byte) Notification {
	var n Notification
	r := scale.NewReader(payload)
	kind := byte(kindBatch)
	if p.Version == V2 {
		kind = r.U8()
	}
	switch kind {
	case kindBatch:
		n = p.readBatch(r, payload)
	case kindAffinity:
		n = &Affinity{affinity.Read(r), r.Take(r.Len())}
	default:
		r.Fail(ErrUnknownKind)
	}
	if r.Err() != nil {
		return &Malformed{payload, r.Err()}
	}
	return n
}

func (p Parser) readBatch(r *scale.Reader, payload []byte) *Batch {
	statements, canonical := make([]*record.Statement, r.Count(p.MaxBatch, 1)), true
	for i := range statements {
		rest := payload[len(payload)-r.Len():]
		if statements[i] = record.Read(r); r.Err() != nil {
			return nil
		}
		canonical = canonical && bytes.HasPrefix(rest, statements[i].Encoded())
	}
	b := NewBatch(p.Version, statements)
	if !canonical || r.Len() > 0 {
		b.received = &payload
		if p.Strict {
			r.Fail(ErrNotCanonical)
		}
	}
	return b
}
