// Package record is the statement itself: its fields, its encoding, its hash and
// its proof (G1 to G8).
//
// A [Statement] is immutable, so any number of nodes may hold the same one. It
// comes from bytes, by [Read], or from a [Draft], which puts off encoding, signing
// and hashing until someone asks.
package record

import (
	"sync"

	"golang.org/x/crypto/blake2b"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
)

// Statement is a small signed record. It is safe for concurrent use.
type Statement struct {
	// What a node reads for every copy comes first.
	expiry  uint64
	size    uint32
	dataLen uint32
	id      *protocol.ID

	topics  []Topic
	channel *Channel
	author  *Author // nil unless drafted
	// once makes a drafted statement's body, or verifies any other statement.
	once   sync.Once
	signed bool
	valid  bool
	body   *body
}

type body struct {
	fields  Fields
	encoded []byte
}

// New returns the statement with the given fields, which it keeps.
func New(f Fields) *Statement {
	encoded := f.Encode()
	return &Statement{
		expiry: f.Expiry, size: uint32(len(encoded)), dataLen: uint32(len(f.Data)),
		id:     protocol.NewID(blake2b.Sum256(encoded)), // G5
		topics: f.Topics, channel: f.Channel, signed: f.Proof != nil, body: &body{f, encoded},
	}
}

// Read decodes the statement at the front of r (G3), or fails r and returns nil.
// The statement keeps none of r's input, so storing it does not keep its whole batch.
func Read(r *scale.Reader) *Statement {
	f := readFields(r)
	if r.Err() != nil {
		return nil
	}
	s := New(f)
	s.body.detach()
	return s
}

// detach points the proof and the data at their copies in the encoding, where
// they come first and last (G2).
func (b *body) detach() {
	if p := b.fields.Proof; p != nil {
		const header = 3 // the field count, the tag and the scheme
		signer := header + len(p.Signature)
		end := signer + len(p.Signer)
		p.Signature, p.Signer = b.encoded[header:signer:signer], b.encoded[signer:end:end]
	}
	if data := b.fields.Data; data != nil {
		b.fields.Data = b.encoded[len(b.encoded)-len(data):]
	}
}

// ID identifies the statement by its hash.
func (s *Statement) ID() *protocol.ID { return s.id }

// Size is the length of the canonical encoding.
func (s *Statement) Size() int { return int(s.size) }

// DataLen is the length of the data, which is what byte limits measure (G57).
func (s *Statement) DataLen() int { return int(s.dataLen) }

// Priority is the whole expiry field. Higher wins (G8).
func (s *Statement) Priority() uint64 { return s.expiry }

// ExpiresAt is the Unix second from which the statement is expired.
func (s *Statement) ExpiresAt() int64 { return int64(s.expiry >> 32) }

// Expired says whether it is expired at the given Unix second (G8).
func (s *Statement) Expired(now int64) bool { return now >= s.ExpiresAt() }

// Topics returns the topics, which must not be changed.
func (s *Statement) Topics() []Topic { return s.topics }

// Channel returns the channel, or nil.
func (s *Statement) Channel() *Channel { return s.channel }

// Signed says whether the statement has a proof.
func (s *Statement) Signed() bool { return s.signed }

// Account returns the account of a signed statement.
func (s *Statement) Account() Account {
	if s.author != nil {
		return s.author.Account()
	}
	return s.body.fields.Proof.Account()
}

// Verify says whether the statement has a proof that holds. A drafted statement
// knows, and any other checks the first time that it is asked.
func (s *Statement) Verify() bool {
	if s.author == nil && s.signed {
		s.once.Do(s.verify)
	}
	return s.valid
}

func (s *Statement) verify() {
	f := &s.body.fields
	s.valid = f.Proof.Verify(f.AppendMaterial(make([]byte, 0, s.size)))
}

// Fields returns all the parts, which must not be changed.
func (s *Statement) Fields() Fields { return s.realised().fields }

// Encoded returns the canonical encoding, which must not be changed.
func (s *Statement) Encoded() []byte { return s.realised().encoded }

func (s *Statement) realised() *body {
	if s.author != nil {
		s.once.Do(s.sign)
	}
	return s.body
}
