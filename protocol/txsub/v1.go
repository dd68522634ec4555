package txsub

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// The fixed request sizes of V1 (T53, T54).
const (
	v1IDsPerRequest    = 3
	v1BodiesPerRequest = 2
)

// v1 is the legacy inbound instance. It shares only the mempool with the node's
// others, so it downloads whatever is announced before it is there (T52, T58).
type v1 struct {
	inbound
	queue   []wire.ID
	offered []wire.ID
	settled []settlement
	batches [][]wire.ID // outstanding, oldest first
	owed    int
}

// settlement is an id that needs no more fetching, and its body if any.
type settlement struct {
	id   wire.ID
	body *wire.Tx
}

func newV1(n *Node) *inbound {
	if n.bodies == nil {
		n.bodies = map[protocol.Hash]int{}
	}
	p := &v1{}
	p.strategy = p
	return &p.inbound
}

// decide is T53.
func (p *v1) decide() phase {
	switch {
	case len(p.offered) > 0 && len(p.stored) == 0:
		p.fetch()
		return deciding
	case len(p.pipeline) == 0:
		p.requestIDs(true, min(v1IDsPerRequest, p.node.config.Window))
	}
	p.reportWindow(len(p.queue))
	return collecting
}

// fetch is T54.
func (p *v1) fetch() {
	slices.SortFunc(p.offered, wire.ID.Compare)
	ids := slices.Clone(p.offered[:min(len(p.offered), v1BodiesPerRequest)])
	p.offered = dropFront(p.offered, len(ids))
	for _, id := range ids {
		p.node.waited(id, p.peer, StageFetch)
	}
	p.batches = append(p.batches, ids)
	p.sendBodyRequest(ids)
	if req := min(v1IDsPerRequest, p.node.config.Window-len(p.queue)-int(p.awaited)); req > 0 {
		p.requestIDs(false, req)
	}
}

func (p *v1) requestIDs(blocking bool, req int) {
	p.sendIDRequest(wire.NewRequestTxIDs(blocking, p.owed, req))
	p.owed = 0
}

// handleIDs is T55.
func (p *v1) handleIDs(offers []wire.Offer) {
	for _, o := range offers {
		if p.node.pooled(o.ID) {
			p.settle(o.ID, nil)
		} else if !slices.ContainsFunc(p.queue, o.ID.Is) && !slices.ContainsFunc(p.offered, o.ID.Is) {
			p.offered = append(p.offered, o.ID)
		}
		p.queue = append(p.queue, o.ID)
	}
	p.discard(p.advance(), "acknowledged without being submitted")
}

// handleBodies is T56.
func (p *v1) handleBodies(txs []*wire.Tx) (phase, error) {
	ids := p.batches[0]
	var (
		bodies [v1BodiesPerRequest]*wire.Tx
		copies protocol.Copies
	)
	for _, tx := range txs {
		i := slices.IndexFunc(ids, tx.ID().Is)
		if i < 0 {
			return closed, ErrUnrequestedBody
		}
		tally(&copies, tx, bodies[i] != nil || p.node.pooled(ids[i]) || p.node.bodies[ids[i].Hash()] > 0)
		bodies[i] = tx
	}
	omitted := 0
	for i, id := range ids {
		if bodies[i] == nil {
			omitted++
			p.node.lost(id, p.peer, "the peer omitted the body")
		}
		// The settlement of an id that has left the queue would never be dropped.
		if slices.ContainsFunc(p.queue, id.Is) {
			p.settle(id, bodies[i])
		}
	}
	p.batches = dropFront(p.batches, 1)
	p.countBodies(copies, omitted)
	ready := p.advance()
	if len(ready) == 0 {
		return deciding, nil
	}
	p.submit(ready)
	return submitting, nil
}

func (p *v1) settlement(id wire.ID) int {
	return slices.IndexFunc(p.settled, func(s settlement) bool { return s.id.Is(id) })
}

// settle lets an existing settlement stand (T55, T56).
func (p *v1) settle(id wire.ID, body *wire.Tx) {
	if p.settlement(id) >= 0 {
		return
	}
	p.settled = append(p.settled, settlement{id, body})
	if body != nil {
		p.node.bodies[id.Hash()]++
	}
}

// advance is T57. It returns the bodies of the settled prefix in queue order.
func (p *v1) advance() (bodies []*wire.Tx) {
	done := 0
	for ; done < len(p.queue); done++ {
		id := p.queue[done]
		i := p.settlement(id)
		if i < 0 {
			break
		}
		if s := &p.settled[i]; s.body != nil {
			bodies, s.body = append(bodies, s.body), nil
		}
		if !slices.ContainsFunc(p.queue[done+1:], id.Is) {
			p.settled = slices.Delete(p.settled, i, i+1)
		}
	}
	p.queue = dropFront(p.queue, done)
	p.owed += done
	return bodies
}

// handleVerdicts changes nothing but the count of held bodies (T56).
func (p *v1) handleVerdicts([]error, int) { p.forget(p.submission.Txs) }

func (p *v1) leave() {
	if p.submission != nil {
		p.forget(p.submission.Txs[:len(p.submission.Verdicts)])
		p.discard(p.submission.Txs[len(p.submission.Verdicts):], lostOnClose)
	}
	for _, s := range p.settled {
		if s.body != nil {
			p.discard([]*wire.Tx{s.body}, lostOnClose)
		}
	}
	for _, id := range slices.Concat(p.offered, slices.Concat(p.batches...)) {
		p.node.lost(id, p.peer, lostOnClose)
	}
}

func (p *v1) discard(bodies []*wire.Tx, why string) {
	for _, tx := range bodies {
		p.node.lost(tx.ID(), p.peer, why)
	}
	p.forget(bodies)
}

func (p *v1) forget(bodies []*wire.Tx) {
	for _, tx := range bodies {
		hash := tx.ID().Hash()
		if p.node.bodies[hash]--; p.node.bodies[hash] == 0 {
			delete(p.node.bodies, hash)
		}
	}
}
