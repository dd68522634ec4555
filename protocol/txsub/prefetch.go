package txsub

import "github.com/hearsay-sim/hearsay/protocol"

// Prefetch implements [protocol.Prefetcher]. It reads a word of each cache line.
func (n *Node) Prefetch(p protocol.Peer, _ protocol.Message) (uintptr, protocol.Reach) {
	sum := uintptr(n.table.generation) + uintptr(n.dormitory.alarm) + uintptr(n.pool.Last())
	if len(n.windows.peers) > 0 {
		sum += uintptr(n.windows.peers[0])
	}
	if int(p) >= len(n.inbound) {
		return sum, protocol.ReachesPeer
	}
	if out := n.outbound[p]; out != nil {
		sum += uintptr(out.cursor) + uintptr(out.room[0].Ticket)
	}
	if in := n.inbound[p]; in != nil {
		sum += uintptr(in.since) + uintptr(in.submittedAt)
		if v, ok := in.strategy.(*v2); ok {
			sum += uintptr(v.room[0].size) + uintptr(v.head)
		}
		if index := n.table.index; len(index) > 8 && index[0] == index[8] {
			sum++
		}
	}
	return sum, protocol.ReachesPeer
}
