package reports

import (
	"slices"
	"strings"
	"unicode"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const (
	terminalWidth = 100
	columnGap     = 2
	// Prose narrower than this is harder to read than a second table.
	proseWidthMin = 28
	// Two columns of this width always fit side by side.
	wordWidthMax = terminalWidth/2 - columnGap
)

// Terminal renders the short form of the report within 100 columns. Only code,
// which is there to be copied, is left at its own width.
func (r Report) Terminal() []byte {
	parts := []string{
		fill("", r.Title) + fill("", r.Summary),
		fillEach("- ", r.Findings) + fillEach("warning: ", r.Warnings),
	}
	for _, s := range r.Sections {
		if body := paragraphs(s.Blocks, terminalBlock); body != "" && !s.Detail {
			parts = append(parts, fill("", s.Title)+body)
		}
	}
	return []byte(joinParagraphs(parts))
}

// paragraphs renders blocks with an empty line between them.
func paragraphs(blocks []Block, render func(Block) string) string {
	var parts []string
	for _, b := range blocks {
		parts = append(parts, render(b))
	}
	return joinParagraphs(parts)
}

func joinParagraphs(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), "\n")
}

func terminalBlock(b Block) string {
	switch b := b.(type) {
	case Text:
		return fill("", string(b))
	case Code:
		if b.Folded {
			return ""
		}
		return fill("", b.Title) + terminalCode(b.Text)
	}
	t := tabulate(b)
	if len(t.Rows) == 0 {
		return ""
	}
	return fill("", t.Title) + terminalTable(t) + fill("", t.Note)
}

func terminalCode(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, strings.TrimRight(text, "\n")) + "\n"
}

// fill wraps a paragraph, which hangs from its lead.
func fill(lead, text string) string {
	lines := wrap(text, terminalWidth-len(lead))
	if len(lines) == 0 {
		return ""
	}
	return lead + strings.Join(lines, "\n"+strings.Repeat(" ", len(lead))) + "\n"
}

func fillEach(lead string, texts []string) string {
	var out strings.Builder
	for _, text := range texts {
		out.WriteString(fill(lead, text))
	}
	return out.String()
}

// wrap breaks text into lines of at most width columns, inside a word only if
// the word is wider than that.
func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(oneLine(text)) {
		if last := len(lines) - 1; last >= 0 && twwidth.Width(lines[last])+1+twwidth.Width(word) <= width {
			lines[last] += " " + word
			continue
		}
		for twwidth.Width(word) > width {
			head := twwidth.Truncate(word, width)
			lines, word = append(lines, head), word[len(head):]
		}
		lines = append(lines, word)
	}
	return lines
}

// column is one column of a table being fitted to the terminal.
type column struct {
	index           int
	width, widthMin int
}

func measure(t Table, index int) column {
	c := column{index: index, width: 2, widthMin: 2}
	take := func(text string, keepWhole int) {
		width := twwidth.Width(oneLine(text))
		c.width = max(c.width, width)
		c.widthMin = max(c.widthMin, min(width, keepWhole))
		for word := range strings.FieldsSeq(text) {
			c.widthMin = max(c.widthMin, min(twwidth.Width(word), wordWidthMax))
		}
	}
	take(t.Columns[index], 0)
	for row := range t.Rows {
		if cell := t.cell(row, index); cell.Unit == "" {
			take(cell.Text, proseWidthMin)
		} else {
			take(cell.Text, wordWidthMax)
		}
	}
	return c
}

// terminalTable wraps prose to make a table fit. If that is not enough, it goes
// on in further tables that repeat the first column.
func terminalTable(t Table) string {
	var tables []string
	shown := []column{measure(t, 0)}
	need := shown[0].widthMin
	for index := 1; index < len(t.Columns); index++ {
		c := measure(t, index)
		if need+columnGap+c.widthMin > terminalWidth {
			tables = append(tables, drawColumns(t, narrow(shown)))
			shown, need = shown[:1], shown[0].widthMin
		}
		shown, need = append(shown, c), need+columnGap+c.widthMin
	}
	return joinParagraphs(append(tables, drawColumns(t, narrow(shown))))
}

// narrow takes room from whichever column has most to spare until all fit.
func narrow(columns []column) []column {
	columns = slices.Clone(columns)
	excess := -terminalWidth - columnGap
	for i := range columns {
		columns[i].width = min(columns[i].width, terminalWidth)
		excess += columns[i].width + columnGap
	}
	for ; excess > 0; excess-- {
		roomiest := &columns[0]
		for i, c := range columns {
			if c.width-c.widthMin > roomiest.width-roomiest.widthMin {
				roomiest = &columns[i]
			}
		}
		roomiest.width--
	}
	return columns
}

func drawColumns(t Table, columns []column) string {
	var out strings.Builder
	var header []string
	var alignment tw.Alignment
	rows := make([][]string, len(t.Rows))
	for _, c := range columns {
		header = append(header, strings.Join(wrap(t.Columns[c.index], c.width), "\n"))
		for row := range rows {
			rows[row] = append(rows[row], strings.Join(wrap(t.cell(row, c.index).Text, c.width), "\n"))
		}
		if t.holdsFigures(c.index) {
			alignment = append(alignment, tw.AlignRight)
		} else {
			alignment = append(alignment, tw.AlignLeft)
		}
	}
	table := newTableWriter(&out, alignment)
	table.Header(header)
	// Rows of strings written to memory give these nothing to fail on.
	_ = table.Bulk(rows)
	_ = table.Render()

	var trimmed strings.Builder
	for line := range strings.Lines(out.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func newTableWriter(out *strings.Builder, alignment tw.Alignment) *tablewriter.Table {
	gap := strings.Repeat(" ", columnGap)
	return tablewriter.NewTable(out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbolCustom("plain").WithRow("-").WithColumn(gap).WithCenter(gap),
		})),
		tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithAlignment(alignment),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
}
