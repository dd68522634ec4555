package statement_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

func TestG9_ProtocolNames(t *testing.T) {
	genesis := "ab" + strings.Repeat("00", 31)
	same(t, "name", wire.Codec{Genesis: protocol.Hash{0xab}}.Name(wire.V2), "/"+genesis+"/statement/2")
	same(t, "name of a fork", wire.Codec{Genesis: protocol.Hash{0xab}, ForkID: "f"}.Name(wire.V1), "/"+genesis+"/f/statement/1")
}

// shake returns what each end learns of the other, and what the dialler wrote.
func shake(listenersCodec wire.Codec, dialler, listener protocol.Hello) (ofListener, ofDialler protocol.Hello, written string, err error) {
	near, far := net.Pipe()
	done := make(chan error)
	go func() {
		var err error
		ofDialler, err = listenersCodec.Handshake(far, listener, false)
		done <- err
	}()
	var transcript bytes.Buffer
	ofListener, err = wire.Codec{}.Handshake(struct {
		io.Reader
		io.Writer
	}{near, io.MultiWriter(&transcript, near)}, dialler, true)
	if err != nil {
		err = errors.Join(err, near.Close())
	}
	err = errors.Join(err, <-done)
	return ofListener, ofDialler, transcript.String(), err
}

func TestG9_G10_G12_TheHandshakeAgreesOnAVersionAndSwapsRoles(t *testing.T) {
	for _, versions := range [][3]uint16{{2, 2, 2}, {2, 1, 1}, {1, 2, 1}, {1, 1, 1}} {
		ofListener, ofDialler, written, err := shake(wire.Codec{}, protocol.Hello{Version: versions[0], Role: 2}, protocol.Hello{Version: versions[1], Role: 9})
		if err != nil {
			t.Fatal(err)
		}
		same(t, "dialler", ofDialler, protocol.Hello{Version: versions[2], Role: 2})
		same(t, "listener", ofListener, protocol.Hello{Version: versions[2], Role: uint8(wire.Unknown)})
		opening := "\x13/multistream/1.0.0\n\x4e" + wire.Codec{}.Name(wire.Version(versions[0])) + "\n"
		if !strings.HasPrefix(written, opening) || strings.Count(written, "\n\x01\x02") != 2 {
			t.Errorf("the dialler wrote %q", written)
		}
	}
	if _, _, _, err := shake(wire.Codec{ForkID: "f"}, protocol.Hello{Version: 2}, protocol.Hello{Version: 2}); err == nil {
		t.Error("another chain was accepted")
	}
}

func TestG11_ALengthAboveTheLimitIsAnError(t *testing.T) {
	frame := scale.AppendFrameHeader(nil, wire.DefaultLimit+1)
	if _, err := (wire.Codec{}).NewDecoder(bytes.NewReader(frame), connOf(wire.V2, wire.Full)).Decode(); !errors.Is(err, scale.ErrFrameTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestG51_ALightClientsDecoderIsStricter(t *testing.T) {
	const expiry = "\x02\x00\x00\x00\x00\x00\x00\x00\x00"
	for name, payload := range map[string]string{
		"canonical":      "\x04\x04" + expiry,
		"trailing bytes": "\x04\x04" + expiry + "\x00",
		"absent expiry":  "\x04\x00",
		"topic gap":      "\x04\x08" + expiry + "\x05" + strings.Repeat("t", 32),
	} {
		for _, role := range []wire.Role{wire.Full, wire.Light} {
			m, _ := wire.Codec{}.NewDecoder(bytes.NewReader(scale.AppendFrame(nil, []byte(payload))), connOf(wire.V1, role)).Decode()
			_, decodes := m.(*wire.Batch)
			same(t, name, decodes, role == wire.Full || name == "canonical")
		}
	}
}

func TestADraftIsWhatItsBytesSay(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		d := record.Draft{
			Author: author, Expiry: rapid.Uint64().Draw(r, "expiry"), Forged: rapid.Bool().Draw(r, "forged"),
			Topics: make([]record.Topic, rapid.IntRange(0, record.MaxTopics).Draw(r, "topics")), DataLen: rapid.IntRange(0, 20_000).Draw(r, "data"),
		}
		if rapid.Bool().Draw(r, "channel") {
			d.Channel = &record.Channel{7}
		}
		describe := func(s *record.Statement) [6]any {
			return [...]any{s.Size(), s.DataLen(), s.Priority(), s.Verify(), s.Account(), s.ID().Hash()}
		}
		s := drafted(d)
		if promised, read := describe(s), describe(record.Read(scale.NewReader(s.Encoded()))); promised != read {
			r.Fatalf("the draft promised %v, and its bytes say %v", promised, read)
		}
	})
}

func FuzzStatement(f *testing.F) {
	for _, v := range vectors[decodingVector](f, "statement_decoding") {
		f.Add([]byte(v.Bytes))
	}
	for _, v := range readJSON[[]statementVector](f, "statement-signatures.json") {
		f.Add([]byte(v.Encoded))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		if s := record.Read(scale.NewReader(input)); s != nil {
			again := record.Read(scale.NewReader(s.Encoded()))
			same(t, "hash", hashOf(again), hashOf(s))
			same(t, "validity", again.Verify(), s.Verify())
		}
	})
}

func FuzzNotification(f *testing.F) {
	for _, v := range vectors[notificationVector](f, "notifications") {
		f.Add(scale.AppendFrame(nil, v.Payload), v.Version == wire.V2)
	}
	f.Add([]byte{0xff, 0xff, 0x3f, 0xb1, 0x97}, false) // long lengths, and nothing behind them
	f.Fuzz(func(t *testing.T, stream []byte, second bool) {
		version := map[bool]wire.Version{false: wire.V1, true: wire.V2}[second]
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, err := wire.Codec{}.NewDecoder(bytes.NewReader(stream), connOf(version, wire.Full)).Decode()
		runtime.ReadMemStats(&after)
		// The shortest statement is one byte, and its value some hundreds.
		if used := after.TotalAlloc - before.TotalAlloc; used > uint64(1<<17+1024*len(stream)) {
			t.Errorf("%d bytes of input cost %d of memory", len(stream), used)
		}
		if err == nil {
			same(t, "size", len(wire.Codec{}.Append(nil, m, protocol.Conn{}, 0)), m.Size())
		}
	})
}

func TestG9_AStreamSpeaksTheLowerOfItsEndsVersions(t *testing.T) {
	one, two := protocol.Hello{Version: 1}, protocol.Hello{Version: 2}
	same(t, "an old peer", wire.VersionOf(protocol.Conn{Local: two, Remote: one}), wire.V1)
	same(t, "a new peer", wire.VersionOf(protocol.Conn{Local: one, Remote: two}), wire.V1)
}

func TestG1_ALongerFormThanNecessaryFails(t *testing.T) {
	r := scale.NewReader([]byte{1, 0})
	if record.Read(r); !errors.Is(r.Err(), scale.ErrNotMinimal) {
		t.Errorf("got %v", r.Err())
	}
}
