//go:build unix

package main

import (
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/models/txsub"
)

// BenchmarkRun times scenarios through the Go API. Its profile guides the build.
func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name, scenario string
		model          sim.Model
		sets           []string
	}{
		{"flood", "scenarios/flood.yaml", flood.Model{}, nil},
		{"flood-tcp", "scenarios/flood-tcp.yaml", flood.Model{}, nil},
		{"statement", "statement/mainnet", statement.Model{}, nil},
		{"txsub", "txsub/mainnet", txsub.Model{}, nil},
		{"specmsg", "specmsg/network", specmsg.Model{}, []string{"duration=30s"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, err := scenarios.Load(c.scenario, []*scenarios.Protocol{sim.Declare(c.model)}, scenarios.Set(c.sets...))
			if err != nil {
				b.Fatal(err)
			}
			var messages float64
			for b.Loop() {
				r, err := sim.Run(b.Context(), s, c.model)
				if err != nil {
					b.Fatal(err)
				}
				messages += float64(r.Metrics["traffic.messages"])
			}
			b.ReportMetric(messages/b.Elapsed().Seconds(), "messages/s")
		})
	}
}
