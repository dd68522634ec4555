package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

const oversize = "it is too large for any notification"

// pack makes a chunk of at most limit statements for p, and says how many
// candidates it consumed (G30). The chunk is nil if empty or oversize (G31).
func (n *Node) pack(p *peer, candidates []protocol.Key, limit int) (_ *wire.Batch, consumed int) {
	room, now := wire.Room(p.version, int(n.config.MaxNotificationSize)), n.seconds()
	n.audience.learn(n.catalog)
	var taken []protocol.Key
	total := 0
	for ; consumed < len(candidates); consumed++ {
		if p.filter != nil {
			if consumed += n.catalog.Skip(candidates[consumed:], &p.filter.matches); consumed == len(candidates) {
				break
			}
		}
		k := candidates[consumed]
		if !n.store.Has(k) {
			n.passOver(k, p, "it left the sender's store before it was sent")
			continue
		}
		s := n.catalog.Statement(k)
		if s.Expired(now) {
			n.passOver(k, p, "it expired before it was sent")
			continue
		}
		if p.sender != 0 && n.ledger.supplied(k, p.sender) != 0 {
			continue
		}
		if len(taken) == limit || len(taken) > 0 && total+s.Size() > room {
			break
		}
		if taken == nil && p.filter == nil { // Most of the rest will follow.
			taken = make([]protocol.Key, 0, min(len(candidates)-consumed, limit, room/s.Size()+1))
		}
		taken, total = append(taken, k), total+s.Size()
	}
	switch {
	case len(taken) == 0:
		return nil, consumed
	case total > room:
		n.host.Count(skippedOversized, 1)
		lost(n.host, n.catalog.List(taken, n.keys), p.id, oversize)
		return nil, consumed
	}
	return wire.SizedBatch(p.version, n.catalog.List(taken, n.keys), total), consumed
}

func (n *Node) passOver(k protocol.Key, p *peer, why string) {
	if n.tracing && k != store.Gap {
		n.host.Lost(k, p.id, why)
	}
}
