package sim

import (
	"fmt"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// The kinds of event, in the order in which simultaneous ones are handled (G15).
// The link's kinds lie between kindRedial and kindTimer.
const (
	kindBegin engine.Kind = iota
	kindCue
	kindFirstTimer
	kindWork
	kindPosted
	kindProcessed
	kindRedial

	kindTimer engine.Kind = 32 // plus the timer's number, up to protocol.OrderedTimers
)

// host is the virtual [Machine] of one node or actor.
type host struct {
	// What every reception touches fills the first cache line, which ends inside
	// the member's probe.
	node   protocol.Node
	port   *link.Port // nil for an actor
	worker *engine.Worker
	Member
	run         *run
	random      rng.Stream
	seq         uint32 // orders this host's simultaneous events
	life        uint16 // counts crashes, so that stale events can be told
	inbound     int32
	peers       []peer
	timers      []timer
	work        *workQueue
	messageTime time.Duration
	processing  time.Duration // when the last message received will have been processed
	_           [16]byte      // starts each host on a cache line
}

// enter readies the host to run on a worker.
func (h *host) enter(w *engine.Worker, t *stats.Tally) {
	if h.worker != w {
		h.worker = w
		h.Use(t)
	}
}

// catchUp follows the worker's clock, which the link may have advanced.
func (h *host) catchUp() { h.Tally().SetTime(h.worker.Now()) }

// handle takes every event that is not the link's.
func (h *host) handle(ev *engine.Event) {
	switch {
	case ev.Kind == kindBegin:
		h.random = h.run.nodeRandom.Fork(uint64(ev.Node))
		h.Begin(h.run.stage, ev.Node, h, h.Tally())
		h.awaitCue()
	case ev.Kind == kindCue:
		h.PlayCue(h)
		h.awaitCue()
	case ev.Kind == kindPosted:
		h.agent.Posted(NodeID(ev.Source), ev.Message.(envelope).note)
	case ev.Kind == kindProcessed:
		h.onProcessed(ev)
	case ev.Epoch != h.life:
	case ev.Kind == kindWork:
		h.onWork(ev)
	case ev.Kind == kindRedial:
		h.onRedial(protocol.Peer(ev.Source), uint8(ev.A))
	default:
		h.onTimer(ev)
	}
}

// schedule adds an event that this host originates.
func (h *host) schedule(to NodeID, at time.Duration, kind engine.Kind, source uint32) *engine.Event {
	ev := h.worker.Schedule(to, at, kind)
	h.seq++
	ev.Source, ev.Seq, ev.Epoch = source, h.seq, h.life
	return ev
}

func (h *host) awaitCue() {
	if at := h.NextCue(); at != protocol.Never {
		h.schedule(h.id, at, kindCue, 0)
	}
}

// PowerOn implements [Machine].
func (h *host) PowerOn(start func() protocol.Node) {
	h.port.Start(h.worker)
	h.node = start()
	h.connect()
}

// PowerOff implements [Machine].
func (h *host) PowerOff(crashed bool) {
	for p := range protocol.Peer(len(h.peers)) {
		if !crashed {
			h.port.Close(h.worker, p)
		}
		h.forget(p)
		h.peers[p].attempts = 0
	}
	h.port.Crash(h.worker)
	h.port.Stall(h.worker, false)
	h.life++
	h.node, h.timers, h.work, h.processing = nil, nil, nil, 0
}

// Random implements [protocol.Host].
func (h *host) Random() uint64 { return h.random.Uint64() }

// Remote implements [Env].
func (h *host) Remote(p protocol.Peer) NodeID { return h.port.Remote(p) }

// Stall implements [Env].
func (h *host) Stall(stalled bool) { h.port.Stall(h.worker, stalled) }

// envelope lets a note travel in an event.
type envelope struct{ note Note }

func (envelope) Size() int { return 0 }

// Post implements [Env].
func (h *host) Post(to NodeID, delay time.Duration, n Note) {
	if delay < 0 || to != h.id && delay < h.stage.World.postTime {
		panic(fmt.Sprintf("sim: a post with a delay of %v is quicker than World.AllowPosts allows", delay))
	}
	if delay <= h.run.end-h.Now() {
		h.schedule(to, h.Now()+delay, kindPosted, uint32(h.id)).Message = envelope{n}
	}
}
