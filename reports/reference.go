package reports

import (
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Reference lists all that a protocol declares: what a scenario may set, and the
// metrics that it adds to [CommonMetrics].
func Reference(p *scenarios.Protocol) Report {
	var roles []Block
	if len(p.Roles) > 0 {
		roles = append(roles, Text("role is one of "+strings.Join(p.Roles, ", ")+"; the first is the default."))
	}
	var sizes []Block
	if len(p.Sizes) > 0 {
		sizes = append(sizes, Text("size may name a distribution: "+strings.Join(p.Sizes, ", ")+"."))
	}
	return Report{Title: p.Name, Summary: p.Summary, Sections: []Section{
		{Title: "Constants, under params", Blocks: []Block{constantTable("constant", p.Constants())}},
		{Title: "In a group of nodes", Blocks: append(roles, constantTable("key", p.GroupKeys))},
		{Title: "In a workload source", Blocks: append(sizes, constantTable("key", p.SourceKeys))},
		{Title: "Behaviours", Blocks: []Block{variantTable("behaviour", p.Behaviours)}},
		{Title: "Events", Blocks: []Block{variantTable("event", p.Events)}},
		{Title: "Metrics", Blocks: []Block{metricTable(ownFigures(p))}},
	}}
}

// CommonMetrics lists the metrics that every protocol has.
func CommonMetrics() Section {
	return Section{Title: "Metrics of every protocol", Blocks: []Block{metricTable(commonFigures())}}
}

func commonFigures() []param.Metric { return stats.Catalogue(&param.Metrics{}) }

func ownFigures(p *scenarios.Protocol) []param.Metric {
	common := commonFigures()
	return slices.DeleteFunc(slices.Clone(p.Figures), func(m param.Metric) bool { return slices.Contains(common, m) })
}

func constantTable(heading string, set *param.Set) Table {
	t := Table{Columns: []string{heading, "default", "allowed", "meaning"}}
	for _, c := range set.Constants() {
		t.Add(constantRow(c.Name, c)...)
	}
	return t
}

func constantRow(name string, c param.Constant) []Cell {
	initial := "none"
	if c.Default.Unit != "" {
		initial = c.Default.String()
	}
	return []Cell{Word(name), Word(initial), Word(c.Allowed()), Word(c.Meaning)}
}

func variantTable(heading string, variants []scenarios.Variant) Table {
	t := Table{Columns: []string{heading + ": setting", "default", "allowed", "meaning"}}
	for _, v := range variants {
		t.Add(Word(v.Name), Cell{}, Cell{}, Word(v.Meaning))
		for _, c := range v.Settings.Constants() {
			t.Add(constantRow(v.Name+": "+c.Name, c)...)
		}
	}
	return t
}

func metricTable(metrics []param.Metric) Table {
	t := Table{Columns: []string{"metric", "unit", "worse if", "meaning"}}
	for _, m := range metrics {
		worse := string(m.Worse)
		if m.Worse == param.Neither {
			worse = ""
		}
		t.Add(Word(m.Name), Word(string(m.Unit)), Word(worse), Word(m.Meaning))
	}
	return t
}
