package specmsg

import (
	"fmt"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// relay is the relay chain, reduced to when it backs, includes and finalises
// candidates, and to its window of each sender's roots (M27, M29). It makes blocks
// only while it has candidates.
type relay struct {
	actor
	plan      *plan
	env       sim.Env
	blockTime time.Duration
	window    int

	paras   []para // by chain
	ticking bool
	// unfinalised are the inclusions that await finality, in order.
	unfinalised []inclusionAt
}

// para is the relay chain's view of one parachain.
type para struct {
	*parachain
	// serials numbers the roots submitted from 0. The first included of them have
	// been pushed into the window, and so the window is the last W of those.
	serials  map[specmsg.Hash]int
	included int
	queue    []*candidate
	// ready is how many of the queue the block being made includes, and offered
	// how many roots those provide.
	ready, offered int
	timeouts       rng.Stream
}

type candidate struct {
	*sealed
	requires         []requirement
	backAt, settleAt int64 // relay block numbers
	announced, stale bool
}

type requirement struct {
	source *para
	serial int
}

type inclusionAt struct {
	relayBlock int64
	chain      *parachain
	number     uint64
}

func newRelay(p *plan, env sim.Env) *relay {
	params := p.world.Scenario.Params
	r := &relay{plan: p, env: env, blockTime: time.Duration(params["relay_block_time"].Int), window: int(params["relay_window"].Int)}
	for _, c := range p.chains {
		view := para{parachain: c, serials: map[specmsg.Hash]int{}, timeouts: p.world.Random("candidate timeouts", uint64(c.index))}
		for _, b := range p.genesis[c.index] {
			view.provide(b)
		}
		view.included = len(view.serials)
		r.paras = append(r.paras, view)
	}
	return r
}

func (p *para) provide(b *sealed) {
	if b.Provides() {
		p.serials[b.header.root] = len(p.serials)
	}
}

func (r *relay) Posted(_ sim.NodeID, note sim.Note) {
	now := r.env.Now()
	if s, ok := note.(submission); ok {
		r.receive(s)
	} else {
		r.ticking = false
		r.makeBlock(int64(now / r.blockTime))
	}
	if !r.ticking && (len(r.unfinalised) > 0 || slices.ContainsFunc(r.paras, func(p para) bool { return len(p.queue) > 0 })) {
		r.ticking = true
		r.env.Post(r.plan.relayActor, r.blockTime-now%r.blockTime, tick{})
	}
}

func (r *relay) receive(s submission) {
	p := &r.paras[s.chain.index]
	i := slices.IndexFunc(p.queue, func(c *candidate) bool { return c.sealed == s.block })
	if i < 0 {
		i, p.queue = len(p.queue), append(p.queue, &candidate{sealed: s.block})
		p.provide(s.block)
	}
	c := p.queue[i]
	c.requires, c.stale = nil, false
	for _, required := range s.requires {
		source := &r.paras[required.Source-firstParaID]
		serial, provided := source.serials[required.Root]
		if !provided {
			r.env.Violated(fmt.Errorf("block %d of chain %d consumed what chain %d never committed", c.Number, p.id, source.id))
		}
		c.requires = append(c.requires, requirement{source, serial})
	}
	r.schedule(c, int64(r.env.Now()/r.blockTime))
}

// schedule starts a candidate on its way, after the given relay block.
func (r *relay) schedule(c *candidate, after int64) {
	c.backAt = after + 1 + int64(r.plan.BackingBlocks)
	c.settleAt = c.backAt + int64(r.plan.InclusionBlocks)
}

func (r *relay) makeBlock(number int64) {
	for i := range r.paras {
		r.back(&r.paras[i], number)
		r.vet(&r.paras[i], number)
	}
	// A candidate shares the fate of one alongside it whose root it requires (M29).
	for shrunk := true; shrunk; {
		shrunk = false
		for i := range r.paras {
			shrunk = r.paras[i].dropUnsupported() || shrunk
		}
	}
	for i := range r.paras {
		r.include(&r.paras[i], number)
	}
	for i := range r.paras {
		r.paras[i].included += r.paras[i].offered
	}
	for len(r.unfinalised) > 0 && r.unfinalised[0].relayBlock+int64(r.plan.FinalityBlocks) <= number {
		final := r.unfinalised[0]
		r.unfinalised = r.unfinalised[1:]
		r.env.Post(final.chain.actor, r.plan.RelayDelay, finalised(final.number))
		final.chain.tell(r.env, r.plan.RelayDelay, finalised(final.number))
	}
}

// back tells optimistic readers the newest root whose candidate, like all before
// it, has been backed (M28).
func (r *relay) back(p *para, number int64) {
	var newest *header
	for _, c := range p.queue {
		if !c.announced && c.backAt > number {
			break
		}
		if !c.announced && c.Provides() {
			newest = c.header
		}
		c.announced = true
	}
	if newest != nil {
		announce(r.env, newest, optimistic, r.plan.RelayDelay)
	}
}

// vet turns back the due candidates that time out or whose roots have left the
// window. Those before the first that is not due or is turned back are ready.
func (r *relay) vet(p *para, number int64) {
	ready := 0
	for i, c := range p.queue {
		switch {
		case c.stale || c.settleAt > number:
		case c.settleAt == number && p.timeouts.Chance(int64(r.plan.CandidateTimeout)):
			r.schedule(c, number)
		case c.reach() > r.window:
			c.stale = true
			r.judge(p, c)
		case ready == i:
			ready++
		}
	}
	p.setReady(ready)
}

// reach is how far back in a window the candidate's oldest root lies.
func (c *candidate) reach() (reach int) {
	for _, required := range c.requires {
		reach = max(reach, required.source.included-required.serial)
	}
	return reach
}

func (p *para) setReady(ready int) {
	p.ready, p.offered = ready, 0
	for _, c := range p.queue[:ready] {
		if c.Provides() {
			p.offered++
		}
	}
}

// dropUnsupported holds back the ready candidates from the first that requires a
// root neither included nor on offer, and says whether there was one.
func (p *para) dropUnsupported() bool {
	missing := func(r requirement) bool { return r.serial >= r.source.included+r.source.offered }
	i := slices.IndexFunc(p.queue[:p.ready], func(c *candidate) bool { return slices.ContainsFunc(c.requires, missing) })
	if i >= 0 {
		p.setReady(i)
	}
	return i >= 0
}

func (r *relay) include(p *para, number int64) {
	if p.ready == 0 {
		return
	}
	for _, c := range p.queue[:p.ready] {
		r.judge(p, c)
	}
	last := p.queue[p.ready-1]
	if p.offered > 0 {
		announce(r.env, last.header, inclusion, r.plan.RelayDelay)
	}
	r.unfinalised = append(r.unfinalised, inclusionAt{number, p.parachain, last.Number})
	p.queue = slices.Delete(p.queue, 0, p.ready)
}

func (r *relay) judge(p *para, c *candidate) {
	r.env.Post(p.actor, r.plan.RelayDelay, verdict{c.Block, r.env.Now(), c.reach(), c.stale})
}
