// Package protocol is the contract between a protocol and whatever runs it.
//
// A protocol is a state machine, a [Node]. Its [Host] calls it with one event
// at a time, and it asks the host for everything else. It has no goroutines,
// clock, sockets or global state, so it cannot tell a simulation from a real
// network.
package protocol

import (
	"math"
	"time"
)

// Time is a reading of a node's monotonic clock: the time since the host began.
type Time = time.Duration

// Never is later than any reading of the clock.
const Never Time = math.MaxInt64

// Peer is one node's name for another. Peers are numbered densely from 0, so
// they can index a slice, and a number outlives the peer's connections.
type Peer uint32

// NoPeer stands where there is no peer, as for an item published locally.
const NoPeer Peer = math.MaxUint32

// Timer names one of a node's timers. Hosts index a slice by it, so number
// timers densely from 0.
//
// Of the events ready at one instant, timer 0 is handled first, then finished
// work, then stream events, then timers 1 to 15 in order, then the other timers
// in an order that favours none (G15, T45).
type Timer uint32

// OrderedTimers is the first of the timers that no order favours.
const OrderedTimers Timer = 16

// Node is a protocol's state machine. A host never calls it concurrently, nor
// from within a call that the node made.
type Node interface {
	// Admits is asked before the host dials or accepts p.
	Admits(p Peer) bool
	// Opened reports a new stream to p. There is at most one at a time.
	Opened(p Peer, c Conn)
	// Closed reports that p's stream has ended, whichever side ended it.
	Closed(p Peer)
	// Received delivers p's next message.
	Received(p Peer, m Message)
	// Writable answers [Host.AwaitRoom].
	Writable(p Peer)
	// Fired reports that t's time has come.
	Fired(t Timer)
}

// Host is everything a node may ask of the world.
type Host interface {
	Monitor

	// Now never goes back.
	Now() Time
	// Epoch is what this node's wall clock read when Now was 0.
	Epoch() time.Time
	// Random returns 64 uniform bits.
	Random() uint64
	// Keys returns the interner for this node's tables.
	Keys() *Interner

	// Send writes m to p's stream. It does nothing if that is not open.
	Send(p Peer, m Message)
	// Broadcast sends m to every open peer but one, which may be NoPeer.
	Broadcast(m Message, except Peer)
	// Unsent counts the bytes written to p that the transport has yet to take.
	Unsent(p Peer) int
	// AwaitRoom asks for one call of Writable, once Unsent(p) < below. A later
	// request replaces it, and a close cancels it.
	AwaitRoom(p Peer, below int)

	// Dial connects to p now, unless it is open, opening or not admitted. The
	// host redials the peers it dialled first without being asked.
	Dial(p Peer)
	// Disconnect closes p's stream, losing what is unsent. Nothing more is
	// received from it, and Closed follows as an event of its own.
	Disconnect(p Peer)

	// SetTimer makes t fire once, at the given time or now if that is past. It
	// replaces t's earlier setting, and Never stops it. Postponing or stopping
	// a timer is cheap.
	SetTimer(t Timer, at Time)

	// Work queues the items 0 to items-1 of job behind all earlier work. Each
	// occupies one worker for the given time.
	Work(job Job, items int, each time.Duration)
	// SetWorkers sets how many items are worked on at once, at first 1.
	SetWorkers(n int)
}

// Job is a batch of computation, such as the signatures of one message.
type Job interface {
	// Do computes an item. It may run on another goroutine, beside the node and
	// other items, so it must touch only that item's own data.
	Do(item int)
	// Done is an event of the node, at the instant the item finishes.
	Done(item int)
}

// Base admits every peer and ignores every event. Embed it in a [Node] and
// write only the methods that matter.
type Base struct{}

// Admits implements [Node].
func (Base) Admits(Peer) bool { return true }

// Opened implements [Node].
func (Base) Opened(Peer, Conn) {}

// Closed implements [Node].
func (Base) Closed(Peer) {}

// Received implements [Node].
func (Base) Received(Peer, Message) {}

// Writable implements [Node].
func (Base) Writable(Peer) {}

// Fired implements [Node].
func (Base) Fired(Timer) {}
