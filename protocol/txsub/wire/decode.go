package wire

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/fxamacker/cbor/v2"

	"github.com/hearsay-sim/hearsay/protocol"
)

// decoding allows lists as long as the largest window (T5). Longer ones, of tiny
// members, would take many times their bytes to hold. Constant options cannot be
// refused.
var decoding, _ = cbor.DecOptions{MaxNestedLevels: 1024, MaxArrayElements: math.MaxUint16}.DecMode()

// item is one well-formed CBOR item, and so never empty.
type item = cbor.RawMessage

// Parse reads the first message of data, which has no framing, and returns what
// follows it. If data stops short the error is [io.ErrUnexpectedEOF].
func Parse(data []byte) (m Message, rest []byte, err error) {
	if len(data) == 0 {
		return nil, nil, io.ErrUnexpectedEOF
	}
	if !isDefinite(data, majorArray) {
		return nil, nil, errors.New("a message must be a definite array")
	}
	var fields []item
	if rest, err = decoding.UnmarshalFirst(data, &fields); err != nil {
		return nil, nil, err
	}
	if m, err = parseFields(fields); err != nil {
		return nil, nil, err
	}
	return m, rest, nil
}

func parseFields(fields []item) (Message, error) {
	if len(fields) == 0 {
		return nil, errors.New("a message must start with its tag")
	}
	tag, err := parseUint[uint16](fields[0], "the tag")
	switch {
	case err != nil:
		return nil, err
	case tag == tagInit && len(fields) == 1:
		return Init{}, nil
	case tag == tagDone && len(fields) == 1:
		return Done{}, nil
	case tag == tagRequestTxIDs && len(fields) == 4:
		return parseRequestTxIDs(fields[1], fields[2], fields[3])
	case tag == tagReplyTxIDs && len(fields) == 2:
		offers, err := parseList(fields[1], parseOffer)
		return &ReplyTxIDs{offers}, err
	case tag == tagRequestTxs && len(fields) == 2:
		ids, err := parseList(fields[1], parseID)
		return &RequestTxs{ids}, err
	case tag == tagReplyTxs && len(fields) == 2:
		txs, err := parseList(fields[1], parseTx)
		return &ReplyTxs{txs}, err
	default:
		return nil, fmt.Errorf("no message has tag %d and length %d", tag, len(fields))
	}
}

func parseRequestTxIDs(blocking, ack, req item) (Message, error) {
	if blocking[0] != simpleTrue && blocking[0] != simpleFalse {
		return nil, errors.New("the blocking flag must be a boolean")
	}
	acked, errAck := parseUint[uint16](ack, "ack")
	asked, errReq := parseUint[uint16](req, "req")
	return NewRequestTxIDs(blocking[0] == simpleTrue, int(acked), int(asked)), errors.Join(errAck, errReq)
}

func parseOffer(raw item) (Offer, error) {
	first, second, err := parsePair(raw, "an announcement")
	if err != nil {
		return Offer{}, err
	}
	id, errID := parseID(first)
	size, errSize := parseUint[uint32](second, "a size")
	return Offer{id, size}, errors.Join(errID, errSize)
}

func parseID(raw item) (ID, error) {
	era, content, err := parseEra(raw, "an id")
	if err != nil {
		return ID{}, err
	}
	hash, ok := parseBytes(content)
	if !ok || len(hash) != len(protocol.Hash{}) {
		return ID{}, errors.New("an id must hold a string of 32 bytes")
	}
	return ID{protocol.NewID(protocol.Hash(hash)), era}, nil
}

func parseTx(raw item) (*Tx, error) {
	era, content, err := parseEra(raw, "a transaction")
	if err != nil {
		return nil, err
	}
	var tag cbor.RawTag
	if isDefinite(content, majorTag) && decoding.Unmarshal(content, &tag) == nil && tag.Number == embeddedCBOR {
		if body, ok := parseBytes(tag.Content); ok {
			return NewTx(era, body), nil
		}
	}
	return nil, errors.New("a transaction must hold a byte string under tag 24")
}

func parseEra(raw item, what string) (era uint16, content item, err error) {
	first, content, err := parsePair(raw, what)
	if err != nil {
		return 0, nil, err
	}
	era, err = parseUint[uint16](first, "an era")
	return era, content, err
}

// The library forgives what T5 does not: either kind of array, null for any
// type, and a tag before anything. So the functions below look at the first byte.

func isDefinite(raw []byte, major byte) bool {
	return raw[0]&majorMask == major && raw[0] != major|indefinite
}

func parseList[T any](raw item, parse func(item) (T, error)) ([]T, error) {
	var members []item
	if raw[0] != majorArray|indefinite || decoding.Unmarshal(raw, &members) != nil {
		return nil, errors.New("a list must be an indefinite array")
	}
	parsed := make([]T, len(members))
	for i, member := range members {
		var err error
		if parsed[i], err = parse(member); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func parsePair(raw item, what string) (first, second item, err error) {
	var pair []item
	if !isDefinite(raw, majorArray) || decoding.Unmarshal(raw, &pair) != nil || len(pair) != 2 {
		return nil, nil, fmt.Errorf("%s must be a definite array of two", what)
	}
	return pair[0], pair[1], nil
}

func parseUint[T uint16 | uint32](raw item, what string) (T, error) {
	var n T
	if !isDefinite(raw, majorUint) || decoding.Unmarshal(raw, &n) != nil {
		return 0, fmt.Errorf("%s must be a whole number from 0 to %d", what, ^T(0))
	}
	return n, nil
}

func parseBytes(raw item) (b []byte, ok bool) {
	ok = isDefinite(raw, majorBytes) && decoding.Unmarshal(raw, &b) == nil
	return b, ok
}
