package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study"
)

type capacityReport struct{ *study.Capacity }

func capacity(c *study.Capacity, origin Origin) Report {
	r := capacityReport{c}
	return Report{
		Title:    "Capacity of " + c.Source,
		Summary:  studySummary(c.Origin, fmt.Sprintf("A search of %s from %s to %s", c.Path, c.Range[0], c.Range[1])),
		Findings: r.findings(),
		Warnings: append(r.cautions(), c.Warnings...),
		Sections: []Section{
			{Title: "The knee", Blocks: r.knees()},
			{Title: "Resources", Blocks: []Block{r.resources()}},
			{Title: "The values that decided it", Blocks: []Block{r.table(r.decisive())}},
			{Title: "Every value tried", Detail: true, Blocks: []Block{r.table(r.Levels)}},
			studyReproduction(origin, ScenarioCode(c.Scenario)),
		},
	}
}

func runLength(l *study.Level) string { return Format(float64(l.Duration), param.UnitDuration) }

func (r capacityReport) findings() []string {
	switch r.Finding {
	case study.AllHold:
		return []string{fmt.Sprintf("The range holds no limit: %s holds from %s to %s, on runs of %s. Widen the range.", r.Path, r.Range[0], r.Range[1], runLength(r.Holding))}
	case study.NothingHolds:
		return append([]string{fmt.Sprintf("The range holds no limit: %s fails at every value tried from %s to %s.", r.Path, r.Range[0], r.Range[1])}, r.causes()...)
	}
	direction := "down"
	if r.FailsHigh {
		direction = "up"
	}
	answer := fmt.Sprintf("The limit is %s: %s holds %s to there on every seed", r.Holding.Text, r.Path, direction)
	if r.Sustained {
		answer += ", with no backlog growing over " + runLength(r.Holding)
	}
	findings := append([]string{answer + "."}, r.causes()...)
	if a := r.Apparent; a != nil && a.Value != r.Holding.Value {
		findings = append(findings, fmt.Sprintf("A run of %s meets its expectations %s to %s, but that does not last.", runLength(a), direction, a.Text))
	}
	return findings
}

func (r capacityReport) causes() []string {
	var exhausted []string
	for _, resource := range r.Failing.Resources {
		if resource.Exhausted {
			exhausted = append(exhausted, resource.Name)
		}
	}
	resource := "No link, worker or budget ran out."
	switch {
	case exhausted != nil:
		resource = "What ran out: " + inWords(exhausted) + "."
	case len(r.Failing.Resources) > 0:
		busiest := r.Failing.Resources[0]
		resource += fmt.Sprintf(" The most used is %s, at %s.", busiest.Name, Format(float64(busiest.Share), param.UnitRatio))
	}
	return []string{fmt.Sprintf("At %s, over %s, %s.", r.Failing.Text, runLength(r.Failing), strings.Join(faults(r.Failing), "; ")), resource}
}

func faults(l *study.Level) []string {
	var all []string
	for _, c := range l.Checks.Failed() {
		all = append(all, failedCheck(c))
	}
	for _, b := range l.Backlogs {
		if b.Full {
			all = append(all, strings.TrimSuffix(b.Name, ".peak")+" stays full and drops")
		} else {
			all = append(all, fmt.Sprintf("%s keeps growing (%s, then %s)", b.Name, Format(float64(b.Middle), b.Unit), Format(float64(b.Last), b.Unit)))
		}
	}
	return all
}

func (r capacityReport) cautions() []string {
	var cautions []string
	if !r.Monotone {
		cautions = append(cautions, "The response is not monotone: values hold and fail by turns. The limit is the first failure met; see the table, and narrow the range.")
	}
	if !r.Sustained && r.Finding != study.NothingHolds {
		cautions = append(cautions, "No workload runs at a steady rate to the end, so backlogs were not checked and no longer run was made.")
	}
	return cautions
}

// knees draw each expectation's figure, and each resource in use, against the value.
func (r capacityReport) knees() []Block {
	var charts []Block
	for _, check := range r.Levels[0].Checks {
		chart := r.chart(check.Expect, Axis{Label: "Mean over the seeds", Unit: check.Unit})
		if check.Bound != 0 {
			chart.Limits = []Limit{{Label: "expected", Y: float64(check.Bound)}}
		}
		for _, l := range r.Levels {
			if i := slices.IndexFunc(l.Checks, func(c study.Check) bool { return c.Expect == check.Expect }); i >= 0 {
				extend(&chart, "runs of "+runLength(l), estimatePoint(float64(l.Value), l.Checks[i].Interval, check.Unit))
			}
		}
		charts = append(charts, chart)
	}
	use := r.chart("Resources in use, on runs of "+runLength(r.Levels[0]), Axis{Label: "Share, at the busiest node", Unit: param.UnitRatio})
	for _, name := range r.busiest(4) {
		for _, l := range r.Levels {
			if l.Duration == r.Levels[0].Duration {
				extend(&use, name, Point{X: float64(l.Value), Y: float64(l.Resource(name).Share)})
			}
		}
	}
	return append(charts, use)
}

func (r capacityReport) chart(title string, y Axis) Chart {
	chart := Chart{Title: title, X: Axis{Label: r.Path, Unit: r.Unit, Log: r.Log}, Y: y}
	if r.Limit != nil {
		chart.Marks = []Mark{{Label: "limit: " + r.Holding.Text, From: *r.Limit}}
	}
	return chart
}

// extend adds a point to a chart's last series, or to a new one if that has another name.
func extend(chart *Chart, name string, p Point) {
	if n := len(chart.Series); n == 0 || chart.Series[n-1].Name != name {
		chart.Series = append(chart.Series, Series{Name: name, Style: LineDots})
	}
	last := &chart.Series[len(chart.Series)-1]
	last.Points = append(last.Points, p)
}

// busiest names the resources most likely to matter at the limit.
func (r capacityReport) busiest(most int) []string {
	var names []string
	for _, resource := range cmp.Or(r.Failing, r.Holding).Resources {
		names = append(names, resource.Name)
	}
	return names[:min(len(names), most)]
}

func (r capacityReport) resources() Table {
	t := Table{Columns: []string{"resource"}, Note: "The share in use at the busiest node, late in the run. Only this protocol's traffic is counted."}
	levels := slices.DeleteFunc([]*study.Level{r.Holding, r.Failing}, func(l *study.Level) bool { return l == nil })
	for _, l := range levels {
		t.Columns = append(t.Columns, "at "+l.Text)
	}
	for _, name := range r.busiest(8) {
		row := []Cell{Word(name)}
		for _, l := range levels {
			resource := l.Resource(name)
			row = append(row, badIf(resource.Exhausted && !l.Holds, Number(float64(resource.Share), param.UnitRatio)))
		}
		t.Add(row...)
	}
	return t
}

// decisive returns the ends of the range and the longest runs, or all if they are erratic.
func (r capacityReport) decisive() []*study.Level {
	longest := r.Levels[len(r.Levels)-1].Duration
	levels := slices.DeleteFunc(slices.Clone(r.Levels), func(l *study.Level) bool {
		return r.Monotone && l.Duration != longest && l != r.Failing && !slices.Contains(r.Range[:], l.Text)
	})
	slices.SortStableFunc(levels, func(a, b *study.Level) int { return cmp.Compare(a.Value, b.Value) })
	return levels
}

func (r capacityReport) table(levels []*study.Level) Table {
	units := map[string]param.Unit{"delivery.ratio": param.UnitRatio, "latency.p99": param.UnitDuration, "catchup.p99": param.UnitDuration}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(units)), func(name string) bool { return r.Levels[0].Metrics[name].N == 0 })
	t := Table{Columns: slices.Concat([]string{r.Path, "run"}, names, []string{"verdict"})}
	for _, l := range levels {
		row := []Cell{Word(l.Text), Number(float64(l.Duration), param.UnitDuration)}
		for _, name := range names {
			row = append(row, meanCell(l.Metrics[name], units[name]))
		}
		t.Add(append(row, levelVerdict(l))...)
	}
	return t
}

func levelVerdict(l *study.Level) Cell {
	switch failed := l.Checks.Failed(); {
	case len(failed) > 0:
		return Word("fails " + failed[0].Expect).In(Bad)
	case len(l.Backlogs) > 0:
		return Word("backlog in " + l.Backlogs[0].Name).In(Bad)
	}
	return Word("holds").In(Good)
}
