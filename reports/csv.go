package reports

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"math"
	"strconv"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// CSV renders every table of the report with one line to a cell, so that tables
// of any shape share one header and a pivot table can take them apart. Values are
// in base units.
func (r Report) CSV() []byte {
	records := [][]string{{"table", "row", "column", "value", "low", "high", "unit"}}
	for _, f := range r.Findings {
		records = append(records, []string{"Findings", "", "", SpreadsheetText(f), "", "", ""})
	}
	for _, w := range r.Warnings {
		records = append(records, []string{"Warnings", "", "", SpreadsheetText(w), "", "", ""})
	}
	for _, s := range r.Sections {
		for _, b := range s.Blocks {
			t := tabulate(b)
			records = append(records, csvRecords(cmp.Or(t.Title, s.Title), t)...)
		}
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(records) // writing to memory cannot fail
	return out.Bytes()
}

func csvRecords(title string, t Table) [][]string {
	var records [][]string
	for row := range t.Rows {
		for column := 1; column < len(t.Columns); column++ {
			place := []string{SpreadsheetText(title), SpreadsheetText(t.cell(row, 0).Text), SpreadsheetText(t.Columns[column])}
			records = append(records, append(place, csvFields(t.cell(row, column))...))
		}
	}
	return records
}

func csvFields(c Cell) []string {
	switch {
	case c.Unit == "":
		return []string{SpreadsheetText(c.Text), "", "", ""}
	case c.Low < c.High:
		return []string{SpreadsheetNumber(c.Value), SpreadsheetNumber(c.Low), SpreadsheetNumber(c.High), BaseUnit(c.Unit)}
	default:
		return []string{SpreadsheetNumber(c.Value), "", "", BaseUnit(c.Unit)}
	}
}

// SpreadsheetText returns text as a CSV field that no spreadsheet will take for
// a formula.
func SpreadsheetText(text string) string {
	if text = oneLine(text); text != "" && strings.ContainsAny(text[:1], "=+-@") {
		return "'" + text
	}
	return text
}

// SpreadsheetNumber returns a figure as a CSV field: in full, "never" if it is
// infinite, and empty if there is no data.
func SpreadsheetNumber(v float64) string {
	switch {
	case math.IsNaN(v) || math.IsInf(v, -1):
		return ""
	case math.IsInf(v, 1):
		return "never"
	default:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
}

// BaseUnit names the unit in which files hold a figure. A plain number has none.
func BaseUnit(u param.Unit) string {
	switch u {
	case param.UnitDuration:
		return "s"
	case param.UnitBytes:
		return "B"
	case param.UnitBitRate:
		return "bit/s"
	case param.UnitRatio:
		return "fraction"
	case param.UnitRate:
		return "1/s"
	default:
		return ""
	}
}
