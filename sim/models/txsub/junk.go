package txsub

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// junkSettings are those of a node that makes up invalid transactions.
type junkSettings struct {
	Rate param.Rate  `param:"rate" default:"1/s" range:"0.001/s..100000/s" doc:"How many each node makes up, evenly spaced, for the scenario's duration."`
	Size param.Bytes `param:"size" default:"300B" range:"21B..16384B" doc:"The size of each."`
}

func (s junkSettings) period() time.Duration {
	return time.Duration(int64(time.Second) * int64(param.PerSecond) / int64(s.Rate))
}

// junkMax bounds the transactions that a run's nodes make up.
const junkMax = 10_000_000

// junkEach is how many transactions each node of a group may make up.
func junkEach(s *scenarios.Scenario, g *scenarios.Group) int {
	if g.Behaviour.Name != behaviourInvalid {
		return 0
	}
	return int(min(s.Duration/param.Bind[junkSettings](g.Behaviour.Settings).period(), junkMax)) + 1
}

func checkJunk(s *scenarios.Scenario) error {
	total := 0
	for i := range s.Groups {
		g := &s.Groups[i]
		if total += g.Count * junkEach(s, g); total > junkMax {
			return s.Errorf("nodes."+g.Name+".behaviour", "a run can make up at most %d invalid transactions; lower the rate, the count or the duration", junkMax)
		}
	}
	return nil
}

// junkPlan sets keys aside for transactions that are no items. Each one's
// serial is its key.
type junkPlan struct {
	firstKeys   []protocol.Key // by group
	unannounced *wire.Tx
}

func planJunk(w *sim.World) junkPlan {
	p := junkPlan{unannounced: junk(w.SpareKeys(1), lengthMin)}
	for i := range w.Scenario.Groups {
		g := &w.Scenario.Groups[i]
		p.firstKeys = append(p.firstKeys, w.SpareKeys(g.Count*junkEach(w.Scenario, g)))
	}
	return p
}

func junk(k protocol.Key, length int) *wire.Tx {
	f := facts{serial: uint32(k), parent: none, coin: uint32(k), forged: true}
	return f.transaction(0, length, func(hash func() protocol.Hash) *protocol.ID { return protocol.SharedID(k, hash) })
}

// junkDue is a junkMaker's reminder to itself.
type junkDue struct{}

// junkMaker is the client of a node that offers invalid transactions.
type junkMaker struct {
	junkSettings
	next, end protocol.Key
}

// newJunkMaker starts one at a random phase, or returns nil for another behaviour.
func newJunkMaker(p *plan, env sim.Env) *junkMaker {
	w, self := p.world, env.Self()
	g := w.Group(self)
	each := junkEach(w.Scenario, g)
	if each == 0 {
		return nil
	}
	first := p.junk.firstKeys[w.GroupIndex(self)] + protocol.Key((int(self)-g.First)*each)
	m := &junkMaker{param.Bind[junkSettings](g.Behaviour.Settings), first, first + protocol.Key(each)}
	phase := w.Random("junk phase", uint64(self))
	env.Post(self, time.Duration(phase.Below(uint64(m.period()))), junkDue{})
	return m
}

func (a *agent) publishJunk() {
	m := a.junk
	if m.next == m.end || a.env.Now() >= a.plan.world.Scenario.Duration {
		return
	}
	if a.node != nil {
		tx := junk(m.next, int(m.Size))
		a.ledger.vouch(tx)
		a.node.Mempool().Publish(tx)
	}
	m.next++
	a.env.Post(a.env.Self(), m.period(), junkDue{})
}
