package topology

import (
	"cmp"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// placeNodes draws each node's region, place, bandwidth and times. Streams are keyed
// by group and by number within it, so one group's count does not move another.
func (g *Graph) placeNodes() {
	latency := g.scenario.Network.Latency
	if g.places = latency.Places; latency.Kind == scenarios.Geo {
		g.places = cityPaths()
	}
	if g.places != nil {
		g.place = make([]uint16, len(g.Nodes))
	}
	for i := range g.scenario.Groups {
		g.drawNodes(i)
		g.drawRegions(i)
		g.drawPlaces(i)
	}
}

func (g *Graph) stream(purpose string, group int) rng.Stream {
	return rng.New(g.scenario.Seed, purpose, uint64(group))
}

func (g *Graph) drawNodes(index int) {
	group := &g.scenario.Groups[index]
	starts, skews, extras := g.stream("start", index), g.stream("skew", index), g.stream("access", index)
	if group.Latency.High > 0 && g.extra == nil {
		g.extra = make([]time.Duration, len(g.Nodes))
	}
	for i := range group.Count {
		g.Nodes[group.First+i] = Node{
			Group: int32(index), Region: scenarios.Any, Up: group.Up, Down: group.Down,
			Start: draw(starts, uint64(i), group.Start), Skew: draw(skews, uint64(i), group.Skew),
		}
		if g.extra != nil {
			g.extra[group.First+i] = draw(extras, uint64(i), group.Latency)
		}
	}
}

// drawRegions gives each region its share of a group to within one node, by taking
// evenly spaced points from a random offset, and then shuffles who is where.
func (g *Graph) drawRegions(index int) {
	group := &g.scenario.Groups[index]
	var total int64
	for _, r := range group.Regions {
		total += int64(r.Share)
	}
	if total == 0 {
		return
	}
	nodes, stream := g.Nodes[group.First:][:group.Count], g.stream("region", index)
	offset := int64(stream.Below(uint64(total)))
	var sum int64
	next := 0
	for _, r := range group.Regions {
		sum += int64(r.Share)
		for ; int64(next) < (sum*int64(len(nodes))+offset)/total; next++ {
			other := stream.Intn(next + 1)
			nodes[next].Region = nodes[other].Region
			nodes[other].Region = int32(r.Region)
		}
	}
}

func (g *Graph) drawPlaces(index int) {
	nodes, stream := g.group(index), g.stream("city", index)
	for n := nodes.first; nodes.has(n); n++ {
		switch node := &g.Nodes[n]; g.scenario.Network.Latency.Kind {
		case scenarios.Drawn:
			return
		case scenarios.Geo:
			g.place[n] = drawCity(int(node.Region), &stream)
		case scenarios.ByRegion:
			g.place[n] = uint16(node.Region)
		case scenarios.ByVertex:
			vertex := int(n) % len(g.places.Names)
			g.place[n] = uint16(vertex)
			node.Up, node.Down = cmp.Or(node.Up, g.places.Up[vertex]), cmp.Or(node.Down, g.places.Down[vertex])
		}
	}
}
