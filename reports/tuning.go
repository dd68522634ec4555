package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study"
)

type tuningReport struct{ *study.Tuning }

func tuning(t *study.Tuning, origin Origin) Report {
	r := tuningReport{t}
	var goals []string
	for _, g := range t.Goals {
		goals = append(goals, map[bool]string{false: "the lowest ", true: "the highest "}[g.Maximize]+g.Name)
	}
	return Report{
		Title:    "Tuning of " + t.Source,
		Summary:  studySummary(t.Origin, fmt.Sprintf("A search among %s for %s", Count(len(t.Candidates), "candidate"), inWords(goals))),
		Findings: r.findings(),
		Warnings: append(r.cautions(), t.Warnings...),
		Sections: []Section{
			{Title: "Constants", Blocks: r.constants()},
			{Title: "The winner against the defaults, on fresh seeds", Blocks: r.confirmation()},
			{Title: "Pareto front", Blocks: r.front()},
			{Title: "The search", Blocks: append(r.responses(), r.fates())},
			{Title: "Every candidate", Detail: true, Blocks: []Block{r.candidateTable(t.Candidates)}},
			studyReproduction(origin, ScenarioCode(t.Scenario)),
		},
	}
}

func (r tuningReport) findings() []string {
	switch {
	case r.Winner == nil:
		return []string{"No candidate meets every expectation while delivering as much as the defaults. The table of the search says why."}
	case len(r.Winner.Settings) == 0:
		return append([]string{"Keep the defaults: no candidate does better."}, r.remarks()...)
	}
	findings := []string{"The best found is " + r.Winner.Settings.String() + "."}
	if len(r.Goals) > 1 {
		findings[0] = "The best balance of the two goals is " + r.Winner.Settings.String() + "."
	}
	for _, c := range r.Confirmation.Changes[:len(r.Goals)] {
		verdict := map[study.Verdict]string{study.Better: "better than", study.Worse: "worse than"}[c.Verdict]
		findings = append(findings, fmt.Sprintf("On %s, %s is %s with the defaults: it goes %s.",
			Count(len(r.Confirmation.Seeds), "fresh seed"), c.Name, cmp.Or(verdict, "not significantly other than"), changeInWords(c)))
	}
	if !r.Confirmation.DefaultsPass {
		findings = append(findings, "It meets every expectation, which the defaults do not.")
	}
	return append(findings, r.remarks()...)
}

func (r tuningReport) remarks() []string {
	var remarks []string
	for _, c := range r.Constants {
		switch c.Remark {
		case study.NoEffect:
			remarks = append(remarks, fmt.Sprintf("%s had no effect, and keeps its default of %s.", c.Path, c.Default))
		case study.DefaultServes:
			remarks = append(remarks, fmt.Sprintf("%s keeps its default of %s, which does as well as any value tried.", c.Path, c.Default))
		}
	}
	return remarks
}

func (r tuningReport) cautions() []string {
	var cautions []string
	for _, c := range r.Constants {
		if c.Remark == study.AtEdge {
			cautions = append(cautions, fmt.Sprintf("%s=%s is at the edge of its range, %s. A better value may lie beyond.", c.Path, c.Best, c.Range))
		}
	}
	return cautions
}

func (r tuningReport) constants() []Block {
	if r.Winner == nil {
		return nil
	}
	t := Table{Columns: []string{"path", "range", "default", "best", "remark"}}
	for _, c := range r.Constants {
		t.Add(Word(c.Path), Word(c.Range), Word(c.Default), Word(c.Best), Word(string(c.Remark)))
	}
	if r.YAML == "" {
		return []Block{t}
	}
	return []Block{t, Code{Title: "To paste into the scenario", Text: r.YAML}}
}

func (r tuningReport) confirmation() []Block {
	if r.Confirmation == nil {
		return nil
	}
	return []Block{changeTable("", "defaults", "winner", r.Confirmation.Changes), checksTable(r.Confirmation.Checks)}
}

func (r tuningReport) front() []Block {
	if len(r.Goals) < 2 {
		return nil
	}
	front := slices.DeleteFunc(slices.Clone(r.Candidates), func(c *study.Candidate) bool { return !c.Front })
	slices.SortStableFunc(front, func(a, b *study.Candidate) int { return cmp.Compare(a.Goals[0].Mean, b.Goals[0].Mean) })
	place := func(c *study.Candidate) Point {
		return Point{X: float64(c.Goals[0].Sample()), Y: float64(c.Goals[1].Sample())}
	}
	line := Series{Name: "Pareto front", Style: LineDots}
	for _, c := range front {
		line.Points = append(line.Points, place(c))
	}
	chart := Chart{
		Title: "One goal against the other", Note: "No point of the front can gain in one goal without losing in the other.",
		X: metricAxis(r.Goals[0].Metric), Y: metricAxis(r.Goals[1].Metric),
		Series: append([]Series{line}, r.scatter("beaten", place, func(c *study.Candidate) bool { return !c.Front })...),
	}
	if r.Winner != nil {
		chart.Marks = []Mark{{Label: "best balance", From: place(r.Winner).X}}
	}
	return []Block{chart, r.candidateTable(front)}
}

// scatter plots the chosen candidates, the eligible under the given name.
func (r tuningReport) scatter(name string, place func(*study.Candidate) Point, chosen func(*study.Candidate) bool) []Series {
	all := []Series{{Name: name, Style: Dots}, {Name: "fails expect, or delivers less", Style: Dots}}
	for _, c := range r.Candidates {
		if len(c.Goals) == 0 || !chosen(c) {
			continue
		}
		s := &all[1]
		if c.IsEligible() {
			s = &all[0]
		}
		s.Points = append(s.Points, place(c))
	}
	return slices.DeleteFunc(all, func(s Series) bool { return s.Points == nil })
}

// responses draw each goal against each constant.
func (r tuningReport) responses() []Block {
	var charts []Block
	for _, constant := range r.Constants {
		valueOf := func(c *study.Candidate) string { return cmp.Or(c.Settings.Value(constant.Path), constant.Default) }
		var values []string
		for _, c := range r.Candidates {
			if !slices.Contains(values, valueOf(c)) {
				values = append(values, valueOf(c))
			}
		}
		x, places := settingAxis(constant.Path, values)
		x.Log = constant.Log
		for i, g := range r.Goals {
			place := func(c *study.Candidate) Point {
				return estimatePoint(places[slices.Index(values, valueOf(c))], c.Goals[i], g.Unit)
			}
			chart := Chart{Title: g.Name + " by " + constant.Path, X: x, Y: metricAxis(g.Metric), Series: r.scatter("eligible", place, func(*study.Candidate) bool { return true })}
			if best := slices.Index(values, constant.Best); best >= 0 {
				chart.Marks = []Mark{{Label: "best: " + constant.Best, From: places[best]}}
			}
			if len(r.Constants) > 1 {
				chart.Note = "The other constants differ from point to point."
			}
			charts = append(charts, chart)
		}
	}
	return charts
}

func (r tuningReport) fates() Table {
	t := Table{Columns: []string{"fate", "candidates", "first reason"}}
	for _, fate := range []study.Fate{study.Finalist, study.Dropped, study.Unmet, study.DeliversLess, study.Unmeasured, study.Contradictory} {
		met := slices.DeleteFunc(slices.Clone(r.Candidates), func(c *study.Candidate) bool { return c.Fate != fate })
		if len(met) > 0 {
			t.Add(Word(string(fate)), Number(float64(len(met)), param.UnitCount), Word(met[0].Reason))
		}
	}
	return t
}

func (r tuningReport) candidateTable(candidates []*study.Candidate) Table {
	var paths []string
	for _, c := range r.Constants {
		paths = append(paths, c.Path)
	}
	t := Table{Columns: []string{strings.Join(paths, ", ")}}
	for _, g := range r.Goals {
		t.Columns = append(t.Columns, g.Name)
	}
	t.Columns = append(t.Columns, "seeds", "fate")
	for _, c := range candidates {
		var values []string
		for _, constant := range r.Constants {
			values = append(values, cmp.Or(c.Settings.Value(constant.Path), constant.Default+" (default)"))
		}
		row := []Cell{Word(strings.Join(values, ", "))}
		for i, g := range r.Goals {
			if row = append(row, NoData()); i < len(c.Goals) {
				row[i+1] = estimateCell(c.Goals[i], g.Unit)
			}
		}
		t.Add(append(row, Number(float64(c.Seeds), param.UnitCount), Word(strings.TrimSuffix(string(c.Fate)+": "+c.Reason, ": ")))...)
	}
	return t
}
