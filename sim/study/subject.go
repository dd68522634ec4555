package study

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// Subject is a scenario under study, with the model that runs it.
type Subject struct {
	Scenario *scenarios.Scenario
	Model    sim.Model

	// point is what the study has changed, and probes the figures that it wants
	// beside those of every run.
	point  space.Point
	probes []probe
}

// probe is a figure of one group or window.
type probe struct {
	scenarios.Selector
	name string
}

// Metric names a figure, perhaps of one group or window, as in latency.p99[light].
type Metric struct {
	Name  string      `json:"name"`
	Unit  param.Unit  `json:"unit"`
	Worse param.Worse `json:"worse"`
}

// headlines are the metrics that a study shows, and the gate tests, unless told otherwise.
var headlines = []string{"delivery.ratio", "delivery.excused", "latency.p50", "latency.p99", "copies.per_delivery", "traffic.bytes"}

// headlinesOf puts catch-up in the place of latency where every item is preloaded.
func headlinesOf(has func(name string) bool) []string {
	var names []string
	for _, name := range headlines {
		if !has(name) {
			name = strings.Replace(name, "latency.", "catchup.", 1)
		}
		if has(name) {
			names = append(names, name)
		}
	}
	return names
}

// Axes reads --vary specifications in the units of the subject's paths.
func (s Subject) Axes(specs []string) ([]space.Axis, error) {
	var unknown error
	axes, err := space.ParseAxes(specs, func(path string) param.Unit {
		c, err := s.Scenario.Constant(path)
		unknown = errors.Join(unknown, err)
		return c.Unit
	})
	if err != nil {
		return nil, InputError{errors.Join(unknown, err)}
	}
	return axes, nil
}

// at returns the subject with some paths changed.
func (s Subject) at(p space.Point) (Subject, error) {
	changed, err := s.Scenario.With(scenarios.Set(p.Strings()...), scenarios.Varying(space.Paths(p.Strings())...))
	if err != nil {
		return s, err
	}
	s.Scenario, s.point = changed, slices.Concat(s.point, p)
	return s, nil
}

func (s Subject) onSeed(seed uint64) Subject {
	s.Scenario = s.Scenario.WithSeed(seed)
	return s
}

// seeds returns n seeds, counting up from the scenario's.
func (s Subject) seeds(n int) ([]uint64, error) {
	if n < 1 || n > MaxSeeds {
		return nil, refuse("--seeds %d: give a number from 1 to %d", n, MaxSeeds)
	}
	return seedsFrom(s.Scenario.Seed, n), nil
}

func seedsFrom(first uint64, n int) []uint64 {
	seeds := make([]uint64, n)
	for i := range seeds {
		seeds[i] = first + uint64(i)
	}
	return seeds
}

// watching returns a subject whose results hold the selected figures among their
// Metrics, and the names they have there.
func (s Subject) watching(selections []string) (Subject, []string, error) {
	var names []string
	for _, text := range selections {
		if metric, _, _ := strings.Cut(text, "["); strings.Contains(metric, ",") {
			return s, nil, refuse("%q is a list; repeat the flag for each metric", text)
		}
		selector, err := s.Scenario.Select(text)
		if err != nil {
			return s, nil, err
		}
		name := nameOf(selector)
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		if name != selector.Metric {
			s.probes = append(slices.Clip(s.probes), probe{selector, name})
		}
	}
	return s, names, nil
}

func nameOf(s scenarios.Selector) string {
	var parts []string
	if s.Group != "" {
		parts = append(parts, s.Group)
	}
	if !s.Window.IsWhole() {
		parts = append(parts, fmt.Sprintf("%s..%s", param.Duration(s.Window.From), param.Duration(s.Window.To)))
	}
	if parts == nil {
		return s.Metric
	}
	return s.Metric + "[" + strings.Join(parts, ", ") + "]"
}

// probed returns the scenario with an expectation for each probe, since a run
// measures only the windows that it is asked about.
func (s Subject) probed() *scenarios.Scenario {
	probed := *s.Scenario
	probed.Expect = slices.Clip(probed.Expect)
	for _, p := range s.probes {
		probed.Expect = append(probed.Expect, scenarios.Expectation{Text: p.name + " <= never", Selector: p.Selector, Op: scenarios.AtMost, Value: math.Inf(1)})
	}
	return &probed
}

// fileProbes moves what [Subject.probed] asked for from the checks to the metrics.
func (s Subject) fileProbes(r *sim.Result) {
	own := len(s.Scenario.Expect)
	for i, c := range r.Checks[own:] {
		if !c.Absent {
			r.Metrics[s.probes[i].name] = c.Value
		}
	}
	r.Checks = r.Checks[:own]
}

// catalogue lists every figure of the subject's runs.
func (s Subject) catalogue() Catalogue {
	c := catalogueOf(s.Model)
	for _, p := range s.probes {
		c = append(c, c.Find(p.name))
	}
	return c
}

// Catalogue lists metrics in the order in which they are shown.
type Catalogue []Metric

func catalogueOf(model sim.Model) Catalogue {
	var c Catalogue
	for _, m := range sim.Catalogue(model) {
		c = append(c, Metric{m.Name, m.Unit, m.Worse})
	}
	return c
}

// Find describes a figure by its metric's entry. One that has none is a plain number.
func (c Catalogue) Find(name string) Metric {
	metric, _, _ := strings.Cut(name, "[")
	if i := slices.IndexFunc(c, func(m Metric) bool { return m.Name == metric }); i >= 0 {
		return Metric{name, c[i].Unit, c[i].Worse}
	}
	return Metric{name, param.UnitNumber, param.Neither}
}

func (c Catalogue) findAll(names []string) []Metric {
	metrics := make([]Metric, len(names))
	for i, name := range names {
		metrics[i] = c.Find(name)
	}
	return metrics
}

// isBadInput says whether err is the scenario's fault rather than the run's.
func isBadInput(err error) bool {
	_, is := errors.AsType[*scenarios.Error](err)
	return is
}

func figure(v param.Value) stats.Figure { return stats.Figure(v.Base()) }
