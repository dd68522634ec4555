package scenarios

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// SourceKind says how a source's items are timed.
type SourceKind uint8

// The kinds of source.
const (
	// ByRate publishes at the rates of Phases.
	ByRate SourceKind = iota
	// ByCount publishes Count items from Start until before Stop, or all at Start if
	// the two are equal.
	ByCount
	// Preload gives Count items to every node of From before the run.
	Preload
	// Replay publishes the items of Replay.
	Replay
)

// Source is one entry of the workload.
type Source struct {
	Name string
	Kind SourceKind
	// From holds the nodes at which items start, usually a whole group.
	From        Target
	Start, Stop time.Duration
	// Phases run from Start to Stop without gaps.
	Phases []Phase
	Count  int
	// Even spaces the items evenly, the first at Start and none at Stop. Otherwise
	// they arrive at random: as a Poisson process, or for a count, uniformly.
	Even bool
	// Replay is in order of time, and all of it is before the scenario's Duration.
	Replay []Publication
	Size   Size
	// ToAll gives each item to every node of From, each within Spread of its time.
	ToAll  bool
	Spread time.Duration
	// Keys holds the protocol's SourceKeys, with their defaults.
	Keys param.Values
}

// Phase is a stretch over which a rate goes from From to To in a straight line.
// The two are equal unless it ramps, and either may be 0.
type Phase struct {
	Start, Stop time.Duration
	From, To    param.Rate
}

// Publication is one row of a replayed workload.
type Publication struct {
	At   time.Duration
	Size param.Bytes
}

// Size is the length of an item's data: drawn from one of the protocol's Sizes if
// Name is set, and otherwise from the range. For a replay, the range spans the
// sizes in the file.
type Size struct {
	Name string
	Range[param.Bytes]
}

// Items is how many items the source is expected to publish.
func (s *Source) Items() float64 {
	items := float64(s.Count + len(s.Replay))
	for _, p := range s.Phases {
		mean := (float64(p.From) + float64(p.To)) / float64(2*param.PerSecond)
		items += float64(mean * (p.Stop - p.Start).Seconds())
	}
	return items
}
