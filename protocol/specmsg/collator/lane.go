package collator

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
)

// lane is a node's state for one stream of another chain.
type lane struct {
	chain.Cursor
	source *source

	// pages are verified and unconsumed, and follow each other without gaps.
	pages           []page
	payloads, bytes int
	stocked         bool

	// lifts all lead to liftRoot.
	lifts    []lift
	liftRoot specmsg.Hash
	// endpoints are where the chain's unfinalised blocks stopped consuming.
	endpoints []endpoint

	// pushed waits for its root to be learnt (M33).
	pushed   *Push
	pushedBy protocol.Peer
}

type page struct {
	start    specmsg.Frontier // without peaks once a part has been consumed
	version  uint8
	payloads [][]byte
}

func (p *page) end() uint64 { return p.start.Count + uint64(len(p.payloads)) }

// skipTo drops the payloads below a position, and returns them.
func (p *page) skipTo(position uint64) (dropped [][]byte) {
	if position <= p.start.Count {
		return nil
	}
	n := min(position, p.end()) - p.start.Count
	dropped, p.payloads, p.start = p.payloads[:n], p.payloads[n:], specmsg.Frontier{Count: p.start.Count + n}
	return dropped
}

type lift struct {
	from uint64
	specmsg.Lift
}

type endpoint struct{ block, position uint64 }

func (l *lane) isRegister() bool { return l.Stream.Kind() == specmsg.Ack }

// wanted is the first position neither consumed nor buffered (M30).
func (l *lane) wanted() uint64 {
	if len(l.pages) == 0 {
		return l.Next
	}
	return l.pages[len(l.pages)-1].end()
}

func (l *lane) full() bool {
	config := &l.source.node.config
	return l.payloads >= config.MaxBufferedPayloads || int64(l.bytes) >= int64(config.MaxBufferedBytes)
}

// take buffers what is new in a verified page, and says how many payloads that
// was. Only a lossy stream can skip ahead, and it loses what it had (M39).
func (l *lane) take(r *specmsg.MessagesResponse, from protocol.Peer) int {
	n := l.source.node
	fresh := page{specmsg.Frontier{Count: r.Base, Peaks: r.StartPeaks}, r.LeafVersion, r.Payloads}
	held := fresh.skipTo(l.wanted())
	if !l.isRegister() && len(held) > 0 {
		n.host.Copied(protocol.Copies{Duplicate: len(held), DuplicateBytes: totalLen(held)})
	}
	if len(fresh.payloads) == 0 {
		return 0
	}
	if fresh.start.Count > l.wanted() {
		l.release(fresh.start.Count)
	}
	l.pages = append(l.pages, fresh)
	l.resize(len(fresh.payloads), totalLen(fresh.payloads))
	n.owner.Buffered(l.Cursor, fresh.start.Count, fresh.payloads, from)
	return len(fresh.payloads)
}

func (l *lane) moveTo(c chain.Cursor) {
	l.Cursor = c
	l.release(c.Next)
}

// release empties the buffer below a position.
func (l *lane) release(below uint64) {
	payloads, bytes, spent := 0, 0, 0
	for ; spent < len(l.pages); spent++ {
		dropped := l.pages[spent].skipTo(below)
		payloads, bytes = payloads+len(dropped), bytes+totalLen(dropped)
		if len(l.pages[spent].payloads) > 0 {
			break
		}
	}
	l.pages = slices.Delete(l.pages, 0, spent)
	l.resize(-payloads, -bytes)
}

func (l *lane) resize(payloads, bytes int) {
	n := l.source.node
	l.payloads, l.bytes = l.payloads+payloads, l.bytes+bytes
	if l.stocked {
		n.stocked--
	}
	if l.stocked = l.payloads > 0 && !l.Suspended; l.stocked {
		n.stocked++
	}
	if payloads != 0 && !l.isRegister() {
		n.host.Level(bufferBudget, l.Index, int64(l.payloads), int64(n.config.MaxBufferedPayloads))
		n.host.Level(bufferBytesBudget, l.Index, int64(l.bytes), int64(n.config.MaxBufferedBytes))
	}
}

// keepLift remembers a lift, if it leads to the root that blocks are built on.
func (l *lane) keepLift(from uint64, root specmsg.Hash, proof specmsg.Lift) {
	if root != l.source.proved {
		return
	}
	if root != l.liftRoot {
		l.lifts, l.liftRoot = l.lifts[:0], root
	}
	if _, known := l.lift(from, root); !known {
		l.lifts = append(l.lifts, lift{from, proof})
	}
}

func (l *lane) lift(from uint64, root specmsg.Hash) (specmsg.Lift, bool) {
	i := slices.IndexFunc(l.lifts, func(kept lift) bool { return kept.from == from })
	if i < 0 || root != l.liftRoot {
		return specmsg.Lift{}, false
	}
	return l.lifts[i].Lift, true
}

func (l *lane) noteEndpoint(e endpoint) {
	final := 0
	for final < len(l.endpoints) && l.endpoints[final].block <= l.source.node.store.finalised {
		final++
	}
	l.endpoints = append(slices.Delete(l.endpoints, 0, final), e)
}

// unlifted returns the first unfinalised endpoint above a position that lacks a
// lift to root.
func (l *lane) unlifted(above uint64, root specmsg.Hash) (uint64, bool) {
	for _, e := range l.endpoints {
		if e.position <= above || e.block <= l.source.node.store.finalised {
			continue
		}
		if _, known := l.lift(e.position, root); !known {
			return e.position, true
		}
	}
	return 0, false
}

// trace reports a turn that concerns the payloads that the lane still wants.
func (l *lane) trace(t Trace) {
	if n := l.source.node; n.host.Tracing() && !l.isRegister() {
		t.Cursor, t.From = l.Index, l.wanted()
		n.owner.Traced(t)
	}
}

func totalLen(payloads [][]byte) (bytes int) {
	for _, p := range payloads {
		bytes += len(p)
	}
	return bytes
}
