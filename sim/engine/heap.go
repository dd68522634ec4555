package engine

// entry is an event with its time, which settles nearly every comparison.
type entry struct {
	at Time
	ev *Event
}

func (a entry) less(b entry, seed uint64) bool {
	return a.at < b.at || a.at == b.at && before(a.ev, b.ev, seed)
}

// heap is a binary min-heap. container/heap would allocate for every push.
type heap []entry

func (h *heap) push(e entry, seed uint64) {
	*h = append(*h, e)
	items, i := *h, len(*h)-1
	for ; i > 0 && e.less(items[(i-1)/2], seed); i = (i - 1) / 2 {
		items[i] = items[(i-1)/2]
	}
	items[i] = e
}

func (h *heap) pop(seed uint64) *Event {
	items, last := *h, len(*h)-1
	top, e := items[0].ev, items[last]
	*h = items[:last]
	i := 0
	for child := 1; child < last; child = 2*i + 1 {
		if child+1 < last && items[child+1].less(items[child], seed) {
			child++
		}
		if !items[child].less(e, seed) {
			break
		}
		items[i], i = items[child], child
	}
	items[i] = e
	return top
}
