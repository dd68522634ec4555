// Package infer draws conclusions from one figure measured on several seeds:
// intervals, paired t-tests and Holm's correction.
//
// Its results are stored, so they must be the same on every processor. Sums are
// plain loops, because gonum's vectorised ones add in another order on each, and
// what comes from a distribution is rounded.
package infer

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Alpha is the significance level of tests; intervals cover 1 - Alpha.
const Alpha = 0.05

// Sample is one figure on one seed. It is +Inf for something that never
// happened, and NaN where the run has no such figure.
type Sample float64

const absentJSON = `"absent"`

// Absent is the sample of a run that has no such figure.
func Absent() Sample { return Sample(math.NaN()) }

// IsAbsent says whether the run had no such figure.
func (s Sample) IsAbsent() bool { return math.IsNaN(float64(s)) }

// IsNever says whether s is infinite.
func (s Sample) IsNever() bool { return stats.Figure(s).IsNever() }

// Equal is ==, except that two absent samples are equal.
func (s Sample) Equal(other Sample) bool { return s == other || s.IsAbsent() && other.IsAbsent() }

// MarshalJSON implements [json.Marshaler].
func (s Sample) MarshalJSON() ([]byte, error) {
	if s.IsAbsent() {
		return []byte(absentJSON), nil
	}
	return json.Marshal(stats.Figure(s))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Sample) UnmarshalJSON(data []byte) error {
	if string(data) == absentJSON {
		*s = Absent()
		return nil
	}
	return json.Unmarshal(data, (*stats.Figure)(s))
}

// Estimate is the mean of a figure over seeds.
type Estimate struct {
	// Mean is never if any sample is: one seed's lost items are not averaged away.
	Mean stats.Figure `json:"mean"`
	// Low and High bound the 95% interval. They equal Mean unless HasInterval.
	Low  stats.Figure `json:"low"`
	High stats.Figure `json:"high"`
	// N counts the seeds that have the figure, Never those of them on which it is
	// infinite, and Absent the others.
	N      int `json:"n"`
	Never  int `json:"never,omitempty"`
	Absent int `json:"absent,omitempty"`
}

// HasInterval says whether there were enough finite samples for an interval.
func (e Estimate) HasInterval() bool { return e.N > 1 && e.Never == 0 }

// Sample returns the mean, which is absent if every sample was.
func (e Estimate) Sample() Sample {
	if e.N == 0 {
		return Absent()
	}
	return Sample(e.Mean)
}

// Summarise returns the mean of the samples with Student's interval.
func Summarise(samples []Sample) Estimate {
	present := slices.DeleteFunc(slices.Clone(samples), Sample.IsAbsent)
	e := Estimate{N: len(present), Absent: len(samples) - len(present)}
	for _, s := range present {
		if s.IsNever() {
			e.Never++
		}
	}
	switch {
	case e.Never > 0:
		e.Mean, e.Low, e.High = stats.Never(), stats.Never(), stats.Never()
	case e.N > 0:
		mean := Mean(present)
		margin := margin(standardError(present), e.N)
		e.Mean, e.Low, e.High = stats.Figure(mean), stats.Figure(mean-margin), stats.Figure(mean+margin)
	}
	return e
}

// Mean returns the mean of values, exactly if they are all the same, and 0 of none.
func Mean[T ~float64](values []T) float64 {
	if len(values) == 0 {
		return 0
	}
	if slices.Min(values) == slices.Max(values) {
		return float64(values[0])
	}
	var sum T
	for _, v := range values {
		sum += v
	}
	return float64(sum) / float64(len(values))
}

func standardError(values []Sample) float64 {
	if len(values) < 2 {
		return 0
	}
	mean, squares := Mean(values), 0.0
	for _, v := range values {
		deviation := float64(v) - mean
		squares += float64(deviation * deviation)
	}
	return math.Sqrt(squares / float64(len(values)-1) / float64(len(values)))
}

// margin is half the width of the interval around a mean of n samples.
func margin(standardError float64, n int) float64 {
	if standardError == 0 {
		return 0
	}
	return float64(Round(student(n).Quantile(1-Alpha/2), 6) * standardError)
}

func student(n int) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)} }

// Round keeps the given number of significant decimal digits of x.
func Round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // its own output always parses
	return rounded
}
