package sim

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// drawItems fills Items from every source. Times, sizes and origins have a stream
// each, keyed by the source's name.
func (w *World) drawItems() {
	var expected float64
	for i := range w.Scenario.Sources {
		expected += w.Scenario.Sources[i].Items()
	}
	w.Items = make([]Item, 0, int(expected+4*math.Sqrt(expected)))
	for i := range w.Scenario.Sources {
		w.drawSource(i)
	}
	order := func(item *Item) time.Duration {
		if item.Preload {
			return -1
		}
		return item.At
	}
	byTime := func(a, b Item) int {
		return cmp.Or(cmp.Compare(order(&a), order(&b)), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Serial, b.Serial))
	}
	if len(w.Scenario.Sources) > 1 {
		slices.SortFunc(w.Items, byTime)
	}
}

func (w *World) drawSource(index int) {
	s := &w.Scenario.Sources[index]
	from := w.resolve(s.From, "source nodes "+s.Name)
	if len(from) == 0 {
		return
	}
	sizes, origins := w.Random("item size "+s.Name), w.Random("item origin "+s.Name)
	serial := 0
	for at := range publications(s, w.Random("item time "+s.Name)) {
		item := Item{At: at, Source: index, Serial: serial, Holders: from, Preload: s.Kind == scenarios.Preload}
		switch {
		case s.Kind == scenarios.Replay:
			item.Size = s.Replay[serial].Size
		case s.Size.Name == "":
			item.Size = sizes.Between(s.Size.Low, s.Size.High)
		}
		if !s.ToAll && !item.Preload {
			item.Holders = w.Only(w.PickUp(from, at, origins.Fork(uint64(serial))))
		}
		w.Items = append(w.Items, item)
		serial++
	}
}

// PickUp draws one of the candidates that is up at the given time, or any of
// them if none is.
func (w *World) PickUp(candidates []NodeID, at time.Duration, random rng.Stream) NodeID {
	// Drawing again is uniform and quick unless nearly all are down. The scan
	// that follows is neither, but finds a node if there is one.
	const draws = 64
	var first int
	for range draws {
		if first = random.Intn(len(candidates)); w.IsUp(candidates[first], at) {
			return candidates[first]
		}
	}
	for i := range candidates {
		if n := candidates[(first+i)%len(candidates)]; w.IsUp(n, at) {
			return n
		}
	}
	return candidates[first]
}

// publications yields the times of a source's items, in order.
func publications(s *scenarios.Source, random rng.Stream) iter.Seq[time.Duration] {
	if s.Kind == scenarios.ByRate {
		return arrivals(s, random)
	}
	times := make([]time.Duration, s.Count+len(s.Replay))
	span := int64(s.Stop - s.Start)
	for i := range times {
		switch {
		case s.Kind == scenarios.Preload:
		case s.Kind == scenarios.Replay:
			times[i] = s.Replay[i].At
		case s.Even:
			times[i] = s.Start + time.Duration(mulDiv(int64(i), span, int64(s.Count)))
		default:
			times[i] = s.Start + time.Duration(random.Below(uint64(span)))
		}
	}
	slices.Sort(times)
	return slices.Values(times)
}

// oneItem is an item in the billionths that rates are counted in.
const oneItem int64 = 1e9

// arrivals spaces items along the running total of the rate, and maps that back
// to time. The same draws thus serve any rate, which keeps comparisons paired.
func arrivals(s *scenarios.Source, random rng.Stream) iter.Seq[time.Duration] {
	gap := func() int64 {
		if s.Even {
			return oneItem
		}
		return random.Exponential(oneItem)
	}
	return func(yield func(time.Duration) bool) {
		var due int64
		if !s.Even {
			due = gap()
		}
		for _, p := range s.Phases {
			total := mulDiv(int64(p.From+p.To), int64(p.Stop-p.Start), 2*int64(time.Second))
			for ; due < total; due += gap() {
				if !yield(min(p.Start+timeToReach(p, due), p.Stop-1)) {
					return
				}
			}
			due -= total
		}
	}
}

// timeToReach returns how far into a phase the running total reaches an amount.
func timeToReach(p scenarios.Phase, amount int64) time.Duration {
	if amount == 0 {
		return 0
	}
	if p.From == p.To {
		return time.Duration(mulDiv(amount, int64(time.Second), int64(p.From)))
	}
	// The root of rate·t + slope·t²/2 = amount, in the form that does not cancel.
	// A square root is correctly rounded on every processor.
	rate, slope := float64(p.From), float64(p.To-p.From)/(float64(p.Stop-p.Start)/1e9)
	discriminant := float64(rate*rate) + float64(slope*float64(2*amount))
	return time.Duration(float64(2*amount) / (rate + math.Sqrt(max(discriminant, 0))) * 1e9)
}

// mulDiv returns a·b/c without overflowing on the way.
func mulDiv(a, b, c int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	quotient, _ := bits.Div64(high, low, uint64(c))
	return int64(quotient)
}

// gatherPreloads lists each node's preloads. Nodes that hold the same share a list.
func (w *World) gatherPreloads() {
	type join struct{ earlier *ItemID }
	for from := 0; from < len(w.Items) && w.Items[from].Preload; {
		holders := w.Items[from].Holders
		var run []ItemID
		for ; from < len(w.Items) && w.Items[from].Preload && sameSlice(w.Items[from].Holders, holders); from++ {
			run = append(run, ItemID(from))
		}
		if w.preloads == nil {
			w.preloads = make([][]ItemID, len(w.Nodes))
		}
		joined := map[join][]ItemID{{}: run}
		for _, n := range holders {
			var j join
			if held := w.preloads[n]; len(held) > 0 {
				j.earlier = &held[0]
			}
			if joined[j] == nil {
				joined[j] = slices.Concat(w.preloads[n], run)
			}
			w.preloads[n] = joined[j]
		}
	}
}

func sameSlice(a, b []NodeID) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
