package sim_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	floodmodel "github.com/hearsay-sim/hearsay/sim/models/flood"
)

// BenchmarkFlood times the two floods of "make bench" through the Go API.
func BenchmarkFlood(b *testing.B) {
	m := floodmodel.Model{}
	for _, name := range []string{"flood", "flood-tcp"} {
		b.Run(name, func(b *testing.B) {
			s, err := scenarios.Load("bench/scenarios/"+name+".yaml", []*scenarios.Protocol{sim.Declare(m)})
			if err != nil {
				b.Fatal(err)
			}
			var copies float64
			for b.Loop() {
				r, err := sim.Run(b.Context(), s, m)
				if err != nil {
					b.Fatal(err)
				}
				copies += float64(r.Metrics["copies.received"])
			}
			b.ReportMetric(copies/b.Elapsed().Seconds(), "copies/s")
		})
	}
}
