package reports

import (
	"fmt"
	"math"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/live"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// liveHeadlines are the figures that a live run shows first.
var liveHeadlines = []string{
	"delivery.count", "delivery.missing", "delivery.excused", "copies.per_delivery", "latency.p50", "latency.p90", "latency.p99", "latency.max",
	"catchup.p50", "catchup.p99", "traffic.messages", "traffic.bytes", "connections.closed",
}

// Live sets what a live run measured beside its simulation.
func Live(result *live.Result, protocol *scenarios.Protocol, origin Origin) Report {
	r := newRunReport(result.Result, protocol)
	var all []string
	for _, figure := range protocol.Figures {
		all = append(all, figure.Name)
	}
	var groups []Block
	for _, g := range r.groups {
		table := r.beside(liveHeadlines, result.Simulated.Groups[g.name], g.figures)
		if table.Title = g.name; len(r.groups) > 1 {
			groups = append(groups, table)
		}
	}
	return Report{
		Title:    origin.Name + ", live",
		Summary:  r.summary(),
		Findings: slices.DeleteFunc(append(liveFindings(result), r.expectationFinding()), func(s string) bool { return s == "" }),
		Warnings: result.Warnings,
		Sections: []Section{
			{Title: "Simulated and measured", Blocks: []Block{r.beside(liveHeadlines, result.Simulated.Metrics, result.Metrics)}},
			{Title: "Expectations, as measured", Blocks: []Block{r.expectations()}},
			{Title: "By group", Detail: true, Blocks: groups},
			{Title: "Every figure", Detail: true, Blocks: []Block{r.beside(all, result.Simulated.Metrics, result.Metrics)}},
			{Title: "To repeat", Detail: true, Blocks: []Block{Code{Title: "Command", Text: origin.Command}, ScenarioCode(result.Scenario)}},
		},
	}
}

func liveFindings(r *live.Result) []string {
	delivered := "Live and simulated, the deliveries are the same."
	if r.SameDeliveries() != nil {
		delivered = "Live and simulated, the deliveries DIFFER."
	}
	lag := func(f stats.Figure) string { return Format(float64(f), param.UnitDuration) }
	pace := "kept up with"
	if r.Lag.Behind {
		pace = "FELL BEHIND"
	}
	return []string{delivered, fmt.Sprintf("The machine %s real time: 99%% of events were within %s of their time, and all within %s.",
		pace, lag(r.Lag.P99), lag(r.Lag.Max))}
}

// beside leaves out what neither run has, and what a live run cannot measure.
func (r runReport) beside(metrics []string, simulated, measured stats.Figures) Table {
	t := Table{Columns: []string{"metric", "simulated", "measured", "difference"}}
	for _, metric := range metrics {
		p := live.Compare(metric, simulated, measured)
		if !live.Measures(metric) || math.IsNaN(p.Simulated) && math.IsNaN(p.Measured) {
			continue
		}
		gap := Number(p.Gap(), param.UnitRatio)
		if gap.Value != 0 && !math.IsNaN(gap.Value) {
			gap.Text = fmt.Sprintf("%+.1f%%", 100*gap.Value)
		}
		t.Add(Word(metric), Number(p.Simulated, r.unit(metric)), Number(p.Measured, r.unit(metric)), gap)
	}
	return t
}
