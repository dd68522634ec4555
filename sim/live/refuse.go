package live

import (
	"errors"
	"fmt"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/topology"
)

// refuse returns everything in a scenario that a live run would have to ignore.
func refuse(s *scenarios.Scenario, g *topology.Graph) error {
	refusals := []error{refuseLoss(s, g), refuseSize(s, g, descriptorLimit())}
	for _, group := range s.Groups {
		if group.ReplacePeers {
			refusals = append(refusals, s.Errorf("nodes."+group.Name+".replace_peers", "a live node redials its peers and cannot replace them"))
		}
	}
	for i, e := range s.Events {
		if why, refused := unstaged[e.Kind]; refused {
			refusals = append(refusals, s.Errorf(fmt.Sprintf("events.%d", i), "a live run cannot stage %q: %s", e, why))
		}
	}
	for i, e := range s.Expect {
		if !Measures(e.Metric) {
			refusals = append(refusals, s.Errorf(fmt.Sprintf("expect.%d", i), "a live run does not see packets, so it cannot measure %s", e.Metric))
		}
	}
	return errors.Join(refusals...)
}

var unstaged = map[scenarios.EventKind]string{
	scenarios.Partition: "loopback cannot drop packets",
	scenarios.Degrade:   "loopback cannot drop packets, and a delay line does not change",
	scenarios.Crash:     "the kernel would tell the peers at once, as it does for leave and churn",
}

func refuseLoss(s *scenarios.Scenario, g *topology.Graph) error {
	const why = "a live run cannot lose packets, since the kernel carries its streams over loopback"
	if s.Network.Loss > 0 {
		return s.Errorf("network.loss", "%s; set it to 0%%", why)
	}
	for _, group := range s.Groups {
		if group.Loss > 0 {
			return s.Errorf("nodes."+group.Name+".loss", "%s; set it to 0%%", why)
		}
	}
	for _, l := range g.Links {
		if g.PathOf(l).Loss > 0 {
			return s.Errorf("links", "%s, but the path from node %d to node %d has loss", why, l.Dialler, l.Listener)
		}
	}
	return nil
}

// refuseSize counts a listener for each node and both ends of each connection,
// twice where two dials may cross.
func refuseSize(s *scenarios.Scenario, g *topology.Graph, limit uint64) error {
	const spare = 64 // the runtime's, the standard streams, actors and result files
	need := spare + len(g.Nodes) + 2*len(g.Links)
	for _, l := range g.Links {
		if l.Both {
			need += 2
		}
	}
	if uint64(need) <= limit {
		return nil
	}
	return s.Errorf("nodes", "%d nodes and %d connections need %d file descriptors live, and the limit is %d; use fewer nodes, or raise it with ulimit -n",
		len(g.Nodes), len(g.Links), need, limit)
}
