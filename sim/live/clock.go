package live

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/hearsay-sim/hearsay/sim/stats"
)

// A machine has fallen behind if one wake-up in a hundred is later than lagUsual,
// or any is later than lagWorst.
const (
	lagUsual = 10 * time.Millisecond
	lagWorst = 250 * time.Millisecond
)

// Lag is how late the machine was for what the scenario and the delay lines had
// scheduled.
type Lag struct {
	P50    stats.Figure `json:"p50"`
	P99    stats.Figure `json:"p99"`
	Max    stats.Figure `json:"max"`
	Behind bool         `json:"behind"`
}

func (l Lag) caveat() []string {
	if !l.Behind {
		return nil
	}
	return []string{fmt.Sprintf("The machine fell behind real time: one event in a hundred was %.0f ms late or more, and the worst %.0f ms. "+
		"The measured times say more about the machine than about the protocol; use a quieter one, fewer nodes or a lighter workload.", 1e3*l.P99, 1e3*l.Max)}
}

// clock is the scenario's time, and a record of how well the machine kept it.
type clock struct {
	zero     time.Time // set once the nodes are connected
	lock     sync.Mutex
	lateness *hdrhistogram.Histogram
}

func newClock() *clock { return &clock{lateness: hdrhistogram.New(1, int64(time.Hour), 2)} }

func (c *clock) at(t time.Duration) time.Time { return c.zero.Add(t) }

// kept notes that something due at the given time is happening now.
func (c *clock) kept(due time.Time) {
	late := min(max(time.Since(due), 0), time.Hour)
	c.lock.Lock()
	defer c.lock.Unlock()
	_ = c.lateness.RecordValue(int64(late)) // it is within range
}

func (c *clock) lag() Lag {
	h := c.lateness
	p50, p99, worst := time.Duration(h.ValueAtQuantile(50)), time.Duration(h.ValueAtQuantile(99)), time.Duration(h.Max())
	return Lag{stats.Seconds(p50), stats.Seconds(p99), stats.Seconds(worst), p99 > lagUsual || worst > lagWorst}
}

// sleepUntil returns false if ctx ended first.
func sleepUntil(ctx context.Context, t time.Time) bool {
	if wait := time.Until(t); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
