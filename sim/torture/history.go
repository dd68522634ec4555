package torture

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim"
)

// recordsMax is hundreds of times what a generated scenario usually records.
const recordsMax = 1_000_000

// history is one traced run. It stands in for the model, and so learns the world,
// the plan and the agents as well.
type history struct {
	sim.Model
	world  *sim.World
	plan   sim.Plan
	agents []sim.Agent

	records    int
	deliveries int
	missing    []*Pair
	routes     map[[2]sim.NodeID]*route
	// items holds all that happened to each item at each node, except on the wire.
	items map[place][]sim.Record
	// boots holds when each node came up.
	boots map[sim.NodeID][]time.Duration
}

type place struct {
	item sim.ItemID
	node sim.NodeID
}

// route is one node's side of its connections to another.
type route struct {
	streams  []Stream
	messages []message // those that it sent
	// received is 1 more than the index of the latest message to arrive.
	received int
}

// Stream is a connection as one end saw it. Until is [protocol.Never] if it lasted.
type Stream struct {
	protocol.Conn
	From, Until time.Duration
}

type message struct {
	protocol.Message
	sent, ended time.Duration // ended is protocol.Never while it is under way
	stream      int
	lost        bool
}

func newHistory(m sim.Model) *history {
	return &history{Model: m, routes: map[[2]sim.NodeID]*route{}, items: map[place][]sim.Record{}, boots: map[sim.NodeID][]time.Duration{}}
}

// Prepare implements [sim.Model].
func (h *history) Prepare(w *sim.World) (sim.Plan, error) {
	plan, err := h.Model.Prepare(w)
	h.world, h.plan, h.agents = w, plan, make([]sim.Agent, len(w.Nodes)+w.Actors())
	if carrier, ok := plan.(sim.Carrier); ok {
		return struct {
			sim.Plan
			sim.Carrier
		}{spy{plan, h}, carrier}, err
	}
	return spy{plan, h}, err
}

type spy struct {
	sim.Plan
	history *history
}

func (s spy) Agent(env sim.Env) sim.Agent {
	s.history.agents[env.Self()] = s.Plan.Agent(env)
	return s.history.agents[env.Self()]
}

// options are those of a run on one worker that h is to learn from.
func (h *history) options() []sim.Option {
	return []sim.Option{sim.Workers(1), sim.Invariants(), sim.Trace(sim.Filter{}, h.add), sim.Pairs(h.pair)}
}

func (h *history) pair(item sim.ItemID, node sim.NodeID, took time.Duration) {
	if took == protocol.Never {
		h.missing = append(h.missing, &Pair{h, item, node})
	} else {
		h.deliveries++
	}
}

func (h *history) route(from, to sim.NodeID) *route {
	r := h.routes[[2]sim.NodeID{from, to}]
	if r == nil {
		r = new(route)
		h.routes[[2]sim.NodeID{from, to}] = r
	}
	return r
}

func (h *history) add(r sim.Record) error {
	if h.records++; h.records > recordsMax {
		return failf(Termination, "the nodes had done %d things by %v, and had not gone quiet", recordsMax, r.At)
	}
	switch r.What {
	case sim.CameUp:
		h.boots[r.Node] = append(h.boots[r.Node], r.At)
	case sim.WentDown, sim.Waited:
	case sim.Opened, sim.Closed:
		return h.route(r.Node, r.Peer).connect(r)
	case sim.Sent:
		out := h.route(r.Node, r.Peer)
		out.messages = append(out.messages, message{Message: r.Journey.Message, sent: r.At, ended: protocol.Never, stream: len(out.streams)})
	case sim.Received, sim.Cut:
		return h.route(r.Journey.From, r.Journey.To).end(r, h.world.Graph.MinLatency())
	default:
		h.items[place{r.Item, r.Node}] = append(h.items[place{r.Item, r.Node}], r)
	}
	return nil
}

// last returns the latest stream, or one that ended before the run began.
func (r *route) last() Stream {
	if len(r.streams) == 0 {
		return Stream{From: -1, Until: -1}
	}
	return r.streams[len(r.streams)-1]
}

func (r *route) isOpen() bool { return r.last().Until == protocol.Never }

func (r *route) connect(record sim.Record) error {
	switch {
	case r.isOpen() == (record.What == sim.Opened):
		return failf(Streams, "node %d was told %q of node %d twice running, at %v", record.Node, record.What, record.Peer, record.At)
	case record.What == sim.Opened:
		r.streams = append(r.streams, Stream{record.Conn, record.At, protocol.Never})
	default:
		r.streams[len(r.streams)-1].Until = record.At
	}
	return nil
}

// end holds the link to its contract: a stream delivers each message at most once,
// in order, without gaps, and no sooner than latency allows.
func (r *route) end(record sim.Record, latency time.Duration) error {
	j := record.Journey
	broken := func(what string) error {
		return failf(Streams, "the message that node %d sent to node %d at %v %s, at %v", j.From, j.To, j.Sent, what, record.At)
	}
	i, found := r.underWay(j.Sent, j.Message.Size(), j.Lost)
	if !found {
		return broken("arrived or was lost a second time")
	}
	m := &r.messages[i]
	m.ended, m.lost = record.At, j.Lost
	switch {
	case j.Lost:
		return nil
	case i < r.received:
		return broken("arrived after a later one")
	case i > r.received && r.messages[i-1].stream == m.stream:
		return broken("arrived though the one before it had not")
	case record.At-j.Sent < latency:
		return broken("arrived sooner than the latency allows")
	}
	r.received = i + 1
	return nil
}

// underWay finds a message by its time and size. Of several alike, the first
// arrives first, and a close takes the last of the oldest stream.
func (r *route) underWay(sent time.Duration, size int, lost bool) (index int, found bool) {
	first, _ := slices.BinarySearchFunc(r.messages, sent, func(m message, t time.Duration) int { return cmp.Compare(m.sent, t) })
	for i := first; i < len(r.messages) && r.messages[i].sent == sent; i++ {
		m := &r.messages[i]
		if m.ended == protocol.Never && m.Size() == size && (!found || lost && m.stream == r.messages[index].stream) {
			index, found = i, true
		}
	}
	return index, found
}

// checkSettled finds a stream that has been stuck, or open at one end only, for the
// second half of the drain.
func (h *history) checkSettled() *Failure {
	s := h.world.Scenario
	calm := s.End() - s.Drain/2
	for _, ends := range slices.SortedFunc(maps.Keys(h.routes), func(a, b [2]sim.NodeID) int { return slices.Compare(a[:], b[:]) }) {
		from, to := ends[0], ends[1]
		out, back := h.route(from, to), h.route(to, from)
		switch {
		case !out.isOpen() || out.last().From > calm || !h.world.Group(to).IsHonest():
		case back.last().Until < calm:
			return failf(Streams, "node %d still has its stream to node %d at %v, though that end has long had none", from, to, s.End())
		case out.isStuckSince(calm):
			return failf(Streams, "node %d still waits at %v for what node %d sent it before %v", to, s.End(), from, calm)
		}
	}
	return nil
}

func (r *route) isStuckSince(t time.Duration) bool {
	moved := r.received > 0 && r.messages[r.received-1].ended > t
	return !moved && slices.ContainsFunc(r.messages, func(m message) bool { return m.sent < t && m.ended == protocol.Never })
}
