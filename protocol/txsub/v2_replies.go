package txsub

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// handleIDs is T33.
func (p *v2) handleIDs(offers []wire.Offer) {
	n := p.node
	p.dry = len(offers) == 0
	for i := range offers {
		r := n.know(offers[i].ID)
		t := p.enqueue(r)
		if p.resolved(r) {
			t.marks &^= offered | wanted
			continue
		}
		t.size = offers[i].Size
		t.marks |= offered | wanted
		if r.status != active {
			n.table.activate(r, n.now, n.config)
		}
	}
}

// resolved says whether r is retained or in the mempool, and resolves it in the
// second case (T33, T36).
func (p *v2) resolved(r *record) bool {
	n := p.node
	if r.status != retained && n.pool.Has(r.key) {
		n.table.resolve(r, n.now, n.config)
		n.table.advance()
	}
	return r.status == retained
}

// answer is what a reply held for one claim.
type answer struct {
	last *wire.Tx // the last copy, or nil
	held bool
}

// handleBodies is T35 to T37.
func (p *v2) handleBodies(txs []*wire.Tx) (phase, error) {
	claims := p.downloads.batches[0]
	var few [8]answer
	answers := append(few[:0], make([]answer, len(claims))...)
	if err := claims.check(txs, answers); err != nil {
		return closed, err
	}
	var copies protocol.Copies
	late := 0
	for _, tx := range txs {
		i := claims.index(tx)
		kept, duplicate := p.classify(claims[i].record, tx)
		tally(&copies, tx, duplicate)
		if kept {
			answers[i].held = claims[i].status != forgotten
		} else {
			late++
			p.node.lost(tx.ID(), p.peer, "the body came after it was needed")
		}
	}
	omitted := p.closeBatch(claims, answers)
	p.countBodies(copies, omitted)
	p.node.count(lateBodies, late)
	if late+omitted > 0 {
		p.updateScore(0, late+omitted)
	}
	return deciding, nil
}

func (b batch) index(tx *wire.Tx) int {
	return slices.IndexFunc(b, func(c claim) bool { return c.id.Is(tx.ID()) })
}

// check is T35. It notes each claim's last copy in answers.
func (b batch) check(txs []*wire.Tx, answers []answer) error {
	for _, tx := range txs {
		i := b.index(tx)
		if i < 0 {
			return ErrUnrequestedBody
		}
		answers[i].last = tx
	}
	for i, a := range answers {
		if a.last != nil && !sizeAgrees(b[i].size, a.last.Offer().Size) {
			return ErrWrongSize
		}
	}
	return nil
}

func sizeAgrees(announced, actual uint32) bool {
	return max(announced, actual)-min(announced, actual) <= sizeTolerance
}

// classify is T36: it holds the body or finds it late. It also says whether the
// node had a copy already.
func (p *v2) classify(asked *record, tx *wire.Tx) (kept, duplicate bool) {
	n, r := p.node, asked
	if asked.status == forgotten {
		n.withKey(asked.id, func(k protocol.Key) { r = n.table.find(k) })
	}
	if r == nil || p.resolved(r) {
		return false, true
	}
	duplicate = r.bodies > 0 || r.status != active
	t := p.find(r)
	if r.status != active || t == nil || !t.is(attempting) {
		return false, duplicate
	}
	if p.hold(t, tx); r != asked {
		t.marks |= irregular
	}
	return true, duplicate
}

// hold keeps a body, in place of any earlier copy (T35).
func (p *v2) hold(t *tie, tx *wire.Tx) {
	if t.is(held) {
		p.dropBody(t)
	}
	t.marks |= held
	t.bodies++
	p.downloads.held, p.holding = append(p.downloads.held, body{t.record, tx}), true
}

func (p *v2) dropBody(t *tie) {
	d := p.downloads
	i := d.find(t.record)
	t.marks &^= held
	t.bodies--
	d.held = slices.Delete(d.held, i, i+1)
	p.holding = len(d.held) > 0
}

// closeBatch removes the oldest batch (T37), and counts its omissions (T36).
func (p *v2) closeBatch(claims batch, answers []answer) (omitted int) {
	n, bytes := p.node, int64(0)
	for i, c := range claims {
		bytes += int64(c.size)
		if answers[i].last == nil || c.status == forgotten {
			omitted++
		}
		if answers[i].last == nil {
			n.lost(c.id, p.peer, "the peer omitted the body")
			if c.status == active {
				n.table.endAttempt(c.record, p.peer, n.now)
				n.table.advance()
			}
		}
		t := p.find(c.record)
		t.marks &^= offered | requested
		if !answers[i].held {
			t.marks &^= attempting | wanted
		}
	}
	p.downloads.batches = slices.Delete(p.downloads.batches, 0, 1)
	p.addBytes(-bytes)
	return omitted
}

// handleVerdicts is T38. A rejection is not remembered (T39).
func (p *v2) handleVerdicts(verdicts []error, accepted int) {
	n := p.node
	for i, r := range p.downloads.submitted {
		if verdicts[i] == nil {
			n.resolveAccepted(r)
		} else if r.status == active {
			n.table.endSubmission(r, p.peer, n.now)
		}
		t := p.find(r)
		p.dropBody(t)
		t.marks &^= offered | inMempoolCall | wanted
	}
	p.downloads.submitted = p.downloads.submitted[:0]
	p.dry = p.dry && accepted == 0
	n.table.advance()
	p.updateScore(accepted, len(verdicts)-accepted)
}

// resolveAccepted resolves r, unless it was resolved elsewhere and then
// forgotten during the submission.
func (n *Node) resolveAccepted(r *record) {
	if r.status != forgotten {
		n.table.resolve(r, n.now, n.config)
	}
}

func (p *v2) updateScore(accepted, penalties int) {
	n := p.node
	p.score.update(n.now, n.config, accepted, penalties)
	if n.hooks.Scored != nil {
		n.hooks.Scored(p.peer, p.score.stored, p.score.claimDelay(n.config))
	}
}

// leave is T47.
func (p *v2) leave() {
	n := p.node
	for i := range p.list {
		t := &p.list[i]
		switch {
		case t.status == active && t.is(attempting):
			n.table.endAttempt(t.record, p.peer, n.now)
		case t.status == active && t.is(inMempoolCall):
			n.table.endSubmission(t.record, p.peer, n.now)
		}
		if t.is(attempting | inMempoolCall) {
			n.table.advance()
		}
		if t.status == active && t.is(wanted|held) {
			n.lost(t.id, p.peer, lostOnClose)
		}
		if t.is(held) {
			p.dropBody(t)
		}
		if t.is(referenced) {
			t.references--
		}
	}
	p.ties = ties{}
	if p.downloads != nil {
		p.addBytes(-p.downloads.bytes)
	}
}
