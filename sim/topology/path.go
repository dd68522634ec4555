package topology

import (
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
)

// Path returns the way from a to b and back, whether or not they are linked. It
// depends on the pair alone, so a connection made again gets the same path.
func (g *Graph) Path(a, b ID) Path {
	if len(g.own) > 0 {
		if i, linked := g.Find(a, b); linked {
			p := g.PathOf(g.Links[i])
			if g.Links[i].Dialler != a {
				p.Out, p.Back = p.Back, p.Out
			}
			return p
		}
	}
	return g.withEnds(g.between(a, b), a, b)
}

// PathOf returns a link's path, Out being from the dialler.
func (g *Graph) PathOf(l Link) Path {
	p := g.between(l.Dialler, l.Listener)
	if l.own != 0 {
		own := g.own[l.own-1]
		if own.Out != 0 {
			p.Out, p.Back = own.Out, own.Back
		}
		p.Loss = scenarios.CombineLoss(p.Loss, own.Loss)
	}
	return g.withEnds(p, l.Dialler, l.Listener)
}

// between returns the part of a path that the network's latency gives.
func (g *Graph) between(a, b ID) Path {
	if g.places == nil {
		latency := g.drawForPair(a, b, g.scenario.Network.Latency.Range)
		return Path{Out: latency, Back: latency}
	}
	n, from, to := len(g.places.Names), int(g.place[a]), int(g.place[b])
	p := Path{Out: g.places.Latency[from*n+to], Back: g.places.Latency[to*n+from]}
	if loss := g.places.Loss; loss != nil {
		p.Loss = (loss[from*n+to] + loss[to*n+from]) / 2
	}
	return p
}

func (g *Graph) drawForPair(a, b ID, r scenarios.Range[time.Duration]) time.Duration {
	return draw(g.pairs, uint64(min(a, b))<<32|uint64(max(a, b)), r)
}

// withEnds adds the network's loss, and what the two nodes' groups add.
func (g *Graph) withEnds(p Path, a, b ID) Path {
	if g.extra != nil {
		extra := g.extra[a] + g.extra[b]
		p.Out, p.Back = p.Out+extra, p.Back+extra
	}
	s := g.scenario
	if s.Network.Transport == scenarios.Ideal {
		p.Loss = 0 // whatever a file says
		return p
	}
	ends := scenarios.CombineLoss(s.Groups[g.Nodes[a].Group].Loss, s.Groups[g.Nodes[b].Group].Loss)
	p.Loss = scenarios.CombineLoss(scenarios.CombineLoss(p.Loss, s.Network.Loss), ends)
	return p
}

// MinLatency is a latency that no path between two nodes is below, whether they
// are linked now or later.
func (g *Graph) MinLatency() time.Duration {
	least := g.scenario.Network.Latency.Range.Low
	if g.places != nil {
		least = g.leastBetweenPlaces()
	}
	for _, p := range g.own {
		if p.Out != 0 {
			least = min(least, p.Out, p.Back)
		}
	}
	if g.extra != nil {
		least += 2 * slices.Min(g.extra)
	}
	return least
}

func (g *Graph) leastBetweenPlaces() time.Duration {
	nodesAt := make([]int, len(g.places.Names))
	for _, place := range g.place {
		nodesAt[place]++
	}
	least := scenarios.MaxLatency
	for i, latency := range g.places.Latency {
		from, to := i/len(nodesAt), i%len(nodesAt)
		if nodesAt[from] > 0 && nodesAt[to] > 0 && (from != to || nodesAt[from] > 1) {
			least = min(least, latency)
		}
	}
	return least
}
