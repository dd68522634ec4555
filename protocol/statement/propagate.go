package statement

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
)

// onTick is G28.
func (n *Node) onTick() {
	n.host.Level(pendingSampled, 0, int64(n.outstanding), param.Unlimited)
	if !n.pause.active {
		n.refill()
		if n.store.Readable() {
			n.propagate(n.store.TakeRecent())
			n.ledger.clearSuppliers()
			n.observer.SuppliersCleared()
		}
	}
	if !n.ledger.empty() || n.store.HasRecent() || n.parked.Len() > 0 {
		n.tick.arm(n.host)
	}
}

// propagate is G29, for the stretch of the journal that is the recent set. It
// visits peers by number, but of those with a filter only the ones that are
// offered something, which it finds by topic.
func (n *Node) propagate(start store.Seq, recent []protocol.Key) {
	if len(recent) == 0 {
		return
	}
	n.traceTick(recent)
	visit := n.queueByTopic(start, recent)
	visit.InPlaceUnion(&n.unfiltered)
	for id := range visit.EachSet() {
		p := n.peers[id]
		if p.filter == nil {
			n.queueAll(p, recent[max(0, p.floor-start):])
		}
		n.trimOutbox(p)
		n.pump(p)
	}
}

func (n *Node) traceTick(recent []protocol.Key) {
	if !n.tracing {
		return
	}
	for _, k := range recent {
		if k != store.Gap {
			n.host.Waited(k, protocol.NoPeer, protocol.StageTick)
		}
	}
}

func (n *Node) queueAll(p *peer, recent []protocol.Key) {
	n.lendOutbox(p)
	end := len(p.outbox.Buffer)
	box := slices.Grow(p.outbox.Buffer, len(recent))[:end+len(recent)]
	for _, k := range recent {
		if k != store.Gap {
			// Writing first, and then keeping it or not, avoids a branch that no
			// processor can predict.
			box[end] = k
			end += 1 - n.ledger.supplied(k, p.sender)
		}
	}
	p.outbox.Buffer = box[:end]
}

// lendOutbox gives p's outbox memory. Most are emptied by the tick that fills
// them, so a node's peers can take turns with a few buffers.
func (n *Node) lendOutbox(p *peer) {
	if last := len(n.spareBoxes) - 1; p.outbox.Buffer == nil && last >= 0 {
		p.outbox.Buffer, n.spareBoxes = n.spareBoxes[last], n.spareBoxes[:last]
	}
}

// consume removes the front of p's outbox.
func (n *Node) consume(p *peer, count int) {
	if p.outbox.Drop(count); p.outbox.Len() == 0 && p.outbox.Buffer != nil {
		n.spareBoxes = append(n.spareBoxes, p.outbox.Buffer)
		p.outbox.Buffer = nil
	}
	n.host.Level(outboxBudget, int(p.id), int64(p.outbox.Len()), int64(n.config.MaxOutboxLen))
}

// discard loses the front of p's outbox.
func (n *Node) discard(p *peer, count int, why string) {
	if n.tracing {
		for _, k := range p.outbox.Items()[:count] {
			n.host.Lost(k, p.id, why)
		}
	}
	n.consume(p, count)
}

func (n *Node) emptyOutbox(p *peer, why string) {
	if p.outbox.Len() > 0 {
		n.discard(p, p.outbox.Len(), why)
	}
}

// trimOutbox drops the oldest of what does not fit.
func (n *Node) trimOutbox(p *peer) {
	excess := max(0, p.outbox.Len()-n.config.MaxOutboxLen)
	if excess > 0 {
		n.countFailure(outboxFull, excess)
		n.host.Dropped(outboxBudget, int64(excess))
	}
	n.discard(p, excess, outboxFull.why)
}

func (n *Node) countFailure(f *failure, undelivered int) {
	n.host.Count(f.sends, 1)
	n.host.Count(f.statements, int64(undelivered))
}

// pump is G32.
func (n *Node) pump(p *peer) {
	for !p.slot.busy() && p.outbox.Len() > 0 {
		if n.propagationLimitReached() || !n.store.Readable() {
			n.park(p)
			return
		}
		batch, consumed := n.pack(p, p.outbox.Items(), param.Unlimited)
		n.consume(p, consumed)
		switch {
		case batch == nil:
		case p.closing:
			n.countFailure(noSink, batch.Statements.Len()+p.outbox.Len())
			lost(n.host, batch.Statements, p.id, noSink.why)
			n.emptyOutbox(p, noSink.why)
		default:
			n.waited(batch, p.id, protocol.StageOutbox)
			n.startSend(p, chunk{batch: batch, kind: propagation})
		}
	}
}

// propagationLimitReached is G35.
func (n *Node) propagationLimitReached() bool {
	limit := n.config.MaxInFlightBytes
	if n.activeSyncs > 0 {
		limit -= n.config.SyncReservedBytes
	}
	return n.bytesInFlight() >= int64(limit)
}

// park and refill are G36.
func (n *Node) park(p *peer) {
	if c := &n.contacts[p.id]; !c.parked {
		c.parked = true
		n.parked.Push(p.id)
		n.host.Count(parkings, 1)
		n.tick.arm(n.host)
	}
}

func (n *Node) refill() {
	for turns := n.parked.Len(); turns > 0 && !n.propagationLimitReached(); turns-- {
		id := n.parked.Pop()
		n.contacts[id].parked = false
		if p := n.peers[id]; p != nil {
			n.pump(p)
		}
	}
}
