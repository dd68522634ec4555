// Package engine runs events in virtual time, on several workers, with the same
// outcome as on one. It knows nothing of networks.
//
// Events belong to nodes. No node can affect another sooner than the lookahead,
// so time is cut into windows no wider than that, and within a window each node
// runs through its own events without regard to the others. Nodes are dealt into
// lanes, which workers claim one at a time.
package engine

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// Time is virtual time since the start of the run.
type Time = time.Duration

// NodeID numbers the nodes from 0.
type NodeID uint32

// Kind says what an event is. Of a node's simultaneous events, the lowest kind
// goes first.
type Kind uint8

// Event is something that happens to one node.
//
// Simultaneous events of one kind are ordered by a seeded hash of their Source
// and time, so that no source wins every race, and then by Seq. The scheduler
// must set these so that no two events agree in all, from nothing that depends
// on workers or windows.
type Event struct {
	At     Time
	Node   NodeID
	Source uint32
	Seq    uint32 // may wrap
	Kind   Kind

	// The rest is the scheduler's to use.
	Flags   uint8
	Epoch   uint16
	A, B    uint32
	Message protocol.Message
}

// before orders two events of one node.
func before(a, b *Event, seed uint64) bool {
	switch {
	case a.At != b.At:
		return a.At < b.At
	case a.Kind != b.Kind:
		return a.Kind < b.Kind
	case a.Source != b.Source:
		salt := seed ^ rng.Mix(uint64(a.At)^uint64(a.Node)<<40)
		return rng.Mix(salt+uint64(a.Source)) < rng.Mix(salt+uint64(b.Source))
	default:
		return int32(a.Seq-b.Seq) < 0
	}
}
