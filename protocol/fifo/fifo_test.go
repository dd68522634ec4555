package fifo_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hearsay-sim/hearsay/protocol/fifo"
)

func TestAQueueActsLikeASliceAndReusesItsMemory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q fifo.Queue[int]
		var want []int
		item := rapid.IntRange(0, 5)
		t.Repeat(map[string]func(*rapid.T){
			"push": func(t *rapid.T) {
				for _, v := range rapid.SliceOfN(item, 1, 4).Draw(t, "items") {
					q.Push(v)
					want = append(want, v)
				}
			},
			"pop": func(t *rapid.T) {
				if len(want) == 0 {
					t.Skip()
				}
				first := *q.First()
				if got := q.Pop(); first != want[0] || got != want[0] {
					t.Fatalf("saw %d and took %d from %v", first, got, want)
				}
				want = want[1:]
			},
			"drop": func(t *rapid.T) {
				n := rapid.IntRange(0, len(want)).Draw(t, "n")
				q.Drop(n)
				want = want[n:]
			},
			"remove": func(t *rapid.T) {
				v := item.Draw(t, "item")
				fifo.Remove(&q, v)
				if i := slices.Index(want, v); i >= 0 {
					want = slices.Delete(want, i, i+1)
				}
			},
			"": func(t *rapid.T) {
				if !slices.Equal(q.Items(), want) || q.Len() != len(want) || len(want) == 0 && len(q.Buffer) > 0 {
					t.Fatalf("the queue holds %v in %v, not %v", q.Items(), q.Buffer, want)
				}
			},
		})
	})
}
