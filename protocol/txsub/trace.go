package txsub

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// This file accounts for each copy of a transaction: where it waits, and where it ends.

// The stages of a hop, in order. Between the request and the mempool's own
// stages, the time on the wire is the host's to report.
const (
	StageAnnouncement protocol.Stage = "waiting to be announced"
	StageOffer        protocol.Stage = "announcement in flight"
	StageCollection   protocol.Stage = "reply waiting to be collected"
	StageFetch        protocol.Stage = "waiting to be requested"
	StageRequest      protocol.Stage = "request in flight"
	StageOrder        protocol.Stage = "waiting for earlier transactions"
)

// waited and lost report to a tracing host, and leave no key behind.

func (n *Node) waited(id wire.ID, p protocol.Peer, stage protocol.Stage) {
	if n.tracing {
		n.withKey(id, func(k protocol.Key) { n.host.Waited(k, p, stage) })
	}
}

func (n *Node) lost(id wire.ID, p protocol.Peer, why string) {
	if n.tracing {
		n.withKey(id, func(k protocol.Key) { n.host.Lost(k, p, why) })
	}
}

func (n *Node) withKey(id wire.ID, use func(protocol.Key)) {
	k := n.keys.Key(id.ID)
	use(k)
	n.release(k)
}

// tally adds a received body to c.
func tally(c *protocol.Copies, tx *wire.Tx, duplicate bool) {
	size := int(tx.Offer().Size)
	c.Received++
	c.ReceivedBytes += size
	if duplicate {
		c.Duplicate++
		c.DuplicateBytes += size
	}
}

const lostOnClose = "the connection closed before the transaction reached the mempool"

// abandon accounts for a message that will never be handled.
func (n *Node) abandon(p protocol.Peer, m protocol.Message, why string) {
	eachID(m, func(id wire.ID) { n.lost(id, p, why) })
	if reply, ok := m.(*wire.ReplyTxs); ok {
		var copies protocol.Copies
		for _, tx := range reply.Txs {
			tally(&copies, tx, false)
		}
		n.host.Copied(copies)
		n.count(txsAbandoned, copies.Received)
	}
}

// refuse abandons a message that breaks the rules, and returns the fault.
func (n *Node) refuse(p protocol.Peer, m protocol.Message, fault error) error {
	n.abandon(p, m, "the peer broke the protocol: "+fault.Error())
	return fault
}

// Unread counts the bodies in replies that have arrived and are not yet collected.
func (n *Node) Unread() (bodies int) {
	for _, in := range n.inbound {
		if in == nil {
			continue
		}
		for _, m := range in.stored {
			if reply, ok := m.(*wire.ReplyTxs); ok {
				bodies += len(reply.Txs)
			}
		}
	}
	return bodies
}

func (in *inbound) traceArrival(m protocol.Message) {
	if ids, ok := m.(*wire.ReplyTxIDs); ok {
		eachID(ids, func(id wire.ID) { in.node.waited(id, in.peer, StageOffer) })
	}
}

// eachID visits the transactions that a reply announces or carries.
func eachID(reply protocol.Message, visit func(wire.ID)) {
	switch reply := reply.(type) {
	case *wire.ReplyTxIDs:
		for _, o := range reply.Offers {
			visit(o.ID)
		}
	case *wire.ReplyTxs:
		for _, tx := range reply.Txs {
			visit(tx.ID())
		}
	}
}
