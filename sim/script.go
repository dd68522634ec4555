package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// cue is something that the scenario does to one node.
type cue struct {
	at   time.Duration
	kind cueKind
	// index is that of the event or item, or for a boot 1 if the state was wiped.
	index uint32
}

// cueKind orders a node's simultaneous cues.
type cueKind uint8

const (
	cueCrash cueKind = iota
	cueLeave
	cueEventEnds
	cueEventBegins
	cueBoot
	cuePublish
)

// scripts returns each node's cues, not yet in order. The boot of a node that is
// up at time 0 is not among them.
func (w *World) scripts() [][]cue {
	scripts := make([][]cue, len(w.Nodes)+len(w.actors))
	add := func(n NodeID, c cue) {
		if c.at <= w.Scenario.End() {
			scripts[n] = append(scripts[n], c)
		}
	}
	for n, outages := range w.outages {
		for _, o := range outages {
			down, up := cue{at: o.from, kind: cueLeave}, cue{at: o.until, kind: cueBoot}
			if o.silent {
				down.kind = cueCrash
			}
			if o.wipe {
				up.index = 1
			}
			if o.from > 0 {
				add(NodeID(n), down)
			}
			add(NodeID(n), up)
		}
	}
	for i, e := range w.Scenario.Events {
		if !happensAtNode(e.Kind) {
			continue
		}
		for _, n := range w.Targets(i) {
			add(n, cue{e.At, cueEventBegins, uint32(i)})
			add(n, cue{e.Until(), cueEventEnds, uint32(i)})
		}
	}
	w.scriptItems(add)
	return scripts
}

// happensAtNode leaves out the events that become outages or faults of the links.
func happensAtNode(k scenarios.EventKind) bool {
	return !slices.Contains([]scenarios.EventKind{scenarios.Partition, scenarios.Degrade, scenarios.Crash, scenarios.Leave, scenarios.Churn}, k)
}

func (w *World) scriptItems(add func(NodeID, cue)) {
	spreads := make([]rng.Stream, len(w.Scenario.Sources))
	for i, s := range w.Scenario.Sources {
		spreads[i] = w.Random("item spread " + s.Name)
	}
	for i := range w.Items {
		item := &w.Items[i]
		if item.Preload {
			continue
		}
		spread := w.Scenario.Sources[item.Source].Spread
		for _, n := range item.Holders {
			at := item.At + spreads[item.Source].Between(0, spread)
			add(n, cue{at, cuePublish, uint32(i)})
		}
	}
}

func sortCues(script []cue) {
	slices.SortFunc(script, func(a, b cue) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.kind, b.kind), cmp.Compare(a.index, b.index))
	})
}
