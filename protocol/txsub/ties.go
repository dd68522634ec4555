package txsub

// marks says which of a peer's sets hold an id (T20).
type marks uint16

const (
	offered marks = 1 << iota
	wanted
	referenced
	requested // in an outstanding batch
	held
	attempting
	inMempoolCall

	// repeat marks a duplicate in the queue, whose state is in the id's first tie.
	repeat
	// irregular marks an id that was announced twice, acknowledged during its
	// download or delivered for an old identity, for which T49 makes exceptions.
	irregular

	sets = repeat - 1
)

// tie is what one peer has to do with one id.
type tie struct {
	*record
	size    uint32 // as announced, if offered
	marks   marks
	repeats uint16 // duplicates that rely on this tie
}

func (t *tie) is(m marks) bool { return t.marks&m != 0 }

// ties holds a peer's queue and all its sets of ids in one short list, so that
// a decision reads one stretch of memory. Acknowledged ids that a set still
// holds come first, and the queue follows.
type ties struct {
	list []tie
	head int32 // where the queue starts
}

func (ts *ties) queued() int { return len(ts.list) - int(ts.head) }

// at returns the state of the id at position i of the queue.
func (ts *ties) at(i int) *tie {
	t := &ts.list[int(ts.head)+i]
	if t.is(repeat) {
		return ts.find(t.record)
	}
	return t
}

// find returns the state of r, or nil if the peer has nothing to do with it.
func (ts *ties) find(r *record) *tie {
	for i := range ts.list {
		if ts.list[i].record == r {
			return &ts.list[i]
		}
	}
	return nil
}

// enqueue appends r to the queue, adds it to referenced and returns its state (T33).
func (ts *ties) enqueue(r *record) *tie {
	if ts.find(r) == nil {
		r.references++
		ts.list = append(ts.list, tie{record: r, marks: referenced})
		return &ts.list[len(ts.list)-1]
	}
	ts.list = append(ts.list, tie{record: r, marks: repeat})
	t := ts.find(r)
	t.marks |= irregular
	t.repeats++
	if !t.is(referenced) {
		t.marks |= referenced
		r.references++
	}
	return t
}

// acknowledge drops n ids from the queue. They leave offered, wanted and
// referenced even if a duplicate stays queued (T31).
func (ts *ties) acknowledge(n int) {
	for i := range n {
		t := ts.at(i)
		if t != &ts.list[int(ts.head)+i] {
			t.repeats--
		}
		if t.is(referenced) {
			t.references--
		}
		t.marks = t.marks&^(offered|wanted|referenced) | irregular
	}
	acknowledged, kept := int(ts.head)+n, 0
	for i := range acknowledged {
		if t := &ts.list[i]; t.is(sets) || t.repeats > 0 {
			ts.list[kept] = *t
			kept++
		}
	}
	ts.head = int32(kept)
	ts.list = ts.list[:kept+len(dropFront(ts.list[kept:], acknowledged-kept))]
}
