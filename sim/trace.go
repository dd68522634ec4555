package sim

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/link"
)

// NoNode and NoItem stand where a [Record] has no peer or no item.
const (
	NoNode = ^NodeID(0)
	NoItem = ^ItemID(0)
)

// Happening says what a [Record] is of.
type Happening string

// What a trace records.
const (
	CameUp    Happening = "up"
	WentDown  Happening = "down"
	Opened    Happening = "open"
	Closed    Happening = "close"
	Sent      Happening = "send"
	Received  Happening = "receive"
	Cut       Happening = "lost" // a message, to a close or a crash; recorded at its sender
	Published Happening = "publish"
	Accepted  Happening = "accept" // an item, without that being a delivery
	Delivered Happening = "deliver"
	Waited    Happening = "wait"
	Dropped   Happening = "drop"
)

// Record is one thing that happened at a node.
type Record struct {
	At         time.Duration
	What       Happening
	Node, Peer NodeID
	Item       ItemID
	// Why is the stage that a wait ended, or the reason for a drop.
	Why string
	// Took is the latency or the catch-up time of a delivery.
	Took time.Duration
	// Conn describes a stream that has opened.
	Conn protocol.Conn
	// Journey belongs to a message. It has only just begun in a record of sending.
	Journey *link.Journey
}

// Filter chooses records. The zero Filter chooses all.
type Filter struct {
	// Nodes and Items, unless empty, are the only ones of interest. A message is
	// chosen if it carries the body of one of the items.
	Nodes []NodeID
	Items []ItemID
	// Connections keeps the records of nodes and streams coming and going even
	// though Items is set.
	Connections bool
	// From is the first time of interest and To, unless 0, the first past it.
	From, To time.Duration
}

// Trace has f called with each chosen record, in order of time and then of node,
// and in the same order with any number of workers. An error from f ends the run.
func Trace(filter Filter, f func(Record) error) Option {
	return func(o *options) { o.filter, o.trace = filter, f }
}

// Pairs has f called for each delivery, and at the end for each missing pair,
// which took [protocol.Never]. Calls for different nodes may be concurrent.
func Pairs(f func(item ItemID, node NodeID, took time.Duration)) Option {
	return func(o *options) { o.pairs = f }
}

// tracer gathers a window's records from all workers, and hands them on in order.
type tracer struct {
	Filter
	run  *run
	sink func(Record) error

	lock    sync.Mutex
	records []Record
}

func (t *tracer) wantsNode(n NodeID) bool { return len(t.Nodes) == 0 || slices.Contains(t.Nodes, n) }

func (t *tracer) wantsItem(i ItemID) bool { return len(t.Items) == 0 || slices.Contains(t.Items, i) }

func (t *tracer) add(r Record) {
	switch {
	case r.At < t.From || t.To != 0 && r.At >= t.To || !t.wantsNode(r.Node):
	case len(t.Items) > 0 && r.Item == NoItem && !t.Connections:
	case r.Item != NoItem && !t.wantsItem(r.Item):
	default:
		t.lock.Lock()
		defer t.lock.Unlock()
		t.records = append(t.records, r)
	}
}

// flush is called between windows.
func (t *tracer) flush() error {
	// A node's records are already in order, but for those of lost messages, which
	// either end may have made.
	cut := func(r Record) (peer NodeID, sent time.Duration, size int) {
		if r.What != Cut {
			return 0, -1, 0
		}
		return r.Peer, r.Journey.Sent, r.Journey.Message.Size()
	}
	slices.SortStableFunc(t.records, func(a, b Record) int {
		if order := cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Node, b.Node)); order != 0 {
			return order
		}
		peerA, sentA, sizeA := cut(a)
		peerB, sentB, sizeB := cut(b)
		return cmp.Or(cmp.Compare(sentA, sentB), cmp.Compare(peerA, peerB), cmp.Compare(sizeA, sizeB))
	})
	for _, r := range t.records {
		if err := t.sink(r); err != nil {
			return err
		}
	}
	t.records = t.records[:0]
	return nil
}

// carried returns the first item of interest in a message.
func (t *tracer) carried(m protocol.Message) ItemID {
	for _, item := range t.Items {
		if t.run.stage.Plan.Carries(m, item) {
			return item
		}
	}
	return NoItem
}

// Follows implements [link.Tracer].
func (t *tracer) Follows(from, to NodeID, m protocol.Message) bool {
	if !t.wantsNode(from) && !t.wantsNode(to) {
		return false
	}
	item, now := t.carried(m), t.run.hosts[from].Now()
	if item == NoItem && len(t.Items) > 0 {
		return false
	}
	t.add(Record{At: now, What: Sent, Node: from, Peer: to, Item: item, Journey: &link.Journey{From: from, To: to, Message: m, Sent: now}})
	return true
}

// Ended implements [link.Tracer].
func (t *tracer) Ended(j link.Journey) {
	r := Record{At: j.Ended, What: Received, Node: j.To, Peer: j.From, Item: t.carried(j.Message), Journey: &j}
	if j.Lost {
		r.What, r.Node, r.Peer = Cut, j.From, j.To
	}
	t.add(r)
}

// Unprocessed is the reason for the drop of a copy that had arrived, and was waiting
// out the message time when its stream closed.
const Unprocessed = "the stream closed before its message was processed"

func (h *host) lostUnprocessed(p protocol.Peer, m protocol.Message) {
	if !h.Tracing() {
		return
	}
	for item := range ItemID(len(h.stage.World.Items)) {
		if h.stage.tracer.wantsItem(item) && h.stage.Plan.Carries(m, item) {
			h.ItemLost(item, p, Unprocessed)
		}
	}
}

// record adds to the trace, if there is one.
func (m *Member) record(what Happening, item ItemID, p protocol.Peer, why string, took time.Duration) {
	if m.Tracing() {
		m.stage.tracer.addAt(m, p, Record{What: what, Item: item, Why: why, Took: took})
	}
}

func (t *tracer) addAt(m *Member, p protocol.Peer, r Record) {
	r.At, r.Node, r.Peer = m.Now(), m.id, NoNode
	if p != protocol.NoPeer {
		r.Peer = t.run.hosts[m.id].Remote(p)
	}
	t.add(r)
}

// Tracing implements [protocol.Monitor].
func (m *Member) Tracing() bool { return m.stage.tracer != nil }

// Waited implements [protocol.Monitor].
func (m *Member) Waited(k protocol.Key, p protocol.Peer, s protocol.Stage) {
	if item, ok := m.Item(k); ok {
		m.ItemWaited(item, p, s)
	}
}

// Lost implements [protocol.Monitor].
func (m *Member) Lost(k protocol.Key, p protocol.Peer, why string) {
	if item, ok := m.Item(k); ok {
		m.ItemLost(item, p, why)
	}
}

// ItemWaited implements [Env].
func (m *Member) ItemWaited(item ItemID, p protocol.Peer, s protocol.Stage) {
	m.record(Waited, item, p, string(s), 0)
}

// ItemLost implements [Env].
func (m *Member) ItemLost(item ItemID, p protocol.Peer, why string) {
	m.record(Dropped, item, p, why, 0)
}
