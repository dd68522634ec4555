package engine

import (
	"fmt"
	"math"
	"slices"
)

const (
	// BatchLen is the most events that [Config.Warm] is shown at once.
	BatchLen  = 128
	outboxLen = 1024
)

// Worker hands out events and takes new ones. A handler uses only the worker it
// was given, and only the state of the node whose event it is handling.
type Worker struct {
	geometry
	now    Time
	node   NodeID
	window int64
	end    Time // of the window, exclusive
	// The batch is the next few events of the lane, up to limit, and one beyond.
	cursor, limit uint8
	batch         [256]*Event
	order         []key // the rest of the lane
	// posted counts the events in the outbox. It has room only while a lane is held.
	posted, outboxRoom uint
	soonest            Time // the earliest of the local events, or end

	// What the current node schedules for itself inside the window. The caller
	// fills an event in after Schedule, so it is fresh until the next call of Next.
	fresh   []*Event
	local   heap
	current *Event // the local event being handled
	loose   []*Event

	wheel
	sorter
	engine   *Engine
	index    int
	loaded   int     // events, ever
	drained  []chunk // behind order
	home     uint64  // the lanes that this worker prefers, to keep them in its cache
	solo     uint64  // the lanes left, in a window that it runs alone
	claimed  bool    // it holds a lane of a shared window
	outbox   [outboxLen]Event
	pointers [outboxLen]*Event // scratch
	runs     [][]Event         // scratch
	warmth   uintptr           // keeps the compiler from dropping loads
	nobodys  Event             // ends a lane
	_        [64]byte          // keeps the next allocation off these cache lines
}

// Index numbers the workers from 0, for state that is kept per worker.
func (w *Worker) Index() int { return w.index }

// Now is the current node's time.
func (w *Worker) Now() Time { return w.now }

// Stop ends the run once the current window is over.
func (w *Worker) Stop() { w.engine.stopped.Store(true) }

// Schedule adds an event and returns it, to be filled in before the next call of
// Next. Another node's event must be at least the lookahead away.
func (w *Worker) Schedule(node NodeID, at Time, kind Kind) *Event {
	var ev *Event
	switch window := w.windowOf(at); {
	case uint64(window-w.window-1) >= slots-1:
		return w.scheduleOffWheel(node, at, kind)
	case w.posted < w.outboxRoom:
		ev = &w.outbox[w.posted%outboxLen]
		w.posted++
	default:
		ev = w.place(node, window)
	}
	*ev = Event{}
	ev.At, ev.Node, ev.Kind = at, node, kind
	return ev
}

// emptyOutbox moves events to their buckets. Each place is likely to miss the
// cache, and in a loop that does nothing else the misses overlap.
func (w *Worker) emptyOutbox() {
	events, places := w.outbox[:w.posted], w.pointers[:w.posted]
	for i := range events {
		places[i] = w.place(events[i].Node, w.windowOf(events[i].At))
	}
	w.warmth += touch(places)
	for i, place := range places {
		*place = events[i]
	}
	w.posted = 0
}

// touch loads the first word of each event. Buckets fill from the end, so an
// event's last word shares a line with the event placed before it.
func touch(events []*Event) (sum uintptr) {
	for _, ev := range events {
		sum += uintptr(ev.At)
	}
	return sum
}

func (w *Worker) place(node NodeID, window int64) *Event {
	slot, lane := uint(window)%slots, w.laneOf(node)
	b := &w.buckets[slot*w.laneCount+lane]
	if len(b.room) == 0 {
		w.grow(b, slot, lane)
	}
	last := &b.room[len(b.room)-1]
	b.room = b.room[:len(b.room)-1]
	return last
}

func (w *Worker) scheduleOffWheel(node NodeID, at Time, kind Kind) *Event {
	ev := w.looseEvent()
	*ev = Event{}
	ev.At, ev.Node, ev.Kind = at, node, kind
	switch {
	case at >= w.end:
		w.far.push(entry{at, ev}, w.seed)
	case node != w.node || at < w.now:
		panic(fmt.Sprintf("engine: node %d at %v scheduled node %d at %v, inside the lookahead", w.node, w.now, node, at))
	default:
		w.fresh = append(w.fresh, ev)
		w.soonest = min(w.soonest, at)
	}
	return ev
}

func (w *Worker) looseEvent() *Event {
	last := len(w.loose) - 1
	if last < 0 {
		return new(Event)
	}
	ev := w.loose[last]
	w.loose = w.loose[:last]
	return ev
}

// Advance moves the current node's clock on to t, if an event scheduled for t
// would be the very next to be handled. The caller then does without the event.
func (w *Worker) Advance(t Time) bool {
	next := w.batch[w.cursor]
	due := next.At
	if next.Node != w.node {
		due = math.MaxInt64
	}
	if t >= min(due, w.soonest) {
		return false
	}
	w.now = t
	return true
}

// Next returns an event to handle, valid until the next call, or nil when the
// handler should return. Each node's events come in order.
func (w *Worker) Next() *Event {
	if w.soonest < w.end {
		if ev := w.nextLocal(); ev != nil {
			return ev
		}
	}
	if w.cursor == w.limit && !w.nextBatch() {
		return nil
	}
	ev := w.batch[w.cursor]
	w.cursor++
	w.now, w.node = ev.At, ev.Node
	return ev
}

// nextLocal returns the first local event, unless one from the bucket is due first.
func (w *Worker) nextLocal() *Event {
	for _, ev := range w.fresh {
		w.local.push(entry{ev.At, ev}, w.seed)
	}
	w.fresh = w.fresh[:0]
	if next := w.batch[w.cursor]; next.Node == w.node && before(next, w.local[0].ev, w.seed) {
		return nil
	}
	if w.current != nil {
		w.loose = append(w.loose, w.current)
	}
	w.current = w.local.pop(w.seed)
	w.now, w.soonest = w.current.At, w.end
	if len(w.local) > 0 {
		w.soonest = w.local[0].at
	}
	return w.current
}

// nextBatch lets the next few events out, once their nodes are in the cache.
func (w *Worker) nextBatch() bool {
	w.emptyOutbox()
	for len(w.order) == 0 {
		if !w.nextLane() {
			w.outboxRoom = 0
			return false
		}
	}
	count, events := min(len(w.order), BatchLen), w.events
	w.batch[count] = &w.nobodys
	for i, k := range w.order[:min(len(w.order), BatchLen+1)] {
		w.batch[i] = events[uint32(k)]
	}
	w.order, w.cursor, w.limit, w.outboxRoom = w.order[count:], 0, uint8(count), outboxLen
	if w.engine.warming && count > 1 {
		w.engine.warm(w.index, w.batch[:count])
	}
	return true
}

// nextLane gives back the finished lane and loads another, if any is left.
func (w *Worker) nextLane() bool {
	if len(w.drained) > 0 {
		w.spare = append(w.spare, w.drained...)
		w.drained = w.drained[:0]
	}
	lane, ok := w.engine.crew.claim(w)
	if ok {
		w.load(lane)
	}
	return ok
}

func (w *Worker) load(lane uint) {
	e := w.engine
	w.window, w.end, w.soonest = e.window, e.end, e.end
	w.runs = w.runs[:0]
	at := uint(w.window)%slots*w.laneCount + lane
	for _, other := range e.workers {
		if b := &other.buckets[at]; len(b.chunks) > 0 {
			w.runs = b.appendEvents(w.runs)
			w.drained = append(w.drained, b.chunks...)
			*b = bucket{chunks: b.chunks[:0]}
		}
	}
	w.order = w.sort(w.runs)
	w.loaded += len(w.order)
	if w.end&(1<<w.widthBits-1) != 0 {
		w.holdBack()
	}
}

// holdBack keeps for a later run what lies past the end of a window cut short.
func (w *Worker) holdBack() {
	w.order = slices.DeleteFunc(w.order, func(k key) bool {
		ev := w.event(k)
		if ev.At >= w.end {
			*w.scheduleOffWheel(ev.Node, ev.At, ev.Kind) = *ev
		}
		return ev.At >= w.end
	})
}

// firstWindow returns the next window in which this worker has scheduled anything.
func (w *Worker) firstWindow(after int64) int64 {
	first, ok := w.nextAfter(after)
	if !ok {
		first = math.MaxInt64
	}
	if len(w.far) > 0 {
		first = min(first, w.windowOf(w.far[0].at))
	}
	return first
}

// bringNear moves the far events that are due before end into their window.
func (w *Worker) bringNear(window int64, end Time) {
	for len(w.far) > 0 && w.far[0].at < end {
		ev := w.far.pop(w.seed)
		*w.place(ev.Node, window) = *ev
		w.loose = append(w.loose, ev)
	}
}
