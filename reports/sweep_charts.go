package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hearsay-sim/hearsay/sim/study"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// curvesMax is how many lines one chart can tell apart.
const curvesMax = 7

// longestAxes returns the indexes of the axes, those with the most values first.
func (r sweepReport) longestAxes() []int {
	order := make([]int, len(r.Axes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(r.Axes[b].Values) - len(r.Axes[a].Values) })
	return order
}

// curves draws each metric along the longest axis, with a line for each setting of the others.
func (r sweepReport) curves() []Block {
	var charts []Block
	for _, m := range r.varying {
		along := r.Axes[r.longestAxes()[0]]
		x, places := settingAxis(along.Path, along.Values)
		chart := Chart{Title: m.Name, X: x, Y: metricAxis(m)}
		if len(r.Seeds) > 1 {
			chart.Note = "Means over the seeds, with 95% intervals."
		}
		lines, all := map[string]int{}, []Series(nil)
		for _, p := range r.Points {
			name := p.Settings.Without(along.Path).String()
			if _, seen := lines[name]; !seen {
				lines[name], all = len(all), append(all, Series{Name: name, Style: LineDots})
			}
			line := &all[lines[name]]
			line.Points = append(line.Points, estimatePoint(places[len(line.Points)%len(places)], p.Estimate(m.Name), m.Unit))
		}
		for i := range min(len(all), curvesMax) {
			line := all[i*(len(all)-1)/max(1, min(len(all), curvesMax)-1)]
			slices.SortStableFunc(line.Points, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
			chart.Series = append(chart.Series, line)
		}
		if len(all) > curvesMax {
			chart.Note += fmt.Sprintf(" %d of %d lines are drawn.", curvesMax, len(all))
		}
		charts = append(charts, chart)
	}
	return charts
}

// heatMaps draw each metric over the two longest axes, with any others at their first values.
func (r sweepReport) heatMaps() []Block {
	order := r.longestAxes()
	if len(order) < 2 || len(r.Axes[order[1]].Values) < 2 {
		return nil
	}
	x, y := r.Axes[order[1]], r.Axes[order[0]]
	var maps []Block
	for _, m := range r.varying {
		h := HeatMap{Title: m.Name, Unit: m.Unit, X: Axis{Label: x.Path, Names: x.Values}, Y: Axis{Label: y.Path, Names: y.Values}}
		if rest := r.Points[0].Settings.Without(x.Path).Without(y.Path); len(rest) > 0 {
			h.Note = "At " + rest.String() + "."
		}
		for row := range y.Values {
			values := make([]float64, len(x.Values))
			for column := range values {
				values[column] = float64(r.Points[row*r.stride(order[0])+column*r.stride(order[1])].Estimate(m.Name).Sample())
			}
			h.Values = append(h.Values, values)
		}
		maps = append(maps, h)
	}
	return maps
}

// stride is how far apart the points are that differ by one value of an axis.
func (r sweepReport) stride(axis int) int { return space.Size(r.Axes[axis+1:], study.MaxRuns) }
