package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// matrix reads a table of round-trip times in milliseconds, with a row for each
// source and a column for each destination. The two need not list the same places.
type matrix struct {
	*table
	header  row
	names   []string
	numbers map[string]int
	// columns holds the place of each column after the first.
	columns []int
	// lines holds the line of each place's row.
	lines map[int]int
	trips []trip
}

type trip struct {
	from, to int
	rtt      time.Duration
}

var roundTrip = param.NewConstant("", param.UnitDuration, "", "0s.."+timeText(2*MaxLatency), "")

func parseMatrix(text string, file position) (*dataset, error) {
	m := &matrix{table: openTable(text, file), numbers: map[string]int{}, lines: map[int]int{}}
	if err := m.readHeader(); err != nil {
		return nil, err
	}
	for r := range m.rowsAfter(m.header.line) {
		if err := m.readRow(r); err != nil {
			return nil, err
		}
	}
	places := newPlaces(m.names)
	for _, t := range m.trips {
		places.Latency[t.from*len(m.names)+t.to] = max(t.rtt/2, MinLatency)
	}
	routed, err := places.complete()
	if err != nil {
		return nil, m.errorf(m.header, "%v", err)
	}
	return &dataset{places: places, warnings: m.gaps(routed)}, nil
}

// gaps describes what had to be filled in. A misspelt name shows here too.
func (m *matrix) gaps(routed int) (warnings []string) {
	var lone []string
	for place, name := range m.names {
		if _, hasRow := m.lines[place]; !hasRow || place >= len(m.columns) {
			lone = append(lone, name)
		}
	}
	if len(lone) > 0 {
		warnings = append(warnings, "these places have only a row or only a column, which serves both directions: "+abridge(strings.Join(lone, ", ")))
	}
	if routed > 0 {
		warnings = append(warnings, fmt.Sprintf("%d pairs of places have no time in either direction, and take the shortest route through others", routed))
	}
	return warnings
}

// findHeader returns the first row that names the place of a later one.
func (m *matrix) findHeader() (row, bool) {
	for i, r := range m.sample {
		labels := namesOf(m.sample[i+1:], func(later row) string { return fold(later.cell(0)) })
		if slices.ContainsFunc(r.cells[1:], func(cell string) bool { return cell != "" && slices.Contains(labels, fold(cell)) }) {
			_, notNumber := strconv.ParseFloat(r.cell(0), 64)
			return r, notNumber != nil
		}
	}
	return row{}, false
}

func (m *matrix) readHeader() error {
	header, found := m.findHeader()
	if !found {
		return m.file.onLine(1).errorf("expected an RTT matrix, with the names of the places in its first row and again in its first column")
	}
	for header.cell(len(header.cells)-1) == "" {
		header.cells = header.cells[:len(header.cells)-1]
	}
	m.header = header
	for _, name := range header.cells[1:] {
		place, err := m.place(header, name)
		if err != nil {
			return err
		}
		if place < len(m.columns) {
			return m.errorf(header, "%q has two columns; keep one", abridge(name))
		}
		m.columns = append(m.columns, place)
	}
	return nil
}

// place returns the number of a place, which it adds if it is new.
func (m *matrix) place(r row, name string) (int, error) {
	n, known := m.numbers[fold(name)]
	switch {
	case known:
		return n, nil
	case name == "":
		return 0, m.errorf(r, "a row or column has no name; name its place, or delete it")
	case slices.Contains([]string{"total", "sum", "average", "mean", "median"}, fold(name)):
		return 0, m.errorf(r, "%q is a summary, not a place; delete that row or column", name)
	case len(m.names) == MaxPlaces:
		return 0, m.errorf(r, "there are more than %d places, which is the limit", MaxPlaces)
	}
	m.numbers[fold(name)], m.names = len(m.names), append(m.names, name)
	return len(m.names) - 1, nil
}

func (m *matrix) readRow(r row) error {
	from, err := m.place(r, r.cell(0))
	if err != nil {
		return err
	}
	if first, twice := m.lines[from]; twice {
		return m.errorf(r, "%q has a row already, on line %d; keep one", abridge(r.cell(0)), first)
	}
	m.lines[from] = r.line
	// A row may stop at the diagonal, as in a triangular matrix.
	if cells := len(r.cells) - 1; cells < len(m.columns) && (from >= len(m.columns) || cells != from && cells != from+1) {
		return m.errorf(r, "this row has %d cells, and the header %d; leave unknown times blank rather than out", len(r.cells), len(m.header.cells))
	}
	if err := m.checkWidth(r, m.header); err != nil {
		return err
	}
	for i, to := range m.columns {
		if err := m.readCell(r, i+1, from, to); err != nil {
			return err
		}
	}
	return nil
}

func (m *matrix) readCell(r row, index, from, to int) error {
	if slices.Contains([]string{"", "-", "n/a", "na"}, fold(r.cell(index))) {
		return nil
	}
	c := column{Constant: roundTrip, index: index, suffix: "ms"}
	c.Name = abridge(m.names[to])
	rtt, err := m.quantity(r, &c)
	switch {
	case err != nil:
		return err
	case rtt > 0:
		m.trips = append(m.trips, trip{from, to, time.Duration(rtt)})
	case from != to:
		return m.errorf(r, "%s: a round trip takes time; leave the cell blank if it is unknown", c.Name)
	}
	return nil
}
