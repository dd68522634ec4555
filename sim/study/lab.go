// Package study answers questions that take many runs: how a figure varies with
// the seed ([Lab.Repeat]) or a setting ([Sweep]), which constants are best
// ([Lab.Tune]), how much load a network takes ([Lab.Capacity]), and whether a
// change made things worse ([Lab.Check], [Compare]).
//
// Variants always run on the same seeds, and so on the same graph, workload and
// faults, which lets them be compared seed by seed. As with a single run, a result
// does not depend on the machine or on how many runs went side by side.
package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// MaxRuns is the most runs in one sweep, and MaxSeeds the most seeds of any study.
const (
	MaxRuns  = 100_000
	MaxSeeds = 10_000
)

// Lab does runs side by side, within the cores and memory of one machine.
type Lab struct {
	// Workers is how many cores to use, and Memory how many bytes. Zero means all.
	Workers int
	Memory  param.Bytes
	// Options apply to every run.
	Options []sim.Option
	// Progress, if set, hears of each batch of runs as it starts and as each run
	// ends. Calls do not overlap.
	Progress func(stage string, done, total int)

	// simulate stands in for sim.Run in tests of the searches.
	simulate func(*scenarios.Scenario) *sim.Result
}

// InputError is a request that no study could carry out.
type InputError struct{ error }

// Unwrap returns the cause.
func (e InputError) Unwrap() error { return e.error }

func refuse(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// RunError is the failure of one run of a study, with what it takes to repeat it.
type RunError struct {
	Source   string
	Settings space.Point
	Seed     uint64
	Err      error
}

func (e *RunError) Error() string {
	return fmt.Sprintf("%s, seed %d: %v", strings.TrimSpace(e.Source+" "+e.Settings.String()), e.Seed, e.Err)
}

// Unwrap returns the cause.
func (e *RunError) Unwrap() error { return e.Err }

// batch is a number of runs. Prepare is called in order and settle concurrently.
// An error from either ends the batch.
type batch struct {
	stage   string
	size    int
	prepare func(i int) (Subject, error)
	settle  func(i int, r *sim.Result, err error) error
}

func (l *Lab) do(ctx context.Context, b batch) error {
	cores := cmp.Or(l.Workers, runtime.GOMAXPROCS(0))
	memory := cmp.Or(l.Memory, sim.AvailableMemory())
	free, tick := semaphore.NewWeighted(int64(cores)), l.counter(b.stage, b.size)
	group, running := errgroup.WithContext(ctx)
	// A run gives up its cores before it is settled, so that none idles on a disk.
	group.SetLimit(16 * cores)
	for i := range b.size {
		s, err := b.prepare(i)
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		workers := coresFor(cores, b.size, sim.EstimateMemory(s.Scenario, s.Model), memory)
		if free.Acquire(running, int64(workers)) != nil {
			break
		}
		group.Go(func() error {
			result, err := l.run(running, s, workers)
			free.Release(int64(workers))
			// Its neighbours may have been to blame, so it gets one try alone.
			if errors.Is(err, sim.ErrMemory) && workers < cores && free.Acquire(running, int64(cores)) == nil {
				result, err = l.run(running, s, cores)
				free.Release(int64(cores))
			}
			if err != nil && running.Err() != nil {
				return running.Err()
			}
			defer tick()
			return b.settle(i, result, err)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// coresFor gives a run at least the same share of the cores as it needs of the
// memory, so that whatever fits the cores also fits the memory.
func coresFor(cores, runs int, least, memory param.Bytes) int {
	const headroom = 3 // for queues, messages in flight and garbage
	share := min(headroom*float64(least)/float64(max(memory, 1)), 1)
	return min(max(cores/runs, int(share*float64(cores))+1), cores)
}

// inParallel calls f with each number below n. With small runs, planning them and
// reading them back would otherwise leave cores idle for a good part of a sweep.
func inParallel(n int, f func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { f(i); return nil })
	}
	_ = group.Wait() // f cannot fail
}

func (l *Lab) counter(stage string, total int) (tick func()) {
	if l.Progress == nil || total == 0 {
		return func() {}
	}
	var lock sync.Mutex
	done := 0
	l.Progress(stage, 0, total)
	return func() {
		lock.Lock()
		defer lock.Unlock()
		done++
		l.Progress(stage, done, total)
	}
}

func (l *Lab) run(ctx context.Context, s Subject, workers int) (*sim.Result, error) {
	if l.simulate != nil {
		return l.simulate(s.Scenario), nil
	}
	options := append(slices.Clip(l.Options), sim.Workers(workers), sim.MaxMemory(l.Memory))
	result, err := sim.Run(ctx, s.probed(), s.Model, options...)
	if err == nil {
		s.fileProbes(result)
	}
	return result, err
}

// trial is a subject and the seeds to run it on.
type trial struct {
	Subject
	seeds []uint64
	// keepSeries is for those who need the figures over time, which are bulky.
	keepSeries bool

	runs runs
	// err is the error of the first seed that failed.
	err error
}

// try runs the trials as one batch. It stops at the first failure that tolerated,
// which may be nil, does not accept.
func (l *Lab) try(ctx context.Context, stage string, trials []*trial, tolerated func(error) bool) error {
	type place struct {
		*trial
		seed int
	}
	var places []place
	for _, t := range trials {
		t.runs = make(runs, len(t.seeds))
		for i := range t.seeds {
			places = append(places, place{t, i})
		}
	}
	failures := make([]error, len(places))
	err := l.do(ctx, batch{
		stage: stage, size: len(places),
		prepare: func(i int) (Subject, error) { return places[i].onSeed(places[i].seeds[places[i].seed]), nil },
		settle: func(i int, r *sim.Result, err error) error {
			p := places[i]
			if err != nil && (tolerated == nil || !tolerated(err)) {
				return &RunError{p.Scenario.Name, p.point, p.seeds[p.seed], err}
			}
			p.runs[p.seed], failures[i] = slim(r, p.keepSeries), err
			return nil
		},
	})
	for i, p := range places {
		p.err = cmp.Or(p.err, failures[i])
	}
	return err
}

func slim(r *sim.Result, keepSeries bool) *sim.Result {
	if r == nil {
		return nil
	}
	r.Scenario, r.Curves = nil, nil
	if !keepSeries {
		r.Series.Metrics, r.Series.Groups = nil, nil
	}
	return r
}
