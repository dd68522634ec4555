package stats

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Probe is where one node's reports go. It adds them to whichever tally it is
// using, at that tally's time.
type Probe struct {
	tally *Tally
	row   uint32 // where the group's row begins
	group int32
	// received has a bit for each item that the node could want, set once the
	// item is delivered or if the node starts with it.
	received []uint64
	wants    []wanted // sorted by topic; nil if it wants everything
	// since is when the node last came up or went down.
	since    time.Duration
	up       bool
	lastWord uint32 // of received
	levels   []level
	busy     []time.Duration // by segment
	down     []Window
}

// Use directs the probe's reports to t.
func (p *Probe) Use(t *Tally) { p.tally = t }

// Tally returns the tally that the probe is using.
func (p *Probe) Tally() *Tally { return p.tally }

// current runs for every message. Giving both ends of the slice spares it a check.
func (p *Probe) current() *[commonColumns]int64 {
	from := int(p.row)
	return (*[commonColumns]int64)(p.tally.current[from : from+commonColumns : from+commonColumns])
}

func (p *Probe) rowIn(cell int) []int64 { return p.tally.rowsOf(cell)[p.row:] }

// Count implements [protocol.Monitor].
func (p *Probe) Count(c protocol.Counter, n int64) {
	p.tally.current[int(p.row)+commonColumns+int(c)] += n
}

// Observe implements [protocol.Monitor].
func (p *Probe) Observe(d protocol.Distribution, sample int64) {
	t := p.tally
	t.observe(t.current[p.row:], t.cell, int(p.group), commonDistributions+int(d), sample)
}

// Dropped implements [protocol.Monitor].
func (p *Probe) Dropped(b protocol.Budget, n int64) {
	p.tally.current[int(p.row)+p.tally.recorder.budget(int(b))+budgetDropped] += n
}

// Copied implements [protocol.Monitor].
func (p *Probe) Copied(c protocol.Copies) { p.CountCopies(&c) }

// CountCopies is Copied for callers that cannot afford to copy its argument.
func (p *Probe) CountCopies(c *protocol.Copies) {
	row := p.current()
	row[colCopies] += int64(c.Received)
	row[colDuplicates] += int64(c.Duplicate)
	row[colUnwanted] += int64(c.Unwanted)
	row[colCopyBytes] += int64(c.ReceivedBytes)
	row[colDuplicateBytes] += int64(c.DuplicateBytes)
	row[colUnwantedBytes] += int64(c.UnwantedBytes)
}

// CountReceived counts a message that reached the node.
func (p *Probe) CountReceived(size int) {
	row := p.current()
	row[colMessages]++
	row[colBytes] += int64(size)
}

// CountSent counts copies of a message that the node wrote.
func (p *Probe) CountSent(copies, size int) {
	row := p.current()
	row[colSentMessages] += int64(copies)
	row[colSentBytes] += int64(copies) * int64(size)
}

// CountLost counts messages that a close or a crash kept from their receiver.
func (p *Probe) CountLost(messages int) { p.current()[colLostMessages] += int64(messages) }

// CountOpened counts the opening of one end of a stream.
func (p *Probe) CountOpened() { p.current()[colOpened]++ }

// CountClosed counts the closing of one end of a stream.
func (p *Probe) CountClosed() { p.current()[colClosed]++ }

// Worked records time for which the node's workers, taken together, were busy.
func (p *Probe) Worked(d time.Duration) {
	r := p.tally.recorder
	if p.busy == nil {
		p.busy = make([]time.Duration, r.segments.pieces())
	}
	p.busy[r.segmentOf[p.tally.cell]] += d
}

// CameUp records that the node is running. It is down until then.
func (p *Probe) CameUp() {
	p.endAbsence()
	p.up, p.since = true, p.tally.now
}

// WentDown records that the node has stopped, and with it all its queues.
func (p *Probe) WentDown() {
	p.emptyLevels()
	p.up, p.since = false, p.tally.now
}

func (p *Probe) endAbsence() {
	if t := p.tally; !p.up && p.since < t.now {
		p.down = append(p.down, Window{p.since, t.now})
	}
}

// Finish closes the node's accounts, at the end of the run. It calls superseded
// for each item that the node wanted and lacks, and missing, if that is not nil,
// for each that is then missing.
func (p *Probe) Finish(superseded func(item ItemID, upSince time.Duration) bool, missing func(ItemID)) {
	t := p.tally
	p.endAbsence()
	p.emptyLevels()
	p.countUndelivered(superseded, missing)
	for _, w := range p.down {
		t.absences = append(t.absences, absence{int(p.group), w})
	}
	if p.busy != nil {
		t.spells = append(t.spells, spell{int(p.group), stateBusy, p.busy, p.down})
	}
	for b, l := range p.levels {
		if l.levelLists != nil && l.fullTime != nil {
			t.spells = append(t.spells, spell{int(p.group), b, l.fullTime, nil})
		}
	}
}

// Now returns the time that reports are filed under.
func (p *Probe) Now() time.Duration { return p.tally.now }

// IsUp says whether the node is running.
func (p *Probe) IsUp() bool { return p.up }

// WantRest lists the part of the probe that only some reports touch.
func (p *Probe) WantRest(l *protocol.Lines) {
	l.Want(&p.wants)
	l.Want(&p.levels)
}

// WantDeliveries lists the bits around the last delivery, where the next is likely.
func (p *Probe) WantDeliveries(l *protocol.Lines) {
	if int(p.lastWord) < len(p.received) {
		l.Want(&p.received[p.lastWord])
	}
	if last := len(p.wants) - 1; last >= 0 {
		l.Want(&p.wants[0])
		l.Want(&p.wants[last])
	}
}
