package statement_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

func TestG18_G39_WhatIsBelowTheWatermarkBelongsToTheSync(t *testing.T) {
	s := newStage(t)
	before := s.submit(s.drafts(2)...)
	s.open(ann)
	after := s.submit(s.draft())
	s.wait(2 * sec)
	s.expectSent(ann, before, after)
	s.expect("initial_sync_statements_sent", 2)
	s.expect("propagated_statements", 3)
}

func TestG39_AnEmptyOrFaultyStoreSchedulesNoSync(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	recent := s.submit(s.draft())
	s.store.SetFaulty(true)
	s.open(bob)
	s.store.SetFaulty(false)
	s.tick()
	s.expect("initial_sync_peers_active", 0)
	s.expectSent(bob, recent) // its floor did not move
}

func TestG40_G41_G43_EachBurstServesOnePeerAndFinishingTakesOneMore(t *testing.T) {
	s := newStage(t, "initial_sync_scan_limit=2")
	all := s.load(s.drafts(3)...)
	s.open(ann, bob)
	s.wait(10 * ms)
	s.expectSent(ann, all[:2])
	s.expectSent(bob)
	s.wait(30 * ms)
	s.expectSent(ann, all[2:])
	s.expectSent(bob, all[:2], all[2:])
	s.expect("initial_sync_peers_active.now", 2)
	s.wait(sec)
	s.expect("initial_sync_bursts", 6)
	s.expect("initial_sync_duration_seconds.completed.count", 2)

	s.node.Closed(ann)
	s.open(ann)
	s.wait(sec)
	s.expectSent(ann, all[:2], all[2:])
}

func TestG40_APeerWhoseSlotIsBusyIsPassedOver(t *testing.T) {
	s := newStage(t, small, "send_queue_len=1", "initial_sync_burst_interval=2s")
	held := s.load(s.draft())
	s.open(ann, bob)
	s.stallAnn()
	s.submit(s.drafts(3, sized(600))...)
	s.tick()
	delete(s.sent, bob)
	s.wait(sec)
	s.expectSent(bob, held)
	s.wait(6 * sec)
	s.expect("initial_sync_bursts", 2)
}

func TestG40_BurstsStopWhileTheBudgetIsSpent(t *testing.T) {
	s, _, _ := blocked(t, "max_send_in_flight_bytes=602B", "initial_sync_reserved_bytes=0B")
	s.open(bob)
	s.wait(10*sec - 1)
	s.expect("initial_sync_bursts", 0)
	s.wait(sec)
	s.expect("initial_sync_statements_sent", 4)
}

func TestG41_EntriesPassedOverCountTowardTheScanLimitAndGapsDoNot(t *testing.T) {
	s := newStage(t, "initial_sync_scan_limit=2")
	first, last := s.draft(), s.draft()
	s.load(first, s.draft(channel(1)), s.draft(expiring(1)), last, s.draft(channel(2)))
	s.wait(sec)
	s.open(ann)
	s.submit(s.draft(channel(1)), s.draft(channel(2)))
	s.wait(100 * ms)
	s.expectSent(ann, statements{first}, statements{last})
	s.expect("initial_sync_bursts", 3)
}

func TestG41_AStoreFaultKeepsTheCursor(t *testing.T) {
	s := newStage(t)
	all := s.load(s.draft())
	s.open(ann)
	s.store.SetFaulty(true)
	s.wait(50 * ms)
	s.expectSent(ann)
	s.store.SetFaulty(false)
	s.wait(50 * ms)
	s.expectSent(ann, all)
}

func TestG42_ASyncChunkThatTimesOutIsSentAgain(t *testing.T) {
	for regardless, copies := range map[string]int{"false": 1, "true": 3} {
		s := newStage(t, small, "send_queue_len=1", "deliver_timed_out="+regardless)
		all := s.load(s.drafts(3, sized(600))...)
		s.open(ann)
		s.stallAnn()
		s.wait(25 * sec)
		s.expect("send_failures.timeout", 2)
		s.expect("undelivered.timeout", 0)
		s.drainAnn()
		s.wait(sec)
		s.expectSent(ann, each(append(all, all[2], all[2])[:2+copies])...)
	}
}

func TestG20_G42_AResultFromAnEarlierStreamDoesNotMoveTheNewSync(t *testing.T) {
	s := newStage(t, small, "send_queue_len=1")
	all := s.load(s.drafts(3, sized(600))...)
	s.open(ann)
	s.stallAnn()
	s.wait(sec)
	s.node.Closed(ann)
	s.expect("initial_sync_duration_seconds.abandoned.count", 1)
	s.open(ann)
	s.drainAnn()
	s.wait(20 * sec)
	s.expectSent(ann, each(all)...)
}

func TestAResumedPeerIsSparedWhatItWasSent(t *testing.T) {
	s := newStage(t)
	all := s.load(s.drafts(5)...)
	conn := protocol.Conn{Local: s.config.Hello(wire.Full), Remote: s.config.Hello(wire.Full)}
	s.node.Resumed(ann, conn, []statement.Span{{From: 1, To: 3}})
	s.node.Resumed(bob, conn, []statement.Span{{From: 0, To: 2}, {From: 2, To: 5}})
	s.wait(2 * sec)
	s.expectSent(ann, all[:1], all[3:])
	s.expectSent(bob)
}

func TestAPacedSyncEndsItsChunkWhenTheMirrorRunsOut(t *testing.T) {
	s := newStage(t, "initial_sync_pacing=true", "initial_sync_pacing_margin=0%", "statements_per_second=1")
	all := s.load(s.drafts(7)...)
	s.open(ann)
	fresh := s.submit(s.drafts(2)...)
	s.wait(3 * sec)
	s.expectSent(ann, all[:5], fresh) // propagation sends regardless, and is charged
	s.wait(1100 * ms)
	s.expectSent(ann, all[5:6], all[6:])
}

func TestG19_OnlyALightPeerOfVersion2WaitsForItsFilter(t *testing.T) {
	s := newStage(t)
	held := s.load(s.draft(topic(1)))
	s.openAs(ann, wire.Light, wire.V2)
	s.openAs(bob, wire.Light, wire.V1)
	own := s.draft()
	s.receive(ann, own)
	s.wait(2 * sec)
	s.expectSent(ann)
	s.expectSent(bob, held, statements{own})
}

func TestG29_G47_G49_AFilterSelectsBySyncAndByTick(t *testing.T) {
	s := newStage(t)
	held := s.load(s.draft(topic(1)), s.draft(topic(2)), s.draft(), s.draft(topic(2), topic(1)))
	s.openAs(ann, wire.Light, wire.V2)
	s.receiveFilter(ann, 2)
	s.receiveFilter(ann, 1) // G48: it replaces the first
	s.wait(sec - ms)
	s.expectSent(ann)
	s.wait(100 * ms)
	s.expectSent(ann, statements{held[0], held[2], held[3]})

	own, unwanted := s.draft(topic(1)), s.draft(topic(3))
	s.receive(ann, own, unwanted)
	fresh := s.submit(s.draft(topic(4), topic(1)), s.draft(topic(4)))
	s.tick()
	s.expectSent(ann, fresh[:1])
	s.check(s.has(unwanted), "a filter does not restrict what is accepted")

	s.receiveFilter(ann, 1)
	s.wait(2 * sec)
	s.expectSent(ann, statements{held[0], held[2], held[3], fresh[0], own})
}

func TestG49_AFullPeerGetsItsWholeSyncBeforeItsFilterCounts(t *testing.T) {
	s := newStage(t, "initial_sync_burst_interval=2s")
	held := s.load(s.draft(topic(1)), s.draft(topic(2)))
	s.open(ann)
	s.receiveFilter(ann, 2)
	s.wait(10 * sec)
	s.expectSent(ann, held, held[1:])
}

func TestG39_G49_ANewFilterEmptiesTheOutbox(t *testing.T) {
	s, taken, waiting := blocked(t)
	s.submit(s.draft(topic(1)))
	s.receiveFilter(ann, 1)
	s.tick()
	s.node.SetMajorSync(true) // which holds the sync back
	s.drainAnn()
	s.expectSent(ann, append(each(taken), waiting)...)
}

func TestG48_FiltersDrawOnTheStatementLimiterUnlessTheyHaveTheirOwn(t *testing.T) {
	s := newStage(t, "statements_per_second=1")
	s.open(ann)
	s.receive(ann, s.load(s.drafts(5)...)...)
	s.receiveFilter(ann, 1)
	s.expectReputation(ann, -4096)
	s.check(len(s.closed) == 0, "the stream stays open")

	s = newStage(t, "statements_per_second=1", "filter_limiter=true")
	s.open(ann)
	for range 502 {
		s.receiveFilter(ann, 1)
	}
	s.receive(ann, s.drafts(5)...)
	s.expect("filters_refused", 2)
	s.expect("flooding_detected", 0)
}

func TestG51_AFullNodeSendsAFilterOnlyIfItOptsIn(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	s.openAs(bob, wire.Full, wire.V1)
	s.expectSent(ann)
	s.node.Subscribe([]record.Topic{{1}})
	s.check(len(s.sent[ann]) == 1 && len(s.sent[bob]) == 0, "only version 2 is told")
	s.receive(bob, s.draft(topic(1)), s.draft(topic(2)))
	s.expect("copies.unwanted", 1)
}

func TestG51_ALightClient(t *testing.T) {
	s := newStage(t)
	client := statement.NewClient(s, s.config)
	s.under = client
	lastFilterHas := func(count int, topic byte) bool {
		return len(s.sent[ann]) == count && s.sent[ann][count-1].(*wire.Affinity).Filter.Contains(&record.Topic{topic})
	}
	client.Subscribe([]record.Topic{{1}})
	s.open(ann, bob)
	s.check(lastFilterHas(1, 1), "it sends its filter on connecting")
	client.Subscribe([]record.Topic{{2}})
	client.Subscribe([]record.Topic{{3}})
	s.wait(sec - 1)
	s.check(lastFilterHas(1, 1), "changes are held back")
	s.wait(1)
	s.check(lastFilterHas(2, 3), "only the last change is sent")

	clear(s.sent)
	wanted := s.draft(topic(3))
	s.receive(ann, wanted, s.draft(topic(1)), s.draft(), wanted)
	s.check(s.accepted == 2, "it takes what it wants")
	s.expect("copies.unwanted", 1)
	s.expect("copies.duplicate", 1)
	own := s.draft()
	client.Submit(own)
	s.wait(2 * sec)
	s.expectSent(bob, statements{own})

	client.Closed(ann)
	client.Closed(bob)
	offline := s.draft()
	client.Submit(offline)
	s.openAs(cyd, wire.Full, wire.V1)
	s.expectSent(cyd, statements{offline})
}

func TestG29_G39_TheFloorHoldsForAPeerWithAFilter(t *testing.T) {
	s := newStage(t, "affinity_interval=500ms")
	s.openAs(ann, wire.Light, wire.V2)
	s.receiveFilter(ann, 1)
	recent := s.submit(s.draft(topic(1)))
	s.wait(2 * sec)
	s.expectSent(ann, recent)
}

func TestG20_G41_ASyncWaitsWithoutAStreamAndLeavesTheQueueAtTheClose(t *testing.T) {
	s := newStage(t, "statements_per_second=1")
	held := s.load(s.drafts(6)...)
	s.open(ann)
	s.receive(ann, held...) // banned, with Closed yet to come
	s.wait(20 * ms)
	s.expectSent(ann)
	s.expect("send_failures.no_sink", 2)
	s.node.Closed(ann)
	s.wait(sec)
	s.expect("initial_sync_bursts", 2)
}

func TestG41_GapsBeforeTheWatermarkCostNoBurst(t *testing.T) {
	s := newStage(t, "initial_sync_scan_limit=1")
	s.load(s.draft(), s.draft(channel(1)))
	s.open(ann)
	s.submit(s.draft(channel(1)))
	s.wait(100 * ms)
	s.expect("initial_sync_bursts", 2)
}

func TestG20_AFilterEndsWithItsStream(t *testing.T) {
	s := newStage(t)
	s.openAs(ann, wire.Light, wire.V2)
	s.receiveFilter(ann, 1)
	s.tick()
	s.node.Closed(ann)
	s.openAs(ann, wire.Light, wire.V2)
	s.submit(s.draft(topic(1)))
	s.tick()
	s.expectSent(ann)
}

func TestG20_AWaitingFilterEndsWithItsStream(t *testing.T) {
	s := newStage(t)
	s.openAs(ann, wire.Light, wire.V2)
	s.receiveFilter(ann, 1)
	s.node.Closed(ann)
	s.tick()
	s.expect("filters_activated", 0)
}

func TestG40_APeerThatWasPassedOverKeepsAPlaceInTheQueue(t *testing.T) {
	s := newStage(t, small, "send_queue_len=2", "initial_sync_burst_interval=2s")
	held := s.load(s.draft())
	s.open(ann, bob)
	s.stallAnn()
	s.submit(s.drafts(4, sized(600))...)
	s.wait(2 * sec) // propagation holds her slot at the first burst
	s.drainAnn()
	clear(s.sent)
	s.wait(2 * sec)
	s.expectSent(ann, held)
}
