package record

import (
	"encoding/binary"
	"errors"

	"github.com/hearsay-sim/hearsay/protocol/scale"
)

// MaxTopics is how many topics a statement may have.
const MaxTopics = 4

// MinSize is the size of the smallest statement that has a proof.
const MinSize = 108

// The opaque values of a statement.
type (
	// Topic is what subscribers select statements by.
	Topic [32]byte
	// Channel is a place for one statement of an account (G58).
	Channel [32]byte
	// Account identifies a signer (G7).
	Account [32]byte
)

// The tags of G2.
const (
	tagProof = iota
	tagDecryptionKey
	tagExpiry
	tagChannel
	tagTopic
	tagData = tagTopic + MaxTopics
)

// The ways in which a statement fails to decode, beside those of package scale.
var (
	ErrTagOrder     = errors.New("field tags do not increase")
	ErrUnknownTag   = errors.New("unknown field tag")
	ErrUnknownProof = errors.New("unknown kind of proof")
)

// Fields are the parts of a statement (G2). Nil means absent, so empty data is a
// slice that is not nil.
type Fields struct {
	Proof         *Proof
	DecryptionKey *[32]byte
	// Expiry is a Unix time in its high half, and breaks ties in its low half (G8).
	Expiry  uint64
	Channel *Channel
	Topics  []Topic
	Data    []byte
}

// Encode returns the canonical encoding (G4).
func (f *Fields) Encode() []byte {
	count := 1 + len(f.Topics)
	for _, present := range []bool{f.Proof != nil, f.DecryptionKey != nil, f.Channel != nil, f.Data != nil} {
		if present {
			count++
		}
	}
	out := scale.AppendCompact(make([]byte, 0, 2*MinSize+len(f.Data)), uint64(count))
	if f.Proof != nil {
		out = append(out, tagProof, byte(f.Proof.Scheme))
		out = append(append(out, f.Proof.Signature...), f.Proof.Signer...)
	}
	return f.AppendMaterial(out)
}

// AppendMaterial adds to dst what a proof signs (G6).
func (f *Fields) AppendMaterial(dst []byte) []byte {
	if f.DecryptionKey != nil {
		dst = append(append(dst, tagDecryptionKey), f.DecryptionKey[:]...)
	}
	dst = binary.LittleEndian.AppendUint64(append(dst, tagExpiry), f.Expiry)
	if f.Channel != nil {
		dst = append(append(dst, tagChannel), f.Channel[:]...)
	}
	for i := range f.Topics {
		dst = append(append(dst, byte(tagTopic+i)), f.Topics[i][:]...)
	}
	if f.Data != nil {
		dst = scale.AppendBytes(append(dst, tagData), f.Data)
	}
	return dst
}

// readFields is G3. The result shares memory with r's input.
func readFields(r *scale.Reader) (f Fields) {
	last := -1
	for range r.Count(tagData+1, 1) {
		tag := int(r.U8())
		if tag <= last {
			r.Fail(ErrTagOrder)
		}
		if last = tag; r.Err() != nil {
			break
		}
		f.readField(tag, r)
	}
	return f
}

func (f *Fields) readField(tag int, r *scale.Reader) {
	switch {
	case tag == tagProof:
		f.Proof = readProof(r)
	case tag == tagDecryptionKey:
		f.DecryptionKey = new([32]byte)
		r.Fill(f.DecryptionKey[:])
	case tag == tagExpiry:
		f.Expiry = r.U64()
	case tag == tagChannel:
		f.Channel = new(Channel)
		r.Fill(f.Channel[:])
	case tag < tagData:
		f.Topics = append(f.Topics, make([]Topic, tag-tagTopic+1-len(f.Topics))...)
		r.Fill(f.Topics[tag-tagTopic][:])
	case tag == tagData:
		f.Data = r.Bytes()
	default:
		r.Fail(ErrUnknownTag)
	}
}
