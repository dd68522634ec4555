package sim

import (
	"unsafe"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
)

// warm loads what some events are about to touch. Large runs spend most of their
// time waiting for memory, and would otherwise wait for each line in turn. Each
// loop is short enough for its misses to overlap, and follows the pointers that
// an earlier one has fetched.
func (r *run) warm(events []*engine.Event) (sum uintptr) {
	hosts, network, nodes := r.hosts, r.network, NodeID(len(r.stage.World.Nodes))
	for _, ev := range events {
		if ev.Node < nodes {
			sum += uintptr(hosts[ev.Node].chain) + network.Warm(ev.Node)
		}
	}
	for _, ev := range events {
		sum += firstByte(unsafe.Pointer(&hosts[ev.Node].node)) + firstByte(unsafe.Pointer(&ev.Message))
	}
	// The events that will touch connections are listed, broadcasts first.
	var senders [engine.BatchLen]*engine.Event
	var broadcasts, all int
	for _, ev := range events {
		h, reach := &hosts[ev.Node], protocol.ReachesNobody
		if node, ok := h.node.(protocol.Prefetcher); ok {
			var loaded uintptr
			loaded, reach = node.Prefetch(peerOf(ev), ev.Message)
			sum += loaded
		}
		if reach == protocol.ReachesNobody && !h.port.Involved(ev) {
			continue
		}
		if senders[all], all = ev, all+1; reach == protocol.ReachesAll {
			senders[all-1], senders[broadcasts] = senders[broadcasts], ev
			broadcasts++
		}
	}
	return sum + r.warmSenders(senders[:all], broadcasts)
}

func (r *run) warmSenders(events []*engine.Event, broadcasts int) (sum uintptr) {
	hosts := r.hosts
	for _, ev := range events {
		h := &hosts[ev.Node]
		sum += h.port.WarmUplink() + h.Warm()
	}
	for _, ev := range events[:broadcasts] {
		h := &hosts[ev.Node]
		sum += h.port.WarmPeers() + h.WarmDeliveries()
	}
	for _, ev := range events[broadcasts:] {
		h := &hosts[ev.Node]
		sum += h.port.WarmPeer(peerOf(ev)) + h.WarmDeliveries() + uintptr(len(h.timers))
	}
	for _, ev := range events[:broadcasts] {
		sum += hosts[ev.Node].port.WarmStreams()
	}
	for _, ev := range events[broadcasts:] {
		sum += hosts[ev.Node].port.WarmStream(peerOf(ev))
	}
	for _, ev := range events[broadcasts:] {
		sum += hosts[ev.Node].port.WarmQueues(peerOf(ev))
	}
	return sum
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
