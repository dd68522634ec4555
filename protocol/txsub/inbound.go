package txsub

import (
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// phase is what an inbound instance is doing. Upstream's instance is a thread,
// and these are the places where it can be.
type phase uint8

const (
	delayed    phase = iota // serving the initial delay
	deciding                // about to choose an action
	collecting              // waiting for the oldest reply, and noticing nothing else (T23)
	submitting              // waiting for verdicts, likewise
	parked                  // waiting for the shared table to change (T45)
	closed
)

// strategy is where V1 and V2 differ. Each method is atomic (T21).
type strategy interface {
	// decide takes one action and says what follows it.
	decide() phase
	// handleIDs takes an id reply that has passed its checks.
	handleIDs(offers []wire.Offer)
	// handleBodies checks and takes the reply to the oldest batch.
	handleBodies(txs []*wire.Tx) (phase, error)
	// handleVerdicts ends the submission.
	handleVerdicts(verdicts []error, accepted int)
	// leave gives up everything.
	leave()
}

// inbound pulls transactions from one peer. It is the part that V1 and V2 have
// in common: the pipeline of requests, its time limit, and the call to the mempool.
type inbound struct {
	node     *Node
	strategy strategy
	pipeline []request     // sent and not yet collected, oldest first
	since    protocol.Time // when the wait for the next reply began
	peer     protocol.Peer
	phase    phase

	awaited    uint16 // the sum of req over the pipeline (T20)
	windowUsed uint16 // as last reported
	room       [3]request

	stored      []protocol.Message // replies to the front of the pipeline
	submission  *mempool.Batch
	submittedAt protocol.Time
}

// request is a member of the pipeline.
type request struct {
	req   uint16
	state wire.State // in which the reply is due
}

func newInbound(n *Node, p protocol.Peer) *inbound {
	var in *inbound
	if n.config.Logic == V1 {
		in = newV1(n)
	} else {
		in = newV2()
	}
	in.node, in.peer, in.pipeline = n, p, in.room[:0]
	return in
}

func (in *inbound) timer() protocol.Timer { return firstPeerTimer + protocol.Timer(in.peer) }

// start follows Init (T21).
func (in *inbound) start(delay time.Duration) error {
	if delay > 0 {
		in.node.host.SetTimer(in.timer(), in.node.now+delay)
		return nil
	}
	return in.run(deciding)
}

// run goes on until the instance must wait (T21).
func (in *inbound) run(from phase) (err error) {
	for in.phase = from; err == nil; {
		switch {
		case in.phase == deciding:
			in.phase = in.strategy.decide()
		case in.phase == collecting && len(in.stored) > 0:
			reply := in.stored[0]
			in.stored = slices.Delete(in.stored, 0, 1)
			in.phase, err = in.collect(reply)
		default:
			return nil
		}
	}
	return err
}

// receive takes a reply. Unless the instance is waiting for it, it is stored
// untouched (T22).
func (in *inbound) receive(m protocol.Message) error {
	if !in.expecting() {
		return in.node.refuse(in.peer, m, wire.ErrWrongState)
	}
	state := in.pipeline[len(in.stored)].state
	if err := state.Check(m); err != nil {
		return in.node.refuse(in.peer, m, err)
	}
	if _, done := m.(wire.Done); done {
		in.close()
		in.node.inbound[in.peer] = nil
		return nil
	}
	if state == wire.StateTxIDsBlocking {
		in.node.countWait(txIDBlockingWaitMs, in.since)
	}
	if len(in.pipeline) > len(in.stored)+1 {
		in.beginWait()
	}
	if in.node.tracing {
		in.traceArrival(m)
	}
	if in.phase != collecting {
		in.stored = append(in.stored, m)
		return nil
	}
	next, err := in.collect(m)
	if err != nil {
		return err
	}
	return in.run(next)
}

// collect handles the reply to the oldest request (T22).
func (in *inbound) collect(reply protocol.Message) (phase, error) {
	r := in.pipeline[0]
	in.pipeline = dropFront(in.pipeline, 1)
	if in.node.tracing {
		eachID(reply, func(id wire.ID) { in.node.waited(id, in.peer, StageCollection) })
	}
	ids, ok := reply.(*wire.ReplyTxIDs)
	if !ok {
		next, err := in.strategy.handleBodies(reply.(*wire.ReplyTxs).Txs)
		if err != nil {
			return closed, in.node.refuse(in.peer, reply, err)
		}
		return next, nil
	}
	if len(ids.Offers) > int(r.req) {
		return closed, in.node.refuse(in.peer, reply, ErrTooManyIDs)
	}
	in.awaited -= r.req
	in.node.count(txIDRepliesReceived, 1)
	in.node.count(txIDsReceived, len(ids.Offers))
	in.strategy.handleIDs(ids.Offers)
	return deciding, nil
}

func (in *inbound) sendIDRequest(m *wire.RequestTxIDs) {
	state, kind := wire.StateTxIDsNonBlocking, txIDPipelinedReqsSent
	if m.Blocking {
		state, kind = wire.StateTxIDsBlocking, txIDBlockingReqsSent
	}
	in.awaited += m.Req
	in.node.count(txIDMessagesSent, 1)
	in.node.count(txIDsRequested, int(m.Req))
	in.node.count(kind, 1)
	in.send(m, request{req: m.Req, state: state})
}

func (in *inbound) sendBodyRequest(ids []wire.ID) {
	in.node.count(txMessagesSent, 1)
	in.node.count(txsRequested, len(ids))
	in.send(&wire.RequestTxs{IDs: ids}, request{state: wire.StateTxs})
}

func (in *inbound) send(m protocol.Message, r request) {
	switch {
	case in.expecting():
	case r.state == wire.StateTxIDsBlocking:
		in.since = in.node.now
	default:
		in.beginWait()
	}
	in.pipeline = append(in.pipeline, r)
	in.node.host.Send(in.peer, m)
}

// countBodies reports a body reply that passed its checks.
func (in *inbound) countBodies(copies protocol.Copies, omitted int) {
	n := in.node
	n.count(txRepliesReceived, 1)
	n.count(txsReceived, copies.Received)
	n.count(txsOmitted, omitted)
	n.host.Copied(copies)
	if n.hooks.Downloaded != nil {
		n.hooks.Downloaded(in.peer, copies.Received)
	}
}

// reportWindow is called whenever the instance is about to wait.
func (in *inbound) reportWindow(queued int) {
	if used := uint16(queued) + in.awaited; used != in.windowUsed {
		if in.node.windows.move(int(in.windowUsed), int(used)) {
			in.node.reportWindows()
		}
		in.windowUsed = used
	}
}

func (in *inbound) submit(txs []*wire.Tx) {
	n := in.node
	for _, tx := range txs {
		n.waited(tx.ID(), in.peer, StageOrder)
	}
	in.submission, in.submittedAt = n.pool.Submit(txs, in.peer, in), n.now
	if n.hooks.Submitted != nil {
		n.hooks.Submitted(in.peer, in.submission)
	}
}

// Judged implements [mempool.Caller].
func (in *inbound) Judged(b *mempool.Batch) {
	n := in.node
	n.now = n.host.Now()
	accepted := 0
	for _, why := range b.Verdicts {
		if why == nil {
			accepted++
		}
	}
	n.count(txsAccepted, accepted)
	n.count(txsRejected, len(b.Verdicts)-accepted)
	n.countWait(txSubmissionWaitMs, in.submittedAt)
	if n.hooks.Judged != nil {
		n.hooks.Judged(in.peer, b)
	}
	in.strategy.handleVerdicts(b.Verdicts, accepted)
	in.submission = nil
	n.settle(in.peer, in.run(deciding))
}

// close ends the instance, for any cause (T47).
func (in *inbound) close() {
	n := in.node
	in.strategy.leave()
	if in.submission != nil {
		n.pool.Cancel(in.submission)
	}
	in.phase, in.awaited = closed, 0
	in.reportWindow(0)
	n.host.SetTimer(in.timer(), protocol.Never)
	for _, reply := range in.stored {
		n.abandon(in.peer, reply, lostOnClose)
	}
}
