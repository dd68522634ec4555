// Package topology decides who is where, and who dials whom.
//
// [Build] turns a scenario into a [Graph]. Each purpose draws from a stream of
// its own, so the graph depends on the seed and on the keys that describe it,
// and on nothing else.
package topology

import (
	"iter"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// ID is a node's number: its index in [Graph.Nodes].
type ID = uint32

// Node is what was drawn for one node.
type Node struct {
	// Group and Region index the scenario's lists. Region may be scenarios.Any.
	Group, Region int32
	Up, Down      param.BitRate
	// Start is when the node first comes up, and Skew how far ahead its wall clock
	// runs.
	Start, Skew time.Duration
}

// Link is a connection. [Graph.PathOf] gives its latency and loss.
type Link struct {
	Dialler, Listener ID
	// Both says that the listener dials too.
	Both bool
	// own is 1 more than the index of the link's own path, and 0 if it has none.
	own uint32
}

// Path is the way from one node to another and back. It is complete: it includes
// the network's loss, and the extra loss and latency of both ends' groups.
type Path struct {
	Out, Back time.Duration
	// Loss applies to each packet, in either direction.
	Loss param.Ratio
}

// Graph is a scenario's nodes and connections. Apart from Add, its methods only
// read, and may be called from several goroutines.
type Graph struct {
	Nodes []Node
	Links []Link

	scenario *scenarios.Scenario
	// Each link has two ends, 2i at its dialler and 2i+1 at its listener. The ends
	// at one node form a list, in which an end is stored plus 1 so that 0 stops it.
	firstEnd, nextEnd []uint32
	degree            []uint32

	// place is each node's city, region or vertex, and extra its added latency.
	// Either is nil if the scenario has no use for it.
	place  []uint16
	extra  []time.Duration
	places *scenarios.Places
	pairs  rng.Stream
	// own holds the paths of listed and imported links, without the ends' extras.
	own []Path

	warnings []string
}

// Degree counts a node's links.
func (g *Graph) Degree(n ID) int { return int(g.degree[n]) }

// Neighbours yields each peer of a node with the index of the link to it, the
// latest link first.
func (g *Graph) Neighbours(n ID) iter.Seq2[ID, int] {
	return func(yield func(ID, int) bool) {
		for end := g.firstEnd[n]; end != 0; end = g.nextEnd[end-1] {
			i := int(end-1) / 2
			if l := &g.Links[i]; !yield(l.Dialler^l.Listener^n, i) {
				return
			}
		}
	}
}

// Find returns the index of the link between two nodes, whichever dials. It takes
// time in proportion to the smaller of their degrees.
func (g *Graph) Find(a, b ID) (int, bool) {
	if g.degree[b] < g.degree[a] {
		a, b = b, a
	}
	for peer, i := range g.Neighbours(a) {
		if peer == b {
			return i, true
		}
	}
	return 0, false
}

// Add makes one node dial another, and says whether that took a new link. If the
// other dials it already, their link becomes one that both dial.
func (g *Graph) Add(dialler, listener ID) bool {
	if dialler == listener {
		return false
	}
	if i, linked := g.Find(dialler, listener); linked {
		g.alsoDials(dialler, i)
		return false
	}
	g.connect(Link{Dialler: dialler, Listener: listener})
	return true
}

func (g *Graph) alsoDials(n ID, link int) {
	if l := &g.Links[link]; l.Listener == n {
		l.Both = true
	}
}

// connect adds a link between two nodes that have none.
func (g *Graph) connect(l Link) {
	end := uint32(len(g.nextEnd))
	g.Links = append(g.Links, l)
	g.nextEnd = append(g.nextEnd, g.firstEnd[l.Dialler], g.firstEnd[l.Listener])
	g.firstEnd[l.Dialler], g.firstEnd[l.Listener] = end+1, end+2
	g.degree[l.Dialler]++
	g.degree[l.Listener]++
}
