// Package statement is Polkadot's statement gossip: nodes flood small signed
// records to their neighbours once a second, and replay their whole store to
// each new neighbour. Nothing is requested or acknowledged.
//
// A [Node] is a full node and a [Client] is a light one. Comments cite the
// numbered rules of the specification, G1 to G69.
package statement

import (
	"cmp"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/peerstore"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

var defaultRate = param.Defaults[Config]().StatementsPerSecond

// Node is a full node (G14). Like those of [protocol.Node], its methods are
// events: call them one at a time, and not from within a call to the host.
type Node struct {
	host     protocol.Host
	config   *Config
	keys     *protocol.Interner
	store    *store.Store
	catalog  *store.Catalog
	observer Observer
	tracing  bool
	wall     wallClock

	quota, filterQuota                  peerstore.Quota
	decay                               peerstore.Clock
	tick, sweep, purge, burst, affinity periodic

	peers      []*peer // by number; nil unless open
	contacts   []contact
	open       [2]int64 // full and light peers
	unfiltered bitset.BitSet
	audience   audience
	waiting    fifo.Queue[*peer] // with a waiting filter
	interest   interest

	ledger      ledger
	outstanding int
	idleJobs    []*validation

	spareBoxes  [][]protocol.Key
	parked      fifo.Queue[protocol.Peer]
	inFlight    [kinds]int64
	results     fifo.Queue[*peer]
	deadlines   fifo.Queue[deadline]
	syncQueue   fifo.Queue[*peer]
	activeSyncs int64

	backoffs fifo.Queue[deadline]
	bans     []ban
	pause    pause
	retired  bitset.BitSet // keys to release once no table mentions them
}

// NewNode starts a node on a store, which may come from an earlier life. The
// observer may be nil.
func NewNode(h protocol.Host, c *Config, s *store.Store, o Observer) *Node {
	n := &Node{
		host: h, keys: h.Keys(), store: s, catalog: s.Catalog(), observer: o,
		tracing:  h.Tracing(),
		wall:     wallClock{time.Duration(h.Epoch().UnixNano())},
		tick:     newPeriodic(h, tickTimer, c.PropagateTimeout),
		burst:    newPeriodic(h, burstTimer, c.SyncBurstInterval),
		affinity: newPeriodic(h, affinityTimer, c.AffinityInterval),
		sweep:    newPeriodic(h, sweepTimer, c.EnforceLimitsPeriod),
		purge:    newPeriodic(h, purgeTimer, c.MaintenancePeriod),
		decay:    peerstore.Clock{Phase: time.Duration(h.Random() % uint64(peerstore.DecayPeriod))},
		interest: interest{host: h},
		ledger:   newLedger(s.Catalog().Len()),
		pause:    pause{recovering: protocol.NoPeer},
	}
	if n.observer == nil {
		n.observer = Unobserved{}
	}
	s.Restart(h)
	if !n.keys.Shared() {
		s.OnForget(n.retire)
	}
	n.Configure(c)
	return n
}

// Configure replaces the constants. A wait that has begun keeps its length.
func (n *Node) Configure(c *Config) {
	for id := range n.contacts {
		n.Reputation(protocol.Peer(id)) // The decay so far was at the old pace.
	}
	n.config, n.interest.config, n.decay.Divisor = c, c, int32(c.DecayDivisor)
	rate := cmp.Or(c.StatementsPerSecond, defaultRate)
	n.quota = peerstore.PerSecond(rate, rate*c.BurstCoefficient)
	n.filterQuota = peerstore.PerSecond(c.FiltersPerSecond, c.FilterBurst)
	n.tick.setPeriod(n.host, c.PropagateTimeout)
	n.burst.setPeriod(n.host, c.SyncBurstInterval)
	n.affinity.setPeriod(n.host, c.AffinityInterval)
	n.sweep.setPeriod(n.host, c.EnforceLimitsPeriod)
	n.purge.setPeriod(n.host, c.MaintenancePeriod)
	n.host.SetWorkers(max(1, c.ValidationWorkers))
	n.store.Configure(&c.Config)
	n.storeChanged()
	n.armBurst()
}

// Submit offers the store a local statement, which waits for the tick (G28).
func (n *Node) Submit(s *record.Statement) store.Outcome {
	k, outcome := n.submitLocal(s, n.seconds())
	if outcome == store.New {
		n.host.Accepted(k, protocol.NoPeer)
		n.tick.arm(n.host)
		n.storeChanged()
	}
	return outcome
}

func (n *Node) submitLocal(s *record.Statement, now int64) (protocol.Key, store.Outcome) {
	before := n.keys.Len()
	k := n.keys.Key(s.ID())
	outcome := n.store.Submit(k, s, store.Local, now)
	if outcome == store.New || outcome == store.Known {
		return k, outcome
	}
	if n.tracing {
		n.host.Lost(k, protocol.NoPeer, refusal(outcome))
	}
	if n.keys.Len() > before { // No table has had the chance to mention it.
		n.keys.Release(k)
	}
	return k, outcome
}

// Load fills the store as if before a restart, so that the statements travel
// only by initial sync (G55). It returns their place in the journal. Call it
// before any other event.
func (n *Node) Load(statements []*record.Statement) Span {
	span, now := Span{From: n.store.Watermark()}, n.seconds()
	for _, s := range statements {
		n.submitLocal(s, now)
	}
	n.store.TakeRecent()
	n.storeChanged()
	span.To = n.store.Watermark()
	return span
}

// Subscribe asks peers for the given topics only. Upstream's full nodes never do
// (G51), but the protocol allows it (G49).
func (n *Node) Subscribe(topics []record.Topic) { n.interest.subscribe(topics) }

// Fired implements [protocol.Node].
func (n *Node) Fired(t protocol.Timer) {
	n.expireSends() // G15: a send that times out at this instant goes first.
	switch t {
	case tickTimer:
		n.tick.fired()
		n.onTick()
	case burstTimer:
		n.burst.fired()
		n.onBurst()
	case affinityTimer:
		n.affinity.fired()
		n.activateFilters()
	case recoveryTimer:
		n.endRecovery()
	case backoffTimer:
		n.endBackoffs()
	case banTimer:
		n.liftBans()
	case sweepTimer:
		n.sweep.fired()
		n.store.Sweep(n.seconds())
		n.storeChanged()
	case purgeTimer:
		n.purge.fired()
		n.store.Purge(n.seconds())
		n.storeChanged()
	case filterTimer:
		n.interest.advertise()
	}
	n.settle()
	if t != burstTimer { // Bursts are too frequent, and retire nothing.
		n.release()
	}
}

// storeChanged reports the store's size, and schedules its housekeeping.
func (n *Node) storeChanged() {
	n.store.Report()
	n.armHousekeeping()
}

func (n *Node) armHousekeeping() {
	n.sweep.armFrom(n.host, n.wall.when(n.store.SweepDue()))
	n.purge.armFrom(n.host, n.wall.when(n.store.PurgeDue()))
}

func (n *Node) seconds() int64 { return n.wall.seconds(n.host.Now()) }

func refusal(o store.Outcome) string { return "the store refused it: " + o.String() }

// lost traces the end of a copy of each statement.
func lost(h protocol.Host, statements record.List, p protocol.Peer, why string) {
	if h.Tracing() {
		for s := range statements.All() {
			withKey(h.Keys(), s, func(k protocol.Key) { h.Lost(k, p, why) })
		}
	}
}

// waited traces the end of a stage for each statement of a batch.
func (n *Node) waited(b *wire.Batch, p protocol.Peer, stage protocol.Stage) {
	if n.tracing {
		for s := range b.Statements.All() {
			withKey(n.keys, s, func(k protocol.Key) { n.host.Waited(k, p, stage) })
		}
	}
}
