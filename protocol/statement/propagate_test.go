package statement_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// small makes a chunk of each statement of 600 bytes, in a payload of 602.
const small = "max_statement_notification_size=1000B"

func each(all statements) (chunks []statements) {
	for i := range all {
		chunks = append(chunks, all[i:i+1])
	}
	return chunks
}

func TestG16_G28_AdmissionsWaitForTheTickAndAreOfferedOnce(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	first := s.submit(s.drafts(3)...)
	s.wait(sec - ms)
	s.expectSent(ann)
	s.wait(1)
	s.expectSent(ann, first)
	s.check(len(s.timers) == 0, "an idle node has no timer set")
	s.wait(3600*sec + 400*ms)
	second := s.submit(s.draft())
	s.wait(600*ms - 1)
	s.expectSent(ann)
	s.wait(1)
	s.expectSent(ann, second)
	s.expectTraced(string(protocol.StageTick))
}

func TestG16_AChangeOfPeriodTakesEffectAfterTheNextTick(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	first := s.submit(s.draft())
	s.node.Configure(configOf(t, "propagate_timeout=100ms"))
	s.tick()
	second := s.submit(s.draft())
	s.wait(100 * ms)
	s.expectSent(ann, first, second)
}

func TestG15_G26_AChunkThatStraddlesTheTickIsSplitAtIt(t *testing.T) {
	s := newStage(t, "validation_time=100ms")
	s.open(ann, bob)
	s.wait(700*ms + 1 - s.now)
	batch := s.drafts(5)
	s.receive(ann, batch...) // the third finishes at the very instant of the tick
	s.wait(2 * sec)
	s.expectSent(bob, batch[:2], batch[2:])
	s.expectSent(ann)
	s.expect("pending_statement_validations", 3)
}

func TestG14_G25_G29_NothingGoesBackToASupplierHoweverManyPeersThereAre(t *testing.T) {
	const peers = 200
	s := newStage(t)
	one, two := s.draft(), s.draft()
	for p := range protocol.Peer(peers) {
		s.open(p)
		s.receive(p, statements{one, two}[p%2])
		if p == peers/2 {
			s.wait(ms) // the later copies find the statements stored
		}
	}
	s.tick()
	for p := range protocol.Peer(peers) {
		s.expectSent(p, statements{two, one}[p%2:][:1])
	}
}

func TestG14_G20_G28_G30_SuppliersAreForgottenAtTheTick(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	one := s.draft()
	s.receive(ann, one)
	s.wait(ms)
	s.node.Closed(ann)
	s.open(ann)
	s.wait(100 * ms)
	s.expectSent(ann) // G20: it is still a supplier
	s.tick()
	s.node.Closed(ann)
	s.open(ann)
	s.wait(100 * ms)
	s.expectSent(ann, statements{one})
}

func TestG29_AFullOutboxDropsItsOldest(t *testing.T) {
	s := newStage(t, "max_propagation_outbox_len=3")
	s.open(ann)
	all := s.submit(s.drafts(5)...)
	s.tick()
	s.expectSent(ann, all[2:])
	s.expect("undelivered.outbox_full", 2)
	s.expect("send_failures.outbox_full", 1)
	s.expect("budget.outbox", 3)
	s.expectTraced("outbox_full")
}

// blocked returns a stage on which a send to ann has waited since the tick at 1s,
// and the three statements that the stream took before it.
func blocked(t *testing.T, constants ...string) (s *stage, taken, waiting statements) {
	t.Helper()
	s = newStage(t, append(constants, small, "send_queue_len=2")...)
	s.open(ann)
	s.stallAnn()
	all := s.submit(s.drafts(4, sized(600))...)
	s.tick()
	return s, all[:3], all[3:]
}

func TestG30_CandidatesAreJudgedWhenPacked(t *testing.T) {
	s, taken, waiting := blocked(t)
	kept := s.draft()
	s.submit(s.draft(expiring(3)), s.draft(channel(1)), kept)
	s.tick()
	s.submit(s.draft(channel(1), topic(1)))
	s.wait(ms)
	s.node.SetMajorSync(true) // so that no tick offers the replacement
	s.wait(sec)
	s.drainAnn()
	s.expectSent(ann, append(each(taken), waiting, statements{kept})...)
	s.expectTraced("expired before")
	s.expectTraced("left the sender's store")
}

func TestG31_AnOversizeStatementIsStoredAndNeverSent(t *testing.T) {
	s := newStage(t, small)
	s.open(ann)
	s.openAs(bob, wire.Full, wire.V1)
	all := s.submit(s.draft(sized(995)), s.draft(sized(994)))
	s.tick()
	s.expectSent(ann, all[1:])
	s.expectSent(bob, each(all)...)
	s.expect("skipped_oversized_statements", 1)
}

func TestG28_G32_AStoreFaultDelaysButLosesNothing(t *testing.T) {
	s, taken, waiting := blocked(t)
	s.open(bob)
	s.wait(100 * ms)
	delete(s.sent, bob)
	queued := s.submit(s.draft())
	s.tick()
	s.expectSent(bob, queued)
	later := s.draft()
	s.receive(bob, later)
	s.wait(ms)
	s.store.SetFaulty(true)
	s.drainAnn()
	s.wait(3 * sec)
	s.expectSent(ann, append(each(taken), waiting)...)
	s.store.SetFaulty(false)
	s.tick()
	s.expectSent(ann, queued, statements{later})
	s.expectSent(bob) // the failed ticks did not clear the suppliers
}

func TestG32_WithoutAStreamTheWholeOutboxIsLost(t *testing.T) {
	s := newStage(t, small, "statements_per_second=1")
	s.open(ann)
	s.submit(s.drafts(3, sized(600))...)
	s.receive(ann, s.drafts(6)...) // banned, with Closed yet to come
	s.tick()
	s.expectSent(ann)
	s.expect("undelivered.no_sink", 3)
	s.expect("send_failures.no_sink", 1)
}

func TestG33_G34_G38_AStalledStreamAbsorbsTenChunksAndTheEleventhWaits(t *testing.T) {
	s := newStage(t, small, "write_buffer_size=100B")
	s.open(ann)
	s.stalled[ann] = true
	all := s.submit(s.drafts(12, sized(600))...)
	s.tick()
	s.expectSent(ann, all[:1])
	s.expect("propagated_statements", 10)
	s.expect("bytes_sent", 10*602)
	s.expect("budget.send_queue", 8)
	s.expect("propagation_in_flight_bytes.now", 602)
	s.wait(sec)
	s.drainAnn()
	s.expectSent(ann, each(all[1:])...)
	s.expect("sent_latency_seconds.max", int64(sec))
	s.wait(20 * sec)
	s.expect("send_failures.timeout", 0)
}

func TestG34_G37_AChunkThatTimesOutIsLostForGood(t *testing.T) {
	s, taken, _ := blocked(t)
	next := s.submit(s.draft())
	s.wait(10*sec - 1)
	s.expect("undelivered.timeout", 0)
	s.wait(1)
	s.expect("undelivered.timeout", 1)
	s.expectReputation(ann, 0)
	s.drainAnn()
	s.expectSent(ann, append(each(taken), next)...)
	s.check(len(s.closed) == 0, "the stream stays open")
}

func TestG15_ASendResultGoesBeforeTheTickOfTheSameInstant(t *testing.T) {
	s, _, _ := blocked(t, "max_propagation_outbox_len=4")
	s.submit(s.drafts(4)...)
	s.wait(9*sec + ms)
	s.submit(s.drafts(4)...)
	s.tick() // at which the blocked send times out, and the outbox empties first
	s.expect("undelivered.outbox_full", 0)
}

func TestG34_ATimedOutChunkMayArriveRegardless(t *testing.T) {
	s, taken, waiting := blocked(t, "deliver_timed_out=true")
	s.wait(10 * sec)
	s.drainAnn()
	s.expectSent(ann, append(each(taken), waiting)...)
	s.expect("timed_out_yet_sent", 1)
}

func TestG20_G34_ACloseFailsTheWaitingSendAndLosesTheRestUncounted(t *testing.T) {
	s, _, _ := blocked(t)
	s.submit(s.drafts(2)...)
	s.tick()
	s.node.Closed(ann)
	s.expect("undelivered.network", 1)
	s.expect("budget.in_flight.now", 0)
	s.expect("budget.outbox.now", 0)
	s.expect("budget.send_queue.now", 0)
	s.wait(20 * sec)
	s.expect("send_failures.timeout", 0)
}

func TestG34_G35_G36_G37_OneTickCanExhaustTheBudget(t *testing.T) {
	s := newStage(t, small, "max_send_in_flight_bytes=1000B", "initial_sync_reserved_bytes=0B")
	s.open(ann, bob, cyd, dee)
	all := s.submit(s.draft(sized(600)))
	s.tick()
	s.expect("parked", 2)
	s.expect("budget.in_flight", 2*602) // it overshoots by less than a notification
	s.expectSent(cyd, all)
	s.expectSent(dee, all)
}

func TestG35_ASyncReservesPartOfTheBudget(t *testing.T) {
	s, _, _ := blocked(t, "max_send_in_flight_bytes=1000B", "initial_sync_reserved_bytes=500B", "initial_sync_burst_interval=1h")
	s.open(bob) // whose sync cannot start yet
	s.submit(s.draft())
	s.tick()
	s.expectSent(bob)
	s.expect("parked", 1)

	s, _, _ = blocked(t, "max_send_in_flight_bytes=1000B", "initial_sync_reserved_bytes=500B")
	s.open(bob)
	s.wait(100 * ms) // bursts may use the reserve
	s.expect("initial_sync_duration_seconds.completed.count", 1)
	delete(s.sent, bob)
	next := s.submit(s.draft())
	s.tick()
	s.expectSent(bob, next)
}

func TestG29_ASupplierIsLeftOutEvenIfItsChunkIsPackedAfterTheTick(t *testing.T) {
	for _, filtered := range []bool{false, true} {
		s, taken, waiting := blocked(t)
		want := append(each(taken), waiting)
		if filtered {
			s.receiveFilter(ann)
			s.tick()
		}
		s.receive(ann, s.draft())
		s.wait(sec)
		s.node.SetMajorSync(true) // which holds back the filter's sync
		s.drainAnn()
		s.expectSent(ann, want...)
	}
}

func TestG37_ParkedPeersGoBeforeTheOneWhoseSendEnded(t *testing.T) {
	s := newStage(t, small, "max_send_in_flight_bytes=1B", "initial_sync_reserved_bytes=0B")
	s.open(ann, bob)
	all := s.submit(s.drafts(2, sized(600))...)
	s.tick()
	s.expect("parked", 3) // they take turns
	s.expectSent(bob, each(all)...)
}

func TestG36_APeerIsParkedOnlyOnce(t *testing.T) {
	s, _, _ := blocked(t, "max_send_in_flight_bytes=1B", "initial_sync_reserved_bytes=0B")
	s.open(bob)
	before := s.figures["statement.parked"]
	for range 3 {
		s.submit(s.draft())
		s.tick()
	}
	s.expect("parked", before+1)
}

func TestG35_ABudgetThatIsExactlySpentStartsNoChunk(t *testing.T) {
	s := newStage(t, "max_send_in_flight_bytes=602B", "initial_sync_reserved_bytes=0B")
	s.open(ann, bob)
	s.submit(s.draft(sized(600)))
	s.tick()
	s.expect("budget.in_flight", 602)
}
