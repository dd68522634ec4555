// Package simtest runs scenarios from go test, so that a change which breaks a
// scenario's expectations breaks the build.
//
//	func TestPartitionHeals(t *testing.T) {
//		simtest.Run(t, mine.Model{}, "testdata/partition.yaml")
//	}
package simtest

import (
	"errors"
	"strconv"
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/torture"
)

// Run simulates a scenario file or a bundled scenario, with the model's invariants
// checked after every event. It fails the test for each expectation that does not
// hold, and stops it if the scenario is wrong or the run cannot be completed.
func Run(t testing.TB, m sim.Model, name string, options ...scenarios.Option) *sim.Result {
	t.Helper()
	s, err := scenarios.Load(name, []*scenarios.Protocol{sim.Declare(m)}, options...)
	if err != nil {
		t.Fatal(err)
	}
	return RunScenario(t, m, s, sim.Invariants())
}

// RunYAML is [Run] for a scenario that is written in the test.
func RunYAML(t testing.TB, m sim.Model, text string, options ...scenarios.Option) *sim.Result {
	t.Helper()
	return RunScenario(t, m, LoadYAML(t, m, text, options...), sim.Invariants())
}

// LoadYAML reads a scenario for a test that runs it in its own way, and stops the
// test if the scenario is wrong.
func LoadYAML(t testing.TB, m sim.Model, text string, options ...scenarios.Option) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.LoadBytes("scenario.yaml", []byte(text), []*scenarios.Protocol{sim.Declare(m)}, options...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Torture runs so many random scenarios, the same ones each time. It fails the test
// with the smallest scenario that it can find for the first fault.
func Torture(t testing.TB, m sim.Model, runs int) *torture.Result {
	t.Helper()
	result, err := torture.Run(t.Context(), m, torture.Campaign{Seed: 1, Runs: runs})
	if err != nil {
		t.Fatal(err)
	}
	if f := result.Failure; f != nil {
		t.Fatalf("%v\n%s\n%s", f, f.Scenario, f.Stack)
	}
	return result
}

// RunScenario is [Run] for a loaded scenario, with only the options that it is given.
func RunScenario(t testing.TB, m sim.Model, s *scenarios.Scenario, options ...sim.Option) *sim.Result {
	t.Helper()
	result, err := sim.Run(t.Context(), s, m, options...)
	if failure, ok := errors.AsType[*sim.Failure](err); ok {
		t.Fatalf("%s: %v\n%s", s.Name, err, failure.Stack)
	} else if err != nil {
		t.Fatal(err)
	}
	for _, warning := range result.Warnings {
		t.Logf("%s: warning: %s", s.Name, warning)
	}
	for _, c := range result.Checks {
		if !c.Passed {
			t.Errorf("%s, seed %d: expected %s, but %s", s.Name, s.Seed, c.Expect, found(c))
		}
	}
	return result
}

func found(c sim.Check) string {
	switch {
	case c.Absent:
		return "it has no samples"
	case c.Value.IsNever():
		return "it never happened"
	default:
		return "it is " + strconv.FormatFloat(float64(c.Value), 'g', 6, 64) + " in base units"
	}
}
