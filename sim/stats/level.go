package stats

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
)

// level follows one budget of one node. Its peaks reach the rows only when the
// node has moved on to another cell, so a report touches nothing else.
type level struct {
	cell  int32
	full  int32 // how many queues are
	peak  int64
	worst queue // the highest share in the cell
	first queue

	fullSince time.Duration
	*levelLists
}

// levelLists is what most levels do without, which keeps them to one cache line.
type levelLists struct {
	rest     []queue
	fullTime []time.Duration // by segment
}

func (l *level) lists() *levelLists {
	if l.levelLists == nil {
		l.levelLists = new(levelLists)
	}
	return l.levelLists
}

type queue struct{ level, limit int64 }

var emptyQueue = queue{0, param.Unlimited}

func (q queue) isFull() bool { return q.level >= q.limit }

// exceeds compares shares, without dividing when the limits are the same.
func (q queue) exceeds(other queue) bool {
	if q.limit == other.limit {
		return q.level > other.level
	}
	return share(q.level, q.limit) >= share(other.level, other.limit)
}

// share returns level over limit in billionths. A limit of 0 is wholly used.
func share(level, limit int64) int64 {
	if limit <= 0 {
		return int64(param.Whole)
	}
	high, low := bits.Mul64(uint64(level), uint64(param.Whole))
	if high >= uint64(limit)/2 && high > 0 {
		return math.MaxInt64
	}
	quotient, _ := bits.Div64(high, low, uint64(limit))
	return int64(min(quotient, math.MaxInt64))
}

// Level implements [protocol.Monitor].
func (p *Probe) Level(b protocol.Budget, index int, used, limit int64) {
	if int(b) >= len(p.levels) {
		p.addLevels(b)
	}
	l := &p.levels[b]
	if int(l.cell) != p.tally.cell {
		p.carryLevel(b, l)
	}
	q, next := l.queue(index), queue{used, limit}
	wasFull := q.isFull()
	*q = next
	l.note(next)
	switch isFull := next.isFull(); {
	case isFull && !wasFull:
		if l.full++; l.full == 1 {
			l.fullSince = p.tally.now
		}
	case wasFull && !isFull:
		if l.full--; l.full == 0 {
			p.endFullSpell(l)
		}
	}
}

func (p *Probe) addLevels(upTo protocol.Budget) {
	p.levels = slices.Grow(p.levels, int(upTo)+1-len(p.levels))
	for len(p.levels) <= int(upTo) {
		p.levels = append(p.levels, level{worst: emptyQueue, first: emptyQueue})
	}
}

func (l *level) queue(index int) *queue {
	if index == 0 {
		return &l.first
	}
	for len(l.lists().rest) < index {
		l.rest = append(l.rest, emptyQueue)
	}
	return &l.rest[index-1]
}

func (l *level) note(q queue) {
	l.peak = max(l.peak, q.level)
	if q.exceeds(l.worst) {
		l.worst = q
	}
}

// carryLevel writes out l's cell, and the standing level in the cells since.
func (p *Probe) carryLevel(b protocol.Budget, l *level) {
	p.writeLevel(b, l, int(l.cell), int(l.cell)+1)
	l.peak, l.worst = l.first.level, l.first
	if l.levelLists != nil {
		for _, q := range l.rest {
			l.note(q)
		}
	}
	p.writeLevel(b, l, int(l.cell)+1, p.tally.cell)
	l.cell = int32(p.tally.cell)
}

func (p *Probe) writeLevel(b protocol.Budget, l *level, from, to int) {
	if from >= to {
		return
	}
	worst := share(l.worst.level, l.worst.limit)
	if l.peak == 0 && worst == 0 {
		return
	}
	for cell := from; cell < to; cell++ {
		columns := p.rowIn(cell)[p.tally.recorder.budget(int(b)):]
		columns[budgetPeak] = max(columns[budgetPeak], l.peak)
		columns[budgetShare] = max(columns[budgetShare], worst)
	}
}

func (p *Probe) endFullSpell(l *level) {
	segments, now := p.tally.recorder.segments, p.tally.now
	if now == l.fullSince {
		return
	}
	if l.lists().fullTime == nil {
		l.fullTime = make([]time.Duration, segments.pieces())
	}
	for s := segments.at(l.fullSince); s < segments.pieces() && segments[s] < now; s++ {
		l.fullTime[s] += min(now, segments[s+1]) - max(l.fullSince, segments[s])
	}
}

func (p *Probe) emptyLevels() {
	for b := range p.levels {
		l := &p.levels[b]
		p.carryLevel(protocol.Budget(b), l)
		p.writeLevel(protocol.Budget(b), l, int(l.cell), int(l.cell)+1)
		if l.full > 0 {
			p.endFullSpell(l)
		}
		*l = level{cell: l.cell, worst: emptyQueue, first: emptyQueue, levelLists: l.levelLists}
		if l.levelLists != nil {
			l.rest = nil
		}
	}
}
