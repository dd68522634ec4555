package txsub

import (
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// BenchmarkRelays is the start of the benchmark scenario on one worker, for profiling.
func BenchmarkRelays(b *testing.B) {
	s, err := scenarios.Load("../../bench/scenarios/txsub-3k.yaml", []*scenarios.Protocol{sim.Declare(Model{})}, scenarios.Set("duration=20s", "drain=5s"))
	if err != nil {
		b.Fatal(err)
	}
	var messages float64
	for b.Loop() {
		r, err := sim.Run(b.Context(), s, Model{}, sim.Workers(1))
		if err != nil {
			b.Fatal(err)
		}
		messages += float64(r.Metrics["traffic.messages"])
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/messages, "ns/message")
	b.ReportMetric(messages/float64(b.N), "messages/op")
}
