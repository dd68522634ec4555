package sim

import (
	"unsafe"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
)

// warm loads what some events are about to touch. Large runs spend most of their
// time waiting for memory, and would otherwise wait for each line in turn. Each
// pass follows the pointers that the one before it has fetched.
func (r *run) warm(worker int, events []*engine.Event) {
	w, hosts, network, nodes := &r.warmers[worker], r.hosts, r.network, NodeID(len(r.stage.World.Nodes))
	// The first two passes are short enough to do their own loading.
	var sum uintptr
	for _, ev := range events {
		if ev.Node < nodes {
			sum += uintptr(hosts[ev.Node].chain) + network.Warm(ev.Node)
		}
	}
	for _, ev := range events {
		sum += firstByte(unsafe.Pointer(&hosts[ev.Node].node)) + firstByte(unsafe.Pointer(&ev.Message))
	}
	w.Sum += sum
	var involved [engine.BatchLen]*engine.Event
	count := 0
	for _, ev := range events {
		if h := &hosts[ev.Node]; h.prefetch(ev, protocol.DepthNode, w) != protocol.ReachesNobody || h.port.Involved(ev) {
			w.Uplink(h.port)
			h.WantRest(&w.Lines)
			involved[count] = ev
			count++
		}
	}
	w.Load()
	r.warmConnections(w, involved[:count])
}

// warmConnections goes deeper, for the events that will touch connections.
func (r *run) warmConnections(w *link.Warmer, events []*engine.Event) {
	for _, ev := range events {
		h := &r.hosts[ev.Node]
		reach := h.prefetch(ev, protocol.DepthPeer, w)
		if reach != protocol.ReachesNobody {
			h.WantDeliveries(&w.Lines)
		}
		if reach == protocol.ReachesAll {
			w.Peers(h.port)
		} else {
			w.Peer(h.port, peerOf(ev))
		}
	}
	w.Load()
	for _, ev := range events {
		h := &r.hosts[ev.Node]
		if h.prefetch(ev, protocol.DepthItem, w) == protocol.ReachesAll {
			w.Streams(h.port)
		} else {
			w.Stream(h.port, peerOf(ev), ev)
		}
	}
	w.LoadStreams()
}

func (h *host) prefetch(ev *engine.Event, d protocol.Depth, w *link.Warmer) protocol.Reach {
	if node, ok := h.node.(protocol.Prefetcher); ok {
		return node.Prefetch(peerOf(ev), ev.Message, d, &w.Lines)
	}
	return protocol.ReachesNobody
}

// firstByte reads from the value in an interface, which is two words of which the
// second points to it.
func firstByte(iface unsafe.Pointer) uintptr {
	if value := (*[2]*byte)(iface)[1]; value != nil {
		return uintptr(*value)
	}
	return 0
}

func peerOf(ev *engine.Event) protocol.Peer {
	if link.Owns(ev.Kind) {
		return protocol.Peer(ev.Source)
	}
	return protocol.NoPeer
}
