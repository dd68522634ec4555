package sim

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/link"
	"github.com/hearsay-sim/hearsay/sim/topology"
)

// buildNetwork gives every node its port and its peers.
func (r *run) buildNetwork() {
	w := r.stage.World
	access := make([]link.Access, len(w.Nodes))
	for i, n := range w.Graph.Nodes {
		access[i] = link.Access{Up: link.Rate(n.Up), Down: link.Rate(n.Down)}
	}
	wires, open := make([]link.Wire, len(w.Graph.Links)), w.OpenAtStart()
	for i, l := range w.Graph.Links {
		wires[i] = link.Wire{A: NodeID(l.Dialler), B: NodeID(l.Listener), Path: linkPath(w.Graph.PathOf(l)), Open: open[i]}
	}
	r.network = link.New(linkConfig(w.Scenario, r.codec), access, wires, w.faults())

	peers := make([]peer, 2*len(wires))
	for n := range NodeID(len(w.Nodes)) {
		h := &r.hosts[n]
		h.port = r.network.Port(n)
		h.port.Attach((*endpoint)(h))
		h.peers, peers = peers[:0:h.port.Peers()], peers[h.port.Peers():]
	}
	for _, l := range w.Graph.Links {
		atDialler, atListener := chosen, chosenBy
		if l.Both {
			atDialler, atListener = chosen|chosenBy, chosen|chosenBy
		}
		dialler, listener := &r.hosts[l.Dialler], &r.hosts[l.Listener]
		dialler.peers, listener.peers = append(dialler.peers, peer{flags: atDialler}), append(listener.peers, peer{flags: atListener})
	}
	r.replacing = slices.ContainsFunc(w.Scenario.Groups, func(g scenarios.Group) bool { return g.ReplacePeers })
}

// addedBy says whether a node's peer came after those of the graph.
func (r *run) addedBy(n NodeID, p protocol.Peer) bool {
	return int(p) >= r.stage.World.Graph.Degree(topology.ID(n))
}

func linkPath(p topology.Path) link.Path {
	return link.Path{Out: p.Out, Back: p.Back, Loss: link.Chance(p.Loss)}
}

func linkConfig(s *scenarios.Scenario, codec protocol.Codec) link.Config {
	n := &s.Network
	return link.Config{
		Seed: s.Seed, Transport: link.Transport(n.Transport), IdleRestart: n.IdleRestart, Queue: n.Queue,
		Buffer: int64(n.Buffer), Timeout: n.Timeout, Jitter: n.Jitter, LossBurst: n.LossBurst,
		HandshakeRoundTrips: 1 + codec.HandshakeRoundTrips(),
	}
}

// OpenAtStart says which of the graph's links are connected at time 0: those
// between nodes that are up, as far as inbound slots allow.
func (w *World) OpenAtStart() []bool {
	links := w.Graph.Links
	open := make([]bool, len(links))
	var contested []int
	for i, l := range links {
		open[i] = w.IsUp(NodeID(l.Dialler), 0) && w.IsUp(NodeID(l.Listener), 0)
		if open[i] && !l.Both && w.Group(NodeID(l.Listener)).Inbound != param.Unlimited {
			contested = append(contested, i)
		}
	}
	// Slots go to diallers at random, not to the low-numbered.
	random, taken := w.Random("inbound slots"), map[topology.ID]int{}
	random.Shuffle(contested)
	for _, i := range contested {
		listener := links[i].Listener
		taken[listener]++
		open[i] = taken[listener] <= w.Group(NodeID(listener)).Inbound
	}
	return open
}

func (w *World) faults() []link.Fault {
	var faults []link.Fault
	for i, e := range w.Scenario.Events {
		f := link.Fault{From: e.At, Until: e.Until()}
		switch e.Kind {
		case scenarios.Partition:
			f.Cut, f.OneWay = true, e.OneWay
			f.Nodes, f.Others = w.Sides(i)
		case scenarios.Degrade:
			f.Nodes, f.Loss, f.Latency, f.Up, f.Down = w.Targets(i), link.Chance(e.Loss), e.Latency, link.Rate(e.Up), link.Rate(e.Down)
		default:
			continue
		}
		faults = append(faults, f)
	}
	return faults
}
