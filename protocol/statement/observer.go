package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// Observer is told of the decisions of a [Node] that its host cannot see, so
// that they can be audited. It must not call the node.
type Observer interface {
	// Opened reports a stream that the node has taken on (G18).
	Opened(p protocol.Peer, c protocol.Conn)
	// Heard reports the statements of a batch that went through G25.
	Heard(p protocol.Peer, statements record.List)
	// SuppliersCleared reports the end of a tick (G28).
	SuppliersCleared()
	// SendStarted reports a chunk that has taken p's slot (G33).
	SendStarted(p protocol.Peer, b *wire.Batch)
	// SendEnded reports its result (G37).
	SendEnded(p protocol.Peer, b *wire.Batch, succeeded bool)
	// SyncScheduled reports a new initial sync (G39).
	SyncScheduled(p protocol.Peer)
	// FilterActivated reports p's new active filter (G49).
	FilterActivated(p protocol.Peer, f *affinity.Filter)
	// Banned reports the start of a ban (G64).
	Banned(p protocol.Peer)
}

// Unobserved ignores everything. Embed it to observe only some decisions.
type Unobserved struct{}

// Opened implements [Observer].
func (Unobserved) Opened(protocol.Peer, protocol.Conn) {}

// Heard implements [Observer].
func (Unobserved) Heard(protocol.Peer, record.List) {}

// SuppliersCleared implements [Observer].
func (Unobserved) SuppliersCleared() {}

// SendStarted implements [Observer].
func (Unobserved) SendStarted(protocol.Peer, *wire.Batch) {}

// SendEnded implements [Observer].
func (Unobserved) SendEnded(protocol.Peer, *wire.Batch, bool) {}

// SyncScheduled implements [Observer].
func (Unobserved) SyncScheduled(protocol.Peer) {}

// FilterActivated implements [Observer].
func (Unobserved) FilterActivated(protocol.Peer, *affinity.Filter) {}

// Banned implements [Observer].
func (Unobserved) Banned(protocol.Peer) {}
