package sim

import (
	"context"
	"sync"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Run simulates a scenario. A failed expectation is no error: see [Result.Passed].
//
// The error holds a [*scenarios.Error] if the model refused the scenario, a
// [*Failure] if a node panicked or broke an invariant, [ErrMemory], or the
// context's error.
func Run(ctx context.Context, s *scenarios.Scenario, m Model, opts ...Option) (*Result, error) {
	memory, err := newMemoryGuard(s, m, newOptions(opts).maxMemory)
	if err != nil {
		return nil, err
	}
	preferHugePages(memory.estimate)
	stage, err := NewStage(s, m, opts...)
	if err != nil {
		return nil, err
	}
	r := newRun(stage, memory)
	if err := r.engine.Run(ctx, r.end, r.handle); err != nil {
		return nil, err
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return stage.Result(func(n NodeID) *Member { return &r.hosts[n].Member })
}

// run is a stage played in virtual time.
type run struct {
	stage      *Stage
	codec      protocol.Codec
	end        time.Duration
	engine     *engine.Engine
	network    *link.Network
	hosts      []host
	tallies    []*stats.Tally // by worker
	warmers    []link.Warmer  // likewise
	nodeRandom rng.Stream
	replacing  bool // some group replaces its lost peers
}

func newRun(stage *Stage, memory *memoryGuard) *run {
	w, o := stage.World, &stage.options
	r := &run{stage: stage, codec: stage.Plan.Codec(), end: w.Scenario.End(), hosts: make([]host, stage.Members()), nodeRandom: w.Random("node")}
	ties := w.Random("ties")
	r.engine = engine.New(engine.Config{
		Nodes:     len(r.hosts),
		Lookahead: max(min(w.Graph.MinLatency(), w.postTime)>>o.narrowing, 1),
		Workers:   o.workers,
		Turns:     o.turns,
		Seed:      ties.Uint64(),
		Warm:      r.warm,
		Pulse: func(now time.Duration) error {
			if o.progress != nil {
				o.progress(min(now, r.end), r.end)
			}
			return memory.check(now)
		},
	})
	for range r.engine.Workers() {
		r.tallies = append(r.tallies, stage.Recorder.NewTally())
	}
	r.warmers = make([]link.Warmer, r.engine.Workers())
	r.buildNetwork()
	if o.trace != nil {
		stage.tracer = &tracer{Filter: o.filter, run: r, sink: o.trace}
		r.network.Trace(stage.tracer)
		r.engine.AfterEachWindow(stage.tracer.flush)
	}
	// Nodes are set up by their first event, and so by all the workers.
	for n := range r.hosts {
		r.hosts[n].run = r
		r.engine.Worker(0).Schedule(NodeID(n), 0, kindBegin)
	}
	return r
}

// handle runs a worker's events. After a failure it sees the window out, so that
// the failure reported is the earliest, however the nodes were shared.
func (r *run) handle(w *engine.Worker) {
	for careful := r.stage.options.invariants; !r.handleUntilPanic(w, careful); careful = true {
		w.Stop()
	}
}

func (r *run) handleUntilPanic(w *engine.Worker, careful bool) (done bool) {
	var h *host
	defer func() {
		if !done {
			h.Panicked(recover())
		}
	}()
	tally := r.tallies[w.Index()]
	for ev := w.Next(); ev != nil; ev = w.Next() {
		h = &r.hosts[ev.Node]
		if careful && h.failed {
			continue
		}
		h.enter(w, tally)
		tally.SetTime(ev.At)
		if link.Owns(ev.Kind) {
			h.port.Handle(w, ev)
		} else {
			h.handle(ev)
		}
		if careful {
			h.CheckInvariants()
		}
	}
	if r.stage.failed.Load() {
		w.Stop()
	}
	return true
}

// finish has every agent report, and then closes the accounts.
func (r *run) finish() error {
	if err := r.stage.Failure(); err != nil {
		return err
	}
	r.tallies[0].CountPublished()
	r.forEachHost(func(h *host) {
		if h.port != nil {
			h.port.Flush()
		}
		h.agent.Finish()
	})
	r.forEachHost((*host).Settle)
	if err := r.stage.Failure(); err != nil {
		return err
	}
	if err := r.checkMessages(); err != nil {
		return err
	}
	if t := r.stage.tracer; t != nil {
		return t.flush()
	}
	return nil
}

// forEachHost calls f at the end of the run, on as many goroutines as there were workers.
func (r *run) forEachHost(f func(*host)) {
	const block = 64
	var all sync.WaitGroup
	for i, tally := range r.tallies[:min(len(r.tallies), len(r.hosts)/block+1)] {
		stride := block * min(len(r.tallies), len(r.hosts)/block+1)
		all.Go(func() {
			var h *host
			defer func() {
				if recovered := recover(); recovered != nil {
					h.Panicked(recovered)
				}
			}()
			tally.SetTime(r.end)
			for first := i * block; first < len(r.hosts); first += stride {
				for n := first; n < min(first+block, len(r.hosts)); n++ {
					h = &r.hosts[n]
					h.enter(r.engine.Worker(i), tally)
					f(h)
				}
			}
		})
	}
	all.Wait()
}
