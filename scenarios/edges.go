package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

var (
	pathLatency = param.NewConstant("latency", param.UnitDuration, "", anyLatency, "")
	pathLoss    = param.NewConstant("loss", param.UnitRatio, "", "", "")
)

func (e Edge) isUntimed() bool { return e.Out == 0 }

// edgeSet gathers directed edges into connections, in the order first met.
type edgeSet struct {
	edges []Edge
	// seen holds the index of the connection of each direction that was given.
	seen map[[2]uint32]int
}

// add notes one direction, whose latency also serves for the way back unless that
// is given. An edge from a node to itself is no connection.
func (s *edgeSet) add(from, to uint32, latency time.Duration, loss param.Ratio) error {
	if s.seen == nil {
		s.seen = map[[2]uint32]int{}
	}
	if i, twice := s.seen[[2]uint32{from, to}]; twice {
		if e := s.edges[i]; e.From == from && e.Out != latency || e.From == to && e.Back != latency {
			return fmt.Errorf("this edge was given before, with another latency; keep one")
		}
		return nil
	}
	i, reversed := s.seen[[2]uint32{to, from}]
	switch {
	case from == to:
		return nil
	case reversed:
		e := &s.edges[i]
		e.Out, e.Back, e.Loss = cmp.Or(e.Out, latency), cmp.Or(latency, e.Out), max(e.Loss, loss)
	default:
		i = len(s.edges)
		s.edges = append(s.edges, Edge{from, to, latency, latency, loss})
	}
	s.seen[[2]uint32{from, to}] = i
	return nil
}

// edgeList reads a table of two nodes a row, and perhaps a latency and a loss.
type edgeList struct {
	*table
	edgeSet
	header                  row
	from, to, latency, loss column
	names                   []string
	numbers                 map[string]uint32
}

func parseEdgeList(text string, file position) (*dataset, error) {
	l := &edgeList{
		table:   openTable(text, file),
		from:    column{titles: []string{"from", "source", "src", "from-node"}},
		to:      column{titles: []string{"to", "target", "dst", "dest", "destination", "to-node"}},
		latency: column{Constant: pathLatency, titles: []string{"latency", "delay"}},
		loss:    column{Constant: pathLoss, titles: []string{"loss", "packet-loss"}},
		numbers: map[string]uint32{},
	}
	header, warnings := l.findHeader()
	l.header = header
	for r := range l.rowsAfter(header.line) {
		if err := l.readRow(r); err != nil {
			return nil, err
		}
	}
	if len(l.edges) == 0 {
		return nil, file.errorf("has no edges; an edge list has two nodes on each line")
	}
	l.orderByNumber()
	if slices.ContainsFunc(l.edges, Edge.isUntimed) && slices.ContainsFunc(l.edges, func(e Edge) bool { return !e.isUntimed() }) {
		warnings = append(warnings, "some edges have no latency, and take the network's")
	}
	return &dataset{nodes: len(l.names), edges: l.edges, warnings: warnings}, nil
}

// findHeader also knows a header by its latency, whatever it calls the two nodes.
func (l *edgeList) findHeader() (row, []string) {
	for _, r := range l.sample {
		if matchHeadings(r, []*column{&l.from, &l.to, &l.latency}); l.latency.index == 2 && l.from.index < 0 && l.to.index < 0 {
			l.from.titles, l.to.titles = append(l.from.titles, fold(r.cells[0])), append(l.to.titles, fold(r.cells[1]))
			break
		}
	}
	return l.findColumns(&l.from, &l.to, &l.latency, &l.loss)
}

func (l *edgeList) readRow(r row) error {
	from, to := r.cell(l.from.index), r.cell(l.to.index)
	if from == "" || to == "" {
		return l.errorf(r, "expected two nodes, as in \"0,1\"; start a line with # to make it a comment")
	}
	latency, errLatency := l.optional(r, &l.latency)
	loss, errLoss := l.optional(r, &l.loss)
	if err := cmp.Or(l.checkWidth(r, l.header), errLatency, errLoss); err != nil {
		return err
	}
	if err := l.add(l.number(from), l.number(to), time.Duration(latency), param.Ratio(loss)); err != nil {
		return l.errorf(r, "%v", err)
	}
	if len(l.names) > MaxNodes {
		return l.errorf(r, "there are more than %d nodes, which is the limit", MaxNodes)
	}
	return nil
}

func (l *edgeList) optional(r row, c *column) (int64, error) {
	if cell := r.cell(c.index); cell == "" || cell == "{}" { // NetworkX writes {} for no data
		return 0, nil
	}
	return l.quantity(r, c)
}

func (l *edgeList) number(name string) uint32 {
	n, known := l.numbers[name]
	if !known {
		n = uint32(len(l.names))
		l.numbers[name], l.names = n, append(l.names, name)
	}
	return n
}

// orderByNumber puts the nodes in numeric order if all their names are numbers.
func (l *edgeList) orderByNumber() {
	values, order := make([]uint64, len(l.names)), make([]uint32, len(l.names))
	for i, name := range l.names {
		var err error
		if values[i], err = strconv.ParseUint(name, 10, 64); err != nil {
			return
		}
		order[i] = uint32(i)
	}
	slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(values[a], values[b]) })
	rank := make([]uint32, len(order))
	for i, n := range order {
		rank[n] = uint32(i)
	}
	for i := range l.edges {
		e := &l.edges[i]
		e.From, e.To = rank[e.From], rank[e.To]
	}
}
