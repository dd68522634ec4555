package txsub

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// Metrics is what a node reports.
var Metrics = mempool.Metrics.Extend()

func counter(name string, worse param.Worse, meaning string) protocol.Counter {
	return Metrics.Counter("txsub."+name, param.UnitCount, worse, meaning)
}

// The totals of T48. Upstream's three waits keep their names and their unit.
var (
	txIDMessagesSent      = counter("tx_id_messages_sent", param.Neither, "Id requests sent (T48).")
	txIDsRequested        = counter("tx_ids_requested", param.Neither, "Ids asked for in them.")
	txIDBlockingReqsSent  = counter("tx_id_blocking_reqs_sent", param.Neither, "Blocking id requests sent.")
	txIDPipelinedReqsSent = counter("tx_id_pipelined_reqs_sent", param.Neither, "Non-blocking id requests sent.")
	txIDRepliesReceived   = counter("tx_id_replies_received", param.Neither, "Id replies handled.")
	txIDsReceived         = counter("tx_ids_received", param.Neither, "Ids in them.")
	txMessagesSent        = counter("tx_messages_sent", param.Neither, "Body requests sent.")
	txsRequested          = counter("txs_requested", param.Neither, "Bodies asked for in them.")
	txRepliesReceived     = counter("tx_replies_received", param.Neither, "Body replies handled.")
	txsReceived           = counter("txs_received", param.Higher, "Bodies in them.")
	txsOmitted            = counter("txs_omitted", param.Higher, "Bodies asked for and left out of the reply (T36).")
	lateBodies            = counter("late_bodies", param.Higher, "Bodies that came after they were needed (T36).")
	txsAccepted           = counter("txs_accepted", param.Neither, "Bodies that the mempool accepted.")
	txsRejected           = counter("txs_rejected", param.Higher, "Bodies that the mempool rejected.")
	txIDBlockingWaitMs    = counter("tx_id_blocking_wait_ms", param.Neither, "Milliseconds from blocking requests to their replies.")
	txPipelineWaitMs      = counter("tx_pipeline_wait_ms", param.Higher, "Milliseconds from the first body request of a run to the next plain decision.")
	txSubmissionWaitMs    = counter("tx_submission_wait_ms", param.Higher, "Milliseconds spent in submissions.")
)

var (
	capRaises          = counter("cap_raises", param.Higher, "Times the cap on attempts at a stuck transaction rose (T30).")
	txsAbandoned       = counter("txs_abandoned", param.Higher, "Bodies in replies that broke the rules, or that a close left uncollected.")
	disconnectsTimeout = counter("disconnects.timeout", param.Higher, "Connections closed because a reply took over 10 s (T9).")
	disconnectsError   = counter("disconnects.protocol_error", param.Higher, "Connections closed because a message broke the rules (T11).")

	_ = Metrics.Quotient("txsub.downloads_per_accepted", param.UnitNumber, param.Higher,
		"Bodies received for each one accepted: upstream's measure of redundancy (T48).", "txsub.txs_received", "txsub.txs_accepted")

	budgetWindow   = Metrics.Budget("window", param.UnitCount, "Unacknowledged plus awaited ids of one peer (T31).")
	budgetInFlight = Metrics.Budget("in_flight", param.UnitBytes, "Body bytes awaited from one peer (T27).")
	gaugeKnown     = Metrics.Gauge("budget.shared_table.peak", param.UnitCount, param.Higher, "Most ids in one node's shared table, which has no limit (T18).")
)

// Hooks tell a node's owner what metrics cannot. Any may be nil, and none may
// call the node.
type Hooks struct {
	// Downloaded follows the handling of a body reply.
	Downloaded func(p protocol.Peer, bodies int)
	// Submitted and Judged bracket a submission.
	Submitted, Judged func(p protocol.Peer, b *mempool.Batch)
	// Scored follows every update of a score (T42), whether or not it moved.
	Scored func(p protocol.Peer, score float64, claimDelay time.Duration)
	// CapRaised follows T30.
	CapRaised func(p protocol.Peer, id wire.ID, limit int)
	// Failed says why the node is closing a connection (T11).
	Failed func(p protocol.Peer, why error)
	// Emit is given the node's totals every 7 s, if they have changed (T48). They
	// are valid during the call.
	Emit func(Totals)
}

// Totals are a node's counters, which [Metrics] names.
type Totals map[protocol.Counter]int64

func (n *Node) count(c protocol.Counter, amount int) {
	if amount == 0 {
		return
	}
	n.host.Count(c, int64(amount))
	if n.totals != nil {
		n.addToTotals(c, amount)
	}
}

// countWait adds the whole milliseconds since start (T48).
func (n *Node) countWait(c protocol.Counter, start protocol.Time) {
	n.count(c, int((n.now - start).Milliseconds()))
}

// addToTotals asks for an emission at the next check. Checks fall on every
// so many sweeps, so they keep their phase while nothing changes.
func (n *Node) addToTotals(c protocol.Counter, amount int) {
	n.totals[c] += int64(amount)
	sweep := n.config.sweepPeriod()
	n.arm(timerEmit, &n.emitArmed, (emissionPeriod+sweep-1)/sweep*sweep)
}

// windows counts the peers at each use of the window, so that only a change in
// the fullest needs reporting.
type windows struct {
	fullest int
	peers   []int32 // by use; the count at 0 means nothing
}

// move notes that one peer's use has changed, and says whether the fullest has.
func (w *windows) move(from, to int) bool {
	for len(w.peers) <= to {
		w.peers = append(w.peers, 0)
	}
	w.peers[from]--
	w.peers[to]++
	before := w.fullest
	for w.fullest = max(w.fullest, to); w.fullest > 0 && w.peers[w.fullest] == 0; {
		w.fullest--
	}
	return w.fullest != before
}

func (n *Node) reportWindows() {
	n.host.Level(budgetWindow, 0, int64(n.windows.fullest), int64(n.config.Window))
}
