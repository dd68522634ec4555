package reports

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

const (
	// pointsMax is how many points a table lists; runs.csv has them all.
	pointsMax = 1000
	// pointsOnScreenMax is how many the terminal shows unasked.
	pointsOnScreenMax = 64
	// curvesMax is how many lines one chart can tell apart.
	curvesMax = 7
	// troublesMax is how many runs without a result are listed.
	troublesMax = 20
)

type sweepReport struct{ *study.Survey }

func sweep(s *study.Survey, origin Origin) Report {
	r := sweepReport{s}
	var paths []string
	for _, a := range s.Axes {
		paths = append(paths, a.Path)
	}
	return Report{
		Title:    "Sweep of " + s.Source,
		Summary:  studySummary(s.Origin, fmt.Sprintf("%s of %s", Count(len(s.Points), "point"), inWords(paths))),
		Findings: r.findings(),
		Warnings: append(r.gaps(), s.Warnings...),
		Sections: []Section{
			{Title: "Response", Blocks: r.curves()},
			{Title: "Means", Detail: len(s.Points) > pointsOnScreenMax, Blocks: []Block{r.table(false)}},
			{Title: "Runs without a result", Blocks: []Block{r.troubles()}},
			{Title: "Heat maps", Detail: true, Blocks: r.heatMaps()},
			{Title: "Intervals", Detail: true, Blocks: []Block{r.table(true)}},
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
	for _, m := range r.varying() {
		measured := slices.DeleteFunc(slices.Clone(done), func(p study.SurveyPoint) bool { return p.Estimate(m.Name).N == 0 })
		byMean := func(a, b study.SurveyPoint) int { return cmp.Compare(a.Estimate(m.Name).Mean, b.Estimate(m.Name).Mean) }
		low, high := slices.MinFunc(measured, byMean), slices.MaxFunc(measured, byMean)
		findings = append(findings, fmt.Sprintf("%s goes from %s at %s to %s at %s.", m.Name,
			meanCell(low.Estimate(m.Name), m.Unit).Text, low.Settings, meanCell(high.Estimate(m.Name), m.Unit).Text, high.Settings))
	}
	if len(done) > 1 && len(r.varying()) == 0 {
		findings = append(findings, "None of the metrics shown changes from point to point.")
	}
	return findings
}

// varying returns the shown metrics that are not the same at every point.
func (r sweepReport) varying() []study.Metric {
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

func (r sweepReport) table(intervals bool) Table {
	var t Table
	if intervals && len(r.Seeds) < 2 {
		return t
	}
	for _, a := range r.Axes {
		t.Columns = append(t.Columns, a.Path)
	}
	// The first column names a row, so it must tell the points apart.
	t.Columns = []string{strings.Join(t.Columns, ", ")}
	for _, m := range r.Shown {
		t.Columns = append(t.Columns, m.Name)
	}
	t.Columns = append(t.Columns, "runs")
	cell := meanCell
	if intervals {
		cell, t.Note = estimateCell, intervalNote
	}
	for _, p := range r.Points[:min(len(r.Points), pointsMax)] {
		row := []Cell{Word(settingValues(p.Settings))}
		for _, m := range r.Shown {
			row = append(row, cell(p.Estimate(m.Name), m.Unit))
		}
		t.Add(append(row, pointStatus(p))...)
	}
	if len(r.Points) > pointsMax {
		t.Note += fmt.Sprintf(" These are the first %s; runs.csv has them all.", Count(pointsMax, "point"))
	}
	return t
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

// longestAxes returns the indexes of the axes, those with the most values first.
func (r sweepReport) longestAxes() []int {
	order := make([]int, len(r.Axes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(r.Axes[b].Values) - len(r.Axes[a].Values) })
	return order
}

// curves draws each metric along the longest axis, with a line for each setting of the others.
func (r sweepReport) curves() []Block {
	var charts []Block
	for _, m := range r.varying() {
		along := r.Axes[r.longestAxes()[0]]
		x, places := settingAxis(along.Path, along.Values)
		chart := Chart{Title: m.Name, X: x, Y: metricAxis(m)}
		if len(r.Seeds) > 1 {
			chart.Note = "Means over the seeds, with 95% intervals."
		}
		lines, all := map[string]int{}, []Series(nil)
		for _, p := range r.Points {
			name := p.Settings.Without(along.Path).String()
			if _, seen := lines[name]; !seen {
				lines[name], all = len(all), append(all, Series{Name: name, Style: LineDots})
			}
			line := &all[lines[name]]
			line.Points = append(line.Points, estimatePoint(places[len(line.Points)%len(places)], p.Estimate(m.Name), m.Unit))
		}
		for i := range min(len(all), curvesMax) {
			line := all[i*(len(all)-1)/max(1, min(len(all), curvesMax)-1)]
			slices.SortStableFunc(line.Points, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
			chart.Series = append(chart.Series, line)
		}
		if len(all) > curvesMax {
			chart.Note += fmt.Sprintf(" %d of %d lines are drawn.", curvesMax, len(all))
		}
		charts = append(charts, chart)
	}
	return charts
}

// heatMaps draw each metric over the two longest axes, with any others at their first values.
func (r sweepReport) heatMaps() []Block {
	order := r.longestAxes()
	if len(order) < 2 || len(r.Axes[order[1]].Values) < 2 {
		return nil
	}
	x, y := r.Axes[order[1]], r.Axes[order[0]]
	var maps []Block
	for _, m := range r.varying() {
		h := HeatMap{Title: m.Name, Unit: m.Unit, X: Axis{Label: x.Path, Names: x.Values}, Y: Axis{Label: y.Path, Names: y.Values}}
		if rest := r.Points[0].Settings.Without(x.Path).Without(y.Path); len(rest) > 0 {
			h.Note = "At " + rest.String() + "."
		}
		for row := range y.Values {
			values := make([]float64, len(x.Values))
			for column := range values {
				values[column] = float64(r.Points[row*r.stride(order[0])+column*r.stride(order[1])].Estimate(m.Name).Sample())
			}
			h.Values = append(h.Values, values)
		}
		maps = append(maps, h)
	}
	return maps
}

// stride is how far apart the points are that differ by one value of an axis.
func (r sweepReport) stride(axis int) int { return space.Size(r.Axes[axis+1:], study.MaxRuns) }

// RunsCSV returns a sweep with one row for each run: its settings as typed, its
// seed and fate, and every metric in base units.
func RunsCSV(s *study.Survey) []byte {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	var heading []string
	for _, a := range s.Axes {
		heading = append(heading, SpreadsheetText(a.Path))
	}
	heading = append(heading, "seed", "status", "passed", "fingerprint")
	for _, m := range s.Catalogue {
		heading = append(heading, SpreadsheetText(m.Name))
	}
	_ = w.Write(append(heading, "error")) // writing to memory cannot fail
	for _, p := range s.Points {
		for i, run := range p.Runs {
			if run.Status != study.Elsewhere {
				_ = w.Write(runRecord(p, i, s.Catalogue))
			}
		}
	}
	w.Flush()
	return out.Bytes()
}

func runRecord(p study.SurveyPoint, i int, metrics study.Catalogue) []string {
	var record []string
	for _, s := range p.Settings {
		if _, err := param.Parse(param.UnitNumber, s.Value); err != nil { // -1 is no formula
			s.Value = SpreadsheetText(s.Value)
		}
		record = append(record, s.Value)
	}
	run, passed := p.Runs[i], ""
	if run.Status == study.Done {
		passed = strconv.FormatBool(run.Unmet == nil)
	}
	record = append(record, strconv.FormatUint(run.Seed, 10), string(run.Status), passed, SpreadsheetText(run.Fingerprint))
	for _, m := range metrics {
		field := ""
		if samples := p.Samples[m.Name]; samples != nil {
			field = SpreadsheetNumber(float64(samples[i]))
		}
		record = append(record, field)
	}
	return append(record, SpreadsheetText(run.Error))
}
