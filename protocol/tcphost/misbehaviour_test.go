package tcphost

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/flood"
	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	statement "github.com/hearsay-sim/hearsay/protocol/statement/wire"
	txsub "github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

const short = 300 * time.Millisecond

// expectUnharmed demands that b's stream with a still works, and never closed.
func expectUnharmed(a, b *spy) {
	a.send(1, 10)
	b.expect("a sent 1")
	b.send(2, 10)
	a.expect("b sent 2")
}

func (s *spy) expectError(want error) {
	s.t.Helper()
	if err := await(s.t, s.errors); want != nil && !errors.Is(err, want) {
		s.t.Errorf("the connection ended with %v, want %v", err, want)
	}
}

func TestBadFrameCostsOnlyItsConnection(t *testing.T) {
	half := scale.AppendFrame(nil, make([]byte, 100))[:50]
	for name, c := range map[string]struct {
		bytes  []byte
		hangUp bool
		want   error
	}{
		"garbage":                    {bytes: bytes.Repeat([]byte{0xff}, 64)},
		"oversize length":            {bytes: binary.AppendUvarint(nil, 1<<40), want: scale.ErrFrameTooLarge},
		"half a frame, then silence": {bytes: half, want: os.ErrDeadlineExceeded},
		"half a frame, then a close": {bytes: half, hangUp: true, want: io.ErrUnexpectedEOF},
	} {
		t.Run(name, func(t *testing.T) {
			watchDescriptors(t)
			a, b := connected(t, Config{}, Config{Timeout: short})
			socket := b.connect("bad")
			if spew(socket, c.bytes); c.hangUp {
				_ = socket.(*net.TCPConn).CloseWrite()
			}
			expectHangUp(t, socket)
			b.expect("opened bad as 1 in", "closed bad")
			b.expectError(c.want)
			expectUnharmed(a, b) // a has been silent for longer than the time-out
		})
	}
}

func TestPeerThatNeverReadsCostsOnlyItsConnection(t *testing.T) {
	for want, c := range map[error]Config{ErrBacklog: {MaxUnsent: 1 << 20}, os.ErrDeadlineExceeded: {MaxUnsent: 1 << 30, Timeout: short}} {
		t.Run(want.Error(), func(t *testing.T) {
			watchDescriptors(t)
			a, b := connected(t, Config{}, c)
			b.connect("deaf")
			b.expect("opened deaf as 1 in")
			for range 32 {
				b.do(func() { b.Send(1, make(protocol.Raw, 1<<20)) })
			}
			b.expect("closed deaf")
			b.expectError(want)
			expectUnharmed(a, b)
		})
	}
}

func TestShutdownDoesNotWaitForPeerThatNeverReads(t *testing.T) {
	watchDescriptors(t)
	b := startSpy(t, Config{Name: "b", Timeout: time.Hour})
	b.connect("deaf")
	b.expect("opened deaf as 0 in")
	b.do(func() { b.Send(0, make(protocol.Raw, 32<<20)) })
	b.stop()
}

var bundled = map[string]Config{
	"statement": {Codec: statement.Codec{}, Hello: protocol.Hello{Version: uint16(statement.V1), Role: uint8(statement.Full)}},
	"txsub":     {Codec: txsub.Codec{}, Hello: protocol.Hello{Version: txsub.Version}},
	"specmsg":   {Codec: collator.Codec{}},
}

func TestEveryCodecHangsUpOnBadFrames(t *testing.T) {
	frames := [][]byte{bytes.Repeat([]byte{0xff}, 1<<17), binary.AppendUvarint(nil, 1<<40), {100, 0, 0}}
	for name, c := range bundled {
		t.Run(name, func(t *testing.T) {
			watchDescriptors(t)
			c.Timeout = short
			_, b := connected(t, c, c)
			c.Name, c.RedialMin = "bad", protocol.Never
			bad := startSpy(t, c)
			bad.choose(b)
			for _, frame := range frames {
				bad.expect("opened b as 0 out")
				bad.do(func() { bad.Send(0, protocol.Raw(frame)) })
				b.expect("opened bad as 1 in", "closed bad") // and never "closed a"
				bad.expect("closed b")
				bad.do(func() { bad.Dial(0) })
			}
		})
	}
}

func TestBadHandshakeNeverReachesTheNode(t *testing.T) {
	for name, c := range bundled {
		t.Run(name, func(t *testing.T) {
			watchDescriptors(t)
			c.Name, c.MaxPeers = "b", 1
			b := startSpy(t, c)
			for _, name := range []string{"", "first", "second"} {
				socket := b.connect(name)
				spew(socket, bytes.Repeat([]byte("GET / HTTP/1.1\r\n"), 5000))
				expectHangUp(t, socket)
				b.expectError(nil)
			}
			c.Name = "a"
			startSpy(t, c).choose(b)
			b.expect("opened a as 0 in") // the strangers' number is free again
		})
	}
}

func TestSilentConnectionTimesOut(t *testing.T) {
	b := startSpy(t, Config{Name: "b", HandshakeTimeout: short})
	expectHangUp(t, b.connect(""))
	b.expectError(os.ErrDeadlineExceeded)
}

func TestSilentConnectionsCannotKeepOthersOut(t *testing.T) {
	watchDescriptors(t)
	b := startSpy(t, Config{Name: "b", HandshakeTimeout: time.Hour, MaxUnnamed: 4})
	oldest := b.connect("")
	for range 10 {
		b.connect("")
	}
	expectHangUp(t, oldest)
	b.connect("good")
	b.expect("opened good as 0 in")
}

func TestBorrowedNameDisplacesNobody(t *testing.T) {
	a, b := connected(t, Config{}, Config{})
	expectHangUp(t, b.connect("a"))
	b.expectError(ErrRefused)
	expectUnharmed(a, b)
}

func TestStrangersAreLimited(t *testing.T) {
	for _, c := range []Config{{MaxInbound: 2}, {MaxPeers: 2}} {
		c.Name = "b"
		b := startSpy(t, c)
		for i := range 2 {
			b.connect(fmt.Sprint(i))
			b.expect(fmt.Sprintf("opened %d as %d in", i, i))
		}
		expectHangUp(t, b.connect("third"))
		b.expectError(ErrRefused)
	}
}

// brittle is a codec that panics on the nonce 13.
type brittle struct {
	flood.Codec
	protocol.Decoder
}

func (b brittle) NewDecoder(r io.Reader, c protocol.Conn) protocol.Decoder {
	return brittle{Decoder: b.Codec.NewDecoder(r, c)}
}

func (b brittle) Decode() (protocol.Message, error) {
	m, err := b.Decoder.Decode()
	if err == nil && m.(*flood.Message).Nonce() == 13 {
		panic("unlucky")
	}
	return m, err
}

func TestCodecPanicCostsOnlyItsConnection(t *testing.T) {
	a, b := connected(t, Config{}, Config{Codec: brittle{}})
	spew(b.connect("bad"), flood.Codec{}.Append(nil, flood.NewMessage(13, nil), protocol.Conn{}, 0))
	b.expect("opened bad as 1 in", "closed bad")
	b.expectError(ErrCodecPanicked)
	expectUnharmed(a, b)
}
