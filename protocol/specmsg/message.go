package specmsg

import (
	"encoding/binary"

	"github.com/hearsay-sim/hearsay/protocol/scale"
)

// The first byte of a request or response (M18).
const (
	variantMessages = 0
	variantEvent    = 1
)

// Envelope is a request or a response, in its form on the wire (M17, M18).
type Envelope interface {
	// Size is the number of bytes that Append adds.
	Size() int
	// Append adds the encoding, variant byte first, to dst.
	Append(dst []byte) []byte
}

// Request is an ExchangeRequest: a *[MessagesRequest] or an *[EventRequest].
type Request interface {
	Envelope
	// Target returns the stream asked about, and the root to prove it under.
	Target() (StreamID, Hash)
}

// Response is an ExchangeResponse: a *[MessagesResponse] or an *[EventResponse].
type Response interface {
	Envelope
	// Carried returns the number of payloads, and their summed length.
	Carried() (payloads, bytes int)
	// HashBlocks is what verifying the response costs if its proofs have the
	// right shape: the number of 128-byte blocks that BLAKE2b compresses.
	HashBlocks() int
}

// MessagesRequest asks for a run of payloads, proved under a root.
type MessagesRequest struct {
	Stream StreamID
	Start  uint64
	Under  Hash
	// MaxBytes bounds the summed payloads. With 0 it asks for proofs only.
	MaxBytes uint32
}

// Target implements [Request].
func (r *MessagesRequest) Target() (StreamID, Hash) { return r.Stream, r.Under }

// Size implements [Envelope].
func (*MessagesRequest) Size() int { return 1 + streamIDLen + 8 + hashLen + 4 }

// Append implements [Envelope].
func (r *MessagesRequest) Append(dst []byte) []byte {
	dst = r.Stream.Append(append(dst, variantMessages))
	dst = append(binary.LittleEndian.AppendUint64(dst, r.Start), r.Under[:]...)
	return binary.LittleEndian.AppendUint32(dst, r.MaxBytes)
}

// EventRequest asks for one leaf, proved under a root.
type EventRequest struct {
	Stream StreamID
	Under  Hash
	// At is the leaf's position, or nil for the head.
	At *uint64
}

// Target implements [Request].
func (r *EventRequest) Target() (StreamID, Hash) { return r.Stream, r.Under }

// position is the leaf that r asks for among count. The head of no leaves wraps
// around, and so is out of range like any other position.
func (r *EventRequest) position(count uint64) uint64 {
	if r.At == nil {
		return count - 1
	}
	return *r.At
}

// Size implements [Envelope].
func (r *EventRequest) Size() int {
	const head = 1 + streamIDLen + hashLen + 1
	if r.At == nil {
		return head
	}
	return head + 8
}

// Append implements [Envelope].
func (r *EventRequest) Append(dst []byte) []byte {
	dst = append(r.Stream.Append(append(dst, variantEvent)), r.Under[:]...)
	if r.At == nil {
		return append(dst, 0)
	}
	return binary.LittleEndian.AppendUint64(append(dst, 1), *r.At)
}

// MessagesResponse is a run of payloads, with the frontier before it and the
// lift from its end.
type MessagesResponse struct {
	Base        uint64
	LeafVersion uint8
	Payloads    [][]byte
	StartPeaks  []Hash
	Lift
}

// End is the position that follows the last payload.
func (r *MessagesResponse) End() uint64 { return r.Base + uint64(len(r.Payloads)) }

// Carried implements [Response].
func (r *MessagesResponse) Carried() (payloads, bytes int) {
	for _, p := range r.Payloads {
		bytes += len(p)
	}
	return len(r.Payloads), bytes
}

// HashBlocks implements [Response].
func (r *MessagesResponse) HashBlocks() int {
	blocks := proofBlocks(len(r.StartPeaks)+len(r.Payloads)+len(r.Extension.Nodes), r.Trie)
	for _, p := range r.Payloads {
		blocks += leafBlocks(p)
	}
	return blocks
}

// Size implements [Envelope].
func (r *MessagesResponse) Size() int {
	size := 1 + 8 + 1 + listLen(len(r.Payloads), 0) + listLen(len(r.StartPeaks), hashLen) +
		scale.CompactLen(r.Extension.LeafCount) + listLen(len(r.Extension.Nodes), hashLen) + listLen(len(r.Trie), stepLen)
	for _, p := range r.Payloads {
		size += scale.BytesLen(len(p))
	}
	return size
}

// Append implements [Envelope].
func (r *MessagesResponse) Append(dst []byte) []byte {
	dst = append(binary.LittleEndian.AppendUint64(append(dst, variantMessages), r.Base), r.LeafVersion)
	dst = scale.AppendCompact(dst, uint64(len(r.Payloads)))
	for _, p := range r.Payloads {
		dst = scale.AppendBytes(dst, p)
	}
	return r.Trie.append(r.Extension.append(appendHashes(dst, r.StartPeaks)))
}

// EventResponse is one leaf with its proofs.
type EventResponse struct {
	Payload     []byte
	LeafVersion uint8
	Inclusion   Inclusion
	Trie        TrieProof
}

// Carried implements [Response].
func (r *EventResponse) Carried() (payloads, bytes int) { return 1, len(r.Payload) }

// HashBlocks implements [Response].
func (r *EventResponse) HashBlocks() int {
	return leafBlocks(r.Payload) + proofBlocks(1+len(r.Inclusion.Items), r.Trie)
}

// Size implements [Envelope].
func (r *EventResponse) Size() int {
	return 1 + scale.BytesLen(len(r.Payload)) + 1 + 8 + listLen(len(r.Inclusion.Items), hashLen) + listLen(len(r.Trie), stepLen)
}

// Append implements [Envelope].
func (r *EventResponse) Append(dst []byte) []byte {
	dst = append(scale.AppendBytes(append(dst, variantEvent), r.Payload), r.LeafVersion)
	return r.Trie.append(r.Inclusion.append(dst))
}

// proofBlocks counts the hashes that fold some subtrees into a StreamsRoot: one
// for each pair joined, the stream root, the trie leaf and each step.
func proofBlocks(subtrees int, proof TrieProof) int { return max(subtrees-1, 0) + 2 + len(proof) }

const stepLen = 1 + hashLen

func listLen(count, elementLen int) int { return scale.CompactLen(uint64(count)) + count*elementLen }

// Append adds the id's eight bytes to dst (M4).
func (id StreamID) Append(dst []byte) []byte { return binary.BigEndian.AppendUint64(dst, uint64(id)) }

func appendHashes(dst []byte, hashes []Hash) []byte {
	dst = scale.AppendCompact(dst, uint64(len(hashes)))
	for i := range hashes {
		dst = append(dst, hashes[i][:]...)
	}
	return dst
}

func (e Extension) append(dst []byte) []byte {
	return appendHashes(scale.AppendCompact(dst, e.LeafCount), e.Nodes)
}

func (p Inclusion) append(dst []byte) []byte {
	return appendHashes(binary.LittleEndian.AppendUint64(dst, p.MMRSize), p.Items)
}

func (p TrieProof) append(dst []byte) []byte {
	dst = scale.AppendCompact(dst, uint64(len(p)))
	for i := range p {
		dst = append(append(dst, p[i].Bit), p[i].Sibling[:]...)
	}
	return dst
}
