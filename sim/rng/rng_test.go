package rng

import (
	"math"
	"slices"
	"testing"
)

func TestStreamsDifferBySeedPurposeAndEntity(t *testing.T) {
	seen := map[uint64]bool{}
	for _, s := range []Stream{New(1, "a"), New(2, "a"), New(1, "b"), New(1, "a", 0), New(1, "a", 1), New(1, "a", 0, 1), New(1, "a", 1, 0)} {
		seen[s.Uint64()] = true
	}
	if len(seen) != 7 {
		t.Fatalf("7 streams began with %d distinct values", len(seen))
	}
}

func TestGeneratorIsSplitMix64(t *testing.T) {
	var s Stream
	if got := s.Uint64(); got != 0xe220a8397b1dcdaf {
		t.Fatalf("first output from state 0 is %#x", got)
	}
}

func TestLogarithmAgreesWithFloatingPoint(t *testing.T) {
	s := New(1, "log")
	for range 1000 {
		x := s.Uint64()>>s.Intn(60) | 1
		got, want := float64(negLog2(x))/(1<<fractionBits), 64-math.Log2(float64(x))
		if math.Abs(got-want) > 1e-12 {
			t.Fatalf("negLog2(%d) = %v, want %v", x, got, want)
		}
	}
}

func TestSamplersHaveTheirMeans(t *testing.T) {
	s := New(1, "means")
	for _, c := range []struct {
		name string
		want float64
		draw func() int64
	}{
		{"exponential", 5e7, func() int64 { return s.Exponential(int64(5e7)) }},
		{"between", 15, func() int64 { return s.Between[int64](10, 20) }},
	} {
		const n = 200_000
		var sum float64
		for range n {
			sum += float64(c.draw())
		}
		if got := sum / n; math.Abs(got/c.want-1) > 0.01 {
			t.Errorf("%s: mean %v, want %v", c.name, got, c.want)
		}
	}
}

func TestShuffleKeepsEveryItem(t *testing.T) {
	s, items := New(1, "shuffle"), []int{0, 1, 2, 3, 4, 5, 6, 7}
	s.Shuffle(items)
	if slices.IsSorted(items) {
		t.Error("nothing moved")
	}
	if slices.Sort(items); !slices.Equal(items, []int{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("items became %v", items)
	}
}
