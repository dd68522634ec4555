package scenarios

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// sampleRows is how far into a table its separator and header are looked for.
const sampleRows = 50

// table is a file of rows as people and spreadsheets save them: with any common
// separator, empty rows, comments, and a title above the header.
type table struct {
	text      string
	file      position
	separator rune
	// sample holds the first rows.
	sample []row
}

// row is a line that is not empty. Its cells are trimmed.
type row struct {
	line  int
	cells []string
}

func (r row) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

// openTable takes the separator that splits the most rows, and spaces only if no
// other splits any.
func openTable(text string, file position) *table {
	var best *table
	most := -1
	for _, separator := range "\t;,| " {
		t := &table{text: text, file: file, separator: separator}
		split := 0
		for r, err := range t.rowsAfter(0) {
			if err != nil || len(t.sample) == sampleRows {
				break
			}
			if t.sample = append(t.sample, r); len(r.cells) > 1 {
				split++
			}
		}
		if split > most && (separator != ' ' || most == 0) {
			best, most = t, split
		}
	}
	return best
}

// rowsAfter yields the rows below a line, and stops at the first error.
func (t *table) rowsAfter(line int) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		reader := csv.NewReader(strings.NewReader(t.text))
		reader.Comma, reader.Comment, reader.FieldsPerRecord = t.separator, '#', -1
		reader.TrimLeadingSpace = t.separator != '\t' // which would swallow empty cells
		for {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if damage, ok := errors.AsType[*csv.ParseError](err); ok {
				yield(row{}, t.file.onLine(damage.StartLine).errorf("cannot read this row: %v", damage.Err))
				return
			}
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			r := row{cells: cells}
			r.line, _ = reader.FieldPos(0)
			if r.line > line && slices.ContainsFunc(cells, isFilled) && !yield(r, nil) {
				return
			}
		}
	}
}

func isFilled(cell string) bool { return cell != "" }

func (t *table) errorf(r row, format string, args ...any) *Error {
	return t.file.onLine(r.line).errorf(format, args...)
}

// column is one that a format reads.
type column struct {
	param.Constant
	// titles are the folded headings that name it.
	titles []string
	// index is -1 if the table lacks the column. suffix is the unit of its bare numbers.
	index  int
	suffix string
}

// headingPattern splits a folded heading such as "latency-(ms)" into name and unit.
var headingPattern = regexp.MustCompile(`^(.+?)(?:-*[-(\[/](?:in-)?(ns|us|µs|ms|s|sec|seconds|b|bytes|kb|kib|mb|mib|%|pct|percent)[)\]]?)?$`)

// findColumns looks for a header that has the first two columns, and returns it
// with a warning about any it has besides. Without one, the columns are taken in
// order and the header is the zero row.
func (t *table) findColumns(columns ...*column) (header row, warnings []string) {
	for _, r := range t.sample {
		unread := matchHeadings(r, columns)
		if columns[0].index < 0 || columns[1].index < 0 {
			continue
		}
		if len(unread) > 0 {
			warnings = append(warnings, "these columns are not read: "+abridge(strings.Join(unread, ", ")))
		}
		return r, warnings
	}
	for i, c := range columns {
		c.index, c.suffix = i, ""
	}
	return row{cells: make([]string, len(columns))}, nil
}

func matchHeadings(r row, columns []*column) (unread []string) {
	for _, c := range columns {
		c.index = -1
	}
	for i, heading := range r.cells {
		match := headingPattern.FindStringSubmatch(fold(heading))
		if match == nil {
			continue
		}
		titled := func(c *column) bool {
			return c.index < 0 && (slices.Contains(c.titles, match[0]) || slices.Contains(c.titles, match[1]))
		}
		if j := slices.IndexFunc(columns, titled); j >= 0 {
			columns[j].index, columns[j].suffix = i, strings.NewReplacer("pct", "%", "percent", "%").Replace(match[2])
		} else {
			unread = append(unread, heading)
		}
	}
	return unread
}

// checkWidth refuses a row with more cells than the header, which has slipped.
func (t *table) checkWidth(r, header row) error {
	if n := len(header.cells); len(r.cells) > n && slices.ContainsFunc(r.cells[n:], isFilled) {
		return t.errorf(r, "this row has %d cells, and %d were expected; is there a stray separator or a decimal comma?", len(r.cells), n)
	}
	return nil
}

// thousandsPattern matches a number whose one mark may be for decimals or thousands.
var thousandsPattern = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

// quantity reads a row's cell in a column.
func (t *table) quantity(r row, c *column) (int64, error) {
	text := r.cell(c.index)
	doubtful := thousandsPattern.MatchString(text)
	if doubtful && c.Unit == param.UnitBytes && !strings.ContainsAny(c.suffix, "km") {
		return 0, t.errorf(r, "%s: %q is ambiguous; write a size without a mark for thousands", c.Name, text)
	}
	// Spreadsheets separate by semicolons where the comma marks decimals.
	if t.separator == ';' || t.separator != ',' && !doubtful {
		text = strings.Replace(text, ",", ".", 1)
	}
	bare := text != "" && strings.ContainsAny(text[len(text)-1:], "0123456789.")
	if bare {
		text += c.suffix
	}
	v, err := c.Parse(text)
	if err != nil && bare && c.suffix == "" && c.Unit == param.UnitDuration {
		err = fmt.Errorf("%w, or put the unit in a header, as in %s_ms", err, c.Name)
	}
	if err != nil {
		return 0, t.errorf(r, "%s: %v", c.Name, err)
	}
	return v.Int, nil
}
