package collator

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
)

// Proposal is what an author offers its chain (M29).
type Proposal struct {
	// Runs are for the new block to consume, registers first.
	Runs []chain.Run
	// Fresh has new lifts for each stale block whose lifts could all be had.
	Fresh []FreshLifts
}

// FreshLifts lets a block be resubmitted.
type FreshLifts struct {
	Block *chain.Block
	Lifts []specmsg.Lift
}

// author gathers the lifts for one proposal at a time.
type author struct {
	node  *Node
	timer protocol.Timer
	// The lanes at which the next block starts to look for registers and streams.
	firstRegister, firstStream int

	drafting bool
	runs     []chain.Run
	stale    []*chain.Block
	// needs has an entry for each run, then for each consumption of a stale block.
	needs   []need
	awaited int
}

type need struct {
	errand
	lift         specmsg.Lift
	met, awaited bool
}

// Propose chooses what the next block consumes, and finds its lifts and fresh
// ones for the stale blocks, whose roots have left the relay window. The owner
// hears the result at once, or within the lift wait. A call during that wait
// does nothing.
func (n *Node) Propose(stale []*chain.Block) {
	a := &n.author
	if a.drafting {
		return
	}
	a.drafting, a.runs, a.stale, a.needs, a.awaited = true, nil, stale, a.needs[:0], 0
	a.choose()
	for _, run := range a.runs {
		a.need(run.Cursor, run.Start.Count+uint64(len(run.Payloads)))
	}
	for _, b := range stale {
		for _, c := range b.Consumed {
			a.need(c.Cursor, c.End.Count)
		}
	}
	if a.awaited == 0 {
		a.ring()
	} else {
		n.host.SetTimer(a.timer, n.host.Now()+n.config.LiftWait)
	}
}

// room is what a block can still take.
type room struct {
	payloads int
	bytes    int64
	sources  []*source
}

// choose fills the block: registers first, then streams, each kind starting
// one further on than last time (M29).
func (a *author) choose() {
	n := a.node
	if !n.HasStock() {
		return
	}
	space := room{payloads: n.config.MaxBlockPayloads, bytes: int64(n.config.MaxBlockBytes)}
	a.firstRegister = a.fill(&space, true, a.firstRegister, n.config.MaxBlockRegisters)
	a.firstStream = a.fill(&space, false, a.firstStream, n.config.MaxBlockStreams)
	touch(n.host, blockBudget, n.config.MaxBlockPayloads-space.payloads, n.config.MaxBlockPayloads)
}

// fill takes runs from up to limit lanes of one kind, and returns the lane after
// the first of them, so that each in its turn has the whole block to draw on.
func (a *author) fill(space *room, registers bool, first, limit int) (next int) {
	lanes := a.node.lanes
	next, before := first, len(a.runs)
	for i := 0; i < len(lanes) && limit > 0; i++ {
		l := lanes[(first+i)%len(lanes)]
		if !l.stocked || l.isRegister() != registers {
			continue
		}
		if run, ok := space.take(l); ok {
			if len(a.runs) == before {
				next = l.Index + 1
			}
			a.runs, limit = append(a.runs, run), limit-1
		}
	}
	return next
}

// take returns as much of a lane's buffer as fits, of one leaf version. A
// register is a read of its own, and takes no room.
func (r *room) take(l *lane) (chain.Run, bool) {
	known := slices.Contains(r.sources, l.source)
	if !known && len(r.sources) == chain.MaxSources {
		return chain.Run{}, false
	}
	run := chain.Run{Cursor: l.Index, Start: l.pages[0].start, LeafVersion: l.pages[0].version}
	for _, p := range l.pages {
		if p.version != run.LeafVersion {
			break
		}
		fit := len(p.payloads)
		if !l.isRegister() {
			fit = r.reserve(p.payloads)
		}
		if run.Payloads = append(run.Payloads, p.payloads[:fit]...); fit < len(p.payloads) {
			break
		}
	}
	if len(run.Payloads) > 0 && !known {
		r.sources = append(r.sources, l.source)
	}
	return run, len(run.Payloads) > 0
}

// reserve makes room for as many leading payloads as fit, and counts them.
func (r *room) reserve(payloads [][]byte) (fit int) {
	for ; fit < len(payloads) && r.payloads > 0 && int64(len(payloads[fit])) <= r.bytes; fit++ {
		r.payloads, r.bytes = r.payloads-1, r.bytes-int64(len(payloads[fit]))
	}
	return fit
}

// need looks for a lift from a position, and asks for it if it is missing. All
// lifts for a source lead to one root: the newest that its peers have served.
func (a *author) need(cursor int, from uint64) {
	var wanted need
	if cursor < len(a.node.lanes) { // a node that lags may not know a stale block's streams
		l := a.node.lanes[cursor]
		wanted.errand = errand{forLift, l, from, l.source.proved}
		wanted.lift, wanted.met = l.lift(from, wanted.under)
		if !wanted.met && wanted.under != (specmsg.Hash{}) && l.source.ask(wanted.errand, a) {
			wanted.awaited = true
			a.awaited++
		}
	}
	a.needs = append(a.needs, wanted)
}

func (a *author) returned(o outcome) {
	i := slices.IndexFunc(a.needs, func(n need) bool { return n.awaited && n.errand == o.errand })
	if !a.drafting || i < 0 {
		return
	}
	a.needs[i].awaited = false
	if o.page != nil {
		a.needs[i].lift, a.needs[i].met = o.page.Lift, true
	}
	if a.awaited--; a.awaited == 0 {
		a.node.host.SetTimer(a.timer, protocol.Never)
		a.ring()
	}
}

// ring ends the wait, and proposes whatever has its lifts.
func (a *author) ring() {
	var p Proposal
	for i, run := range a.runs {
		if !a.needs[i].met {
			a.node.host.Count(omitted, 1)
			continue
		}
		run.Lift = a.needs[i].lift
		p.Runs = append(p.Runs, run)
	}
	needs := a.needs[len(a.runs):]
	for _, b := range a.stale {
		var lifts []specmsg.Lift
		for _, n := range needs[:len(b.Consumed)] {
			if n.met {
				lifts = append(lifts, n.lift)
			}
		}
		if needs = needs[len(b.Consumed):]; len(lifts) == len(b.Consumed) {
			p.Fresh = append(p.Fresh, FreshLifts{b, lifts})
		}
	}
	a.drafting, a.runs, a.stale = false, nil, nil
	a.node.owner.Proposed(p)
}
