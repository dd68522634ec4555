package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// kind is a reason for sending.
type kind uint8

const (
	propagation kind = iota
	initialSync
	kinds
)

// chunk is the send that holds a peer's slot.
type chunk struct {
	batch             *wire.Batch // nil if the slot is free
	started, deadline protocol.Time
	failure           *failure
	next              store.Seq // the sync's cursor if it succeeds
	kind              kind
	blocked           bool // it is waiting for room in the send queue
}

func (c *chunk) busy() bool { return c.batch != nil }

func (n *Node) bytesInFlight() int64 { return n.inFlight[propagation] + n.inFlight[initialSync] }

func (n *Node) addInFlight(k kind, bytes int) {
	n.inFlight[k] += int64(bytes)
	n.host.Level(inFlightOfKind[k], 0, n.inFlight[k], param.Unlimited)
	n.host.Level(inFlightBudget, 0, n.bytesInFlight(), int64(n.config.MaxInFlightBytes))
}

// startSend is G33.
func (n *Node) startSend(p *peer, c chunk) {
	c.started = n.host.Now()
	p.slot = c
	n.addInFlight(c.kind, c.batch.PayloadLen())
	n.observer.SendStarted(p.id, c.batch)
	if n.config.SyncPacing {
		p.mirror.Charge(c.batch.Statements.Len(), n.quota, c.started)
	}
	switch {
	case p.queue.Len() == 0 && n.writerReady(p):
		n.host.Send(p.id, c.batch)
		n.finish(p, nil)
	case n.queueHasRoom(p):
		n.enqueue(p)
		n.finish(p, nil)
	default:
		p.slot.blocked, p.slot.deadline = true, c.started+n.config.SendTimeout
		n.await(&n.deadlines, sendTimer, deadline{p, p.slot.deadline})
	}
}

// writerReady says whether the stream's write buffer takes another notification (G38).
func (n *Node) writerReady(p *peer) bool { return n.host.Unsent(p.id) < int(n.config.WriteBufferSize) }

// queueHasRoom allows for the notification in the writer's hand.
func (n *Node) queueHasRoom(p *peer) bool { return p.queue.Len() <= n.config.SendQueueLen }

func (n *Node) enqueue(p *peer) {
	p.queue.Push(p.slot.batch)
	n.queueChanged(p)
}

func (n *Node) queueChanged(p *peer) {
	n.host.Level(sendQueueBudget, int(p.id), int64(max(0, p.queue.Len()-1)), int64(n.config.SendQueueLen))
	if p.queue.Len() > 0 {
		n.host.AwaitRoom(p.id, int(n.config.WriteBufferSize))
	}
}

// Writable implements [protocol.Node].
func (n *Node) Writable(id protocol.Peer) {
	p := n.peer(id)
	if p == nil || p.closing {
		return
	}
	for p.queue.Len() > 0 && n.writerReady(p) {
		batch := p.queue.Pop()
		n.waited(batch, id, stageSendQueue)
		n.host.Send(id, batch)
		if p.slot.blocked && n.queueHasRoom(p) {
			p.queue.Push(p.slot.batch)
			n.finish(p, nil)
		}
	}
	n.queueChanged(p)
	n.settle()
}

// expireSends fails the sends that have waited too long (G34).
func (n *Node) expireSends() {
	for p := n.due(&n.deadlines, sendTimer); p != nil; p = n.due(&n.deadlines, sendTimer) {
		if !p.slot.blocked || n.host.Now() < p.slot.deadline {
			continue // The deadline was an earlier chunk's.
		}
		if n.config.DeliverTimedOut {
			n.enqueue(p)
			n.host.Count(lateCopies, int64(p.slot.batch.Statements.Len()))
		} else {
			n.host.Dropped(sendQueueBudget, 1)
			lost(n.host, p.slot.batch.Statements, p.id, timedOut.why)
		}
		n.finish(p, timedOut)
		n.settle()
	}
}

// closeQueue silently loses what is queued, and fails a blocked send (G34).
func (n *Node) closeQueue(p *peer) {
	if p.queue.Len() == 0 {
		return
	}
	for p.queue.Len() > 0 {
		lost(n.host, p.queue.Pop().Statements, p.id, "the stream closed while it was in the send queue")
	}
	n.queueChanged(p)
	if p.slot.blocked {
		lost(n.host, p.slot.batch.Statements, p.id, streamClosed.why)
		n.finish(p, streamClosed)
	}
}

// finish decides a send. The slot and the bytes stay held until the current
// event ends, so that one tick can exhaust the budget (G34).
func (n *Node) finish(p *peer, f *failure) {
	p.slot.blocked, p.slot.failure = false, f
	n.results.Push(p)
}

// settle ends an event. Send results outrank all others (G15), so they follow at once.
func (n *Node) settle() {
	for n.results.Len() > 0 {
		n.onSendResult(n.results.Pop())
	}
}

// onSendResult is G37.
func (n *Node) onSendResult(p *peer) {
	c := p.slot
	n.addInFlight(c.kind, -c.batch.PayloadLen())
	n.countResult(c)
	n.observer.SendEnded(p.id, c.batch, c.failure == nil)
	p.slot = chunk{}
	if c.kind == initialSync && p.sync != nil {
		n.onSyncResult(p, c)
	}
	n.refill()
	n.pump(p)
	n.armBurst()
}

func (n *Node) countResult(c chunk) {
	count := c.batch.Statements.Len()
	n.host.Observe(sendLatency, int64(n.host.Now()-c.started))
	switch {
	case c.failure == nil:
		n.host.Count(statementsSent, int64(count))
		n.host.Count(bytesSent, int64(c.batch.PayloadLen()))
		n.host.Observe(chunkLengths[c.kind], int64(count))
	case c.kind == propagation:
		n.countFailure(c.failure, count)
	default:
		n.countFailure(c.failure, 0)
	}
}
