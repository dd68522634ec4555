package txsub

import (
	"slices"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// In these stories "block 1/6" is a blocking id request that acknowledges one id
// and asks for six, and "poll" is a non-blocking one.

func block(ack, req int) protocol.Message { return wire.NewRequestTxIDs(true, ack, req) }
func poll(ack, req int) protocol.Message  { return wire.NewRequestTxIDs(false, ack, req) }

// T1, T2.
func TestThePolicyHasUpstreamsDefaultsAndRules(t *testing.T) {
	c := param.Defaults[Config]()
	want := Config{
		Logic: V2, IDLimit: 6, Window: 10, ByteLimit: 6 * 65_540, BatchLimit: 4, Multiplicity: 2,
		Retention: 2 * time.Second, Lease: 250 * ms, Stuck: 600 * ms, InitialDelay: time.Minute,
		Decay: 0.001, ScoreMax: 900, Credit: 3, MaxDelay: 250 * ms, Config: c.Config,
	}
	if c != want || c.Validate() != nil {
		t.Errorf("the defaults are %+v", c)
	}
	if c.Lease = c.Stuck + 1; c.Validate() == nil {
		t.Error("a lease may outlast the time at which it is stuck")
	}
}

// T3, T12.
func TestADuplexConnectionCarriesAnInstanceEachWay(t *testing.T) {
	r := newRig(t)
	r.node.Opened(A, protocol.Conn{Dialled: true, Accepted: true})
	r.from(A, block(0, 6), wire.Init{})
	r.expect("A Init", "A block 0/6")

	// T14: nothing is filtered by origin.
	r.from(A, offers(1), bodies(1))
	r.wait(ms)
	r.expect("A fetch [1]", "A poll 0/6", "A submit [1]", "A offer [1]", "A accept [1] reject []")
}

// T3, T4, T8, T11.
func TestAMessageThatIsWrongForTheStateClosesTheConnection(t *testing.T) {
	for name, story := range map[string]struct {
		conn     protocol.Conn
		messages []protocol.Message
	}{
		"a request to a node that did not dial": {protocol.Conn{Accepted: true}, []protocol.Message{block(0, 1)}},
		"Init to a node that dialled":           {protocol.Conn{Dialled: true}, []protocol.Message{wire.Init{}}},
		"a reply before Init":                   {protocol.Conn{Accepted: true}, []protocol.Message{offers(1)}},
		"a second Init":                         {protocol.Conn{Accepted: true}, []protocol.Message{wire.Init{}, wire.Init{}}},
		"bodies where ids are due":              {protocol.Conn{Accepted: true}, []protocol.Message{wire.Init{}, bodies()}},
		"a request behind a blocking one":       {protocol.Conn{Dialled: true}, []protocol.Message{block(0, 1), fetch()}},
	} {
		r := newRig(t)
		r.node.Opened(A, story.conn)
		if r.from(A, story.messages...); r.failure == nil || r.failure.Error() != wire.ErrWrongState.Error() {
			t.Errorf("%s: got %v", name, r.failure)
		}
	}
}

// T7, T14.
func TestABlockingRequestWaitsAndANonBlockingOneDoesNot(t *testing.T) {
	r := newRig(t).dial()
	r.from(A, block(0, 2))
	r.wait(time.Hour)
	r.expect()
	r.publish(1, 2, 3, 4)
	r.expect("A offer [1]")
	r.from(A, poll(0, 2), poll(2, 5), poll(1, 5))
	r.expect("A offer [2 3]", "A offer [4]", "A offer []")
}

// T14, T47.
func TestAStoppingNodeAnswersTheNextBlockingRequestWithDone(t *testing.T) {
	r := newRig(t).dial(1, 2, 3)
	r.from(A, block(0, 1))
	r.node.Stop()
	r.from(A, poll(0, 1), block(2, 1))
	r.expect("A offer [1]", "A offer [2]", "A Done")

	waiting := newRig(t).dial()
	waiting.from(A, block(0, 1))
	waiting.node.Stop()
	waiting.expect("A Done")

	other := newRig(t).accept(A)
	other.from(A, wire.Done{})
	other.wait(time.Minute)
	other.expect()
}

// T15, T16.
func TestBodiesAreServedByTicketWhileTheyAreInTheMempool(t *testing.T) {
	r := newRig(t).dial(1, 2, 3)
	r.from(A, block(0, 3))
	r.include(2)
	r.from(A, fetch(3, 2, 1), fetch(1))
	r.expect("A offer [1 2 3]", "A bodies [3 1]", "A bodies [1]")

	// Admitted again, it is announced again, but looked up by its first ticket.
	r.ledger.included = nil
	r.publish(2)
	r.from(A, poll(0, 1), fetch(2), poll(2, 0), fetch(2))
	r.expect("A offer [2]", "A bodies []", "A offer []", "A bodies [2]")

	r.from(A, fetch(1))
	r.expectFailure(ErrNotAnnounced)
}

// T9.
func TestTheTimeLimitRunsFromThePreviousReply(t *testing.T) {
	r := newRig(t).accept(A)
	r.wait(time.Hour) // a blocking request has no limit
	r.from(A, offers(1))
	r.expect("A fetch [1]", "A poll 0/6")
	r.wait(9 * time.Second)
	r.from(A, bodies())
	r.wait(10*time.Second - 1)
	r.expect("A score 1")
	r.wait(1)
	r.expectFailure(ErrTimeout)
	r.expectCount(disconnectsTimeout, 1)
}

// T9, T17.
func TestTheTimeLimitStopsOnArrivalWhileTheMempoolBlocks(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Capacity = 100 }).accept(A)
	r.publish(9)
	r.from(A, offers(1), bodies(1), offers())
	r.wait(time.Minute)
	r.expect("A fetch [1]", "A poll 0/6", "A submit [1]")
	r.include(9)
	r.wait(ms)
	r.expect("A accept [1] reject []", "A block 1/6")
	r.expectCount(txSubmissionWaitMs, 60_001)
}

// T21.
func TestTheInitialDelayRunsFromInitLessTheConnectionsAge(t *testing.T) {
	r := newRig(t, func(c *Config) { c.InitialDelay = time.Minute })
	r.node.Opened(A, protocol.Conn{Accepted: true})
	r.node.Opened(B, protocol.Conn{Accepted: true, Age: time.Hour})
	r.wait(time.Second)
	r.from(A, wire.Init{})
	r.from(B, wire.Init{})
	r.wait(time.Minute - 1)
	r.expect("B block 0/6")
	r.wait(1)
	r.expect("A block 0/6")
}

// T11, T33, T35, T52.
func TestRepliesThatBreakTheRulesCloseTheConnection(t *testing.T) {
	oversized := &wire.ReplyTxs{Txs: []*wire.Tx{sizedTx(1, 133)}}
	for _, story := range []struct {
		logic    Logic
		messages []protocol.Message
		want     error
	}{
		{V2, []protocol.Message{offers()}, wire.ErrEmptyReply},
		{V2, []protocol.Message{offers(upTo(7)...)}, ErrTooManyIDs},
		{V1, []protocol.Message{offers(upTo(4)...)}, ErrTooManyIDs},
		{V2, []protocol.Message{offers(1), &wire.ReplyTxs{Txs: []*wire.Tx{sizedTx(1, 133), tx(2)}}}, ErrUnrequestedBody},
		{V1, []protocol.Message{offers(1), bodies(2)}, ErrUnrequestedBody},
		{V2, []protocol.Message{offers(1), oversized}, ErrWrongSize},
		{V1, []protocol.Message{offers(1), oversized}, nil},
		{V1, []protocol.Message{offers(1), &wire.ReplyTxs{Txs: []*wire.Tx{sizedTx(1, wire.ReplySizeMax)}}}, wire.ErrTooLarge},
	} {
		r := newRig(t, func(c *Config) { c.Logic = story.logic }).accept(A)
		r.from(A, story.messages...)
		if r.read = len(r.lines) - 1; story.want == nil {
			r.expect("A submit [1]")
			continue
		}
		r.expectFailure(story.want)
		r.expectCount(txsReceived, 0)
		r.expectCount(txsAbandoned, int64(r.copies.Received))
	}
}

// T22, T47.
func TestRepliesStayUnreadDuringASubmissionAndACloseAbandonsThem(t *testing.T) {
	r := newRig(t, func(c *Config) { c.ByteLimit = 150 }).accept(A)
	r.from(A, offers(1, 2), bodies(1), bodies(2))
	if r.expectCount(txsReceived, 1); r.node.Unread() != 1 {
		t.Errorf("%d bodies are unread", r.node.Unread())
	}
	r.node.Closed(A)
	if r.expectCount(txsAbandoned, 1); r.copies.Received != 2 {
		t.Errorf("%d copies were reported", r.copies.Received)
	}
}

// T48.
func TestCountersAddUpOverAnExchange(t *testing.T) {
	r := newRig(t).accept(A)
	r.ledger.invalid = []int{2}
	r.wait(5*ms + 900*time.Microsecond)
	r.from(A, offers(1, 2, 3))
	r.wait(20 * ms)
	r.from(A, bodies(1, 2), offers())
	r.wait(2 * ms)
	r.node.Closed(A)
	for c, want := range map[protocol.Counter]int64{
		txIDMessagesSent: 3, txIDsRequested: 18, txIDBlockingReqsSent: 2, txIDPipelinedReqsSent: 1,
		txIDRepliesReceived: 2, txIDsReceived: 3, txMessagesSent: 1, txsRequested: 3, txRepliesReceived: 1,
		txsReceived: 2, txsOmitted: 1, lateBodies: 0, txsAccepted: 1, txsRejected: 1,
		txIDBlockingWaitMs: 5, txPipelineWaitMs: 22, txSubmissionWaitMs: 2,
	} {
		r.expectCount(c, want)
	}
	if r.peaks[budgetWindow] != 9 || r.peaks[budgetInFlight] != 300 || r.peaks[gaugeKnown] != 3 {
		t.Errorf("the budgets peaked at %v", r.peaks)
	}
}

func TestEveryWaitOfAHopIsTraced(t *testing.T) {
	r := newRig(t)
	far := r.connect(A, 0, []*wire.Tx{tx(1)}, &remote{oneWay: 10 * ms})
	r.wait(time.Second)
	want := []string{
		"10ms 1 waiting to be announced", "30ms 1 request in flight",
		"20ms 1 announcement in flight", "20ms 1 reply waiting to be collected", "20ms 1 waiting for the lease",
		"40ms 1 reply waiting to be collected", "40ms 1 waiting for earlier transactions",
		"40ms 1 waiting for a turn at the mempool", "41ms 1 validation",
	}
	if got := slices.Concat(far.host.stages, r.stages); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNewConstantsReachParkedPeers(t *testing.T) {
	r := newRig(t, func(c *Config) { c.BlockingOnly = true }).accept(A, B)
	r.from(A, offers(1))
	r.from(B, offers(1))
	r.skip()
	changed := r.config
	changed.BlockingOnly = false
	r.node.Reconfigure(&changed)
	r.expect("B poll 0/6")
}
