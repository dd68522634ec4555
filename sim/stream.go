package sim

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Send implements [protocol.Host].
func (h *host) Send(p protocol.Peer, m protocol.Message) {
	if size := m.Size(); h.port.Send(h.worker, p, m, size) {
		h.CountSent(1, size)
	}
}

// Broadcast implements [protocol.Host].
func (h *host) Broadcast(m protocol.Message, except protocol.Peer) {
	size := m.Size()
	h.CountSent(h.port.Broadcast(h.worker, m, size, except), size)
}

// Unsent implements [protocol.Host].
func (h *host) Unsent(p protocol.Peer) int { return h.port.Unsent(h.worker, p) }

// AwaitRoom implements [protocol.Host].
func (h *host) AwaitRoom(p protocol.Peer, below int) { h.port.AwaitRoom(h.worker, p, below) }

// Copied implements [protocol.Monitor]. The method that embedding would supply
// copies its argument in a way that stalls the processor.
func (h *host) Copied(c protocol.Copies) { h.CountCopies(&c) }

// SetMessageTime implements [Machine].
func (h *host) SetMessageTime(d time.Duration) {
	h.messageTime = d
	if d > 0 || h.stage.options.wire {
		h.port.Attach(slowEndpoint{(*endpoint)(h)})
	}
}

// endpoint is a host as its port sees it.
type endpoint host

// Received implements [link.Endpoint].
func (e *endpoint) Received(p protocol.Peer, m protocol.Message, size int) {
	h := (*host)(e)
	h.catchUp()
	if _, raw := m.(protocol.Raw); raw {
		h.process(p, m, size)
		return
	}
	h.witness(sawMessage, uint32(p), size)
	h.CountReceived(size)
	h.node.Received(p, m)
}

// slowEndpoint is the endpoint of a host whose messages take time to process, or
// must be decoded.
type slowEndpoint struct{ *endpoint }

// Received implements [link.Endpoint].
func (e slowEndpoint) Received(p protocol.Peer, m protocol.Message, size int) {
	h := (*host)(e.endpoint)
	h.catchUp()
	h.process(p, m, size)
}

// process puts a message behind those that the node is still processing.
func (h *host) process(p protocol.Peer, m protocol.Message, size int) {
	if h.messageTime == 0 && h.processing < h.Now() {
		h.receive(p, m, size)
		return
	}
	h.processing = min(max(h.processing, h.Now())+h.messageTime, h.run.end+1)
	ev := h.schedule(h.id, h.processing, kindProcessed, 0)
	ev.A, ev.B, ev.Epoch, ev.Message = uint32(p), uint32(size), h.peers[p].stream, m
}

func (h *host) onProcessed(ev *engine.Event) {
	if p := protocol.Peer(ev.A); ev.Epoch == h.peers[p].stream && h.port.IsOpen(p) {
		h.Worked(h.messageTime)
		h.receive(p, ev.Message, int(ev.B))
	} else {
		h.CountLost(1)
		h.lostUnprocessed(p, ev.Message)
	}
}

func (h *host) receive(p protocol.Peer, m protocol.Message, size int) {
	h.witness(sawMessage, uint32(p), size)
	h.CountReceived(size)
	raw, isRaw := m.(protocol.Raw)
	if !isRaw && !h.stage.options.wire {
		h.node.Received(p, m)
		return
	}
	c := h.conn(p)
	if !isRaw {
		raw = h.encode(m, size, protocol.Conn{Local: c.Remote, Remote: c.Local, Dialled: c.Accepted, Accepted: c.Dialled})
	}
	for decoder := h.run.codec.NewDecoder(bytes.NewReader(raw), c); h.port.IsOpen(p); {
		decoded, err := decoder.Decode()
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			h.Disconnect(p)
		default:
			h.node.Received(p, decoded)
		}
	}
}

// encode does the sender's half of a wire run. Doing it on arrival leaves the
// link with the very same messages as in any other run.
func (h *host) encode(m protocol.Message, size int, atSender protocol.Conn) []byte {
	encoded := h.run.codec.Append(make([]byte, 0, size), m, atSender, h.Now())
	if len(encoded) != size {
		panic(fmt.Sprintf("sim: a %T said it took %d bytes, and was encoded in %d", m, size, len(encoded)))
	}
	return encoded
}

// Writable implements [link.Endpoint].
func (e *endpoint) Writable(p protocol.Peer) {
	(*host)(e).catchUp()
	e.node.Writable(p)
}

// Lost implements [link.Endpoint].
func (e *endpoint) Lost() { e.CountLost(1) }

// Used implements [link.Endpoint].
func (e *endpoint) Used(d link.Direction, second int64, u link.Usage) {
	start := time.Duration(second) * time.Second
	if start >= e.stage.World.Scenario.End() {
		return
	}
	usage := stats.Usage{
		Second: start, Bytes: u.Bytes, Headers: u.Headers, Retransmitted: u.Retransmitted, QueueDrops: u.Drops,
		Rate: param.BitRate(e.port.Capacity(d, second)),
	}
	if d == link.Up {
		e.UsedUplink(usage)
	} else {
		e.UsedDownlink(usage)
	}
}
