package engine

import (
	"context"
	"iter"
	"math"
	"math/bits"
	"sync/atomic"
)

// Config sizes an engine. Only Nodes and Seed can change what happens in a run.
type Config struct {
	Nodes int
	// Lookahead is the least time that one node takes to affect another.
	Lookahead Time
	Workers   int
	// Turns has the workers take turns at the lanes of every window, however thin,
	// on one goroutine, and always warm the cache. It makes a run's course repeatable, for tests.
	Turns bool
	// Seed orders simultaneous events.
	Seed uint64
	// Pulse, if set, is called between windows some tens of times a second of
	// real time, with the time reached. An error from it ends the run.
	Pulse func(now Time) error
	// Warm, if set, is shown the events that a worker is about to handle. It should
	// load their nodes' state, so that the cache misses overlap.
	// It is called only for as long as that makes the run quicker.
	Warm func(worker int, events []*Event)
}

// Handler handles events until [Worker.Next] returns nil.
type Handler func(w *Worker)

// Engine is an event queue and the workers that run it.
type Engine struct {
	geometry
	workers []*Worker
	pulse   func(Time) error
	barrier func() error
	warm    func(int, []*Event)
	warming bool
	window  int64
	end     Time
	stopped atomic.Bool
	crew    crew
	turns   bool
}

// New returns an engine at time 0 with no events.
func New(c Config) *Engine {
	if c.Lookahead < 1 {
		panic("engine: the lookahead must be positive")
	}
	c.Nodes = max(c.Nodes, 1)
	e := &Engine{geometry: newGeometry(c), pulse: c.Pulse, warm: c.Warm, turns: c.Turns, window: -1}
	lanes := int(e.laneCount)
	count := min(max(c.Workers, 1), lanes)
	for i := range count {
		w := &Worker{geometry: e.geometry, engine: e, index: i, window: -1, nobodys: Event{Node: math.MaxUint32}}
		w.buckets = make([]bucket, slots*lanes)
		w.sorter = sorter{seed: c.Seed, ranking: e.ranking(c.Nodes)}
		for lane := i * lanes / count; lane < (i+1)*lanes/count; lane++ {
			w.home |= 1 << lane
		}
		e.workers = append(e.workers, w)
	}
	return e
}

// AfterEachWindow has f called whenever a window ends and no worker is running.
// An error from it ends the run.
func (e *Engine) AfterEachWindow(f func() error) { e.barrier = f }

// Workers returns how many workers there are, which may be fewer than asked for.
func (e *Engine) Workers() int { return len(e.workers) }

// Worker returns a worker. Between runs, any of them schedules for any node.
func (e *Engine) Worker(i int) *Worker { return e.workers[i] }

// Run handles every event up to and including until, unless the context ends or
// a worker stops it first. It can be called again with a later time.
func (e *Engine) Run(ctx context.Context, until Time, handle Handler) error {
	defer e.rest()
	e.stopped.Store(false)
	pace := newPacer()
	for !e.stopped.Load() {
		lanes, chunks := e.openWindow(until)
		if lanes == 0 && e.end > until {
			break
		}
		e.warming = e.warm != nil && (e.turns || pace.warming())
		switch {
		case e.turns:
			e.takeTurns(lanes, handle)
		case len(e.workers) > 1 && pace.worthSharing(bits.OnesCount64(lanes), chunks):
			pace.waited(e.crew.share(e.workers, lanes, handle))
			for _, w := range e.workers[1:] {
				e.workers[0].shareSpare(&w.wheel)
			}
		default:
			e.workers[0].solo = lanes
			handle(e.workers[0])
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if e.barrier != nil {
			if err := e.barrier(); err != nil {
				return err
			}
		}
		if pace.windowDone(chunks, e.workers) && e.pulse != nil {
			if err := e.pulse(e.end); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeTurns runs the lanes from last to first, dealing them out differently in
// each window.
func (e *Engine) takeTurns(lanes uint64, handle Handler) {
	for turn := int(e.window); lanes != 0; turn++ {
		w := e.workers[turn%len(e.workers)]
		w.solo = 1 << (bits.Len64(lanes) - 1)
		lanes &^= w.solo
		handle(w)
	}
}

// rest leaves every worker ready to schedule from where the run got to.
func (e *Engine) rest() {
	e.crew.dismiss()
	for _, w := range e.workers {
		w.window, w.end, w.soonest = e.window, e.end, e.end
	}
}

// openWindow moves to the next window that has events, or past until if none has.
func (e *Engine) openWindow(until Time) (lanes uint64, chunks int) {
	window := int64(math.MaxInt64)
	for _, w := range e.workers {
		window = min(window, w.firstWindow(e.window))
	}
	if e.end > until || window > e.windowOf(until) {
		e.end = max(e.end, until+1)
		return 0, 0
	}
	e.window, e.end = window, min(Time(window+1)<<e.widthBits, until+1)
	for _, w := range e.workers {
		w.bringNear(window, e.end)
		l, c := w.open(uint(window) % slots)
		lanes, chunks = lanes|l, chunks+c
	}
	return lanes, chunks
}

// Pending yields the events that have not been handled, in no particular order.
func (e *Engine) Pending() iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for _, w := range e.workers {
			for _, far := range w.far {
				if !yield(far.ev) {
					return
				}
			}
			var runs [][]Event
			for i := range w.buckets {
				runs = w.buckets[i].appendEvents(runs)
			}
			for _, events := range runs {
				for i := range events {
					if !yield(&events[i]) {
						return
					}
				}
			}
		}
	}
}
