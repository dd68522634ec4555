package statement

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	gossip "github.com/hearsay-sim/hearsay/protocol/statement"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// operator keeps what a full node has beyond one life: its store, and the events
// in force.
type operator struct {
	*agent
	node     *gossip.Node
	store    *store.Store
	audit    *audit // nil unless invariants are checked
	bans     banWatch
	syncing  int
	faults   int
	preloads []preload
}

// preload is where the statements of one source lie in a node's journal.
type preload struct {
	first sim.ItemID
	span  gossip.Span
}

func newOperator(a *agent) *operator {
	o := &operator{agent: a, bans: banWatch{agent: a, caught: map[protocol.Peer]bool{}}}
	if a.env.Checking() {
		o.audit = newAudit(a)
	}
	return o
}

func (o *operator) start(host protocol.Host, b sim.Boot) gossiper {
	var observer gossip.Observer = &o.bans
	if o.audit != nil {
		host, observer = o.audit.restart(host, observer)
	}
	if b != sim.WarmBoot {
		o.store = store.Open(o.catalog())
	}
	o.node = gossip.NewNode(host, o.config, o.store, observer)
	if b == sim.FirstBoot {
		o.load()
	}
	o.applyEvents()
	if len(o.preloads) > 0 {
		return resumer{o.node, o}
	}
	return o.node
}

// catalog is for a new store. A node that has its own keys reuses them, so it must
// not find what a wiped store had filed under them.
func (o *operator) catalog() *store.Catalog {
	if o.env.Keys().Shared() {
		return o.plan.catalog
	}
	return store.NewCatalog(0)
}

// load gives the node its preloads. Those of a source are consecutive items.
func (o *operator) load() {
	w := o.plan.world
	for items := w.Preloads(o.env.Self()); len(items) > 0; {
		first := items[0]
		statements := o.plan.statements[first:][:w.Scenario.Sources[w.Items[first].Source].Count]
		o.preloads = append(o.preloads, preload{first, o.node.Load(statements)})
		if o.audit != nil {
			o.audit.loaded(statements)
		}
		items = items[len(statements):]
	}
}

func (o *operator) event(kind scenarios.EventKind, active bool) {
	count := &o.syncing
	if kind == storeFault {
		count = &o.faults
	}
	if active {
		*count++
	} else {
		*count--
	}
	if o.running != nil {
		o.applyEvents()
	}
}

func (o *operator) applyEvents() {
	o.store.SetFaulty(o.faults > 0)
	o.node.SetMajorSync(o.syncing > 0)
}

// resumer spares a stream that was open before time 0 the preloads that both its
// ends hold.
type resumer struct {
	*gossip.Node
	operator *operator
}

func (r resumer) Opened(p protocol.Peer, c protocol.Conn) {
	var shared []gossip.Span
	theirs := r.operator.plan.world.Preloads(r.operator.env.Remote(p))
	for _, ours := range r.operator.preloads {
		if _, held := slices.BinarySearch(theirs, ours.first); held && c.Age > 0 {
			shared = append(shared, ours.span)
		}
	}
	r.Resumed(p, c, shared)
}
