package reports

import (
	"fmt"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/explain"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Explanation describes how one item reached one node, or why it did not.
func Explanation(e *explain.Explanation, origin Origin) Report {
	r := Report{
		Title:   fmt.Sprintf("Item %d at %s", e.Item, e.Node),
		Summary: fmt.Sprintf("In %s, %s published it at %s.", origin.Name, e.Source, secondsCell(e.Published).Text),
	}
	if e.Took.IsNever() {
		r.Findings = []string{"It never arrived. " + commonestLoss(e.Losses)}
	} else {
		r.Findings = deliveryFindings(e)
	}
	r.Sections = []Section{
		{Title: "Where the time went", Blocks: []Block{stageTable(e)}},
		{Title: "Hop by hop", Blocks: []Block{hopTable(e.Hops)}},
		{Title: "Copies that did not get through", Blocks: []Block{lossTable(e.Losses)}},
		{Title: "To reproduce", Detail: true, Blocks: []Block{Code{Text: origin.Command}, Text(origin.Version + ", fingerprint " + e.Fingerprint)}},
	}
	return r
}

func secondsCell(f stats.Figure) Cell { return Number(float64(f), param.UnitDuration) }

func deliveryFindings(e *explain.Explanation) []string {
	since := "publication"
	if e.Catchup {
		since = "the node came up or subscribed"
	}
	findings := []string{fmt.Sprintf("It was delivered %s after %s.", secondsCell(e.Took).Text, since)}
	if len(e.Totals) > 0 {
		most := e.Totals[0]
		findings = append(findings, fmt.Sprintf("The largest part, %s or %s, was: %s.",
			secondsCell(most.Time).Text, Format(float64(most.Time/e.Took), param.UnitRatio), most.Stage))
	}
	return findings
}

func commonestLoss(losses []explain.Loss) string {
	counts, commonest := map[string]int{}, ""
	for _, l := range losses {
		if counts[l.Why]++; counts[l.Why] > counts[commonest] {
			commonest = l.Why
		}
	}
	if len(counts) == 1 {
		return "The cause: " + commonest + "."
	}
	return fmt.Sprintf("The cause, for %d of the %s listed: %s.", counts[commonest], Count(len(losses), "case"), commonest)
}

func stageTable(e *explain.Explanation) Table {
	t := Table{Columns: []string{"stage", "time", "share"}}
	for _, p := range e.Totals {
		t.Add(Word(string(p.Stage)), secondsCell(p.Time), Number(float64(p.Time/e.Took), param.UnitRatio))
	}
	return t
}

func hopTable(hops []explain.Hop) Table {
	t := Table{Columns: []string{"from", "to", "stage", "time"}}
	for _, h := range hops {
		from, to := h.From.String(), h.To.String()
		for _, p := range h.Parts {
			t.Add(Word(from), Word(to), Word(string(p.Stage)), secondsCell(p.Time))
			from, to = "", ""
		}
	}
	return t
}

func lossTable(losses []explain.Loss) Table {
	t := Table{Columns: []string{"from", "to", "at", "why"}}
	for _, l := range losses {
		t.Add(Word(l.From.String()), Word(l.To.String()), secondsCell(l.At), Word(l.Why))
	}
	return t
}
