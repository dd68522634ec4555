package param

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Worse says in which direction a metric's change is a regression.
type Worse string

// The directions.
const (
	Higher  Worse = "higher"
	Lower   Worse = "lower"
	Neither Worse = "neither"
)

// Metric describes one figure of a result.
type Metric struct {
	Name    string
	Unit    Unit
	Worse   Worse
	Meaning string
}

// Bound is the declaration behind a [protocol.Budget].
type Bound struct {
	Metric
	// Gauge marks a level without a limit, reported as one peak under Name.
	Gauge bool
}

// Lookup returns a figure in base units, and whether it exists.
type Lookup func(name string) (float64, bool)

// Formula is a metric computed from others of the same group and window.
type Formula struct {
	Metric
	Compute func(Lookup) (float64, bool)
}

// Metrics is the set of metrics that a protocol reports. Declare it in package
// variables; each handle indexes one of the slices. Amounts are reported in the
// integers of their unit (see [Unit.Scale]), and a number in millionths.
type Metrics struct {
	Counters      []Metric
	Distributions []Metric
	Bounds        []Bound
	Formulas      []Formula
}

// NumberScale is what a metric of [UnitNumber] is multiplied by when reported.
const NumberScale = 1_000_000

// Extend returns a copy in which m's handles stay valid, for a model to add to.
func (m *Metrics) Extend() *Metrics {
	return &Metrics{slices.Clone(m.Counters), slices.Clone(m.Distributions), slices.Clone(m.Bounds), slices.Clone(m.Formulas)}
}

// Counter declares a total, summed over nodes.
func (m *Metrics) Counter(name string, u Unit, w Worse, meaning string) protocol.Counter {
	m.Counters = append(m.Counters, Metric{name, u, w, meaning})
	return protocol.Counter(len(m.Counters) - 1)
}

// Distribution declares NAME.p50, .p90, .p99, .max, .mean and .count.
func (m *Metrics) Distribution(name string, u Unit, w Worse, meaning string) protocol.Distribution {
	m.Distributions = append(m.Distributions, Metric{name, u, w, meaning})
	return protocol.Distribution(len(m.Distributions) - 1)
}

// Budget declares budget.NAME.peak, .share, .full_time and .dropped. The meaning
// says what is bounded.
func (m *Metrics) Budget(name string, u Unit, meaning string) protocol.Budget {
	return m.bound(Bound{Metric: Metric{"budget." + name, u, Higher, meaning}})
}

// Gauge declares a level without a limit. Its figure is the worst node's peak.
func (m *Metrics) Gauge(name string, u Unit, w Worse, meaning string) protocol.Budget {
	return m.bound(Bound{Metric: Metric{name, u, w, meaning}, Gauge: true})
}

func (m *Metrics) bound(b Bound) protocol.Budget {
	m.Bounds = append(m.Bounds, b)
	return protocol.Budget(len(m.Bounds) - 1)
}

// Quotient declares one metric over another, absent where the divisor is 0. It
// returns the name, so that it can stand among variable declarations.
func (m *Metrics) Quotient(name string, u Unit, w Worse, meaning, dividend, divisor string) string {
	m.Formulas = append(m.Formulas, Formula{Metric{name, u, w, meaning}, func(get Lookup) (float64, bool) {
		above, okAbove := get(dividend)
		below, okBelow := get(divisor)
		return above / below, okAbove && okBelow && below != 0
	}})
	return name
}
