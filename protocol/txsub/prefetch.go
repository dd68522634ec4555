package txsub

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// Prefetch implements [protocol.Prefetcher].
func (n *Node) Prefetch(p protocol.Peer, m protocol.Message, d protocol.Depth, l *protocol.Lines) protocol.Reach {
	if int(p) >= len(n.inbound) {
		return protocol.ReachesNobody
	}
	switch m := m.(type) {
	case *wire.RequestTxIDs, *wire.RequestTxs:
		n.prefetchOutbound(p, d, l)
	case *wire.ReplyTxIDs:
		n.prefetchInbound(p, d, l)
		if len(m.Offers) > 0 && n.keys.Shared() {
			n.prefetchRecord(m.Offers[0].ID, d, l)
		}
	case *wire.ReplyTxs:
		// The admission that follows answers every blocked request.
		n.prefetchInbound(p, d, l)
		n.prefetchBlocked(d, l)
		return protocol.ReachesAll
	}
	return protocol.ReachesPeer
}

func (n *Node) prefetchOutbound(p protocol.Peer, d protocol.Depth, l *protocol.Lines) {
	switch d {
	case protocol.DepthNode:
		l.Want(&n.outbound[p])
		l.Want(&n.blocked)
		l.Want(&n.pool)
	case protocol.DepthPeer:
		n.outbound[p].prefetch(l)
	case protocol.DepthItem:
	}
}

func (o *outbound) prefetch(l *protocol.Lines) {
	if o != nil {
		l.Want(o)
		l.Want(&o.room[1])
	}
}

func (n *Node) prefetchBlocked(d protocol.Depth, l *protocol.Lines) {
	if d == protocol.DepthItem {
		for _, o := range n.blocked {
			o.prefetch(l)
		}
	}
}

func (n *Node) prefetchInbound(p protocol.Peer, d protocol.Depth, l *protocol.Lines) {
	if d == protocol.DepthNode {
		l.Want(&n.inbound[p])
		l.Want(&n.table)
		l.Want(&n.windows)
		return
	}
	in := n.inbound[p]
	switch {
	case in == nil:
	case d == protocol.DepthPeer:
		l.Want(in)
		l.Want(&in.stored)
		if len(n.windows.peers) > 0 {
			l.Want(&n.windows.peers[0])
		}
	default:
		if v, ok := in.strategy.(*v2); ok && v != nil { // or Go would check it by reading
			l.Want(&v.room)
			l.Want(&v.ties)
		}
	}
}

func (n *Node) prefetchRecord(id wire.ID, d protocol.Depth, l *protocol.Lines) {
	if d == protocol.DepthNode || n.table.count == 0 {
		return
	}
	if slot := &n.table.index[n.table.home(n.keys.Key(id.ID))]; d == protocol.DepthPeer {
		l.Want(slot)
	} else if *slot != nil {
		l.Want(*slot)
	}
}
