package study

import (
	"context"
	"errors"
	"slices"

	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// SweepSpec describes a grid of runs.
type SweepSpec struct {
	Axes  []space.Axis
	Seeds int
	// Metrics are the figures to show, by default the usual handful.
	Metrics []string
	// Dir is where runs are stored.
	Dir   string
	Shard Shard
}

// Sweep is a grid of runs and the folder that holds them.
type Sweep struct {
	subject Subject
	plan    *plan
	points  []space.Point
	store   store
	shard   Shard
}

// NewSweep checks every point of the grid and prepares the folder.
func NewSweep(s Subject, spec SweepSpec) (*Sweep, error) {
	s, shown, err := s.watching(spec.Metrics)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(s, spec.Axes, spec.Seeds, shown)
	if err != nil {
		return nil, err
	}
	w := &Sweep{s, p, space.Grid(spec.Axes), store(spec.Dir), spec.Shard}
	return w, w.store.create(p)
}

// Run does the runs of this shard that have no result yet, and counts them and
// the others. A run that fails is stored as such, and the others go on.
func (w *Sweep) Run(ctx context.Context, l *Lab) (ran, reused int, err error) {
	pending, err := w.retryPending()
	if err != nil {
		return 0, 0, err
	}
	for run := range w.plan.size() {
		if w.shard.has(run) && w.plan.name(run) != "" {
			reused++
		}
	}
	var variant Subject
	resolved := -1
	return len(pending), reused - len(pending), l.do(ctx, batch{
		stage: "sweeping", size: len(pending),
		prepare: func(i int) (_ Subject, err error) {
			point, seed := w.plan.locate(pending[i])
			if point != resolved {
				variant, err = w.subject.at(w.points[point])
				resolved = point
			}
			return variant.onSeed(seed), err
		},
		settle: func(i int, r *sim.Result, err error) error { return w.store.put(w.plan.name(pending[i]), r, err) },
	})
}

// pending lists the runs of this shard without a result. Points that resolve to
// the same scenario share theirs.
func (w *Sweep) pending() []int {
	var runs []int
	seen := map[string]bool{"": true}
	for run := range w.plan.size() {
		if name := w.plan.name(run); w.shard.has(run) && !seen[name] && w.store.result(name) == nil {
			runs, seen[name] = append(runs, run), true
		}
	}
	return runs
}

// retryPending is pending, and gives the runs that failed before another chance.
func (w *Sweep) retryPending() ([]int, error) {
	runs := w.pending()
	for _, run := range runs {
		if err := w.store.forgetFailure(w.plan.name(run)); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// Survey returns what the folder holds, less the runs that other shards have yet to do.
func (w *Sweep) Survey() *Survey { return survey(w.plan, w.store, w.shard) }

// Merge copies the runs of one sweep's shards into a folder, which may be one of them.
func Merge(dirs []string, out string) (*Survey, error) {
	p, err := commonPlan(dirs)
	if err != nil {
		return nil, err
	}
	to := store(out)
	if err := to.create(p); err != nil {
		return nil, err
	}
	for run := range p.size() {
		for _, dir := range dirs {
			if err := copyRun(p.name(run), store(dir), to); err != nil {
				return nil, err
			}
		}
	}
	return survey(p, to, Shard{}), nil
}

func commonPlan(dirs []string) (*plan, error) {
	first, err := store(dirs[0]).readPlan()
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs[1:] {
		p, err := store(dir).readPlan()
		if err != nil {
			return nil, err
		}
		if what := first.differenceFrom(p); what != "" {
			return nil, refuse("%s and %s are not shards of one sweep: their %s differ", dirs[0], dir, what)
		}
	}
	return first, nil
}

func (p *plan) differenceFrom(other *plan) string {
	switch {
	case !slices.EqualFunc(p.Axes, other.Axes, func(a, b space.Axis) bool { return a.Path == b.Path && slices.Equal(a.Values, b.Values) }):
		return "--vary values"
	case !slices.Equal(p.Seeds, other.Seeds):
		return "seeds"
	case p.Build != other.Build:
		return "builds of hearsay"
	case !slices.EqualFunc(p.Cells, other.Cells, func(a, b cell) bool { return a.Key == b.Key }):
		return "scenarios, input files or --metric options"
	}
	return ""
}

func copyRun(name string, from, to store) error {
	if name == "" || from == to {
		return nil
	}
	r, f := from.result(name), from.failure(name)
	switch {
	case r == nil && f == nil, to.result(name) != nil:
		return nil
	case r == nil:
		return to.put(name, nil, errors.New(f.Error))
	}
	return to.put(name, r, nil)
}
