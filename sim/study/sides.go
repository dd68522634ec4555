package study

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// side is one of the two things that are compared: a scenario's record, which has
// no name, or a sweep's, each named after its point.
type side struct {
	names   []string
	records map[string]record
	// faults say why a point cannot be compared.
	faults map[string]string
	checks Checks
}

// Compare sets two saved results against each other: runs, runs on several seeds,
// baselines, or sweeps point by point. The models say what their metrics mean.
func Compare(before, after string, criteria Criteria, models []sim.Model) (*Comparison, error) {
	var catalogue Catalogue
	for _, m := range models {
		catalogue = append(catalogue, catalogueOf(m)...)
	}
	a, errA := readSide(before, catalogue)
	b, errB := readSide(after, catalogue)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	for _, name := range criteria.Metrics {
		if !a.has(name) && !b.has(name) {
			return nil, refuse("--metric %s: neither %s nor %s has it", name, before, after)
		}
	}
	c := &Comparison{Header: header(KindComparison), Before: before, After: after, Tolerance: criteria.Tolerance}
	var unmatched []string
	for _, name := range a.names {
		if _, shared := b.records[name]; !shared {
			unmatched = append(unmatched, name)
			continue
		}
		each := &Case{Name: cmp.Or(name, filepath.Base(after)), Checks: b.checks}
		if fault := cmp.Or(b.faults[name], a.faults[name]); fault != "" {
			each.Problems = []string{fault}
		} else {
			each.compare(a.records[name], b.records[name], criteria.Metrics, catalogue)
		}
		c.Cases = append(c.Cases, each)
	}
	if c.Cases == nil {
		return nil, refuse("%s and %s have no point in common; compare two results, or two sweeps of the same values", before, after)
	}
	unmatched = append(unmatched, slices.DeleteFunc(b.names, func(name string) bool { _, shared := a.records[name]; return shared })...)
	if unmatched != nil {
		c.Warnings = append(c.Warnings, fmt.Sprintf("Points in only one of the sweeps are left out: %d, such as %s.", len(unmatched), unmatched[0]))
	}
	c.conclude()
	return c, nil
}

func (s side) has(name string) bool {
	return slices.ContainsFunc(s.names, func(point string) bool { return s.records[point].Samples.has(name) })
}

func readSide(path string, catalogue Catalogue) (side, error) {
	result, err := Read(path)
	if err != nil {
		return side{}, err
	}
	switch r := result.(type) {
	case *Survey:
		return sweepSide(path, r), nil
	case *Repetition:
		return single(path, record{flatten(r.Scenario), r.Seeds, r.Samples}, r.Checks)
	case nil:
		return readSingle(path, catalogue)
	}
	return side{}, refuse("%s holds a %s; compare takes runs, baselines and sweeps", path, result.kind())
}

func readSingle(path string, catalogue Catalogue) (side, error) {
	if b, err := load[baseline](path, kindBaseline); err == nil {
		return single(path, b.record, nil)
	}
	r, err := load[sim.Result](path, "")
	if err != nil {
		return side{}, err
	}
	expect := make([]scenarios.Expectation, len(r.Checks))
	for i, c := range r.Checks {
		metric := c.Expect[:max(0, strings.IndexAny(c.Expect, " [<>=!"))]
		expect[i].Text, expect[i].Unit = c.Expect, catalogue.Find(metric).Unit
	}
	return single(path, record{flatten(r.Scenario), []uint64{r.Seed}, runs{r}.withGroups()}, runs{r}.checks(expect))
}

func single(path string, r record, checks Checks) (side, error) {
	if !r.isSound() {
		return side{}, refuse("%s is not a whole result; write one with run --json", path)
	}
	return side{names: []string{""}, records: map[string]record{"": r}, checks: checks}, nil
}

func sweepSide(path string, survey *Survey) side {
	s := side{records: map[string]record{}, faults: map[string]string{}}
	scenario := flatten(survey.Scenario)
	maps.DeleteFunc(scenario, func(path, _ string) bool {
		return slices.ContainsFunc(survey.Axes, func(a space.Axis) bool { return a.Path == path })
	})
	for _, p := range survey.Points {
		if p.Count(Skipped) > 0 {
			continue
		}
		// Sorted, so that the order of the --vary options does not matter.
		name := strings.Join(slices.Sorted(slices.Values(p.Settings.Strings())), " ")
		r := record{scenario, survey.Seeds, p.Samples}
		if s.names, s.records[name] = append(s.names, name), r; p.Count(Done) < len(p.Runs) || !r.isSound() {
			s.faults[name] = "Runs have failed or are missing in " + path + "."
		}
	}
	return s
}
