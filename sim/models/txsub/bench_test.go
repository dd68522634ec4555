package txsub

import (
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// BenchmarkRelays scales the benchmark scenario down for profiling, on one
// worker. The small network fits in the cache and shows the cost of the code;
// the large one shows the cost of its memory.
func BenchmarkRelays(b *testing.B) {
	for name, sets := range map[string][]string{
		"small": {"nodes.relay.count=60", "duration=1000s"},
		"large": {"duration=20s", "drain=5s"},
	} {
		b.Run(name, func(b *testing.B) {
			s, err := scenarios.Load("../../bench/scenarios/txsub-3k.yaml", []*scenarios.Protocol{sim.Declare(Model{})}, scenarios.Set(sets...))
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
		})
	}
}
