package record

import (
	"crypto/ed25519"
	"encoding/binary"
	"sync"

	"golang.org/x/crypto/blake2b"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
)

// Author signs with Ed25519, the one scheme of the three whose signatures are
// both repeatable and quick. It derives its keys when first they are needed.
type Author struct {
	secret [ed25519.SeedSize]byte
	once   sync.Once
	key    ed25519.PrivateKey
}

// NewAuthor returns the author with the given RFC 8032 private key.
func NewAuthor(secret [ed25519.SeedSize]byte) *Author { return &Author{secret: secret} }

// Account returns the author's account.
func (a *Author) Account() Account {
	a.once.Do(func() { a.key = ed25519.NewKeyFromSeed(a.secret[:]) })
	return Account(a.key[ed25519.SeedSize:])
}

// Sign returns a proof of f's other fields.
func (a *Author) Sign(f *Fields) *Proof {
	account := a.Account()
	return &Proof{Ed25519, ed25519.Sign(a.key, f.AppendMaterial(nil)), account[:]}
}

// Draft describes a signed statement whose data is filler. Drafts that are to
// be different statements must differ in some field, such as the expiry's low half.
type Draft struct {
	Author  *Author
	Expiry  uint64
	Channel *Channel
	Topics  []Topic
	DataLen int
	// Forged spoils the signature.
	Forged bool
}

// Size is the length of the statement's encoding.
func (d Draft) Size() int {
	size := MinSize + len(d.Topics)*(1+len(Topic{})) + 1 + scale.BytesLen(d.DataLen)
	if d.Channel != nil {
		size += 1 + len(Channel{})
	}
	return size
}

// Statement returns the statement, without yet encoding, signing or hashing it.
// Its id is what identify makes of the function that will compute its hash.
func (d Draft) Statement(identify func(hash func() protocol.Hash) *protocol.ID) *Statement {
	s := &Statement{
		expiry: d.Expiry, size: uint32(d.Size()), dataLen: uint32(d.DataLen),
		topics: d.Topics, channel: d.Channel, author: d.Author, signed: true, valid: !d.Forged,
	}
	s.id = identify(func() protocol.Hash { return blake2b.Sum256(s.Encoded()) })
	return s
}

func (s *Statement) sign() {
	f := Fields{Expiry: s.expiry, Channel: s.channel, Topics: s.topics, Data: make([]byte, s.dataLen)}
	copy(f.Data, binary.LittleEndian.AppendUint64(nil, s.expiry))
	f.Proof = s.author.Sign(&f)
	if !s.valid {
		f.Proof.Signature[0] ^= 1
	}
	s.body = &body{f, f.Encode()}
}
