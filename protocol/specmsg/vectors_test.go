package specmsg

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"

	"golang.org/x/crypto/blake2b"

	"github.com/hearsay-sim/hearsay/protocol/scale"
)

// hexBytes is a byte string in a vector, nil where that has null.
type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}

func (h hexBytes) id() StreamID { return StreamID(binary.BigEndian.Uint64(h)) }

// vectors returns one section of the known answers.
func vectors[V any](t testing.TB, section string) []V {
	t.Helper()
	var file map[string]json.RawMessage
	var all []V
	text, err := os.ReadFile("testdata/specmsg.json")
	if err = errors.Join(err, json.Unmarshal(text, &file), json.Unmarshal(file[section], &all)); err != nil || len(all) == 0 {
		t.Fatalf("section %s: %d vectors: %v", section, len(all), err)
	}
	return all
}

func same(t *testing.T, what string, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("%s:\n got %x\nwant %x", what, got, want)
	}
}

func counting(i uint64) []byte { return binary.LittleEndian.AppendUint64(nil, i) }

func countingStream(count uint64) *stream {
	s := new(stream)
	for i := range count {
		s.append(0, counting(i))
	}
	return s
}

func verdict(_ Proven, err error) string {
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, ErrDecode):
		return "decode"
	}
	return err.Error()
}

func TestStreamIDLayouts(t *testing.T) { // M4
	type vector struct {
		Kind                              string
		Recipient, Domain, Subdomain, Num uint32
		KindByte                          byte `json:"kind_byte"`
		Body, Encoded                     hexBytes
	}
	for _, v := range vectors[vector](t, "stream_id") {
		id, kind := BroadcastID(uint16(v.Domain), uint8(v.Subdomain), v.Num), Broadcast
		switch v.Kind {
		case "Channel":
			id, kind = ChannelID(ParaID(v.Recipient), uint8(v.Domain), uint16(v.Num)), Channel
		case "Ack":
			id, kind = AckID(ParaID(v.Recipient), uint8(v.Domain), uint16(v.Num)), Ack
		case "Private":
			id, kind = PrivateID(uint64(append(hexBytes{v.KindByte}, v.Body...).id())), Private
		}
		same(t, v.Kind, id.Append(nil), v.Encoded)
		if id.Kind() != kind || kind <= Ack && id.Recipient() != ParaID(v.Recipient) {
			t.Errorf("%v has kind %d and recipient %d", id, id.Kind(), id.Recipient())
		}
	}
}

func TestLeafHashes(t *testing.T) { // M2, M5
	type vector struct {
		Version       uint8
		Payload, Hash hexBytes
	}
	for _, v := range vectors[vector](t, "leaf") {
		got := LeafHash(v.Version, v.Payload)
		same(t, "leaf", got[:], v.Hash)
	}
	for n := range 600 { // across the change from copying to streaming
		payload := bytes.Repeat([]byte{7}, n)
		if LeafHash(3, payload) != blake2b.Sum256(append([]byte{1, 3}, payload...)) {
			t.Fatalf("a leaf of %d bytes has the wrong hash", n)
		}
	}
}

func TestPeaksAndRoots(t *testing.T) { // M6 to M8
	type vector struct {
		Leaves string
		Count  uint64
		Root   hexBytes
		Peaks  []hexBytes
	}
	for _, v := range vectors[vector](t, "root") {
		var f Frontier
		for i := range v.Count {
			if v.Leaves == "repeat" {
				f = f.Append(Hash(bytes.Repeat([]byte{byte(i + 1)}, hashLen)))
			} else {
				f = f.Append(LeafHash(0, counting(i)))
			}
		}
		root := f.Root()
		same(t, "root", root[:], v.Root)
		for i, peak := range v.Peaks {
			same(t, "peak", f.Peaks[i][:], peak)
		}
	}
}

func TestExtensionProofs(t *testing.T) { // M12, M13
	type vector struct {
		Old, New    uint64
		Proof, Root hexBytes
		Nodes       int
	}
	for _, v := range vectors[vector](t, "extension") {
		s := countingStream(v.New)
		same(t, "proof", s.extension(v.Old).append(nil), v.Proof)
		root, _ := s.extension(v.Old).Apply(s.frontier(v.Old))
		same(t, "root", root[:], v.Root)
	}
	for _, v := range vectors[vector](t, "extension_length") {
		if got := extensionLen(v.Old, v.New); got != v.Nodes {
			t.Errorf("%d to %d takes %d nodes, want %d", v.Old, v.New, got, v.Nodes)
		}
	}
}

func TestInclusionProofs(t *testing.T) { // M9 to M11
	type vector struct {
		Position, Count uint64
		Size            uint64 `json:"mmr_size"`
		Proof, Root     hexBytes
	}
	for _, v := range vectors[vector](t, "inclusion") {
		proof := countingStream(v.Count).inclusion(v.Position)
		same(t, "proof", proof.append(nil), v.Proof)
		root, _ := proof.Apply(v.Position, LeafHash(0, counting(v.Position)))
		same(t, "root", root[:], v.Root)
	}
	for _, v := range vectors[vector](t, "mmr_size") {
		if count, err := (Inclusion{MMRSize: v.Size}).LeafCount(); count != v.Count || (err == nil) != (v.Count > 0) {
			t.Errorf("size %d gives %d leaves and %v, want %d", v.Size, count, err, v.Count)
		}
	}
}

func TestTriesInEitherOrderOfInsertion(t *testing.T) { // M14 to M16
	type entry struct{ Stream, Root, Proof hexBytes }
	type vector struct {
		Entries, Proofs []entry
		Root            hexBytes `json:"streams_root"`
	}
	for _, v := range vectors[vector](t, "trie") {
		for range 2 {
			var top *trie
			for _, e := range v.Entries {
				top = top.with(trieLeaf(e.Stream.id(), Hash(e.Root), nil))
			}
			same(t, "StreamsRoot", top.hash[:], v.Root)
			for _, p := range v.Proofs {
				_, depth := top.find(p.Stream.id())
				same(t, "proof", top.prove(p.Stream.id(), depth).append(nil), p.Proof)
			}
			slices.Reverse(v.Entries)
		}
	}
}

func TestCompactIntegersAndVariants(t *testing.T) { // M17, M18
	type vector struct {
		Value   uint64
		Encoded hexBytes
		Variant string
		First   byte `json:"first_byte"`
	}
	for _, v := range vectors[vector](t, "compact") {
		same(t, "compact", scale.AppendCompact(nil, v.Value), v.Encoded)
	}
	envelopes := map[string]Envelope{
		"ExchangeRequest.Messages": new(MessagesRequest), "ExchangeRequest.Event": new(EventRequest),
		"ExchangeResponse.Messages": new(MessagesResponse), "ExchangeResponse.Event": new(EventResponse),
	}
	for _, v := range vectors[vector](t, "envelope") {
		same(t, v.Variant, envelopes[v.Variant].Append(nil)[:1], []byte{v.First})
	}
}

type exchange struct {
	Name, Expect      string
	Request, Response hexBytes
}

// serveEncoded returns nil for a refusal.
func serveEncoded(l *Ledger, encoded []byte) []byte {
	var server Server
	server.Retain(l.Commit())
	request, err := DecodeRequest(encoded)
	if err != nil {
		return nil
	}
	response, err := server.Serve(request)
	if err != nil {
		return nil
	}
	return response.Append(nil)
}

func TestServedBytes(t *testing.T) { // M24, M25
	type vector struct {
		Streams []struct {
			Stream hexBytes
			Count  uint64
		}
		Exchanges []exchange
	}
	for _, v := range vectors[vector](t, "serve") {
		var l Ledger
		for _, s := range v.Streams {
			for i := range s.Count {
				l.Append(s.Stream.id(), 0, counting(i))
			}
		}
		for _, e := range v.Exchanges {
			same(t, "response", serveEncoded(&l, e.Request), e.Response)
		}
	}
}

func TestPayloadsAtTheSizeLimit(t *testing.T) { // M3, M20, M21
	type vector struct {
		exchange
		Length int
		Hash   hexBytes `json:"response_hash"`
	}
	for _, v := range vectors[vector](t, "serve_large") {
		var l Ledger
		l.Append(BroadcastID(0, 0, 0), 0, make([]byte, v.Length))
		response := serveEncoded(&l, v.Request)
		sum := blake2b.Sum256(response)
		same(t, "response hash", sum[:], v.Hash)
		if got := verdict(VerifyEncoded(v.Request, response)); got != v.Expect {
			t.Errorf("%d bytes: got %s, want %s", v.Length, got, v.Expect)
		}
	}
}

func exchanges(t testing.TB) (all []exchange) {
	t.Helper()
	text, err := os.ReadFile("testdata/specmsg-exchanges.jsonl")
	lines := bufio.NewScanner(bytes.NewReader(text))
	for lines.Buffer(nil, len(text)); err == nil && lines.Scan(); {
		all = append(all, exchange{})
		err = json.Unmarshal(lines.Bytes(), &all[len(all)-1])
	}
	if err != nil || len(all) != 120 {
		t.Fatalf("read %d exchanges: %v", len(all), err)
	}
	return all
}

func TestEveryExchangeGetsItsVerdict(t *testing.T) { // M19 to M23
	for _, e := range exchanges(t) {
		if got := verdict(VerifyEncoded(e.Request, e.Response)); got != e.Expect {
			t.Errorf("%s: got %s, want %s", e.Name, got, e.Expect)
		}
	}
}

// FuzzExchange demands that whatever decodes has one encoding, and gets a verdict.
func FuzzExchange(f *testing.F) {
	for _, e := range exchanges(f) {
		if len(e.Response) < 4096 {
			f.Add([]byte(e.Request), []byte(e.Response))
		}
	}
	f.Fuzz(func(t *testing.T, request, response []byte) {
		roundTrips := func(e Envelope, encoded []byte) {
			if same(t, "encoding", e.Append(nil), encoded); e.Size() != len(encoded) {
				t.Errorf("Size is %d, want %d", e.Size(), len(encoded))
			}
		}
		if r, err := DecodeRequest(request); err == nil {
			roundTrips(r, request)
		}
		if r, err := DecodeResponse(response); err == nil {
			roundTrips(r, response)
		}
		var known Error
		if _, err := VerifyEncoded(request, response); err != nil && !errors.Is(err, ErrDecode) && !errors.As(err, &known) {
			t.Errorf("%v is no error of M23", err)
		}
	})
}
