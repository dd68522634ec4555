package scenarios

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// sampleRows is how far into a table its separator and header are looked for.
const sampleRows = 50

// table is a file of rows as people and spreadsheets save them: with any common
// separator, empty rows, comments, a margin, and a title above the header.
type table struct {
	text      string
	file      position
	separator rune
	// margin counts the empty columns on the left, which are dropped.
	margin int
	// sample holds the first rows, and comments those among them that start with #.
	sample, comments []row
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

// spreadsheetError matches cells such as #N/A and #DIV/0!, which are no comments.
var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])$`)

func (r row) isComment() bool {
	return strings.HasPrefix(r.cells[0], "#") && !spreadsheetError.MatchString(r.cells[0])
}

// openTable takes the separator that splits the most rows, and spaces only if no
// other splits any.
func openTable(text string, file position) *table {
	var best *table
	most := -1
	for _, separator := range "\t;,| " {
		t := &table{text: text, file: file, separator: separator}
		split, margin := t.takeSample()
		if split > most && (separator != ' ' || most == 0) {
			best, most, t.margin = t, split, margin
		}
	}
	best.takeSample()
	return best
}

// takeSample reads the first rows. It returns how many have several cells filled,
// and the margin that those share.
func (t *table) takeSample() (split, margin int) {
	t.sample, t.comments = nil, nil
	for r := range t.allRows() {
		if len(t.sample) == sampleRows {
			break
		}
		if r.isComment() {
			t.comments = append(t.comments[max(0, len(t.comments)-sampleRows):], r)
			continue
		}
		t.sample = append(t.sample, r)
		if first := slices.IndexFunc(r.cells, isFilled); slices.ContainsFunc(r.cells[first+1:], isFilled) {
			if split++; split == 1 || first < margin {
				margin = first
			}
		}
	}
	return split, margin
}

// rowsAfter yields the rows below a line that are not comments.
func (t *table) rowsAfter(line int) iter.Seq[row] {
	return func(yield func(row) bool) {
		for r := range t.allRows() {
			if r.line > line && !r.isComment() && !yield(r) {
				return
			}
		}
	}
}

// allRows reads each line by itself, so that a stray quotation mark spoils only
// the cell that it is in.
func (t *table) allRows() iter.Seq[row] {
	return func(yield func(row) bool) {
		line, buffer := 0, bufio.NewReader(nil)
		for text := range strings.Lines(t.text) {
			line++
			buffer.Reset(strings.NewReader(text))
			reader := csv.NewReader(buffer)
			reader.Comma, reader.LazyQuotes = t.separator, true
			reader.TrimLeadingSpace = t.separator != '\t' // which would swallow empty cells
			cells, _ := reader.Read()                     // with lazy quotes, fails only on an empty line
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			first := slices.IndexFunc(cells, isFilled)
			if first >= 0 && !yield(row{line, cells[min(first, t.margin):]}) {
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

var percentSigns = strings.NewReplacer("pct", "%", "percent", "%")

// findColumns looks for a header that has the first two columns, and returns it
// with a warning about any it has besides. Without one, the columns are taken in
// order and the header is on line 0.
func (t *table) findColumns(columns ...*column) (header row, warnings []string) {
	found := func() bool { return columns[0].index >= 0 && columns[1].index >= 0 }
	for _, r := range t.sample {
		if unread := matchHeadings(r, columns); found() && len(unread) > 0 {
			return r, []string{"these columns are not read: " + abridge(strings.Join(unread, ", "))}
		} else if found() {
			return r, nil
		}
	}
	for _, r := range t.comments { // NumPy writes its header as a comment
		if r.cells[0] = strings.TrimLeft(r.cells[0], "# "); r.cells[0] == "" && t.separator == ' ' {
			r.cells = r.cells[1:]
		}
		if unread := matchHeadings(r, columns); found() && len(unread) == 0 {
			return row{cells: r.cells}, nil
		}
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
			columns[j].index, columns[j].suffix = i, percentSigns.Replace(match[2])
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
	_, notNumber := strconv.ParseFloat(text, 64)
	bare := notNumber == nil && strings.ContainsAny(text, "0123456789")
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
