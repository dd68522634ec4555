package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// Received implements [protocol.Node] (G21, G22).
func (n *Node) Received(id protocol.Peer, m protocol.Message) {
	notification := m.(wire.Notification)
	if notification.PayloadLen() > int(n.config.MaxNotificationSize) { // G11
		dropUnread(n.host, id, m, tooLong)
		n.disconnect(id)
		return
	}
	n.host.Count(bytesReceived, int64(notification.PayloadLen()))
	if n.pause.active { // G52
		n.pause.missed = true
		n.host.Count(discarded, 1)
		dropUnread(n.host, id, m, "discarded unread during major sync")
		return
	}
	if p := n.peer(id); p != nil {
		n.read(p, notification)
	} else {
		dropUnread(n.host, id, m, "its sender was not open")
	}
}

const tooLong = "its notification was longer than the receiver allows"

// dropUnread accounts for the statements of a notification that goes no further.
func dropUnread(h protocol.Host, from protocol.Peer, m protocol.Message, why string) {
	if b, ok := m.(*wire.Batch); ok {
		h.Copied(copiesIn(b))
		lost(h, b.Statements, from, why)
	}
}

func copiesIn(b *wire.Batch) protocol.Copies {
	return protocol.Copies{Received: b.Statements.Len(), ReceivedBytes: b.StatementBytes()}
}

func (n *Node) read(p *peer, m wire.Notification) {
	switch m := m.(type) {
	case *wire.Affinity:
		n.receiveFilter(p, m)
		return
	case *wire.Batch:
		if m.Statements.Len() <= wire.MaxBatch(int(n.config.MaxNotificationSize)) { // G13
			n.receiveBatch(p, m)
			return
		}
	}
	n.host.Count(badMessages, 1)
	dropUnread(n.host, p.id, m, "its batch held too many statements")
	n.report(p.id, -n.config.CostBadMessage, n.host.Now())
}

func (n *Node) receiveBatch(p *peer, b *wire.Batch) {
	now := n.host.Now()
	n.host.Count(statementsReceived, int64(b.Statements.Len()))
	if !p.limiter.Allow(b.Statements.Len(), n.quota, now) { // G24
		n.host.Count(floodingDetected, 1)
		dropUnread(n.host, p.id, b, "the rate limiter refused its batch as flooding")
		n.report(p.id, -n.config.CostFlooding, now)
		return
	}
	if p.sender == 0 {
		p.sender = n.ledger.enrol(p.id)
		n.contacts[p.id].sender = p.sender
	}
	job := n.newValidation(p.id)
	t := n.sort(&b.Statements, p.sender, job)
	n.observer.Heard(p.id, b.Statements.Slice(0, t.handled))
	n.account(p.id, b, t, record.ListOf(job.statements))
	if cost := int64(t.first)*n.config.CostAny + int64(t.repeated)*n.config.CostDuplicate; cost > 0 {
		n.report(p.id, -cost, now)
	}
	job.start()
}

// tally counts what G25 made of a batch.
type tally struct {
	handled, known  int
	first, repeated int // times that ANY and DUPLICATE apply
}

// sort is G25 for a batch. It adds to job what needs validating.
func (n *Node) sort(statements *record.List, from sender, job *validation) (t tally) {
	if n.outstanding > n.config.MaxPending {
		return t
	}
	n.prefetchCells(statements)
	for i := range statements.Len() {
		k := statements.Key(i, n.keys)
		stored := n.store.Has(k)
		if stored {
			if t.known++; n.ledger.joinSuppliers(k, from) {
				continue
			}
		}
		if !n.record(k, stored, from, &t) {
			continue
		}
		job.statements = append(job.statements, statements.At(i))
		if n.outstanding++; n.outstanding > n.config.MaxPending {
			t.handled = i + 1
			return t
		}
	}
	t.handled = statements.Len()
	return t
}

// record applies G25's table to one copy, and says whether to validate it.
func (n *Node) record(k protocol.Key, stored bool, from sender, t *tally) (validate bool) {
	e := n.ledger.get(k)
	switch {
	case stored && e.pending.empty() && e.suppliers.empty():
		return false
	case stored && e.pending.empty():
	case !e.pending.has(from):
		validate = e.pending.empty()
		e.pending.add(from)
		t.first++
	case stored:
		t.repeated++
	default:
		t.first++
		t.repeated++
	}
	if stored && !e.suppliers.empty() {
		e.suppliers.add(from)
	}
	n.ledger.put(k, e)
	return validate
}

// account reports a batch of which the fresh statements are to be validated.
func (n *Node) account(from protocol.Peer, b *wire.Batch, t tally, fresh record.List) {
	copies := copiesIn(b)
	copies.Duplicate, copies.DuplicateBytes = t.handled-fresh.Len(), copies.ReceivedBytes-fresh.Size()
	if dropped := b.Statements.Slice(t.handled, b.Statements.Len()); dropped.Len() > 0 {
		copies.DuplicateBytes -= dropped.Size()
		n.host.Count(ignoredStatements, int64(dropped.Len()+t.known)) // G68
		n.host.Dropped(pendingBudget, int64(dropped.Len()))
		lost(n.host, dropped, from, "too many validations were outstanding")
	}
	if n.interest.narrow {
		for s := range fresh.All() {
			if !n.interest.wants(s) {
				copies.Unwanted++
				copies.UnwantedBytes += s.Size()
			}
		}
	}
	n.host.Count(knownReceived, int64(t.known))
	n.host.Copied(copies)
}

// validation is the statements that one batch added to the queue of G26.
type validation struct {
	node       *Node
	from       protocol.Peer
	statements []*record.Statement
	left       int
}

func (n *Node) newValidation(from protocol.Peer) *validation {
	last := len(n.idleJobs) - 1
	if last < 0 {
		return &validation{node: n, from: from}
	}
	v := n.idleJobs[last]
	n.idleJobs, v.from = n.idleJobs[:last], from
	return v
}

func (v *validation) start() {
	n := v.node
	if v.left = len(v.statements); v.left == 0 {
		v.recycle()
		return
	}
	n.reportPending()
	n.tick.arm(n.host)
	n.host.Work(v, v.left, n.config.ValidationTime)
}

func (v *validation) recycle() {
	if !v.node.keys.Shared() { // A shared catalog keeps the bodies anyway.
		clear(v.statements)
	}
	v.statements = v.statements[:0]
	v.node.idleJobs = append(v.node.idleJobs, v)
}

// Do checks the signature, which the statement remembers for the store.
func (v *validation) Do(i int) { v.statements[i].Verify() }

// Done submits the statement and handles the result.
func (v *validation) Done(i int) {
	n := v.node
	n.validated(v.statements[i], v.from)
	n.armHousekeeping()
	if v.left--; v.left == 0 {
		n.reportPending()
		n.store.Report()
		v.recycle()
	} else if n.outstanding == n.config.MaxPending-1 {
		n.reportPending()
	}
}

func (n *Node) reportPending() {
	n.host.Level(pendingBudget, 0, int64(n.outstanding), int64(n.config.MaxPending))
}

// validated is G27. The tick is already armed, since the ledger has an entry.
func (n *Node) validated(s *record.Statement, from protocol.Peer) {
	k, now := n.keys.Key(s.ID()), n.host.Now()
	outcome := n.store.Submit(k, s, store.Network, n.wall.seconds(now))
	if n.tracing {
		n.traceResult(k, from, outcome)
	}
	e := n.ledger.get(k)
	rest := entry{suppliers: e.suppliers}
	n.outstanding--

	var change int64
	switch {
	case outcome == store.New:
		change, rest.suppliers = n.config.RewardGood, e.suppliers.union(e.pending)
		n.host.Accepted(k, from)
	case outcome == store.Known:
		change, rest.suppliers = n.config.CostAny, e.suppliers.union(e.pending)
	case outcome.Invalid():
		change = -n.config.CostInvalid
		for range e.pending.all {
			n.host.Count(invalidCost, n.config.CostAny+n.config.CostInvalid)
		}
		n.retire(k)
	default:
		n.retire(k)
	}
	if n.ledger.put(k, rest); change != 0 {
		for x := range e.pending.all {
			n.report(n.ledger.peers[x], change, now)
		}
	}
}

func (n *Node) traceResult(k protocol.Key, from protocol.Peer, outcome store.Outcome) {
	n.host.Waited(k, from, protocol.StageValidation)
	if outcome != store.New && outcome != store.Known {
		n.host.Lost(k, from, refusal(outcome))
	}
}
