package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	gossip "github.com/hearsay-sim/hearsay/protocol/statement"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// gossiper is what a full node and a light client have in common.
type gossiper interface {
	protocol.Node
	Subscribe([]record.Topic)
	Configure(*gossip.Config)
}

// The notes that an agent posts to itself.
type (
	nextTaste  struct{}
	nextVolley struct{}
)

// agent runs one node.
type agent struct {
	sim.BaseAgent
	plan     *plan
	env      sim.Env
	config   *gossip.Config
	tastes   []taste   // from the current one on
	running  gossiper  // nil while down
	operator *operator // nil for a light client
	attacker *attacker // nil unless it has an attack
}

func (p *plan) Agent(env sim.Env) sim.Agent {
	group := p.world.GroupIndex(env.Self())
	a := &agent{plan: p, env: env, config: p.configs[group], tastes: p.tastes[env.Self()]}
	if p.world.Scenario.Groups[group].Role == full {
		a.operator = newOperator(a)
	}
	if attack := p.attacks[group]; attack != nil {
		a.attacker = newAttacker(a, attack)
	}
	a.awaitTaste()
	return a
}

func (a *agent) Start(b sim.Boot) protocol.Node {
	var host protocol.Host = a.env
	switch a.plan.world.Group(a.env.Self()).Behaviour.Name {
	case stall:
		a.env.Stall(true)
	case silent:
		host = silencer{host}
	}
	if a.operator != nil {
		a.running = a.operator.start(host, b)
	} else {
		a.running = gossip.NewClient(host, a.config)
	}
	a.subscribe()
	switch {
	case a.attacker != nil:
		return a.attacker.wrap(a.running)
	case a.plan.misconduct && a.plan.isHonest(a.env.Self()):
		return victim{a.running, a}
	}
	return a.running
}

func (a *agent) Stop() {
	a.running = nil
	if a.attacker != nil {
		a.attacker.wrap(nil)
	}
}

func (a *agent) Publish(item sim.ItemID) {
	if a.operator != nil {
		a.operator.node.Submit(a.plan.statements[item])
	} else {
		a.running.(*gossip.Client).Submit(a.plan.statements[item])
	}
}

func (a *agent) Configure(params param.Values) error {
	config := param.Bind[gossip.Config](params)
	if a.config = &config; a.running != nil {
		a.running.Configure(a.config)
	}
	return nil
}

func (a *agent) Event(e *scenarios.Event, active bool) {
	if a.operator != nil {
		a.operator.event(e.Kind, active)
	}
}

func (a *agent) Posted(_ sim.NodeID, n sim.Note) {
	switch n.(type) {
	case nextTaste:
		a.tastes = a.tastes[1:]
		a.subscribe()
		a.awaitTaste()
	case nextVolley:
		a.attacker.volley()
	}
}

func (a *agent) subscribe() {
	if a.running != nil && len(a.tastes) > 0 {
		a.running.Subscribe(a.tastes[0].topics)
	}
}

func (a *agent) awaitTaste() {
	if len(a.tastes) > 1 {
		a.env.Post(a.env.Self(), max(0, a.tastes[1].from-a.env.Now()), nextTaste{})
	}
}
