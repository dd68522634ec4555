package engine

import "math/bits"

const (
	// slots is how many windows ahead the wheel reaches.
	slots = 1024
	// chunkLen makes a chunk fill one of the allocator's size classes.
	chunkLen = 85
)

// chunk is a piece of a bucket. All but a bucket's newest are full.
// It is a slice because Go checks a pointer to an array by reading from it, which
// would be a cache miss to wait for.
type chunk = []Event

// bucket holds one lane's events for one window, in no order.
type bucket struct {
	room   []Event // the unused start of the newest chunk
	chunks []chunk
}

// appendEvents adds the bucket's events to a list, a chunk at a time.
func (b *bucket) appendEvents(runs [][]Event) [][]Event {
	for i, events := range b.chunks {
		if i == len(b.chunks)-1 {
			events = events[len(b.room):]
		}
		runs = append(runs, events)
	}
	return runs
}

// wheel holds the events that one worker has scheduled. Only that worker adds
// to it, and only to windows after the current one, whose buckets are emptied
// by whichever workers claim their lanes.
type wheel struct {
	buckets  []bucket      // by slot, then lane
	lanes    [slots]uint64 // the lanes that have events
	chunks   [slots]int32
	occupied [slots / 64]uint64
	far      heap // beyond the wheel's reach, keyed by time
	spare    []chunk
}

// grow gives a full or empty bucket a new chunk.
func (wh *wheel) grow(b *bucket, slot, lane uint) {
	var c chunk
	if last := len(wh.spare) - 1; last >= 0 {
		c, wh.spare = wh.spare[last], wh.spare[:last]
	} else {
		c = make(chunk, chunkLen)
	}
	b.chunks, b.room = append(b.chunks, c), c
	wh.lanes[slot] |= 1 << lane
	wh.chunks[slot]++
	wh.occupied[slot/64] |= 1 << (slot % 64)
}

// nextAfter returns the first window after the given one that has a bucket.
func (wh *wheel) nextAfter(window int64) (int64, bool) {
	for next := window + 1; next < window+slots; {
		slot := uint(next) % slots
		if ahead := wh.occupied[slot/64] >> (slot % 64); ahead != 0 {
			return next + int64(bits.TrailingZeros64(ahead)), true
		}
		next += int64(64 - slot%64)
	}
	return 0, false
}

// open forgets a slot that is about to be emptied, and returns what it holds.
func (wh *wheel) open(slot uint) (lanes uint64, chunks int) {
	lanes, chunks = wh.lanes[slot], int(wh.chunks[slot])
	if lanes != 0 {
		wh.lanes[slot], wh.chunks[slot] = 0, 0
		wh.occupied[slot/64] &^= 1 << (slot % 64)
	}
	return lanes, chunks
}

// shareSpare evens out the spare chunks. They end up with the worker that
// emptied them, so one that mostly sends would otherwise allocate without end.
func (wh *wheel) shareSpare(other *wheel) {
	rich, poor := wh, other
	if len(rich.spare) < len(poor.spare) {
		rich, poor = poor, rich
	}
	if len(rich.spare) > 4*len(poor.spare)+16 {
		keep := (len(rich.spare) + len(poor.spare)) / 2
		poor.spare = append(poor.spare, rich.spare[keep:]...)
		rich.spare = rich.spare[:keep]
	}
}
