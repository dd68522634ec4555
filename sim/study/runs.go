package study

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
)

// runs are the results of one scenario, seed by seed. A run that gave none is nil.
type runs []*sim.Result

// Samples holds each metric, seed by seed.
type Samples map[string][]infer.Sample

// Estimate returns a metric's mean and interval.
func (s Samples) Estimate(name string) infer.Estimate { return infer.Summarise(s[name]) }

func (s Samples) has(name string) bool { return s[name] != nil }

func (rs runs) samples() Samples {
	return rs.gather(func(r *sim.Result) stats.Figures { return r.Metrics })
}

// withGroups is samples, and each group's as METRIC[group].
func (rs runs) withGroups() Samples {
	all := rs.samples()
	for group := range rs[0].Groups {
		for name, samples := range rs.ofGroup(group) {
			all[nameOf(scenarios.Selector{Metric: name, Group: group})] = samples
		}
	}
	return all
}

func (rs runs) ofGroup(name string) Samples {
	return rs.gather(func(r *sim.Result) stats.Figures { return r.Groups[name] })
}

func (rs runs) gather(figures func(*sim.Result) stats.Figures) Samples {
	all := Samples{}
	for i, r := range rs {
		if r == nil {
			continue
		}
		for name, f := range figures(r) {
			if all[name] == nil {
				all[name] = slices.Repeat([]infer.Sample{infer.Absent()}, len(rs))
			}
			all[name][i] = infer.Sample(f)
		}
	}
	return all
}

func (rs runs) fingerprints() []string {
	prints := make([]string, len(rs))
	for i, r := range rs {
		if r != nil {
			prints[i] = r.Fingerprint
		}
	}
	return prints
}

func (rs runs) warnings() []string {
	var all []string
	for _, r := range rs {
		if r != nil {
			all = appendNew(all, r.Warnings...)
		}
	}
	return all
}

// warningsMax keeps warnings that differ from seed to seed from burying the answer.
const warningsMax = 8

func appendNew(warnings []string, more ...string) []string {
	for _, w := range more {
		if len(warnings) < warningsMax && !slices.Contains(warnings, w) {
			warnings = append(warnings, w)
		}
	}
	return warnings
}

// Check is how one expectation fared over several seeds.
type Check struct {
	Expect string `json:"expect"`
	// Value is the mean. The expectation is Passed only if it held on every seed.
	Value    infer.Sample   `json:"value"`
	Bound    stats.Figure   `json:"bound"`
	Unit     param.Unit     `json:"unit"`
	Interval infer.Estimate `json:"interval"`
	Passed   bool           `json:"passed"`
	FailedOn []uint64       `json:"failed_on_seeds,omitempty"`
}

// Checks are the outcomes of a scenario's expectations.
type Checks []Check

// Failed returns the expectations that failed on some seed.
func (cs Checks) Failed() Checks {
	return slices.DeleteFunc(slices.Clone(cs), func(c Check) bool { return c.Passed })
}

// Passed says whether every expectation held on every seed.
func (cs Checks) Passed() bool { return len(cs.Failed()) == 0 }

func (rs runs) checks(expect []scenarios.Expectation) Checks {
	checks := make(Checks, len(expect))
	for i, e := range expect {
		c := Check{Expect: e.Text, Bound: stats.Figure(e.Value), Unit: e.Unit}
		var values []infer.Sample
		for _, r := range rs {
			if r == nil {
				continue
			}
			values = append(values, checked(r.Checks[i]))
			if !r.Checks[i].Passed {
				c.FailedOn = append(c.FailedOn, r.Seed)
			}
		}
		c.Interval, c.Passed = infer.Summarise(values), c.FailedOn == nil
		c.Value = c.Interval.Sample()
		checks[i] = c
	}
	return checks
}

func checked(c sim.Check) infer.Sample {
	if c.Absent {
		return infer.Absent()
	}
	return infer.Sample(c.Value)
}
