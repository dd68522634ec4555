package engine

import "time"

// trial finds out whether [Config.Warm] pays. That depends on the model and on the
// processor's caches, so now and then a reading of the clock goes the other way, and
// is compared with the one before it. Wins are counted rather than time, since
// one window can cost a hundred times the next.
type trial struct {
	lead     int     // of warming
	wait     int     // readings until the next comparison
	usual    float64 // nanoseconds per event, in the last reading
	contrary bool    // the current reading goes against the lead
}

// leadMax is how many comparisons it takes to overturn a settled choice.
const leadMax = 6

func (t *trial) warming() bool { return t.lead >= 0 != t.contrary }

func (t *trial) record(elapsed time.Duration, events int) {
	cost := float64(elapsed) / float64(max(events, 1))
	if !t.contrary {
		t.usual, t.wait, t.contrary = cost, t.wait-1, t.wait <= 0
		return
	}
	if cost < t.usual == t.warming() {
		t.lead = min(t.lead+1, leadMax)
	} else {
		t.lead = max(t.lead-1, -leadMax)
	}
	t.contrary, t.wait = false, t.lead*t.lead
}
