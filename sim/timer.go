package sim

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// timer is postponed and stopped without touching the queue: its event comes
// early, finds the new time, and is scheduled again.
type timer struct {
	due   time.Duration
	event time.Duration // when its next event comes
}

// SetTimer implements [protocol.Host].
func (h *host) SetTimer(id protocol.Timer, at protocol.Time) {
	for int(id) >= len(h.timers) {
		h.timers = append(h.timers, timer{protocol.Never, protocol.Never})
	}
	t := &h.timers[id]
	if t.due = max(at, h.Now()); t.due < t.event && t.due <= h.run.end {
		kind := kindTimer + engine.Kind(min(id, protocol.OrderedTimers))
		if id == 0 {
			kind = kindFirstTimer
		}
		t.event = t.due
		h.schedule(h.id, t.due, kind, uint32(id))
	}
}

func (h *host) onTimer(ev *engine.Event) {
	id := protocol.Timer(ev.Source)
	t := &h.timers[id]
	if t.event != ev.At {
		return // an earlier event took its place
	}
	t.event = protocol.Never
	if t.due > ev.At {
		h.SetTimer(id, t.due)
		return
	}
	t.due = protocol.Never
	h.node.Fired(id)
}
