package reports

import (
	"bytes"
	_ "embed"
	"html/template"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

//go:embed page.html
var pageSource string

// The template is parsed on first use, so that commands start quickly.
var pageTemplate = sync.OnceValue(func() *template.Template {
	quantity := regexp.MustCompile(`(\d) ((?:[µm]?s|h|(?:.i)?B|.?bit/s)\b)`)
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"breakable": breakable,
		// A line must not break between a number and its unit.
		"tied": func(text string) string { return quantity.ReplaceAllString(text, "$1\u00a0$2") },
	}).Parse(pageSource))
})

type pageSection struct {
	Title  string
	Blocks []pageBlock
}

// pageBlock has one field set.
type pageBlock struct {
	Text  Text
	Code  *Code
	Table *pageTable
	// Figures that follow each other share a grid.
	Figures []figure
}

type pageTable struct {
	Title, Note string
	Header      []pageCell
	Rows        [][]pageCell
}

type pageCell struct {
	Text, Class string
}

// HTML renders the whole report as one page that needs no network and no scripts.
func (r Report) HTML() []byte {
	page := struct {
		Report
		Body []pageSection
	}{Report: r}
	for _, s := range r.Sections {
		if blocks := pageBlocks(s.Blocks); len(blocks) > 0 {
			page.Body = append(page.Body, pageSection{s.Title, blocks})
		}
	}
	var out bytes.Buffer
	if err := pageTemplate().Execute(&out, page); err != nil {
		panic("the page template fits every report: " + err.Error())
	}
	return out.Bytes()
}

func pageBlocks(blocks []Block) []pageBlock {
	var out []pageBlock
	for _, b := range blocks {
		switch b := b.(type) {
		case Text:
			out = append(out, pageBlock{Text: b})
		case Code:
			out = append(out, pageBlock{Code: &b})
		case Table:
			if len(b.Rows) > 0 {
				out = append(out, pageBlock{Table: newPageTable(b)})
			}
		case drawable:
			if f, ok := b.figure(); ok {
				out = appendFigure(out, f)
			}
		}
	}
	return out
}

func appendFigure(blocks []pageBlock, f figure) []pageBlock {
	if len(blocks) == 0 || blocks[len(blocks)-1].Figures == nil {
		blocks = append(blocks, pageBlock{})
	}
	grid := &blocks[len(blocks)-1]
	grid.Figures = append(grid.Figures, f)
	return blocks
}

func newPageTable(t Table) *pageTable {
	out := &pageTable{Title: t.Title, Note: t.Note, Rows: make([][]pageCell, len(t.Rows))}
	for column, name := range t.Columns {
		class := "words"
		if t.holdsFigures(column) {
			class = "figure"
		}
		out.Header = append(out.Header, pageCell{name, class})
		for row := range t.Rows {
			c := t.cell(row, column)
			out.Rows[row] = append(out.Rows[row], pageCell{c.Text, strings.TrimSpace(class + " " + string(c.Tone))})
		}
	}
	return out
}

// breakable cuts text where a narrow screen may break it besides its spaces: after
// the dots and underscores of names, and inside words too long for any column.
func breakable(text string) []string {
	const wordMax = 16
	var pieces []string
	start, word, previous := 0, 0, ' '
	for i, r := range text {
		if word++; unicode.IsSpace(r) {
			word = 0
		}
		if word > wordMax || (previous == '.' || previous == '_') && unicode.IsLetter(r) {
			pieces, start, word = append(pieces, text[start:i]), i, 1
		}
		previous = r
	}
	return append(pieces, text[start:])
}
