package study

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// MaxLonger is the most that a capacity search may stretch a scenario.
const MaxLonger = 1024

const (
	// scanPoints is how many values are tried across the range before closing in.
	scanPoints = 5
	// stretchFactor is how much longer each round of confirmation runs.
	stretchFactor = 4
	// settled is the change in the limit below which a longer run has confirmed it.
	settled = 0.05
	// Unless told otherwise, a search stretches a scenario up to longerUsual times,
	// and once more if that takes no more than cheap messages and copies a run.
	longerUsual = 16
	cheap       = 4e6
)

// CapacitySpec describes the search for a limit.
type CapacitySpec struct {
	Axis  space.Axis
	Seeds int
	// Precision is how close the last value that holds must be to the first that
	// fails, as a share of the value.
	Precision float64
	// Longer is the most times its own duration for which the scenario may be run.
	// Zero chooses by what a run costs.
	Longer int
}

// Finding is the kind of answer that a capacity search gave.
type Finding string

// The findings.
const (
	LimitFound   Finding = "limit"
	AllHold      Finding = "all hold"
	NothingHolds Finding = "nothing holds"
)

// Capacity is where a scenario starts to fail.
type Capacity struct {
	Header
	Origin
	Path    string     `json:"path"`
	Unit    param.Unit `json:"unit"`
	Range   [2]string  `json:"range"`
	Log     bool       `json:"log"`
	Finding Finding    `json:"finding"`
	// Limit is the last value that holds on every seed, in base units. It is null
	// unless the range holds a limit.
	Limit *float64 `json:"limit"`
	// FailsHigh says that values above the limit fail, rather than those below.
	FailsHigh bool `json:"fails_high"`
	Monotone  bool `json:"monotone"`
	// Holding is the limit on the longest run, and Failing the nearest value that fails.
	Holding *Level `json:"holding,omitempty"`
	Failing *Level `json:"failing,omitempty"`
	// Resource is what ran out at the failing value, if anything did.
	Resource string `json:"resource,omitempty"`
	// Apparent is the limit by the expectations alone, on the scenario's own duration.
	Apparent *Level `json:"apparent,omitempty"`
	// Sustained says that backlogs were checked, which takes a steady load.
	Sustained bool     `json:"sustained"`
	Levels    []*Level `json:"levels"`
	Warnings  []string `json:"warnings,omitempty"`
}

// bracket holds two places along the range, from 0 to 1: one that holds and one that fails.
type bracket struct{ holds, fails float64 }

type capacitySearch struct {
	*Capacity
	lab     *Lab
	subject Subject
	spec    CapacitySpec
	span    *space.Range
	levels  map[levelKey]*Level
	queues  queues
}

// Capacity finds the value of one path at which a scenario starts to fail.
//
// It scans the range and closes in on where the expectations break. Since queues
// and the drain can hide an overload from a short run, it then demands on ever
// longer runs that no backlog grows, until the limit stops moving.
func (l *Lab) Capacity(ctx context.Context, s Subject, spec CapacitySpec) (*Capacity, error) {
	origin, err := s.origin(spec.Seeds)
	if err = cmp.Or(err, spec.validate(s.Scenario)); err != nil {
		return nil, err
	}
	span := spec.Axis.Range
	c := &capacitySearch{lab: l, subject: s, spec: spec, span: span, levels: map[levelKey]*Level{}, queues: queues{}, Capacity: &Capacity{
		Header: header(KindCapacity), Origin: origin, Path: spec.Axis.Path, Unit: span.Low.Unit,
		Range: [2]string{span.Low.String(), span.High.String()}, Log: span.IsLog(),
	}}
	if err := c.search(ctx); err != nil {
		return nil, err
	}
	c.Levels = slices.SortedFunc(maps.Values(c.levels), func(a, b *Level) int {
		return cmp.Or(cmp.Compare(a.Duration, b.Duration), cmp.Compare(a.Value, b.Value))
	})
	for _, level := range c.Levels {
		level.blame(level)
	}
	if c.Finding == LimitFound {
		c.Failing.blame(c.Holding)
	}
	if f := c.Failing; f != nil && len(f.Resources) > 0 && f.Resources[0].Exhausted {
		c.Resource = f.Resources[0].Name
	}
	return c.Capacity, nil
}

func (spec CapacitySpec) validate(s *scenarios.Scenario) error {
	switch {
	case spec.Axis.Range == nil:
		return refuse("--vary %s: capacity searches a range; write %[1]s=LOW..HIGH", spec.Axis.Path)
	case len(s.Expect) == 0:
		return refuse("%s has no expect, so nothing can fail; add one, or pass --set 'expect=[delivery.ratio >= 99.9%%, latency.p99 < 5s]'", s.Name)
	case spec.Precision <= 0 || spec.Precision >= 1:
		return refuse("--precision must be above 0%% and below 100%%")
	case spec.Longer < 0 || spec.Longer > MaxLonger:
		return refuse("--longer %d: give a number from 1 to %d", spec.Longer, MaxLonger)
	}
	return nil
}

func (c *capacitySearch) search(ctx context.Context) error {
	held, err := c.scan(ctx)
	if err != nil {
		return err
	}
	stretches := c.stretches()
	switch {
	case !slices.Contains(held, true):
		return c.conclude(NothingHolds, nil, c.mildestEnd(1))
	case !slices.Contains(held, false):
		return c.searchBacklogs(ctx, stretches)
	}
	safe, b := c.orient(held)
	if b, err = c.bisect(ctx, b, expectOnly); err != nil {
		return err
	}
	c.Apparent = c.level(b.holds, 1)
	return c.confirm(ctx, b, bracket{safe, b.fails}, stretches)
}

func scanPlace(i int) float64 { return float64(i) / (scanPoints - 1) }

// scan says at which of some evenly spaced values the expectations hold.
func (c *capacitySearch) scan(ctx context.Context) ([]bool, error) {
	places := make([]float64, scanPoints)
	for i := range places {
		places[i] = scanPlace(i)
	}
	if err := c.measure(ctx, 1, places...); err != nil {
		return nil, err
	}
	held, turns := make([]bool, scanPoints), 0
	for i, t := range places {
		if held[i] = c.level(t, 1).Checks.Passed(); i > 0 && held[i] != held[i-1] {
			turns++
		}
	}
	c.Monotone = turns <= 1
	return held, nil
}

// orient returns the place where the search is safest, and the first failure from there.
func (c *capacitySearch) orient(held []bool) (safe float64, b bracket) {
	from, step := slices.Index(held, true), 1
	if held[len(held)-1] && !held[0] {
		from, step = len(held)-1, -1
	}
	i := from
	for held[i+step] {
		i += step
	}
	return scanPlace(from), bracket{scanPlace(i), scanPlace(i + step)}
}

// stretches lists the lengths of the confirming runs, in durations of the scenario.
func (c *capacitySearch) stretches() []int {
	longer, err := c.variant(0, stretchFactor)
	if c.Sustained = c.Path != "duration" && err == nil && hasSteadyLoad(longer.Scenario); !c.Sustained {
		return nil
	}
	var all []int
	longest := cmp.Or(c.spec.Longer, longerUsual*stretchFactor)
	for n := stretchFactor; n < longest; n *= stretchFactor {
		all = append(all, n)
	}
	return append(all, longest)
}

// affords says whether a value may be run at a stretch.
func (c *capacitySearch) affords(t float64, stretch int) bool {
	return c.spec.Longer > 0 || stretch <= longerUsual || c.level(t, 1).cost*float64(stretch) <= cheap
}

// searchBacklogs looks for a limit in a range where short runs meet every expectation.
func (c *capacitySearch) searchBacklogs(ctx context.Context, stretches []int) error {
	last := 1
	for i, stretch := range stretches {
		if !c.affords(0, stretch) || !c.affords(1, stretch) {
			break
		}
		if err := c.measure(ctx, stretch, 0, 1); err != nil {
			return err
		}
		switch low, high := c.level(0, stretch).Holds, c.level(1, stretch).Holds; {
		case low && high:
			return c.conclude(AllHold, c.level(1, stretch), nil)
		case low:
			return c.confirm(ctx, bracket{1, 1}, bracket{0, 1}, stretches[i:])
		case high:
			return c.confirm(ctx, bracket{0, 0}, bracket{1, 0}, stretches[i:])
		}
		last = stretch
	}
	if stretches == nil {
		return c.conclude(AllHold, c.level(1, 1), nil)
	}
	return c.conclude(NothingHolds, nil, c.mildestEnd(last))
}

// confirm moves a bracket, within bounds, on ever longer runs until it stays put.
func (c *capacitySearch) confirm(ctx context.Context, b, bounds bracket, stretches []int) error {
	c.FailsHigh = bounds.fails > bounds.holds
	last, moved := 1, false
	for _, stretch := range stretches {
		if !c.affords(b.holds, stretch) {
			break
		}
		next, err := c.relocate(ctx, b, bounds, stretch)
		if isBadInput(err) && last > 1 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("A run %d times as long was refused: %v", stretch, err))
			break
		}
		if err != nil {
			return err
		}
		moved = next.holds == next.fails || !c.isClose(next.holds, b.holds, settled)
		if b, last = next, stretch; !moved {
			break
		}
	}
	switch {
	case b.holds == b.fails && c.level(b.holds, last).Holds:
		return c.conclude(AllHold, c.level(b.holds, last), nil)
	case b.holds == b.fails:
		return c.conclude(NothingHolds, nil, cmp.Or(c.level(b.fails, last), c.level(b.fails, 1)))
	case moved && last > 1:
		c.Warnings = append(c.Warnings, fmt.Sprintf("The limit was still moving on the longest run, %d times the scenario's duration. Raise --longer to settle it.", last))
	}
	return c.conclude(LimitFound, c.level(b.holds, last), cmp.Or(c.level(b.fails, last), c.level(b.fails, 1)))
}

func (c *capacitySearch) conclude(f Finding, holding, failing *Level) error {
	c.Finding, c.Holding, c.Failing = f, holding, failing
	if f == LimitFound {
		c.Limit = (*float64)(&holding.Value)
	}
	return nil
}

// mildestEnd returns the end of the range that comes closer to holding.
func (c *capacitySearch) mildestEnd(stretch int) *Level {
	faults := func(l *Level) int { return len(l.Checks.Failed()) + len(l.Backlogs) }
	return slices.MinFunc([]*Level{c.level(0, stretch), c.level(1, stretch)}, func(a, b *Level) int { return faults(a) - faults(b) })
}

// relocate finds the limit at a new stretch, striding out from the old one. If the
// verdict never turns within bounds, both ends of the result are the bound reached.
func (c *capacitySearch) relocate(ctx context.Context, old, bounds bracket, stretch int) (bracket, error) {
	at := old.holds
	held, err := c.holds(ctx, at, stretch)
	goal := bounds.holds
	if held {
		goal = bounds.fails
	}
	for stride := max(math.Abs(old.fails-old.holds), 1.0/256); err == nil && at != goal; stride *= 4 {
		next := min(max(goal, at-stride), at+stride)
		var holds bool
		switch holds, err = c.holds(ctx, next, stretch); {
		case err == nil && held && !holds:
			return c.bisect(ctx, bracket{at, next}, stretch)
		case err == nil && !held && holds:
			return c.bisect(ctx, bracket{next, at}, stretch)
		}
		at = next
	}
	return bracket{at, at}, err
}

func (c *capacitySearch) bisect(ctx context.Context, b bracket, stretch int) (bracket, error) {
	const finest = 1e-5 // ends a search for a limit at 0, to which nothing is close
	for !c.isClose(b.holds, b.fails, c.spec.Precision) && math.Abs(b.fails-b.holds) > finest {
		middle := (b.holds + b.fails) / 2
		holds, err := c.holds(ctx, middle, stretch)
		if err != nil {
			return b, err
		}
		if holds {
			b.holds = middle
		} else {
			b.fails = middle
		}
	}
	return b, nil
}

// isClose is also true of neighbouring whole numbers.
func (c *capacitySearch) isClose(a, b, share float64) bool {
	x, y := c.span.At(min(a, b)), c.span.At(max(a, b))
	return y.Base()-x.Base() <= share*math.Abs(x.Base()) || x.Unit != param.UnitNumber && y.Int-x.Int <= 1
}
