// Package torture looks for faults in a protocol, in its model and in the
// simulator, by running many small random scenarios.
//
// It knows no protocol. Scenarios are drawn from a model's declarations, and a
// model that is a [Subject] may narrow them and state what it promises. Every
// fault in a scenario ends, the network settles, and then each missing pair must
// have a cause that the protocol's design admits. A failure is shrunk to a small
// scenario file, which [Replay] fails in the same way.
package torture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// Campaign says which runs to make. Each has a seed of its own, counting up from
// Seed, and depends on nothing else.
type Campaign struct {
	Seed uint64
	Runs int
	// Workers is how many runs are made at once; 0 is one a core. It does not
	// change the result.
	Workers int
	// Progress, if set, is told how many runs have passed.
	Progress func(passed int)
}

// Check refuses a campaign that has no runs, or seeds that no scenario may have.
func (c Campaign) Check() error {
	const seedMax = param.Unlimited - 1
	switch {
	case c.Runs < 1:
		return errors.New("there must be 1 run or more")
	case c.Seed > seedMax-uint64(c.Runs-1):
		return fmt.Errorf("the seeds must stay at or below %d", seedMax)
	}
	return nil
}

// Result is what the runs found, up to the first failure.
type Result struct {
	Format   int    `json:"format"`
	Kind     string `json:"kind"`
	Protocol string `json:"protocol"`
	// Seed is that of the first run, so that of a failure is Seed + Passed.
	Seed       uint64 `json:"seed"`
	Passed     int    `json:"passed"`
	Deliveries int    `json:"deliveries"`
	// Missing counts the missing pairs by cause.
	Missing map[string]int `json:"missing"`
	// Unreached names the protocol's counters that stayed at 0 in every run.
	Unreached []string `json:"unreached"`
	Failure   *Failure `json:"failure,omitempty"`
}

func (s *subject) newResult(seed uint64) *Result {
	r := &Result{Format: sim.Format, Kind: "torture", Protocol: s.declared.Name, Seed: seed, Missing: map[string]int{}, Unreached: []string{}}
	for _, counter := range s.declared.Metrics.Counters {
		r.Unreached = append(r.Unreached, counter.Name)
	}
	return r
}

func (r *Result) add(v verdict) {
	if r.Failure = v.failure; r.Failure != nil {
		return
	}
	r.Passed++
	r.Deliveries += v.deliveries
	for cause, pairs := range v.causes {
		r.Missing[cause] += pairs
	}
	r.Unreached = slices.DeleteFunc(r.Unreached, func(name string) bool { return v.result.Metrics[name] != 0 })
}

// trial is one run of a campaign.
type trial struct {
	draft
	verdict
	err error
}

func (s *subject) try(ctx context.Context, seed uint64) (t trial) {
	var scenario *scenarios.Scenario
	if t.draft, scenario, t.err = s.generate(seed); t.err == nil {
		t.verdict, t.err = s.judge(ctx, scenario)
	}
	return t
}

// Run tortures a model. It stops at the first failure, which is in the result and
// is no error.
func Run(ctx context.Context, m sim.Model, c Campaign) (*Result, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	s := newSubject(m)
	r := s.newResult(c.Seed)
	for t := range s.trials(ctx, c) {
		if t.err != nil {
			return nil, t.err
		}
		if r.add(t.verdict); t.failure != nil {
			r.Failure = s.shrink(ctx, t.draft, t.failure)
			break
		}
		if c.Progress != nil {
			c.Progress(r.Passed)
		}
	}
	return r, ctx.Err()
}

// trials yields a campaign's runs in order, making the next few meanwhile.
func (s *subject) trials(ctx context.Context, c Campaign) func(yield func(trial) bool) {
	return func(yield func(trial) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var ahead []chan trial
		for begun := 0; begun < c.Runs || len(ahead) > 0; ahead = ahead[1:] {
			for ; begun < c.Runs && len(ahead) < cmp.Or(c.Workers, runtime.GOMAXPROCS(0)); begun++ {
				outcome, seed := make(chan trial, 1), c.Seed+uint64(begun)
				ahead = append(ahead, outcome)
				running.Go(func() { outcome <- s.try(ctx, seed) })
			}
			if !yield(<-ahead[0]) {
				return
			}
		}
	}
}

// Replay puts one scenario through the same checks, without shrinking it.
func Replay(ctx context.Context, m sim.Model, scenario *scenarios.Scenario) (*Result, error) {
	s := newSubject(m)
	v, err := s.judge(ctx, scenario)
	if err != nil {
		return nil, err
	}
	r := s.newResult(scenario.Seed)
	r.add(v)
	return r, nil
}
