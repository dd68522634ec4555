// Package txsub is the model of Cardano's transaction submission: a workload of
// transactions, a ledger that judges them, a chain whose blocks drain the
// mempools, and peers that misbehave.
package txsub

import (
	"errors"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// Model fits tx-submission to the simulator.
type Model struct{}

const (
	roleRelay    = "relay"
	roleProducer = "producer"
)

// Protocol implements [sim.Model].
func (Model) Protocol() scenarios.Protocol {
	return scenarios.Protocol{
		Name:       "txsub",
		Summary:    "Cardano's transaction submission, with leases and peer scores (V2) or without (V1).",
		Params:     param.Join(txsub.Params, chainParams),
		Metrics:    metrics,
		Roles:      []string{roleRelay, roleProducer},
		Behaviours: behaviours,
		SourceKeys: sourceParams,
		Sizes:      []string{cardanoSizes},
		Check: func(s *scenarios.Scenario) error {
			return errors.Join(checkChain(s), checkSources(s), checkJunk(s))
		},
	}
}

// What a run keeps at least, in bytes.
const (
	bytesPerNode = 800
	bytesPerLink = 500
	bytesPerItem = 200
)

// Memory implements [sim.Sizer].
func (Model) Memory(s *scenarios.Scenario) param.Bytes {
	total := float64(s.Nodes()) * bytesPerNode
	for _, g := range s.Groups {
		for _, d := range g.Dial {
			if d.Peers == scenarios.All {
				d.Peers = s.Groups[d.Group].Count - 1
			}
			total += float64(float64(g.Count) * float64(d.Peers) * bytesPerLink)
		}
	}
	for i := range s.Sources {
		total += float64(s.Sources[i].Items() * bytesPerItem)
	}
	return param.Bytes(min(total, 1<<62))
}

// plan is one run. Once it is prepared, only its agents change.
type plan struct {
	world    *sim.World
	configs  []txsub.Config // by group
	verdicts []verdicts     // likewise
	txs      []*wire.Tx     // by item
	junk     junkPlan
	chain    *chain   // nil if there are no blocks
	agents   []*agent // by node
}

// Prepare implements [sim.Model].
func (Model) Prepare(w *sim.World) (sim.Plan, error) {
	p := &plan{world: w, agents: make([]*agent, len(w.Nodes))}
	for _, g := range w.Scenario.Groups {
		p.configs = append(p.configs, param.Bind[txsub.Config](g.Params))
		p.verdicts = append(p.verdicts, verdictsOn[g.Behaviour.Name])
	}
	for i := range w.Nodes {
		w.Nodes[i].Hello = protocol.Hello{Version: wire.Version, Role: wire.InitiatorAndResponder}
	}
	p.txs, p.junk = drawTransactions(w), planJunk(w)
	p.chain = newChain(w)
	return p, nil
}

func (*plan) Codec() protocol.Codec { return wire.Codec{} }

func (p *plan) Agent(env sim.Env) sim.Agent {
	if int(env.Self()) >= len(p.agents) {
		return p.chain.begin(env, p.txs)
	}
	p.agents[env.Self()] = newAgent(p, env)
	return p.agents[env.Self()]
}

// Superseded excuses a transaction that is in a block, and one that has lost
// to a rival on the chain or in this node's mempool.
func (p *plan) Superseded(item sim.ItemID, node sim.NodeID, _ time.Duration) bool {
	return p.chain != nil && p.chain.settled(item) || p.agents[node].ledger.excludes(p.txs, item)
}

func (p *plan) Carries(m protocol.Message, item sim.ItemID) bool {
	if reply, ok := m.(*wire.ReplyTxs); ok {
		for _, tx := range reply.Txs {
			if factsOf(tx).serial == uint32(item) {
				return true
			}
		}
	}
	return false
}

// weight is what a transaction takes of a mempool or a block.
func weight(length param.Bytes) param.Bytes { return length + mempool.Overhead }
