// Package explain answers "why was it late?". It runs a scenario again, traces
// one item, and follows it back from one node to its publisher.
//
// It knows no protocol: the waits and the reasons for drops are those that nodes
// report to their [protocol.Monitor].
package explain

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Question picks a pair. Where it says [sim.NoItem] or [sim.NoNode], the worst
// is taken: one that is missing, or else the slowest.
type Question struct {
	Item sim.ItemID
	Node sim.NodeID
}

// Worst asks about the worst pair of a run.
var Worst = Question{sim.NoItem, sim.NoNode}

// Explanation is how one item reached one node, or why it did not. Times are in seconds.
type Explanation struct {
	Format      int    `json:"format"`
	Kind        string `json:"kind"`
	Fingerprint string `json:"fingerprint"`

	Item      sim.ItemID   `json:"item"`
	Source    string       `json:"source"`
	Published stats.Figure `json:"published"`
	Node      Node         `json:"node"`
	// Took is the latency or the catch-up time, which Catchup tells apart, and is
	// infinite if the pair is missing.
	Took    stats.Figure `json:"took"`
	Catchup bool         `json:"catchup,omitempty"`
	// Hops lead from the publisher to the node. Their parts add up to Took, as do
	// Totals, which are by stage with the longest first.
	Hops   []Hop  `json:"hops,omitempty"`
	Totals []Part `json:"totals,omitempty"`
	// Losses are the copies that did not get through: for a delivery those on the
	// way to the node, and for a missing pair all that would have led to it.
	Losses []Loss `json:"losses,omitempty"`
}

// Node names a node.
type Node struct {
	ID        sim.NodeID `json:"id"`
	Group     string     `json:"group"`
	Behaviour string     `json:"behaviour"`
}

func (n Node) String() string {
	if n.Behaviour != scenarios.Honest {
		return fmt.Sprintf("node %d (%s, %s)", n.ID, n.Group, n.Behaviour)
	}
	return fmt.Sprintf("node %d (%s)", n.ID, n.Group)
}

// Hop is the time from one node's having the item until the next had it.
type Hop struct {
	From  Node   `json:"from"`
	To    Node   `json:"to"`
	Parts []Part `json:"parts"`
}

// Part is time spent in one stage.
type Part struct {
	Stage protocol.Stage `json:"stage"`
	Time  stats.Figure   `json:"time"`
}

// Loss is a copy that went no further.
type Loss struct {
	At   stats.Figure `json:"at"`
	From Node         `json:"from"`
	To   Node         `json:"to"`
	Why  string       `json:"why"`
}

// Explain runs a scenario twice: once to find the pair, and once to trace it. A
// question that has no answer is a [*scenarios.Error].
func Explain(ctx context.Context, s *scenarios.Scenario, m sim.Model, q Question, opts ...sim.Option) (*Explanation, error) {
	stage, err := sim.NewStage(s, m)
	if err != nil {
		return nil, err
	}
	h := &history{world: stage.World, byNode: map[sim.NodeID][]sim.Record{}}
	if err := q.check(h.world); err != nil {
		return nil, err
	}
	chosen, err := choose(ctx, h.world, m, q, opts)
	if err != nil {
		return nil, err
	}
	h.item = chosen.Item
	filter := sim.Filter{Items: []sim.ItemID{h.item}, Connections: true}
	result, err := sim.Run(ctx, s, m, append(slices.Clip(opts), sim.Trace(filter, h.add), sim.Warn(nil))...)
	if err != nil {
		return nil, err
	}
	item := h.world.Items[h.item]
	e := &Explanation{
		Format: sim.Format, Kind: "explanation", Fingerprint: result.Fingerprint, Item: h.item,
		Source: s.Sources[item.Source].Name, Published: stats.Seconds(item.At), Node: h.name(chosen.Node), Took: stats.Never(),
	}
	if chosen.took == protocol.Never {
		e.Losses = h.barriers(chosen.Node)
		return e, nil
	}
	delivery, _ := h.last(chosen.Node, protocol.Never, sim.Delivered)
	due := delivery.At - delivery.Took
	e.Took, e.Catchup = stats.Seconds(delivery.Took), item.Preload || due > item.At
	e.Hops, e.Totals = h.route(delivery, due)
	e.Losses = h.lossesBefore(delivery)
	return e, nil
}

func (q Question) check(w *sim.World) error {
	switch {
	case q.Item != sim.NoItem && int(q.Item) >= len(w.Items):
		return unanswerable(w, "there is no item %d: the workload has %d, numbered from 0", q.Item, len(w.Items))
	case q.Node != sim.NoNode && int(q.Node) >= len(w.Nodes):
		return unanswerable(w, "there is no node %d: there are %d, numbered from 0", q.Node, len(w.Nodes))
	}
	return nil
}

func unanswerable(w *sim.World, format string, args ...any) error {
	return &scenarios.Error{File: w.Scenario.Name, Message: fmt.Sprintf(format, args...)}
}

type pair struct {
	Question
	took time.Duration
}

func choose(ctx context.Context, w *sim.World, m sim.Model, q Question, opts []sim.Option) (pair, error) {
	none := pair{took: -1}
	worst := slices.Repeat([]pair{none}, len(w.Nodes))
	survey := sim.Pairs(func(item sim.ItemID, node sim.NodeID, took time.Duration) {
		if (q.Item == sim.NoItem || q.Item == item) && (q.Node == sim.NoNode || q.Node == node) && took > worst[node].took {
			worst[node] = pair{Question{item, node}, took}
		}
	})
	if _, err := sim.Run(ctx, w.Scenario, m, append(slices.Clip(opts), survey)...); err != nil {
		return none, err
	}
	chosen := none
	for _, p := range worst {
		if p.took > chosen.took {
			chosen = p
		}
	}
	if chosen == none {
		return none, unanswerable(w, "there is no such delivery, made or missing: a node is owed nothing that it starts with "+
			"or does not want, that was superseded, or if it is dishonest or ends down")
	}
	return chosen, nil
}

// history is the trace of one item, and of nodes and streams coming and going.
type history struct {
	world  *sim.World
	item   sim.ItemID
	byNode map[sim.NodeID][]sim.Record
}

func (h *history) add(r sim.Record) error {
	h.byNode[r.Node] = append(h.byNode[r.Node], r)
	return nil
}

// last returns a node's latest record of any of the given kinds, up to a time.
func (h *history) last(n sim.NodeID, until time.Duration, kinds ...sim.Happening) (sim.Record, bool) {
	for _, r := range slices.Backward(h.byNode[n]) {
		if r.At <= until && slices.Contains(kinds, r.What) {
			return r, true
		}
	}
	return sim.Record{}, false
}

// obtained returns how a node last came by the item, up to a time.
func (h *history) obtained(n sim.NodeID, until time.Duration) (sim.Record, bool) {
	if r, ok := h.last(n, until, sim.Published, sim.Accepted, sim.Delivered); ok {
		return r, true
	}
	_, preloaded := slices.BinarySearch(h.world.Preloads(n), h.item)
	return sim.Record{What: sim.Published, Node: n, Peer: sim.NoNode}, preloaded
}

func (h *history) name(n sim.NodeID) Node {
	g := h.world.Group(n)
	return Node{n, g.Name, g.Behaviour.Name}
}
