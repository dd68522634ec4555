package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// outage is a time during which a node is down.
type outage struct {
	from, until time.Duration
	// A silent outage begins without closing the node's streams.
	silent, wipe bool
}

// drawOutages turns late starts, crashes, departures and churn into outages
// that are in order and do not touch.
func (w *World) drawOutages() {
	for n := range w.Nodes {
		if start := w.Graph.Nodes[n].Start; start > 0 {
			w.addOutage(NodeID(n), outage{until: start})
		}
	}
	for i, e := range w.Scenario.Events {
		switch e.Kind {
		case scenarios.Crash, scenarios.Leave:
			for _, n := range w.Targets(i) {
				w.addOutage(n, outage{e.At, e.Until(), e.Kind == scenarios.Crash, e.Wipe})
			}
		case scenarios.Churn:
			for _, n := range w.Targets(i) {
				w.drawChurn(n, &e, w.Random("churn", uint64(i), uint64(n)))
			}
		}
	}
	for n, outages := range w.outages {
		w.outages[n] = joinOutages(outages)
	}
}

func (w *World) addOutage(n NodeID, o outage) {
	if w.outages == nil {
		w.outages = make([][]outage, len(w.Nodes))
	}
	w.outages[n] = append(w.outages[n], o)
}

// drawChurn alternates exponential times up and down. When the churn ends, the
// node is back.
func (w *World) drawChurn(n NodeID, e *scenarios.Event, random rng.Stream) {
	stop := min(e.Until(), w.Scenario.End()+1)
	after := func(t, mean time.Duration) time.Duration {
		return t + min(max(random.Exponential(mean), 1), stop-t)
	}
	for down := after(max(e.At, w.Graph.Nodes[n].Start), e.Uptime); down < stop; {
		up := after(down, e.Downtime)
		w.addOutage(n, outage{from: down, until: up, wipe: e.Wipe})
		down = after(up, e.Uptime)
	}
}

func joinOutages(outages []outage) []outage {
	slices.SortStableFunc(outages, func(a, b outage) int { return cmp.Compare(a.from, b.from) })
	joined := outages[:0]
	for _, o := range outages {
		if len(joined) == 0 || o.from > joined[len(joined)-1].until {
			joined = append(joined, o)
			continue
		}
		last := &joined[len(joined)-1]
		last.until, last.wipe = max(last.until, o.until), last.wipe || o.wipe
	}
	return joined
}

func (w *World) outagesOf(n NodeID) []outage {
	if w.outages == nil {
		return nil
	}
	return w.outages[n]
}

// IsUp says whether a node is running at the given time.
func (w *World) IsUp(n NodeID, at time.Duration) bool {
	outages := w.outagesOf(n)
	begun, _ := slices.BinarySearchFunc(outages, at+1, func(o outage, t time.Duration) int { return cmp.Compare(o.from, t) })
	return begun == 0 || at >= outages[begun-1].until
}
