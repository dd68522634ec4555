package sim

import (
	"unsafe"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
)

// warm loads what some events are about to touch. Large runs spend most of their
// time waiting for memory, and would otherwise wait for each line in turn. Each
// loop follows the pointers that the one before has fetched.
func (r *run) warm(events []*engine.Event) (sum uintptr) {
	hosts, nodes := r.hosts, NodeID(len(r.stage.World.Nodes))
	for _, ev := range events {
		if ev.Node < nodes {
			sum += uintptr(hosts[ev.Node].chain) + hosts[ev.Node].Probe.Warm() + r.network.Port(ev.Node).Warm()
		}
	}
	for _, ev := range events {
		sum += firstByte(unsafe.Pointer(&hosts[ev.Node].node))
	}
	if !r.prefetching.Load() {
		return sum
	}
	for _, ev := range events {
		if h := &hosts[ev.Node]; h.port != nil {
			sum += h.port.WarmPeer(peerOf(ev)) + firstByte(unsafe.Pointer(&ev.Message)) + uintptr(len(h.timers))
		}
	}
	for _, ev := range events {
		if node, ok := hosts[ev.Node].node.(protocol.Prefetcher); ok {
			sum += node.Prefetch(peerOf(ev))
		}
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
