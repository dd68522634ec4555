package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// localLatency is the one-way latency within a place whose file gives none: about
// that between the data centres of one city.
const localLatency = time.Millisecond

// CombineLoss returns the loss of two stretches in a row.
func CombineLoss(a, b param.Ratio) param.Ratio { return a + b - a*b/param.Whole }

// newPlaces returns a table in which no path is known, which a latency of 0 marks.
func newPlaces(names []string) *Places {
	n := len(names)
	return &Places{Names: names, Latency: make([]time.Duration, n*n), Loss: make([]param.Ratio, n*n)}
}

// complete fills in each unknown path: from the opposite direction if that is
// known, and otherwise by the shortest route through other places. It returns how
// many pairs took a route.
func (p *Places) complete() (routed int, err error) {
	n := len(p.Names)
	for i := range n {
		p.Latency[i*n+i] = cmp.Or(p.Latency[i*n+i], localLatency)
		for j := range n {
			if out, back := i*n+j, j*n+i; p.Latency[out] == 0 {
				p.Latency[out], p.Loss[out] = p.Latency[back], p.Loss[back]
			}
		}
	}
	if slices.Contains(p.Latency, 0) {
		routes := p.shortestRoutes()
		for i, known := range p.Latency {
			if known != 0 {
				continue
			}
			if routes.Latency[i] == noRoute {
				return 0, fmt.Errorf("there is no path between %q and %q, even through other places", abridge(p.Names[i/n]), abridge(p.Names[i%n]))
			}
			p.Latency[i], p.Loss[i] = min(routes.Latency[i], MaxLatency), routes.Loss[i]
			routed++
		}
	}
	if slices.Max(p.Loss) == 0 {
		p.Loss = nil
	}
	return routed / 2, nil
}

// noRoute is longer than any route, and can be doubled without overflow.
const noRoute = Forever / 2

// shortestRoutes is the algorithm of Floyd and Warshall. Unlike gonum's, it breaks
// ties in a fixed order, which decides a route's loss.
func (p *Places) shortestRoutes() *Places {
	n := len(p.Names)
	routes := &Places{Latency: make([]time.Duration, n*n), Loss: slices.Clone(p.Loss)}
	for i, latency := range p.Latency {
		routes.Latency[i] = cmp.Or(latency, noRoute)
	}
	for via := range n {
		onward := routes.Latency[via*n:][:n]
		for from := range n {
			direct := routes.Latency[from*n:][:n]
			first := direct[via]
			if first == noRoute {
				continue
			}
			for to, second := range onward {
				if first+second < direct[to] {
					direct[to] = first + second
					routes.Loss[from*n+to] = CombineLoss(routes.Loss[from*n+via], routes.Loss[via*n+to])
				}
			}
		}
	}
	return routes
}
