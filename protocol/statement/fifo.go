package statement

import "slices"

// fifo is a queue whose items are contiguous, and which reuses its memory.
type fifo[T comparable] struct {
	buffer []T
	head   int
}

func (q *fifo[T]) len() int { return len(q.buffer) - q.head }

// items is valid until the next push.
func (q *fifo[T]) items() []T { return q.buffer[q.head:] }

func (q *fifo[T]) push(item T) { q.buffer = append(q.buffer, item) }

func (q *fifo[T]) pop() T {
	var zero T
	item := q.buffer[q.head]
	q.buffer[q.head] = zero
	q.drop(1)
	return item
}

// drop removes the first n items.
func (q *fifo[T]) drop(n int) {
	if q.head += n; q.head >= q.len() {
		q.buffer, q.head = q.buffer[:copy(q.buffer, q.items())], 0
	}
}

func (q *fifo[T]) remove(item T) {
	if i := slices.Index(q.items(), item); i >= 0 {
		q.buffer = slices.Delete(q.buffer, q.head+i, q.head+i+1)
	}
}
