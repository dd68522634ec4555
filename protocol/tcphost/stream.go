package tcphost

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// ErrCodecPanicked says that a peer's bytes made the codec panic. That is a bug in
// the codec, but it costs only the connection.
var ErrCodecPanicked = errors.New("the codec panicked")

// stream is one connection, from its first byte.
type stream struct {
	host    *Host
	dialler bool
	began   time.Time
	// end closes the socket, which stops the reader and the writer.
	ctx context.Context
	end context.CancelCauseFunc

	// These are set as it is dialled or admitted. Only the loop may follow peer.
	peer   *peer
	name   string
	chosen bool
	// These are set before it opens.
	socket net.Conn
	conn   protocol.Conn

	open bool // the node has been told of it
	out  outbox
}

func (h *Host) newStream() *stream {
	s := &stream{host: h, began: time.Now(), out: outbox{filled: make(chan struct{}, 1)}}
	s.ctx, s.end = context.WithCancelCause(h.sockets)
	return s
}

func (s *stream) isCurrent() bool { return s.peer.stream == s }

func (s *stream) dial(address string) {
	ctx, cancel := context.WithTimeout(s.ctx, s.host.config.HandshakeTimeout)
	defer cancel()
	if socket, err := s.host.config.Dial(ctx, address); err != nil {
		s.report(err)
	} else {
		s.serve(socket)
	}
}

// serve sees a connection through, as its reader.
func (s *stream) serve(socket net.Conn) {
	s.socket = socket
	hangUp := func() { _ = socket.Close() } // whatever went wrong is reported already
	context.AfterFunc(s.ctx, hangUp)
	defer hangUp()
	s.report(s.converse())
}

// report gives the loop the first reason that there was to end the stream.
func (s *stream) report(err error) {
	s.end(err)
	s.host.post(s.host.events, func() { s.host.ended(s, context.Cause(s.ctx)) })
}

func (s *stream) converse() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrCodecPanicked, cause, debug.Stack())
		}
	}()
	if err := s.handshake(); err != nil {
		return err
	}
	if !s.host.post(s.host.events, func() { s.host.opened(s) }) {
		return ErrStopped
	}
	return s.readAll()
}

func (s *stream) readAll() error {
	h := s.host
	in := &reader{buffered: bufio.NewReader(s.socket), socket: s.socket, patience: h.config.Timeout}
	for decoder := h.config.Codec.NewDecoder(in, s.conn); ; {
		in.begun = false
		m, err := decoder.Decode()
		if err != nil {
			return err
		}
		deliver := func() {
			if s.isCurrent() {
				h.node.Received(s.peer.id, m)
			}
		}
		select {
		case h.messages <- deliver:
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
}

// reader waits for ever between messages, but not within one.
type reader struct {
	buffered *bufio.Reader
	socket   net.Conn
	patience time.Duration
	begun    bool // some of a message has been read
}

func (r *reader) Read(p []byte) (int, error) {
	if r.buffered.Buffered() == 0 {
		var deadline time.Time
		if r.begun {
			deadline = time.Now().Add(r.patience)
		}
		_ = r.socket.SetReadDeadline(deadline) // if the socket is closed, the read says how
	}
	n, err := r.buffered.Read(p)
	r.begun = r.begun || n > 0
	return n, err
}
