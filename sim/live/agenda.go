package live

import (
	"context"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// agenda holds what is due at a machine besides its node's own events: cues, posts
// and messages being processed. Any goroutine may add to it without waiting.
type agenda struct {
	lock    sync.Mutex
	entries []entry // soonest first, and then in the order added
	changed chan struct{}
}

type entry struct {
	at time.Duration
	do func()
}

func newAgenda() *agenda { return &agenda{changed: make(chan struct{}, 1)} }

func (a *agenda) add(at time.Duration, do func()) {
	a.lock.Lock()
	defer a.lock.Unlock()
	i := sort.Search(len(a.entries), func(i int) bool { return a.entries[i].at > at })
	a.entries = slices.Insert(a.entries, i, entry{at, do})
	select {
	case a.changed <- struct{}{}:
	default:
	}
}

// next waits for an entry to fall due. It returns false once none is left by the
// end, or ctx is done.
func (a *agenda) next(ctx context.Context, c *clock, end time.Duration) (entry, bool) {
	for ctx.Err() == nil {
		now := time.Since(c.zero)
		e, taken := a.take(min(now, end))
		if taken || now >= end {
			return e, taken
		}
		select {
		case <-time.After(min(e.at, end) - now):
		case <-a.changed:
		case <-ctx.Done():
		}
	}
	return entry{}, false
}

// take returns the first entry, and removes it if it is due.
func (a *agenda) take(now time.Duration) (first entry, taken bool) {
	a.lock.Lock()
	defer a.lock.Unlock()
	if len(a.entries) == 0 {
		return entry{at: protocol.Never}, false
	}
	if first = a.entries[0]; first.at > now {
		return first, false
	}
	a.entries[0], a.entries = entry{}, a.entries[1:]
	return first, true
}
