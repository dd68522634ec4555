package tcphost

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// ErrBacklog says that a peer fell more than [Config.MaxUnsent] behind.
var ErrBacklog = errors.New("the peer does not read what it is sent")

// writeLen is the most that is written at once, and so the step in which the
// backlog falls and a peer's progress is seen.
const writeLen = 16 << 10

// outbox holds encoded messages between the loop and a stream's writer.
type outbox struct {
	lock   sync.Mutex
	queued []byte
	filled chan struct{}
	// unsent includes what the writer has in hand. The node awaits its falling
	// under below, which is otherwise 0.
	unsent, below atomic.Int64
}

func (o *outbox) take() []byte {
	o.lock.Lock()
	defer o.lock.Unlock()
	taken := o.queued
	o.queued = nil
	return taken
}

func (o *outbox) hasAwaitedRoom() bool { return o.unsent.Load() < o.below.Load() }

// openStream returns nil unless p's stream is open.
func (h *Host) openStream(p protocol.Peer) *stream {
	if s := h.peers[p].stream; s != nil && s.open {
		return s
	}
	return nil
}

// IsOpen says whether what is sent to p would be written.
func (h *Host) IsOpen(p protocol.Peer) bool { return h.openStream(p) != nil }

// Send implements [protocol.Host].
func (h *Host) Send(p protocol.Peer, m protocol.Message) {
	s := h.openStream(p)
	if s == nil {
		return
	}
	o := &s.out
	if o.unsent.Load() > int64(h.config.MaxUnsent) {
		s.end(ErrBacklog)
		return
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	before := len(o.queued)
	if raw, ok := m.(protocol.Raw); ok {
		o.queued = append(o.queued, raw...)
	} else {
		o.queued = h.config.Codec.Append(o.queued, m, s.conn, h.now)
	}
	o.unsent.Add(int64(len(o.queued) - before))
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

// Broadcast implements [protocol.Host].
func (h *Host) Broadcast(m protocol.Message, except protocol.Peer) {
	for p := range protocol.Peer(len(h.peers)) {
		if p != except {
			h.Send(p, m)
		}
	}
}

// Unsent implements [protocol.Host]. The transport is the kernel's send buffer.
func (h *Host) Unsent(p protocol.Peer) int {
	if s := h.openStream(p); s != nil {
		return int(s.out.unsent.Load())
	}
	return 0
}

// AwaitRoom implements [protocol.Host].
func (h *Host) AwaitRoom(p protocol.Peer, below int) {
	if s := h.openStream(p); s != nil {
		s.out.below.Store(int64(below))
		h.afterwards(s.offerRoom)
	}
}

func (s *stream) offerRoom() {
	if s.isCurrent() && s.out.hasAwaitedRoom() {
		s.out.below.Store(0)
		s.host.node.Writable(s.peer.id)
	}
}

// writeAll is an open stream's writer.
func (s *stream) writeAll() {
	for s.ctx.Err() == nil {
		select {
		case <-s.out.filled:
			s.flush()
		case <-s.host.stopping.Done():
			s.flush()
			s.end(ErrStopped)
		case <-s.ctx.Done():
		}
	}
}

func (s *stream) flush() {
	for part := range slices.Chunk(s.out.take(), writeLen) {
		_ = s.socket.SetWriteDeadline(time.Now().Add(s.host.config.Timeout)) // if the socket is closed, the write says how
		if _, err := s.socket.Write(part); err != nil {
			s.end(err)
			return
		}
		if s.out.unsent.Add(-int64(len(part))); s.out.hasAwaitedRoom() {
			s.host.post(s.host.events, s.offerRoom)
		}
	}
}
