package txsub

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// outbound serves the mempool to one peer (T12).
type outbound struct {
	node    *Node
	peer    protocol.Peer
	state   wire.State // Idle, or TxIDsBlocking while it waits or once it has ended
	ended   bool
	resumed bool            // the node has a past for this connection
	req     uint16          // of the request being answered
	cursor  mempool.Ticket  // the last announced
	fifo    []mempool.Entry // announced and not acknowledged (T7)
	room    [5]mempool.Entry
}

func newOutbound(n *Node, p protocol.Peer) *outbound {
	o := &outbound{node: n, peer: p, state: wire.StateIdle}
	o.fifo = o.room[:0]
	n.host.Send(p, wire.Init{})
	return o
}

// receive takes a request. Nothing may follow a blocking one until it is
// answered (T8).
func (o *outbound) receive(m protocol.Message) error {
	if err := o.state.Check(m); err != nil {
		return err
	}
	if r, ok := m.(*wire.RequestTxIDs); ok {
		return o.requestIDs(r)
	}
	return o.requestBodies(m.(*wire.RequestTxs))
}

// checkIDRequest is T13, for a FIFO of the given length.
func checkIDRequest(r *wire.RequestTxIDs, length, window int) error {
	left := length - int(r.Ack)
	switch {
	case left < 0:
		return ErrAckTooLarge
	case left+int(r.Req) > window:
		return ErrWindowExceeded
	case r.Req == 0 && (r.Blocking || r.Ack == 0):
		return ErrNothingRequested
	case r.Blocking && left > 0:
		return ErrMustBeNonBlocking
	case !r.Blocking && left == 0:
		return ErrMustBeBlocking
	default:
		return nil
	}
}

// requestIDs is T14.
func (o *outbound) requestIDs(r *wire.RequestTxIDs) error {
	if err := checkIDRequest(r, len(o.fifo), o.node.config.Window); err != nil {
		return err
	}
	o.fifo, o.req = dropFront(o.fifo, int(r.Ack)), r.Req
	if !r.Blocking {
		o.announce(o.unannounced())
		return nil
	}
	o.state = wire.StateTxIDsBlocking
	if !o.answerBlocking() {
		o.node.blocked = append(o.node.blocked, o)
	}
	return nil
}

// answerBlocking answers the blocking request if it can.
func (o *outbound) answerBlocking() bool {
	if o.node.stopping {
		o.close()
		o.node.host.Send(o.peer, wire.Done{})
		return true
	}
	fresh := o.unannounced()
	if len(fresh) == 0 {
		return false
	}
	o.state = wire.StateIdle
	o.announce(fresh)
	return true
}

// unannounced returns what follows the cursor, or enough of it for the request.
func (o *outbound) unannounced() []mempool.Entry {
	entries := o.node.pool.After(o.cursor)
	if !o.resumed {
		return entries
	}
	var fresh []mempool.Entry
	for announced := o.node.pasts[o.peer]; len(entries) > 0 && len(fresh) < int(o.req); entries = entries[1:] {
		if !announced(entries[0].Tx) {
			fresh = append(fresh, entries[0])
		} else if len(fresh) == 0 {
			o.cursor = entries[0].Ticket
		}
	}
	return fresh
}

// unblock answers the requests that were waiting for the mempool, oldest first.
func (n *Node) unblock() {
	n.blocked = slices.DeleteFunc(n.blocked, func(o *outbound) bool { return o.ended || o.answerBlocking() })
}

func (o *outbound) announce(fresh []mempool.Entry) {
	fresh = fresh[:min(len(fresh), int(o.req))]
	for _, e := range fresh {
		o.fifo, o.cursor = append(o.fifo, e), e.Ticket
		o.node.waited(e.Tx.ID(), o.peer, StageAnnouncement)
	}
	o.node.host.Send(o.peer, announcement(fresh))
}

func announcement(entries []mempool.Entry) *wire.ReplyTxIDs {
	switch len(entries) {
	case 0:
		return wire.NoOffers()
	case 1:
		return entries[0].Tx.Announcement()
	}
	offers := make([]wire.Offer, len(entries))
	for i, e := range entries {
		offers[i] = e.Tx.Offer()
	}
	return &wire.ReplyTxIDs{Offers: offers}
}

// requestBodies is T15.
func (o *outbound) requestBodies(r *wire.RequestTxs) error {
	txs := make([]*wire.Tx, 0, len(r.IDs))
	for _, id := range r.IDs {
		first := slices.IndexFunc(o.fifo, func(e mempool.Entry) bool { return e.Tx.ID().Is(id) })
		if first < 0 {
			return ErrNotAnnounced
		}
		o.node.waited(id, o.peer, StageRequest)
		if tx := o.node.pool.Lookup(o.fifo[first].Ticket); tx != nil {
			txs = append(txs, tx)
		} else {
			o.node.lost(id, o.peer, "left the sender's mempool before it was requested")
		}
	}
	reply := &wire.ReplyTxs{Txs: txs}
	if len(txs) > len(o.fifo) {
		// Repeats can ask for hundreds of megabytes, which could only break T9's limit.
		if err := wire.StateTxs.Check(reply); err != nil {
			return err
		}
	}
	o.node.host.Send(o.peer, reply)
	return nil
}

// close leaves the instance in a state that admits no request.
func (o *outbound) close() { o.state, o.ended = wire.StateTxIDsBlocking, true }

// dropFront removes the first n members of a short queue, keeping its memory.
func dropFront[T any](queue []T, n int) []T {
	switch n {
	case 0:
		return queue
	case len(queue):
		return queue[:0]
	default:
		return queue[:copy(queue, queue[n:])]
	}
}
