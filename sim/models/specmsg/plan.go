package specmsg

import (
	"bytes"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	"github.com/hearsay-sim/hearsay/sim"
)

// plan is one run. Each agent writes only its own entry, and others read that
// only once the run is over.
type plan struct {
	*layout
	relayTiming
	relayActor sim.NodeID
	// noise holds every item's data, each a window that starts one byte further on.
	noise []byte

	executors []*executor     // by chain
	genesis   [][]*sealed     // by chain
	agents    []*collatorSeat // by node
	// positions has each item's place in its stream, or unsent.
	positions []uint64
}

const (
	unsent = ^uint64(0)
	// distinctData is how many consecutive items differ in their data.
	distinctData = 1 << 20
)

// Prepare implements [sim.Model].
func (Model) Prepare(w *sim.World) (sim.Plan, error) {
	l, err := newLayout(w)
	if err != nil {
		return nil, err
	}
	p := &plan{
		layout: l, relayTiming: param.Bind[relayTiming](w.Scenario.Params), relayActor: w.AddActor(0),
		agents: make([]*collatorSeat, len(w.Nodes)), positions: slices.Repeat([]uint64{unsent}, len(w.Items)),
	}
	w.AllowPosts(p.RelayDelay)
	for _, c := range l.chains {
		w.AllowPosts(min(c.BlockDelay, c.HeaderDelay))
	}
	var largest param.Bytes
	for i := range w.Items {
		largest = max(largest, w.Items[i].Size)
	}
	p.noise = make([]byte, min(len(w.Items), distinctData)+int(largest))
	random := w.Random("item data")
	random.Fill(p.noise)
	p.found()
	return p, nil
}

func (p *plan) data(item sim.ItemID) []byte {
	size := p.world.Items[item].Size
	return p.noise[item%distinctData:][:size:size]
}

func (p *plan) streamOf(item sim.ItemID) *stream { return p.streams[p.world.Items[item].Topic] }

// holds says whether a leaf's payload is the item.
func (p *plan) holds(payload []byte, item sim.ItemID) bool {
	if p.streamOf(item).isChannel() {
		decoded, err := chain.DecodePayload(payload)
		return err == nil && decoded.Kind == chain.Data && bytes.Equal(decoded.Data, p.data(item))
	}
	return bytes.Equal(payload, p.data(item))
}

func (*plan) Codec() protocol.Codec { return collator.Codec{} }

func (p *plan) Agent(env sim.Env) sim.Agent {
	switch self := env.Self(); {
	case self == p.relayActor:
		return newRelay(p, env)
	case int(self) >= len(p.agents):
		return p.executors[int(self)-len(p.agents)].begin(env)
	default:
		p.agents[self] = newSeat(p, env)
		return p.agents[self].behave()
	}
}

// Superseded excuses a collator whose chain consumed the item before it had
// fetched it, and one that skipped it on a lossy stream.
func (p *plan) Superseded(item sim.ItemID, node sim.NodeID, _ time.Duration) bool {
	c, position := p.chainOf[node], p.positions[item]
	cursor := p.executors[c.index].cursors[p.streamOf(item)]
	return position < max(p.executors[c.index].consumed[cursor], p.agents[node].reached[cursor])
}

func (p *plan) Carries(m protocol.Message, item sim.ItemID) bool {
	var response specmsg.Response
	switch m := m.(type) {
	case *collator.Answer:
		response = m.Response
	case *collator.Push:
		response = m.Page
	}
	switch r := response.(type) {
	case *specmsg.MessagesResponse:
		return slices.ContainsFunc(r.Payloads, func(payload []byte) bool { return p.holds(payload, item) })
	case *specmsg.EventResponse:
		return p.holds(r.Payload, item)
	}
	return false
}

// actor is an agent that has no node.
type actor struct{ sim.BaseAgent }

func (actor) Start(sim.Boot) protocol.Node { return protocol.Base{} }

func (actor) Publish(sim.ItemID) {}
