package statement_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

func TestG11_AnOverlongNotificationClosesTheStream(t *testing.T) {
	s := newStage(t, "max_statement_notification_size=1000B")
	s.open(ann, bob)
	s.receive(ann, s.draft(sized(998)))
	s.receive(bob, s.draft(sized(999)))
	s.check(slices.Equal(s.closed, []protocol.Peer{bob}), "only the second is closed")
	s.expect("statements_received", 1)
}

func TestG12_AnInvalidHandshakeFallsBackOnTheRecordedRole(t *testing.T) {
	s := newStage(t)
	s.openAs(ann, wire.Unknown, wire.V2)
	s.check(slices.Equal(s.closed, []protocol.Peer{ann}), "a stranger is refused")
	s.openAs(bob, 0, wire.V2)
	s.node.Closed(bob)
	s.openAs(bob, wire.Unknown, wire.V2)
	s.openAs(cyd, wire.Light|wire.Authority, wire.V2)
	s.expect("peers_connected.light.now", 1)
	s.expect("peers_connected.full.now", 1)
}

func TestG21_APeerThatIsNotOpenIsCountedAndIgnored(t *testing.T) {
	s := newStage(t)
	s.receive(ann, s.draft(sized(200)))
	s.expect("bytes_received", 202)
	s.expect("statements_received", 0)
}

func TestG22_ABadMessageCostsButLeavesTheStreamOpen(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	s.node.Received(ann, &wire.Malformed{Payload: []byte{2}})
	s.expectReputation(ann, -4096)
	s.receive(ann, s.draft())
	s.expect("statements_received", 1)
	s.check(len(s.closed) == 0, "the stream is open")
}

func TestG24_G64_G66_AFlooderIsBannedFor69Seconds(t *testing.T) {
	s := newStage(t, "statements_per_second=1")
	s.open(ann)
	known := s.load(s.drafts(6)...)
	s.receive(ann, known[:5]...)
	s.expect("flooding_detected", 0)
	s.receive(ann, known[5], s.draft())
	s.expect("flooding_detected", 1)
	s.expectReputation(ann, math.MinInt32)
	s.check(slices.Equal(s.closed, []protocol.Peer{ann}) && len(s.tasks) == 0, "the peer and its batch are dropped")
	s.node.Closed(ann)
	s.wait(68 * sec)
	s.check(!s.node.Admits(ann), "it is still banned")
	s.wait(sec)
	s.check(s.node.Admits(ann), "the ban is over")
	s.expect("ban_duration.max", int64(69*sec-ms))
}

func TestG64_FloodingDoesNotBanAPeerInVeryGoodStanding(t *testing.T) {
	for reward, banned := range map[string]bool{"622770308": false, "622770307": true} {
		s := newStage(t, "statements_per_second=1", "reward_good_statement="+reward)
		s.open(ann)
		s.receive(ann, s.draft())
		s.wait(ms)
		s.receive(ann, s.drafts(6)...)
		s.check(s.node.Admits(ann) != banned, "the threshold lies between the two")
	}
}

func TestG25_G27_CopiesOfAPendingStatement(t *testing.T) {
	s := newStage(t)
	s.open(ann, bob, cyd)
	one := s.draft()
	s.receive(ann, one)
	s.receive(bob, one, one)
	s.expectReputation(ann, -16)
	s.expectReputation(bob, -16-16-128)
	s.check(len(s.tasks) == 1, "it is validated once")
	s.wait(ms)
	s.expectReputation(ann, 240)
	s.expectReputation(bob, 96)
	s.receive(cyd, one, one)
	s.expectReputation(cyd, 0)
	s.expect("known_statement_received", 2)
	s.expect("copies.duplicate", 4)
}

func TestG25_G26_G27_AStatementBothStoredAndPending(t *testing.T) {
	s := newStage(t)
	s.open(ann, bob, cyd)
	one := s.draft()
	s.receive(ann, one)
	s.submit(one)
	s.receive(bob, one, one)
	s.expectReputation(bob, -16-128)
	s.wait(ms)
	s.expectReputation(ann, 0)
	s.expectReputation(bob, -128)
	s.tick()
	s.expectSent(ann)
	s.expectSent(bob)
	s.expectSent(cyd, statements{one})
}

func TestG25_G68_PastTheLimitTheRestOfABatchIsDroppedFreeOfCharge(t *testing.T) {
	s := newStage(t, "max_pending_statements=2")
	s.open(ann)
	s.receive(ann, append(s.load(s.draft()), s.drafts(5)...)...)
	s.expect("budget.pending", 3)
	s.expect("budget.pending.dropped", 2)
	s.expect("ignored_statements", 3) // upstream counts the known one too
	s.expectReputation(ann, -3*16)
	s.expectTraced("too many validations")
}

func TestG26_WorkersShareOneQueue(t *testing.T) {
	for workers, want := range map[string]int{"0": 2, "1": 2, "3": 6} {
		s := newStage(t, "validation_time=10ms", "validation_workers="+workers)
		s.open(ann)
		s.receive(ann, s.drafts(9)...)
		s.wait(25 * ms)
		s.check(s.accepted == want, "each worker has finished two")
	}
}

func TestG27_ARefusalIsNotRemembered(t *testing.T) {
	s := newStage(t)
	s.open(ann, bob)
	bad := s.draft(forged)
	s.receive(ann, bad)
	s.receive(bob, bad)
	s.wait(ms)
	s.receive(ann, bad)
	s.wait(ms)
	s.expectReputation(ann, -2*4112)
	s.expectReputation(bob, -4112)
	s.expect("store.validations_invalid", 2)
	s.expect("invalid_statement_cost", 3*4112)
	s.expectTraced("bad_proof")
}

func TestG27_ARejectionCostsOnlyTheChargeOnArrival(t *testing.T) {
	s := newStage(t, "allowance_count=0")
	s.open(ann)
	s.receive(ann, s.draft())
	s.wait(ms)
	s.expectReputation(ann, -16)
}

func TestG63_G65_ReputationOutlivesAStreamWhoseCloseCostsAfterTheBackoff(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	s.receive(ann, s.draft())
	s.wait(ms)
	s.node.Closed(ann)
	s.wait(5*sec - 1)
	s.check(s.node.Admits(ann), "it may come back meanwhile")
	s.expectReputation(ann, 240-5)
	s.wait(1)
	s.expectReputation(ann, 240-5-256)
}

func TestG17_G52_G53_G54_MajorSyncDiscardsAndThenReconnectsOnePeer(t *testing.T) {
	s := newStage(t)
	s.open(ann, bob)
	s.node.SetMajorSync(true)
	own := s.submit(s.draft())
	s.receive(bob, s.draft())
	s.receiveFilter(bob, 1)
	s.check(!s.node.Admits(cyd), "a new peer is deferred")
	s.wait(5 * sec)
	s.expect("major_sync_discarded", 2)
	s.expect("statements_received", 0)
	s.expectSent(bob)

	s.node.SetMajorSync(false)
	s.check(slices.Equal(s.dialled, []protocol.Peer{cyd}), "the deferred peer is dialled")
	s.check(slices.Equal(s.closed, []protocol.Peer{ann}), "one peer is dropped")
	s.node.Closed(ann)
	s.wait(30 * sec)
	s.expectSent(bob, own)

	s.node.SetMajorSync(true)
	s.receive(bob, s.draft())
	s.node.SetMajorSync(false)
	s.expect("major_sync_recoveries", 1)
	s.node.SetMajorSync(true)
	s.wait(30*sec - 1)
	s.check(!s.node.Admits(ann), "it stays away for a minute")
	s.wait(1)
	s.check(s.node.Admits(ann) && slices.Contains(s.dialled, ann), "it is then reserved, even in major sync")
}

func TestG53_NothingMissedNeedsNoRecovery(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	s.node.SetMajorSync(true)
	s.node.SetMajorSync(false)
	s.check(len(s.closed) == 0, "no stream is closed")
}

func TestG52_BurstsWaitButValidationsGoOn(t *testing.T) {
	s := newStage(t)
	held := s.load(s.draft())
	s.open(ann)
	s.receive(ann, s.draft())
	s.node.SetMajorSync(true)
	s.wait(3 * sec)
	s.check(s.accepted == 1, "the validation finished")
	s.expectSent(ann)
	s.node.SetMajorSync(false)
	s.wait(2 * sec)
	s.expectSent(ann, held) // and not the new one: its suppliers were kept
}

func TestG13_ABatchOfTooManyStatementsIsABadMessage(t *testing.T) {
	s := newStage(t, small) // room for nine that have proofs
	s.open(ann)
	s.receive(ann, slices.Repeat(statements{record.New(record.Fields{})}, 10)...)
	s.expect("bad_messages", 1)
	s.expect("statements_received", 0)
}

func TestG25_AKnownCopyCreatesNoSuppliersEntry(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	own := s.submit(s.draft())
	s.receive(ann, s.draft(), own[0])
	s.tick()
	s.expectSent(ann, own)
}

func TestG25_ABatchThatFindsTheLimitPassedIsDroppedWhole(t *testing.T) {
	s := newStage(t, "max_pending_statements=1")
	s.open(ann, bob)
	s.receive(ann, s.drafts(2)...)
	s.receive(bob, s.drafts(3)...)
	s.expect("ignored_statements", 3)
	s.expectReputation(bob, 0)
}

func TestG53_ChancePicksThePeerToReconnect(t *testing.T) {
	s := newStage(t)
	s.open(ann, bob)
	s.openAs(cyd, wire.Light, wire.V2)
	s.node.SetMajorSync(true)
	s.receive(ann, s.draft())
	s.random = 5
	s.node.SetMajorSync(false)
	s.check(slices.Equal(s.closed, []protocol.Peer{cyd}), "even a light peer may be picked")
}

func TestG63_ReputationSaturatesAtTheTop(t *testing.T) {
	s := newStage(t, "reward_good_statement=2000000000")
	s.open(ann)
	s.receive(ann, s.drafts(2)...)
	s.wait(ms)
	s.expectReputation(ann, 1<<31-1)
}
