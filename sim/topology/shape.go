package topology

import (
	"slices"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// shape makes the pattern of links within a group.
func (b *builder) shape(group int) {
	nodes, shape := b.group(group), b.scenario.Groups[group].Shape
	if nodes.count < 2 {
		return
	}
	stream := rng.New(b.scenario.Seed, "shape", uint64(group))
	switch shape.Kind {
	case scenarios.NoShape:
	case scenarios.Mesh:
		b.connectAll(nodes, nodes, true)
	case scenarios.Star:
		b.connectAll(nodes, span{nodes.first, 1}, true)
	case scenarios.Line:
		b.line(nodes)
	case scenarios.Ring:
		b.line(nodes)
		b.join(nodes.first+nodes.count-1, nodes.first, true)
	case scenarios.SmallWorld:
		b.smallWorld(nodes, shape, &stream)
	case scenarios.ScaleFree:
		b.scaleFree(nodes, shape.Links, &stream)
	}
}

func (b *builder) line(nodes span) {
	for n := nodes.first; nodes.has(n + 1); n++ {
		b.join(n, n+1, true)
	}
}

// smallWorld links each node to the next few round a ring, but moves some of those
// links to random nodes (Watts and Strogatz, 1998). The moved ones are made last,
// so that they cannot take the place of one that stays.
func (b *builder) smallWorld(nodes span, shape scenarios.Shape, stream *rng.Stream) {
	moved := make([]int32, nodes.count)
	for i := range nodes.count {
		n := nodes.first + i
		b.focusOn(n, nodes)
		for step := range ID(shape.Links) {
			if peer := nodes.first + (i+step+1)%nodes.count; stream.Chance(int64(shape.Rewire)) {
				moved[i]++
			} else if !b.isNeighbour(peer) {
				b.connectFocused(Link{Dialler: n, Listener: peer, Both: true})
			}
		}
	}
	for i, links := range moved {
		n := nodes.first + ID(i)
		for range min(int(links), b.focusOn(n, nodes)) {
			b.connectFocused(Link{Dialler: n, Listener: b.drawStranger(n, nodes, stream), Both: true})
		}
	}
}

// scaleFree starts from a small mesh, and links each further node to earlier ones
// drawn in proportion to their degree (Barabási and Albert, 1999).
func (b *builder) scaleFree(nodes span, links int, stream *rng.Stream) {
	core := span{nodes.first, ID(links) + 1}
	b.connectAll(core, core, true)
	// ends holds each node once for each of its links.
	ends := make([]ID, 0, 2*links*int(nodes.count))
	for n := core.first; core.has(n); n++ {
		ends = append(ends, slices.Repeat([]ID{n}, links)...)
	}
	for n := core.first + core.count; nodes.has(n); n++ {
		earlier := len(ends)
		for fresh := min(links, b.focusOn(n, span{nodes.first, n - nodes.first})); fresh > 0; {
			if peer := ends[stream.Intn(earlier)]; !b.isNeighbour(peer) {
				b.connectFocused(Link{Dialler: n, Listener: peer, Both: true})
				ends = append(ends, peer)
				fresh--
			}
		}
		ends = append(ends, slices.Repeat([]ID{n}, links)...)
	}
}
