package link

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// Port is one node's end of the network. Use it only while handling that node's
// events, or between runs.
type Port struct {
	// What every reception touches comes first.
	endpoint          Endpoint
	received          int64
	steady            bool // running, and no stream has ever closed or stalled
	ideal             bool
	paces             bool // the transport is BBR
	uniform           bool // latencies are constant: there is no jitter and no fault
	hasStreams        bool // some connection has left the common case
	traced            bool
	firstReassembling uint16 // a copy of the first 16 connections' flag
	down              lane

	// Then what one over TCP does.
	net    *Network
	random rng.Stream
	seq    uint32 // orders this port's simultaneous events
	id     NodeID

	// Then what sending does.
	conns   []conn
	sent    int64
	up      lane
	senders []sender // by peer; none on ideal
	grace   Time     // on ideal, the uplink takes messages this far ahead
	rates   [2]Rate  // by direction

	waiting fifo.Queue[Peer] // on ideal, whose messages the uplink takes next
	streams []*stream        // by peer; made on first use
	added   map[NodeID]addition
	lost    int64
	life    uint32 // counts crashes
	running bool
	stalled bool
	_       [24]byte // starts each port on a cache line
}

type connState uint8

const (
	closed connState = iota
	dialling
	open
)

// connFlags say which parts of a connection's [stream] are in use, so that the
// common case need not look.
type connFlags uint8

const (
	backlogged   connFlags = 1 << iota // something is unsent
	throttled                          // the reader has stalled or crashed
	repairing                          // something sent was lost
	reassembling                       // something arrived in part, or behind a hole
	avoiding                           // a CUBIC epoch is under way
	delayed                            // something took longer than the latency, and could be overtaken
	dialled                            // this end asked for the stream
	severed                            // this end crashed, and has yet to tell the other
)

// conn is one end of a wire: 32 bytes, free of pointers.
type conn struct {
	latency     Time
	backMicros  uint32
	remote      NodeID
	peer        Peer   // the remote end's name for this one
	loss        uint32 // a Chance
	epoch       uint16 // counts incarnations, so that stale events can be told
	remoteEpoch uint16
	state       connState
	flags       connFlags
}

func (c *conn) back() Time      { return fromMicros(c.backMicros) }
func (c *conn) roundTrip() Time { return c.latency + c.back() }

// Attach sets what the port reports to.
func (p *Port) Attach(e Endpoint) { p.endpoint = e }

// Peers counts the port's peers, connected or not.
func (p *Port) Peers() int { return len(p.conns) }

// Remote returns the node that peer stands for.
func (p *Port) Remote(peer Peer) NodeID { return p.conns[peer].remote }

// Latency returns the one-way latency to peer, without faults or jitter.
func (p *Port) Latency(peer Peer) Time { return p.conns[peer].latency }

// IsOpen reports whether there is a stream to peer.
func (p *Port) IsOpen(peer Peer) bool { return p.conns[peer].state == open }

// IsDialling reports whether a dial to peer awaits its answer.
func (p *Port) IsDialling(peer Peer) bool { return p.conns[peer].state == dialling }

// Dialled reports whether this end dialled the current stream to peer. It is
// true at both ends if their dials crossed, and at neither of an open wire.
func (p *Port) Dialled(peer Peer) bool { return p.conns[peer].flags&dialled != 0 }

// Send writes a message of less than 4 GiB to peer's stream, and reports whether
// that is open.
func (p *Port) Send(w *engine.Worker, peer Peer, msg protocol.Message, size int) bool {
	c := &p.conns[peer]
	if c.state != open {
		return false
	}
	p.sent++
	if p.traced {
		msg = p.follow(w.Now(), peer, msg)
	}
	if p.ideal {
		p.writeIdeal(w, peer, c, msg, size)
	} else {
		p.writeTCP(w, peer, c, msg, size)
	}
	return true
}

// Broadcast sends a message to every open peer but one, which may be
// protocol.NoPeer, and returns the number of copies.
func (p *Port) Broadcast(w *engine.Worker, msg protocol.Message, size int, except Peer) (copies int) {
	if p.fitsAtOnce(w.Now(), size) {
		return p.broadcastAtOnce(w, msg, size, except)
	}
	for peer := range Peer(len(p.conns)) {
		if peer != except && p.Send(w, peer, msg, size) {
			copies++
		}
	}
	return copies
}

// Unsent counts the bytes written to peer that the transport has yet to take.
func (p *Port) Unsent(_ *engine.Worker, peer Peer) int {
	if p.conns[peer].flags&backlogged == 0 {
		return 0
	}
	return p.streams[peer].unsentBytes
}

// AwaitRoom asks for one call of Writable, once Unsent is less than below. A
// later request replaces it, and a close cancels it.
func (p *Port) AwaitRoom(w *engine.Worker, peer Peer, below int) {
	if !p.IsOpen(peer) {
		return
	}
	s := p.stream(peer)
	s.roomBelow = below
	if s.hasRoom() {
		p.wake(w, peer, w.Now())
	}
}

// wake has peer's stream looked at again, at the given time if not before.
func (p *Port) wake(w *engine.Worker, peer Peer, at Time) {
	s := p.stream(peer)
	if at < s.wakeAt {
		s.wakeAt = at
		p.remind(w, peer, at, kindWake)
	}
}

func (p *Port) onWake(w *engine.Worker, ev *engine.Event) {
	peer := Peer(ev.Source)
	if !p.isCurrent(ev) || p.streams[peer].wakeAt != w.Now() {
		return
	}
	s := p.streams[peer]
	s.wakeAt = forever
	if p.ideal {
		p.rejoinUplink(w, peer)
	} else {
		p.pump(w, peer)
	}
	if s.hasRoom() {
		s.roomBelow = 0
		p.endpoint.Writable(peer)
	}
}
