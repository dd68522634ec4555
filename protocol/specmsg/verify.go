package specmsg

import "slices"

// Lift leads from a place in a stream to a StreamsRoot (M29).
type Lift struct {
	Extension Extension
	Trie      TrieProof
}

// Apply returns the StreamsRoot that l implies for a stream that begins with the
// well-formed frontier f (M13, M16).
func (l Lift) Apply(id StreamID, f Frontier) (Hash, error) {
	root, err := l.Extension.Apply(f)
	if err != nil {
		return Hash{}, err
	}
	return l.Trie.Apply(id, root)
}

// Proven is what a verified response establishes.
type Proven struct {
	// Position is that of the response's first payload, or of its only one.
	Position uint64
	// Length is the number of leaves in the stream, under the request's root.
	Length uint64
}

// VerifyExchange checks a response against the request that it answers (M22).
// Like the two verifiers behind it, it fails only with an [Error], the first in
// the specification's order, and it allocates nothing.
func VerifyExchange(request Request, response Response) (Proven, error) {
	switch asked := request.(type) {
	case *MessagesRequest:
		if answer, ok := response.(*MessagesResponse); ok {
			return VerifyMessages(asked, answer)
		}
	case *EventRequest:
		if answer, ok := response.(*EventResponse); ok {
			return VerifyEvent(asked, answer)
		}
	}
	return Proven{}, ErrVariantMismatch
}

// VerifyMessages checks that payload i sits at Base + i under the request's root
// (M20). A response without payloads can pass while a backlog exists.
func VerifyMessages(request *MessagesRequest, response *MessagesResponse) (Proven, error) {
	if err := checkShape(request, response); err != nil {
		return Proven{}, err
	}
	var space peakSpace
	f := Frontier{response.Base, append(space[:0], response.StartPeaks...)}
	for _, payload := range response.Payloads {
		f = f.Append(LeafHash(response.LeafVersion, payload))
	}
	implied, err := response.Apply(request.Stream, f)
	return conclude(Proven{response.Base, max(f.Count, response.Extension.LeafCount)}, implied == request.Under, err)
}

// checkShape is all of M20 that needs no hashing: steps 1 to 4.
func checkShape(request *MessagesRequest, response *MessagesResponse) error {
	payloads, bytes := response.Carried()
	switch {
	case response.Base != request.Start:
		return ErrUnexpectedBase
	case uint64(bytes) > uint64(request.MaxBytes), request.MaxBytes == 0 && payloads > 0:
		return ErrExceedsBudget
	case !Frontier{response.Base, response.StartPeaks}.WellFormed(), response.End() > MaxLeafCount:
		return ErrMalformedResponse
	case slices.ContainsFunc(response.Payloads, tooLarge):
		return ErrPayloadTooLarge
	}
	return nil
}

func tooLarge(payload []byte) bool { return len(payload) > MaxPayloadLen }

// VerifyEvent checks that the payload is the requested leaf under the request's
// root (M21). After a head read, [EventResponse.Head] gives the frontier.
func VerifyEvent(request *EventRequest, response *EventResponse) (Proven, error) {
	if tooLarge(response.Payload) {
		return Proven{}, ErrPayloadTooLarge
	}
	count, err := response.Inclusion.LeafCount()
	if err != nil {
		return Proven{}, err
	}
	position := request.position(count)
	root, err := response.Inclusion.Apply(position, LeafHash(response.LeafVersion, response.Payload))
	if err != nil {
		return Proven{}, err
	}
	implied, err := response.Trie.Apply(request.Stream, root)
	return conclude(Proven{position, count}, implied == request.Under, err)
}

func conclude(proven Proven, rootMatches bool, err error) (Proven, error) {
	switch {
	case err != nil:
		return Proven{}, err
	case !rootMatches:
		return Proven{}, ErrRootMismatch
	}
	return proven, nil
}

// Head returns the stream's frontier, given a verified head read (M21).
func (r *EventResponse) Head(proven Proven) Frontier {
	return r.Inclusion.before(proven.Length).Append(LeafHash(r.LeafVersion, r.Payload))
}

// AsPage rewrites a verified head read as the page that holds only that leaf,
// which proves the same. It hashes nothing.
func (r *EventResponse) AsPage(proven Proven) *MessagesResponse {
	before := r.Inclusion.before(proven.Length)
	return &MessagesResponse{before.Count, r.LeafVersion, [][]byte{r.Payload}, before.Peaks, Lift{Trie: r.Trie}}
}

// VerifyEncoded decodes and verifies one exchange. It fails with an [Error], or
// with one that wraps [ErrDecode].
func VerifyEncoded(request, response []byte) (Proven, error) {
	asked, err := DecodeRequest(request)
	if err != nil {
		return Proven{}, err
	}
	answer, err := DecodeResponse(response)
	if err != nil {
		return Proven{}, err
	}
	return VerifyExchange(asked, answer)
}
