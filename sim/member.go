package sim

import (
	"math/bits"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Machine is what a member runs on: a host that can be switched on and off.
type Machine interface {
	Env
	// PowerOn starts the node that start returns, and connects it.
	PowerOn(start func() protocol.Node)
	// PowerOff drops the node's timers, work and streams, the last silently if
	// it has crashed.
	PowerOff(crashed bool)
	// SetMessageTime sets what each received message costs to process.
	SetMessageTime(d time.Duration)
}

// Member is a node or an actor as the scenario sees it: its agent, its script
// and its accounts. It is the part of an [Env] that no clock or network shapes,
// so a [Machine] embeds it.
type Member struct {
	stage *Stage
	chain uint64
	stats.Probe
	keys   *protocol.Interner
	id     NodeID
	booted bool
	failed bool
	agent  Agent
	script []cue
	upset  *upset
}

// upset is what events are doing to a node. Most nodes never need one.
type upset struct {
	stalls  int
	changes []uint32 // the events in force, oldest first
	waiting []ItemID // published while it was down
}

// Begin makes m the given member at time 0, reporting to a tally, and boots it
// if it is up.
func (m *Member) Begin(s *Stage, id NodeID, on Machine, t *stats.Tally) {
	w := s.World
	*m = Member{stage: s, id: id, keys: s.shared, script: s.scripts[id]}
	if s.options.wire {
		m.keys = protocol.NewInterner()
	}
	var interest Interest
	if m.isNode() && w.Group(id).IsHonest() {
		interest = w.Nodes[id].Interest
	}
	m.Probe = s.Recorder.Probe(w.GroupIndex(id), interest)
	m.Use(t)
	sortCues(m.script)
	m.agent = s.newAgent(on)
	if !m.isNode() {
		return
	}
	m.markHeld()
	on.SetMessageTime(time.Duration(w.Group(id).Params[scenarios.MessageTime].Int))
	if w.IsUp(id, 0) {
		m.boot(on, false)
	}
}

func (m *Member) isNode() bool { return int(m.id) < len(m.stage.World.Nodes) }

func (m *Member) markHeld() {
	for _, item := range m.stage.World.Preloads(m.id) {
		m.StartsWith(item)
	}
	for _, c := range m.script {
		if c.kind == cuePublish {
			m.StartsWith(ItemID(c.index))
		}
	}
}

// Agent returns the member's agent.
func (m *Member) Agent() Agent { return m.agent }

// NextCue returns when the script next does something, or [protocol.Never].
func (m *Member) NextCue() time.Duration {
	if len(m.script) == 0 {
		return protocol.Never
	}
	return m.script[0].at
}

// PlayCue does the next thing in the script.
func (m *Member) PlayCue(on Machine) {
	c := m.script[0]
	m.script = m.script[1:]
	switch c.kind {
	case cueCrash, cueLeave:
		m.agent.Stop()
		on.PowerOff(c.kind == cueCrash)
		m.WentDown()
		m.record(WentDown, NoItem, protocol.NoPeer, "", 0)
	case cueBoot:
		m.boot(on, c.index == 1)
	case cueEventBegins, cueEventEnds:
		m.playEvent(on, c.index, c.kind == cueEventBegins)
	case cuePublish:
		if m.IsUp() {
			m.publish(ItemID(c.index))
		} else {
			m.upsetting().waiting = append(m.upsetting().waiting, ItemID(c.index))
		}
	}
}

func (m *Member) publish(item ItemID) {
	m.record(Published, item, protocol.NoPeer, "", 0)
	m.agent.Publish(item)
}

func (m *Member) upsetting() *upset {
	if m.upset == nil {
		m.upset = new(upset)
	}
	return m.upset
}

func (m *Member) boot(on Machine, wiped bool) {
	b := WarmBoot
	if !m.booted {
		b = FirstBoot
	} else if wiped {
		b = ColdBoot
	}
	m.booted = true
	m.CameUp()
	m.record(CameUp, NoItem, protocol.NoPeer, "", 0)
	on.PowerOn(func() protocol.Node { return m.agent.Start(b) })
	if u := m.upset; u != nil {
		if u.stalls > 0 {
			on.Stall(true)
		}
		for _, item := range u.waiting {
			m.publish(item)
		}
		u.waiting = nil
	}
}

func (m *Member) playEvent(on Machine, index uint32, begins bool) {
	events, u := m.stage.World.Scenario.Events, m.upsetting()
	switch e := &events[index]; e.Kind {
	case scenarios.Stall:
		if begins {
			u.stalls++
		} else {
			u.stalls--
		}
		if m.IsUp() {
			on.Stall(u.stalls > 0)
		}
	case scenarios.Change:
		if u.changes = slices.DeleteFunc(u.changes, func(i uint32) bool { return i == index }); begins {
			u.changes = append(u.changes, index)
		}
		m.applyChanges(on)
	default:
		m.agent.Event(e, begins)
	}
}

func (m *Member) applyChanges(on Machine) {
	w := m.stage.World
	params, onlyOurs := w.Group(m.id).Params, true
	for _, i := range m.upset.changes {
		params = params.With(w.Scenario.Events[i].Params)
	}
	for _, e := range w.Scenario.Events {
		_, ours := e.Params[scenarios.MessageTime]
		onlyOurs = onlyOurs && (len(e.Params) == 0 || len(e.Params) == 1 && ours)
	}
	on.SetMessageTime(time.Duration(params[scenarios.MessageTime].Int))
	if onlyOurs {
		return // an agent that cannot be configured need not be asked
	}
	if err := m.agent.Configure(params); err != nil {
		m.fail(&Failure{Err: err})
	}
}

// CheckInvariants has the agent check its node, if the run asks for that.
func (m *Member) CheckInvariants() {
	if m.Checking() && !m.failed {
		if err := m.agent.Check(); err != nil {
			m.Violated(err)
		}
	}
}

// Settle closes the member's accounts, once every agent has finished.
func (m *Member) Settle() {
	var missing func(ItemID)
	if pairs := m.stage.options.pairs; pairs != nil {
		missing = func(item ItemID) { pairs(item, m.id, protocol.Never) }
	}
	m.Finish(func(item ItemID, upSince time.Duration) bool { return m.stage.Plan.Superseded(item, m.id, upSince) }, missing)
}

// Self implements [Env].
func (m *Member) Self() NodeID { return m.id }

// Checking implements [Env].
func (m *Member) Checking() bool { return m.stage.options.invariants }

// Keys implements [protocol.Host].
func (m *Member) Keys() *protocol.Interner { return m.keys }

// Epoch implements [protocol.Host].
func (m *Member) Epoch() time.Time {
	if !m.isNode() {
		return Epoch()
	}
	return Epoch().Add(m.stage.World.Graph.Nodes[m.id].Skew)
}

// Epoch returns what a wall clock without skew reads at time 0 of every run.
func Epoch() time.Time { return time.Unix(1_800_000_000, 0).UTC() }

// Item implements [Env].
func (m *Member) Item(k protocol.Key) (ItemID, bool) {
	s := m.stage
	if s.options.wire {
		item, ok := s.itemOfHash[m.keys.Hash(k)]
		return item, ok
	}
	if int(k) >= len(s.itemOfKey) {
		return 0, false
	}
	return s.itemOfKey[k], true
}

// Accepted implements [protocol.Monitor].
func (m *Member) Accepted(k protocol.Key, from protocol.Peer) {
	if item, ok := m.Item(k); ok {
		m.ItemAccepted(item, from)
	}
}

// ItemAccepted implements [Env].
func (m *Member) ItemAccepted(item ItemID, from protocol.Peer) {
	took, delivered := m.Deliver(item)
	if !delivered {
		m.record(Accepted, item, from, "", 0)
		return
	}
	m.witness(sawDelivery, uint32(item), 0)
	if o := &m.stage.options; o.pairs != nil {
		o.pairs(item, m.id, took)
	}
	if m.Tracing() {
		m.record(Delivered, item, from, "", took)
	}
}

// sight is a kind of thing that the fingerprint covers.
type sight uint64

const (
	sawMessage sight = iota
	sawDelivery
	sawOpen
	sawClose
)

// witness adds something observable, and its time, to the node's chain.
func (m *Member) witness(what sight, subject uint32, size int) {
	const a, b = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9
	fact := (uint64(subject)<<32|uint64(size))*b + uint64(m.Now())<<2 + uint64(what)
	m.chain = bits.RotateLeft64((m.chain^fact)*a, 29) + 1
}
