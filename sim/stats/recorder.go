package stats

import (
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Group is a set of nodes that is reported on by itself.
type Group struct {
	Name  string
	Nodes int
}

// Config says what will be recorded and, since tallies cannot be split
// afterwards, what will be asked.
type Config struct {
	Metrics *param.Metrics
	Groups  []Group
	// Items are in order of publication.
	Items []Item
	// Duration is how long workloads publish, and End when the run stops.
	Duration, End time.Duration
	// Windows are those that [Recorder.Figures] will be given, and Marks the
	// times that [Recorder.Recovery] will.
	Windows []Window
	Marks   []time.Duration
}

// Recorder holds the tallies of one run. Its figures are ready once every probe
// has finished.
type Recorder struct {
	layout
	config Config
	// Histograms and per-node times are kept by segment, cut only by windows.
	// Rows are kept by cell, cut also by marks and the bins of the series.
	segments, cells partition
	segmentOf       []int
	step            time.Duration
	ledger          ledger
	table           table
	tallies         []*Tally
}

// NewRecorder returns a recorder with nothing in it.
func NewRecorder(c Config) *Recorder {
	r := &Recorder{layout: newLayout(c.Metrics), config: c, step: seriesStep(c.End), table: newTable(c.Metrics)}
	var cuts []time.Duration
	for _, w := range c.Windows {
		cuts = append(cuts, w.From, w.To)
	}
	r.segments = newPartition(c.End, cuts)
	for _, m := range c.Marks {
		cuts = append(cuts, m+1)
	}
	for t := r.step; t < c.End; t += r.step {
		cuts = append(cuts, t)
	}
	r.cells = newPartition(c.End, cuts)
	for _, start := range r.cells[:r.cells.pieces()] {
		r.segmentOf = append(r.segmentOf, r.segments.at(start))
	}
	r.ledger = newLedger(c.Items, r.cells)
	return r
}

// Tally is the part of a recorder that one goroutine writes to.
type Tally struct {
	now      time.Duration
	from, to time.Duration // of the cell
	current  []int64       // its rows
	cell     int
	recorder *Recorder

	rows       [][]int64                 // by cell
	histograms []*hdrhistogram.Histogram // by segment, group, distribution
	spells     []spell
	absences   []absence
	_          [64]byte // keeps the next allocation off these cache lines
}

// spell is how long one node was in some state, by segment.
type spell struct {
	group, state int
	times        []time.Duration
	down         []Window // when the node was, if the state is being busy
}

// stateBusy is the state of working. The others are a budget's being full.
const stateBusy = -1

// absence is a time during which one node was down.
type absence struct {
	group int
	Window
}

// NewTally adds a tally. Call it before the run.
func (r *Recorder) NewTally() *Tally {
	t := &Tally{recorder: r, rows: make([][]int64, r.cells.pieces())}
	t.histograms = make([]*hdrhistogram.Histogram, r.segments.pieces()*len(r.config.Groups)*r.distributions)
	r.tallies = append(r.tallies, t)
	return t
}

// SetTime says when what is reported next happens. It may go back, as it does
// from one node to the next.
func (t *Tally) SetTime(now time.Duration) {
	if t.now = now; now < t.from || now >= t.to {
		t.seek()
	}
}

func (t *Tally) seek() {
	cells := t.recorder.cells
	t.cell = cells.at(t.now)
	t.from, t.to, t.current = cells[t.cell], cells[t.cell+1], t.rowsOf(t.cell)
	if t.cell == cells.pieces()-1 {
		t.to = protocol.Never
	}
}

func (t *Tally) rowsOf(cell int) []int64 {
	if t.rows[cell] == nil {
		t.rows[cell] = make([]int64, len(t.recorder.config.Groups)*t.recorder.width)
	}
	return t.rows[cell]
}

func (r *Recorder) histogramIndex(segment, group, distribution int) int {
	return (segment*len(r.config.Groups)+group)*r.distributions + distribution
}

// histogramReach is past any size or count that a protocol samples.
const histogramReach = 1 << 40

// newHistogram keeps three digits, which puts percentiles within 0.1%.
func (r *Recorder) newHistogram() *hdrhistogram.Histogram {
	return hdrhistogram.New(1, max(int64(r.config.End), histogramReach), 3)
}

// observe adds a sample to a distribution, in the given cell's row.
func (t *Tally) observe(row []int64, cell, group, distribution int, sample int64) {
	r := t.recorder
	columns := row[r.sample(distribution):][:sampleColumns]
	columns[sampleCount]++
	columns[sampleHigh] += sample >> sampleLowBits
	columns[sampleLow] += sample & (1<<sampleLowBits - 1)
	columns[sampleMax] = max(columns[sampleMax], sample)

	h := &t.histograms[r.histogramIndex(r.segmentOf[cell], group, distribution)]
	if *h == nil {
		*h = r.newHistogram()
	}
	if err := (*h).RecordValue(sample); err != nil {
		panic("stats: a sample is negative or beyond the histograms' reach: " + err.Error())
	}
}

// GroupIndex returns the index of a named group, or [AllGroups] for no name.
func (r *Recorder) GroupIndex(name string) int {
	return slices.IndexFunc(r.config.Groups, func(g Group) bool { return g.Name == name })
}
