package tcphost

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
)

// workQueue is the node's workers and the jobs that wait for them.
type workQueue struct {
	workers, busy int
	waiting       fifo.Queue[batch]
}

// batch is the items of a job, from next on, that have not been started.
type batch struct {
	job         protocol.Job
	next, items int
	each        time.Duration
	queued      protocol.Time
}

func newWorkQueue() *workQueue { return &workQueue{workers: 1} }

// Work implements [protocol.Host]. An item takes the given time or as long as
// its computation does, whichever is more.
func (h *Host) Work(job protocol.Job, items int, each time.Duration) {
	if items > 0 {
		h.work.waiting.Push(batch{job: job, items: items, each: each, queued: h.now})
		h.employ(h.now)
	}
}

// SetWorkers implements [protocol.Host].
func (h *Host) SetWorkers(n int) {
	h.work.workers = max(n, 1)
	h.employ(h.now)
}

// employ gives an item to each worker that has been idle since the given time.
func (h *Host) employ(idleSince protocol.Time) {
	q := h.work
	for ; q.busy < q.workers && q.waiting.Len() > 0; q.busy++ {
		b := *q.waiting.First()
		if q.waiting.First().next++; b.next+1 == b.items {
			q.waiting.Pop()
		}
		h.goroutines.Go(func() { h.compute(q, b, max(idleSince, b.queued)) })
	}
}

// compute does a batch's next item. The worker's following item is timed from
// when this one was due, not from when the goroutine woke: a sleep can overshoot
// by a millisecond, which is many signatures' worth.
func (h *Host) compute(q *workQueue, b batch, start protocol.Time) {
	began := time.Now()
	b.job.Do(b.next)
	due := start + max(b.each, time.Since(began))
	if wait := due - h.clock(); wait > 0 {
		select {
		case <-time.After(wait):
		case <-h.stopping.Done():
		}
	}
	h.post(h.finished, func() {
		if q == h.work { // the node has not restarted
			q.busy--
			h.employ(due)
			b.job.Done(b.next)
		}
	})
}
