package reports

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hearsay-sim/hearsay/sim/study"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
)

func repetition(r *study.Repetition, origin Origin) Report {
	intervals, extremes := metricTables(r)
	return Report{
		Title:    r.Source,
		Summary:  studySummary(r.Origin, "The same scenario"),
		Findings: repetitionFindings(r),
		Warnings: r.Warnings,
		Sections: []Section{
			{Title: "Expectations", Blocks: []Block{checksTable(r.Checks)}},
			{Title: "Metrics", Blocks: []Block{intervals}},
			{Title: "By group", Blocks: []Block{groupIntervals(r)}},
			{Title: "Seed by seed", Detail: true, Blocks: append(seedCharts(r), extremes)},
			studyReproduction(origin, ScenarioCode(r.Scenario)),
		},
	}
}

func repetitionFindings(r *study.Repetition) []string {
	var findings, figures []string
	for _, c := range r.Checks.Failed() {
		findings = append(findings, failedCheck(c)+".")
	}
	if len(r.Checks) > 0 && findings == nil {
		findings = append(findings, "Every expectation holds on every seed.")
	}
	for _, m := range r.Headlines() {
		if e := r.Intervals[m.Name]; e.Mean != 0 {
			figures = append(figures, m.Name+" is "+estimateCell(e, m.Unit).Text)
		}
	}
	if figures != nil {
		findings = append(findings, inWords(figures)+".")
	}
	return findings
}

// metricTables are two, since a terminal has no room for both beside the longest names.
func metricTables(r *study.Repetition) (intervals, extremes Table) {
	intervals.Columns = []string{"metric", "mean (95% interval)"}
	extremes.Columns = []string{"metric", "lowest", "highest"}
	zeros := 0
	for _, m := range r.Catalogue {
		samples := slices.DeleteFunc(slices.Clone(r.Samples[m.Name]), infer.Sample.IsAbsent)
		if len(samples) == 0 {
			continue
		}
		low, high := float64(slices.Min(samples)), float64(slices.Max(samples))
		if low == 0 && high == 0 {
			zeros++
			continue
		}
		intervals.Add(Word(m.Name), estimateCell(r.Intervals[m.Name], m.Unit))
		extremes.Add(Word(m.Name), Number(low, m.Unit), Number(high, m.Unit))
	}
	if zeros > 0 {
		intervals.Note = fmt.Sprintf("Left out for being 0 on every seed: %s.", Count(zeros, "metric"))
	}
	return intervals, extremes
}

func groupIntervals(r *study.Repetition) Table {
	t := Table{Columns: []string{"group"}, Note: intervalNote}
	if len(r.GroupIntervals) < 2 {
		return t
	}
	for _, m := range r.Headlines() {
		t.Columns = append(t.Columns, m.Name)
	}
	for _, group := range slices.Sorted(maps.Keys(r.GroupIntervals)) {
		row := []Cell{Word(group)}
		for _, m := range r.Headlines() {
			row = append(row, estimateCell(r.GroupIntervals[group][m.Name], m.Unit))
		}
		t.Add(row...)
	}
	return t
}

// seedCharts show the headline metrics that differ from seed to seed.
func seedCharts(r *study.Repetition) []Block {
	x := Axis{Label: "Seed"}
	for _, seed := range r.Seeds {
		x.Names = append(x.Names, strconv.FormatUint(seed, 10))
	}
	var charts []Block
	for _, m := range r.Headlines() {
		e, dots := r.Intervals[m.Name], Series{Style: Dots}
		if e.Low == e.High && e.Never == 0 {
			continue
		}
		for i, sample := range r.Samples[m.Name] {
			dots.Points = append(dots.Points, Point{X: float64(i), Y: float64(sample)})
		}
		chart := Chart{Title: m.Name, X: x, Y: metricAxis(m), Series: []Series{dots}}
		if e.Never == 0 {
			chart.Limits = []Limit{{Label: "mean", Y: float64(e.Mean)}}
		}
		charts = append(charts, chart)
	}
	return charts
}
