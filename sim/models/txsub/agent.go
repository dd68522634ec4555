package txsub

import (
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/sim"
)

// agent runs one node. The chain outlives a crash, and so does the mempool
// unless the crash wipes it.
type agent struct {
	sim.BaseAgent
	plan   *plan
	env    sim.Env
	config *txsub.Config
	node   *txsub.Node // nil while it is down
	ledger lenientLedger

	bodiesFrom []int64 // by peer
	scored     bool    // the latest score was above 0
	boots      int
	junk       *junkMaker

	// What the mempool held at the latest crash, and what clients had waiting.
	stored  []mempool.Entry
	backlog []*wire.Tx
}

func newAgent(p *plan, env sim.Env) *agent {
	return &agent{plan: p, env: env, config: &p.configs[p.world.GroupIndex(env.Self())], junk: newJunkMaker(p, env)}
}

func (a *agent) Start(b sim.Boot) protocol.Node {
	hooks := txsub.Hooks{Downloaded: a.downloaded, Scored: a.score}
	if a.env.Checking() {
		hooks.Emit = a.checkTotals
	}
	a.boots++
	a.ledger.vouched = nil
	a.node = txsub.New(a.host(), a.config, &a.ledger, hooks)
	a.restore(b)
	var node protocol.Node = a.node
	if held := preloads(a.plan.world, a.env.Self()); b == sim.FirstBoot && len(held) > 0 {
		for _, item := range held {
			a.Publish(item)
		}
		node = preloaded{a.node, a}
	}
	return a.wrap(node)
}

// restore refills the mempool after a crash, less what blocks have taken since.
// The clients that were waiting try again, as do those that found the node down.
func (a *agent) restore(b sim.Boot) {
	if b == sim.WarmBoot {
		for _, e := range a.stored {
			a.node.Mempool().Publish(e.Tx)
		}
	}
	for _, tx := range a.backlog {
		if item, ok := a.plan.item(tx); ok {
			a.Publish(item)
		}
	}
	a.stored, a.backlog = nil, nil
}

// preloaded does not announce a preload over a stream from before the run, if
// the peer holds it too.
type preloaded struct {
	*txsub.Node
	agent *agent
}

func (n preloaded) Opened(p protocol.Peer, c protocol.Conn) {
	n.Node.Opened(p, c)
	if c.Dialled && c.Age > 0 {
		plan, remote := n.agent.plan, n.agent.env.Remote(p)
		self := n.agent.env.Self()
		n.Resume(p, func(tx *wire.Tx) bool { return plan.preloadedAt(tx, remote) && plan.preloadedAt(tx, self) })
	}
}

func (a *agent) Stop() {
	pool := a.node.Mempool()
	a.stored, a.backlog, a.node = pool.After(0), pool.Backlog(), nil
}

func (a *agent) Publish(item sim.ItemID) {
	tx := a.plan.txs[item]
	if f := factsOf(tx); a.plan.world.Items[item].Invalid || f.coin != f.serial {
		a.ledger.vouch(tx)
	}
	a.node.Mempool().Publish(tx)
}

func (a *agent) Configure(params param.Values) error {
	config := param.Bind[txsub.Config](params)
	if a.config = &config; a.node != nil {
		a.node.Reconfigure(a.config)
	}
	return nil
}

func (a *agent) Posted(_ sim.NodeID, note sim.Note) {
	switch note := note.(type) {
	case *block:
		a.adopt(note)
	case turn:
		a.produce(note.tip)
	case junkDue:
		a.publishJunk()
	}
}

func (a *agent) adopt(tip *block) {
	if a.ledger.adopt(tip) && a.node != nil {
		a.ledger.revalidate(a.node.Mempool())
	}
}

func (a *agent) produce(tip *block) {
	chain, f := a.plan.chain, forged{down: true}
	if a.adopt(tip); a.node != nil {
		a.ledger.revalidate(a.node.Mempool())
		f = chain.forge(a.node.Mempool(), &block{previous: tip, height: a.ledger.height + 1}, a.env.Now())
		a.adopt(f.block)
	}
	a.env.Post(chain.id, chain.hop(), f)
}

func (a *agent) downloaded(p protocol.Peer, bodies int) {
	for len(a.bodiesFrom) <= int(p) {
		a.bodiesFrom = append(a.bodiesFrom, 0)
	}
	a.bodiesFrom[p] += int64(bodies)
}

func (a *agent) score(p protocol.Peer, score float64, claimDelay time.Duration) {
	on, sample := a.plan.verdicts[a.plan.world.GroupIndex(a.env.Remote(p))], int64(score*param.NumberScale)
	a.env.Observe(on.score, sample)
	a.env.Observe(on.claimDelay, int64(claimDelay))
	if sample > 0 || a.scored {
		a.scored = sample > 0
		a.env.Level(highestScore, 0, sample, param.Unlimited)
	}
}

func (a *agent) Check() error {
	if a.node == nil {
		return nil
	}
	return a.node.Check()
}

func (a *agent) checkTotals(totals txsub.Totals) {
	if err := totals.Check(); err != nil {
		a.env.Violated(err)
	}
}

func (a *agent) Finish() {
	var total int64
	for _, bodies := range a.bodiesFrom {
		total += bodies
	}
	if total > 0 {
		a.env.Observe(busiestSender, share(slices.Max(a.bodiesFrom), total))
	}
}

// lost tells a traced run why a misbehaving node dropped a body.
func (a *agent) lost(tx *wire.Tx, p protocol.Peer, why string) {
	if a.env.Tracing() {
		a.env.Lost(a.env.Keys().Key(tx.ID().ID), p, why)
	}
}
