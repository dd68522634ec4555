// Package tcphost runs a [protocol.Node] on real TCP and the wall clock.
//
// One goroutine, the one in [Host.Run], handles all of a node's events. Each
// connection has a reader and a writer beside it, so a slow or hostile peer holds
// up nothing but its own stream.
//
// A connection begins with an exchange of names, which gives a peer an identity
// that outlives it. All that follows is the protocol's own handshake and framing.
// There is no libp2p transport, no encryption and no proof of a name: use it on a
// network that you trust, or through a tunnel.
package tcphost

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2" //nolint:depguard // a real node's draws must not be predictable
	"net"
	"sync"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// linger is how long a host that is shutting down goes on writing what was sent.
const linger = time.Second

// ErrStopped is returned by [Host.Do] once the host has shut down.
var ErrStopped = errors.New("tcphost: the host has stopped")

// Host is a [protocol.Host] on real sockets. [Host.Do] and [Host.Addr] may be
// called from anywhere. Its other methods are for before [Host.Run], for the
// node's events, and for the functions given to Do.
type Host struct {
	protocol.Monitor
	config   Config
	listener net.Listener
	keys     *protocol.Interner
	epoch    time.Time

	// The channels are unbuffered: a goroutine waits with its one event, which
	// bounds memory and pushes back on the peer.
	events, messages, finished chan func()
	// stopping ends when the loop does, and sockets once they have lingered.
	stopping, sockets  context.Context
	stop, closeSockets context.CancelFunc
	goroutines         sync.WaitGroup

	// The rest belongs to the loop.
	node     protocol.Node
	now      protocol.Time
	deferred []func() // events that the node's own calls gave rise to
	stalled  bool
	alarms   alarms
	timers   []*alarm
	work     *workQueue
	directory
}

// Listen returns a host that has its port, and takes connections once it runs.
func Listen(c Config) (*Host, error) {
	if err := c.complete(); err != nil {
		return nil, fmt.Errorf("tcphost: %w", err)
	}
	listener, err := net.Listen("tcp", c.Address)
	if err != nil {
		return nil, fmt.Errorf("tcphost: %w", err)
	}
	h := &Host{
		Monitor: c.Monitor, config: c, listener: listener, keys: protocol.NewInterner(), epoch: time.Now(),
		events: make(chan func()), messages: make(chan func()), finished: make(chan func()),
		work: newWorkQueue(), named: map[string]*peer{},
	}
	h.stopping, h.stop = context.WithCancel(context.Background())
	h.sockets, h.closeSockets = context.WithCancel(context.Background())
	return h, nil
}

// Addr returns where the host listens.
func (h *Host) Addr() string { return h.listener.Addr().String() }

// Run gives the node its events until ctx ends, and then closes the host. Call it
// once.
func (h *Host) Run(ctx context.Context, node protocol.Node) {
	defer h.Close()
	h.node = node
	h.goroutines.Go(h.acceptAll)
	wake := time.NewTimer(protocol.Never)
	defer wake.Stop()
	for h.handle(func() {}); ctx.Err() == nil; {
		if h.takeTurn() {
			continue
		}
		wake.Reset(h.alarms.next() - h.clock())
		select {
		case event := <-h.finished:
			h.handle(event)
		case event := <-h.readable():
			h.handle(event)
		case event := <-h.events:
			h.handle(event)
		case <-wake.C:
		case <-ctx.Done():
		}
	}
}

// takeTurn handles one ready event of each kind, in the order that
// [protocol.Timer] gives, so that no kind starves another. It says whether there
// were any.
func (h *Host) takeTurn() (busy bool) {
	if len(h.timers) > 0 {
		busy = h.ringIfDue(h.timers[0])
	}
	for _, source := range [...]chan func(){h.finished, h.events} {
		busy = h.poll(source) || busy
	}
	busy = h.poll(h.readable()) || busy
	return len(h.alarms) > 0 && h.ringIfDue(h.alarms[0]) || busy
}

func (h *Host) poll(source chan func()) bool {
	select {
	case event := <-source:
		h.handle(event)
		return true
	default:
		return false
	}
}

func (h *Host) readable() chan func() {
	if h.stalled {
		return nil
	}
	return h.messages
}

// handle runs an event, and then those that it deferred.
func (h *Host) handle(event func()) {
	for {
		h.now = h.clock()
		event()
		if len(h.deferred) == 0 {
			return
		}
		event, h.deferred = h.deferred[0], h.deferred[1:]
	}
}

// afterwards keeps the promise that a node is never called from within its own call.
func (h *Host) afterwards(event func()) { h.deferred = append(h.deferred, event) }

// post hands the loop an event from another goroutine, unless the loop has ended.
func (h *Host) post(to chan<- func(), event func()) bool {
	select {
	case to <- event:
		return true
	case <-h.stopping.Done():
		return false
	}
}

// Do runs f as one of the node's events, and waits for it. It is how an
// application reaches its node. Calling it from an event would deadlock.
func (h *Host) Do(f func()) error {
	done := make(chan struct{})
	if !h.post(h.events, func() { defer close(done); f() }) {
		return ErrStopped
	}
	<-done
	return nil
}

// Close releases a host that will not be run; [Host.Run] closes its own. What was
// sent has a second to leave. When Close returns, no goroutine or socket remains.
func (h *Host) Close() {
	h.stop()
	_ = h.listener.Close() // it fails only if it is closed already
	for _, s := range h.unnamed {
		s.end(ErrStopped)
	}
	for _, p := range h.peers {
		if p.stream != nil && !p.stream.open {
			p.stream.end(ErrStopped)
		}
	}
	impatience := time.AfterFunc(linger, h.closeSockets)
	h.goroutines.Wait()
	impatience.Stop()
	h.closeSockets()
}

// Stall stops or resumes reading from every stream.
func (h *Host) Stall(stalled bool) { h.stalled = stalled }

// Restart drops the node's streams, timers and work without telling it, as a new
// process would find things. Peers keep their numbers, and the chosen are dialled.
func (h *Host) Restart() {
	h.deferred, h.stalled, h.work = nil, false, newWorkQueue()
	for _, t := range h.timers {
		h.alarms.set(t, protocol.Never)
	}
	for _, p := range h.peers {
		h.detach(p)
		if p.backoff = 0; p.chosen {
			h.Dial(p.id)
		}
	}
}

func (h *Host) clock() protocol.Time { return time.Since(h.epoch) }

// Now implements [protocol.Host]. It stands still during an event.
func (h *Host) Now() protocol.Time { return h.now }

// Epoch implements [protocol.Host].
func (h *Host) Epoch() time.Time { return h.epoch }

// Random implements [protocol.Host].
func (h *Host) Random() uint64 { return rand.Uint64() }

// Keys implements [protocol.Host].
func (h *Host) Keys() *protocol.Interner { return h.keys }
