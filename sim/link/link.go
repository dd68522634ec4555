// Package link carries reliable streams over shared, lossy access links.
//
// Each node has a [Port], with one uplink and one downlink that all its
// connections share. Loss never removes a message from an open stream: it causes
// delay, back-pressure and finally a close. docs/network-model.md states the
// model, and comments cite its rules, L1 to L14.
//
// A port changes only its own state, and ports talk only through events, so a
// [Network] runs on any number of workers with the same outcome.
package link

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

type (
	// Time is virtual time, or a span of it.
	Time = engine.Time
	// NodeID numbers the nodes from 0.
	NodeID = engine.NodeID
	// Peer numbers a node's wires from 0, in the order given, for the whole run.
	Peer = protocol.Peer
)

// Rate is in bits a second. Anything below one byte a second counts as that.
type Rate = int64

// Chance is a probability in billionths.
type Chance = int64

// Certain is the chance of what always happens.
const Certain Chance = 1e9

// forever is later than any run, yet small enough to add to without overflow.
const forever Time = 1 << 61

// Transport says how streams behave.
type Transport string

// The transports.
const (
	Cubic Transport = "cubic" // Linux's default TCP
	BBR   Transport = "bbr"   // paces, and does not slow down for random loss
	Ideal Transport = "ideal" // no headers, windows or loss
)

// Config holds what is common to all links. Start from [Defaults].
type Config struct {
	Seed        uint64
	Transport   Transport
	IdleRestart bool    // an idle connection's window shrinks (L8)
	Queue       Time    // the longest wait at a bottleneck (L9)
	Buffer      int64   // the bytes that a stalled reader absorbs (L12)
	Timeout     Time    // the silence that closes a connection (L13); may be protocol.Never
	Jitter      Time    // the most that is added at random to a one-way trip
	LossBurst   float64 // the mean number of packets lost in a row; 1 or less is independent loss

	HandshakeRoundTrips int // from a dial until the dialler can write; at least 1
}

// Defaults returns the configuration of a scenario that sets nothing.
func Defaults() Config {
	return Config{
		Transport:           Cubic,
		IdleRestart:         true,
		Queue:               2 * time.Second,
		Buffer:              256 << 10,
		Timeout:             30 * time.Second,
		HandshakeRoundTrips: 3,
	}
}

// Access is one node's link to the network.
type Access struct{ Up, Down Rate }

// Path is the way between two nodes, seen from the first. Neither latency may be
// below the engine's lookahead.
type Path struct {
	Out, Back Time
	Loss      Chance // per packet, in each direction; ideal ignores it
}

func (p Path) reversed() Path { return Path{Out: p.Back, Back: p.Out, Loss: p.Loss} }

// Wire makes A and B peers of each other. Two nodes share at most one.
type Wire struct {
	A, B NodeID
	Path      // seen from A
	Open bool // connected at time 0, when both ports must be started
}

// Endpoint is what a port reports to. Apart from Lost and Used, its methods are called
// only from [Port.Handle], and may use the port.
type Endpoint interface {
	// Admits is asked before a dial from peer is accepted. The peer may be one
	// that the port has only just learnt of (see [Port.Add]).
	Admits(peer Peer) bool
	// Opened reports a new stream. Wires that are open at time 0 get no call.
	Opened(peer Peer)
	// Closed reports the end of a stream, whichever side ended it, unless this
	// port crashed.
	Closed(peer Peer)
	// DialFailed reports a dial that was refused, unanswered or called off.
	DialFailed(peer Peer)
	// Received delivers peer's next message, with the size it was sent with.
	Received(peer Peer, msg protocol.Message, size int)
	// Writable answers [Port.AwaitRoom].
	Writable(peer Peer)
	// Lost reports a message that this port threw away because of a close or a
	// crash. Like Used, it must only take note.
	Lost()
	// Used reports each second in which a link was not idle, once and in order.
	// It can come from within any call on the port, so it must only take note.
	// The second may be long past or, behind a queue, past the end of the run.
	Used(d Direction, second int64, u Usage)
}

// Direction tells a node's uplink from its downlink.
type Direction uint8

// The directions.
const (
	Up Direction = iota
	Down
)

// Usage is what crossed an uplink or a downlink.
type Usage struct {
	Bytes         int64 // everything, so including the next two
	Headers       int64
	Retransmitted int64 // payload bytes
	Drops         int64 // segments that found the queue full
}
