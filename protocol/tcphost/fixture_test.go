package tcphost

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/flood"
)

// patience is only ever waited out by a test that fails.
const patience = time.Minute

// TestMain fails if any test leaves a goroutine behind.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// watchDescriptors fails the test if it ends with more descriptors than it began with.
func watchDescriptors(t *testing.T) {
	count := func() int {
		open, _ := os.ReadDir("/dev/fd") // where there is no such folder, only goroutines are watched
		return len(open)
	}
	warmUp, err := net.Listen("tcp", "127.0.0.1:0") // the runtime's poller keeps its own
	if err != nil {
		t.Fatal(err)
	}
	warmUp.Close()
	before := count()
	t.Cleanup(func() {
		if after := count(); after > before {
			t.Errorf("%d descriptors leaked", after-before)
		}
	})
}

// spy is a running host whose node writes down its events.
type spy struct {
	*Host
	t       *testing.T
	log     chan string
	errors  chan error
	shunned string
	stop    func()
}

func startSpy(t *testing.T, c Config) *spy {
	t.Helper()
	s := &spy{t: t, log: make(chan string, 1000), errors: make(chan error, 1000)}
	c.OnError = func(_ string, err error) {
		select {
		case s.errors <- err:
		default:
		}
	}
	if c.Codec == nil {
		c.Codec = flood.Codec{}
	}
	var err error
	if s.Host, err = Listen(c); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { defer close(done); s.Run(ctx, s) }()
	s.stop = func() { cancel(); <-done }
	t.Cleanup(s.stop)
	return s
}

func (s *spy) note(format string, args ...any) { s.log <- fmt.Sprintf(format, args...) }

func (s *spy) Admits(p protocol.Peer) bool { return s.Name(p) != s.shunned }
func (s *spy) Closed(p protocol.Peer)      { s.note("closed %s", s.Name(p)) }
func (s *spy) Writable(p protocol.Peer)    { s.note("writable %s", s.Name(p)) }
func (s *spy) Fired(t protocol.Timer)      { s.note("fired %d", t) }

func (s *spy) Opened(p protocol.Peer, c protocol.Conn) {
	how := map[[2]bool]string{{true, false}: "out", {false, true}: "in", {true, true}: "both"}
	s.note("opened %s as %d %s", s.Name(p), p, how[[2]bool{c.Dialled, c.Accepted}])
}

func (s *spy) Received(p protocol.Peer, m protocol.Message) {
	if flooded, ok := m.(*flood.Message); ok {
		s.note("%s sent %d", s.Name(p), flooded.Nonce())
	} else {
		s.note("%s sent %d bytes", s.Name(p), m.Size())
	}
}

func (s *spy) do(f func()) {
	s.t.Helper()
	if err := s.Do(f); err != nil {
		s.t.Fatal(err)
	}
}

func (s *spy) choose(other *spy) { s.do(func() { s.Choose(s.Add(other.config.Name, other.Addr())) }) }

// send writes to the first peer.
func (s *spy) send(nonce uint64, size int) {
	s.do(func() { s.Send(0, flood.NewMessage(nonce, make([]byte, size))) })
}

// expect demands that these are the node's next events.
func (s *spy) expect(events ...string) {
	s.t.Helper()
	for _, want := range events {
		if got := await(s.t, s.log); got != want {
			s.t.Fatalf("%s: got %q, want %q", s.config.Name, got, want)
		}
	}
}

func await[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		t.Fatal("nothing happened")
		panic("unreachable")
	}
}

// connected returns two hosts, of which a has dialled b.
func connected(t *testing.T, a, b Config) (*spy, *spy) {
	a.Name, b.Name = "a", "b"
	dialler, listener := startSpy(t, a), startSpy(t, b)
	dialler.choose(listener)
	dialler.expect("opened b as 0 out")
	listener.expect("opened a as 0 in")
	return dialler, listener
}

// connect returns a bare socket to s, which has introduced itself if it has a name.
func (s *spy) connect(name string) net.Conn {
	s.t.Helper()
	socket, err := net.Dial("tcp", s.Addr())
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { socket.Close() })
	if name != "" {
		if err := (introduction{name, true}).write(socket); err != nil {
			s.t.Fatal(err)
		}
	}
	return socket
}

// spew does not mind if the host hangs up before it has finished.
func spew(socket net.Conn, data []byte) { _, _ = socket.Write(data) }

func expectHangUp(t *testing.T, socket net.Conn) {
	t.Helper()
	_ = socket.SetReadDeadline(time.Now().Add(patience))
	if _, err := io.Copy(io.Discard, socket); os.IsTimeout(err) {
		t.Fatal("the host kept the connection")
	}
}
