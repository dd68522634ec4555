package link

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
)

// stream is the state of a connection that has left the common case, in which
// every message leaves at once and arrives whole. It is made on first use.
type stream struct {
	incarnation

	// These outlive a close, as the events that they describe do.
	signalArrives Time // the last signal
	tickets       int  // on ideal, the stream's places in the port's waiting line
	// crossed says that the peer has taken a dial that had been called off, and none
	// of this end's has succeeded since.
	crossed bool
}

// incarnation is the part of a stream that a close wipes.
type incarnation struct {
	unsent      fifo.Queue[parcel]
	unsentBytes int
	headSent    int  // how much of the first unsent message has gone
	roomBelow   int  // what AwaitRoom asked for
	wakeAt      Time // of the pending kindWake, or forever
	dataArrives Time // the last byte sent, which nothing may overtake (L10)

	credit int64 // while throttled, the bytes that the reader can still absorb
	stalls stopwatch

	recovery
	cubic
	reassembly

	unread fifo.Queue[parcel] // arrived during a stall
}

// parcel is a message in a queue.
type parcel struct {
	msg  protocol.Message
	size int
}

func (p *Port) hasStream(peer Peer) bool {
	return int(peer) < len(p.streams) && p.streams[peer] != nil
}

func (p *Port) stream(peer Peer) *stream {
	if !p.hasStream(peer) {
		p.streams = append(p.streams, make([]*stream, len(p.conns)-len(p.streams))...)
		p.hasStreams = true
		p.streams[peer] = &stream{wakeAt: forever}
	}
	return p.streams[peer]
}

func (s *stream) hasRoom() bool { return s.unsentBytes < s.roomBelow }

// enqueue puts a message behind what is unsent.
func (p *Port) enqueue(peer Peer, msg protocol.Message, size int) {
	s := p.stream(peer)
	s.unsent.Push(parcel{msg, size})
	s.unsentBytes += size
	p.conns[peer].flags |= backlogged
}

// dequeue takes up to limit bytes of the first unsent message, and says whether
// they are its last.
func (s *stream) dequeue(c *conn, limit int) (msg protocol.Message, bytes int, last bool) {
	head := s.unsent.First()
	bytes = min(limit, head.size-s.headSent)
	s.headSent += bytes
	s.unsentBytes -= bytes
	s.credit -= int64(bytes)
	if s.headSent < head.size {
		return nil, bytes, false
	}
	s.headSent = 0
	msg = s.unsent.Pop().msg
	if s.unsent.Len() == 0 {
		c.flags &^= backlogged
	}
	return msg, bytes, true
}

// arrival returns when data that takes span to leave, starting at leaves, begins
// to arrive. Jitter and faults only delay it, and never reorder a stream (L10).
func (p *Port) arrival(peer Peer, leaves, span, delay Time) Time {
	if jitter := p.net.config.Jitter; jitter > 0 {
		delay += p.random.Between(0, jitter)
	}
	c := &p.conns[peer]
	at := leaves + c.latency + delay
	if delay > 0 || c.flags&delayed != 0 {
		c.flags |= delayed
		s := p.stream(peer)
		at = max(at, s.dataArrives)
		s.dataArrives = at + span
	}
	return at
}
