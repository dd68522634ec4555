package sim

import (
	"fmt"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/stats"
	"github.com/hearsay-sim/hearsay/sim/topology"
)

type (
	// NodeID numbers the nodes from 0, through the groups in order, and then the actors.
	NodeID = engine.NodeID
	// ItemID is an index in [World.Items].
	ItemID = stats.ItemID
	// Topic numbers, densely from 0, the sets of items that a node can want.
	Topic = stats.Topic
	// Subscription says that a node wants a topic's items for a time.
	Subscription = stats.Subscription
	// Interest is what a node wants, and so what counts as a delivery to it.
	Interest = stats.Interest
)

// Node is a node's part in a run.
type Node struct {
	// Hello is for the model to set.
	Hello protocol.Hello
	// Interest is everything unless the model narrows it. Whatever it says, a
	// node that is not honest wants nothing.
	Interest Interest
}

// Item is something that a workload publishes. A model may change all but its
// time, its source and whether it is a preload.
type Item struct {
	At time.Duration
	// Source indexes the scenario's sources, and Serial counts that source's items.
	Source, Serial int
	// Size is the length of its data. It is 0 if the source names a distribution,
	// from which the model then draws.
	Size param.Bytes
	// Holders are the nodes that are given it, and for which it is thus no
	// delivery. Items share the slice, so replace it rather than change it.
	Holders []NodeID
	Topic   Topic
	// A preload is not published: an agent loads it from [World.Preloads].
	Preload bool
	// Nobody wants an invalid item.
	Invalid bool
}

// World is everything that is drawn before a run. A model completes it in
// Prepare, and from then on it is only read.
type World struct {
	Scenario *scenarios.Scenario
	Graph    *topology.Graph
	Nodes    []Node
	// Items are in order of time, the preloads first. Do not add, drop or move any.
	Items []Item

	all      []NodeID   // each number at its own index, to be sliced
	outages  [][]outage // by node; nil if no node is ever down
	actors   []int      // each one's group
	postTime time.Duration
	keyOf    []protocol.Key // by item; nil if they are the same
	keys     int
	ids      []*protocol.ID // by item
	preloads [][]ItemID     // by node
}

func newWorld(s *scenarios.Scenario) (*World, error) {
	graph, err := topology.Build(s)
	if err != nil {
		return nil, err
	}
	w := &World{Scenario: s, Graph: graph, Nodes: make([]Node, s.Nodes()), all: make([]NodeID, s.Nodes()), postTime: protocol.Never}
	for i := range w.Nodes {
		w.all[i], w.Nodes[i].Interest.Everything = NodeID(i), true
	}
	w.drawOutages()
	w.drawItems()
	w.keys, w.ids = len(w.Items), make([]*protocol.ID, len(w.Items))
	return w, nil
}

// Random returns the stream for a purpose and an entity. Draw for an item by its
// source's name and its serial, so that other sources do not disturb it.
func (w *World) Random(purpose string, entity ...uint64) rng.Stream {
	return rng.New(w.Scenario.Seed, purpose, entity...)
}

// GroupIndex returns the index of a node's or an actor's group.
func (w *World) GroupIndex(n NodeID) int {
	if int(n) >= len(w.Nodes) {
		return w.actors[int(n)-len(w.Nodes)]
	}
	return int(w.Graph.Nodes[n].Group)
}

// Group returns a node's group.
func (w *World) Group(n NodeID) *scenarios.Group { return &w.Scenario.Groups[w.GroupIndex(n)] }

// Members returns the nodes of a group. Do not change the slice.
func (w *World) Members(g *scenarios.Group) []NodeID { return w.all[g.First:][:g.Count:g.Count] }

// Only returns a slice of one node, without allocating, for [Item.Holders].
func (w *World) Only(n NodeID) []NodeID { return w.all[n : n+1 : n+1] }

// Connect makes one node dial another, besides the scenario's own connections.
func (w *World) Connect(dialler, listener NodeID) {
	w.Graph.Add(topology.ID(dialler), topology.ID(listener))
}

// AddActor adds an agent that has no node and only posts, such as a relay chain.
// What it reports is counted under the given group.
func (w *World) AddActor(group int) NodeID {
	w.actors = append(w.actors, group)
	return NodeID(len(w.Nodes) + len(w.actors) - 1)
}

// AllowPosts lets agents post to each other with the given delay or more. A
// delay below the network's latencies narrows the windows, and slows the run.
func (w *World) AllowPosts(delay time.Duration) {
	if delay < time.Microsecond {
		panic(fmt.Sprintf("sim: posts must take at least 1µs, not %v", delay))
	}
	w.postTime = min(w.postTime, delay)
}

// Key returns an item's key in the shared interner. Items have the keys from 0
// up to their number, in no order that may be relied on.
func (w *World) Key(item ItemID) protocol.Key {
	if w.keyOf != nil {
		return w.keyOf[item]
	}
	return protocol.Key(item)
}

// Identify makes the id by which an item is known to the protocol, and through
// which its deliveries are counted. The hash is computed only if it is needed.
func (w *World) Identify(item ItemID, hash func() protocol.Hash) *protocol.ID {
	w.ids[item] = protocol.SharedID(w.Key(item), hash)
	return w.ids[item]
}

// SpareKeys sets aside n consecutive keys, for the [protocol.SharedID] of what
// is no item, such as a forger's output, and returns the first.
func (w *World) SpareKeys(n int) protocol.Key {
	w.keys += n
	return protocol.Key(w.keys - n)
}

// Preloads returns the items that a node holds at its first boot, in order.
// Nodes share the slice. It is ready once Prepare has returned.
func (w *World) Preloads(n NodeID) []ItemID {
	if w.preloads == nil {
		return nil
	}
	return w.preloads[n]
}

func (w *World) shuffleKeys(seed uint64) {
	w.keyOf = make([]protocol.Key, len(w.Items))
	for i := range w.keyOf {
		w.keyOf[i] = protocol.Key(i)
	}
	random := rng.New(seed, "keys")
	random.Shuffle(w.keyOf)
}

// resolve draws the nodes of a target.
func (w *World) resolve(t scenarios.Target, purpose string, entity ...uint64) []NodeID {
	random := w.Random(purpose, entity...)
	return nodeIDs(w.Graph.Select(t, &random))
}

func nodeIDs(ids []topology.ID) []NodeID {
	nodes := make([]NodeID, len(ids))
	for i, id := range ids {
		nodes[i] = NodeID(id)
	}
	return nodes
}

// Targets returns the nodes of one of the scenario's events, in order.
func (w *World) Targets(event int) []NodeID {
	return w.resolve(w.Scenario.Events[event].Target, "event target", uint64(event))
}

// Sides returns the two sides of one of the scenario's partitions, each in order.
func (w *World) Sides(event int) (target, others []NodeID) {
	random := w.Random("event target", uint64(event))
	a, b := w.Graph.Sides(w.Scenario.Events[event], &random)
	return nodeIDs(a), nodeIDs(b)
}

// Actors counts the actors, whose numbers follow the nodes'.
func (w *World) Actors() int { return len(w.actors) }
