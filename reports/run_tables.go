package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// groupColumn is one column of a table that has a row for each group.
type groupColumn struct {
	heading string
	cell    func(group) Cell
}

func (r runReport) column(heading, metric string) groupColumn {
	return groupColumn{heading, func(g group) Cell { return r.cell(g, metric) }}
}

// alarm is a column in which anything but 0 is bad.
func (r runReport) alarm(heading, metric string) groupColumn {
	return groupColumn{heading, func(g group) Cell { return badIf(g.get(metric) > 0, r.cell(g, metric)) }}
}

func badIf(bad bool, c Cell) Cell {
	if bad {
		return c.In(Bad)
	}
	return c
}

func groupTable(groups []group, columns ...groupColumn) Table {
	t := Table{Columns: []string{"group"}}
	for _, c := range columns {
		t.Columns = append(t.Columns, c.heading)
	}
	for _, g := range groups {
		row := []Cell{Word(g.name)}
		for _, c := range columns {
			row = append(row, c.cell(g))
		}
		t.Add(row...)
	}
	return t
}

func (r runReport) expectations() Table {
	t := Table{Columns: []string{"expectation", "measured", "result"}}
	for _, c := range r.Checks {
		t.Add(Word(c.Expect), r.measured(c), Verdict(c.Passed))
	}
	return t
}

func (r runReport) measured(c sim.Check) Cell {
	if c.Absent {
		cell := NoData()
		cell.Text = "no samples"
		return cell
	}
	metric := c.Expect
	if end := strings.IndexAny(metric, " [<>=!"); end >= 0 {
		metric = metric[:end]
	}
	return Number(float64(c.Value), r.unit(strings.ToLower(metric)))
}

func (r runReport) percentiles(distribution string) []groupColumn {
	var columns []groupColumn
	for _, p := range []string{"p50", "p90", "p99", "max"} {
		metric := distribution + "." + p
		columns = append(columns, groupColumn{p, func(g group) Cell { return badIf(g.figures[metric].IsNever(), r.cell(g, metric)) }})
	}
	return columns
}

func (r runReport) delivery() Table {
	return groupTable(r.rows(), append([]groupColumn{
		r.column("nodes", "nodes.count"),
		r.column("delivered", "delivery.ratio"),
		r.alarm("missing", "delivery.missing"),
		r.column("excused", "delivery.excused"),
	}, r.percentiles("latency")...)...)
}

func (r runReport) catchUp() Table {
	late := slices.DeleteFunc(slices.Clone(r.groups), func(g group) bool { return !g.has("catchup.p50") })
	return groupTable(late, r.percentiles("catchup")...)
}

func (r runReport) recovery() Table {
	t := Table{
		Columns: []string{"event", "began", "ended", "time to recover"},
		Note:    "Recovery runs from an event's end, or its start if it has none, until all then due was delivered.",
	}
	seconds := func(f stats.Figure) Cell { return Number(float64(f), param.UnitDuration) }
	for _, e := range r.Events {
		t.Add(Word(e.Event), seconds(e.At), seconds(e.Until), badIf(e.Time.IsNever(), seconds(e.Time)))
	}
	return t
}

func shareOfCopies(g group, metric string) Cell {
	return Number(g.get(metric)/g.get("copies.received"), param.UnitRatio) // NaN if there were none
}

func (r runReport) bandwidth() []groupColumn {
	return []groupColumn{
		r.column("up mean", "traffic.up_mean"), r.column("up peak", "traffic.up_peak"),
		r.column("down mean", "traffic.down_mean"), r.column("down peak", "traffic.down_peak"),
	}
}

func (r runReport) traffic() Table {
	return groupTable(r.rows(), append([]groupColumn{
		r.column("copies/delivery", "copies.per_delivery"),
		{"duplicates", func(g group) Cell { return shareOfCopies(g, "copies.duplicate") }},
	}, r.bandwidth()...)...)
}

func budgetName(b param.Bound) string { return strings.TrimPrefix(b.Name, "budget.") }

// usedBudgets lists the budgets that held or dropped anything, the fullest first.
func (r runReport) usedBudgets() []param.Bound {
	used := slices.DeleteFunc(slices.Clone(r.declared.Bounds), func(b param.Bound) bool {
		return b.Gauge || r.all.get(b.Name+".peak") == 0 && r.all.get(b.Name+".dropped") == 0
	})
	slices.SortStableFunc(used, func(a, b param.Bound) int {
		return cmp.Compare(r.all.get(b.Name+".share"), r.all.get(a.Name+".share"))
	})
	return used
}

func (r runReport) budgets() Table {
	t := Table{Columns: []string{"budget", "worst node's peak", "of the limit", "time full", "dropped"}}
	for _, b := range r.usedBudgets() {
		share, dropped := r.cell(r.all, b.Name+".share"), r.cell(r.all, b.Name+".dropped")
		t.Add(Word(budgetName(b)), r.cell(r.all, b.Name+".peak"), badIf(share.Value >= 1, share),
			r.cell(r.all, b.Name+".full_time"), badIf(dropped.Value > 0, dropped))
	}
	return t
}

// storeBudgets are the names under which a protocol may report its stored bytes.
var storeBudgets = []string{"budget.store_bytes.peak", "budget.mempool.peak"}

func (r runReport) capacity() []Block {
	const secondsAMonth = 30 * 24 * 3600
	columns := append(r.bandwidth(),
		groupColumn{"monthly transfer", func(g group) Cell {
			return Number((g.get("traffic.up_mean")+g.get("traffic.down_mean"))/8*secondsAMonth, param.UnitBytes)
		}},
		r.column("validation", "work.load"))
	if i := slices.IndexFunc(storeBudgets, func(metric string) bool { return r.unit(metric) == param.UnitBytes }); i >= 0 {
		columns = append(columns, r.column("stored", storeBudgets[i]))
	}
	needs := groupTable(r.groups, columns...)
	needs.Title = "What one node needs"
	needs.Note = "A mean is the average node's while the network is under load. A bandwidth peak is the busiest node's busiest " +
		"second. Monthly transfer is both directions at the mean for 30 days. Validation, as a share of the time, " +
		"and stored bytes are the worst node's over this run."
	return []Block{
		Text("These figures cover this protocol's traffic only. Add whatever else the nodes do."),
		needs, r.headroom(),
	}
}

func (r runReport) headroom() Table {
	free := func(heading, share string) groupColumn {
		return groupColumn{heading, func(g group) Cell {
			cell := Number(max(0, 1-g.get(share)), param.UnitRatio)
			if cell.Value > 0.999 && cell.Value < 1 { // further nines would help no plan
				cell.Text = "99.9%"
			}
			return badIf(cell.Value == 0, cell)
		}}
	}
	columns := []groupColumn{free("uplink", "traffic.up_load"), free("downlink", "traffic.down_load")}
	for _, b := range r.usedBudgets() {
		columns = append(columns, free(budgetName(b), b.Name+".share"))
	}
	t := groupTable(r.groups, columns...)
	t.Title, t.Note = "Headroom", "The share of each limit that the worst node left free at its peak."
	return t
}

func (r runReport) ownMetrics() Table {
	t := Table{Columns: []string{"metric", "value", "meaning"}, Note: "Metrics that stayed at 0 are left out."}
	for _, m := range ownFigures(r.protocol) {
		isBudget := func(b param.Bound) bool { return !b.Gauge && strings.HasPrefix(m.Name, b.Name+".") }
		if !slices.ContainsFunc(r.declared.Bounds, isBudget) && r.all.get(m.Name) != 0 {
			t.Add(Word(m.Name), r.cell(r.all, m.Name), Word(m.Meaning))
		}
	}
	return t
}
