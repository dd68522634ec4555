package specmsg

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/sim"
)

// executor is the actor that stands for a chain's consensus. It holds the pool of
// transactions, and turns each slot's proposal into the one block that all the
// collators import. A slot whose author is down stays empty.
type executor struct {
	actor
	plan   *plan
	env    sim.Env
	chain  *parachain
	state  *chain.Chain
	window int64

	senders   []*chain.Sender // by stream written; nil unless it is a channel
	logs      [][]leaf        // likewise
	header    *header
	receivers []*chain.Receiver
	cursors   map[*stream]int
	consumed  []uint64 // by cursor

	pool []sim.ItemID
	// unlogged are the items that the next block has sent, in order.
	unlogged []sim.ItemID
	lastSlot int64
	// alarm is when the next author will be prompted, or 0.
	alarm time.Duration
	// suspensions and closures count the events in force, once for each target.
	suspensions, closures int

	// unsettled are the blocks submitted and not yet included, in order.
	unsettled []unsettled
	stale     staleBlocks

	sentPreloads   int64
	failedPreloads []sendFailed
}

type unsettled struct {
	*sealed
	// sentAt has, for each item that the block consumed, the time of its sender's block.
	sentAt []time.Duration
}

// prompt is the executor's alarm to have a slot's author propose.
type prompt int64

func (e *executor) begin(env sim.Env) sim.Agent {
	e.env = env
	env.Count(itemsSent, e.sentPreloads)
	for _, failed := range e.failedPreloads {
		e.reportFailure(failed.item, failed.why)
	}
	for index := range e.senders {
		e.reportCredit(index)
	}
	return e
}

func (e *executor) Posted(from sim.NodeID, note sim.Note) {
	switch n := note.(type) {
	case transaction:
		e.pool = append(e.pool, sim.ItemID(n))
	case *proposal:
		e.resubmit(n)
		e.execute(n, from)
	case decree:
		e.obey(n)
	case chain.Config:
		e.state.Reconfigure(n)
	case verdict:
		e.settle(n)
	case finalised:
		e.state.Finalise(uint64(n))
	case prompt:
		e.prompt(int64(n))
		return
	}
	e.wake(0)
}

// wake arranges for a block, in a slot from the given one on, if the chain needs
// one. Collators with something to consume need no prompting, and a chain with
// nothing to do costs nothing.
func (e *executor) wake(earliest int64) {
	c, now, due := e.chain, e.env.Now(), time.Duration(0)
	if len(e.pool) == 0 {
		due = e.state.Due()
	}
	if due > e.plan.world.Scenario.End() {
		return
	}
	slot := max(earliest, c.slotFrom(max(due, now+c.BlockDelay+1)))
	if at := c.slotTime(slot) - c.BlockDelay; e.alarm == 0 || at < e.alarm {
		e.alarm = at
		e.env.Post(c.actor, at-now, prompt(slot))
	}
}

func (e *executor) prompt(slot int64) {
	c := e.chain
	if c.slotTime(slot)-c.BlockDelay != e.alarm {
		return
	}
	if len(e.pool) > 0 || e.state.Due() <= c.slotTime(slot) {
		e.env.Post(c.collators[slot%int64(len(c.collators))], c.BlockDelay, slotBegins(slot))
	}
	e.alarm = 0
	e.wake(slot + 1)
}

func (e *executor) obey(d decree) {
	depth, set := &e.suspensions, (*chain.Receiver).SetSuspended
	if d.closes {
		depth, set = &e.closures, (*chain.Receiver).SetClosed
	}
	was := *depth > 0
	if d.active {
		*depth++
	} else {
		*depth--
	}
	if was != (*depth > 0) {
		for _, r := range e.receivers {
			set(r, !was)
		}
	}
}

// execute builds a slot's block, unless a later slot has overtaken it.
func (e *executor) execute(p *proposal, author sim.NodeID) {
	if p.slot <= e.lastSlot {
		return
	}
	e.lastSlot = p.slot
	var sentAt []time.Duration
	for i, run := range p.Runs {
		e.state.Consume(run)
		sentAt = e.account(run, p.logs[i], sentAt)
	}
	e.sendPool()
	b := e.seal(e.env.Now(), author)
	if b == nil {
		return
	}
	e.report(b.Block)
	e.chain.tell(e.env, e.chain.BlockDelay, b)
	if b.Provides() {
		announce(e.env, b.header, speculative, e.chain.HeaderDelay)
	}
	e.unsettled = append(e.unsettled, unsettled{b, sentAt})
	e.submit(b, b.Lifts)
}

// account reports the items that consuming a run took or passed over.
func (e *executor) account(run chain.Run, log []leaf, sentAt []time.Duration) []time.Duration {
	now, next := e.env.Now(), e.state.Cursor(run.Cursor).Next
	for position := e.consumed[run.Cursor]; position < next; position++ {
		switch l := &log[position]; {
		case l.item == sim.NoItem:
		case position < run.Start.Count:
			e.env.Count(itemsSkipped, 1)
		default:
			e.env.Count(itemsConsumed, 1)
			e.env.Observe(consumptionTime, int64(now-e.plan.world.Items[l.item].At))
			e.env.Observe(transitTime, int64(now-l.at))
			sentAt = append(sentAt, l.at)
		}
	}
	return sentAt
}

func (e *executor) sendPool() {
	for _, item := range e.pool {
		if err := e.send(item); err != nil {
			e.reportFailure(item, err)
		} else {
			e.env.Count(itemsSent, 1)
		}
	}
	e.pool = e.pool[:0]
}

func (e *executor) send(item sim.ItemID) (err error) {
	var position uint64
	if s := e.plan.streamOf(item); s.isChannel() {
		position, err = e.senders[s.index].Send(e.plan.data(item))
	} else {
		position, err = e.state.Emit(s.id, e.plan.data(item))
	}
	if err == nil {
		e.plan.positions[item], e.unlogged = position, append(e.unlogged, item)
	}
	return err
}

func (e *executor) reportFailure(item sim.ItemID, why error) {
	e.env.Count(itemsRefused, 1)
	if errors.Is(why, chain.ErrNoCredit) {
		if credit := e.senders[e.plan.streamOf(item).index].Credit(); credit.Messages >= credit.MaxMessages {
			e.env.Dropped(creditBudget, 1)
		} else {
			e.env.Dropped(creditBytesBudget, int64(e.plan.world.Items[item].Size))
		}
	}
	if e.env.Tracing() {
		e.env.Post(e.plan.world.Items[item].Holders[0], e.chain.BlockDelay, sendFailed{item, why})
	}
}

// seal ends the block and logs what it appended. It returns nil for an idle one.
func (e *executor) seal(now time.Duration, author sim.NodeID) *sealed {
	b := e.state.Seal(now)
	if b == nil {
		return nil
	}
	for _, g := range b.Grown {
		log := &e.logs[e.chain.written[g.Stream].index]
		for _, payload := range g.Payloads {
			*log = append(*log, leaf{sim.NoItem, now, payload})
		}
	}
	for _, item := range e.unlogged {
		e.logs[e.plan.streamOf(item).index][e.plan.positions[item]] = leaf{item: item, at: now}
	}
	e.unlogged = e.unlogged[:0]
	for _, c := range b.Consumed {
		e.consumed[c.Cursor] = c.End.Count
	}
	if b.Provides() {
		e.header = &header{e.chain, b.Streams.Root(), slices.Clone(e.logs)}
	}
	return &sealed{b, e.header, author}
}

func (e *executor) report(b *chain.Block) {
	e.env.Count(blocksSealed, 1)
	if b.Provides() {
		e.env.Count(rootsProvided, 1)
	}
	for _, g := range b.Grown {
		if e.reportCredit(e.chain.written[g.Stream].index); g.Stream.Kind() == specmsg.Ack {
			e.env.Count(registersSent, int64(len(g.Payloads)))
		}
	}
	for _, c := range b.Consumed {
		if c.Stream.Kind() == specmsg.Ack {
			e.reportCredit(e.chain.written[c.Stream.Counterpart(c.Source)].index)
		}
	}
}

func (e *executor) reportCredit(index int) {
	if sender := e.senders[index]; sender != nil {
		credit := sender.Credit()
		e.env.Level(creditBudget, index, credit.Messages, credit.MaxMessages)
		e.env.Level(creditBytesBudget, index, credit.Bytes, credit.MaxBytes)
	}
}

func (e *executor) submit(b *sealed, lifts []specmsg.Lift) {
	requires, err := b.Requires(lifts)
	if err != nil {
		e.env.Violated(fmt.Errorf("block %d of chain %d has bad lifts: %w", b.Number, e.chain.id, err))
		return
	}
	e.env.Post(e.plan.relayActor, e.chain.BlockDelay, submission{e.chain, b, requires})
}

// resubmit sends the same blocks again, with fresh lifts (M29).
func (e *executor) resubmit(p *proposal) {
	for _, fresh := range p.Fresh {
		if i := slices.Index(e.stale, fresh.Block); i >= 0 {
			e.stale = slices.Concat(e.stale[:i], e.stale[i+1:])
			e.env.Count(resubmissions, 1)
			e.submit(e.unsettled[fresh.Block.Number-e.unsettled[0].Number].sealed, fresh.Lifts)
		}
	}
	if len(p.Fresh) > 0 {
		e.chain.tell(e.env, e.chain.BlockDelay, e.stale)
	}
}

func (e *executor) settle(v verdict) {
	e.env.Level(windowBudget, 0, min(int64(v.reach), e.window), e.window)
	e.env.Level(windowBudget, 0, 0, e.window)
	if v.stale {
		e.env.Dropped(windowBudget, 1)
		e.stale = append(slices.Clip(e.stale), v.block)
		e.chain.tell(e.env, e.chain.BlockDelay, e.stale)
		return
	}
	for _, at := range e.unsettled[0].sentAt {
		e.env.Observe(settlementTime, int64(v.at-at))
	}
	e.unsettled[0], e.unsettled = unsettled{}, e.unsettled[1:]
}

// Finish counts what the chain has left unconsumed, which no distribution of
// consumption shows. No agent runs any more, so it may read the senders' logs.
func (e *executor) Finish() {
	for cursor, s := range e.chain.reads {
		for _, l := range e.plan.executors[s.sender.index].logs[s.index][e.consumed[cursor]:] {
			if l.item != sim.NoItem {
				e.env.Count(itemsStranded, 1)
			}
		}
	}
}
