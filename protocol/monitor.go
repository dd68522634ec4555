package protocol

// The handles of a protocol's metrics, issued by package param.
type (
	// Counter is a total that only grows.
	Counter uint16
	// Distribution collects samples.
	Distribution uint16
	// Budget is a level that rises and falls, usually under a limit.
	Budget uint16
)

// Stage names a wait on an item's way from one node to the next.
type Stage string

// The stages that protocols share. A protocol may name others.
const (
	StageTick       Stage = "waiting for the tick"
	StageLease      Stage = "waiting for the lease"
	StageOutbox     Stage = "outbox or parked"
	StageValidation Stage = "validation"
)

// Copies tallies the item bodies in a received message. Duplicates were already
// held or pending, and unwanted ones are a filter's false positives. Both are
// among the received.
type Copies struct {
	Received, Duplicate, Unwanted                int
	ReceivedBytes, DuplicateBytes, UnwantedBytes int
}

// Monitor is where a node reports on itself. Nothing comes back that could
// change what it does.
type Monitor interface {
	// Count adds n to c.
	Count(c Counter, n int64)
	// Observe adds a sample, at least 0, to d.
	Observe(d Distribution, sample int64)
	// Level reports how much of b is in use from now on. A bound that holds for
	// each peer has a queue for each, numbered as the peers are; a bound on the
	// whole node has only queue 0. At or above the limit, a queue is full.
	Level(b Budget, queue int, level, limit int64)
	// Dropped counts what was lost for want of room in b.
	Dropped(b Budget, n int64)

	// Copied counts received item bodies.
	Copied(c Copies)
	// Accepted reports that the node took an item for good, in the copy that
	// came from the given peer.
	Accepted(k Key, from Peer)

	// Tracing says whether the next two are worth calling. It never changes.
	Tracing() bool
	// Waited reports that a stage has just ended for an item on its way to or
	// from p, or to all peers if p is NoPeer. Time on the wire is the host's.
	Waited(k Key, p Peer, s Stage)
	// Lost reports that a copy on its way to or from p goes no further, and why.
	Lost(k Key, p Peer, why string)
}
