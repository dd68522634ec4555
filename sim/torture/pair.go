package torture

import (
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/topology"
)

// Pair is an item that a node wants and has never had, at the end of a run.
type Pair struct {
	history *history
	Item    sim.ItemID
	Node    sim.NodeID
}

// World returns the run's world.
func (p *Pair) World() *sim.World { return p.history.world }

// Agent returns the model's own agent of a node, as the run left it.
func (p *Pair) Agent(n sim.NodeID) sim.Agent { return p.history.agents[n] }

// Records returns when a node published, accepted or dropped the item.
func (p *Pair) Records(n sim.NodeID) []sim.Record { return p.history.items[place{p.Item, n}] }

// Got returns when a node first had the item, and whether it ever did.
func (p *Pair) Got(n sim.NodeID) (time.Duration, bool) {
	if boots := p.history.boots[n]; len(boots) > 0 && slices.Contains(p.World().Preloads(n), p.Item) {
		return boots[0], true
	}
	for _, r := range p.Records(n) {
		if r.What != sim.Dropped {
			return r.At, true
		}
	}
	return 0, false
}

// IsUp says whether a node ended the run up.
func (p *Pair) IsUp(n sim.NodeID) bool { return p.World().IsUp(n, p.World().Scenario.End()) }

// Restarted says whether a node came up after the given time.
func (p *Pair) Restarted(n sim.NodeID, after time.Duration) bool {
	return slices.ContainsFunc(p.history.boots[n], func(t time.Duration) bool { return t > after })
}

// Wiped says whether a node has restarted, since it first had the item, in a
// scenario that wipes it.
func (p *Pair) Wiped(n sim.NodeID) bool {
	got, _ := p.Got(n)
	return p.Restarted(n, got) && p.befell(n, func(e scenarios.Event) bool { return e.Wipe })
}

// DroppedLocally says whether a node reported dropping the item itself, rather than
// a copy on its way to or from a peer.
func (p *Pair) DroppedLocally(n sim.NodeID) bool {
	return slices.ContainsFunc(p.Records(n), func(r sim.Record) bool { return r.What == sim.Dropped && r.Peer == sim.NoNode })
}

// Befell says whether an event of some kind was in force at a node at any moment
// from one time until another.
func (p *Pair) Befell(n sim.NodeID, kind scenarios.EventKind, from, until time.Duration) bool {
	return p.befell(n, func(e scenarios.Event) bool { return e.Kind == kind && e.At <= until && from <= e.Until() })
}

func (p *Pair) befell(n sim.NodeID, matches func(scenarios.Event) bool) bool {
	for i, e := range p.World().Scenario.Events {
		if matches(e) && slices.Contains(p.World().Targets(i), n) {
			return true
		}
	}
	return false
}

// Hops returns the way to the pair's node from each node that was linked or ever
// connected to it.
func (p *Pair) Hops() (hops []*Hop) {
	for from := range sim.NodeID(len(p.World().Nodes)) {
		h := &Hop{p, from, p.history.route(from, p.Node), p.history.route(p.Node, from)}
		if _, linked := p.World().Graph.Find(topology.ID(from), topology.ID(p.Node)); linked || len(h.out.streams)+len(h.back.streams) > 0 {
			hops = append(hops, h)
		}
	}
	return hops
}
