package txsub

import "testing"

func legacy(c *Config) { c.Logic = V1 }

// T53, T54, T56, T57.
func TestV1FetchesTheSmallestIDsAndSubmitsInQueueOrder(t *testing.T) {
	r := newRig(t, legacy).accept(A)
	r.from(A, offers(3, 2, 1))
	r.expect("A fetch [1 2]", "A poll 0/3", "A fetch [3]", "A poll 0/3")
	r.from(A, bodies(2), offers())
	r.expect()
	r.from(A, bodies(3), offers())
	r.wait(2 * ms)
	r.expect("A submit [3 2]", "A accept [3 2] reject []", "A block 3/3")
	r.expectCount(txsOmitted, 1)
}

// T53.
func TestV1HandlesAReplyThatHasArrivedBeforeItFetches(t *testing.T) {
	r := newRig(t, legacy).accept(A)
	r.from(A, offers(1, 2, 3), bodies(1, 2), offers(6), bodies(), offers(5))
	r.skip()
	r.wait(2 * ms)
	r.expect("A accept [1 2] reject []", "A fetch [5 6]", "A poll 3/3")
}

// T55, T57.
func TestV1SkipsWhatTheMempoolHasAndSubmitsADuplicateOnce(t *testing.T) {
	r := newRig(t, legacy).accept(A)
	r.publish(9)
	r.from(A, offers(9))
	r.expect("A block 1/3")
	r.from(A, offers(1, 2, 1), bodies(1, 2), offers())
	r.wait(2 * ms)
	r.expect("A fetch [1 2]", "A poll 0/3", "A submit [1 2]", "A accept [1 2] reject []", "A block 3/3")
}

// T52, T58.
func TestV1DownloadsFromEveryAnnouncerWithinTheWindow(t *testing.T) {
	r := newRig(t, legacy, func(c *Config) { c.Window = 1 }).accept(A, B)
	r.from(A, offers(1), bodies(1))
	r.from(B, offers(1), bodies(1))
	r.wait(2 * ms)
	r.expect("A fetch [1]", "A submit [1]", "B fetch [1]", "B submit [1]",
		"A accept [1] reject []", "A block 1/1", "B accept [] reject [1]", "B block 1/1")
	if r.copies.Duplicate != 1 || len(r.node.bodies) != 0 {
		t.Errorf("counted %+v, and still holds %d bodies", r.copies, len(r.node.bodies))
	}
}
