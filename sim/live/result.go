package live

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Kind marks the result file of a live run.
const Kind = "live"

// Result is what a live run measured, in the form of a simulated run's result but
// with no fingerprint, since no two live runs are the same.
type Result struct {
	Kind string `json:"kind"`
	*sim.Result
	Simulated *sim.Result `json:"simulated"`
	Lag       Lag         `json:"lag"`
}

var (
	// exact are the figures that timing should not move, and bounded those that it
	// should move little.
	exact   = []string{"delivery.count", "delivery.missing"}
	bounded = []string{"copies.per_delivery", "latency.p50"}

	// unmeasured are the figures that only the kernel knows.
	unmeasured = []string{
		"traffic.lost_messages", "traffic.wire_bytes", "traffic.header_bytes", "traffic.retransmitted_bytes", "traffic.queue_drops",
		"traffic.up_peak", "traffic.up_mean", "traffic.up_load", "traffic.down_peak", "traffic.down_mean", "traffic.down_load",
	}
)

// Measures says whether a live run can measure a metric.
func Measures(metric string) bool { return !slices.Contains(unmeasured, metric) }

func newResult(measured, simulated *sim.Result, lag Lag) *Result {
	measured.Fingerprint = ""
	for _, metric := range unmeasured {
		delete(measured.Metrics, metric)
		for _, figures := range measured.Groups {
			delete(figures, metric)
		}
	}
	return &Result{Kind, measured, simulated, lag}
}

// Pair is one figure from both runs. Either is NaN if it had no samples.
type Pair struct{ Simulated, Measured float64 }

// Compare picks a metric from the figures of both runs.
func Compare(metric string, simulated, measured stats.Figures) Pair {
	pick := func(figures stats.Figures) float64 {
		if v, ok := figures[metric]; ok {
			return float64(v)
		}
		return math.NaN()
	}
	return Pair{pick(simulated), pick(measured)}
}

// Gap is how far the measured figure lies above the simulated one, as a share of
// that. It is 0 if they are the same, and NaN if no share can say.
func (p Pair) Gap() float64 {
	if p.Simulated == p.Measured || math.IsNaN(p.Simulated) && math.IsNaN(p.Measured) {
		return 0
	}
	if gap := (p.Measured - p.Simulated) / p.Simulated; !math.IsInf(gap, 0) {
		return gap
	}
	return math.NaN()
}

// SameDeliveries returns nil if every group had as many deliveries, and as many
// missing, live as simulated.
func (r *Result) SameDeliveries() error {
	var differences []error
	for _, group := range slices.Sorted(maps.Keys(r.Groups)) {
		for _, metric := range exact {
			if p := Compare(metric, r.Simulated.Groups[group], r.Groups[group]); p.Gap() != 0 {
				differences = append(differences, fmt.Errorf("%s[%s] is %.0f live and %.0f simulated", metric, group, p.Measured, p.Simulated))
			}
		}
	}
	return errors.Join(differences...)
}

// Within returns nil if the deliveries are the same, and the copies per delivery
// and the median latency differ by no more than a share of the simulated figures.
func (r *Result) Within(tolerance float64) error {
	differences := []error{r.SameDeliveries()}
	for _, metric := range bounded {
		if p := Compare(metric, r.Simulated.Metrics, r.Metrics); !(math.Abs(p.Gap()) <= tolerance) {
			differences = append(differences, fmt.Errorf("%s is %.4g live and %.4g simulated, over %.4g%% apart", metric, p.Measured, p.Simulated, 100*tolerance))
		}
	}
	return errors.Join(differences...)
}
