package stats

import (
	"slices"
	"time"
)

// Figures returns every figure for a group and one of the configured windows.
func (r *Recorder) Figures(group int, w Window) Figures {
	v, figures := r.view(group, w), Figures{}
	for _, f := range r.table {
		if value, ok := f.read(v); ok {
			figures[f.Name] = Figure(value)
		}
	}
	return figures
}

// Figure returns one figure, and whether it exists.
func (r *Recorder) Figure(name string, group int, w Window) (Figure, bool) {
	value, ok := r.table.read(r.view(group, w), name)
	if !ok {
		return 0, false
	}
	return Figure(value), true
}

// Series returns the figures over time, in total and by group.
func (r *Recorder) Series() Series {
	s := Series{Step: Seconds(r.step), Metrics: r.series(AllGroups), Groups: map[string]map[string][]Figure{}}
	for i, g := range r.config.Groups {
		s.Groups[g.Name] = r.series(i)
	}
	return s
}

func (r *Recorder) series(group int) map[string][]Figure {
	var bins []*view
	for from := time.Duration(0); from < r.config.End; from += r.step {
		bins = append(bins, r.view(group, Window{from, from + r.step}))
	}
	all, values := map[string][]Figure{}, make([]Figure, len(bins))
	for _, f := range r.table {
		if !f.series {
			continue
		}
		clear(values)
		for i, v := range bins {
			if value, ok := f.read(v); ok {
				values[i] = Figure(value)
			}
		}
		if slices.ContainsFunc(values, func(f Figure) bool { return f != 0 }) {
			all[f.Name] = slices.Clone(values)
		}
	}
	return all
}

// Curves returns the distributions of latency and catch-up, by group.
func (r *Recorder) Curves() map[string]map[string]Curve {
	curves := map[string]map[string]Curve{"latency": {}, "catchup": {}}
	for i, g := range r.config.Groups {
		v := r.view(i, WholeRun)
		for d, name := range []string{distLatency: "latency", distCatchup: "catchup"} {
			if v.samples(d)[sampleCount] > 0 {
				curves[name][g.Name] = v.curve(d)
			}
		}
	}
	return curves
}

// curve has a point for every other percentile, and more in the tails.
func (v *view) curve(distribution int) Curve {
	s := v.samples(distribution)
	quantiles := []int64{0, 10, 100, 9900, 9950, 9990, 9999, 10000}
	for q := int64(200); q < 9900; q += 200 {
		quantiles = append(quantiles, q)
	}
	var ranks []int64
	for _, q := range quantiles {
		ranks = append(ranks, min(rankOf(s, q), s[sampleCount]))
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	var c Curve
	for i, sample := range v.atRanks(distribution, ranks...) {
		c = append(c, Point{Seconds(time.Duration(sample)), Figure(ranks[i]) / Figure(s[sampleCount]+s[sampleMissing])})
	}
	return c
}

// Recovery returns how long after one of the configured marks it took to make
// every delivery that was due by then.
func (r *Recorder) Recovery(mark time.Duration) Figure {
	v := r.view(AllGroups, Window{0, mark + 1})
	if v.row[colUnsettled] > 0 {
		return Never()
	}
	return Seconds(max(0, time.Duration(v.row[colSettled])-mark))
}
