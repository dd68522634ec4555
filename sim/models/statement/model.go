// Package statement is the model of statement gossip: what its workloads publish,
// who subscribes to what, how peers misbehave, and what must always hold.
package statement

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	gossip "github.com/hearsay-sim/hearsay/protocol/statement"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// The roles.
const (
	full  = "full"
	light = "light"
)

// The protocol's own events.
const (
	majorSync  = "major_sync"
	storeFault = "store_fault"
)

// Model fits statement gossip to the simulator.
type Model struct{}

// Protocol implements [sim.Model].
func (Model) Protocol() scenarios.Protocol {
	return scenarios.Protocol{
		Name:       "statement",
		Summary:    "Polkadot's statement gossip: signed records flooded once a second, with light clients.",
		Params:     gossip.Params,
		Metrics:    metrics,
		Roles:      []string{full, light},
		Behaviours: behaviours,
		Events: []scenarios.Variant{
			{Name: majorSync, Meaning: "Full nodes fall behind the chain, and discard all gossip until they catch up (G52)."},
			{Name: storeFault, Meaning: "Full nodes' stores fail every read and submission (G28, G32, G39, G41, G56)."},
		},
		GroupKeys:  param.Declare[groupKeys](),
		SourceKeys: param.Declare[sourceKeys](),
		Check:      check,

		ReadsWallClock: true,
		Redial:         param.Defaults[gossip.Config]().Backoff, // G65
	}
}

// Memory implements [sim.Sizer].
func (Model) Memory(s *scenarios.Scenario) param.Bytes {
	const perStatement, perStatementAndFullNode = 180, 4
	var statements, fullNodes float64
	for i := range s.Sources {
		statements += s.Sources[i].Items()
	}
	for _, g := range s.Groups {
		if g.Role == full {
			fullNodes += float64(g.Count)
		}
	}
	return param.Bytes(min(statements*(perStatement+float64(fullNodes*perStatementAndFullNode)), 1<<62))
}

// plan is one run. It does not change once Prepare has returned.
type plan struct {
	world      *sim.World
	configs    []*gossip.Config // by group
	codec      wire.Codec
	topics     []record.Topic      // by number
	statements []*record.Statement // by item
	replaced   []bool              // by item: a later one takes its channel
	catalog    *store.Catalog
	tastes     [][]taste // by node; empty if it wants everything
	attacks    []*attack // by group; nil unless it has one
	misconduct bool      // some group is not honest
}

// Prepare implements [sim.Model].
func (Model) Prepare(w *sim.World) (sim.Plan, error) {
	p := &plan{world: w, catalog: store.NewCatalog(len(w.Items)), codec: wire.Codec{Limit: largestNotification(w.Scenario)}}
	p.nameTopics()
	p.draftStatements()
	p.tastes = make([][]taste, len(w.Nodes))
	for i := range w.Scenario.Groups {
		p.prepareGroup(&w.Scenario.Groups[i])
	}
	return p, nil
}

func (p *plan) prepareGroup(g *scenarios.Group) {
	config, role := param.Bind[gossip.Config](g.Params), wire.Full
	if g.Role == light {
		role = wire.Light
	}
	for _, n := range p.world.Members(g) {
		p.world.Nodes[n].Hello = config.Hello(role)
	}
	p.configs = append(p.configs, &config)
	p.attacks = append(p.attacks, p.prepareAttack(g))
	p.misconduct = p.misconduct || !g.IsHonest()
	p.drawTastes(g)
}

// largestNotification is the most that any node ever allows. Each node enforces
// its own limit, so the codec must not be the stricter.
func largestNotification(s *scenarios.Scenario) (limit int) {
	const name = "max_statement_notification_size"
	for _, g := range s.Groups {
		limit = max(limit, int(g.Params[name].Int))
	}
	for _, e := range s.Events {
		limit = max(limit, int(e.Params[name].Int))
	}
	return limit
}

func (p *plan) Codec() protocol.Codec { return p.codec }

// Superseded excuses a statement that was replaced on its channel, or that had
// expired when the node came up.
func (p *plan) Superseded(item sim.ItemID, _ sim.NodeID, upSince time.Duration) bool {
	return p.replaced[item] || p.statements[item].Expired(sim.Epoch().Add(upSince).Unix())
}

// Carries compares priorities, which no two of a run's statements share.
func (p *plan) Carries(m protocol.Message, item sim.ItemID) bool {
	if b, ok := m.(*wire.Batch); ok {
		for s := range b.Statements.All() {
			if s.Priority() == p.statements[item].Priority() {
				return true
			}
		}
	}
	return false
}
