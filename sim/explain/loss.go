package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
	"github.com/hearsay-sim/hearsay/sim/topology"
)

// lossesMax keeps an explanation readable when a large part of a network is cut off.
const lossesMax = 100

// neighbours returns the nodes that n was linked or ever connected to, in order.
func (h *history) neighbours(n sim.NodeID) (peers []sim.NodeID) {
	for peer := range h.world.Graph.Neighbours(topology.ID(n)) {
		peers = append(peers, sim.NodeID(peer))
	}
	for _, r := range h.byNode[n] {
		if r.What == sim.Opened {
			peers = append(peers, r.Peer)
		}
	}
	slices.Sort(peers)
	return slices.Compact(peers)
}

// lossesBefore returns the copies for a node that were lost before it got one.
func (h *history) lossesBefore(delivery sim.Record) (losses []Loss) {
	for _, peer := range h.neighbours(delivery.Node) {
		if len(losses) < lossesMax {
			losses = append(losses, h.recordedLosses(peer, delivery.Node, delivery.At)...)
		}
	}
	slices.SortStableFunc(losses, func(a, b Loss) int { return cmp.Compare(a.At, b.At) })
	return losses
}

// barriers searches outwards from a node that lacks the item, through others that
// lack it too, and says why each node that had it did not pass it on.
func (h *history) barriers(missing sim.NodeID) (losses []Loss) {
	seen := map[sim.NodeID]bool{missing: true}
	for queue := []sim.NodeID{missing}; len(queue) > 0 && len(losses) < lossesMax; queue = queue[1:] {
		n := queue[0]
		if r, gaveUp := h.ownDrop(n); gaveUp {
			// It knew of the item, so its neighbours' silence is not the cause.
			losses = append(losses, h.loss(r.At, n, n, r.Why))
			for _, peer := range h.neighbours(n) {
				losses = append(losses, h.recordedLosses(peer, n, protocol.Never)...)
			}
			continue
		}
		for _, peer := range h.neighbours(n) {
			if got, had := h.obtained(peer, protocol.Never); had {
				losses = append(losses, h.barrier(got, n)...)
			} else if !seen[peer] {
				seen[peer], queue = true, append(queue, peer)
				losses = append(losses, h.recordedLosses(peer, n, protocol.Never)...)
			}
		}
	}
	if len(losses) == 0 {
		return []Loss{h.loss(h.world.Items[h.item].At, missing, missing, "no node that it can reach ever had the item")}
	}
	return losses[:min(len(losses), lossesMax)]
}

// ownDrop returns the last drop at a node that concerns no peer in particular.
func (h *history) ownDrop(n sim.NodeID) (sim.Record, bool) {
	for _, r := range slices.Backward(h.byNode[n]) {
		if r.What == sim.Dropped && r.Peer == sim.NoNode {
			return r, true
		}
	}
	return sim.Record{}, false
}

// barrier says why a node that got the item never got it to a neighbour.
func (h *history) barrier(got sim.Record, to sim.NodeID) []Loss {
	from := got.Node
	if losses := h.recordedLosses(from, to, protocol.Never); len(losses) > 0 {
		return losses
	}
	at, why := got.At, "not sent by the end of the run"
	if r, dropped := h.ownDrop(from); dropped {
		return []Loss{h.loss(r.At, from, to, r.Why)}
	}
	connected := false
	for _, r := range h.byNode[from] {
		switch {
		case r.Peer != to:
		case r.What == sim.Sent:
			return []Loss{h.loss(r.At, from, to, "sent, but not accepted by the end of the run"+h.cause(from, to, r.At, protocol.Never))}
		case r.At <= got.At:
			connected = r.What == sim.Opened || connected && r.What != sim.Closed
		case r.What == sim.Closed && connected:
			at, why = r.At, "the stream closed before it was sent"
		}
	}
	if !connected {
		why = "not connected when the sender got it, and not sent later"
	}
	return []Loss{h.loss(at, from, to, why+h.cause(from, to, got.At, at))}
}

// recordedLosses returns the drops that either end of a link reported before
// a time. Of a run of the same, it keeps the first.
func (h *history) recordedLosses(from, to sim.NodeID, until time.Duration) (losses []Loss) {
	for _, r := range slices.Concat(h.byNode[from], h.byNode[to]) {
		switch {
		case r.At >= until:
		case r.What == sim.Dropped && (r.Node == from && r.Peer == to || r.Node == to && r.Peer == from):
			losses = append(losses, h.loss(r.At, from, to, r.Why+h.cause(from, to, r.At, r.At)))
		case r.What == sim.Cut && r.Node == from && r.Peer == to:
			losses = append(losses, h.loss(r.At, from, to, "lost when the stream closed"+h.cause(from, to, r.Journey.Sent, r.At)))
		}
	}
	return slices.CompactFunc(losses, func(a, b Loss) bool { return a.Why == b.Why })
}

func (h *history) loss(at time.Duration, from, to sim.NodeID, why string) Loss {
	return Loss{stats.Seconds(at), h.name(from), h.name(to), why}
}

// cause names the scenario's event that was upsetting a link at some time in a span.
func (h *history) cause(a, b sim.NodeID, from, until time.Duration) string {
	has := func(nodes []sim.NodeID, n sim.NodeID) bool {
		_, found := slices.BinarySearch(nodes, n)
		return found
	}
	for i, e := range h.world.Scenario.Events {
		if e.At > until || e.Until() < from || e.Kind == scenarios.Change {
			continue
		}
		var upset bool
		if e.Kind == scenarios.Partition {
			target, others := h.world.Sides(i)
			upset = has(target, a) && has(others, b) || has(target, b) && has(others, a)
		} else {
			targets := h.world.Targets(i)
			upset = has(targets, a) || has(targets, b)
		}
		if upset {
			return ", during " + e.String()
		}
	}
	return ""
}
