package txsub

import (
	"slices"
	"testing"
	"time"
)

func (r *rig) expectPooled(want ...int) {
	r.t.Helper()
	if got := r.pooled(); !slices.Equal(got, want) {
		r.t.Fatalf("at %v the mempool holds %v, want %v", r.now, got, want)
	}
}

// T17.
func TestBatchesInterleaveAndMembersAppearBeforeTheVerdicts(t *testing.T) {
	r := newRig(t).accept(A, B)
	r.from(A, offers(1, 2, 3), bodies(1, 2, 3))
	r.from(B, offers(4, 5), bodies(4, 5))
	r.skip()
	r.wait(3 * ms)
	r.expect()
	r.expectPooled(1, 4, 2)
	r.wait(2 * ms)
	r.expectPooled(1, 4, 2, 5, 3)
	r.expectCount(txsAccepted, 5)
}

// T17, T59.
func TestAFullMempoolMakesCallersWaitInOrder(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Capacity = 2 * (94 + 4) }).accept(A, B)
	r.publish(1, 2)
	r.from(A, offers(3), bodies(3), offers())
	r.publish(4)
	r.from(B, offers(5), bodies(5), offers())
	r.wait(time.Minute)
	r.expectPooled(1, 2)

	r.include(1)
	r.wait(time.Second)
	r.expectPooled(2, 3)
	r.include(2, 3)
	r.wait(time.Second)
	r.expectPooled(4, 5)
	r.expectCount(txsRejected, 0)
}

// T17, T47.
func TestACallerThatLeavesGivesUpItsPlace(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Capacity = 150 }).accept(A)
	r.publish(1)
	r.from(A, offers(2), bodies(2))
	r.node.Mempool().Publish(sizedTx(3, 40))
	r.wait(time.Second)
	r.expectPooled(1)
	r.node.Closed(A)
	r.wait(ms)
	r.expectPooled(1, 3)
}

func TestATransactionLargerThanTheMempoolIsRejectedAndBlocksNobody(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Capacity = 97 }).accept(A)
	r.from(A, offers(1), bodies(1))
	r.wait(ms)
	r.expectCount(txsRejected, 1)
}

// T59.
func TestValidationMayTakeLongerForLargerTransactions(t *testing.T) {
	r := newRig(t, func(c *Config) { c.ValidationTimePerKB = time.Second }).accept(A)
	r.from(A, offers(1), bodies(1))
	r.wait(time.Second)
	r.expectCount(txSubmissionWaitMs, 1+94)
}

// T16, T60.
func TestABlockRemovesWhatItIncludesOrInvalidatesAndSurvivorsKeepTheirTickets(t *testing.T) {
	r := newRig(t)
	r.ledger.parents = map[int]int{3: 2}
	r.dial(1, 2, 3, 4, 5).from(A, block(0, 1))
	r.ledger.invalid = []int{2}
	r.include(1)
	r.expectPooled(4, 5)
	r.from(A, poll(0, 1), fetch(4), poll(0, 5))
	r.expect("A offer [1]", "A offer [4]", "A bodies [4]", "A offer [5]")
}
