// Package reports presents results. A [Report] describes what is to be said,
// once, as findings, tables and charts; [Report.Terminal], [Report.Markdown],
// [Report.CSV] and [Report.HTML] each say it in their own way.
//
// Every string in a report is plain text. The renderers escape it, so names from
// a scenario can be put in as they are.
package reports

import (
	"math"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Report is a document that leads with its answer.
type Report struct {
	Title string
	// Summary says in a sentence or two what was studied.
	Summary string
	// Findings are the answer, in whole sentences.
	Findings []string
	// Warnings are what a reader must know to trust the findings.
	Warnings []string
	Sections []Section
}

// Section is a heading and what stands under it. A section with nothing that a
// format can show is left out of that format.
type Section struct {
	Title string
	// Detail keeps the section off the terminal, where a report should fit a screen.
	Detail bool
	Blocks []Block
}

// InFull returns the report with no section kept off the terminal.
func (r Report) InFull() Report {
	r.Sections = slices.Clone(r.Sections)
	for i := range r.Sections {
		r.Sections[i].Detail = false
	}
	return r
}

// Block is a [Text], [Code], [Table], [Chart], [Bars] or [HeatMap]. Only HTML
// draws; elsewhere bars and heat maps become tables, and charts are left out.
type Block interface{ block() }

// Text is a paragraph.
type Text string

// Code is text to be copied, such as a command or a piece of YAML.
type Code struct {
	Title, Text string
	// Folded code is long, and hidden until the reader asks for it.
	Folded bool
}

// Table is a grid whose first column names the rows. One without rows is left out.
type Table struct {
	Title   string
	Columns []string
	Rows    [][]Cell
	Note    string
}

func (Text) block()    {}
func (Code) block()    {}
func (Table) block()   {}
func (Chart) block()   {}
func (Bars) block()    {}
func (HeatMap) block() {}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Tone marks a cell for the reader's attention. It only ever adds to the words.
type Tone string

// The tones. The zero value is plain.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
)

// Cell is a word or a figure. People read Text; a spreadsheet gets the numbers.
type Cell struct {
	Text string
	// Unit is empty for a word.
	Unit param.Unit
	// Value is in base units, +Inf for never and NaN for no data. Low and High
	// bound it, unless they are equal.
	Value, Low, High float64
	Tone             Tone
}

// Word returns a cell of text.
func Word(text string) Cell { return Cell{Text: text} }

// Number returns a cell for a figure in base units.
func Number(v float64, u param.Unit) Cell { return Cell{Text: Format(v, u), Unit: u, Value: v} }

// NoData returns a cell for a figure that had no samples.
func NoData() Cell { return Number(math.NaN(), param.UnitNumber) }

// Estimate returns a cell for a figure with an interval.
func Estimate(v, low, high float64, u param.Unit) Cell {
	c := Number(v, u)
	if low < high {
		c.Low, c.High = low, high
		c.Text += " (" + Format(low, u) + " to " + Format(high, u) + ")"
	}
	return c
}

// Verdict returns a cell that says whether a check passed.
func Verdict(passed bool) Cell {
	if passed {
		return Word("pass").In(Good)
	}
	return Word("FAIL").In(Bad)
}

// In returns c with a tone.
func (c Cell) In(t Tone) Cell {
	c.Tone = t
	return c
}

// tabulate returns the table that stands for b where nothing can be drawn. It has
// no rows if there is none.
func tabulate(b Block) Table {
	switch b := b.(type) {
	case Table:
		return b
	case Bars:
		return b.table()
	case HeatMap:
		return b.table()
	default:
		return Table{}
	}
}

// cell returns an empty cell past the end of a short row.
func (t Table) cell(row, column int) Cell {
	if column >= len(t.Rows[row]) {
		return Cell{}
	}
	return t.Rows[row][column]
}

// holdsFigures says whether a column is to be aligned on the right.
func (t Table) holdsFigures(column int) bool {
	for row := range t.Rows {
		if column > 0 && t.cell(row, column).Unit != "" {
			return true
		}
	}
	return false
}
