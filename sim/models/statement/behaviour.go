package statement

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
	"github.com/hearsay-sim/hearsay/scenarios"
)

// The behaviours. All but the first two are attacks: the node follows the
// protocol, and also sends each peer something else until the workload ends.
const (
	stall        = "stall"
	silent       = "silent"
	flood        = "flood"
	forge        = "forge"
	replay       = "replay"
	garbage      = "garbage"
	affinitySpam = "affinity_spam"
)

var (
	junkSize     = param.NewConstant("size", param.UnitBytes, "0B", "0B..1MB", "Data bytes in each statement.")
	junkDistinct = param.NewConstant("distinct", param.UnitCount, "10000", "1..10000000", "Different statements that it cycles through.")

	behaviours = []scenarios.Variant{
		{Name: stall, Meaning: "Never reads from its streams."},
		{Name: silent, Meaning: "Reads everything, and sends no statement."},
		{Name: flood, Meaning: "Sends valid statements of its own, on a topic that nobody wants.",
			Settings: param.NewSet(rateSetting("100000/s", "Statements"), junkSize, junkDistinct)},
		{Name: forge, Meaning: "Sends statements whose signatures are wrong.",
			Settings: param.NewSet(rateSetting("5000/s", "Statements"), junkSize, junkDistinct)},
		{Name: replay, Meaning: "Sends the statements that it received last, again and again.",
			Settings: param.NewSet(rateSetting("1000/s", "Statements"), junkDistinct)},
		{Name: garbage, Meaning: "Sends notifications that do not decode.",
			Settings: param.NewSet(rateSetting("5000/s", "Notifications"), param.NewConstant("size", param.UnitBytes, "64B", "1B..1MiB", "Bytes in each."))},
		{Name: affinitySpam, Meaning: "Sends filters that match everything, each of which asks for the whole store.",
			Settings: param.NewSet(rateSetting("10/s", "Filters"))},
	}
)

func rateSetting(initial, what string) param.Constant {
	return param.NewConstant("rate", param.UnitRate, initial, "0.001/s..1000000/s", what+" sent to each peer, as far as the link allows.")
}

// silencer is the host of a silent node.
type silencer struct{ protocol.Host }

func (s silencer) Send(p protocol.Peer, m protocol.Message) {
	b, isBatch := m.(*wire.Batch)
	if !isBatch {
		s.Host.Send(p, m)
	} else if s.Tracing() {
		for withheld := range b.Statements.All() {
			s.Lost(s.Keys().Key(withheld.ID()), p, "a silent node withheld it")
		}
	}
}

// attack is what the nodes of a group send.
type attack struct {
	name     string
	rate     param.Rate
	distinct int
	junk     []*record.Statement // for flood and forge
	message  wire.Notification   // for garbage and affinity spam
}

func (p *plan) prepareAttack(g *scenarios.Group) *attack {
	settings := g.Behaviour.Settings
	a := &attack{name: g.Behaviour.Name, rate: param.Rate(settings["rate"].Int), distinct: int(settings["distinct"].Int)}
	size := int(settings["size"].Int)
	switch a.name {
	case flood, forge:
		p.draftJunk(a, size)
	case garbage:
		a.message = &wire.Malformed{Payload: bytes.Repeat([]byte{math.MaxUint8}, min(size, p.codec.Limit)), Err: errors.New("garbage")}
	case affinitySpam:
		a.message = &wire.Affinity{Filter: affinity.MatchAll()}
	case replay:
	default:
		return nil
	}
	return a
}

func (p *plan) draftJunk(a *attack, size int) {
	first := p.world.SpareKeys(a.distinct)
	draft := record.Draft{Author: p.newAuthor("attacker", int(first)), Topics: p.topics[p.spareTopic():], DataLen: size, Forged: a.name == forge}
	for k := first; k < first+protocol.Key(a.distinct); k++ {
		draft.Expiry = neverExpires<<32 | uint64(k)
		s := draft.Statement(func(hash func() protocol.Hash) *protocol.ID { return protocol.SharedID(k, hash) })
		p.catalog.Add(k, s)
		a.junk = append(a.junk, s)
	}
}

const (
	volleyPeriod = 100 * time.Millisecond
	// backlog is how much an attacker lets pile up unsent for a peer.
	backlog = 1 << 20
)

// attacker wraps a node, to learn its streams and what it receives.
type attacker struct {
	protocol.Node
	*attack
	agent   *agent
	targets []target
	owed    param.Rate // the fraction of a shot left over from the last volley
	stock   []*record.Statement
	next    int // counts statements sent
	stored  int // counts statements kept for replay
}

type target struct {
	peer    protocol.Peer
	version wire.Version
}

func newAttacker(a *agent, attack *attack) *attacker {
	random := a.plan.world.Random("attack phase", uint64(a.env.Self()))
	a.env.Post(a.env.Self(), time.Duration(random.Below(uint64(volleyPeriod))), nextVolley{})
	return &attacker{attack: attack, agent: a, stock: attack.junk}
}

func (a *attacker) wrap(n protocol.Node) protocol.Node {
	a.Node, a.targets = n, nil
	return a
}

func (a *attacker) Opened(p protocol.Peer, c protocol.Conn) {
	a.targets = append(a.targets, target{p, wire.VersionOf(c)})
	a.Node.Opened(p, c)
}

func (a *attacker) Closed(p protocol.Peer) {
	a.targets = slices.DeleteFunc(a.targets, func(t target) bool { return t.peer == p })
	a.Node.Closed(p)
}

func (a *attacker) Received(p protocol.Peer, m protocol.Message) {
	if b, ok := m.(*wire.Batch); ok && a.name == replay {
		for s := range b.Statements.All() {
			if len(a.stock) < a.distinct {
				a.stock = append(a.stock, s)
			}
			a.stock[a.stored%a.distinct] = s
			a.stored++
		}
	}
	a.Node.Received(p, m)
}

// volley sends every peer what has come due.
func (a *attacker) volley() {
	env := a.agent.env
	if env.Now() >= a.agent.plan.world.Scenario.Duration {
		return
	}
	env.Post(env.Self(), volleyPeriod, nextVolley{})
	a.owed += a.rate / param.Rate(time.Second/volleyPeriod)
	shots := int(a.owed / param.PerSecond)
	a.owed %= param.PerSecond
	for _, t := range a.targets {
		if a.name != affinitySpam || t.version == wire.V2 {
			a.fire(t, shots)
		}
	}
	a.next += shots
}

func (a *attacker) fire(t target, shots int) {
	for sent := 0; sent < shots && a.agent.env.Unsent(t.peer) < backlog; {
		m, count := a.message, 1
		if m == nil {
			b := a.batch(t.version, a.next+sent, shots-sent)
			m, count = b, b.Statements.Len()
		}
		if count == 0 {
			return
		}
		a.agent.env.Send(t.peer, m)
		sent += count
	}
}

// batch takes as many of the stock as fit, in a cycle from the given place.
func (a *attacker) batch(v wire.Version, from, most int) *wire.Batch {
	var statements []*record.Statement
	for room := wire.Room(v, int(a.agent.config.MaxNotificationSize)); len(statements) < most && len(a.stock) > 0; {
		s := a.stock[(from+len(statements))%len(a.stock)]
		if room -= s.Size(); room < 0 {
			break
		}
		statements = append(statements, s)
	}
	return wire.NewBatch(v, statements)
}
