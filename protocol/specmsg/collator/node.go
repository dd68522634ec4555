// Package collator is the node of speculative messaging. It serves its chain's
// streams (M24, M25), fetches and verifies those of other chains in rounds (M30
// to M33, M39), and proposes what its blocks should consume (M29).
//
// Consensus is its owner's business. The owner gives a [Node] the blocks of its
// own chain and the newest trusted root of each source, and asks it for a
// proposal when it is to author. A response never supplies a root (M28).
package collator

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
)

// Owner hears what a node has done. Within these calls it may use only
// [Node.HasStock].
type Owner interface {
	// Buffered reports payloads that have entered the verified buffer, the first
	// at base. They must not be changed.
	Buffered(c chain.Cursor, base uint64, payloads [][]byte, from protocol.Peer)
	// Proposed answers [Node.Propose].
	Proposed(Proposal)
	// Traced reports a turn in the fetching of a stream, if the host is tracing.
	Traced(Trace)
	// Serving reports a response that is about to go out, if the host is tracing.
	Serving(p protocol.Peer, request specmsg.Request, response specmsg.Response)
}

// Trace is a turn in the fetching of a stream's payloads, from a position on.
type Trace struct {
	Cursor int
	From   uint64
	Under  specmsg.Hash
	Peer   protocol.Peer
	// Stage is a wait that has just ended. If it is empty, Setback says why the
	// payloads have not come.
	Stage   protocol.Stage
	Setback string
}

// The waits of a payload at its receiver, besides validation.
const (
	// StageRound ends when a request for the payload goes out.
	StageRound protocol.Stage = "waiting for a fetch round"
	// StageFailed ends when a request comes to nothing.
	StageFailed protocol.Stage = "a request that failed"
)

// Node is a collator's [protocol.Node].
type Node struct {
	host   protocol.Host
	config Config
	store  *Store
	owner  Owner

	peers   []peer
	sources map[specmsg.ParaID]*source
	lanes   []*lane // by cursor
	// stocked counts the lanes that hold something for a block.
	stocked int
	calls   []*call
	alarms  []alarm // by timer, from protocol.OrderedTimers

	server server
	author author
}

type peer struct {
	source      *source
	open        bool
	streams     uint32 // how many have opened
	bannedUntil protocol.Time
}

// alarm is whatever owns a timer.
type alarm interface{ ring() }

// New starts a node on a store. For each chain that it reads from, peers lists
// those who serve it, in the order in which they are asked.
func New(host protocol.Host, config Config, store *Store, peers map[specmsg.ParaID][]protocol.Peer, owner Owner) *Node {
	n := &Node{host: host, store: store, owner: owner, sources: map[specmsg.ParaID]*source{}}
	n.server.node = n
	n.author = author{node: n, timer: n.newTimer(&n.author)}
	n.Reconfigure(config)
	for id, list := range peers {
		s := n.source(id)
		s.peers = list
		for _, p := range list {
			n.peer(p).source = s
		}
	}
	n.follow(store.cursors)
	for _, b := range store.unfinalised {
		n.noteEndpoints(b)
	}
	return n
}

// Reconfigure replaces the constants.
func (n *Node) Reconfigure(config Config) {
	n.config, n.store.Server.Budget = config, int(config.MaxResponseBytes)
}

// Import adds the next block of the node's own chain.
func (n *Node) Import(b *chain.Block) {
	n.store.Import(b)
	n.follow(b.Cursors)
	n.noteEndpoints(b)
}

// Learn gives the newest root of a source, at the tier that the chain trusts (M28).
func (n *Node) Learn(id specmsg.ParaID, root specmsg.Hash) { n.source(id).learn(root) }

// HasStock says whether the node holds anything for a block to consume.
func (n *Node) HasStock() bool { return n.stocked > 0 }

// follow moves the lanes to their cursors. One that is new or resumed has not
// been fetched under its source's root, so that root gets another round.
func (n *Node) follow(cursors []chain.Cursor) {
	var reopened []*source
	for _, c := range cursors {
		if c.Index == len(n.lanes) {
			c.Suspended = true
			n.lanes = append(n.lanes, n.source(c.Source).addLane(c))
		}
	}
	for _, c := range cursors {
		l := n.lanes[c.Index]
		if l.Suspended && !c.Suspended {
			reopened = append(reopened, l.source)
		}
		l.moveTo(c)
	}
	for _, s := range reopened {
		s.again()
	}
}

func (n *Node) noteEndpoints(b *chain.Block) {
	for _, c := range b.Consumed {
		n.lanes[c.Cursor].noteEndpoint(endpoint{b.Number, c.End.Count})
	}
}

func (n *Node) source(id specmsg.ParaID) *source {
	s := n.sources[id]
	if s == nil {
		s = &source{node: n}
		n.sources[id] = s
	}
	return s
}

func (n *Node) peer(p protocol.Peer) *peer {
	if missing := int(p) + 1 - len(n.peers); missing > 0 {
		n.peers = append(n.peers, make([]peer, missing)...)
	}
	return &n.peers[p]
}

func (n *Node) newTimer(a alarm) protocol.Timer {
	n.alarms = append(n.alarms, a)
	return protocol.OrderedTimers + protocol.Timer(len(n.alarms)-1)
}

// drop ends a peer's connection and refuses it for a while (M32).
func (n *Node) drop(p protocol.Peer) {
	now, state := n.host.Now(), n.peer(p)
	state.bannedUntil = now + min(n.config.BanTime, protocol.Never-now)
	if state.open {
		state.open = false
		n.host.Count(peersDropped, 1)
		n.host.Disconnect(p)
	}
}

// Admits implements [protocol.Node].
func (n *Node) Admits(p protocol.Peer) bool { return n.host.Now() >= n.peer(p).bannedUntil }

// Opened implements [protocol.Node].
func (n *Node) Opened(p protocol.Peer, _ protocol.Conn) {
	state := n.peer(p)
	state.open = true
	state.streams++
}

// Closed implements [protocol.Node].
func (n *Node) Closed(p protocol.Peer) {
	state := n.peer(p)
	state.open = false
	if state.source == nil {
		return
	}
	for _, c := range state.source.calls {
		if c.state == waiting && c.peer == p {
			c.fail("the connection closed")
		}
	}
}

// Received implements [protocol.Node]. It ignores an answer that comes too late.
func (n *Node) Received(p protocol.Peer, m protocol.Message) {
	if payloads, bytes := Bodies(m); payloads > 0 {
		n.host.Copied(protocol.Copies{Received: payloads, ReceivedBytes: bytes})
	}
	switch m := m.(type) {
	case *Ask:
		n.server.enqueue(p, m)
	case *Answer:
		if c := n.awaiting(p, m.ID); c != nil {
			c.verify(m.Response)
		}
	case *Refusal:
		if c := n.awaiting(p, m.ID); c != nil {
			n.host.Count(refusals, 1)
			c.fail("the peer refused")
		}
	case *Garbled:
		if !m.IsAnswer {
			n.server.refuse(p, m.ID, specmsg.ErrDecode)
		} else if c := n.awaiting(p, m.ID); c != nil {
			c.reject(undecodable, specmsg.ErrDecode)
		}
	case *Push:
		n.pushed(p, m)
	}
}

// Writable implements [protocol.Node].
func (*Node) Writable(protocol.Peer) {}

// Fired implements [protocol.Node].
func (n *Node) Fired(t protocol.Timer) { n.alarms[t-protocol.OrderedTimers].ring() }
