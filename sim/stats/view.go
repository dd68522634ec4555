package stats

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/hearsay-sim/hearsay/protocol"
)

// AllGroups stands for every group together.
const AllGroups = -1

// WholeRun is the window that leaves nothing out.
var WholeRun = Window{0, protocol.Never}

// view is the sum of the tallies over some groups and a window.
type view struct {
	*Recorder
	group      int
	window     Window
	row        []int64
	histograms map[int]*hdrhistogram.Histogram
	loaded     *view
}

func (r *Recorder) view(group int, w Window) *view {
	v := &view{Recorder: r, group: group, window: w, row: make([]int64, r.width)}
	from, to := r.cells.within(w)
	for _, t := range r.tallies {
		for _, rows := range t.rows[from:to] {
			if group != AllGroups && rows != nil {
				rows = rows[group*r.width:][:r.width]
			}
			for row := range slices.Chunk(rows, r.width) {
				v.add(row)
			}
		}
	}
	return v
}

func (v *view) add(row []int64) {
	for column, n := range row {
		switch {
		case n == 0:
		case v.isMaximum(column):
			v.row[column] = max(v.row[column], n)
		case v.row[column] > math.MaxInt64-n && n > 0:
			panic("stats: a total has overflowed")
		default:
			v.row[column] += n
		}
	}
}

func (v *view) covers(group int) bool { return v.group == AllGroups || v.group == group }

func (v *view) nodes() (n int) {
	for i, g := range v.config.Groups {
		if v.covers(i) {
			n += g.Nodes
		}
	}
	return n
}

// underLoad returns the view that means are taken over. For a whole run that
// ends with the workloads or the last delivery, since an idle drain would flatter.
func (v *view) underLoad() *view {
	if v.window != WholeRun {
		return v
	}
	if v.loaded == nil {
		last := time.Duration(v.view(AllGroups, WholeRun).row[colLastDelivery])
		end := (max(v.config.Duration, last, 1) + v.step - 1) / v.step * v.step
		v.loaded = v.view(v.group, Window{0, end})
	}
	return v.loaded
}

func (v *view) overlap(w Window) time.Duration {
	return max(0, min(w.To, v.window.To, v.config.End)-max(w.From, v.window.From))
}

func (v *view) length() time.Duration { return v.overlap(WholeRun) }

// nodeSeconds is the time that nodes were up, all added together.
func (v *view) nodeSeconds() float64 {
	var up exactSum
	up.add(v.nodes(), v.length())
	for _, t := range v.tallies {
		for _, a := range t.absences {
			if v.covers(a.group) {
				up.add(-1, v.overlap(a.Window))
			}
		}
	}
	return up.seconds()
}

// spent yields each node that was ever in a state, with the time it spent in it.
func (v *view) spent(state int) iter.Seq2[*spell, time.Duration] {
	from, to := v.segments.within(v.window)
	return func(yield func(*spell, time.Duration) bool) {
		for _, t := range v.tallies {
			for i := range t.spells {
				s := &t.spells[i]
				if s.state != state || !v.covers(s.group) {
					continue
				}
				var sum time.Duration
				for _, d := range s.times[from:to] {
					sum += d
				}
				if !yield(s, sum) {
					return
				}
			}
		}
	}
}

// workLoad returns the share of their time up and under load for which the
// busiest node and the mean node were busy.
func (v *view) workLoad() (busiest, mean float64) {
	loaded := v.underLoad()
	var total exactSum
	for s, busy := range v.spent(stateBusy) {
		up := loaded.length()
		for _, w := range s.down {
			up -= loaded.overlap(w)
		}
		if busy = min(busy, up); busy > 0 {
			busiest = max(busiest, float64(busy)/float64(up))
			total.add(1, busy)
		}
	}
	if busiest == 0 {
		return 0, 0
	}
	return busiest, total.seconds() / loaded.nodeSeconds()
}

// exactSum adds up times without overflow, and with the same result in any order.
type exactSum struct{ whole, rest int64 }

func (s *exactSum) add(times int, d time.Duration) {
	s.whole += int64(times) * int64(d/time.Second)
	s.rest += int64(times) * int64(d%time.Second)
}

func (s *exactSum) seconds() float64 { return float64(s.whole) + float64(s.rest)/1e9 }

func (v *view) samples(distribution int) []int64 {
	return v.row[v.sample(distribution):][:sampleColumns]
}

// pairs adds one column of latency and of catch-up.
func (v *view) pairs(column int) int64 {
	return v.samples(distLatency)[column] + v.samples(distCatchup)[column]
}

func (v *view) histogram(distribution int) *hdrhistogram.Histogram {
	if h := v.histograms[distribution]; h != nil {
		return h
	}
	var parts []*hdrhistogram.Histogram
	from, to := v.segments.within(v.window)
	for _, t := range v.tallies {
		for segment := from; segment < to; segment++ {
			for group := range v.config.Groups {
				if h := t.histograms[v.histogramIndex(segment, group, distribution)]; h != nil && v.covers(group) {
					parts = append(parts, h)
				}
			}
		}
	}
	merged := parts[0]
	if len(parts) > 1 {
		merged = v.newHistogram()
		for _, h := range parts {
			merged.Merge(h)
		}
	}
	if v.histograms == nil {
		v.histograms = map[int]*hdrhistogram.Histogram{}
	}
	v.histograms[distribution] = merged
	return merged
}

// atRanks returns the samples at the given ranks, which count from 1.
func (v *view) atRanks(distribution int, ranks ...int64) []int64 {
	s := v.samples(distribution)
	percentiles := make([]float64, len(ranks))
	for i, rank := range ranks {
		percentiles[i] = float64(100*rank) / float64(s[sampleCount])
	}
	values, found := make([]int64, len(ranks)), v.histogram(distribution).ValueAtPercentiles(slices.Clone(percentiles))
	for i, p := range percentiles {
		values[i] = min(found[p], s[sampleMax])
	}
	return values
}

// rankOf returns the nearest rank for a quantile in ten-thousandths, where the
// missing count as the latest of all.
func rankOf(s []int64, quantile int64) int64 {
	return max(1, ((s[sampleCount]+s[sampleMissing])*quantile+9999)/10000)
}
