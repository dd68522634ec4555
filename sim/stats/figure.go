// Package stats turns what nodes report into figures: counters, distributions,
// budgets, and the accounting of who wanted and who got each item.
//
// Workers add to tallies of their own, in integers, so the sum does not depend
// on how nodes were shared out. Memory does not grow with the number of messages.
package stats

import (
	"encoding/json"
	"math"
	"time"
)

// Figure is a measurement in base units. It is +Inf for something that never
// happened, which JSON writes as null.
type Figure float64

// Never is the figure of something that never happened.
func Never() Figure { return Figure(math.Inf(1)) }

// Seconds returns the figure of a duration.
func Seconds(d time.Duration) Figure { return Figure(d) / 1e9 }

// IsNever says whether f is infinite.
func (f Figure) IsNever() bool { return math.IsInf(float64(f), 1) }

// MarshalJSON implements [json.Marshaler].
func (f Figure) MarshalJSON() ([]byte, error) {
	if f.IsNever() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Figure) UnmarshalJSON(data []byte) error {
	*f = Never()
	return json.Unmarshal(data, (*float64)(f)) // null leaves it as it is
}

// Figures maps metric names to values. A metric without samples is left out.
type Figures map[string]Figure

// Series holds metrics over time, in bins of Step seconds from time 0.
//
// A counter gives its total in each bin, and a budget's peak and share their
// highest. Like a window, a bin selects deliveries by when the item was
// published and everything else by when it happened. A bin without samples is 0.
// Metrics that are 0 throughout are left out.
type Series struct {
	Step    Figure                         `json:"step"`
	Metrics map[string][]Figure            `json:"metrics"`
	Groups  map[string]map[string][]Figure `json:"groups"`
}

// Curve is a cumulative distribution over wanted pairs, the missing included,
// so it ends below 1 if any are missing.
type Curve []Point

// Point says that a Share of the pairs took at most Time seconds.
type Point struct {
	Time  Figure `json:"time"`
	Share Figure `json:"share"`
}
