package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// Study describes the result of any kind of study.
func Study(result study.Result, origin Origin) Report {
	switch r := result.(type) {
	case *study.Repetition:
		return repetition(r, origin)
	case *study.Survey:
		return sweep(r, origin)
	case *study.Tuning:
		return tuning(r, origin)
	case *study.Capacity:
		return capacity(r, origin)
	case *study.Comparison:
		return comparison(r, origin)
	}
	panic(fmt.Sprintf("reports: %T has no report", result))
}

const intervalNote = "Means over the seeds, with 95% intervals in brackets."

// bounded keeps an interval to the values that its figure can take.
func bounded(e infer.Estimate, u param.Unit) (mean, low, high float64) {
	mean, low, high = float64(e.Sample()), float64(e.Low), float64(e.High)
	if mean >= 0 && u != param.UnitNumber {
		low = max(low, 0)
	}
	if mean <= 1 && u == param.UnitRatio {
		high = min(high, 1)
	}
	return mean, low, high
}

func estimateCell(e infer.Estimate, u param.Unit) Cell {
	if e.N == 0 {
		return NoData()
	}
	mean, low, high := bounded(e, u)
	c := Estimate(mean, low, high, u)
	switch {
	case e.Never > 0 && e.Never < e.N:
		c.Text += fmt.Sprintf(" (on %d of %d seeds)", e.Never, e.N)
	case e.Absent > 0:
		c.Text += fmt.Sprintf(" (no samples on %d of %d seeds)", e.Absent, e.Absent+e.N)
	}
	return c
}

// meanCell shows people the mean alone, where a table has no room for more.
func meanCell(e infer.Estimate, u param.Unit) Cell {
	c := estimateCell(e, u)
	c.Text = Format(c.Value, u)
	return c
}

func estimatePoint(x float64, e infer.Estimate, u param.Unit) Point {
	mean, low, high := bounded(e, u)
	return Point{X: x, Y: mean, Low: low, High: high}
}

func checksTable(checks study.Checks) Table {
	t := Table{Columns: []string{"expectation", "mean", "verdict"}}
	for _, c := range checks {
		verdict := Verdict(c.Passed)
		if !c.Passed {
			verdict.Text += " on " + seedList(c.FailedOn)
		}
		t.Add(Word(c.Expect), estimateCell(c.Interval, c.Unit), verdict)
	}
	return t
}

func failedCheck(c study.Check) string {
	return fmt.Sprintf("%s fails on %s (mean %s)", c.Expect, seedList(c.FailedOn), Format(float64(c.Value), c.Unit))
}

// seedList writes "seed 3", "seeds 1 to 10" or "seeds 2, 5 and 9".
func seedList(seeds []uint64) string {
	texts := make([]string, len(seeds))
	for i, seed := range seeds {
		texts[i] = strconv.FormatUint(seed, 10)
	}
	switch n := len(seeds); {
	case n == 1:
		return "seed " + texts[0]
	case n > 2 && seeds[n-1]-seeds[0] == uint64(n-1):
		return "seeds " + texts[0] + " to " + texts[n-1]
	}
	return "seeds " + inWords(texts)
}

// inWords joins a list as a sentence does, and cuts a long one short.
func inWords(items []string) string {
	const most = 6
	if len(items) > most {
		items = append(items[:most-1:most-1], fmt.Sprintf("%d more", len(items)-most+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func studySummary(o study.Origin, what string) string {
	return strings.TrimSpace(readScenario(o.Scenario).Description + " " + what + " on " + seedList(o.Seeds) + ".")
}

func studyReproduction(origin Origin, more ...Block) Section {
	blocks := []Block{Text("Reported by " + origin.Version + ".")}
	if origin.Command != "" {
		blocks = append(blocks, Code{Title: "Command", Text: origin.Command})
	}
	return Section{Title: "To reproduce", Detail: true, Blocks: append(blocks, more...)}
}

// settingAxis lays out values as a user typed them: by size if they are finite
// quantities, and otherwise side by side. It returns the place of each.
func settingAxis(path string, values []string) (Axis, []float64) {
	places := make([]float64, len(values))
	quantities, err := space.Quantities(values, "")
	low, high := math.Inf(1), 0.0
	for i, q := range quantities {
		places[i] = q.Base()
		low, high = min(low, places[i]), max(high, places[i])
	}
	if err == nil && len(values) > 0 && isFinite(high) {
		return Axis{Label: path, Unit: quantities[0].Unit, Log: high >= 16*low}, places
	}
	for i := range places {
		places[i] = float64(i)
	}
	return Axis{Label: path, Names: values}, places
}

func metricAxis(m study.Metric) Axis { return Axis{Label: m.Name, Unit: m.Unit} }

// changeTable sets metrics side by side, under the names of the two sides.
func changeTable(title, before, after string, changes []*study.Change) Table {
	t := Table{Title: title, Columns: []string{"metric", before, after, "change", "95% interval", "verdict"}}
	for _, c := range changes {
		verdict := Word(string(c.Verdict)).In(map[study.Verdict]Tone{study.Better: Good, study.Worse: Bad}[c.Verdict])
		change, interval := changeCells(c)
		t.Add(Word(c.Name), meanCell(c.Before, c.Unit), meanCell(c.After, c.Unit), change, interval, verdict)
	}
	return t
}

// changeCells give the change as a share of the old value, unless that was 0.
func changeCells(c *study.Change) (change, interval Cell) {
	d := c.Difference
	if c.Before.Never != c.After.Never {
		return Word(fmt.Sprintf("never on %s, from %d", Count(c.After.Never, "seed"), c.Before.Never)), Word("")
	}
	if d.N == 0 {
		return NoData(), Word("")
	}
	scale, unit := math.Abs(d.Base), param.UnitRatio
	if scale == 0 {
		scale, unit = 1, c.Unit
	}
	mean, low, high := float64(d.Mean)/scale, float64(d.Low)/scale, float64(d.High)/scale
	change = Estimate(mean, low, high, unit)
	if change.Text = signed(mean, unit); d.Varies() {
		interval = Word(signed(low, unit) + " to " + signed(high, unit))
	}
	return change, interval
}

func signed(v float64, u param.Unit) string {
	if v > 0 {
		return "+" + Format(v, u)
	}
	return Format(v, u)
}

// changeInWords is such as "from 1.2 s to 1.4 s (+17%; 95% interval +15% to +19%)".
func changeInWords(c *study.Change) string {
	change, interval := changeCells(c)
	if interval.Text != "" {
		change.Text += "; 95% interval " + interval.Text
	}
	return fmt.Sprintf("from %s to %s (%s)", meanCell(c.Before, c.Unit).Text, meanCell(c.After, c.Unit).Text, change.Text)
}
