package txsub

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// parkBehind has the first peer claim transaction 1, and the others park on it.
func parkBehind(r *rig, first protocol.Peer, others ...protocol.Peer) *rig {
	r.accept(first).accept(others...).from(first, offers(1))
	for _, p := range others {
		r.from(p, offers(1), offers())
	}
	r.skip()
	return r
}

// T22, T23.
func TestAPeerWaitingForAReplyMissesALeaseItCouldTake(t *testing.T) {
	r := newRig(t).accept(A, B)
	r.from(A, offers(1))
	r.from(B, offers(1))
	r.expect("A fetch [1]", "A poll 0/6", "B poll 0/6")
	r.wait(time.Second)
	r.expect()
	r.from(B, offers())
	r.expect("B fetch [1]")
}

// T18, T20, T25, T26, T50.2.
func TestADuplicatedIDIsClaimedAndSubmittedOnce(t *testing.T) {
	r := newRig(t).accept(A)
	r.from(A, offers(2, 1, 2), bodies(1, 2), offers())
	r.wait(2 * ms)
	r.expect("A fetch [1 2]", "A poll 0/6", "A submit [2 1]", "A accept [2 1] reject []", "A block 3/6")
}

// T25, T32, T50.3, T50.4.
func TestSubmissionNeverOvertakesAnUnresolvedID(t *testing.T) {
	r := parkBehind(newRig(t), A).accept(B)
	r.from(B, offers(1, 2), bodies(2), offers())
	r.expect("B fetch [2]", "B poll 0/6")

	r.from(A, bodies(1))
	r.wait(ms)
	r.expect("A submit [1]", "A accept [1] reject []", "B submit [2]")
	r.wait(ms)
	r.expect("B accept [2] reject []", "B block 2/6")
}

// T26, T27, T34, T50.5.
func TestAFullFirstAnnouncerDoesNotObstructOthers(t *testing.T) {
	r := newRig(t, func(c *Config) { c.ByteLimit = 150 }).accept(A, B)
	r.from(A, offers(1, 2, 3))
	r.from(B, offers(3))
	r.expect("A fetch [1]", "A fetch [2]", "A poll 0/6", "B fetch [3]", "B poll 0/6")

	few := newRig(t, func(c *Config) { c.ByteLimit, c.BatchLimit = 150, 1 }).accept(A)
	few.from(A, offers(1, 2))
	few.expect("A fetch [1]", "A poll 0/6")
}

// T27.
func TestTheSizeTestEndsTheScanEvenAtAnIDThatIsLeased(t *testing.T) {
	r := parkBehind(newRig(t, func(c *Config) { c.ByteLimit = 250 }), A).accept(B)
	r.from(B, &wire.ReplyTxIDs{Offers: []wire.Offer{tx(2).Offer(), {ID: tx(1).ID(), Size: 200}, tx(3).Offer()}})
	r.expect("B fetch [2]", "B fetch [3]", "B poll 0/6")
}

// T28, T29, T45.
func TestLeasesPassOnUntilTheCapIsReached(t *testing.T) {
	r := parkBehind(newRig(t), A, B, C)
	r.wait(250*ms - 1)
	r.expect()
	r.wait(1)
	r.expect("B fetch [1]")
	r.wait(9 * time.Second) // T30 does nothing about bodies never delivered
	r.expect()
}

// T31.
func TestBlockingOnlyNeverPolls(t *testing.T) {
	r := newRig(t, func(c *Config) { c.BlockingOnly = true }).accept(A)
	r.from(A, offers(1, 2), bodies(1, 2))
	r.wait(2 * ms)
	r.expect("A fetch [1 2]", "A submit [1 2]", "A accept [1 2] reject []", "A block 2/6")
}

// T25, T31. The omitted id can be acknowledged only together with the held one,
// which cannot be submitted past it.
func TestBlockingOnlyStrandsABodyBehindAnOmittedOne(t *testing.T) {
	r := newRig(t, func(c *Config) { c.BlockingOnly = true }).accept(A)
	r.from(A, offers(1, 2), bodies(2))
	r.wait(time.Hour)
	r.expect("A fetch [1 2]", "A score 1")
}

// T33, T44.
func TestAnIDFoundInTheMempoolWakesThoseWaitingForIt(t *testing.T) {
	r := parkBehind(newRig(t), A, B).accept(C)
	r.publish(1)
	r.expect()
	r.from(C, offers(1))
	r.expect("C block 1/6", "B block 1/6")
}

// T35, T36.
func TestOnlyTheLastOfRepeatedBodiesIsCheckedButAllAreCounted(t *testing.T) {
	r := newRig(t).accept(A)
	r.from(A, offers(1), &wire.ReplyTxs{Txs: []*wire.Tx{sizedTx(1, 200), sizedTx(1, 132)}})
	r.wait(ms)
	r.expect("A fetch [1]", "A poll 0/6", "A submit [1]", "A accept [1] reject []")
	r.expectCount(txsReceived, 2)
	if held := r.node.Mempool().After(0)[0].Tx.Offer().Size; held != 132 || r.copies.Duplicate != 1 {
		t.Errorf("kept the copy of %d bytes, and counted %+v", held, r.copies)
	}
}

// T24, T36, T37.
func TestADuplicateThatWasHeldCostsNothing(t *testing.T) {
	r := parkBehind(newRig(t), A, B)
	r.wait(250 * ms)
	r.from(A, bodies(1))
	r.from(B, bodies(1))
	r.wait(ms)
	r.expect("B fetch [1]", "A submit [1]", "A accept [1] reject []", "B block 1/6")
	r.expectCount(lateBodies, 0)
}

// T36, T46.
func TestABodyForAForgottenIDIsBothOmittedAndLate(t *testing.T) {
	r := newRig(t, func(c *Config) { c.ByteLimit = 100 }).accept(A, B)
	r.from(A, offers(1, 2), bodies(1))
	r.wait(ms)
	r.skip()
	r.publish(2)
	r.from(B, offers(2))
	r.from(A, offers(3))
	r.expect("B block 1/6", "A poll 2/6")

	r.wait(3 * time.Second)
	r.from(A, bodies(2))
	r.expect("A score 2", "A fetch [3]")
	r.expectCount(txsOmitted, 1)
	r.expectCount(lateBodies, 1)
}

// T19, T38, T39, T46.
func TestAnIncludedTransactionIsFetchedAgainOnceRetentionLapses(t *testing.T) {
	r := newRig(t).accept(A, B, C)
	r.from(A, offers(1), bodies(1), offers())
	r.wait(ms)
	r.include(1)
	r.skip()
	r.wait(2498 * ms) // past the deadline, but before the sweep
	r.from(B, offers(1))
	r.expect("B block 1/6")
	r.wait(ms)
	r.from(C, offers(1), bodies(1))
	r.wait(ms)
	r.expect("C fetch [1]", "C poll 0/6", "C submit [1]", "C accept [] reject [1]", "C score 1")
}

// T40, T41, T50.7.
func TestAScoredPeerClaimsTheInstantItsDelayEnds(t *testing.T) {
	r := newRig(t).accept(B)
	r.v2(B).score.stored = 1
	r.accept(A).from(A, offers(1))
	r.from(B, offers(1), offers())
	r.wait(50 * ms)
	r.from(A, bodies())
	r.skip()
	r.wait(10*ms - 1)
	r.expect()
	r.wait(1)
	r.expect("B fetch [1]")

	r.node.Closed(B)
	if r.accept(B); r.v2(B).score.stored != 0 {
		t.Error("a score outlived its connection")
	}
}

// T44, T47.
func TestADisconnectHandsOverAtOnceAndYieldsNoVerdicts(t *testing.T) {
	r := newRig(t).accept(A, B)
	r.from(A, offers(1, 2), bodies(1, 2))
	r.from(B, offers(2), offers())
	r.wait(ms)
	r.skip()
	r.node.Closed(A)
	r.wait(ms)
	r.expect("B fetch [2]")
	r.expectCount(txsAccepted, 0)
	if got := r.pooled(); len(got) != 1 || got[0] != 1 {
		t.Errorf("the mempool holds %v, want what was admitted before the close", got)
	}
}

// T45.
func TestSimultaneousWakeUpsFavourNoPeer(t *testing.T) {
	const peers, rounds = 4, 2000
	random := rand.New(rand.NewPCG(1, 2))
	wins := map[protocol.Peer]int{}
	for range rounds {
		r := parkBehind(newRig(t), peers, 0, 1, 2, 3)
		r.random = random.Uint64
		r.wait(250 * ms)
		wins[r.lines[r.read].peer]++
	}
	for p := range protocol.Peer(peers) {
		if wins[p] < 430 || wins[p] > 570 { // 3.6 standard deviations
			t.Errorf("peer %d won %d of %d races", p, wins[p], rounds)
		}
	}
}

// T46.
func TestAnIdleNodeHasNoTimersAndNoKeys(t *testing.T) {
	r := newRig(t).accept(A)
	r.from(A, offers(1), bodies(1), offers())
	r.wait(11 * time.Second)
	r.include(1)
	if len(r.events) != 0 || r.node.Known() != 0 || r.keys.Len() != 0 {
		t.Errorf("%d timers, %d known ids and %d keys are left", len(r.events), r.node.Known(), r.keys.Len())
	}
}

// T49.
func TestCheckNoticesBrokenStructure(t *testing.T) {
	for name, damage := range map[string]func(*v2){
		"wanted but not referenced": func(p *v2) { p.at(0).marks &^= referenced },
		"held while requested":      func(p *v2) { p.at(0).marks |= held },
		"bytes in flight":           func(p *v2) { p.downloads.bytes++ },
		"an idle owner":             func(p *v2) { p.at(0).owner = B },
		"a negative score":          func(p *v2) { p.score.stored = -1 },
		"attempts":                  func(p *v2) { p.at(0).attempts++ },
		"submitting":                func(p *v2) { p.at(0).submitting = true },
		"requested but not offered": func(p *v2) { p.at(0).marks &^= offered },
		"wanted but forgotten":      func(p *v2) { p.at(0).status = forgotten },
	} {
		r := parkBehind(newRig(t), A, B)
		if damage(r.v2(A)); r.node.Check() == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}
