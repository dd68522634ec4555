package wire_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/crypto/blake2b"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

type messageVector struct {
	Name, State, Why string
	Hex              hexBytes
	Message          struct {
		Type     string
		Blocking bool
		Ack, Req int
		IDs, Txs []struct {
			Era        uint16
			Hash, Body hexBytes
			Size       uint32
		}
	}
}

type vectors struct {
	Messages []messageVector
	Rejected []messageVector `json:"messages_rejected"`
	Segments []struct {
		Clock        time.Duration `json:"clock_us"`
		Responder    bool
		Protocol     uint16
		Payload, Hex hexBytes
	} `json:"mux_segments"`
	Sizes []struct {
		Body int    `json:"body_bytes"`
		Wire uint32 `json:"wire_size"`
	} `json:"wire_size"`
}

func load(t testing.TB) (v vectors) {
	t.Helper()
	data, err := os.ReadFile("../testdata/txsubmission.json")
	if err = errors.Join(err, json.Unmarshal(data, &v)); err != nil || min(len(v.Messages), len(v.Rejected), len(v.Segments), len(v.Sizes)) == 0 {
		t.Fatalf("vectors are missing: %v", err)
	}
	return v
}

var states = map[string]wire.State{
	"Init": wire.StateInit, "Idle": wire.StateIdle, "Txs": wire.StateTxs,
	"TxIdsBlocking": wire.StateTxIDsBlocking, "TxIdsNonBlocking": wire.StateTxIDsNonBlocking,
}

func (v messageVector) build() wire.Message {
	var (
		offers wire.ReplyTxIDs
		ids    wire.RequestTxs
		txs    wire.ReplyTxs
	)
	for _, x := range v.Message.IDs {
		id := wire.ID{ID: protocol.NewID(protocol.Hash(x.Hash)), Era: x.Era}
		offers.Offers, ids.IDs = append(offers.Offers, wire.Offer{ID: id, Size: x.Size}), append(ids.IDs, id)
	}
	for _, x := range v.Message.Txs {
		txs.Txs = append(txs.Txs, wire.NewTx(x.Era, x.Body))
	}
	all := []wire.Message{wire.Init{}, wire.Done{}, wire.NewRequestTxIDs(v.Message.Blocking, v.Message.Ack, v.Message.Req), &offers, &ids, &txs}
	return all[slices.IndexFunc(all, func(m wire.Message) bool { return m.Name() == v.Message.Type })]
}

// T4, T5, T6.
func TestVectorsOfMessages(t *testing.T) {
	for _, v := range load(t).Messages {
		built := v.build()
		if got := built.AppendCBOR(nil); !bytes.Equal(got, v.Hex) || built.Size() != len(got)+8 {
			t.Errorf("%s: encoded as %x, of size %d", v.Name, got, built.Size())
		}
		m, rest, err := wire.Parse(v.Hex)
		if err != nil || len(rest) > 0 || states[v.State].Check(m) != nil || !bytes.Equal(m.AppendCBOR(nil), v.Hex) {
			t.Errorf("%s: decoded as %v, %v", v.Name, m, err)
		}
		for cut := range v.Hex {
			if _, _, err := wire.Parse(v.Hex[:cut]); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%s: its first %d bytes give %v", v.Name, cut, err)
			}
		}
	}
}

// T5, T11.
func TestVectorsOfRejectedMessages(t *testing.T) {
	for _, v := range load(t).Rejected {
		if m, _, err := wire.Parse(v.Hex); err == nil && states[v.State].Check(m) == nil {
			t.Errorf("accepted despite: %s", v.Why)
		}
	}
}

// T5, T6.
func TestWhatACBORLibraryForgivesIsRefused(t *testing.T) {
	id := "82065820" + hex.EncodeToString(make([]byte, 32))
	for why, text := range map[string]string{
		"no tag":             "80",
		"null for a number":  "8400f5f606",
		"a tagged number":    "8400f5c24101" + "06",
		"an indefinite pair": "82019f9f" + id + "0affff",
		"a 64-bit size":      "82019f82" + id + "1b0000000100000000ff",
		"a short hash":       "82029f82064100ff",
		"another tag":        "82039f8206d8194100ff",
		"a chunked body":     "82039f8206d8185f4100ffff",
	} {
		data, _ := hex.DecodeString(text)
		if _, _, err := wire.Parse(data); err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s: got %v", why, err)
		}
	}
}

// T10.
func TestVectorsOfSegments(t *testing.T) {
	for _, v := range load(t).Segments {
		m, _, _ := wire.Parse(v.Payload)
		if got := (wire.Codec{}).Append(nil, m, protocol.Conn{}, v.Clock*time.Microsecond); !bytes.Equal(got, v.Hex) {
			t.Errorf("framed %x as %x", v.Payload, got)
		}
		s, err := wire.ReadSegment(bytes.NewReader(v.Hex))
		if err != nil || s.Responder != v.Responder || s.Protocol != v.Protocol || s.Timestamp != uint32(v.Clock) || !bytes.Equal(s.Payload, v.Payload) {
			t.Errorf("read %x as %+v, %v", v.Hex, s, err)
		}
	}
}

// T6.
func TestVectorsOfAnnouncedSizes(t *testing.T) {
	for _, v := range load(t).Sizes {
		if got := wire.NewTx(wire.Conway, make([]byte, v.Body)).Offer().Size; got != v.Wire {
			t.Errorf("%d bytes are announced as %d, want %d", v.Body, got, v.Wire)
		}
	}
}

// T6.
func TestAnIDCoversOnlyTheFirstPartOfATransaction(t *testing.T) {
	if got := wire.NewTx(wire.Conway, []byte{0x84, 0xa0, 0xa0, 0xf5, 0xf6}).ID().Hash(); got != blake2b.Sum256([]byte{0xa0}) {
		t.Errorf("the id is %x", got)
	}
}

func reply(length int) *wire.ReplyTxs {
	return &wire.ReplyTxs{Txs: []*wire.Tx{wire.NewTx(wire.Conway, make([]byte, length))}}
}

func segment(responder bool, payload []byte) []byte {
	return wire.Segment{Responder: responder, Protocol: wire.Number, Payload: payload}.Append(nil)
}

// decodeAll returns the messages of a stream, and how it ended.
func decodeAll(stream []byte) (messages []wire.Message, end error) {
	d := wire.Codec{}.NewDecoder(bytes.NewReader(stream), protocol.Conn{})
	for {
		m, err := d.Decode()
		if err != nil {
			return messages, err
		}
		messages = append(messages, m.(wire.Message))
	}
}

// T9, T10.
func TestLongMessagesSpanSegmentsUpToTheLimit(t *testing.T) {
	for length, segments := range map[int]int{12_277: 1, 12_278: 2, wire.ReplySizeMax - 13: 204} {
		m := reply(length)
		stream := wire.Codec{}.Append(nil, m, protocol.Conn{}, 0)
		got, end := decodeAll(stream)
		if len(stream) != m.Size() || m.Size() != len(m.AppendCBOR(nil))+8*segments || len(got) != 1 || !errors.Is(end, io.EOF) || wire.StateTxs.Check(m) != nil {
			t.Errorf("a body of %d bytes: wrote %d, claimed %d, read %d messages, %v", length, len(stream), m.Size(), len(got), end)
		}
	}
	ids := &wire.RequestTxs{IDs: slices.Repeat([]wire.ID{reply(1).Txs[0].ID()}, 1821)}
	for state, m := range map[wire.State]wire.Message{wire.StateTxs: reply(wire.ReplySizeMax - 12), wire.StateIdle: ids} {
		_, end := decodeAll(wire.Codec{}.Append(nil, m, protocol.Conn{}, 0))
		if !errors.Is(end, wire.ErrTooLarge) || !errors.Is(state.Check(m), wire.ErrTooLarge) {
			t.Errorf("an oversized %s gives %v", m.Name(), end)
		}
	}
}

// T3, T5, T10.
func TestSegmentsOfTwoInstancesInterleaveAnywhere(t *testing.T) {
	stream := slices.Concat(segment(false, []byte{0x81, 0x06, 0x82, 0x01}), segment(true, []byte{0x84, 0x00, 0xf5, 0x00, 0x06}), segment(false, []byte{0x9f, 0xff, 0x81, 0x04}))
	messages, end := decodeAll(stream)
	var names []string
	for _, m := range messages {
		names = append(names, m.Name())
	}
	if !slices.Equal(names, []string{"Init", "RequestTxIds", "ReplyTxIds", "Done"}) || !errors.Is(end, io.EOF) {
		t.Errorf("read %v, then %v", names, end)
	}
}

// T10, T11.
func TestBadFramingEndsTheStream(t *testing.T) {
	for why, stream := range map[string][]byte{
		"an empty segment":     {0, 0, 0, 0, 0, 4, 0, 0},
		"another protocol":     {0, 0, 0, 0, 0, 8, 0, 2, 0x81, 0x06},
		"the wrong direction":  segment(true, []byte{0x81, 0x06}),
		"half a message":       segment(false, []byte{0x81}),
		"a header on its own":  {0, 0, 0, 0, 0, 4, 0, 2},
		"half a header at end": {0, 0, 0},
	} {
		if messages, end := decodeAll(stream); len(messages) > 0 || errors.Is(end, io.EOF) {
			t.Errorf("%s: read %v, then %v", why, messages, end)
		}
	}
}

func TestTheHandshakeAgreesOnAVersionOrRefuses(t *testing.T) {
	listener := protocol.Hello{Version: wire.Version}
	for version, agreed := range map[uint16]bool{wire.Version: true, wire.Version - 1: false} {
		dialler := protocol.Hello{Version: version, Role: wire.InitiatorOnly}
		near, far := net.Pipe()
		heard := make(chan bool)
		go func() {
			remote, err := wire.Codec{}.Handshake(far, listener, false)
			heard <- err == nil && remote == dialler
		}()
		remote, err := wire.Codec{}.Handshake(near, dialler, true)
		if <-heard != agreed || (err == nil && remote == listener) != agreed {
			t.Errorf("version %d: got %+v, %v", version, remote, err)
		}
	}
}

// FuzzDecoder checks that whatever decodes has the size it claims and survives
// a round trip, whether the input is taken as segments or as their payload.
func FuzzDecoder(f *testing.F) {
	v := load(f)
	for _, m := range slices.Concat(v.Messages, v.Rejected) {
		f.Add([]byte(m.Hex))
	}
	for _, s := range v.Segments {
		f.Add([]byte(s.Hex))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, stream := range [][]byte{data, segment(false, data), segment(true, data)} {
			messages, _ := decodeAll(stream)
			for _, m := range messages {
				encoded := wire.Codec{}.Append(nil, m, protocol.Conn{}, 0)
				again, _ := decodeAll(encoded)
				if len(encoded) != m.Size() || len(again) != 1 || !bytes.Equal(again[0].AppendCBOR(nil), m.AppendCBOR(nil)) {
					t.Fatalf("%s does not survive a round trip as %x", m.Name(), encoded)
				}
			}
		}
	})
}

// FuzzHandshake checks that either end accepts only its own version.
func FuzzHandshake(f *testing.F) {
	f.Add([]byte{0x82, 0x00, 0xa1, 0x0e, 0x84, 0x1a, 0x2d, 0x96, 0x4a, 0x09, 0xf4, 0x00, 0xf4}, false)
	f.Add([]byte{0x83, 0x01, 0x0e, 0x84, 0x1a, 0x2d, 0x96, 0x4a, 0x09, 0xf4, 0x00, 0xf4}, true)
	f.Fuzz(func(t *testing.T, payload []byte, dialler bool) {
		peer := struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(wire.Segment{Responder: dialler, Payload: payload}.Append(nil)), io.Discard}
		if remote, err := (wire.Codec{}).Handshake(peer, protocol.Hello{Version: wire.Version}, dialler); err == nil && remote.Version != wire.Version {
			t.Fatalf("agreed on version %d", remote.Version)
		}
	})
}
