package statement

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// activeFilter is a peer's filter, with its verdict on each class of statement.
type activeFilter struct {
	*affinity.Filter
	matches bitset.BitSet
}

// audience finds the peers whose active filters match a class of statement.
type audience struct {
	members []*peer
	byClass [][]*peer // every filter has been tested against every class here
	offered bitset.BitSet
}

// learn tests the filters against the classes that have appeared since last time.
func (a *audience) learn(c *store.Catalog) {
	known := len(a.byClass)
	if len(a.members) == 0 || known == len(c.Classes()) {
		return
	}
	a.byClass = append(a.byClass, make([][]*peer, len(c.Classes())-known)...)
	for _, p := range a.members {
		a.test(p, c, known)
	}
}

// unlearn follows a renumbering of the classes.
func (a *audience) unlearn() {
	a.byClass = nil
	for _, p := range a.members {
		p.filter.matches.ClearAll()
	}
}

func (a *audience) test(p *peer, c *store.Catalog, from int) {
	for _, i := range slices.Backward(p.filter.Select(c.Classes()[from:len(a.byClass)])) {
		p.filter.matches.Set(uint(from + i))
		a.byClass[from+i] = append(a.byClass[from+i], p)
	}
}

func (a *audience) join(p *peer, f *affinity.Filter, c *store.Catalog) {
	p.filter = &activeFilter{Filter: f}
	a.members = append(a.members, p)
	a.test(p, c, 0)
}

func (a *audience) leave(p *peer) {
	if p.filter == nil {
		return
	}
	for class := range p.filter.matches.EachSet() {
		a.byClass[class] = without(a.byClass[class], p)
	}
	a.members, p.filter = without(a.members, p), nil
}

// without removes p from a list whose order does not matter.
func without(peers []*peer, p *peer) []*peer {
	last := len(peers) - 1
	peers[slices.Index(peers, p)] = peers[last]
	return slices.Delete(peers, last, last+1)
}

// queueByTopic is G29 for the peers that have a filter. It returns those that it
// queued something for, in a set that the caller may use until the next call.
func (n *Node) queueByTopic(start store.Seq, recent []protocol.Key) *bitset.BitSet {
	a := &n.audience
	a.offered.ClearAll()
	if len(a.members) == 0 {
		return &a.offered
	}
	a.learn(n.catalog)
	if len(recent) > len(a.members)/8 {
		n.prefetchAudience(recent)
	}
	for i, k := range recent {
		if k == store.Gap {
			continue
		}
		for _, p := range a.byClass[n.catalog.Class(k)] {
			if start+store.Seq(i) >= p.floor && n.ledger.supplied(k, p.sender) == 0 {
				n.lendOutbox(p)
				p.outbox.Push(k)
				a.offered.Set(uint(p.id))
			}
		}
	}
	return &a.offered
}

// receiveFilter is G48.
func (n *Node) receiveFilter(p *peer, m *wire.Affinity) {
	limiter, quota, now := &p.limiter, n.quota, n.host.Now()
	if n.config.FilterLimiter {
		limiter, quota = &p.filterLimiter, n.filterQuota
	}
	if !limiter.Allow(1, quota, now) {
		n.host.Count(filtersRefused, 1)
		n.report(p.id, -n.config.CostBadMessage, now)
		return
	}
	if p.waitingFilter == nil {
		n.waiting.Push(p)
		n.affinity.arm(n.host)
	}
	p.waitingFilter = m.Filter
}

// activateFilters is G49.
func (n *Node) activateFilters() {
	for range n.waiting.Len() {
		switch p := n.waiting.Pop(); {
		case p.closed:
		case p.sync != nil:
			n.waiting.Push(p)
			n.affinity.arm(n.host)
		default:
			n.activate(p)
		}
	}
}

func (n *Node) activate(p *peer) {
	n.unfiltered.Clear(uint(p.id))
	n.audience.leave(p)
	n.audience.join(p, p.waitingFilter, n.catalog)
	n.observer.FilterActivated(p.id, p.waitingFilter)
	p.waitingFilter = nil
	n.host.Count(filtersTaken, 1)
	n.scheduleSync(p, nil)
}
