package study

import (
	"cmp"
	"math"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// Goal is a figure to be made as small or as large as possible.
type Goal struct {
	Metric
	Maximize bool `json:"maximize,omitempty"`
}

// directed returns the goal's metric with worse meaning further from the goal.
func (g Goal) directed() Metric {
	if g.Maximize {
		return Metric{g.Name, g.Unit, param.Lower}
	}
	return Metric{g.Name, g.Unit, param.Higher}
}

// Fate is what became of a candidate.
type Fate string

// The fates.
const (
	Finalist      Fate = "finalist"
	Dropped       Fate = "dropped early"
	Contradictory Fate = "contradictory"
	Unmet         Fate = "fails expect"
	DeliversLess  Fate = "delivers less"
	Unmeasured    Fate = "no figure"
)

// Candidate is one choice of values.
type Candidate struct {
	// Settings leaves out the paths that keep their defaults.
	Settings space.Point `json:"settings"`
	// Seeds counts those it was run on, over which Goals are estimated.
	Seeds  int              `json:"seeds"`
	Goals  []infer.Estimate `json:"goals,omitempty"`
	Fate   Fate             `json:"fate"`
	Reason string           `json:"reason,omitempty"`
	// Front marks a finalist that no other beats on every goal.
	Front bool `json:"front,omitempty"`

	subject Subject
	// place says where each value lies along its axis, from 0 to 1.
	place []float64
	runs  runs
	// costs are the goals, turned so that lower is better.
	costs []float64
	// shortfall measures how far the candidate is from being eligible.
	shortfall float64
}

// IsEligible says whether nothing rules the candidate out, on the seeds it has had.
func (c *Candidate) IsEligible() bool { return c.Fate == Finalist || c.Fate == Dropped }

func (c *Candidate) reject(fate Fate, reason string, by float64) {
	if c.IsEligible() {
		c.Fate, c.Reason = fate, reason
	}
	c.shortfall += by
}

// assess judges the candidate's runs against those of the defaults on the same seeds.
func (c *Candidate) assess(goals []Goal, defaults runs) {
	samples := c.runs.samples()
	c.Seeds, c.Fate, c.Reason, c.Goals, c.costs, c.shortfall = len(c.runs), Dropped, "", nil, nil, 0
	if len(c.runs) == len(defaults) {
		c.Fate = Finalist
	}
	for i, e := range c.subject.Scenario.Expect {
		for _, r := range c.runs {
			if !r.Checks[i].Passed {
				c.reject(Unmet, e.Text, miss(e, checked(r.Checks[i]))/float64(len(c.runs)))
			}
		}
	}
	if name, by := deliveryLoss(defaults[:len(c.runs)].samples(), samples); by > 0 {
		c.reject(DeliversLess, name+" is worse than with the defaults", by)
	}
	for _, g := range goals {
		e := samples.Estimate(g.Name)
		if e.N < len(c.runs) || e.Never > 0 {
			c.reject(Unmeasured, g.Name+" is never, or has no samples", 1)
		}
		cost := float64(e.Mean)
		if g.Maximize {
			cost = -cost
		}
		c.Goals, c.costs = append(c.Goals, e), append(c.costs, cost)
	}
}

// miss says by how much a figure fails an expectation, from 0 to 1, so that a
// search can find its way to a small region in which they all hold.
func miss(e scenarios.Expectation, value infer.Sample) float64 {
	share := math.Abs(float64(value)-e.Value) / (math.Abs(float64(value)) + math.Abs(e.Value))
	if math.IsNaN(share) {
		return 1
	}
	return share
}

// deliveryLoss names the way in which a candidate delivers less than the defaults,
// and says by how much. Where the defaults lose some pairs themselves, a tenth
// more is put down to chance.
func deliveryLoss(defaults, candidate Samples) (string, float64) {
	const chance, excusedSlack, countSlack = 1.1, 0.001, 0.98
	mean := func(s Samples, name string) float64 { return float64(s.Estimate(name).Mean) }
	if by := (1 - mean(candidate, "delivery.ratio")) - float64(chance*(1-mean(defaults, "delivery.ratio"))); by > 0 {
		return "delivery.ratio", by
	}
	if by := mean(candidate, "delivery.excused") - float64(chance*mean(defaults, "delivery.excused")) - excusedSlack; by > 0 {
		return "delivery.excused", by
	}
	if before := mean(defaults, "delivery.count"); before > 0 {
		return "delivery.count", countSlack - mean(candidate, "delivery.count")/before
	}
	return "", 0
}

func (c *Candidate) dominates(other *Candidate) bool {
	for i, cost := range c.costs {
		if cost > other.costs[i] {
			return false
		}
	}
	return !slices.Equal(c.costs, other.costs)
}

// rank orders candidates that have been run, best first, keeping the order of ties.
// The eligible go by how many others beat them on every goal, and then by their
// distance from the best of each goal; the rest go by their shortfall.
func rank(candidates []*Candidate) []*Candidate {
	eligible := slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool { return !c.IsEligible() })
	beaten := map[*Candidate]int{}
	for _, c := range eligible {
		for _, other := range eligible {
			if other.dominates(c) {
				beaten[c]++
			}
		}
	}
	front := slices.DeleteFunc(slices.Clone(eligible), func(c *Candidate) bool { return beaten[c] > 0 })
	distances := distancesFromIdeal(eligible, front)
	slices.SortStableFunc(eligible, func(a, b *Candidate) int {
		return cmp.Or(beaten[a]-beaten[b], cmp.Compare(distances[a], distances[b]))
	})
	rest := slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool { return c.IsEligible() || c.Fate == Contradictory })
	slices.SortStableFunc(rest, func(a, b *Candidate) int { return cmp.Compare(a.shortfall, b.shortfall) })
	return append(eligible, rest...)
}

// distancesFromIdeal measures each goal in units of the front's spread in it.
func distancesFromIdeal(candidates, front []*Candidate) map[*Candidate]float64 {
	distances := map[*Candidate]float64{}
	if len(front) == 0 {
		return distances
	}
	for goal := range front[0].costs {
		low, high := slices.MinFunc(front, byCost(goal)).costs[goal], slices.MaxFunc(front, byCost(goal)).costs[goal]
		for _, c := range candidates {
			gap := (c.costs[goal] - low) / cmp.Or(high-low, math.Abs(low), 1)
			distances[c] += float64(gap * gap)
		}
	}
	return distances
}

func byCost(goal int) func(a, b *Candidate) int {
	return func(a, b *Candidate) int { return cmp.Compare(a.costs[goal], b.costs[goal]) }
}

// paretoFront returns the finalists that no other beats on every goal, best first.
func paretoFront(candidates []*Candidate) []*Candidate {
	finalists := slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool { return c.Fate != Finalist })
	return slices.DeleteFunc(rank(finalists), func(c *Candidate) bool {
		return slices.ContainsFunc(finalists, func(other *Candidate) bool { return other.dominates(c) })
	})
}
