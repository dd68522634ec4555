package mempool

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// Caller waits for the verdicts on a batch.
type Caller interface {
	// Judged is an event of the node. It is never called from within Submit.
	Judged(b *Batch)
}

// Batch is one submission (T17).
type Batch struct {
	Txs []*wire.Tx
	// Verdicts gains a member for each transaction in turn, nil if accepted.
	Verdicts []error

	from      protocol.Peer
	caller    Caller // nil for a transaction published here
	cancelled bool
	behind    *Batch
}

func (b *Batch) next() *wire.Tx { return b.Txs[len(b.Verdicts)] }

// line is the callers in the order of their turns. A turn is one transaction.
type line struct {
	first, last *Batch
	validating  *Batch // has left the line for its turn
	reserved    int64  // the room kept for that transaction
	blocked     bool   // the first waits for room
	published   int64  // how many are local transactions
}

func (l *line) push(b *Batch) {
	if l.first == nil {
		l.first = b
	} else {
		l.last.behind = b
	}
	l.last = b
}

func (l *line) pop() *Batch {
	b := l.first
	l.first, b.behind = b.behind, nil
	return b
}

// remove takes b out of the line, if it is there.
func (l *line) remove(b *Batch) {
	var ahead *Batch
	for link := &l.first; *link != nil; ahead, link = *link, &(*link).behind {
		if *link == b {
			if *link = b.behind; l.last == b {
				l.last = ahead
			}
			return
		}
	}
}

// Submit puts a peer's transactions, at least one, in line.
func (m *Mempool) Submit(txs []*wire.Tx, from protocol.Peer, caller Caller) *Batch {
	b := &Batch{Txs: txs, Verdicts: make([]error, 0, len(txs)), from: from, caller: caller}
	m.line.push(b)
	m.serve()
	return b
}

// Cancel abandons a submission without verdicts. What it has had admitted
// stays (T47).
func (m *Mempool) Cancel(b *Batch) {
	b.cancelled = true
	m.line.remove(b)
	m.serve()
}

// Publish takes a transaction from a local client. If there is room that takes
// no time, and otherwise the client waits in line like any caller.
func (m *Mempool) Publish(tx *wire.Tx) {
	if m.line.blocked || m.line.published > 0 || m.mustWait(tx) {
		m.line.push(&Batch{Txs: []*wire.Tx{tx}, from: protocol.NoPeer})
		m.countPublished(+1)
	} else {
		_ = m.admit(tx, protocol.NoPeer) // a local client does not stay for the verdict
	}
	m.serve()
}

// Backlog returns the published transactions that are yet to be judged, in order.
func (m *Mempool) Backlog() (txs []*wire.Tx) {
	if b := m.line.validating; b != nil && b.caller == nil {
		txs = append(txs, b.next())
	}
	for b := m.line.first; b != nil; b = b.behind {
		if b.caller == nil {
			txs = append(txs, b.next())
		}
	}
	return txs
}

func (m *Mempool) countPublished(change int64) {
	m.line.published += change
	m.host.Level(gaugeBacklog, 0, m.line.published, param.Unlimited)
}

// serve starts the next validation if it can, and reports how full that leaves
// the mempool.
func (m *Mempool) serve() {
	l := &m.line
	wasBlocked := l.blocked
	l.blocked = l.first != nil && m.mustWait(l.first.next())
	if l.first != nil && l.validating == nil && !l.blocked {
		m.validate(l.pop(), wasBlocked)
		l.blocked = l.first != nil && m.mustWait(l.first.next())
	}
	level, limit := m.used, int64(m.config.Capacity)
	if l.blocked {
		level = limit
	}
	m.host.Level(budgetMempool, 0, level, limit)
}

func (m *Mempool) validate(b *Batch, wasBlocked bool) {
	tx := b.next()
	if wasBlocked {
		m.traceRoom(b)
	}
	m.waited(tx, b.from, StageTurn)
	m.line.validating = b
	m.line.reserved = 0
	if !m.neverFits(tx) {
		m.line.reserved = weight(tx)
	}
	m.used += m.line.reserved
	m.host.Work((*validation)(m), 1, m.config.ValidationTime+m.config.ValidationTimePerKB*time.Duration(tx.Len())/1000)
}

// validation is the mempool as a [protocol.Job]. A verdict depends on what was
// admitted before, so none of it can be computed beside the node.
type validation Mempool

func (*validation) Do(int) {}

func (v *validation) Done(int) {
	m := (*Mempool)(v)
	b := m.line.validating
	tx := b.next()
	m.line.validating = nil
	m.used -= m.line.reserved
	if b.cancelled {
		m.serve()
		return
	}
	m.waited(tx, b.from, protocol.StageValidation)
	b.Verdicts = append(b.Verdicts, m.admit(tx, b.from))
	finished := len(b.Verdicts) == len(b.Txs)
	if !finished {
		m.line.push(b)
	}
	m.serve()
	switch {
	case b.caller == nil:
		m.countPublished(-1)
	case finished:
		b.caller.Judged(b)
	}
}

// traceRoom reports that room has been made, which all in line were waiting for.
func (m *Mempool) traceRoom(first *Batch) {
	if !m.host.Tracing() {
		return
	}
	report := func(b *Batch) {
		for _, tx := range b.Txs[len(b.Verdicts):] {
			m.waited(tx, b.from, StageRoom)
		}
	}
	report(first)
	for b := m.line.first; b != nil; b = b.behind {
		report(b)
	}
}

func (m *Mempool) waited(tx *wire.Tx, from protocol.Peer, stage protocol.Stage) {
	if m.host.Tracing() {
		k := m.host.Keys().Key(tx.ID().ID)
		m.host.Waited(k, from, stage)
		m.listener.Unused(k)
	}
}
