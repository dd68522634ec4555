package simtest_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

// witness is a test that writes down its failures instead of failing.
type witness struct {
	testing.TB
	failures []string
}

func (w *witness) Errorf(format string, args ...any) {
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

func (w *witness) Fatal(args ...any) {
	w.failures = append(w.failures, fmt.Sprint(args...))
	runtime.Goexit()
}

func TestOnlyWhatIsBrokenFailsTheTest(t *testing.T) {
	const text = `
protocol: flood
duration: 1s
network: {latency: 50ms}
nodes:
  peer: {count: 2, shape: line}
workload:
  hello: {from: peer, count: 1, at: 0s, size: 100B}
`
	for set, want := range map[string]string{
		"expect=[latency.max < 1s]":                    "",
		"expect=[latency.max < 1s, latency.max < 1ms]": "seed 1: expected latency.max < 1ms, but it is 0.050",
		"expect=[catchup.max < 1s]":                    "it has no samples",
		"nodes.peer.cuont=3":                           "cuont",
	} {
		w, done := &witness{TB: t}, make(chan struct{})
		go func() {
			defer close(done)
			simtest.RunYAML(w, flood.Model{}, text, scenarios.Set(set))
		}()
		<-done
		if got := strings.Join(w.failures, "\n"); len(w.failures) != min(len(want), 1) || !strings.Contains(got, want) {
			t.Errorf("%s: failed with %q, want %q", set, w.failures, want)
		}
	}
}

func TestRunsABundledScenario(t *testing.T) {
	if result := simtest.Run(t, flood.Model{}, "flood/small", scenarios.Set("duration=1s")); len(result.Checks) == 0 {
		t.Error("nothing was checked")
	}
}
