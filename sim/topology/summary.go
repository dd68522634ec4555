package topology

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/traverse"
	"gonum.org/v1/gonum/stat"

	"github.com/hearsay-sim/hearsay/scenarios"
)

// Summary describes a graph's connections, whoever dials them.
type Summary struct {
	Nodes, Links int
	// Components counts the parts with no link between them, and Largest the nodes
	// of the largest.
	Components, Largest  int
	DegreeMin, DegreeMax int
	DegreeMean           float64
	// Diameter is the most hops between two nodes of the largest component. Unless
	// Exact, it is a lower bound, from as many searches as the graph's size allowed.
	Diameter int
	Exact    bool
}

const unreached = -1

// searchBudget bounds the nodes and link ends that the searches for the diameter
// visit in all, though two searches are always made.
const searchBudget = 10_000_000

// Summary analyses the graph, at a cost that grows no faster than its size.
func (g *Graph) Summary() Summary {
	degrees := make([]float64, len(g.degree))
	for i, d := range g.degree {
		degrees[i] = float64(d)
	}
	s := Summary{
		Nodes: len(g.Nodes), Links: len(g.Links),
		DegreeMin: int(slices.Min(g.degree)), DegreeMax: int(slices.Max(g.degree)), DegreeMean: stat.Mean(degrees, nil),
	}
	var member ID
	s.Components, s.Largest, member = g.components()
	s.Diameter, s.Exact = g.diameter(member, max(2, searchBudget/(s.Nodes+2*s.Links)))
	return s
}

// Components counts the parts of the graph that have no link between them.
func (g *Graph) Components() int {
	count, _, _ := g.components()
	return count
}

// components also returns the size and a member of the largest. Every run asks, so
// this is a union-find over flat slices rather than gonum's walk over maps.
func (g *Graph) components() (count, largest int, member ID) {
	// parent holds a root's size, negated.
	parent := slices.Repeat([]int32{-1}, len(g.Nodes))
	root := func(n ID) ID {
		for parent[n] >= 0 {
			n = ID(parent[n])
		}
		return n
	}
	count = len(g.Nodes)
	for i := 0; i < len(g.Links) && count > 1; i++ {
		a, b := root(g.Links[i].Dialler), root(g.Links[i].Listener)
		if a == b {
			continue
		}
		if parent[a] > parent[b] {
			a, b = b, a
		}
		parent[a], parent[b] = parent[a]+parent[b], int32(a)
		count--
	}
	size := slices.Min(parent)
	return count, int(-size), ID(slices.Index(parent, size))
}

// diameter searches from one node after another. Each search bounds how far every
// node can be from any other, and the next starts where that bound is highest
// (Takes and Kosters, 2011), until none could beat the longest way found.
func (g *Graph) diameter(start ID, searches int) (hops int, exact bool) {
	bounds := slices.Repeat([]int{unreached}, len(g.Nodes))
	depths := make([]int, len(g.Nodes))
	for range searches {
		reach := g.search(start, depths)
		hops = max(hops, reach)
		for n, depth := range depths {
			if depth != unreached && (bounds[n] == unreached || reach+depth < bounds[n]) {
				bounds[n] = reach + depth
			}
		}
		highest := slices.Max(bounds)
		if highest <= hops {
			return hops, true
		}
		start = ID(slices.Index(bounds, highest))
	}
	return hops, false
}

// search fills in each node's hops from start, and returns the most.
func (g *Graph) search(start ID, depths []int) (reach int) {
	for n := range depths {
		depths[n] = unreached
	}
	var walker traverse.BreadthFirst
	depths[start] = 0
	walker.Walk(view{g, depths}, simple.Node(start), func(_ graph.Node, depth int) bool {
		reach = depth
		return false
	})
	return reach
}

// view shows a graph to gonum without copying it. It leaves out links to nodes that
// the search has met, which spares gonum a map look-up for each.
type view struct {
	*Graph
	depths []int
}

func (v view) From(id int64) graph.Nodes {
	var peers []graph.Node
	for peer := range v.Neighbours(ID(id)) {
		if v.depths[peer] == unreached {
			v.depths[peer] = v.depths[id] + 1
			peers = append(peers, simple.Node(peer))
		}
	}
	return iterator.NewOrderedNodes(peers)
}

// Edge is asked only about nodes that From has shown to be linked.
func (view) Edge(from, to int64) graph.Edge {
	return simple.Edge{F: simple.Node(from), T: simple.Node(to)}
}

func (g *Graph) warnf(format string, args ...any) {
	g.warnings = append(g.warnings, fmt.Sprintf(format, args...))
}

// Warnings lists what a reader must know about the scenario and its graph as it is
// now, such as that it is disconnected.
func (g *Graph) Warnings() []string {
	warnings := slices.Concat(g.scenario.Warnings(), g.warnings)
	if count, largest, _ := g.components(); count > 1 {
		warnings = append(warnings, fmt.Sprintf("the graph starts disconnected: it has %d components, the largest with %d of the %d nodes", count, largest, len(g.Nodes)))
	}
	for i, e := range g.scenario.Events {
		if e.Target.Region != scenarios.Any && len(g.candidates(e.Target)) == 0 {
			warnings = append(warnings, fmt.Sprintf("events.%d: under this seed, %q has no nodes", i, e.Target))
		}
	}
	return warnings
}
