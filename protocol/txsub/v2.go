package txsub

import (
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// v2 is an inbound instance that shares downloads with the node's others (T20).
// This file holds its decisions, and v2_replies.go what it does with answers.
type v2 struct {
	room [4]tie
	ties
	score     score
	downloads *downloads // nil until the first claim
	holding   bool       // some id is held
	dry       bool
	fetching  bool // a run of body requests is under way (T48)
	inbound
}

// downloads is the part of a peer's state that most announcements never touch.
type downloads struct {
	batches   []batch // outstanding, oldest first
	bytes     int64   // in them, by announced size
	held      []body
	runStart  protocol.Time
	submitted []*record // in the order of the submission
}

// body is a download without a verdict.
type body struct {
	*record
	tx *wire.Tx
}

// find returns the place of r's body among those held.
func (d *downloads) find(r *record) int {
	return slices.IndexFunc(d.held, func(b body) bool { return b.record == r })
}

// batch is an unanswered body request.
type batch []claim

// claim is a requested id, and the size announced for it at the time.
type claim struct {
	*record
	size uint32
}

func newV2() *inbound {
	p := &v2{}
	p.strategy, p.list = p, p.room[:0]
	return &p.inbound
}

// decide takes the first action available (T24), and says what follows (T21).
func (p *v2) decide() phase {
	pipelined := len(p.pipeline) > 0
	p.prepare(pipelined)
	delay := p.score.claimDelay(p.node.config)
	next := collecting
	switch {
	case p.holding && p.submitHeld():
		next = submitting
	case p.requestBodies(delay):
		return deciding
	case p.requestIDs(pipelined) || pipelined:
	default:
		p.park(delay)
		next = parked
	}
	p.reportWindow(p.queued())
	return next
}

func (p *v2) prepare(pipelined bool) {
	n := p.node
	if p.fetching && !pipelined {
		p.fetching = false
		n.countWait(txPipelineWaitMs, p.downloads.runStart)
	}
	p.score.decay(n.now, n.config)
	if !p.holding {
		return
	}
	for i := range p.list {
		switch t := &p.list[i]; {
		case !t.is(held):
		case t.status != active:
			n.lost(t.id, p.peer, "another peer's copy was submitted first")
			p.dropBody(t)
			t.marks &^= attempting
		case t.jammed() && t.raiseTime(n.config) <= n.now:
			p.raiseCap(t.record)
		}
	}
}

// raiseCap lets one more peer attempt a body that this one holds and cannot yet
// submit, which breaks cycles of peers waiting for each other (T30).
func (p *v2) raiseCap(r *record) {
	n := p.node
	n.table.raiseCap(r)
	n.count(capRaises, 1)
	if n.hooks.CapRaised != nil {
		n.hooks.CapRaised(p.peer, r.id, int(r.cap))
	}
}

// submitHeld is T25. It stops at the first unresolved id that it cannot submit,
// because later transactions may depend on it.
func (p *v2) submitHeld() bool {
	var txs []*wire.Tx
	for i := range p.queued() {
		t := p.at(i)
		if t.status != active || t.is(inMempoolCall) {
			continue
		}
		if !t.is(held) || t.submitting {
			break
		}
		p.node.table.beginSubmission(t.record)
		t.marks = t.marks&^attempting | inMempoolCall
		txs = append(txs, p.downloads.held[p.downloads.find(t.record)].tx)
		p.downloads.submitted = append(p.downloads.submitted, t.record)
	}
	if len(txs) > 0 {
		p.submit(txs)
	}
	return len(txs) > 0
}

// requestBodies is T26.
func (p *v2) requestBodies(delay time.Duration) bool {
	n := p.node
	var (
		claims batch
		chosen int64
	)
	for i := range p.queued() {
		t := p.at(i)
		if t.marks&(offered|requested|held) != offered {
			continue
		}
		if !p.hasRoom(chosen, t.size) {
			break
		}
		if p.claimable(t, delay) {
			n.table.claim(t.record, p.peer, n.now, n.config)
			t.marks |= attempting | requested
			claims, chosen = append(claims, claim{t.record, t.size}), chosen+int64(t.size)
		}
	}
	if len(claims) > 0 {
		p.sendBatch(claims, chosen)
	}
	return len(claims) > 0
}

// hasRoom applies the limits on batches (T26) and on bytes (T27).
func (p *v2) hasRoom(chosen int64, size uint32) bool {
	c, outstanding := p.node.config, int64(0)
	if p.fetching {
		if len(p.downloads.batches) >= c.BatchLimit {
			return false
		}
		outstanding = p.downloads.bytes
	}
	return sizeTest(outstanding, chosen, int64(size), int64(c.ByteLimit))
}

// sizeTest is T27. The limit is soft: a batch's first body may pass it.
func sizeTest(outstanding, chosen, size, limit int64) bool {
	return chosen+size <= max(0, limit-outstanding) || chosen == 0 && outstanding < limit
}

// claimable is T28.
func (p *v2) claimable(t *tie, delay time.Duration) bool {
	return t.status == active && !t.submitting && !t.is(attempting|inMempoolCall) && t.attempts < t.cap &&
		(t.owner == p.peer || p.node.now >= t.freeAt()+delay)
}

func (p *v2) sendBatch(claims batch, bytes int64) {
	n := p.node
	if p.downloads == nil {
		p.downloads = &downloads{}
	}
	if !p.fetching {
		p.fetching, p.downloads.runStart = true, n.now
	}
	p.downloads.batches = append(p.downloads.batches, claims)
	p.addBytes(bytes)
	ids := make([]wire.ID, len(claims))
	for i, c := range claims {
		ids[i] = c.id
		n.waited(c.id, p.peer, protocol.StageLease)
	}
	slices.SortFunc(ids, wire.ID.Compare)
	p.sendBodyRequest(ids)
}

func (p *v2) addBytes(change int64) {
	p.downloads.bytes += change
	p.node.host.Level(budgetInFlight, int(p.peer), p.downloads.bytes, int64(p.node.config.ByteLimit))
}

// requestIDs is T31.
func (p *v2) requestIDs(pipelined bool) bool {
	prefix := 0
	for prefix < p.queued() && p.at(prefix).ackable() {
		prefix++
	}
	m := chooseIDRequest(p.node.config, p.queued(), int(p.awaited), prefix, pipelined, p.dry)
	if m == nil {
		return false
	}
	if m.Ack > 0 {
		p.acknowledge(int(m.Ack))
	}
	p.sendIDRequest(m)
	return true
}

// chooseIDRequest is the arithmetic of T31. It returns nil if the action is
// unavailable.
func chooseIDRequest(c *Config, queued, awaited, ackable int, pipelined, dry bool) *wire.RequestTxIDs {
	ack := ackable
	if pipelined {
		ack = min(ackable, max(0, queued-1))
	}
	req := max(0, min(c.Window-queued-awaited+ack, c.IDLimit-awaited))
	switch {
	case ack == 0 && req == 0,
		pipelined && (req == 0 || queued == 0),
		dry && ack == 0 && queued > 0,
		c.BlockingOnly && (pipelined || ack < queued):
		return nil
	default:
		return wire.NewRequestTxIDs(!pipelined && ack == queued, ack, req)
	}
}

// ackable is T32. An id that another peer is fetching stays unacknowledged,
// which keeps this peer as a fallback.
func (t *tie) ackable() bool {
	switch {
	case t.status == retained:
		return true
	case t.is(held):
		return false
	default:
		return !t.is(wanted) || t.status != active
	}
}
