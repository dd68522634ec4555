package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

const (
	// pointsMax is how many points a table lists; runs.csv has them all.
	pointsMax = 1000
	// pointsOnScreenMax is how many the terminal shows unasked.
	pointsOnScreenMax = 64
	// troublesMax is how many runs without a result are listed.
	troublesMax = 20
)

type sweepReport struct {
	*study.Survey
	// varying are the shown metrics that are not the same at every point.
	varying []study.Metric
}

func sweep(s *study.Survey, origin Origin) Report {
	r := sweepReport{s, varyingMetrics(s)}
	return Report{
		Title:    "Sweep of " + s.Source,
		Summary:  studySummary(s.Origin, fmt.Sprintf("%s of %s", Count(len(s.Points), "point"), inWords(r.paths()))),
		Findings: r.findings(),
		Warnings: append(r.gaps(), s.Warnings...),
		Sections: []Section{
			{Title: "Response", Blocks: r.curves()},
			{Title: "Means", Detail: len(s.Points) > pointsOnScreenMax, Blocks: []Block{r.means()}},
			{Title: "Runs without a result", Blocks: []Block{r.troubles()}},
			{Title: "Heat maps", Detail: true, Blocks: r.heatMaps()},
			{Title: "Means with 95% intervals", Detail: true, Blocks: r.intervals()},
			studyReproduction(origin, ScenarioCode(s.Scenario)),
		},
	}
}

func (r sweepReport) findings() []string {
	var findings []string
	done := slices.DeleteFunc(slices.Clone(r.Points), func(p study.SurveyPoint) bool { return p.Count(study.Done) < len(p.Runs) })
	if unmet := len(slices.DeleteFunc(slices.Clone(done), func(p study.SurveyPoint) bool { return unmetRuns(p) == 0 })); unmet > 0 {
		findings = append(findings, fmt.Sprintf("An expectation fails at %d of %s.", unmet, Count(len(done), "point")))
	}
	for _, m := range r.varying {
		measured := slices.DeleteFunc(slices.Clone(done), func(p study.SurveyPoint) bool { return p.Estimate(m.Name).N == 0 })
		byMean := func(a, b study.SurveyPoint) int { return cmp.Compare(a.Estimate(m.Name).Mean, b.Estimate(m.Name).Mean) }
		low, high := slices.MinFunc(measured, byMean), slices.MaxFunc(measured, byMean)
		findings = append(findings, fmt.Sprintf("%s goes from %s (at %s) to %s (at %s).", m.Name,
			meanCell(low.Estimate(m.Name), m.Unit).Text, low.Settings, meanCell(high.Estimate(m.Name), m.Unit).Text, high.Settings))
	}
	if len(done) > 1 && len(r.varying) == 0 {
		findings = append(findings, "None of the metrics shown changes from point to point.")
	}
	return findings
}

func varyingMetrics(r *study.Survey) []study.Metric {
	return slices.DeleteFunc(slices.Clone(r.Shown), func(m study.Metric) bool {
		var means []float64
		for _, p := range r.Points {
			if e := p.Estimate(m.Name); e.N > 0 {
				means = append(means, float64(e.Mean))
			}
		}
		return len(slices.Compact(means)) < 2
	})
}

func (r sweepReport) gaps() []string {
	var gaps []string
	for _, g := range []struct {
		status study.Status
		text   string
	}{
		{study.Failed, "Failed: %d of %s. Their points have no means."},
		{study.Missing, "Missing: %d of %s. Their points have no means."},
		{study.Skipped, "Skipped, for settings that contradict each other: %d of %s."},
		{study.Elsewhere, "Left to other shards: %d of %s. Join the shards with merge."},
	} {
		if n := r.Count(g.status); n > 0 {
			gaps = append(gaps, fmt.Sprintf(g.text, n, Count(len(r.Points)*len(r.Seeds), "run")))
		}
	}
	return gaps
}

func unmetRuns(p study.SurveyPoint) int {
	return len(slices.DeleteFunc(slices.Clone(p.Runs), func(r study.Run) bool { return r.Unmet == nil }))
}

// means leaves to a note the metrics that are the same at every point.
func (r sweepReport) means() Table {
	if len(r.varying) == 0 {
		return r.table(r.Shown, meanCell, true)
	}
	t := r.table(r.varying, meanCell, true)
	var constant []string
	for _, m := range r.Shown {
		i := slices.IndexFunc(r.Points, func(p study.SurveyPoint) bool { return p.Estimate(m.Name).N > 0 })
		if i >= 0 && !slices.Contains(r.varying, m) {
			constant = append(constant, m.Name+" is "+meanCell(r.Points[i].Estimate(m.Name), m.Unit).Text)
		}
	}
	if constant != nil {
		t.Note = strings.TrimSpace("Throughout, " + inWords(constant) + ". " + t.Note)
	}
	return t
}

// intervals has few metrics to a table, so that it fits a page.
func (r sweepReport) intervals() []Block {
	if len(r.Seeds) < 2 {
		return nil
	}
	var tables []Block
	for metrics := range slices.Chunk(r.varying, 3) {
		tables = append(tables, r.table(metrics, estimateCell, false))
	}
	return tables
}

func (r sweepReport) table(metrics []study.Metric, cell func(infer.Estimate, param.Unit) Cell, withStatus bool) Table {
	// The first column names a row, so it must tell the points apart.
	t := Table{Columns: []string{strings.Join(r.paths(), ", ")}}
	for _, m := range metrics {
		t.Columns = append(t.Columns, m.Name)
	}
	if withStatus {
		t.Columns = append(t.Columns, "runs")
	}
	for _, p := range r.Points[:min(len(r.Points), pointsMax)] {
		row := []Cell{Word(settingValues(p.Settings))}
		for _, m := range metrics {
			row = append(row, cell(p.Estimate(m.Name), m.Unit))
		}
		t.Add(append(row, pointStatus(p))[:len(t.Columns)]...)
	}
	if len(r.Points) > pointsMax {
		t.Note = fmt.Sprintf("These are the first %s; runs.csv has them all.", Count(pointsMax, "point"))
	}
	return t
}

func (r sweepReport) paths() []string {
	paths := make([]string, len(r.Axes))
	for i, a := range r.Axes {
		paths[i] = a.Path
	}
	return paths
}

func settingValues(p space.Point) string {
	values := make([]string, len(p))
	for i, s := range p {
		values[i] = s.Value
	}
	return strings.Join(values, ", ")
}

func pointStatus(p study.SurveyPoint) Cell {
	for _, status := range []study.Status{study.Failed, study.Missing, study.Skipped, study.Elsewhere} {
		if n := p.Count(status); n > 0 {
			return badIf(status == study.Failed || status == study.Missing, Word(fmt.Sprintf("%s: %d of %d", status, n, len(p.Runs))))
		}
	}
	if n := unmetRuns(p); n > 0 {
		return Word(fmt.Sprintf("expect fails: %d of %d", n, len(p.Runs))).In(Bad)
	}
	return Word("ok")
}

func (r sweepReport) troubles() Table {
	t := Table{Columns: []string{"point", "seed", "status", "cause"}}
	for _, p := range r.Points {
		for i, run := range p.Runs {
			if run.Status == study.Done || run.Status == study.Elsewhere || run.Status == study.Skipped && i > 0 {
				continue
			}
			if len(t.Rows) == troublesMax {
				t.Note = "There are more in runs.csv."
				return t
			}
			t.Add(Word(p.Settings.String()), Word(strconv.FormatUint(run.Seed, 10)), Word(string(run.Status)), Word(run.Error))
		}
	}
	return t
}
