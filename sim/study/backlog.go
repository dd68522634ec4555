package study

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
)

const (
	// growthMin is how much higher a backlog must stand in each third of a run than
	// in the one before. In the last, a steady queue gives 1, a queue at exactly its
	// capacity about 1.3, and an overloaded one tends to 5/3.
	growthMin = 1.25
	// saturated is the share of a resource above which it counts as used up.
	saturated = 0.9
)

// Backlog is a sign of overload: a figure that keeps growing under a steady load,
// or a queue that stays full and drops.
type Backlog struct {
	Metric
	// Middle and Last are its means over those thirds of the run.
	Middle stats.Figure `json:"middle"`
	Last   stats.Figure `json:"last"`
	Full   bool         `json:"full,omitempty"`
}

// Resource is something that can run out, and the share of it that was in use
// over the last third of the run, at the busiest node.
type Resource struct {
	Name  string       `json:"name"`
	Share stats.Figure `json:"share"`
	// Exhausted is set if it was saturated or often full, dropped something, or kept filling.
	Exhausted bool `json:"exhausted"`

	isBudget bool
}

// hasSteadyLoad says whether a source publishes at a constant rate to the end.
// Without one, there is no load to be sustained.
func hasSteadyLoad(s *scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Sources, func(source scenarios.Source) bool {
		return slices.ContainsFunc(source.Phases, func(p scenarios.Phase) bool {
			return p.Stop >= s.Duration && p.From == p.To && p.To > 0
		})
	})
}

// queues is the set of budgets that have been seen to drain. The others, such as
// a store, fill at any load, and their growth is no sign of overload.
type queues map[string]bool

func (q queues) learn(rs runs) {
	for _, r := range rs {
		for name, series := range r.Series.Metrics {
			// A store sheds what expires, yet it is there to be filled.
			if budget, ok := budgetOf(name); ok && !strings.HasPrefix(budget, "store") && !slices.IsSorted(series) {
				q[budget] = true
			}
		}
	}
}

func budgetOf(peak string) (string, bool) {
	name, isBudget := strings.CutPrefix(peak, "budget.")
	name, isPeak := strings.CutSuffix(name, ".peak")
	return name, isBudget && isPeak
}

// history is the course of some runs while their workloads published.
type history struct {
	runs      runs
	duration  time.Duration
	catalogue Catalogue
}

// course is one figure over time, for each seed.
type course [][]stats.Figure

func (h history) course(name, group string) course {
	c := make(course, len(h.runs))
	for i, r := range h.runs {
		series := r.Series.Metrics[name]
		if group != "" {
			series = r.Series.Groups[group][name]
		}
		c[i] = make([]stats.Figure, h.bins(r))
		copy(c[i], series)
	}
	return c
}

func (h history) bins(r *sim.Result) int {
	if r.Series.Step <= 0 {
		return 0
	}
	return int(h.duration.Seconds() / float64(r.Series.Step))
}

// over returns the mean of all seeds over the i-th of n equal parts. A time has no
// value in a bin without samples, or with something missing, so those are left out.
func (c course) over(i, n int, unit param.Unit) float64 {
	var values []stats.Figure
	for _, series := range c {
		values = append(values, series[len(series)*i/n:len(series)*(i+1)/n]...)
	}
	return infer.Mean(slices.DeleteFunc(values, func(f stats.Figure) bool {
		return f.IsNever() || f == 0 && unit == param.UnitDuration
	}))
}

// grows tells a trend from a passing hump. The figure must be well up in each
// third, stay up throughout the last, and on most seeds rise and never be back
// where it began.
func (c course) grows(unit param.Unit) bool {
	first, middle, last := c.over(0, 3, unit), c.over(1, 3, unit), c.over(2, 3, unit)
	if middle == 0 && unit == param.UnitDuration || middle < growthMin*first || last < growthMin*middle {
		return false
	}
	for ninth := 6; ninth < 9; ninth++ {
		if c.over(ninth, 9, unit) <= middle {
			return false
		}
	}
	rising := 0
	for i := range c {
		if one := c[i : i+1]; one.over(2, 3, unit) > one.over(1, 3, unit) && !one.returnsTo(first, unit) {
			rising++
		}
	}
	return 2*rising > len(c)
}

// returnsTo says whether the figure is ever below a level in the last third, as a
// queue that can keep up is from time to time.
func (c course) returnsTo(level float64, unit param.Unit) bool {
	for bins, bin := len(c[0]), 2*len(c[0])/3; bin < bins; bin++ {
		if now := c.over(bin, bins, unit); now < level && (now > 0 || unit != param.UnitDuration) {
			return true
		}
	}
	return false
}

func (h history) backlogs(q queues) []Backlog {
	var found []Backlog
	look := func(name, group string, full bool) {
		m, c := h.catalogue.Find(nameOf(scenarios.Selector{Metric: name, Group: group})), h.course(name, group)
		if full || c.grows(m.Unit) {
			found = append(found, Backlog{m, stats.Figure(c.over(1, 3, m.Unit)), stats.Figure(c.over(2, 3, m.Unit)), full})
		}
	}
	for _, budget := range slices.Sorted(maps.Keys(q)) {
		look("budget."+budget+".peak", "", h.late("budget."+budget+".share") >= saturated && h.late("budget."+budget+".dropped") > 0)
	}
	for _, group := range slices.Sorted(maps.Keys(h.runs[0].Series.Groups)) {
		look("latency.mean", group, false)
	}
	look("latency.max", "", false)
	look("delivery.missing", "", false)
	return found
}

// late returns a figure's mean over the last third of the run.
func (h history) late(name string) float64 { return h.course(name, "").over(2, 3, param.UnitNumber) }

// resources lists what is in use.
func (h history) resources(backlogs []Backlog) []Resource {
	samples := h.runs.samples()
	mean := func(name string) float64 { return float64(samples.Estimate(name).Mean) }
	use := h.late
	if len(backlogs) == 0 && h.late("delivery.count")+h.late("delivery.missing") == 0 {
		use = mean // the load came in a burst, so take the peaks
	}
	var all []Resource
	add := func(name string, share float64, isBudget, strained bool) {
		if share > 0 || strained {
			all = append(all, Resource{name, stats.Figure(share), strained || share >= saturated, isBudget})
		}
	}
	add("validation", mean("work.load"), false, false)
	add("uplink", use("traffic.up_load"), false, false)
	add("downlink", use("traffic.down_load"), false, false)
	for _, m := range h.catalogue {
		if budget, ok := budgetOf(m.Name); ok {
			prefix := "budget." + budget
			filling := slices.ContainsFunc(backlogs, func(b Backlog) bool { return b.Name == m.Name })
			oftenFull := mean(prefix+".full_time") >= h.duration.Seconds()/4
			add(strings.ReplaceAll(budget, "_", " "), use(prefix+".share"), true, filling || oftenFull || mean(prefix+".dropped") > 0)
		}
	}
	return all
}

// Resource returns the use of the named resource, which may be none.
func (l *Level) Resource(name string) Resource {
	if i := slices.IndexFunc(l.Resources, func(r Resource) bool { return r.Name == name }); i >= 0 {
		return l.Resources[i]
	}
	return Resource{}
}

// blame puts a level's resources in order, the likeliest cause of a failure first.
// Queues build up behind whatever ran out, so hardware comes before budgets, and of
// those the one that was busiest already under a lighter load.
func (l *Level) blame(lighter *Level) {
	class := func(r Resource) (int, stats.Figure) {
		switch {
		case !r.Exhausted:
			return 2, r.Share
		case r.isBudget:
			return 1, lighter.Resource(r.Name).Share
		}
		return 0, 0
	}
	slices.SortStableFunc(l.Resources, func(a, b Resource) int {
		classA, shareA := class(a)
		classB, shareB := class(b)
		return cmp.Or(classA-classB, cmp.Compare(shareB, shareA))
	})
}
