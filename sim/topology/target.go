package topology

import (
	"slices"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// Select returns the nodes of a target in ascending order. Under one stream, a
// larger count or share takes all that a smaller one does.
func (g *Graph) Select(t scenarios.Target, stream *rng.Stream) []ID {
	return take(g.candidates(t), t, stream)
}

// Sides returns the two sides of a partition, each in ascending order. The second
// is drawn from the nodes that the first has left.
func (g *Graph) Sides(e scenarios.Event, stream *rng.Stream) (target, from []ID) {
	target = g.Select(e.Target, stream)
	others := slices.DeleteFunc(g.candidates(e.From), func(n ID) bool {
		_, taken := slices.BinarySearch(target, n)
		return taken
	})
	return target, take(others, e.From, stream)
}

func (g *Graph) candidates(t scenarios.Target) []ID {
	nodes := span{0, ID(len(g.Nodes))}
	if t.Group != scenarios.Any {
		nodes = g.end(t)
	}
	found := make([]ID, 0, nodes.count)
	for n := nodes.first; nodes.has(n); n++ {
		if t.Region == scenarios.Any || int(g.Nodes[n].Region) == t.Region {
			found = append(found, n)
		}
	}
	return found
}

func take(candidates []ID, t scenarios.Target, stream *rng.Stream) []ID {
	count := t.Take(len(candidates))
	if count == len(candidates) {
		return candidates
	}
	for i := range count {
		j := i + stream.Intn(len(candidates)-i)
		candidates[i], candidates[j] = candidates[j], candidates[i]
	}
	return slices.Sorted(slices.Values(candidates[:count]))
}
