package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets when the next collection comes, and runs again after it.
// Most of a run's heap stays live. So while it is small, collecting as it grows is
// wasted time, and once it is large, Go's default would nearly double it.
func paceCollector() {
	const (
		unhurried    = 128 << 20
		smallestHeap = 4 << 20 // Go scales this by the percentage too
		leastPercent = 70
	)
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), smallestHeap)
	debug.SetGCPercent(max(leastPercent, int(100*unhurried/live)-100))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
