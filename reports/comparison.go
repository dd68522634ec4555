package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study"
)

// movedMax is how many untested metrics are listed for one case.
const movedMax = 8

func comparison(c *study.Comparison, origin Origin) Report {
	r := Report{
		Title: "Comparison of " + c.After + " with " + c.Before,
		Summary: fmt.Sprintf("A metric is worse if a paired t-test over the seeds, with Holm's correction, is significant at 5%% and the change is beyond %s.",
			Format(c.Tolerance, param.UnitRatio)),
		Findings: comparisonFindings(c),
		Warnings: slices.Clone(c.Warnings),
	}
	if len(c.Cases) > 1 {
		r.Sections = append(r.Sections, Section{Title: "Overview", Blocks: []Block{overview(c)}})
	}
	for _, each := range c.Cases {
		quiet := each.Passed && len(c.Cases) > 1 && (each.Identical || len(each.Tested) == 0)
		if !quiet {
			r.Sections = append(r.Sections, Section{Title: each.Name, Blocks: caseBlocks(each)})
		}
		for _, w := range each.Warnings {
			if !slices.Contains(r.Warnings, w) && !quiet {
				r.Warnings = append(r.Warnings, w)
			}
		}
	}
	r.Sections = append(r.Sections, studyReproduction(origin))
	return r
}

func comparisonFindings(c *study.Comparison) []string {
	var findings []string
	identical, recorded := 0, 0
	for _, each := range c.Cases {
		for _, fault := range caseFaults(each) {
			if len(c.Cases) > 1 {
				fault = each.Name + ": " + fault
			}
			findings = append(findings, fault)
		}
		if each.Identical {
			identical++
		}
		if each.Recorded {
			recorded++
		}
	}
	switch {
	case recorded > 0:
		return append([]string{fmt.Sprintf("Recorded %s.", Count(recorded, "baseline"))}, findings...)
	case !c.Passed:
		return findings
	case identical == len(c.Cases):
		return []string{"Passed: every metric is identical."}
	}
	return []string{"Passed: no tested metric is worse."}
}

// caseFaults says, a sentence each, why a case fails.
func caseFaults(c *study.Case) []string {
	all := slices.Clone(c.Problems)
	for _, check := range c.Checks.Failed() {
		all = append(all, failedCheck(check)+".")
	}
	if !c.Recorded {
		for _, change := range c.Regressions() {
			all = append(all, regression(change))
		}
	}
	return all
}

func regression(c *study.Change) string { return c.Name + " got worse, " + changeInWords(c) + "." }

func overview(c *study.Comparison) Table {
	t := Table{Columns: []string{"case", "seeds", "metrics", "verdict"}}
	for _, each := range c.Cases {
		t.Add(Word(each.Name), Number(float64(len(each.Seeds)), param.UnitCount), Word(caseState(each)), Verdict(each.Passed))
	}
	return t
}

func caseState(c *study.Case) string {
	switch {
	case c.Identical:
		return "identical"
	case len(c.Problems) > 0:
		return "missing"
	case c.Recorded:
		return "recorded"
	case len(c.Regressions()) > 0:
		return "worse"
	}
	return "changed, none worse"
}

func caseBlocks(c *study.Case) []Block {
	edits := Table{Title: "The scenario was edited", Columns: []string{"path", "before", "after"}}
	for _, e := range c.Edits {
		edits.Add(Word(e.Path), Word(cmp.Or(e.Before, "(none)")), Word(cmp.Or(e.After, "(none)")))
	}
	moved := slices.Clone(c.Moved)
	slices.SortStableFunc(moved, func(a, b *study.Change) int { return cmp.Compare(size(b), size(a)) })
	others := changeTable("Other metrics that moved, which fail nothing", "before", "after", moved[:min(len(moved), movedMax)])
	if len(moved) > movedMax {
		others.Note = fmt.Sprintf("These moved most, of %d. The JSON result has them all.", len(moved))
	}
	return []Block{edits, changeTable("Tested metrics", "before", "after", c.Tested), changeChart(c.Tested), others, checksTable(c.Checks)}
}

// size is a change as a share of the old value, and 0 if it is neither good nor bad.
func size(c *study.Change) float64 {
	if c.Worse == param.Neither {
		return 0
	}
	return math.Abs(float64(c.Difference.Mean) / c.Difference.Base)
}

// changeChart shows each change with its interval, unless nothing changed.
func changeChart(changes []*study.Change) Chart {
	chart := Chart{Title: "Change, with 95% intervals", X: Axis{Names: []string{}}, Y: Axis{Label: "Share of the value before", Unit: param.UnitRatio}}
	for _, c := range changes {
		if cell, _ := changeCells(c); c.Verdict != study.Same && c.Difference.Base != 0 && cell.Unit != "" {
			point := Point{X: float64(len(chart.X.Names)), Y: cell.Value, Low: cell.Low, High: cell.High}
			chart.X.Names = append(chart.X.Names, fmt.Sprint(len(chart.X.Names)+1))
			chart.Series = append(chart.Series, Series{Name: fmt.Sprintf("%d: %s", len(chart.X.Names), c.Name), Style: Dots, Points: []Point{point}})
		}
	}
	return chart
}
