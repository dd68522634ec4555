package study

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
)

// DefaultTolerance is how much worse a metric may get, as a share of its old value.
const DefaultTolerance = 0.03

// Criteria say what counts as a regression.
type Criteria struct {
	// Metrics are the figures to test, by default the usual handful.
	Metrics   []string
	Tolerance float64
}

// Comparison sets scenarios, or the points of sweeps, against earlier ones.
type Comparison struct {
	Header
	Before    string  `json:"before"`
	After     string  `json:"after"`
	Tolerance float64 `json:"tolerance"`
	Passed    bool    `json:"passed"`
	Cases     []*Case `json:"cases"`
	// Warnings concern the whole comparison, and fail nothing.
	Warnings []string `json:"warnings,omitempty"`
}

// Case is one scenario, before and after.
type Case struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Problems kept the case, or a metric, from being compared. They fail it.
	Problems []string `json:"problems,omitempty"`
	Seeds    []uint64 `json:"seeds,omitempty"`
	// Identical says that every metric is the same on every seed.
	Identical bool `json:"identical"`
	// Recorded says that the case has just become the baseline.
	Recorded bool   `json:"recorded,omitempty"`
	Edits    []Edit `json:"edits,omitempty"`
	// Tested are the metrics that can fail the case, and Moved the others that changed.
	Tested   []*Change `json:"tested,omitempty"`
	Moved    []*Change `json:"moved,omitempty"`
	Checks   Checks    `json:"checks,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Edit is a difference between two scenarios. A side that lacks the path is "".
type Edit struct {
	Path   string `json:"path"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Verdict is the judgement on one metric.
type Verdict string

// The verdicts. Only Worse fails.
const (
	Same      Verdict = "same"
	Unproven  Verdict = "not significant"
	Tolerated Verdict = "within tolerance"
	Better    Verdict = "better"
	Worse     Verdict = "worse"
	// Changed is the verdict on a metric for which neither direction is worse.
	Changed Verdict = "changed"
)

// Change is one metric, before and after.
type Change struct {
	Metric
	Before infer.Estimate `json:"before"`
	After  infer.Estimate `json:"after"`
	// Difference has Holm's correction applied to its P if the metric is tested.
	Difference infer.Difference `json:"difference"`
	Verdict    Verdict          `json:"verdict"`
}

func newChange(m Metric, before, after []infer.Sample) *Change {
	n := min(len(before), len(after))
	if n > 0 {
		before, after = before[:n], after[:n]
	}
	return &Change{Metric: m, Before: infer.Summarise(before), After: infer.Summarise(after), Difference: infer.Paired(before, after)}
}

func (c *Change) judge(tolerance float64) {
	d := c.Difference
	switch {
	case c.After.Never > c.Before.Never:
		c.Verdict = c.direction(true)
	case d.P < infer.Alpha && d.Exceeds(tolerance):
		c.Verdict = c.direction(d.Mean > 0)
	case c.After.Never < c.Before.Never:
		c.Verdict = c.direction(false)
	case c.After.N != c.Before.N && d.N == 0:
		c.Verdict = Changed
	case d.Mean == 0 && !d.Varies():
		c.Verdict = Same
	case d.P < infer.Alpha:
		c.Verdict = Tolerated
	default:
		c.Verdict = Unproven
	}
}

func (c *Change) direction(rose bool) Verdict {
	switch {
	case c.Worse == param.Neither:
		return Changed
	case rose == (c.Worse == param.Higher):
		return Worse
	}
	return Better
}

// isReal says whether the metric moved significantly and beyond the tolerance.
func (c *Change) isReal() bool {
	return c.Verdict == Better || c.Verdict == Worse || c.Verdict == Changed
}

// Regressions returns the tested metrics that got worse.
func (c *Case) Regressions() []*Change {
	return slices.DeleteFunc(slices.Clone(c.Tested), func(c *Change) bool { return c.Verdict != Worse })
}

// record is one side of a case.
type record struct {
	// Scenario maps each path of the resolved scenario to its value.
	Scenario map[string]string `json:"scenario"`
	Seeds    []uint64          `json:"seeds"`
	Samples  Samples           `json:"metrics"`
}

// compare fills in a case, but for the verdicts. With no names, it tests the headlines.
func (c *Case) compare(before, after record, names []string, catalogue Catalogue) {
	c.Seeds, c.Edits = after.Seeds[:min(len(before.Seeds), len(after.Seeds))], edits(before.Scenario, after.Scenario)
	if len(before.Seeds) != len(after.Seeds) {
		c.Warnings = append(c.Warnings, "The two sides have different numbers of seeds, so the last of the longer are not compared.")
	}
	if !slices.Equal(c.Seeds, before.Seeds[:len(c.Seeds)]) {
		c.Warnings = append(c.Warnings, "The two sides ran on different seeds, so only a larger change can be detected.")
	}
	if len(c.Seeds) == 1 {
		c.Warnings = append(c.Warnings, "One seed gives no interval, so a change may be chance. Use --seeds 10.")
	}
	if names == nil {
		names = headlinesOf(before.Samples.has)
	}
	for _, name := range names {
		change := newChange(catalogue.Find(name), before.Samples[name], after.Samples[name])
		switch {
		case change.Before.N == 0:
			c.Problems = append(c.Problems, name+" is missing from the baseline.")
		case change.After.N < change.Before.N:
			c.Problems = append(c.Problems, name+" is missing: it had samples before, and on some seeds has none now.")
		default:
			c.Tested = append(c.Tested, change)
		}
	}
	c.Identical = true
	for _, name := range slices.Sorted(maps.Keys(before.Samples)) {
		if isSame(before.Samples[name], after.Samples[name]) || isProbe(name) && !slices.Contains(names, name) {
			continue
		}
		if c.Identical = false; !slices.Contains(names, name) {
			c.Moved = append(c.Moved, newChange(catalogue.Find(name), before.Samples[name], after.Samples[name]))
		}
	}
	if len(c.Seeds) == 1 && before.Seeds[0] != after.Seeds[0] {
		for _, change := range slices.Concat(c.Tested, c.Moved) {
			change.Difference.P = 1 // two unrelated runs cannot be told from chance
		}
	}
}

func isSame(before, after []infer.Sample) bool {
	n := min(len(before), len(after))
	return n > 0 && slices.EqualFunc(before[:n], after[:n], infer.Sample.Equal)
}

func isProbe(name string) bool { return name != "" && name[len(name)-1] == ']' }

func edits(before, after map[string]string) []Edit {
	var all []Edit
	for path, value := range before {
		if after[path] != value {
			all = append(all, Edit{path, value, after[path]})
		}
	}
	for path, value := range after {
		if _, had := before[path]; !had && value != "" {
			all = append(all, Edit{path, "", value})
		}
	}
	slices.SortFunc(all, func(a, b Edit) int { return cmp.Compare(a.Path, b.Path) })
	return all
}

// conclude passes judgement. The tests of all the cases are one family, since one
// false alarm among them fails the whole comparison.
func (c *Comparison) conclude() {
	var family []*infer.Difference
	for _, each := range c.Cases {
		for _, change := range each.Tested {
			family = append(family, &change.Difference)
		}
	}
	infer.Holm(family)
	c.Passed = true
	for _, each := range c.Cases {
		each.conclude(c.Tolerance)
		c.Passed = c.Passed && each.Passed
	}
}

func (c *Case) conclude(tolerance float64) {
	for _, change := range slices.Concat(c.Tested, c.Moved) {
		change.judge(tolerance)
	}
	for _, change := range c.Tested {
		if d := change.Difference; change.Verdict == Unproven && d.Exceeds(tolerance) && change.direction(d.Mean > 0) == Worse && !c.Recorded {
			c.Warnings = append(c.Warnings, c.Name+": "+change.Name+" may be worse, but the seeds differ too much to tell. More seeds, or more items a run, would settle it.")
		}
	}
	c.Moved = slices.DeleteFunc(c.Moved, func(m *Change) bool { return !m.isReal() })
	c.Passed = len(c.Problems) == 0 && c.Checks.Passed() && (c.Recorded || len(c.Regressions()) == 0)
}
