package txsub

import (
	"slices"
	"sort"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

type delaySettings struct {
	By time.Duration `param:"by" default:"1s" range:"0s..24h" doc:"Time it takes over each body request. From 10 s on, the peer disconnects (T9)."`
}

const stageDelay protocol.Stage = "delayed by the sender"

// delayer keeps body requests from its node for a time. A connection's requests
// are served in order (T8), so those behind wait too.
type delayer struct {
	protocol.Node
	host      protocol.Host
	by        time.Duration
	held      []heldRequest   // soonest first
	busyUntil []protocol.Time // by peer
}

type heldRequest struct {
	due     protocol.Time
	peer    protocol.Peer
	request protocol.Message
}

func (d *delayer) Opened(p protocol.Peer, c protocol.Conn) {
	for len(d.busyUntil) <= int(p) {
		d.busyUntil = append(d.busyUntil, 0)
	}
	d.Node.Opened(p, c)
}

func (d *delayer) Closed(p protocol.Peer) {
	d.held = slices.DeleteFunc(d.held, func(h heldRequest) bool { return h.peer == p })
	d.busyUntil[p] = 0
	d.Node.Closed(p)
}

func (d *delayer) Received(p protocol.Peer, m protocol.Message) {
	// What is due now goes first, whichever of the two events the host ran first.
	d.release()
	now := d.host.Now()
	due := max(now, d.busyUntil[p])
	if _, bodies := m.(*wire.RequestTxs); bodies {
		due += d.by
	}
	if due == now || !wire.FromInbound(m) {
		d.Node.Received(p, m)
		return
	}
	d.trace(p, m, txsub.StageRequest)
	d.busyUntil[p] = due
	place := sort.Search(len(d.held), func(i int) bool { return d.held[i].due > due })
	d.held = slices.Insert(d.held, place, heldRequest{due, p, m})
	d.host.SetTimer(txsub.SpareTimer, d.held[0].due)
}

func (d *delayer) Fired(t protocol.Timer) {
	if t != txsub.SpareTimer {
		d.Node.Fired(t)
		return
	}
	if d.release(); len(d.held) > 0 {
		d.host.SetTimer(t, d.held[0].due)
	}
}

func (d *delayer) release() {
	for len(d.held) > 0 && d.held[0].due <= d.host.Now() {
		h := d.held[0]
		d.held = d.held[1:]
		d.trace(h.peer, h.request, stageDelay)
		d.Node.Received(h.peer, h.request)
	}
}

func (d *delayer) trace(p protocol.Peer, m protocol.Message, stage protocol.Stage) {
	if request, ok := m.(*wire.RequestTxs); ok && d.host.Tracing() {
		for _, id := range request.IDs {
			d.host.Waited(d.host.Keys().Key(id.ID), p, stage)
		}
	}
}
