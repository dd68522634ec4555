package stats

import (
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Tallies are rows of integers, one row for each group and cell of time. These
// columns begin every row. The first ones are sums, and the rest maxima.
const (
	colCopies = iota
	colDuplicates
	colUnwanted
	colCopyBytes
	colMessages
	colBytes
	colSentMessages
	colSentBytes
	colDuplicateBytes
	colUnwantedBytes
	colLostMessages
	colUpBytes
	colDownBytes
	colHeaderBytes
	colRetransmittedBytes
	colQueueDrops
	colOpened
	colClosed
	colPublished
	colExcused
	colUnsettled // missing pairs, by when they became due
	commonSums

	colUpPeak = iota - 1
	colDownPeak
	colUpLoad
	colDownLoad
	colLastDelivery
	colSettled // the last delivery, by when the pair became due
	commonColumns
)

// The columns of a distribution. Its sum is kept in two parts so as not to overflow.
const (
	sampleCount = iota
	sampleMissing
	sampleHigh
	sampleLow
	sampleMax
	sampleColumns

	sampleLowBits = 24
)

// The columns of a budget.
const (
	budgetDropped = iota
	budgetPeak
	budgetShare
	budgetColumns
)

// The distributions that come before a protocol's own.
const (
	distLatency = iota
	distCatchup
	commonDistributions
)

// layout places a protocol's metrics after the common columns.
type layout struct {
	budgets, samples, width int
	distributions           int
}

func newLayout(m *param.Metrics) layout {
	l := layout{budgets: commonColumns + len(m.Counters), distributions: commonDistributions + len(m.Distributions)}
	l.samples = l.budgets + budgetColumns*len(m.Bounds)
	l.width = l.samples + sampleColumns*l.distributions
	return l
}

func (l *layout) budget(b int) int { return l.budgets + budgetColumns*b }
func (l *layout) sample(d int) int { return l.samples + sampleColumns*d }

func (l *layout) isMaximum(column int) bool {
	switch {
	case column >= l.samples:
		return (column-l.samples)%sampleColumns == sampleMax
	case column >= l.budgets:
		return (column-l.budgets)%budgetColumns != budgetDropped
	default:
		return column >= commonSums && column < commonColumns
	}
}

// Window is a stretch of virtual time that includes From but not To.
type Window struct{ From, To time.Duration }

// partition cuts a run into consecutive pieces, given by their edges. Its last
// piece includes the run's last instant.
type partition []time.Duration

func newPartition(end time.Duration, cuts []time.Duration) partition {
	p := partition{0, end}
	for _, c := range cuts {
		p = append(p, min(c, end))
	}
	slices.Sort(p)
	if p = slices.Compact(p); len(p) == 1 {
		p = append(p, 1)
	}
	return p
}

func (p partition) pieces() int { return len(p) - 1 }

// at returns the piece that holds t.
func (p partition) at(t time.Duration) int {
	after, _ := slices.BinarySearch(p, t+1)
	return min(after, p.pieces()) - 1
}

// within returns the pieces that begin inside w.
func (p partition) within(w Window) (from, to int) {
	from, _ = slices.BinarySearch(p[:p.pieces()], w.From)
	to, _ = slices.BinarySearch(p[:p.pieces()], w.To)
	return from, to
}

// binsMax keeps a series short enough to plot and to store.
const binsMax = 240

// seriesStep returns a round step that covers a run in at most binsMax bins. It
// is whole seconds, because link usage is reported by the second.
func seriesStep(end time.Duration) time.Duration {
	for _, seconds := range []time.Duration{1, 2, 5, 10, 30, 60, 120, 300, 600, 1800} {
		if step := seconds * time.Second; end <= binsMax*step {
			return step
		}
	}
	return (end/binsMax/time.Hour + 1) * time.Hour
}
