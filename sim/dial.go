package sim

import (
	"math"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/topology"
)

// EstablishedAge is the age of a stream that is open at time 0, and is past any
// delay that a protocol serves on connecting.
const EstablishedAge = 365 * 24 * time.Hour

// peer is what a host knows of one of its port's peers.
type peer struct {
	flags    peerFlags
	attempts uint8  // dials since the last stream; it also dates redial events
	stream   uint16 // counts streams, so that stale messages can be told
}

type peerFlags uint8

const (
	chosen   peerFlags = 1 << iota // this end dials, in the scenario's graph
	chosenBy                       // the other end does
	replaced                       // this end has given up on it
	told                           // the node has been told of the open stream
)

func (p peer) is(f peerFlags) bool { return p.flags&f != 0 }

// peer returns p's record, making one for a peer that the port has just added.
func (h *host) peer(p protocol.Peer) *peer {
	for int(p) >= len(h.peers) {
		h.peers = append(h.peers, peer{flags: chosenBy})
	}
	return &h.peers[p]
}

func (h *host) conn(p protocol.Peer) protocol.Conn {
	nodes, record := h.stage.World.Nodes, h.peers[p]
	c := protocol.Conn{Local: nodes[h.id].Hello, Remote: nodes[h.Remote(p)].Hello, Dialled: record.is(chosen), Accepted: record.is(chosenBy)}
	if c.Dialled && !c.Accepted && h.run.replacing && h.run.addedBy(h.id, p) && !h.port.Dialled(p) {
		c.Dialled, c.Accepted = false, true // the two ends chose each other, and the other's dial won
	}
	return c
}

// connect hands a node that has just started its open streams, and dials the rest.
func (h *host) connect() {
	for p := range protocol.Peer(len(h.peers)) {
		if h.port.IsOpen(p) {
			h.open(p, EstablishedAge)
		} else if h.redials(p) {
			h.dialOrWait(p)
		}
	}
}

func (h *host) open(p protocol.Peer, age time.Duration) {
	record := &h.peers[p]
	record.flags, record.attempts = record.flags|told, 0
	if !record.is(chosen) {
		h.inbound++
	}
	h.witness(sawOpen, uint32(p), int(h.Remote(p)))
	h.CountOpened()
	c := h.conn(p)
	c.Age = age
	if h.Tracing() {
		h.stage.tracer.addAt(&h.Member, p, Record{What: Opened, Item: NoItem, Conn: c})
	}
	h.node.Opened(p, c)
}

// forget ends p's stream in the host's records, and says whether the node knew of it.
func (h *host) forget(p protocol.Peer) bool {
	record := h.peer(p)
	if !record.is(told) {
		return false
	}
	record.flags &^= told
	record.stream++
	if !record.is(chosen) {
		h.inbound--
	}
	h.witness(sawClose, uint32(p), 0)
	h.CountClosed()
	h.record(Closed, NoItem, p, "", 0)
	return true
}

func (h *host) hasSlotFor(p protocol.Peer) bool {
	return h.peer(p).is(chosen) || int(h.inbound) < h.stage.World.Group(h.id).Inbound
}

// Dial implements [protocol.Host]. Whether the node admits the peer is asked in
// an event of its own, since a host never calls a node from within its call.
func (h *host) Dial(p protocol.Peer) { h.schedule(h.id, h.Now(), kindRedial, uint32(p)).A = askedFor }

// askedFor stands in for the count of attempts in a dial that the node asked for.
const askedFor = math.MaxUint8

// Disconnect implements [protocol.Host].
func (h *host) Disconnect(p protocol.Peer) { h.port.Close(h.worker, p) }

func (h *host) redials(p protocol.Peer) bool { return h.peer(p).flags&(chosen|replaced) == chosen }

func (h *host) onRedial(p protocol.Peer, attempts uint8) {
	if (attempts == askedFor || attempts == h.peers[p].attempts) && !h.port.IsOpen(p) && !h.port.IsDialling(p) {
		h.dialOrWait(p)
	}
}

func (h *host) dialOrWait(p protocol.Peer) {
	if h.node.Admits(p) {
		h.port.Dial(h.worker, p)
	} else {
		h.lostPeer(p)
	}
}

// lostPeer arranges to dial again, or to dial another, after a wait that doubles.
func (h *host) lostPeer(p protocol.Peer) {
	wait := h.stage.World.Scenario.Network.Redial
	if !h.redials(p) || wait.Low == scenarios.Forever {
		return
	}
	attempts := h.peers[p].attempts
	if h.run.replacing {
		p = h.replace(p)
	}
	// The count wraps among its high values, all of which mean the longest wait.
	const longest = 64
	if h.peers[p].attempts = attempts + 1; attempts+1 == askedFor {
		h.peers[p].attempts = longest
	}
	delay := wait.High
	if wait.Low <= wait.High>>attempts {
		delay = wait.Low << attempts
	}
	if delay <= h.run.end-h.Now() {
		h.schedule(h.id, h.Now()+delay, kindRedial, uint32(p)).A = uint32(h.peers[p].attempts)
	}
}

// replace gives up on a peer for a stranger of the same group, if the node does
// that and one can be found. A peer that dials this node too is kept.
func (h *host) replace(lost protocol.Peer) protocol.Peer {
	const draws = 16
	w := h.stage.World
	if !w.Group(h.id).ReplacePeers || h.peers[lost].is(chosenBy) {
		return lost
	}
	candidates := w.Members(w.Group(h.Remote(lost)))
	random := rng.New(w.Scenario.Seed, "replacement", uint64(h.id), uint64(lost), uint64(h.peers[lost].attempts))
	for range draws {
		other := candidates[random.Intn(len(candidates))]
		if other == h.id {
			continue
		}
		known := h.port.Peers()
		p := h.port.Add(other, linkPath(w.Graph.Path(topology.ID(h.id), topology.ID(other))))
		if int(p) >= known {
			h.peer(p).flags = chosen
		} else if !h.peer(p).is(replaced) {
			continue
		}
		h.peers[p].flags &^= replaced
		h.peers[lost].flags |= replaced
		return p
	}
	return lost
}

// Admits implements [link.Endpoint].
func (e *endpoint) Admits(p protocol.Peer) bool {
	h := (*host)(e)
	h.catchUp()
	return h.hasSlotFor(p) && h.node.Admits(p)
}

// Opened implements [link.Endpoint].
func (e *endpoint) Opened(p protocol.Peer) {
	h := (*host)(e)
	h.catchUp()
	if h.forget(p) { // it was closed at this very instant
		h.node.Closed(p)
	}
	h.open(p, 0)
}

// Closed implements [link.Endpoint].
func (e *endpoint) Closed(p protocol.Peer) {
	h := (*host)(e)
	h.catchUp()
	if !h.port.IsOpen(p) && h.forget(p) {
		h.node.Closed(p)
		h.lostPeer(p)
	}
}

// DialFailed implements [link.Endpoint].
func (e *endpoint) DialFailed(p protocol.Peer) {
	h := (*host)(e)
	h.catchUp()
	h.lostPeer(p)
}
