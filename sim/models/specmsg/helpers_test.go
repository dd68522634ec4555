package specmsg_test

import (
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
)

var declared = []*scenarios.Protocol{sim.Declare(specmsg.Model{})}

func bundled(t testing.TB, name string, sets ...string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Load("specmsg/"+name, declared, scenarios.Set(sets...))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t testing.TB, s *scenarios.Scenario, opts ...sim.Option) *sim.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, specmsg.Model{}, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// pair is two chains of three collators with one channel, at a tenth of the real
// timing. Tests add to it by overrides, and by text at its end.
const pair = `
protocol: specmsg
duration: 6s
drain: 8s
network: {latency: 10ms..30ms}
workload:
  main: {from: a, to: b, rate: 20/s, arrivals: even, size: 100B}
params: {block_time: 600ms, relay_block_time: 600ms, block_delay: 10ms, header_delay: 20ms, relay_delay: 20ms, request_timeout: 1s}
nodes:
  a: {count: 3, chains: 1}
  b: {count: 3, chains: 1}
`

func parse(more string, sets ...string) (*scenarios.Scenario, error) {
	return scenarios.LoadBytes("test.yaml", []byte(pair+more), declared, scenarios.Set(sets...))
}

// story runs a variant of pair, and checks some expectations of it.
func story(t *testing.T, more string, sets []string, expect ...string) *sim.Result {
	t.Helper()
	s, err := parse(more+"\nexpect: [\""+strings.Join(expect, `", "`)+"\"]\n", sets...)
	if err != nil {
		t.Fatal(err)
	}
	r := run(t, s, sim.Invariants())
	for _, c := range r.Checks {
		if !c.Passed {
			t.Errorf("%s %v: expected %s, got %v", more, sets, c.Expect, c.Value)
		}
	}
	return r
}
