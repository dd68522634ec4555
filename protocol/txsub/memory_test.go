package txsub

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// T17, T47.
func TestABlockedMempoolKeepsNothingOfACallerThatLeft(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Capacity = 100 }).accept(A, B)
	r.publish(1, 2)
	r.from(A, offers(3), bodies(3))
	r.from(B, offers(4), bodies(4))
	abandoned := weak.Make(r.node.inbound[B].submission)
	r.node.Closed(B)
	r.publish(5)
	r.wait(ms)
	if runtime.GC(); abandoned.Value() != nil {
		t.Error("the submission outlives its connection")
	}
	for _, step := range [][2]int{{1, 2}, {2, 3}, {3, 5}} {
		r.include(step[0])
		r.wait(ms)
		r.expectPooled(step[1])
	}
}

// T14, T45.
func TestReconnectingToAQuietNodeLeavesNothingBehind(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Multiplicity = 1 }).accept(A)
	r.from(A, offers(1))
	for range 100 {
		r.node.Opened(B, protocol.Conn{Accepted: true, Dialled: true})
		r.from(B, wire.Init{}, block(0, 1), offers(1), offers())
		if r.node.inbound[B].phase != parked {
			t.Fatal("the peer did not park")
		}
		r.node.Closed(B)
	}
	if blocked, asleep := len(r.node.blocked), len(r.node.dormitory.sleepers); max(blocked, asleep) > 4 {
		t.Errorf("%d closed instances are blocked and %d asleep", blocked, asleep)
	}
}

// T9, T15.
func TestRepeatedRequestsAreServedOnlyUpToTheSizeLimit(t *testing.T) {
	r := newRig(t)
	r.node.Mempool().Publish(sizedTx(1, 16_000))
	r.dial().from(A, block(0, 1), fetch(1, 1))
	r.expect("A offer [1]", "A bodies [1 1]")
	r.from(A, fetch(slices.Repeat([]int{1}, 200)...))
	r.expectFailure(wire.ErrTooLarge)
}

// T5.
func TestAListMayBeAsLongAsTheLargestWindow(t *testing.T) {
	emptyTx := []byte{0x82, wire.Conway, 0xd8, 24, 0x40}
	for members, want := range map[int]bool{65_535: true, 65_536: false} {
		_, _, err := wire.Parse(slices.Concat([]byte{0x82, 3, 0x9f}, bytes.Repeat(emptyTx, members), []byte{0xff}))
		if (err == nil) != want {
			t.Errorf("%d members: %v", members, err)
		}
	}
}

// T55 to T57.
func TestV1KeepsNoBodyForAnIDThatLeftItsQueue(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Logic = V1 }).accept(A)
	r.from(A, offers(1, 2, 3))
	r.publish(3)
	r.from(A, bodies(), offers(3), bodies(3))
	r.expectCount(txsReceived, 1)
	if p := r.node.inbound[A].strategy.(*v1); len(p.queue)+len(p.settled)+len(r.node.bodies) > 0 {
		t.Errorf("%d ids are queued and %d settled", len(p.queue), len(p.settled))
	}
}
