package scenarios

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Any is the index in a [Target] that selects no particular one.
const Any = -1

// Target selects nodes: those of a group, of a region, of both, or all; and then
// one of them by number, or some of them at random.
type Target struct {
	// Text is the target as written, such as "10% of full".
	Text string
	// Group and Region index the scenario's lists, and Node counts from 0 within the
	// group. Each may be [Any].
	Group, Region, Node int
	// Count or Share says how many to draw. If both are 0, all are taken.
	Count int
	Share param.Ratio
}

func (t Target) String() string { return t.Text }

// Take returns how many of so many candidates the target selects. A share is
// rounded to the nearest node, and takes at least one.
func (t Target) Take(candidates int) int {
	switch {
	case t.Count > 0:
		return min(t.Count, candidates)
	case t.Share > 0:
		nearest := (int64(candidates)*int64(t.Share) + int64(param.Whole)/2) / int64(param.Whole)
		return min(max(int(nearest), 1), candidates)
	}
	return candidates
}

// EventKind is one of the constants below, or the name of a protocol's own event.
type EventKind string

// The events that every protocol has.
const (
	Partition EventKind = "partition"
	Degrade   EventKind = "degrade"
	Crash     EventKind = "crash"
	Leave     EventKind = "leave"
	Churn     EventKind = "churn"
	Stall     EventKind = "stall"
	Change    EventKind = "change"
)

// Event is something that happens to some nodes at a time. Fields that do not
// belong to its kind are zero.
type Event struct {
	Kind EventKind
	// At is before the end of the run. For is Forever if the event does not end.
	At, For time.Duration
	Target  Target

	// From is the other side of a partition: by default all nodes, and never those
	// of Target. OneWay cuts only what Target sends to From.
	From   Target
	OneWay bool

	// A degraded node has Loss and Latency added to its paths, and Up and Down in
	// place of its bandwidth unless they are 0.
	Loss     param.Ratio
	Latency  time.Duration
	Up, Down param.BitRate

	// Wipe says that a node restarts without its stored state, after a crash or in
	// churn.
	Wipe bool
	// Uptime and Downtime are the means of churn's exponential waits.
	Uptime, Downtime time.Duration

	// Params holds only the constants that a change sets. They return to their
	// earlier values when it ends.
	Params param.Values
	// Settings holds all those of a protocol's own event.
	Settings param.Values
}

// Until is when the event ends, or Forever.
func (e Event) Until() time.Duration {
	if e.For == Forever {
		return Forever
	}
	return e.At + e.For
}

// String names the event for a report, as in "crash 3 of full".
func (e Event) String() string {
	text := string(e.Kind) + " " + e.Target.Text
	if e.Kind == Partition && e.From.Text != everyone.Text {
		text += " from " + e.From.Text
	}
	return text
}

var everyone = Target{Text: "all", Group: Any, Region: Any, Node: Any}
