// Package wire holds the messages of Cardano's tx-submission mini-protocol,
// their CBOR form, the multiplexer's framing and the version handshake (T3-T11).
//
// Messages are immutable, so the common ones are built once and shared.
package wire

import (
	"bytes"

	"github.com/fxamacker/cbor/v2"
	"golang.org/x/crypto/blake2b"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Conway is the era of today's transactions (T6).
const Conway = 6

// ID names a transaction. Only the hash identifies it.
type ID struct {
	*protocol.ID
	Era uint16
}

// Is says whether two ids name the same transaction.
func (id ID) Is(other ID) bool { return id.ID == other.ID || id.Hash() == other.Hash() }

// Compare orders ids bytewise on the hash (T26, T54).
func (id ID) Compare(other ID) int {
	a, b := id.Hash(), other.Hash()
	return bytes.Compare(a[:], b[:])
}

func (id ID) size() int { return 1 + headSize(int(id.Era)) + 2 + len(protocol.Hash{}) }

// Offer announces a transaction, and the size that its body will have.
type Offer struct {
	ID   ID
	Size uint32
}

// Tx is a transaction, which the protocol does not look into (T6). Its bytes
// are a prefix followed by zeros, so that padding takes no memory.
type Tx struct {
	announcement ReplyTxIDs
	offer        [1]Offer
	prefix       []byte
	length       int
}

// NewTx returns the transaction with the given bytes, deriving its id.
func NewTx(era uint16, body []byte) *Tx {
	return PaddedTx(ID{protocol.NewID(HashOf(body)), era}, body, len(body))
}

// PaddedTx returns a transaction of the given length that starts with prefix.
// The id must be [HashOf] its bytes.
func PaddedTx(id ID, prefix []byte, length int) *Tx {
	tx := &Tx{prefix: prefix, length: length}
	const arrayAndTag = 3
	tx.offer[0] = Offer{id, uint32(arrayAndTag + headSize(int(id.Era)) + headSize(length) + length)}
	tx.announcement.Offers = tx.offer[:]
	return tx
}

// HashOf derives a transaction's id as Cardano does, from the first of its four
// parts, which leaves the witnesses out. Other bytes are hashed whole.
func HashOf(body []byte) protocol.Hash {
	if parts, ok := bytes.CutPrefix(body, []byte{majorArray | 4}); ok {
		var first cbor.RawMessage
		if _, err := decoding.UnmarshalFirst(parts, &first); err == nil {
			body = first
		}
	}
	return blake2b.Sum256(body)
}

// ID returns the transaction's id.
func (tx *Tx) ID() ID { return tx.offer[0].ID }

// Offer returns the id and the size to announce, which covers the wrapper (T6).
func (tx *Tx) Offer() Offer { return tx.offer[0] }

// Announcement returns the reply that offers this transaction alone.
func (tx *Tx) Announcement() *ReplyTxIDs { return &tx.announcement }

// Len counts the transaction's own bytes, without the wrapper.
func (tx *Tx) Len() int { return tx.length }

// Prefix returns the bytes that come before any padding. Do not change them.
func (tx *Tx) Prefix() []byte { return tx.prefix }

// AppendBody adds the transaction's own bytes to dst.
func (tx *Tx) AppendBody(dst []byte) []byte {
	return append(append(dst, tx.prefix...), make([]byte, tx.length-len(tx.prefix))...)
}
