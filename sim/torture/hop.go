package torture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// Hop is the way by which an item could have reached a pair's node from a neighbour.
type Hop struct {
	*Pair
	From      sim.NodeID
	out, back *route
}

// Gossip is the promise of a protocol whose items go from neighbour to neighbour.
// Each honest neighbour that had the item needs a cause for not passing it on;
// cause returns "" if there is none. Where no neighbour had it, the loss lies
// further back, and is accounted for there.
func Gossip(cause func(*Hop) string) Promise {
	return func(p *Pair) (string, error) {
		var found, lesser string
		for _, h := range p.Hops() {
			switch _, had := p.Got(h.From); {
			case !had:
			case !p.World().Group(h.From).IsHonest():
				lesser = "only misbehaving neighbours had it"
			default:
				why := cause(h)
				if why == "" {
					return "", errors.New(h.String())
				}
				found = cmp.Or(found, why)
			}
		}
		return cmp.Or(found, lesser, "no neighbour ever had it"), nil
	}
}

// Connected says whether both ends had a stream open at the end.
func (h *Hop) Connected() bool { return h.out.isOpen() && h.back.isOpen() }

// Since returns when the latest stream opened.
func (h *Hop) Since() time.Duration { return min(h.out.last().From, h.back.last().From) }

// Stream returns the latest stream, as the sender saw it.
func (h *Hop) Stream() Stream { return h.out.last() }

// Looping says whether the two have gone on losing their stream and opening
// another, after the last fault and late in the drain, and when the last but one opened.
func (h *Hop) Looping() (since time.Duration, looping bool) {
	if len(h.out.streams) < 3 {
		return 0, false
	}
	since = h.out.streams[len(h.out.streams)-2].From
	scenario := h.World().Scenario
	return since, since > scenario.End()-scenario.Drain/2 && !slices.ContainsFunc(scenario.Events, func(e scenarios.Event) bool {
		return e.Kind != scenarios.Leave && e.Until() > since
	})
}

// ForAllItems returns the same hop for each item of the run.
func (h *Hop) ForAllItems() (hops []*Hop) {
	for item := range sim.ItemID(len(h.World().Items)) {
		hops = append(hops, &Hop{&Pair{h.history, item, h.Node}, h.From, h.out, h.back})
	}
	return hops
}

// OpenAt says whether the sender had a stream from before an instant until after it.
func (h *Hop) OpenAt(t time.Duration) bool {
	return slices.ContainsFunc(h.out.streams, func(s Stream) bool { return (s.From < t || s.From == 0) && t < s.Until })
}

// Apart gives the scenario's reason why the two ended without a stream. It returns
// "" if they have one, or should.
func (h *Hop) Apart() string {
	w := h.World()
	from, to := w.Group(h.From), w.Group(h.Node)
	switch {
	case h.Connected():
	case !h.IsUp(h.From):
		return "the neighbour that had it is gone"
	case w.Scenario.Network.Redial.Low == scenarios.Forever:
		return "the scenario never redials"
	case from.ReplacePeers || to.ReplacePeers:
		return "the neighbour that had it was replaced"
	case from.Inbound != param.Unlimited || to.Inbound != param.Unlimited:
		return "no inbound slot was free"
	}
	return ""
}

// Cut says whether a message that held the item was lost to a close or a crash.
func (h *Hop) Cut() bool {
	return slices.ContainsFunc(h.out.messages, func(m message) bool { return m.lost && h.history.plan.Carries(m.Message, h.Item) }) ||
		slices.ContainsFunc(h.drops(), func(r sim.Record) bool { return r.Why == sim.Unprocessed })
}

// Slowest returns the longest that any message took, in either direction, of those
// that arrived or were lost in the last quarter of the drain.
func (h *Hop) Slowest() (longest time.Duration) {
	s := h.World().Scenario
	for _, m := range slices.Concat(h.out.messages, h.back.messages) {
		if m.ended != protocol.Never && m.ended > s.End()-s.Drain/4 {
			longest = max(longest, m.ended-m.sent)
		}
	}
	return longest
}

// Arrived returns when a message that held the item last arrived, if one did.
func (h *Hop) Arrived() (time.Duration, bool) {
	for _, m := range slices.Backward(h.out.messages) {
		if !m.lost && m.ended != protocol.Never && h.history.plan.Carries(m.Message, h.Item) {
			return m.ended, true
		}
	}
	return 0, false
}

// drops returns what either end reported of copies on this hop.
func (h *Hop) drops() []sim.Record {
	return slices.DeleteFunc(slices.Concat(h.Records(h.From), h.Records(h.Node)), func(r sim.Record) bool {
		return r.What != sim.Dropped || r.Peer != h.From && r.Peer != h.Node
	})
}

// Loss pairs words from the reason that a node gives for a drop with the cause to
// which that is put down.
type Loss struct{ Reason, Cause string }

// Dropped returns the cause of a copy that either end dropped, at or after the
// given time, for one of the given reasons. It returns "" if there is none.
func (h *Hop) Dropped(since time.Duration, losses ...Loss) string {
	for _, r := range h.drops() {
		for _, loss := range losses {
			if r.At >= since && strings.Contains(r.Why, loss.Reason) {
				return loss.Cause
			}
		}
	}
	return ""
}

// String tells what happened on the hop.
func (h *Hop) String() string {
	got, _ := h.Got(h.From)
	story := fmt.Sprintf("node %d had it from %v", h.From, got)
	switch {
	case h.Connected():
		story += fmt.Sprintf(", and their stream has been open since %v", h.Since())
	case len(h.out.streams) == 0:
		story += ", and they never connected"
	default:
		story += fmt.Sprintf(", and the last of their %d streams did not outlast %v", len(h.out.streams), min(h.out.last().Until, h.back.last().Until))
	}
	if at, arrived := h.Arrived(); arrived {
		story += fmt.Sprintf("; a copy arrived at %v", at)
	}
	if drops := h.drops(); len(drops) > 0 {
		last := slices.MaxFunc(drops, func(a, b sim.Record) int { return cmp.Compare(a.At, b.At) })
		story += fmt.Sprintf("; node %d dropped a copy at %v (%s)", last.Node, last.At, last.Why)
	}
	return story
}
