package reports_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

func madeUpProtocol() *scenarios.Protocol {
	m := &param.Metrics{}
	m.Budget("outbox", param.UnitCount, "Items waiting.")
	m.Budget("store_bytes", param.UnitBytes, "Items kept.")
	m.Budget("idle", param.UnitCount, "Never used.")
	m.Gauge("made.score", param.UnitNumber, param.Higher, "A peer's score.")
	m.Counter("made.bans", param.UnitCount, param.Higher, "Peers banned.")
	m.Counter("made.sync_bytes", param.UnitBytes, param.Higher, "Bytes of sync.")
	return &scenarios.Protocol{Name: "made", Metrics: m, Figures: stats.Catalogue(m)}
}

// oneGroup is the result of a run whose only group has these figures.
func oneGroup(figures stats.Figures) *sim.Result {
	return &sim.Result{Metrics: figures, Groups: map[string]stats.Figures{"g": figures}}
}

func reportOf(result *sim.Result) reports.Report {
	return reports.Run(result, madeUpProtocol(), reports.Origin{Name: "made.yaml"})
}

func TestFindingsSayWhatTheFiguresMean(t *testing.T) {
	for want, figures := range map[string]stats.Figures{
		"No delivery was made, and none is missing (0 items published).": {},
		"10 items made 90 deliveries, 90% of those due, with 10 missing.": {
			"items.published": 10, "delivery.count": 90, "delivery.missing": 10, "delivery.ratio": 0.9,
		},
		"From publication, half arrived within 1 s, but more than 1% never did.": {
			"latency.p50": 1, "latency.p99": stats.Never(), "latency.max": stats.Never(),
		},
		"From publication, half arrived within 1 s and 99% within 2 s, but some never did.": {
			"latency.p50": 1, "latency.p99": 2, "latency.max": stats.Never(),
		},
		"Copies received per delivery: 4, of which 70% were duplicates and 5% unwanted.": {
			"copies.per_delivery": 4, "copies.received": 100, "copies.duplicate": 70, "copies.unwanted": 5,
		},
		"No budget ran out. The closest was store_bytes, at 60% of its limit.": {
			"budget.outbox.peak": 1, "budget.outbox.share": 0.1, "budget.store_bytes.peak": 6, "budget.store_bytes.share": 0.6,
		},
		"1 budget ran out: outbox was full for an instant.": {"budget.outbox.peak": 1, "budget.outbox.share": 1},
		"2 budgets ran out: outbox dropped 34,464; store_bytes was full for 3 s.": {
			"budget.outbox.peak": 1, "budget.outbox.share": 1, "budget.outbox.dropped": 34464,
			"budget.store_bytes.peak": 6, "budget.store_bytes.share": 1, "budget.store_bytes.full_time": 3,
		},
	} {
		if got := reportOf(oneGroup(figures)).Findings; !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
}

func TestBytesAndCapacityAgreeWithAHandCalculation(t *testing.T) {
	table := string(reportOf(oneGroup(stats.Figures{
		"nodes.count":   2,
		"traffic.bytes": 1000, "copies.bytes": 900, "copies.duplicate_bytes": 600, "copies.unwanted_bytes": 100,
		"traffic.wire_bytes": 1200, "traffic.header_bytes": 140, "traffic.retransmitted_bytes": 60, "made.sync_bytes": 300,
		"traffic.up_mean": 8, "traffic.down_mean": 16,
		"budget.store_bytes.peak": 750, "budget.store_bytes.share": 0.75,
	})).CSV())
	for _, want := range []string{
		"g,useful,100,", "g,duplicate,300,", "g,unwanted,50,", "g,protocol overhead,50,",
		"g,messages,350,", "g,sync,150,", "g,retransmitted,30,", "g,TCP/IP headers,70,",
		"g,monthly transfer,7776000,", // 3 bytes a second for 30 days
		"g,stored,750,", "Headroom,g,store_bytes,0.25,",
	} {
		if !strings.Contains(table, want) {
			t.Errorf("%q is not in:\n%s", want, table)
		}
	}
	if strings.Contains(table, "idle") {
		t.Errorf("an unused budget is in:\n%s", table)
	}
}

func TestGroupsKeepTheScenariosOrder(t *testing.T) {
	result := &sim.Result{
		Scenario: []byte(`{"nodes": {"zebras": {"count": 1}, "ants": {"count": 2}}}`),
		Groups:   map[string]stats.Figures{"ants": {}, "zebras": {}},
	}
	out := string(reportOf(result).Terminal())
	if above, _, _ := strings.Cut(out, "\nants"); !strings.Contains(above, "\nzebras") {
		t.Errorf("ants come first in:\n%s", out)
	}
}

func TestAGroupThatGotNothingIsChartedAsNever(t *testing.T) {
	page := string(reportOf(oneGroup(stats.Figures{"latency.max": stats.Never()})).HTML())
	if !strings.Contains(page, "<figcaption>Coverage<") || !strings.Contains(page, "never</li>") {
		t.Errorf("the group is not charted in:\n%s", page)
	}
}

// busiest is a result in which every figure moves in every bin, for each of so
// many groups. How many nodes they have changes nothing in a result's size.
func busiest(groups int) *sim.Result {
	figures, series := stats.Figures{}, map[string][]stats.Figure{}
	for i, m := range madeUpProtocol().Figures {
		figures[m.Name] = 100_000
		for bin := range 240 {
			series[m.Name] = append(series[m.Name], stats.Figure(1.1+math.Sin(float64(i+bin))))
		}
	}
	result := &sim.Result{
		Metrics: figures, Groups: map[string]stats.Figures{},
		Series: stats.Series{Step: 1, Metrics: series, Groups: map[string]map[string][]stats.Figure{}},
		Curves: map[string]map[string]stats.Curve{"latency": {}},
		Events: slices.Repeat([]sim.Recovery{{Event: "crash 1 of g0", At: 10, Until: 20, Time: 1}}, 100),
	}
	for i := range groups {
		name := fmt.Sprint("g", i)
		result.Groups[name], result.Series.Groups[name] = figures, series
		result.Curves["latency"][name] = stats.Curve{{Time: 0.1, Share: 0.01}, {Time: 1, Share: 0.995}}
	}
	return result
}

func TestABusyRunsPageHasEveryChartAndStaysSmall(t *testing.T) {
	for _, groups := range []int{7, 200} {
		page := string(reportOf(busiest(groups)).HTML())
		if len(page) > 2_000_000 {
			t.Errorf("with %d groups the page has %d bytes", groups, len(page))
		}
		for _, title := range []string{"Coverage", "Latency distribution", "Sent by the average node", "outbox", "made.score", "made.bans"} {
			if !strings.Contains(page, "<figcaption>"+title+"<") {
				t.Errorf("with %d groups the page has no chart of %s", groups, title)
			}
		}
	}
}
