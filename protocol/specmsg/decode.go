package specmsg

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/hearsay-sim/hearsay/protocol/scale"
)

// ErrDecode is wrapped by every failure of M19.
var ErrDecode = errors.New("decode")

var errReservedKind = errors.New("the stream's kind is reserved")

// DecodeRequest reads an ExchangeRequest that takes up all of b (M19).
func DecodeRequest(b []byte) (Request, error) {
	r := scale.NewReader(b)
	if isEvent := r.Bool(); !isEvent {
		return finish[Request](r, &MessagesRequest{ReadStreamID(r), r.U64(), readHash(r), r.U32()})
	}
	request := &EventRequest{Stream: ReadStreamID(r), Under: readHash(r)}
	if r.Bool() {
		request.At = new(r.U64())
	}
	return finish[Request](r, request)
}

// DecodeResponse reads an ExchangeResponse that takes up all of b (M19). Its
// payloads are parts of b. A list's count is checked against its bound, and
// against the bytes that remain, before the list is allocated.
func DecodeResponse(b []byte) (Response, error) {
	r := scale.NewReader(b)
	if isEvent := r.Bool(); isEvent {
		return finish[Response](r, &EventResponse{r.Bytes(), r.U8(), Inclusion{r.U64(), readHashes(r, MaxInclusionItems)}, readTrieProof(r)})
	}
	return finish[Response](r, &MessagesResponse{
		r.U64(), r.U8(), readPayloads(r), readHashes(r, MaxProofLen),
		Lift{Extension{r.Compact(), readHashes(r, MaxProofLen)}, readTrieProof(r)},
	})
}

func finish[E Envelope](r *scale.Reader, decoded E) (E, error) {
	if err := r.Finish(); err != nil {
		var none E
		return none, fmt.Errorf("%w: %w", ErrDecode, err)
	}
	return decoded, nil
}

// ReadStreamID reads an id, and fails r if its kind is reserved (M4).
func ReadStreamID(r *scale.Reader) StreamID {
	id := StreamID(bits.ReverseBytes64(r.U64()))
	if id.Kind() == Reserved {
		r.Fail(errReservedKind)
	}
	return id
}

func readHash(r *scale.Reader) (h Hash) {
	r.Fill(h[:])
	return h
}

func readHashes(r *scale.Reader, limit int) []Hash {
	hashes := make([]Hash, r.Count(limit, hashLen))
	for i := range hashes {
		r.Fill(hashes[i][:])
	}
	return hashes
}

func readPayloads(r *scale.Reader) [][]byte {
	payloads := make([][]byte, r.Count(MaxPayloads, 1))
	for i := range payloads {
		payloads[i] = r.Bytes()
	}
	return payloads
}

func readTrieProof(r *scale.Reader) TrieProof {
	proof := make(TrieProof, r.Count(MaxProofLen, stepLen))
	for i := range proof {
		proof[i] = TrieStep{r.U8(), readHash(r)}
	}
	return proof
}
