package txsub

import (
	"math/bits"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// status is where an id stands in the shared table (T18).
type status uint8

const (
	known     status = iota // and nothing more
	active                  // unresolved: it has an entry
	retained                // resolved
	forgotten               // swept; only stale slots and batches still point to it
)

// record is the identity of a known id. A forgotten id that is announced again
// gets a new record, which nothing kept for the old one refers to (T46).
type record struct {
	key        protocol.Key
	status     status
	signal     uint8 // which bit of [table.changed] stands for it
	recreated  bool  // it has had more than one entry, so T49.7 may not hold
	entered    bool  // it has had an entry
	references int32 // peers that have it in referenced
	bodies     int32 // peers that have it in held, to count duplicates
	id         wire.ID

	// until is an entry's freeAt, or the deadline of a retained id.
	until protocol.Time
	entry
}

// entry is the rest of an active entry (T18).
type entry struct {
	owner         protocol.Peer
	attempts, cap int32
	submitting    bool
}

// freeAt is when the lease ends or, without an owner, when the entry became claimable.
func (r *record) freeAt() protocol.Time { return r.until }

// jammed is T30's test.
func (r *record) jammed() bool {
	return r.status == active && r.owner != protocol.NoPeer && !r.submitting && r.attempts >= r.cap
}

func (r *record) raiseTime(c *Config) protocol.Time { return r.freeAt() - c.Lease + c.Stuck }

// table is the state that a node's V2 instances share (T18). Every change to a
// record's status or entry goes through its methods, which note it in changed.
// That takes the place of upstream's revision.
type table struct {
	index      []*record // open addressing by key, at most half full
	changed    uint64    // the signals of records changed since the last wake-up
	generation uint32    // may wrap
	count      int32
	signals    uint8 // issued so far; may wrap
}

func (r *record) bit() uint64 { return 1 << (r.signal % 64) }

// advance wakes every parked peer, once the current step is over (T44).
func (t *table) advance() { t.generation++ }

// home is where the search for k begins.
func (t *table) home(k protocol.Key) int {
	const golden = 0x9e3779b9
	return int(uint32(k) * golden >> bits.LeadingZeros32(uint32(len(t.index)-1)))
}

// place returns where k is in the index, or where it would go.
func (t *table) place(k protocol.Key) **record {
	for i := t.home(k); ; i = (i + 1) & (len(t.index) - 1) {
		if r := &t.index[i]; *r == nil || (*r).key == k {
			return r
		}
	}
}

func (t *table) find(k protocol.Key) *record {
	if t.count == 0 {
		return nil
	}
	return *t.place(k)
}

// reindex makes an index of the records not forgotten, with room for one more.
func (t *table) reindex() {
	var few [32]*record
	kept := few[:0]
	for _, r := range t.index {
		if r != nil && r.status != forgotten {
			kept = append(kept, r)
		}
	}
	t.count = int32(len(kept))
	if size := max(16, 2<<bits.Len(uint(len(kept)))); size > len(t.index) || 4*size < len(t.index) {
		t.index = make([]*record, size)
	} else {
		clear(t.index)
	}
	for _, r := range kept {
		*t.place(r.key) = r
	}
}

// know returns the record of an announced id, making one if need be (T33).
func (n *Node) know(id wire.ID) *record {
	t, k := &n.table, n.keys.Key(id.ID)
	if r := t.find(k); r != nil {
		return r
	}
	if 2*int(t.count) >= len(t.index) {
		t.reindex()
	}
	r := &record{key: k, id: id, signal: t.signals}
	*t.place(k) = r
	t.signals++
	t.count++
	n.host.Level(gaugeKnown, 0, int64(t.count), param.Unlimited)
	n.arm(timerSweep, &n.sweepArmed, n.config.sweepPeriod())
	return r
}

// activate creates r's entry (T33).
func (t *table) activate(r *record, now protocol.Time, c *Config) {
	r.status, r.until, r.entry = active, now, entry{owner: protocol.NoPeer, cap: int32(c.Multiplicity)}
	r.recreated, r.entered = r.entered, true
	t.changed |= r.bit()
}

// resolve is T19.
func (t *table) resolve(r *record, now protocol.Time, c *Config) {
	deadline := now + c.Retention
	if r.status == retained {
		deadline = max(deadline, r.until)
	}
	r.status, r.until, r.entry = retained, deadline, entry{}
	t.changed |= r.bit()
}

// claim is T29.
func (t *table) claim(r *record, p protocol.Peer, now protocol.Time, c *Config) {
	r.owner, r.until = p, now+c.Lease
	r.attempts++
	t.changed |= r.bit()
}

// raiseCap is T30.
func (t *table) raiseCap(r *record) {
	r.cap++
	t.changed |= r.bit()
	t.advance()
}

// beginSubmission is T25.
func (t *table) beginSubmission(r *record) {
	r.attempts, r.submitting = max(0, r.attempts-1), true
	t.changed |= r.bit()
}

// endAttempt gives up p's attempt at an active entry (T36, T47).
func (t *table) endAttempt(r *record, p protocol.Peer, now protocol.Time) {
	r.attempts = max(0, r.attempts-1)
	t.release(r, p, now)
}

// endSubmission gives up p's submission of an active entry (T38, T47).
func (t *table) endSubmission(r *record, p protocol.Peer, now protocol.Time) {
	r.submitting = false
	t.release(r, p, now)
}

// release is T19.
func (t *table) release(r *record, p protocol.Peer, now protocol.Time) {
	if r.owner == p {
		r.owner, r.until = protocol.NoPeer, now
	}
	t.changed |= r.bit()
}

// sweep is T46. It runs only while the table holds something.
func (n *Node) sweep() {
	t := &n.table
	var few [16]protocol.Key
	gone := few[:0]
	for _, r := range t.index {
		if r != nil && t.expire(r, n.now) {
			gone = append(gone, r.key)
		}
	}
	if len(gone) > 0 {
		t.reindex()
		for _, k := range gone {
			n.release(k)
		}
		n.host.Level(gaugeKnown, 0, int64(t.count), param.Unlimited)
	}
	if n.sweepArmed = false; t.count > 0 {
		n.arm(timerSweep, &n.sweepArmed, n.config.sweepPeriod())
	}
}

// expire takes r through the three steps of a sweep, and says if it is forgotten.
func (t *table) expire(r *record, now protocol.Time) bool {
	live := r.references > 0
	lapsed := r.status == retained && r.until <= now
	abandoned := r.status == active && r.owner == protocol.NoPeer && r.attempts == 0 && !r.submitting && !live
	if lapsed || abandoned {
		r.status = known
		t.changed |= r.bit()
	}
	if r.status == known && !live {
		r.status = forgotten
	}
	return r.status == forgotten
}
