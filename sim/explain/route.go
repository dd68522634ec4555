package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/link"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// The stages that no protocol reports.
const (
	StageUnpublished protocol.Stage = "not yet handed to the publisher"
	StageUnconnected protocol.Stage = "not connected"
	StageHeld        protocol.Stage = "held by the sender"
	StageOutage      protocol.Stage = "partition"
	StageUplink      protocol.Stage = "uplink queue"
	StageRecovery    protocol.Stage = "slow start and retransmission"
	StageFlight      protocol.Stage = "flight"
	StageDownlink    protocol.Stage = "downlink queue"
	StageStall       protocol.Stage = "reader stalled"
	StageProcessing  protocol.Stage = "processing"
)

// milestone is the end of a stage, which began at the milestone before it.
type milestone struct {
	at    time.Duration
	stage protocol.Stage
}

// leg is a hop before its time is shared out.
type leg struct {
	from, to   sim.NodeID
	milestones []milestone
}

// route follows a delivery back to the publisher, and shares out the time since
// it fell due. Each instant goes to one stage, so the parts add up.
func (h *history) route(delivery sim.Record, due time.Duration) ([]Hop, []Part) {
	var legs []leg
	for got, more := delivery, true; more && got.At >= due; {
		var l leg
		l, got, more = h.legEndingIn(got)
		legs = append(legs, l)
	}
	var hops []Hop
	var total tally
	reached := due
	for _, l := range slices.Backward(legs) {
		var spent tally
		for _, m := range l.milestones {
			if m.at > reached {
				spent.add(m.stage, m.at-reached)
				total.add(m.stage, m.at-reached)
				reached = m.at
			}
		}
		if len(spent) > 0 {
			hops = append(hops, Hop{h.name(l.from), h.name(l.to), spent.parts()})
		}
	}
	slices.SortStableFunc(total, func(a, b milestone) int { return cmp.Compare(b.at, a.at) })
	return hops, total.parts()
}

// legEndingIn returns the leg by which a node got the item, and how the node
// before it did, if there is more to tell.
func (h *history) legEndingIn(got sim.Record) (l leg, before sim.Record, more bool) {
	l = leg{from: got.Node, to: got.Node}
	j := h.carrier(got)
	if j == nil {
		if handed, ok := h.last(got.Node, got.At, sim.Published); ok {
			l.milestones = []milestone{{handed.At, StageUnpublished}}
		}
		l.milestones = slices.Concat(l.milestones, h.waits(got.Node, got.Peer, 0, got.At), []milestone{{got.At, StageProcessing}})
		return l, before, false
	}
	l.from = j.From
	before, more = h.obtained(j.From, j.Sent)
	l.milestones = slices.Concat(h.waits(j.From, j.To, before.At, j.Sent), h.waits(j.To, j.From, before.At, j.Sent), h.actorWaits(j.Sent))
	for _, r := range h.byNode[j.From] {
		if r.What == sim.Opened && r.Peer == j.To && r.At <= j.Sent {
			l.milestones = append(l.milestones, milestone{r.At, StageUnconnected})
		}
	}
	slices.SortStableFunc(l.milestones, func(a, b milestone) int { return cmp.Compare(a.at, b.at) })
	l.milestones = slices.Concat(l.milestones, crossing(j), h.waits(j.To, j.From, j.Ended, got.At), []milestone{{got.At, StageProcessing}})
	return l, before, more
}

// carrier returns the journey of the copy that a node accepted: the first from
// its supplier that it did not drop.
func (h *history) carrier(got sim.Record) *link.Journey {
	var kept, latest *link.Journey
	for _, r := range h.byNode[got.Node] {
		switch {
		case r.At > got.At || r.Peer != got.Peer:
		case r.What == sim.Received:
			kept, latest = cmp.Or(kept, r.Journey), r.Journey
		case r.What == sim.Dropped && kept == latest:
			kept = nil
		}
	}
	return cmp.Or(kept, latest)
}

// waits returns the stages that a node reported for one peer, or for all.
func (h *history) waits(n, peer sim.NodeID, from, until time.Duration) (milestones []milestone) {
	for _, r := range h.byNode[n] {
		if r.What == sim.Waited && (r.Peer == peer || r.Peer == sim.NoNode) && from <= r.At && r.At <= until {
			milestones = append(milestones, milestone{r.At, protocol.Stage(r.Why)})
		}
	}
	return milestones
}

// actorWaits returns the stages reported by what is no node, such as a chain.
func (h *history) actorWaits(until time.Duration) (milestones []milestone) {
	for n := len(h.world.Nodes); n < len(h.world.Nodes)+h.world.Actors(); n++ {
		milestones = append(milestones, h.waits(sim.NodeID(n), sim.NoNode, 0, until)...)
	}
	return milestones
}

func crossing(j *link.Journey) []milestone {
	milestones := []milestone{
		{j.Sent, StageHeld}, {j.Outage, StageOutage}, {j.Stall, StageStall}, {j.Uplink, StageUplink},
		{j.Recovery, StageRecovery}, {j.Flight, StageFlight}, {j.Downlink, StageDownlink},
	}
	for i := 1; i < len(milestones); i++ {
		milestones[i].at += milestones[i-1].at
	}
	return milestones
}

// tally holds a length of time for each stage, in the order first met.
type tally []milestone

func (t *tally) add(stage protocol.Stage, d time.Duration) {
	if i := slices.IndexFunc(*t, func(m milestone) bool { return m.stage == stage }); i >= 0 {
		(*t)[i].at += d
	} else {
		*t = append(*t, milestone{d, stage})
	}
}

func (t tally) parts() (parts []Part) {
	for _, m := range t {
		parts = append(parts, Part{m.stage, stats.Seconds(m.at)})
	}
	return parts
}
