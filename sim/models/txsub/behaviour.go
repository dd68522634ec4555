package txsub

import (
	"math"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// A misbehaving node runs the honest protocol inside a wrapper.
const (
	behaviourDelay    = "delay"
	behaviourOmit     = "omit"
	behaviourInvalid  = "invalid"
	behaviourMisstate = "misstate"
	behaviourViolate  = "violate"
)

type (
	omitSettings struct {
		Share param.Ratio `param:"share" default:"100%" range:"0%..100%" doc:"Chance that a requested body is left out."`
	}
	misstateSettings struct {
		By param.Bytes `param:"by" default:"33B" range:"0B..1GiB" doc:"Added to each announced size. V2 tolerates 32 bytes (T35)."`
	}
	violateSettings struct {
		Rule  string      `param:"rule" default:"too-many-ids" choices:"too-many-ids,unrequested-body,wrong-state,garbage,window" doc:"What it sends: more ids or another body than was asked for, a second Init, bytes that do not decode, or a request beyond the window."`
		Share param.Ratio `param:"share" default:"100%" range:"0%..100%" doc:"Chance that it takes each opportunity."`
	}
)

var behaviours = []scenarios.Variant{
	{Name: behaviourDelay, Meaning: "Is slow to answer each body request, and the requests behind it wait.", Settings: param.Declare[delaySettings]()},
	{Name: behaviourOmit, Meaning: "Announces transactions and leaves their bodies out of its replies.", Settings: param.Declare[omitSettings]()},
	{Name: behaviourInvalid, Meaning: "Makes up invalid transactions and offers them among the real ones.", Settings: param.Declare[junkSettings]()},
	{Name: behaviourMisstate, Meaning: "Announces sizes that are too large.", Settings: param.Declare[misstateSettings]()},
	{Name: behaviourViolate, Meaning: "Breaks a rule of the protocol, which closes the connection (T11).", Settings: param.Declare[violateSettings]()},
}

func (a *agent) behaviour() scenarios.Behaviour { return a.plan.world.Group(a.env.Self()).Behaviour }

// wrap returns the node as the network sees it.
func (a *agent) wrap(node protocol.Node) protocol.Node {
	if b := a.behaviour(); b.Name == behaviourDelay {
		return &delayer{Node: node, host: a.env, by: param.Bind[delaySettings](b.Settings).By}
	}
	return node
}

// host returns the network as the node sees it.
func (a *agent) host() protocol.Host {
	t := &tamperer{Host: a.env, agent: a, random: a.plan.world.Random("misbehaviour", uint64(a.env.Self()), uint64(a.boots))}
	switch b := a.behaviour(); b.Name {
	case behaviourOmit:
		t.tamper = param.Bind[omitSettings](b.Settings).tamper
	case behaviourMisstate:
		t.tamper = param.Bind[misstateSettings](b.Settings).tamper
	case behaviourViolate:
		t.tamper = param.Bind[violateSettings](b.Settings).tamper
	default:
		return a.env
	}
	return t
}

// tamperer changes what a node sends.
type tamperer struct {
	protocol.Host
	agent  *agent
	random rng.Stream
	tamper func(*tamperer, protocol.Peer, protocol.Message) protocol.Message
}

func (t *tamperer) Send(p protocol.Peer, m protocol.Message) { t.Host.Send(p, t.tamper(t, p, m)) }

func (s omitSettings) tamper(t *tamperer, p protocol.Peer, m protocol.Message) protocol.Message {
	reply, ok := m.(*wire.ReplyTxs)
	if !ok {
		return m
	}
	kept := &wire.ReplyTxs{}
	for _, tx := range reply.Txs {
		if t.random.Chance(int64(s.Share)) {
			t.agent.lost(tx, p, "the sender chose to omit it")
		} else {
			kept.Txs = append(kept.Txs, tx)
		}
	}
	return kept
}

func (s misstateSettings) tamper(_ *tamperer, _ protocol.Peer, m protocol.Message) protocol.Message {
	reply, ok := m.(*wire.ReplyTxIDs)
	if !ok {
		return m
	}
	offers := slices.Clone(reply.Offers)
	for i := range offers {
		offers[i].Size += uint32(s.By)
	}
	return &wire.ReplyTxIDs{Offers: offers}
}

func (s violateSettings) tamper(t *tamperer, _ protocol.Peer, m protocol.Message) protocol.Message {
	if wrong := s.violation(t.agent, m); wrong != nil && t.random.Chance(int64(s.Share)) {
		return wrong
	}
	return m
}

// violation returns what could be sent in place of m, or nil if m is no opportunity.
func (s violateSettings) violation(a *agent, m protocol.Message) protocol.Message {
	switch m := m.(type) {
	case *wire.ReplyTxIDs:
		switch {
		case len(m.Offers) == 0:
		case s.Rule == "too-many-ids":
			return &wire.ReplyTxIDs{Offers: slices.Repeat(m.Offers[:1], a.config.Window+1)}
		case s.Rule == "wrong-state":
			return wire.Init{}
		case s.Rule == "garbage":
			return protocol.Raw(wire.Segment{Protocol: wire.Number, Payload: []byte("not CBOR")}.Append(nil))
		}
	case *wire.ReplyTxs:
		if s.Rule == "unrequested-body" {
			return &wire.ReplyTxs{Txs: append(slices.Clone(m.Txs), a.plan.junk.unannounced)}
		}
	case *wire.RequestTxIDs:
		if s.Rule == "window" {
			return &wire.RequestTxIDs{Blocking: m.Blocking, Ack: m.Ack, Req: math.MaxUint16}
		}
	}
	return nil
}
