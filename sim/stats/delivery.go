package stats

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// ItemID numbers a run's items from 0, in order of publication.
type ItemID uint32

// Topic numbers, densely from 0, the sets of items that a node can want.
type Topic uint32

// Item is what the accounts need to know of something published.
type Item struct {
	At    time.Duration
	Topic Topic
	// Group is that of the publisher.
	Group int
	// A preloaded item was there before the run, so its deliveries are catch-up.
	Preload bool
	// Nobody wants an invalid item.
	Invalid bool
}

// Subscription says that a node wants a topic's items, those published earlier
// included, from one time until another, which may be [protocol.Never].
type Subscription struct {
	Topic       Topic
	From, Until time.Duration
}

// Interest is what a node wants: everything, or what it subscribes to.
type Interest struct {
	Everything    bool
	Subscriptions []Subscription
}

// ledger is what all nodes' accounts share.
type ledger struct {
	items   []entry
	byTopic [][]ItemID // the valid items
	invalid []uint64   // by item, with the last word's spare bits set too
}

type entry struct {
	at      time.Duration // -1 for a preload
	topic   Topic
	inTopic uint32
	cell    int32
	invalid bool
}

// wanted is a subscription and where its topic's bits begin.
type wanted struct {
	Subscription
	firstBit uint32
}

func newLedger(items []Item, cells partition) ledger {
	l := ledger{items: make([]entry, len(items)), invalid: make([]uint64, len(items)/64+1)}
	l.invalid[len(items)/64] = ^uint64(0) << (len(items) % 64)
	for i, item := range items {
		for len(l.byTopic) <= int(item.Topic) {
			l.byTopic = append(l.byTopic, nil)
		}
		e := entry{item.At, item.Topic, uint32(len(l.byTopic[item.Topic])), int32(cells.at(item.At)), item.Invalid}
		if item.Preload {
			e.at = -1
		}
		if l.items[i] = e; item.Invalid {
			l.invalid[i/64] |= 1 << (i % 64)
		} else {
			l.byTopic[item.Topic] = append(l.byTopic[item.Topic], ItemID(i))
		}
	}
	return l
}

// Probe returns the probe of a node that is down. It may be called concurrently.
func (r *Recorder) Probe(group int, in Interest) Probe {
	p := Probe{group: int32(group), row: uint32(group * r.width)}
	if in.Everything {
		p.received = slices.Clone(r.ledger.invalid)
		return p
	}
	p.wants = make([]wanted, 0, len(in.Subscriptions))
	for _, s := range in.Subscriptions {
		if int(s.Topic) < len(r.ledger.byTopic) && s.From <= r.config.End && s.From < s.Until {
			p.wants = append(p.wants, wanted{Subscription: s})
		}
	}
	slices.SortFunc(p.wants, func(a, b wanted) int { return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.From, b.From)) })
	p.wants = joinOverlaps(p.wants)
	bitCount := 0
	for i := range p.wants {
		if w := &p.wants[i]; i > 0 && p.wants[i-1].Topic == w.Topic {
			w.firstBit = p.wants[i-1].firstBit
		} else {
			w.firstBit = uint32(bitCount)
			bitCount += len(r.ledger.byTopic[w.Topic])
		}
	}
	p.received = make([]uint64, (bitCount+63)/64)
	return p
}

// joinOverlaps makes one subscription of those that leave no gap in wanting.
func joinOverlaps(sorted []wanted) []wanted {
	joined := sorted[:0]
	for _, w := range sorted {
		if last := len(joined) - 1; last >= 0 && joined[last].Topic == w.Topic && w.From <= joined[last].Until {
			joined[last].Until = max(joined[last].Until, w.Until)
		} else {
			joined = append(joined, w)
		}
	}
	return joined
}

// subscriptionsTo returns the node's subscriptions that cover an item.
func (p *Probe) subscriptionsTo(e *entry) []wanted {
	from, _ := slices.BinarySearchFunc(p.wants, e.topic, func(w wanted, t Topic) int { return cmp.Compare(w.Topic, t) })
	to := from
	for to < len(p.wants) && p.wants[to].Topic == e.topic && !e.invalid {
		to++
	}
	return p.wants[from:to]
}

// mark sets a bit and says whether it was clear.
func (p *Probe) mark(bit uint32) bool {
	word, mask := &p.received[bit/64], uint64(1)<<(bit%64)
	wasClear := *word&mask == 0
	*word, p.lastWord = *word|mask, bit/64
	return wasClear
}

// StartsWith says that the node is given an item, which is then no delivery.
func (p *Probe) StartsWith(item ItemID) {
	e := &p.tally.recorder.ledger.items[item]
	if p.wants == nil {
		p.mark(uint32(item))
	} else if subscriptions := p.subscriptionsTo(e); len(subscriptions) > 0 {
		p.mark(subscriptions[0].firstBit + e.inTopic)
	}
}

// Deliver records that the node accepted an item, and says whether that is a
// delivery: the first time, for an item that it wants and did not start with.
// If so, it returns how long that took.
func (p *Probe) Deliver(item ItemID) (took time.Duration, delivered bool) {
	t := p.tally
	e, bit, ready := &t.recorder.ledger.items[item], uint32(item), p.since
	if p.wants != nil {
		subscriptions := p.subscriptionsTo(e)
		i := slices.IndexFunc(subscriptions, func(w wanted) bool { return w.From <= t.now && t.now < w.Until })
		if i < 0 {
			if last := len(subscriptions) - 1; last >= 0 && t.now < subscriptions[last].From {
				p.StartsWith(item) // it will have it when it comes to want it
			}
			return 0, false
		}
		bit, ready = subscriptions[i].firstBit+e.inTopic, max(ready, subscriptions[i].From)
	}
	if !p.mark(bit) {
		return 0, false
	}
	row := p.rowIn(int(e.cell))
	distribution, due, dueRow := p.classify(e, ready, row)
	t.observe(row, int(e.cell), int(p.group), distribution, int64(t.now-due))
	row[colLastDelivery] = max(row[colLastDelivery], int64(t.now))
	dueRow[colSettled] = max(dueRow[colSettled], int64(t.now))
	return t.now - due, true
}

// classify tells latency from catch-up, for a node that has been up and wanting
// the item since ready. It returns when the pair fell due, and that time's row.
func (p *Probe) classify(e *entry, ready time.Duration, row []int64) (distribution int, due time.Duration, dueRow []int64) {
	if ready <= e.at {
		return distLatency, e.at, row
	}
	return distCatchup, ready, p.rowIn(p.tally.recorder.cells.at(ready))
}

// countUndelivered visits only the clear bits, so it costs little when all is well.
func (p *Probe) countUndelivered(superseded func(ItemID, time.Duration) bool, missing func(ItemID)) {
	r := p.tally.recorder
	count := func(item ItemID, last Subscription) {
		e := &r.ledger.items[item]
		row := p.rowIn(int(e.cell))
		switch {
		case last.Until <= e.at: // never wanted
		case !p.up || last.Until <= r.config.End || superseded(item, p.since):
			row[colExcused]++
		default:
			distribution, _, dueRow := p.classify(e, max(p.since, last.From), row)
			row[r.sample(distribution)+sampleMissing]++
			dueRow[colUnsettled]++
			if missing != nil {
				missing(item)
			}
		}
	}
	if p.wants == nil {
		for i, word := range p.received {
			for lacking := ^word; lacking != 0; lacking &= lacking - 1 {
				count(ItemID(64*i+bits.TrailingZeros64(lacking)), Subscription{Until: protocol.Never})
			}
		}
	}
	for i, w := range p.wants {
		if i+1 < len(p.wants) && p.wants[i+1].Topic == w.Topic {
			continue // a topic's last subscription decides
		}
		for inTopic, item := range r.ledger.byTopic[w.Topic] {
			if p.mark(w.firstBit + uint32(inTopic)) {
				count(item, w.Subscription)
			}
		}
	}
}

// CountPublished counts every item, under its publisher's group. Call it once a run.
func (t *Tally) CountPublished() {
	r := t.recorder
	for i, item := range r.config.Items {
		t.rowsOf(int(r.ledger.items[i].cell))[item.Group*r.width+colPublished]++
	}
}
