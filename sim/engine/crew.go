package engine

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// crew shares a window's lanes among the workers. The first worker runs on the
// caller's goroutine and never waits for a helper to arrive: it takes whatever
// lanes are left, so a helper that the system has not scheduled costs nothing.
type crew struct {
	_          [64]byte
	unclaimed  atomic.Uint64
	unfinished atomic.Int32
	dismissed  atomic.Bool
	_          [64]byte
	helpers    []*sleeper
	first      sleeper
	running    sync.WaitGroup
}

// share runs one window, and returns how long the first worker slept at its end.
func (c *crew) share(workers []*Worker, lanes uint64, handle Handler) time.Duration {
	if c.helpers == nil {
		c.hire(workers[1:], handle)
	}
	c.unfinished.Store(int32(bits.OnesCount64(lanes)))
	c.unclaimed.Store(lanes)
	for _, h := range c.helpers {
		h.wake()
	}
	handle(workers[0])
	return c.first.await(func() bool { return c.unfinished.Load() == 0 })
}

func (c *crew) hire(workers []*Worker, handle Handler) {
	c.dismissed.Store(false)
	c.first.bell = make(chan struct{}, 1)
	for _, w := range workers {
		h := &sleeper{bell: make(chan struct{}, 1)}
		c.helpers = append(c.helpers, h)
		c.running.Go(func() {
			for !c.dismissed.Load() {
				handle(w)
				h.await(func() bool { return c.unclaimed.Load() != 0 || c.dismissed.Load() })
			}
		})
	}
}

func (c *crew) dismiss() {
	c.dismissed.Store(true)
	for _, h := range c.helpers {
		h.wake()
	}
	c.running.Wait()
	c.helpers = nil
}

// claim ends w's hold on its lane and finds it another.
func (c *crew) claim(w *Worker) (lane uint, ok bool) {
	if w.solo != 0 {
		lane = uint(bits.TrailingZeros64(w.solo))
		w.solo &= w.solo - 1
		return lane, true
	}
	if w.claimed {
		w.claimed = false
		if c.unfinished.Add(-1) == 0 {
			c.first.wake()
		}
	}
	for left := c.unclaimed.Load(); left != 0; left = c.unclaimed.Load() {
		// Others' lanes are taken from the far end, so the same few change hands.
		lane = uint(bits.Len64(left) - 1)
		if mine := left & w.home; mine != 0 {
			lane = uint(bits.TrailingZeros64(mine))
		}
		if c.unclaimed.CompareAndSwap(left, left&^(1<<lane)) {
			w.claimed = true
			return lane, true
		}
	}
	return 0, false
}

// sleeper waits briefly by spinning, which is far quicker than being woken, and
// then sleeps, so as not to take a core from anyone.
type sleeper struct {
	asleep atomic.Bool
	bell   chan struct{}
}

const (
	spinTime       = 200 * time.Microsecond
	spinsPerGlance = 4096
)

// await returns once ready is true, with the time it spent asleep.
func (s *sleeper) await(ready func() bool) time.Duration {
	began := time.Now()
	for time.Since(began) < spinTime {
		for range spinsPerGlance {
			if ready() {
				return 0
			}
		}
		runtime.Gosched() // for the collector, and for workers beyond the cores
	}
	s.asleep.Store(true)
	for !ready() {
		<-s.bell
	}
	s.asleep.Store(false)
	return time.Since(began)
}

func (s *sleeper) wake() {
	if s.asleep.Load() {
		select {
		case s.bell <- struct{}{}:
		default:
		}
	}
}
