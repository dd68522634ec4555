package specmsg_test

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// sender is a ledger with a plain record of what it committed.
type sender struct {
	server  specmsg.Server
	ids     []specmsg.StreamID
	first   map[specmsg.StreamID]uint64 // the position of payloads[0]
	cut     map[specmsg.StreamID]uint64
	leaves  map[specmsg.StreamID][][]byte
	commits []commit
}

type commit struct {
	root   specmsg.Hash
	counts map[specmsg.StreamID]uint64
}

// drawSender grows a few streams, some of them from far along, and prunes at times.
func drawSender(t *rapid.T) *sender {
	s := &sender{first: map[specmsg.StreamID]uint64{}, cut: map[specmsg.StreamID]uint64{}, leaves: map[specmsg.StreamID][][]byte{}}
	var ledger specmsg.Ledger
	legal := rapid.Uint64().Filter(func(id uint64) bool { return specmsg.StreamID(id).Kind() != specmsg.Reserved })
	for _, n := range rapid.SliceOfNDistinct(legal, 1, 6, rapid.ID).Draw(t, "streams") {
		id, first := specmsg.StreamID(n), rapid.OneOf(rapid.Just(uint64(0)), rapid.Uint64Max(specmsg.MaxLeafCount-200)).Draw(t, "first")
		if s.ids, s.first[id], s.cut[id] = append(s.ids, id), first, first; first > 0 {
			peaks := make([]specmsg.Hash, bits.OnesCount64(first))
			for i := range peaks {
				peaks[i] = specmsg.LeafHash(9, []byte{byte(i)})
			}
			ledger.Restore(id, specmsg.Frontier{Count: first, Peaks: peaks})
		}
	}
	for range rapid.IntRange(1, 4).Draw(t, "commits") {
		c := commit{counts: map[specmsg.StreamID]uint64{}}
		for _, id := range s.ids {
			for _, payload := range rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, 12), 1, 20).Draw(t, "payloads") {
				ledger.Append(id, 0, payload)
				s.leaves[id] = append(s.leaves[id], payload)
			}
			if c.counts[id] = ledger.Count(id); len(s.commits) > 0 && rapid.Bool().Draw(t, "prune") {
				s.cut[id] = rapid.Uint64Range(s.cut[id], s.commits[0].counts[id]-1).Draw(t, "cut")
				ledger.Prune(id, s.cut[id])
			}
		}
		snapshot := ledger.Commit()
		s.server.Retain(snapshot)
		c.root = snapshot.Root()
		s.commits = append(s.commits, c)
	}
	return s
}

// drawExchange returns an honest exchange under any root, and the stream's length there.
func (s *sender) drawExchange(t *rapid.T) (specmsg.Request, specmsg.Response, uint64) {
	c, id := rapid.SampledFrom(s.commits).Draw(t, "commit"), rapid.SampledFrom(s.ids).Draw(t, "stream")
	position := rapid.Uint64Range(s.cut[id], c.counts[id]-1).Draw(t, "position")
	request := rapid.SampledFrom([]specmsg.Request{
		&specmsg.MessagesRequest{Stream: id, Start: position, Under: c.root, MaxBytes: rapid.Uint32Max(150).Draw(t, "budget")},
		&specmsg.MessagesRequest{Stream: id, Start: position + 1, Under: c.root, MaxBytes: math.MaxUint32},
		&specmsg.EventRequest{Stream: id, Under: c.root, At: &position},
		&specmsg.EventRequest{Stream: id, Under: c.root},
	}).Draw(t, "request")
	response, err := s.server.Serve(request)
	if err != nil {
		t.Fatalf("refused: %v", err)
	}
	return request, response, c.counts[id]
}

// mustBeTrue fails unless what a verified response shows is what was committed.
func (s *sender) mustBeTrue(t *rapid.T, request specmsg.Request, response specmsg.Response, proven specmsg.Proven, length uint64) {
	id, _ := request.Target()
	var payloads [][]byte
	switch r := response.(type) {
	case *specmsg.MessagesResponse:
		payloads = r.Payloads
	case *specmsg.EventResponse:
		payloads = [][]byte{r.Payload}
	}
	if proven.Length != length || !slices.EqualFunc(payloads, s.leaves[id][proven.Position-s.first[id]:][:len(payloads)], bytes.Equal) {
		t.Fatalf("accepted %x as %+v, of a stream of %d", payloads, proven, length)
	}
}

func TestEveryHonestResponseVerifiesUnderEveryRetainedRoot(t *testing.T) { // M20, M21, M24 to M26
	rapid.Check(t, func(t *rapid.T) {
		s := drawSender(t)
		for range 10 {
			request, response, length := s.drawExchange(t)
			proven, err := specmsg.VerifyEncoded(request.Append(nil), response.Append(nil))
			if err != nil || len(response.Append(nil)) != response.Size() {
				t.Fatalf("%v; %d bytes, but Size is %d", err, len(response.Append(nil)), response.Size())
			}
			s.mustBeTrue(t, request, response, proven, length)
			if head, ok := request.(*specmsg.EventRequest); ok && head.At == nil {
				checkHead(t, head, response.(*specmsg.EventResponse), proven)
			}
		}
	})
}

func checkHead(t *rapid.T, request *specmsg.EventRequest, response *specmsg.EventResponse, proven specmsg.Proven) {
	if root, err := response.Trie.Apply(request.Stream, response.Head(proven).Root()); err != nil || root != request.Under {
		t.Fatalf("the head's frontier does not lead to the root: %v", err)
	}
	asPage := &specmsg.MessagesRequest{Stream: request.Stream, Start: proven.Position, Under: request.Under, MaxBytes: math.MaxUint32}
	if again, err := specmsg.VerifyMessages(asPage, response.AsPage(proven)); err != nil || again != proven {
		t.Fatalf("as a page it proves %+v: %v", again, err)
	}
}

func TestNoAlteredResponseProvesWhatWasNotCommitted(t *testing.T) { // M8, M20 to M22
	reached := map[error]bool{}
	rapid.Check(t, func(t *rapid.T) {
		s := drawSender(t)
		request, honest, length := s.drawExchange(t)
		for range 60 {
			_, other, _ := s.drawExchange(t)
			response, err := specmsg.DecodeResponse(alter(t, honest.Append(nil), other.Append(nil)))
			if err != nil {
				continue
			}
			proven, err := specmsg.VerifyExchange(request, response)
			if reached[err] = true; err == nil {
				s.mustBeTrue(t, request, response, proven, length)
			}
		}
	})
	for _, err := range []error{nil, specmsg.ErrRootMismatch, specmsg.ErrUnexpectedBase, specmsg.ErrVariantMismatch, specmsg.ErrInvalidProof, specmsg.ErrTreeProof} {
		if !reached[err] {
			t.Errorf("no alteration ended in %v", err)
		}
	}
}

// alter changes a byte, or takes the rest from another true response.
func alter(t *rapid.T, response, other []byte) []byte {
	at := rapid.IntRange(0, len(response)-1).Draw(t, "offset")
	if rapid.Bool().Draw(t, "splice") {
		return append(response[:at], other[min(at, len(other)):]...)
	}
	response[at] ^= rapid.ByteMin(1).Draw(t, "change")
	return response
}

func TestRefusals(t *testing.T) { // M14, M24, M26
	var ledger specmsg.Ledger
	var server specmsg.Server
	if ledger.Commit() != nil {
		t.Error("no entries have a root")
	}
	id, later := specmsg.ChannelID(7, 0, 0), specmsg.ChannelID(8, 0, 0)
	commit := func(id specmsg.StreamID, leaves int) specmsg.Hash {
		for range leaves {
			ledger.Append(id, 0, nil)
		}
		snapshot := ledger.Commit()
		server.Retain(snapshot)
		return snapshot.Root()
	}
	forgotten, old := commit(id, 1), commit(id, 4)
	server.Forget(forgotten)
	ledger.Prune(id, 2)
	commit(later, 1)
	commit(id, 5)
	for request, want := range map[specmsg.Request]error{
		&specmsg.MessagesRequest{Stream: id, Start: 1, Under: forgotten}:  specmsg.ErrUnknownRoot,
		&specmsg.MessagesRequest{Stream: later, Under: old}:               specmsg.ErrUnknownStream,
		&specmsg.MessagesRequest{Stream: id, Start: 6, Under: old}:        specmsg.ErrBeyondHead,
		&specmsg.MessagesRequest{Stream: id, Start: 5, Under: old}:        nil,
		&specmsg.MessagesRequest{Stream: id, Start: 2, Under: old}:        nil,
		&specmsg.MessagesRequest{Stream: id, Start: 1, Under: old}:        specmsg.ErrPruned,
		&specmsg.EventRequest{Stream: id, Under: old, At: new(uint64(5))}: specmsg.ErrBeyondHead,
		&specmsg.EventRequest{Stream: id, Under: old, At: new(uint64(1))}: specmsg.ErrPruned,
	} {
		if _, err := server.Serve(request); !errors.Is(err, want) {
			t.Errorf("%x: got %v, want %v", request.Append(nil), err, want)
		}
	}
}

func TestAPageEndsAtItsBudgetItsCountOrANewLeafVersion(t *testing.T) { // M25
	var ledger specmsg.Ledger
	id := specmsg.BroadcastID(0, 0, 0)
	for i := range 1500 {
		ledger.Append(id, uint8(i/1400), make([]byte, 10))
	}
	snapshot := ledger.Commit()
	for _, c := range []struct{ serverBudget, start, maxBytes, want int }{
		{0, 0, 0, 0}, {0, 0, 9, 0}, {0, 0, 39, 3}, {25, 0, 39, 2}, {0, 0, 1 << 20, 1024}, {0, 1390, 1 << 20, 10}, {0, 1400, 1 << 20, 100},
	} {
		server := specmsg.Server{Budget: c.serverBudget}
		server.Retain(snapshot)
		request := &specmsg.MessagesRequest{Stream: id, Start: uint64(c.start), Under: snapshot.Root(), MaxBytes: uint32(c.maxBytes)}
		response, _ := server.Serve(request)
		_, err := specmsg.VerifyExchange(request, response)
		if got, _ := response.Carried(); got != c.want || err != nil {
			t.Errorf("%+v: got %d payloads and %v", c, got, err)
		}
	}
}

func TestADeclaredCountAllocatesNothing(t *testing.T) { // M19
	page, event := make([]byte, 10), append([]byte{1}, make([]byte, 10)...)
	for name, before := range map[string][]byte{
		"payloads": page, "payload": append(slices.Clone(page), 4), "peaks": append(slices.Clone(page), 0),
		"nodes": slices.Concat(page, []byte{0, 0, 0}), "steps": slices.Concat(page, []byte{0, 0, 0, 0}), "items": event,
	} {
		for _, count := range []uint64{64, 1025, 1 << 30, math.MaxUint32, 1 << 40} {
			encoded := scale.AppendCompact(slices.Clone(before), count)
			const runs = 100
			var start, end runtime.MemStats
			runtime.ReadMemStats(&start)
			for range runs {
				if _, err := specmsg.DecodeResponse(encoded); !errors.Is(err, specmsg.ErrDecode) {
					t.Fatalf("%d %s: got %v", count, name, err)
				}
			}
			// The envelope and the error's text are all that is made.
			if runtime.ReadMemStats(&end); end.TotalAlloc-start.TotalAlloc > runs*1000 {
				t.Errorf("%d %s: allocated %d bytes", count, name, (end.TotalAlloc-start.TotalAlloc)/runs)
			}
		}
	}
}
