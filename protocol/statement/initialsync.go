package statement

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
)

// Span is the admissions from From up to, but not including, To.
type Span struct{ From, To store.Seq }

// syncState is an initial sync under way.
type syncState struct {
	// unsent is the journal from the cursor to the watermark, less what a resumed
	// peer had been sent. It is empty once the cursor reaches the watermark.
	unsent  []Span
	started protocol.Time
}

// scheduleSync is G39. It is only called for a peer that has no sync.
func (n *Node) scheduleSync(p *peer, sent []Span) {
	if !n.store.Readable() || n.store.Watermark() == 0 {
		return
	}
	p.floor = n.store.Watermark()
	n.emptyOutbox(p, "a new initial sync took the outbox's place")
	unsent := complement(sent, p.floor)
	if len(unsent) == 0 {
		return
	}
	p.sync = &syncState{unsent, n.host.Now()}
	n.observer.SyncScheduled(p.id)
	n.countSyncs(+1)
	n.syncQueue.Push(p)
	n.armBurst()
}

// complement returns what lies below the watermark and outside the spans.
func complement(spans []Span, watermark store.Seq) (rest []Span) {
	var from store.Seq
	for _, s := range append(slices.Clip(spans), Span{watermark, watermark}) {
		if from < s.From {
			rest = append(rest, Span{from, s.From})
		}
		from = s.To
	}
	return rest
}

func (n *Node) countSyncs(change int64) {
	n.activeSyncs += change
	n.host.Level(syncsActive, 0, n.activeSyncs, param.Unlimited)
}

func (n *Node) endSync(p *peer, outcome protocol.Distribution) {
	n.host.Observe(outcome, int64(n.host.Now()-p.sync.started))
	p.sync = nil
	n.countSyncs(-1)
}

func (n *Node) abandonSync(p *peer) {
	if p.sync != nil {
		n.endSync(p, syncAbandoned)
		fifo.Remove(&n.syncQueue, p)
	}
}

func (n *Node) mayBurst() bool {
	return n.syncQueue.Len() > 0 && !n.pause.active && n.bytesInFlight() < int64(n.config.MaxInFlightBytes)
}

// armBurst follows whatever may have made a burst possible.
func (n *Node) armBurst() {
	if n.mayBurst() {
		n.burst.arm(n.host)
	}
}

// onBurst is G40. If every slot is busy, a send result will arm the timer again.
func (n *Node) onBurst() {
	if !n.mayBurst() {
		return
	}
	ahead := slices.IndexFunc(n.syncQueue.Items(), func(p *peer) bool { return !p.slot.busy() })
	if ahead < 0 {
		return
	}
	for range ahead {
		n.syncQueue.Push(n.syncQueue.Pop())
	}
	n.host.Count(syncBursts, 1)
	if p := n.syncQueue.Pop(); len(p.sync.unsent) == 0 {
		n.endSync(p, syncCompleted)
	} else if !n.serve(p) {
		n.syncQueue.Push(p)
	}
	n.armBurst()
}

// serve is G41, and says whether it started a send.
func (n *Node) serve(p *peer) bool {
	if !n.store.Readable() {
		return false
	}
	span := p.sync.unsent[0]
	start, candidates := n.store.Scan(span.From, span.To, n.config.SyncScanLimit)
	batch, consumed := n.pack(p, candidates, n.pace(p))
	next, _ := n.store.Scan(start+store.Seq(consumed), span.To, 0)
	switch {
	case batch == nil:
		p.sync.advance(next)
		return false
	case p.closing:
		n.countFailure(noSink, 0)
		return false
	}
	n.waited(batch, p.id, stageSync)
	n.startSend(p, chunk{batch: batch, kind: initialSync, next: next})
	return true
}

// pace returns how many statements a sync chunk may hold.
func (n *Node) pace(p *peer) int {
	if !n.config.SyncPacing {
		return param.Unlimited
	}
	margin := int(float64(n.quota.Burst) * float64(n.config.SyncPacingMargin) / float64(param.Whole))
	return max(0, p.mirror.Available(n.quota, n.host.Now())-margin)
}

func (s *syncState) advance(cursor store.Seq) {
	if s.unsent[0].From = cursor; cursor == s.unsent[0].To {
		s.unsent = s.unsent[1:]
	}
}

// onSyncResult is G42.
func (n *Node) onSyncResult(p *peer, c chunk) {
	if c.failure == nil {
		p.sync.advance(c.next)
		n.host.Count(syncStatementsSent, int64(c.batch.Statements.Len()))
		n.host.Count(syncBytes, int64(c.batch.StatementBytes()))
	}
	n.syncQueue.Push(p)
}
