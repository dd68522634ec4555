package reports

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// These keep a page small and legible however many groups and events a run has.
const (
	barsMax       = 16
	drawnMarksMax = 50
	countersMax   = 6
)

// syncBytes ends the name of any counter of the bytes that a protocol sends to
// bring a peer up to date.
const syncBytes = ".sync_bytes"

func (r runReport) latencyCharts() []Block {
	mean := r.overTime("latency.mean", "Mean latency, by time of publication")
	for i, s := range mean.Series {
		mean.Series[i] = withoutEmptyBins(s)
	}
	return []Block{
		r.coverage("latency", "Time since publication"),
		r.latencyDistribution(),
		mean,
		r.overTime("delivery.missing", "Missing deliveries, by time of publication"),
	}
}

// withoutEmptyBins breaks a series where it has no samples. If that leaves steps
// too few to see, it draws dots.
func withoutEmptyBins(s Series) Series {
	filled := 0
	for i, p := range s.Points {
		if p.Y > 0 {
			filled++
		} else {
			s.Points[i].Y = math.NaN()
		}
	}
	if filled < len(s.Points)/5 {
		s.Style = Dots
	}
	return s
}

// curves returns a series for each group that has the distribution. If there are
// more than there are colours, it keeps the slowest and returns a note to say so.
func (r runReport) curves(distribution string, style Style, points func(stats.Curve) []Point) (series []Series, note string) {
	groups := r.groups
	if len(groups) > len(palette) {
		groups = slices.Clone(groups)
		slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.get(distribution+".p99"), a.get(distribution+".p99")) })
		groups, note = groups[:len(palette)], "Only the slowest groups are shown."
	}
	for _, g := range groups {
		s := Series{Name: g.name, Style: style} // even if empty, so that a group keeps its colour
		if curve := r.Curves[distribution][g.name]; len(curve) > 0 {
			s.Points = points(curve)
		} else if g.figures[distribution+".max"].IsNever() {
			s.Points = points(r.nothingArrived(distribution))
		}
		series = append(series, s)
	}
	return series, note
}

// nothingArrived is the curve of a group that got nothing, which a chart must not
// leave out. It is as long as the other groups' curves.
func (r runReport) nothingArrived(distribution string) stats.Curve {
	var times []stats.Figure
	for _, curve := range r.Curves[distribution] {
		for _, p := range curve {
			times = append(times, p.Time)
		}
	}
	if len(times) == 0 {
		times = []stats.Figure{0, r.Series.Step}
	}
	return stats.Curve{{Time: slices.Min(times)}, {Time: slices.Max(times)}}
}

// hasLongTail says whether a linear scale would squeeze most deliveries against 0.
func (r runReport) hasLongTail(distribution string) bool {
	for _, curve := range r.Curves[distribution] {
		if len(curve) > 0 && curve[len(curve)-1].Time > 15*curve[len(curve)/2].Time {
			return true
		}
	}
	return false
}

func (r runReport) coverage(distribution, since string) Chart {
	ch := Chart{
		Title: "Coverage",
		X:     Axis{Label: since, Unit: param.UnitDuration, Log: r.hasLongTail(distribution)},
		Y:     Axis{Label: "Share delivered", Unit: param.UnitRatio},
	}
	ch.Series, ch.Note = r.curves(distribution, Line, func(curve stats.Curve) []Point {
		points := []Point{{X: float64(curve[0].Time)}}
		for _, p := range curve {
			points = append(points, Point{X: float64(p.Time), Y: float64(p.Share)})
		}
		return points
	})
	if r.Metrics[distribution+".max"].IsNever() {
		ch.Limits = []Limit{{Label: "all that were due", Y: 1}}
	}
	return ch
}

func (r runReport) latencyDistribution() Chart {
	shares := []stats.Figure{0.01, 0.1, 0.5, 0.9, 0.99, 0.999, 1}
	ch := Chart{
		Title: "Latency distribution",
		X:     Axis{Label: "Percentile", Names: []string{"p1", "p10", "p50", "p90", "p99", "p99.9", "max"}},
		Y:     Axis{Label: "Latency", Unit: param.UnitDuration, Log: r.hasLongTail("latency")},
	}
	ch.Series, ch.Note = r.curves("latency", LineDots, func(curve stats.Curve) []Point {
		points := make([]Point, len(shares))
		for i, share := range shares {
			points[i] = Point{X: float64(i), Y: math.Inf(1)}
			if at := slices.IndexFunc(curve, func(p stats.Point) bool { return p.Share >= share }); at >= 0 {
				points[i].Y = float64(curve[at].Time)
			}
		}
		return points
	})
	return ch
}

// groupsUpTo returns the groups, or their total if there are too many.
func (r runReport) groupsUpTo(most int) []group {
	if len(r.groups) > most {
		return []group{r.all}
	}
	return r.groups
}

// overTime charts a metric by group, with the events marked. The chart is empty
// if the metric stayed at 0.
func (r runReport) overTime(metric, title string) Chart {
	ch := Chart{Title: title, X: Axis{Label: "Time in the run", Unit: param.UnitDuration}, Y: Axis{Unit: r.unit(metric)}}
	step := float64(r.Series.Step)
	if ch.Y.Unit == param.UnitCount {
		ch.Y.Label = "Count in each " + Format(step, param.UnitDuration)
	}
	for _, g := range r.groupsUpTo(len(palette)) {
		s := Series{Name: g.name, Style: Steps}
		for bin, v := range g.series[metric] {
			s.Points = append(s.Points, Point{X: float64(bin) * step, Y: float64(v)})
		}
		if bins := len(s.Points); bins > 0 {
			s.Points = append(s.Points, Point{X: float64(bins) * step, Y: math.NaN()}) // ends the last step
		}
		ch.Series = append(ch.Series, s)
	}
	for _, e := range r.Events[:min(len(r.Events), drawnMarksMax)] {
		ch.Marks = append(ch.Marks, Mark{Label: e.Event, From: float64(e.At), To: float64(e.Until)})
	}
	return ch
}

// levelOverTime charts something that rises and falls.
func (r runReport) levelOverTime(metric, title, label, note string) Chart {
	ch := r.overTime(metric, title)
	ch.Y.Label, ch.Note = label, note
	return ch
}

// trafficCharts splits what was received by its use, and what was sent by its
// cause. One bar cannot do both, since what a sync sends may be a duplicate.
func (r runReport) trafficCharts() []Block {
	if r.all.get("traffic.wire_bytes") == 0 && r.all.get("traffic.bytes") == 0 {
		return nil
	}
	received := r.bytesPerNode("Received by the average node", []string{"useful", "duplicate", "unwanted", "protocol overhead"},
		func(g group) []float64 {
			bodies, duplicate, unwanted := g.get("copies.bytes"), g.get("copies.duplicate_bytes"), g.get("copies.unwanted_bytes")
			return []float64{bodies - duplicate - unwanted, duplicate, unwanted, g.get("traffic.bytes") - bodies}
		})
	received.Note += " Overhead is all but the items themselves, such as framing and requests."
	sent := r.bytesPerNode("Sent by the average node", []string{"messages", "sync", "retransmitted", "TCP/IP headers"},
		func(g group) []float64 {
			again, headers := g.get("traffic.retransmitted_bytes"), g.get("traffic.header_bytes")
			messages := g.get("traffic.wire_bytes") - again - headers
			sync := min(r.syncBytes(g), messages) // what a stalled peer never takes was counted, but not sent
			return []float64{messages - sync, sync, again, headers}
		})
	sent.Note += " Sync is the items sent to bring a peer up to date."
	return []Block{
		received, sent,
		r.levelOverTime("traffic.up_peak", "The busiest uplink", "Sent in a second", ""),
		r.levelOverTime("traffic.down_peak", "The busiest downlink", "Received in a second", ""),
	}
}

func (r runReport) syncBytes(g group) (total float64) {
	for _, c := range r.declared.Counters {
		if strings.HasSuffix(c.Name, syncBytes) {
			total += g.get(c.Name)
		}
	}
	return total
}

func (r runReport) bytesPerNode(title string, parts []string, split func(group) []float64) Bars {
	b := Bars{Title: title, Of: "group", Axis: Axis{Label: "Over the whole run", Unit: param.UnitBytes}, Parts: parts}
	for _, g := range r.groupsUpTo(barsMax) {
		values := split(g)
		for i, v := range values {
			values[i] = max(0, v) / max(1, g.get("nodes.count"))
		}
		b.Bars = append(b.Bars, Bar{g.name, values})
	}
	b.Note = "Over all nodes: " + shares(parts, split(r.all)) + "."
	return b
}

// shares puts in words the parts that may be too thin to see in a bar.
func shares(parts []string, values []float64) string {
	total := 0.0
	for _, v := range values {
		total += max(0, v)
	}
	var words []string
	for i, v := range values {
		if v > 0 {
			words = append(words, Format(v/total, param.UnitRatio)+" "+parts[i])
		}
	}
	return cmp.Or(strings.Join(words, ", "), "nothing")
}

func (r runReport) budgetCharts() []Block {
	const visibleShare = 0.03 // any less, drawn beside its limit, would lie on the axis
	var charts []Block
	for _, b := range r.usedBudgets() {
		ch := r.levelOverTime(b.Name+".peak", budgetName(b), "Worst node", b.Meaning)
		// The share is used because groups may have different limits.
		if share := b.Name + ".share"; r.all.get(share) > 0 {
			ch = r.levelOverTime(share, budgetName(b), "Worst node's share of its limit", b.Meaning)
			if r.all.get(share) >= visibleShare {
				ch.Limits = []Limit{{Label: "limit", Y: 1}}
			} else {
				ch.Note += " The limit, at 100%, is far above this scale."
			}
		}
		charts = append(charts, ch)
	}
	return charts
}

// ownCharts draws a protocol's levels, such as scores, and then those of its
// counters of which more is worse. It takes the rarest, so that a few bans are not
// crowded out by the ordinary traffic.
func (r runReport) ownCharts() []Block {
	var charts []Block
	for _, b := range r.declared.Bounds {
		if b.Gauge && r.all.series[b.Name] != nil {
			charts = append(charts, r.levelOverTime(b.Name, b.Name, "Highest on any node", b.Meaning))
		}
	}
	counters := slices.DeleteFunc(slices.Clone(r.declared.Counters), func(c param.Metric) bool {
		return c.Worse != param.Higher || c.Unit != param.UnitCount || r.all.series[c.Name] == nil
	})
	slices.SortStableFunc(counters, func(a, b param.Metric) int { return cmp.Compare(r.all.get(a.Name), r.all.get(b.Name)) })
	for _, c := range counters[:min(len(counters), countersMax)] {
		ch := r.overTime(c.Name, c.Name)
		ch.Note = c.Meaning
		charts = append(charts, ch)
	}
	return charts
}
