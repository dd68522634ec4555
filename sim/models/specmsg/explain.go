package specmsg

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	"github.com/hearsay-sim/hearsay/sim"
)

// The waits of an item that the collator cannot see.
const (
	stageBlock protocol.Stage = "waiting for the sender's block"
	stageRoot  protocol.Stage = "waiting for the root to reach the receiver's tier"
	stageAsked protocol.Stage = "the request's flight and service"
)

// explainBlock reports that a block has brought this collator the items that its
// chain sent, and has taken those that it consumed out of the collator's way.
func (s *collatorSeat) explainBlock(b *sealed) {
	if !s.env.Tracing() {
		return
	}
	s.own = b.header
	for _, g := range b.Grown {
		sent := b.header.logs[s.chain.written[g.Stream].index][g.From:]
		s.wait(sent, protocol.NoPeer, stageBlock)
	}
	for _, c := range b.Consumed {
		if b.author != sim.NoNode {
			s.lose(between(s.log(c.Cursor), max(c.From, s.reached[c.Cursor]), c.End.Count), protocol.NoPeer,
				"not needed: a block of this node's chain consumed it first")
		}
	}
}

// explainRoot reports the items that a root is the first to show this collator.
func (s *collatorSeat) explainRoot(h *header) {
	if !s.env.Tracing() {
		return
	}
	if s.past == nil {
		s.past = map[specmsg.Hash]*header{}
	}
	s.past[h.root] = h
	for _, read := range s.chain.reads {
		if read.sender != h.source {
			continue
		}
		known := 0
		if last := s.headers[h.source]; last != nil {
			known = len(last.logs[read.index])
		}
		s.wait(h.logs[read.index][known:], protocol.NoPeer, stageRoot)
	}
}

// Traced implements [collator.Owner].
func (s *collatorSeat) Traced(t collator.Trace) {
	log := s.past[t.Under].logs[s.chain.reads[t.Cursor].index]
	if concerned := between(log, t.From, uint64(len(log))); t.Stage == "" {
		s.lose(concerned, t.Peer, t.Setback)
	} else {
		s.wait(concerned, t.Peer, t.Stage)
	}
}

// Serving implements [collator.Owner].
func (s *collatorSeat) Serving(p protocol.Peer, request specmsg.Request, response specmsg.Response) {
	proven, _ := specmsg.VerifyExchange(request, response)
	payloads, _ := response.Carried()
	id, _ := request.Target()
	log := s.own.logs[s.chain.written[id].index]
	s.wait(between(log, proven.Position, proven.Position+uint64(payloads)), p, stageAsked)
}

// between returns as much of the leaves from one position to another as a log has.
func between(log []leaf, from, to uint64) []leaf {
	to = min(to, uint64(len(log)))
	return log[min(from, to):to]
}

func (s *collatorSeat) wait(leaves []leaf, p protocol.Peer, stage protocol.Stage) {
	for _, l := range leaves {
		if l.item != sim.NoItem {
			s.env.ItemWaited(l.item, p, stage)
		}
	}
}

func (s *collatorSeat) lose(leaves []leaf, p protocol.Peer, why string) {
	for _, l := range leaves {
		if l.item != sim.NoItem {
			s.env.ItemLost(l.item, p, why)
		}
	}
}
