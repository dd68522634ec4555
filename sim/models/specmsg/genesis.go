package specmsg

import (
	"math"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/sim"
)

// found runs the blocks from before time 0, which are all included and final.
// The first opens and accepts the channels, two more carry the handshake and its
// acknowledgement (M36), and the last sends the preloads.
func (p *plan) found() {
	p.genesis = make([][]*sealed, len(p.chains))
	for _, c := range p.chains {
		e := newExecutor(p, c)
		e.openStreams()
		p.executors = append(p.executors, e)
	}
	p.sealAll()
	for range 2 {
		for _, e := range p.executors {
			e.consumeDirectly()
		}
		p.sealAll()
	}
	for item := sim.ItemID(0); int(item) < len(p.world.Items) && p.world.Items[item].Preload; item++ {
		e := p.executors[p.streamOf(item).sender.index]
		if err := e.send(item); err != nil {
			e.failedPreloads = append(e.failedPreloads, sendFailed{item, err})
		} else {
			e.sentPreloads++
		}
	}
	p.sealAll()
}

func (p *plan) sealAll() {
	for i, e := range p.executors {
		if b := e.seal(0, sim.NoNode); b != nil {
			p.genesis[i] = append(p.genesis[i], b)
			e.state.Finalise(b.Number)
		}
	}
}

// lastGenesis returns a chain's last block before time 0. Any chain that is read
// has one.
func (p *plan) lastGenesis(c *parachain) *sealed {
	blocks := p.genesis[c.index]
	return blocks[len(blocks)-1]
}

func newExecutor(p *plan, c *parachain) *executor {
	config := param.Bind[chain.Config](c.group.Params)
	return &executor{
		plan: p, chain: c, state: chain.New(c.id, config), window: int64(config.RelayWindow), lastSlot: -1,
		senders: make([]*chain.Sender, len(c.writes)), logs: make([][]leaf, len(c.writes)),
		cursors: map[*stream]int{}, consumed: make([]uint64, len(c.reads)),
	}
}

// openStreams goes through the streams read in order, so that each gets its index
// in reads as its cursor.
func (e *executor) openStreams() {
	const version = 1
	for _, s := range e.chain.writes {
		// A stream that was never written cannot be served (M32), so its readers
		// would fail every round until its first item.
		if kind := s.id.Kind(); kind == specmsg.Broadcast || kind == specmsg.Private {
			must(e.state.Emit(s.id, nil))
		}
	}
	for cursor, s := range e.chain.reads {
		switch e.cursors[s] = cursor; s.id.Kind() {
		case specmsg.Channel:
			e.receivers = append(e.receivers, must(e.state.Accept(s.sender.id, s.id, version)))
		case specmsg.Ack:
			channel := e.chain.written[s.id.Counterpart(s.sender.id)]
			e.senders[channel.index] = must(e.state.Open(channel.id, version))
		default:
			must(0, e.state.Subscribe(s.sender.id, s.id))
		}
	}
}

// consumeDirectly takes all that is new from every source, without a network.
func (e *executor) consumeDirectly() {
	for cursor, s := range e.chain.reads {
		var server specmsg.Server
		streams := e.plan.lastGenesis(s.sender).Streams
		server.Retain(streams)
		request := &specmsg.MessagesRequest{Stream: s.id, Start: e.consumed[cursor], Under: streams.Root(), MaxBytes: math.MaxUint32}
		page := must(server.Serve(request)).(*specmsg.MessagesResponse)
		e.state.Consume(chain.Run{Cursor: cursor, Start: specmsg.Frontier{Count: page.Base}, Payloads: page.Payloads, Lift: page.Lift})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("specmsg: the layout holds a stream that its chain refuses: " + err.Error())
	}
	return value
}
