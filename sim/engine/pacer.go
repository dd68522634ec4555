package engine

import "time"

// pacer watches the wall clock to decide which windows are worth sharing, and
// warming. The choice changes how long a run takes, and nothing else.
type pacer struct {
	last      time.Time
	windows   int           // since last
	perWindow time.Duration // a moving average
	events    int           // loaded by last
	trial

	period     time.Duration // since the last pulse
	stalled    time.Duration // of that, spent waiting for helpers
	soloPulses int           // how much longer to do without them
	backOff    int
}

const (
	// A window shorter than thinWindow gains less than sharing it costs.
	thinWindow = 30 * time.Microsecond
	// Reading the clock would show in thin windows, so they are timed in bulk.
	thinWindowsPerReading = 32
	// thickChunks is how many full chunks make a window worth sharing in any case.
	thickChunks = 16
	pulsePeriod = 25 * time.Millisecond
	backOffMax  = 32
)

func newPacer() *pacer { return &pacer{last: time.Now(), perWindow: thinWindow, backOff: 1} }

func (p *pacer) worthSharing(lanes, chunks int) bool {
	return lanes > 1 && p.soloPulses == 0 && (p.perWindow > thinWindow || chunks > 2*lanes+thickChunks)
}

func (p *pacer) waited(d time.Duration) { p.stalled += d }

// windowDone counts a window, and says whether a pulse is due.
func (p *pacer) windowDone(chunks int, workers []*Worker) bool {
	if p.windows++; p.perWindow < thinWindow && chunks < thickChunks && p.windows < thinWindowsPerReading {
		return false
	}
	now := time.Now()
	elapsed := now.Sub(p.last)
	p.perWindow += (elapsed/time.Duration(p.windows) - p.perWindow) / 8
	events := 0
	for _, w := range workers {
		events += w.loaded
	}
	p.record(elapsed, events-p.events)
	p.last, p.windows, p.events = now, 0, events
	if p.period += elapsed; p.period < pulsePeriod {
		return false
	}
	p.judgeHelpers()
	p.period, p.stalled = 0, 0
	return true
}

// judgeHelpers stops sharing for a while if it mostly means waiting, as when
// another process has the cores and a helper loses its own in mid-lane.
func (p *pacer) judgeHelpers() {
	switch {
	case p.soloPulses > 0:
		p.soloPulses--
	case p.stalled > p.period/3:
		p.soloPulses = p.backOff / 2
		p.backOff = min(2*p.backOff, backOffMax)
	default:
		p.backOff = max(p.backOff/2, 1)
	}
}
