package specmsg

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// A misbehaving collator is a bad server. It still fetches and authors honestly.
var behaviours = []scenarios.Variant{
	{Name: "forge", Meaning: "Answers with responses that were altered.", Settings: param.Declare[forgeSettings]()},
	{Name: "empty", Meaning: "Answers every request for payloads with a valid page that holds none (M32)."},
	{Name: "withhold", Meaning: "Leaves every request unanswered.", Settings: param.Declare[withholdSettings]()},
	{Name: "lag", Meaning: "Imports its chain's blocks late, and so refuses their roots meanwhile (M32).", Settings: param.Declare[lagSettings]()},
}

type withholdSettings struct {
	Refuse bool `param:"refuse" default:"false" doc:"Whether it refuses at once, rather than let the request time out."`
}

type lagSettings struct {
	By time.Duration `param:"by" default:"30s" range:"0s..24h" doc:"How late it imports each block."`
}

// behave returns the seat, wrapped in its group's behaviour.
func (s *collatorSeat) behave() sim.Agent {
	switch b := s.plan.world.Group(s.env.Self()).Behaviour; b.Name {
	case "forge":
		return badServer{s, newForger(s, param.Bind[forgeSettings](b.Settings)).intercept}
	case "empty":
		return badServer{s, askForNothing}
	case "withhold":
		refuse := param.Bind[withholdSettings](b.Settings).Refuse
		return badServer{s, func(p protocol.Peer, ask *collator.Ask) *collator.Ask {
			if refuse {
				s.env.Send(p, &collator.Refusal{ID: ask.ID})
			}
			return nil
		}}
	case "lag":
		return laggard{s, param.Bind[lagSettings](b.Settings).By}
	}
	return s
}

// interceptor sees a request first. It returns the one that the honest node is to
// serve, or nil.
type interceptor func(protocol.Peer, *collator.Ask) *collator.Ask

// badServer stands between a collator and the requests that reach it.
type badServer struct {
	*collatorSeat
	intercept interceptor
}

func (b badServer) Start(boot sim.Boot) protocol.Node {
	return interceptedNode{b.collatorSeat.Start(boot), b.intercept}
}

// Posted hides from the node that a block is its own, so that it pushes nothing.
func (b badServer) Posted(from sim.NodeID, note sim.Note) {
	if block, ok := note.(*sealed); ok {
		note = &sealed{block.Block, block.header, from}
	}
	b.collatorSeat.Posted(from, note)
}

type interceptedNode struct {
	protocol.Node
	intercept interceptor
}

func (n interceptedNode) Received(p protocol.Peer, m protocol.Message) {
	if ask, ok := m.(*collator.Ask); !ok {
		n.Node.Received(p, m)
	} else if ask = n.intercept(p, ask); ask != nil {
		n.Node.Received(p, ask)
	}
}

// askForNothing takes away a request's budget, so that its answer verifies and
// proves the backlog, but carries none of it.
func askForNothing(_ protocol.Peer, ask *collator.Ask) *collator.Ask {
	r, ok := ask.Request.(*specmsg.MessagesRequest)
	if !ok {
		return ask
	}
	return &collator.Ask{ID: ask.ID, Request: &specmsg.MessagesRequest{Stream: r.Stream, Start: r.Start, Under: r.Under}}
}

// laggard holds each block back before its collator sees it.
type laggard struct {
	*collatorSeat
	by time.Duration
}

func (l laggard) Posted(from sim.NodeID, note sim.Note) {
	if _, isBlock := note.(*sealed); isBlock && from != l.env.Self() {
		l.env.Post(l.env.Self(), l.by, note)
	} else {
		l.collatorSeat.Posted(from, note)
	}
}
