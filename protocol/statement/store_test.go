package statement_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
)

func byAnother(d *record.Draft) { d.Author = record.NewAuthor([32]byte{2}) }

func TestG55_ARestartKeepsAllButTheRecentSet(t *testing.T) {
	s := newStage(t)
	all := s.submit(s.draft(channel(1)), s.draft(), s.draft(channel(1)))
	s.restart()
	s.check(!s.store.HasRecent() && s.store.Watermark() == 3, "numbers are kept, and nothing is recent")
	s.open(ann)
	s.receive(ann, all[0])
	s.wait(2 * sec)
	s.expectSent(ann, all[1:])
	s.expect("store.known_statements.known_expired", 1)
}

func TestG55_RemovalAlsoDeletesFromTheRecentSet(t *testing.T) {
	s := newStage(t)
	s.open(ann)
	all := s.submit(s.draft(channel(1)), s.draft(), s.draft(channel(2)), s.draft(channel(2)), s.draft(channel(1)))
	s.tick()
	s.expectSent(ann, statements{all[1], all[3], all[4]})
}

func TestG8_G56_G57_TheFirstFailingCheckDecides(t *testing.T) {
	s := newStage(t, "max_statement_size=500B")
	stored := s.submit(s.draft(expiring(1), sized(500)))[0]
	s.submitGives(stored, store.Known)
	s.submitGives(s.draft(expiring(0), sized(501), forged), store.AlreadyExpired)
	s.submitGives(s.draft(sized(501), forged), store.EncodingTooLarge)
	s.store.SetFaulty(true)
	s.submitGives(s.draft(), store.InternalError)
	s.node.Configure(configOf(t, "allowance_size=0B"))
	s.submitGives(record.New(record.Fields{Expiry: math.MaxUint64}), store.NoProof)
	s.submitGives(s.draft(forged), store.BadProof)
	s.submitGives(stored, store.NoAllowance)
	s.wait(sec - ms)
	s.submitGives(stored, store.AlreadyExpired)
}

func TestG58_AChannelHoldsTheHighestPriorityOfItsAccount(t *testing.T) {
	s := newStage(t, "allowance_size=100B")
	s.submitGives(s.draft(data(101)), store.DataTooLarge)
	first := s.submit(s.draft(channel(1), priority(5), data(100)))[0]
	s.submitGives(s.draft(channel(1), priority(5)), store.ChannelPriorityTooLow)
	s.submit(s.draft(channel(1), priority(4), byAnother))
	s.check(s.has(first), "another account has channels of its own")
	s.submit(s.draft(channel(1), priority(6), data(100)))
	s.check(!s.has(first), "the occupant is evicted")
	s.expect("store.accounts", 2)
}

func TestG59_AFullAccountGivesUpItsLowest(t *testing.T) {
	s := newStage(t, "allowance_count=3", "allowance_size=100B")
	all := s.submit(s.draft(priority(30), data(50)), s.draft(priority(10), data(20)), s.draft(priority(20), data(20)))
	s.submitGives(s.draft(priority(10)), store.AccountFull)
	s.submitGives(s.draft(priority(15), data(40)), store.DataTooLarge)
	s.check(s.has(all[1]), "a rejection changes nothing")
	s.submit(s.draft(priority(25), data(40)))
	s.check(s.has(all[0]) && !s.has(all[1]) && !s.has(all[2]), "the two lowest went")
}

func TestG59_TheHashBreaksATie(t *testing.T) {
	s := newStage(t, "allowance_count=2")
	low, high := s.draft(priority(1), data(1)), s.draft(priority(1), data(2))
	if a, b := low.ID().Hash(), high.ID().Hash(); bytes.Compare(a[:], b[:]) > 0 {
		low, high = high, low
	}
	s.submit(high, low, s.draft(priority(2)))
	s.check(s.has(high) && !s.has(low), "the lower hash went")
}

func TestG59_AChannelsOccupantIsNotEvictedTwice(t *testing.T) {
	s := newStage(t, "allowance_size=100B")
	all := s.submit(s.draft(channel(1), data(30)), s.draft(data(30)), s.draft(data(30)), s.draft(channel(1), data(70)))
	s.check(!s.has(all[1]) && s.has(all[2]), "one more went")
	s.expect("budget.store_bytes.now", 100)
}

func TestG60_AFullStoreEvictsNoOtherAccount(t *testing.T) {
	s := newStage(t, "max_total_statements=2", "max_total_size=100B")
	first := s.submit(s.draft(channel(1), data(60)))[0]
	s.submitGives(s.draft(byAnother, data(41)), store.StoreFull)
	s.submit(s.draft(byAnother, data(40)))
	s.submitGives(s.draft(), store.StoreFull)
	s.submitGives(s.draft(channel(1), data(61)), store.StoreFull)
	s.check(s.has(first), "a rejection changes nothing")
	s.submit(s.draft(channel(1), data(60)))
	s.expect("store.rejections.store_full", 3)
}

func TestG56_G61_G69_ATombstoneRefusesTheNetworkUntilItIsPurged(t *testing.T) {
	s := newStage(t, "allowance_count=1", "purge_after=40s")
	s.open(ann)
	all := s.submit(s.draft(expiring(10)), s.draft(), s.draft())
	s.node.Configure(configOf(t, "purge_after=40s"))
	s.expect("store.expired.now", 2)
	s.wait(57 * sec)
	s.expect("store.block_statements", 1) // the one that would have expired
	s.receive(ann, all[1])
	s.wait(ms)
	s.check(!s.has(all[1]), "the network cannot revive it")
	s.wait(sec)
	s.receive(ann, all[1])
	s.wait(ms)
	s.check(s.has(all[1]), "the purge at 58s has freed it")
}

func TestG56_ALocalSubmissionRevivesATombstone(t *testing.T) {
	s := newStage(t, "allowance_count=1")
	all := s.submit(s.drafts(2)...)
	s.node.Configure(configOf(t))
	s.submit(all[0])
	s.expect("store.expired.now", 0)
}

func TestG55_G62_TheSweepTakesWhatExpiredStrictlyEarlierLowestFirst(t *testing.T) {
	s := newStage(t, "max_removals_per_sweep=2")
	all := s.submit(s.draft(expiring(7)), s.draft(expiring(5)), s.draft(expiring(6)), s.draft(expiring(62)))
	s.wait(30 * sec)
	s.expect("store.statements_expired", 0)
	s.wait(sec)
	s.check(s.has(all[0]) && !s.has(all[1]) && !s.has(all[2]), "the two lowest went")
	s.wait(31 * sec)
	s.check(!s.has(all[0]) && s.has(all[3]), "one that expires in this very second stays")
	s.wait(31 * sec)
	s.expect("budget.store.now", 0)
	s.expect("store.expired", 0)
	s.check(len(s.timers) == 0, "an empty store sets no timer")
}

func TestG62_TheSweepWorksThroughAccountsOverTheirAllowance(t *testing.T) {
	s := newStage(t)
	ours, theirs := s.submit(s.drafts(4)...), s.submit(s.drafts(2, byAnother)...)
	s.node.Configure(configOf(t, "allowance_count=1", "max_removals_per_sweep=2", "max_accounts_per_sweep=1"))
	for _, left := range []int64{4, 3, 2} {
		s.wait(31 * sec)
		s.expect("budget.store.now", left)
	}
	s.check(s.has(ours[3]) && s.has(theirs[1]), "each keeps its highest")
}

func TestG62_TheAllowancePassLeavesExpiredStatementsToTheNextSweep(t *testing.T) {
	s := newStage(t)
	all := s.submit(s.draft(expiring(31)), s.draft())
	s.node.Configure(configOf(t, "allowance_count=1"))
	s.wait(31 * sec)
	s.check(s.has(all[0]) && s.has(all[1]), "both stay")
}

func TestG56_G57_EitherLimitAtZeroIsNoAllowance(t *testing.T) {
	for _, limit := range []string{"allowance_count=0", "allowance_size=0B"} {
		s := newStage(t, limit)
		s.submitGives(s.draft(), store.NoAllowance)
	}
}
