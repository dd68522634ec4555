package link_test

import (
	"context"
	"fmt"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
)

const (
	ms   = time.Millisecond
	mbit = 1_000_000

	kindAction engine.Kind = 40
)

var transports = []link.Transport{link.Ideal, link.Cubic, link.BBR}

// letter is a message that says where it belongs.
type letter struct {
	size    int
	written time.Duration
	stream  int // counts the sender's streams to this peer
	number  int // within that stream
}

func (l *letter) Size() int { return l.size }

// happening is one call of an endpoint.
type happening struct {
	at     time.Duration
	what   string
	remote link.NodeID
	letter letter
}

func (h happening) String() string { return fmt.Sprintf("%v %s %d", h.at, h.what, h.remote) }

type usage struct {
	direction link.Direction
	second    int64
	link.Usage
}

// node is an endpoint that keeps a record.
type node struct {
	*link.Port
	w           *engine.Worker
	log         []happening
	usage       []usage
	next        map[link.Peer]letter
	lost        int
	movedWorker bool // some event ran on a worker other than the first
	refuses     bool
	react       func(h happening, peer link.Peer)
}

func (n *node) note(what string, peer link.Peer, l letter) {
	h := happening{n.w.Now(), what, n.Remote(peer), l}
	n.log = append(n.log, h)
	if n.react != nil {
		n.react(h, peer)
	}
}

func (n *node) Admits(link.Peer) bool     { return !n.refuses }
func (n *node) Lost()                     { n.lost++ }
func (n *node) Closed(peer link.Peer)     { n.note("closed", peer, letter{}) }
func (n *node) DialFailed(peer link.Peer) { n.note("failed", peer, letter{}) }
func (n *node) Writable(peer link.Peer)   { n.note("writable", peer, letter{}) }

func (n *node) Opened(peer link.Peer) {
	n.next[peer] = letter{stream: n.next[peer].stream + 1}
	n.note("opened", peer, letter{})
}

func (n *node) Received(peer link.Peer, msg protocol.Message, size int) {
	l := *msg.(*letter)
	if l.size != size {
		panic(fmt.Sprintf("a message of %d bytes arrived with %d", l.size, size))
	}
	n.note("received", peer, l)
}

func (n *node) Used(d link.Direction, second int64, u link.Usage) {
	n.usage = append(n.usage, usage{d, second, u})
}

func (n *node) write(peer link.Peer, size int) {
	l := n.next[peer]
	l.size, l.written = size, n.w.Now()
	if n.Send(n.w, peer, &l, size) {
		n.next[peer] = letter{stream: l.stream, number: l.number + 1}
	}
}

func (n *node) only(what string) (found []happening) {
	for _, h := range n.log {
		if h.what == what {
			found = append(found, h)
		}
	}
	return found
}

func (n *node) total(d link.Direction) (sum link.Usage) {
	for _, u := range n.usage {
		if u.direction == d {
			sum = link.Usage{
				Bytes: sum.Bytes + u.Bytes, Headers: sum.Headers + u.Headers,
				Retransmitted: sum.Retransmitted + u.Retransmitted, Drops: sum.Drops + u.Drops,
			}
		}
	}
	return sum
}

// plan is a network and what its nodes will do.
type plan struct {
	link.Config
	access  []link.Access
	wires   []link.Wire
	faults  []link.Fault
	actions []action
	tracer  link.Tracer

	workers   int
	lookahead time.Duration
}

type action struct {
	at   time.Duration
	node link.NodeID
	do   func(n *node)
}

// star joins node 0 to the others, 10 ms away, all at 100 Mbit/s and connected.
func star(transport link.Transport, leaves int) *plan {
	p := &plan{Config: link.Defaults(), lookahead: 10 * ms}
	p.Transport = transport
	for i := range link.NodeID(leaves + 1) {
		p.access = append(p.access, link.Access{Up: 100 * mbit, Down: 100 * mbit})
		if i > 0 {
			p.wires = append(p.wires, link.Wire{B: i, Out: 10 * ms, Back: 10 * ms, Open: true})
		}
	}
	return p
}

func (p *plan) at(at time.Duration, id link.NodeID, do func(n *node)) {
	p.actions = append(p.actions, action{at, id, do})
}

// run plays the plan, and returns the nodes and where their messages ended up.
func (p *plan) run(until time.Duration) ([]*node, link.Census) {
	e := engine.New(engine.Config{Nodes: len(p.access), Lookahead: p.lookahead, Workers: p.workers, Seed: p.Seed})
	net := link.New(p.Config, p.access, p.wires, p.faults)
	if p.tracer != nil {
		net.Trace(p.tracer)
	}
	nodes := make([]*node, len(p.access))
	for id := range nodes {
		nodes[id] = &node{Port: net.Port(link.NodeID(id)), next: map[link.Peer]letter{}}
		nodes[id].Attach(nodes[id])
		nodes[id].Start(e.Worker(0))
	}
	for i, a := range p.actions {
		e.Worker(0).Schedule(a.node, a.at, kindAction).Seq = uint32(i)
	}
	err := e.Run(context.Background(), until, func(w *engine.Worker) {
		for ev := w.Next(); ev != nil; ev = w.Next() {
			n := nodes[ev.Node]
			n.w, n.movedWorker = w, n.movedWorker || w.Index() > 0
			if link.Owns(ev.Kind) {
				n.Handle(w, ev)
			} else {
				p.actions[ev.Seq].do(n)
			}
		}
	})
	if err != nil {
		panic(err)
	}
	for _, n := range nodes {
		n.Flush()
	}
	return nodes, net.Census(e.Pending())
}

// The usual actions, on a node's first peer.

func write(size int) func(*node) { return func(n *node) { n.write(0, size) } }
func dial(n *node)               { n.Dial(n.w, 0) }
func hangUp(n *node)             { n.Close(n.w, 0) }
func crash(n *node)              { n.Crash(n.w) }
func restart(n *node)            { n.Start(n.w) }
func stall(n *node)              { n.Stall(n.w, true) }
func resume(n *node)             { n.Stall(n.w, false) }

func writeMany(count, size int) func(*node) {
	return func(n *node) {
		for range count {
			n.write(0, size)
		}
	}
}
