package infer

import (
	"cmp"
	"math"
	"slices"
)

// Difference is how a figure changed, seed by seed, over the seeds on which it is
// finite both before and after.
type Difference struct {
	Estimate
	// Base is the mean before, over those same seeds.
	Base float64 `json:"base"`
	// P is the two-sided p-value of the paired t-test. Differences without variance
	// need no test: P is then 0 if anything changed, and otherwise 1.
	P float64 `json:"p"`
}

// Paired compares samples that correspond by position. Those without a partner
// are left out.
func Paired(before, after []Sample) Difference {
	var bases, changes []Sample
	for i := range min(len(before), len(after)) {
		if change := after[i] - before[i]; !change.IsAbsent() && !math.IsInf(float64(change), 0) {
			bases, changes = append(bases, before[i]), append(changes, change)
		}
	}
	d := Difference{Estimate: Summarise(changes), Base: Mean(bases), P: 1}
	switch spread := standardError(changes); {
	case spread > 0:
		t := math.Abs(float64(d.Mean)) / spread
		d.P = Round(2*student(d.N).CDF(-t), 4)
	case d.Mean != 0:
		d.P = 0
	}
	return d
}

// Varies says whether the change differed from seed to seed, so that P comes from
// a test that chance can pass.
func (d Difference) Varies() bool { return d.Low != d.High }

// Exceeds says whether the change, either way, is more than a share of the base.
func (d Difference) Exceeds(share float64) bool {
	return math.Abs(float64(d.Mean)) > float64(share*math.Abs(d.Base))
}

// Holm adjusts the p-values of a family of tests in place, so that the chance of
// any of them falling below a level by luck is at most that level.
func Holm(family []*Difference) {
	tested := slices.DeleteFunc(slices.Clone(family), func(d *Difference) bool { return !d.Varies() })
	slices.SortStableFunc(tested, func(a, b *Difference) int { return cmp.Compare(a.P, b.P) })
	floor := 0.0
	for rank, d := range tested {
		floor = max(floor, min(1, Round(d.P*float64(len(tested)-rank), 4)))
		d.P = floor
	}
}
