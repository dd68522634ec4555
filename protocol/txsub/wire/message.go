package wire

import "github.com/hearsay-sim/hearsay/protocol"

// Message is one of the six messages of T4. Its Size includes the headers of
// the segments that carry it.
type Message interface {
	protocol.Message
	// Name is upstream's name for the message.
	Name() string
	// AppendCBOR adds the message, without framing, to dst (T5).
	AppendCBOR(dst []byte) []byte
}

// The number that opens each message.
const (
	tagRequestTxIDs = 0
	tagReplyTxIDs   = 1
	tagRequestTxs   = 2
	tagReplyTxs     = 3
	tagDone         = 4
	tagInit         = 6
)

// What surrounds the fields of a message, and the members of its list.
const (
	envelopeSize     = 2
	listEnvelopeSize = envelopeSize + 2
)

type (
	// Init hands the initiative to the inbound side.
	Init struct{}
	// Done answers a blocking request, and ends the instance.
	Done struct{}
	// RequestTxIDs acknowledges the Ack oldest ids and asks for up to Req more.
	RequestTxIDs struct {
		Blocking bool
		Ack, Req uint16
	}
	// ReplyTxIDs announces transactions.
	ReplyTxIDs struct{ Offers []Offer }
	// RequestTxs asks for the bodies of unacknowledged ids.
	RequestTxs struct{ IDs []ID }
	// ReplyTxs carries some or all of the bodies asked for.
	ReplyTxs struct{ Txs []*Tx }
)

// commonCounts bounds the counts of the id requests that are built in advance.
const commonCounts = 16

var commonRequests = func() (all [commonCounts][commonCounts][2]RequestTxIDs) {
	for ack := range uint16(commonCounts) {
		for req := range uint16(commonCounts) {
			all[ack][req] = [2]RequestTxIDs{{false, ack, req}, {true, ack, req}}
		}
	}
	return all
}()

var noOffers ReplyTxIDs

// NewRequestTxIDs returns an id request, without allocating for small counts.
func NewRequestTxIDs(blocking bool, ack, req int) *RequestTxIDs {
	switch {
	case ack >= commonCounts || req >= commonCounts:
		return &RequestTxIDs{blocking, uint16(ack), uint16(req)}
	case blocking:
		return &commonRequests[ack][req][1]
	default:
		return &commonRequests[ack][req][0]
	}
}

// NoOffers returns the empty id reply.
func NoOffers() *ReplyTxIDs { return &noOffers }

// Name implements [Message].
func (Init) Name() string { return "Init" }

// Size implements [protocol.Message].
func (Init) Size() int { return framed(envelopeSize) }

// AppendCBOR implements [Message].
func (Init) AppendCBOR(dst []byte) []byte { return append(dst, majorArray|1, tagInit) }

// Name implements [Message].
func (Done) Name() string { return "Done" }

// Size implements [protocol.Message].
func (Done) Size() int { return framed(envelopeSize) }

// AppendCBOR implements [Message].
func (Done) AppendCBOR(dst []byte) []byte { return append(dst, majorArray|1, tagDone) }

// Name implements [Message].
func (*RequestTxIDs) Name() string { return "RequestTxIds" }

// Size implements [protocol.Message].
func (m *RequestTxIDs) Size() int {
	return headerSize + envelopeSize + 1 + headSize(int(m.Ack)) + headSize(int(m.Req))
}

// AppendCBOR implements [Message].
func (m *RequestTxIDs) AppendCBOR(dst []byte) []byte {
	flag := byte(simpleFalse)
	if m.Blocking {
		flag = simpleTrue
	}
	dst = append(dst, majorArray|4, tagRequestTxIDs, flag)
	return appendHead(appendHead(dst, majorUint, int(m.Ack)), majorUint, int(m.Req))
}

// Name implements [Message].
func (*ReplyTxIDs) Name() string { return "ReplyTxIds" }

// Size implements [protocol.Message].
func (m *ReplyTxIDs) Size() int {
	size := listEnvelopeSize
	for _, o := range m.Offers {
		size += 1 + o.ID.size() + headSize(int(o.Size))
	}
	return framed(size)
}

// AppendCBOR implements [Message].
func (m *ReplyTxIDs) AppendCBOR(dst []byte) []byte {
	return appendList(dst, tagReplyTxIDs, m.Offers, appendOffer)
}

// Name implements [Message].
func (*RequestTxs) Name() string { return "RequestTxs" }

// Size implements [protocol.Message].
func (m *RequestTxs) Size() int {
	size := listEnvelopeSize
	for _, id := range m.IDs {
		size += id.size()
	}
	return framed(size)
}

// AppendCBOR implements [Message].
func (m *RequestTxs) AppendCBOR(dst []byte) []byte {
	return appendList(dst, tagRequestTxs, m.IDs, appendID)
}

// Name implements [Message].
func (*ReplyTxs) Name() string { return "ReplyTxs" }

// Size implements [protocol.Message].
func (m *ReplyTxs) Size() int {
	size := listEnvelopeSize
	for _, tx := range m.Txs {
		size += int(tx.Offer().Size)
	}
	return framed(size)
}

// AppendCBOR implements [Message].
func (m *ReplyTxs) AppendCBOR(dst []byte) []byte {
	return appendList(dst, tagReplyTxs, m.Txs, appendTx)
}
