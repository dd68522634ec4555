package specmsg_test

import "testing"

func benchmark(b *testing.B, name string, sets ...string) {
	s := bundled(b, name, sets...)
	for b.Loop() {
		run(b, s)
	}
	b.ReportMetric(float64(b.N)*s.End().Seconds()/b.Elapsed().Seconds(), "x-real-time")
}

func BenchmarkNetwork(b *testing.B) { benchmark(b, "network") }

func BenchmarkIdleDay(b *testing.B) {
	benchmark(b, "network", "duration=1s", "drain=24h")
}
