// Package fifo is a queue whose items are contiguous, and which reuses its memory.
package fifo

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Queue is first in, first out. The zero value is empty.
type Queue[T any] struct {
	// Buffer ends with the items. Its owner may append to it, and may take or
	// replace it while the queue is empty.
	Buffer []T
	head   int
}

// Len counts the items.
func (q *Queue[T]) Len() int { return len(q.Buffer) - q.head }

// Items is valid until the queue next changes.
func (q *Queue[T]) Items() []T { return q.Buffer[q.head:] }

// First is valid until the queue next changes.
func (q *Queue[T]) First() *T { return &q.Buffer[q.head] }

// Push adds an item at the back.
func (q *Queue[T]) Push(item T) { q.Buffer = append(q.Buffer, item) }

// Pop removes the first item and returns it.
func (q *Queue[T]) Pop() (item T) {
	item, q.Buffer[q.head] = q.Buffer[q.head], item
	q.Drop(1)
	return item
}

// Drop removes the first n items. The rest move up once they are the fewer.
func (q *Queue[T]) Drop(n int) {
	switch q.head += n; {
	case q.Len() == 0:
		q.Buffer, q.head = q.Buffer[:0], 0
	case q.Len() <= q.head:
		q.Buffer, q.head = slices.Delete(q.Buffer, 0, q.head), 0
	}
}

// Prefetch lists the first item, or where it would go.
func (q *Queue[T]) Prefetch(l *protocol.Lines) {
	if room := q.Buffer[:cap(q.Buffer)]; q.head < len(room) {
		l.Want(&room[q.head])
	}
}

// Remove takes the first item that equals the given one out of a queue.
func Remove[T comparable](q *Queue[T], item T) {
	switch i := slices.Index(q.Items(), item); {
	case i == 0:
		q.Pop()
	case i > 0:
		q.Buffer = slices.Delete(q.Buffer, q.head+i, q.head+i+1)
	}
}
