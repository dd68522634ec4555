package link

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// Fault is a partition or a degradation that lasts from From until just before
// Until, which may be protocol.Never. Faults may overlap. They act on what is
// sent while they last: what is already in flight arrives.
type Fault struct {
	From, Until Time
	Nodes       []NodeID

	Cut    bool     // nothing passes between Nodes and Others
	Others []NodeID // nil is every node not in Nodes
	OneWay bool     // only what Nodes send is cut

	// These degrade the access link of each of Nodes. Zero changes nothing.
	Loss     Chance // added, in both directions
	Latency  Time   // added, in both directions
	Up, Down Rate   // in place of the node's own; of several, the lowest holds
}

// fault is a Fault made quick to test.
type fault struct {
	Fault
	nodes, others *bitset.BitSet
}

func setOf(nodes []NodeID) *bitset.BitSet {
	set := new(bitset.BitSet)
	for _, node := range nodes {
		set.Set(uint(node))
	}
	return set
}

func (f *fault) includes(node NodeID) bool { return f.nodes.Test(uint(node)) }

func (f *fault) opposes(node NodeID) bool {
	if f.Others == nil {
		return !f.includes(node)
	}
	return f.others.Test(uint(node))
}

func (f *fault) cuts(from, to NodeID) bool {
	return f.Cut && (f.includes(from) && f.opposes(to) || !f.OneWay && f.includes(to) && f.opposes(from))
}

// timeline divides time into phases, within which no fault starts or ends. It
// never changes, so all workers read it.
type timeline struct {
	ends   []Time     // of each phase but the last
	phases [][]*fault // what is in force during each
	cuts   []*fault   // those that let nothing through
}

func newTimeline(faults []Fault) timeline {
	var t timeline
	for _, f := range faults {
		t.ends = append(t.ends, min(f.From, forever), min(f.Until, forever))
	}
	slices.Sort(t.ends)
	t.ends = slices.Compact(t.ends)
	t.phases = make([][]*fault, len(t.ends)+1)
	for _, given := range faults {
		f := &fault{given, setOf(given.Nodes), setOf(given.Others)}
		f.From, f.Until = min(f.From, forever), min(f.Until, forever)
		for i := t.phase(f.From); i < t.phase(f.Until); i++ {
			t.phases[i] = append(t.phases[i], f)
		}
		if f.Cut || f.Loss == Certain {
			t.cuts = append(t.cuts, f)
		}
	}
	return t
}

func (t *timeline) phase(at Time) int {
	i, _ := slices.BinarySearch(t.ends, at+1)
	return i
}

func (t *timeline) endOf(phase int) Time {
	if phase == len(t.ends) {
		return forever
	}
	return t.ends[phase]
}

// weather is what faults do to one direction of a path.
type weather struct {
	loss  Chance // Certain if the path is cut
	delay Time
}

func (w weather) cut() bool { return w.loss == Certain }

func (t *timeline) between(from, to NodeID, at Time) (w weather) {
	for _, f := range t.phases[t.phase(at)] {
		if f.cuts(from, to) {
			w.loss = Certain
		}
		for _, end := range [...]NodeID{from, to} {
			if f.includes(end) {
				w.loss, w.delay = either(w.loss, f.Loss), w.delay+f.Latency
			}
		}
	}
	return w
}

// healed returns the first moment, from at on, when a path is not cut.
func (t *timeline) healed(from, to NodeID, at Time) Time {
	for at < forever && t.between(from, to, at).cut() {
		at = t.endOf(t.phase(at))
	}
	return at
}

// cutWithin returns for how much of an interval a path is cut in either direction.
func (t *timeline) cutWithin(a, b NodeID, start, end Time) (total Time) {
	for start < end {
		next := min(end, t.endOf(t.phase(start)))
		if t.between(a, b, start).cut() || t.between(b, a, start).cut() {
			total += next - start
		}
		start = next
	}
	return total
}

// rate returns the rate of a node's link, and until when that surely holds.
func (t *timeline) rate(node NodeID, d Direction, at Time, own Rate) (rate Rate, until Time) {
	phase := t.phase(at)
	for _, f := range t.phases[phase] {
		limit := [...]Rate{Up: f.Up, Down: f.Down}[d]
		if limit > 0 && f.includes(node) && (rate == 0 || limit < rate) {
			rate = limit
		}
	}
	if rate == 0 {
		rate = own
	}
	return rate, t.endOf(phase)
}
