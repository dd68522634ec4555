package statement

import (
	"fmt"

	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
	gossip "github.com/hearsay-sim/hearsay/protocol/statement"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// audit checks a full node's invariants, from books of its own rather than the
// node's tables.
type audit struct {
	gossip.Observer
	agent *agent
	keys  *protocol.Interner // not the node's, which reuses keys

	streams  map[protocol.Peer]*auditedStream
	inFlight int
	// suppliers holds the statements accepted from a peer since the last tick, and
	// who has sent them since.
	suppliers map[protocol.Key]*bitset.BitSet
	// A statement that was evicted and admitted again may rightly be sent again.
	admitted, readmitted bitset.BitSet
}

type auditedStream struct {
	eligible bool
	sending  bool
	filter   *affinity.Filter
	sent     bitset.BitSet // since the stream opened, or its latest sync was scheduled
}

func newAudit(a *agent) *audit {
	if keys := a.env.Keys(); keys.Shared() {
		return &audit{agent: a, keys: keys}
	}
	return &audit{agent: a, keys: protocol.NewInterner()}
}

// restart begins a life of the node, and returns the host and observer to give it.
func (a *audit) restart(h protocol.Host, o gossip.Observer) (protocol.Host, gossip.Observer) {
	a.Observer, a.inFlight = o, 0
	a.streams, a.suppliers = map[protocol.Peer]*auditedStream{}, map[protocol.Key]*bitset.BitSet{}
	return auditedHost{h, a}, a
}

type auditedHost struct {
	protocol.Host
	audit *audit
}

func (h auditedHost) Accepted(k protocol.Key, from protocol.Peer) {
	h.Host.Accepted(k, from)
	if !h.Keys().Shared() {
		k = h.audit.keys.Key(protocol.NewID(h.Keys().Hash(k)))
	}
	h.audit.admit(k)
	if from != protocol.NoPeer {
		h.audit.suppliers[k] = new(bitset.BitSet).Set(uint(from))
	}
}

func (a *audit) admit(k protocol.Key) {
	a.readmitted.SetTo(uint(k), a.admitted.Test(uint(k)))
	a.admitted.Set(uint(k))
}

func (a *audit) loaded(statements []*record.Statement) {
	for _, s := range statements {
		a.admit(a.key(s))
	}
}

func (a *audit) key(s *record.Statement) protocol.Key { return a.keys.Key(s.ID()) }

func (a *audit) require(holds bool, p protocol.Peer, broken string) {
	if !holds {
		a.agent.env.Violated(fmt.Errorf("%s, to node %d", broken, a.agent.env.Remote(p)))
	}
}

func (a *audit) Opened(p protocol.Peer, c protocol.Conn) {
	a.streams[p] = &auditedStream{eligible: !wire.Role(c.Remote.Role).Light() || wire.VersionOf(c) == wire.V1}
}

func (a *audit) Heard(p protocol.Peer, statements record.List) {
	for s := range statements.All() {
		if peers := a.suppliers[a.key(s)]; peers != nil {
			peers.Set(uint(p))
		}
	}
}

func (a *audit) SuppliersCleared() { clear(a.suppliers) }

func (a *audit) SyncScheduled(p protocol.Peer) { a.streams[p].sent.ClearAll() }

func (a *audit) FilterActivated(p protocol.Peer, f *affinity.Filter) {
	a.streams[p].filter, a.streams[p].eligible = f, true
}

func (a *audit) SendStarted(p protocol.Peer, b *wire.Batch) {
	stream, config := a.streams[p], a.agent.config
	a.require(!stream.sending, p, "G32: a second chunk is in flight")
	a.require(a.inFlight < int(config.MaxInFlightBytes), p, "G35: a chunk started with the budget spent")
	a.require(b.PayloadLen() <= int(config.MaxNotificationSize), p, "G30: a chunk is larger than a notification")
	a.require(stream.eligible, p, "G19: a chunk went to a light client that has no filter")
	stream.sending = true
	a.inFlight += b.PayloadLen()
	for s := range b.Statements.All() {
		k := a.key(s)
		a.require(a.suppliers[k] == nil || !a.suppliers[k].Test(uint(p)), p, "G29: a statement went back to its supplier")
		a.require(stream.filter == nil || stream.filter.Matches(s.Topics()), p, "G30: a statement went past the filter")
		a.require(!stream.sent.Test(uint(k)) || a.readmitted.Test(uint(k)), p, "G39: a statement went twice within one sync")
		stream.sent.Set(uint(k))
	}
}

func (a *audit) SendEnded(p protocol.Peer, b *wire.Batch, succeeded bool) {
	a.streams[p].sending = false
	a.inFlight -= b.PayloadLen()
	if !succeeded {
		for s := range b.Statements.All() {
			a.streams[p].sent.Clear(uint(a.key(s)))
		}
	}
}
