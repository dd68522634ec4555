// Package flood is the model of [flood]: every node wants every message. It is
// the smallest example of a [sim.Model].
package flood

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/flood"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// Model fits the flood to the simulator.
type Model struct{}

// Protocol implements [sim.Model].
func (Model) Protocol() scenarios.Protocol {
	return scenarios.Protocol{Name: "flood", Summary: "Forward each message on first sight."}
}

// Prepare implements [sim.Model].
func (Model) Prepare(w *sim.World) (sim.Plan, error) {
	p := &plan{world: w, messages: make([]*flood.Message, len(w.Items))}
	for i, item := range w.Items {
		if item.Size > flood.MaxDataLen {
			return nil, w.Scenario.Errorf("workload."+w.Scenario.Sources[item.Source].Name+".size", "a flood message holds at most 64MiB")
		}
		p.messages[i] = flood.Blank(uint64(i), int(item.Size), func(hash func() protocol.Hash) *protocol.ID {
			return w.Identify(sim.ItemID(i), hash)
		})
	}
	return p, nil
}

type plan struct {
	sim.BasePlan
	world    *sim.World
	messages []*flood.Message // by item
}

func (p *plan) Codec() protocol.Codec { return flood.Codec{} }

func (p *plan) Agent(env sim.Env) sim.Agent { return &agent{plan: p, env: env} }

func (p *plan) Carries(m protocol.Message, item sim.ItemID) bool {
	sent, ok := m.(*flood.Message)
	return ok && sent.Nonce() == uint64(item)
}

type agent struct {
	sim.BaseAgent
	plan *plan
	env  sim.Env
	node *flood.Node
}

func (a *agent) Start(b sim.Boot) protocol.Node {
	if b != sim.WarmBoot { // what it has seen is all the state that a node has
		a.node = flood.New(a.env)
	}
	if b == sim.FirstBoot {
		for _, item := range a.plan.world.Preloads(a.env.Self()) {
			a.node.Hold(a.plan.messages[item])
		}
	}
	return a.node
}

func (a *agent) Publish(item sim.ItemID) { a.node.Publish(a.plan.messages[item]) }
