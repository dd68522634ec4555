package sim

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// workQueue is a node's workers and the jobs that wait for them.
type workQueue struct {
	workers int
	waiting fifo.Queue[batch]
	running []task        // soonest first
	event   time.Duration // when the next kindWork event comes
	// finishing is set while items are being finished, which ends by arranging
	// the next event.
	finishing bool
}

// batch is the items of a job, from next on, that have not been started.
type batch struct {
	job         protocol.Job
	next, items int
	each        time.Duration
}

type task struct {
	job        protocol.Job
	item       int
	took, done time.Duration
}

func (h *host) workQueue() *workQueue {
	if h.work == nil {
		h.work = &workQueue{workers: 1, event: protocol.Never}
	}
	return h.work
}

// Work implements [protocol.Host].
func (h *host) Work(job protocol.Job, items int, each time.Duration) {
	if items <= 0 {
		return
	}
	h.workQueue().waiting.Push(batch{job: job, items: items, each: each})
	h.startWork()
}

// SetWorkers implements [protocol.Host].
func (h *host) SetWorkers(n int) {
	h.workQueue().workers = max(n, 1)
	h.startWork()
}

func (h *host) startWork() {
	q := h.work
	q.fill(h.Now())
	if !q.finishing && len(q.running) > 0 && q.running[0].done < q.event {
		q.event = q.running[0].done
		h.schedule(h.id, q.event, kindWork, 0)
	}
}

// fill gives every idle worker an item.
func (q *workQueue) fill(now time.Duration) {
	for len(q.running) < q.workers && q.waiting.Len() > 0 {
		b := q.waiting.First()
		done, i := now+b.each, len(q.running)
		q.running = append(q.running, task{})
		for ; i > 0 && q.running[i-1].done > done; i-- {
			q.running[i] = q.running[i-1]
		}
		t := &q.running[i]
		t.job, t.item, t.took, t.done = b.job, b.next, b.each, done
		if b.next++; b.next == b.items {
			q.waiting.Pop()
		}
	}
}

// onWork finishes items for as long as the node has nothing else to do first.
// The outcome is that of one event an item, at the cost of about one a window.
func (h *host) onWork(ev *engine.Event) {
	q := h.work
	if q.event != ev.At {
		return // an earlier event took its place
	}
	q.event, q.finishing = protocol.Never, true
	for {
		first := &q.running[0]
		job, item, took := first.job, first.item, first.took
		if len(q.running) > 1 {
			copy(q.running, q.running[1:])
		}
		q.running = q.running[:len(q.running)-1]
		if q.workers > 1 {
			took /= time.Duration(q.workers)
		}
		q.fill(h.Now())
		h.Worked(took)
		job.Do(item)
		job.Done(item)
		if len(q.running) == 0 || !h.worker.Advance(q.running[0].done) {
			break
		}
		h.CheckInvariants()
		h.catchUp()
	}
	q.finishing = false
	h.startWork()
}
