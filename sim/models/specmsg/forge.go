package specmsg

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

type forgeSettings struct {
	What  forgery     `param:"what" default:"any" choices:"any,payloads,peaks,proofs,old_head,variant,malformed,garbage" doc:"What it alters; any draws one of the others for each response."`
	Share param.Ratio `param:"share" default:"100%" doc:"Share of the requests that it answers falsely."`
}

// forgery is a way to alter a response. One that finds nothing to alter, such as
// the payloads of an empty page, alters the trie proof.
type forgery string

const (
	falsePayload forgery = "payloads"  // one bit of a payload
	falsePeak    forgery = "peaks"     // one bit of a start peak or an inclusion item
	falseProof   forgery = "proofs"    // one bit of an extension node
	oldHead      forgery = "old_head"  // the true answer under an earlier root
	wrongVariant forgery = "variant"   // an event for a page, or a page for an event
	malformed    forgery = "malformed" // a peak or an item too many
	garbage      forgery = "garbage"   // bytes that do not decode
)

var forgeries = []forgery{falsePayload, falsePeak, falseProof, oldHead, wrongVariant, malformed, garbage}

// forger serves from its collator's store, and alters the answers. It leaves
// refusals to the honest node.
type forger struct {
	forgeSettings
	seat   *collatorSeat
	random rng.Stream
	// The last two roots under which it was asked.
	current, earlier specmsg.Hash
}

func newForger(s *collatorSeat, settings forgeSettings) *forger {
	return &forger{forgeSettings: settings, seat: s, random: s.plan.world.Random("forger", uint64(s.env.Self()))}
}

func (f *forger) intercept(p protocol.Peer, ask *collator.Ask) *collator.Ask {
	if !f.random.Chance(int64(f.Share)) {
		return ask
	}
	response, err := f.seat.store.Server.Serve(ask.Request)
	if err != nil {
		return ask
	}
	what := f.What
	if what == "any" {
		what = forgeries[f.random.Intn(len(forgeries))]
	}
	outdated := f.outdate(ask.Request)
	switch what {
	case garbage:
		f.seat.env.Send(p, &collator.Garbled{ID: ask.ID, IsAnswer: true, Body: append(response.Append(nil), 0)})
		return nil
	case oldHead:
		if old, err := f.seat.store.Server.Serve(outdated); err == nil {
			response = old
			break
		}
		fallthrough
	default:
		response = f.alter(response, what)
	}
	f.seat.env.Send(p, &collator.Answer{ID: ask.ID, Response: response})
	return nil
}

// outdate returns the same request under the root that was asked for before.
func (f *forger) outdate(request specmsg.Request) specmsg.Request {
	if _, under := request.Target(); under != f.current {
		f.current, f.earlier = under, f.current
	}
	if r, ok := request.(*specmsg.MessagesRequest); ok {
		return &specmsg.MessagesRequest{Stream: r.Stream, Start: r.Start, Under: f.earlier, MaxBytes: r.MaxBytes}
	}
	r := request.(*specmsg.EventRequest)
	return &specmsg.EventRequest{Stream: r.Stream, Under: f.earlier, At: r.At}
}

// alter changes a response that was just served, whose proofs are thus its own.
// Payloads belong to the ledger, and are copied.
func (f *forger) alter(response specmsg.Response, what forgery) specmsg.Response {
	if event, ok := response.(*specmsg.EventResponse); ok {
		return f.alterEvent(event, what)
	}
	page := response.(*specmsg.MessagesResponse)
	switch {
	case what == wrongVariant:
		return &specmsg.EventResponse{Trie: page.Trie}
	case what == malformed:
		page.StartPeaks = append(page.StartPeaks, specmsg.Hash{})
	case what == falsePayload && len(page.Payloads) > 0 && len(page.Payloads[0]) > 0:
		page.Payloads = slices.Clone(page.Payloads)
		page.Payloads[0] = f.flip(slices.Clone(page.Payloads[0]))
	case what == falsePeak && len(page.StartPeaks) > 0:
		f.flip(page.StartPeaks[0][:])
	case what == falseProof && len(page.Extension.Nodes) > 0:
		f.flip(page.Extension.Nodes[0][:])
	default:
		page.Trie = f.alterTrie(page.Trie)
	}
	return page
}

func (f *forger) alterEvent(event *specmsg.EventResponse, what forgery) specmsg.Response {
	switch items := &event.Inclusion.Items; {
	case what == wrongVariant:
		return &specmsg.MessagesResponse{Trie: event.Trie}
	case what == malformed:
		*items = append(*items, specmsg.Hash{})
	case what == falsePayload && len(event.Payload) > 0:
		event.Payload = f.flip(slices.Clone(event.Payload))
	case what == falsePeak && len(*items) > 0:
		f.flip((*items)[0][:])
	default:
		event.Trie = f.alterTrie(event.Trie)
	}
	return event
}

func (f *forger) alterTrie(proof specmsg.TrieProof) specmsg.TrieProof {
	if len(proof) == 0 {
		return specmsg.TrieProof{{}}
	}
	f.flip(proof[0].Sibling[:])
	return proof
}

func (f *forger) flip(b []byte) []byte {
	b[f.random.Intn(len(b))] ^= 1 << f.random.Intn(8)
	return b
}
