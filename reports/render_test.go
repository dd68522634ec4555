package reports_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/reports"
)

var never = math.Inf(1)

func TestFiguresAreWrittenForPeople(t *testing.T) {
	for _, c := range []struct {
		value float64
		unit  param.Unit
		want  string
	}{
		{0, param.UnitDuration, "0 s"},
		{0.00005, param.UnitDuration, "50 µs"},
		{0.16249, param.UnitDuration, "162 ms"},
		{0.99971, param.UnitDuration, "1 s"},
		{1230.4, param.UnitDuration, "1,230 s"},
		{86400, param.UnitDuration, "24 h"},
		{never, param.UnitDuration, "never"},
		{math.NaN(), param.UnitDuration, "–"},
		{16 << 20, param.UnitBytes, "16 MiB"},
		{12.54e6, param.UnitBitRate, "12.5 Mbit/s"},
		{1, param.UnitRatio, "100%"},
		{0.9999987, param.UnitRatio, "99.99987%"},
		{0.0000012, param.UnitRatio, "0.00012%"},
		{-0.0321, param.UnitRatio, "-3.21%"},
		{34464, param.UnitCount, "34,464"},
		{2.6049, param.UnitRate, "2.6/s"},
	} {
		if got := reports.Format(c.value, c.unit); got != c.want {
			t.Errorf("%v %s reads %q, want %q", c.value, c.unit, got, c.want)
		}
	}
}

// everything is a report with every kind of block, and name wherever text goes.
func everything(name string) reports.Report {
	times := reports.Axis{Label: name, Unit: param.UnitDuration}
	choices := reports.Axis{Label: name, Names: []string{name, "other"}}
	points := []reports.Point{{X: 0.1, Y: 1, Low: 0.8, High: 1.3}, {X: 1, Y: 2}, {X: 5, Y: math.NaN()}, {X: 10, Y: never}}
	return reports.Report{
		Title: name, Summary: name, Findings: []string{name}, Warnings: []string{name},
		Sections: []reports.Section{{Title: name, Blocks: []reports.Block{
			reports.Text(name),
			reports.Table{Title: name, Note: name, Columns: []string{name, name, "p99"}, Rows: [][]reports.Cell{
				{reports.Word(name), reports.Word(name), reports.Number(never, param.UnitDuration)},
				{reports.Word("b"), reports.Verdict(false), reports.Estimate(1.5, 1.25, 1.75, param.UnitDuration)},
			}},
			reports.Chart{
				Title: name, Note: name, X: reports.Axis{Label: name, Unit: param.UnitDuration, Log: true}, Y: times,
				Series: []reports.Series{{Name: name, Style: reports.LineDots, Points: points}, {Name: "steps", Style: reports.Steps, Points: points[:3]}},
				Limits: []reports.Limit{{Label: name, Y: 3}}, Marks: []reports.Mark{{Label: name, From: 2, To: never}},
			},
			reports.Bars{Title: name, Of: name, Axis: times, Parts: []string{name, "rest"}, Bars: []reports.Bar{{Name: name, Values: []float64{1, 2}}}},
			reports.HeatMap{Title: name, X: choices, Y: choices, Unit: param.UnitDuration, Values: [][]float64{{1, 2}, {never, math.NaN()}}},
		}}},
	}
}

const hostile = "=1+1|<script>alert(1)</script>\x1b[2J\n# *x*"

func TestNamesStayTextInHTML(t *testing.T) {
	if page := string(everything(hostile).HTML()); strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script&gt;") {
		t.Errorf("the name is not escaped in:\n%s", page)
	}
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	page := string(everything(hostile).Markdown())
	const want = `=1+1\|&lt;script&gt;alert(1)&lt;/script&gt; \[2J \# \*x\*`
	if !strings.Contains(page, "| "+want+" | "+want+" | never |\n") || !strings.Contains(page, "\n\\"+want+"\n") {
		t.Errorf("the name is not escaped in:\n%s", page)
	}
	if strings.Contains(page, "<script") || strings.Contains(page, "1|") {
		t.Errorf("the name is markup somewhere in:\n%s", page)
	}
}

func TestCodeCannotCloseItsFence(t *testing.T) {
	r := reports.Report{Sections: []reports.Section{{Blocks: []reports.Block{reports.Code{Text: "```\n<b>"}}}}}
	if got, want := string(r.Markdown()), "````\n```\n<b>\n````\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamesStayTextInCSVAndFiguresAreInBaseUnits(t *testing.T) {
	records, err := csv.NewReader(bytes.NewReader(everything(hostile).CSV())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var figures []string
	for _, record := range records {
		if slices.ContainsFunc(record, func(field string) bool { return strings.HasPrefix(field, "=") }) {
			t.Errorf("a formula is in %q", record)
		}
		if record[2] == "p99" {
			figures = append(figures, strings.Join(record[3:], ","))
		}
	}
	if want := []string{"never,,,s", "1.5,1.25,1.75,s"}; !slices.Equal(figures, want) {
		t.Errorf("got %q, want %q", figures, want)
	}
}

func TestNamesCannotCommandATerminal(t *testing.T) {
	if out := everything(hostile).Terminal(); bytes.ContainsRune(out, '\x1b') {
		t.Errorf("an escape character is in %q", out)
	}
}

func TestTablesLineUp(t *testing.T) {
	table := reports.Table{Columns: []string{"group", "p50", "result"}}
	table.Add(reports.Word("full"), reports.Number(1.5, param.UnitDuration), reports.Verdict(true))
	table.Add(reports.Word("light"), reports.Number(0.25, param.UnitDuration), reports.Verdict(false))
	r := reports.Report{Sections: []reports.Section{
		{Title: "Latency", Blocks: []reports.Block{table}},
		{Title: "Only for files", Detail: true, Blocks: []reports.Block{table}},
		{Title: "Empty", Blocks: []reports.Block{reports.Table{}, reports.Chart{}}},
	}}
	want := `Latency
group     p50  result
-----  ------  ------
full    1.5 s  pass
light  250 ms  FAIL
`
	if got := string(r.Terminal()); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestAWideTableFitsAHundredColumnsAndLosesNothing(t *testing.T) {
	table := reports.Table{Columns: []string{"name", "meaning"}}
	row := []reports.Cell{reports.Word(strings.Repeat("x", 130)), reports.Word(strings.Repeat("word ", 60))}
	for i := range 20 {
		table.Columns = append(table.Columns, fmt.Sprintf("a long heading %d", i))
		row = append(row, reports.Number(float64(101+i)*1e6, param.UnitBitRate))
	}
	table.Add(row...)
	r := reports.Report{Findings: []string{strings.Repeat("long ", 50)}, Sections: []reports.Section{{Blocks: []reports.Block{table}}}}
	out := string(r.Terminal())
	for line := range strings.SplitSeq(out, "\n") {
		if utf8.RuneCountInString(line) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
	if strings.Count(out, " Mbit/s") != 20 || strings.Count(out, "word") != 60 {
		t.Errorf("something is lost in:\n%s", out)
	}
}

func TestChartsCopeWithAnyRangeOfValues(t *testing.T) {
	values := []float64{0, -3, 1e-9, 0.02, 1, 1.0000001, 7, 1e15, never, math.NaN()}
	for _, unit := range []param.Unit{param.UnitDuration, param.UnitBytes} {
		var blocks []reports.Block
		for i, a := range values {
			for _, b := range values[i:] {
				blocks = append(blocks, reports.Chart{
					X: reports.Axis{Unit: unit, Log: true}, Y: reports.Axis{Unit: unit},
					Series: []reports.Series{{Style: reports.LineDots, Points: []reports.Point{{X: a, Y: a}, {X: b, Y: b}}}},
				})
			}
		}
		page := string(reports.Report{Sections: []reports.Section{{Blocks: blocks}}}.HTML())
		if strings.Contains(page, "NaN") || strings.Contains(page, "Inf") || strings.Count(page, "<figure>") != len(blocks) {
			t.Errorf("a chart in %s is not drawn properly", unit)
		}
	}
}

func TestTheSameReportGivesTheSamePage(t *testing.T) {
	if first, second := everything("a").HTML(), everything("a").HTML(); !bytes.Equal(first, second) {
		t.Error("two renderings differ")
	}
}
