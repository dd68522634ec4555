package study

import (
	"fmt"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/models/txsub"
)

const gossip = `
protocol: statement
duration: 10s
drain: 8s
network: {latency: 10ms..80ms}
nodes:
  full: {count: 24, dial: {full: 3}}
workload:
  chat: {from: full, rate: 20/s, size: 512B}
expect:
  - delivery.ratio >= 100%
`

// Each of the hundred trials has a baseline of its own, and no seed is used twice
// but by the slower tick, which shares its baseline's as a real check would.
func TestTheGateRaisesFewFalseAlarmsAndCatchesASlowerTick(t *testing.T) {
	if testing.Short() {
		t.Skip("3,000 runs")
	}
	lab, alarms, catches := new(Lab), 0, 0
	for trial := range 100 {
		spec := GateSpec{Dir: t.TempDir()}
		own, other := fmt.Sprint("seed=", 20*trial+1), fmt.Sprint("seed=", 20*trial+11)
		check(t, lab, GateSpec{Dir: spec.Dir, Update: true}, subject(statement.Model{}, gossip, own))
		if !check(t, lab, spec, subject(statement.Model{}, gossip, other)).Passed {
			alarms++
		}
		if len(check(t, lab, spec, subject(statement.Model{}, gossip, own, "params.propagate_timeout=1.1s")).Cases[0].Regressions()) > 0 {
			catches++
		}
	}
	if t.Logf("%d false alarms and %d catches in 100", alarms, catches); alarms > 5 || catches < 95 {
		t.Fail()
	}
}

// At 5 ms a statement, one worker validates 200 a second.
func TestCapacityFindsAValidatorsLimit(t *testing.T) {
	s := subject(statement.Model{}, gossip, "nodes.full={count: 1, dial: {slow: 1, full: null}}", "nodes.slow={count: 1, params: {validation_time: 5ms}}")
	wantLimit(t, capacity(t, new(Lab), s, "workload.chat.rate=20/s..2000/s"), 200, 0.05, "validation")
}

// A longer tick sends fewer messages. Over one link of 100 ms, the unluckiest statement
// waits a whole tick and then flies, so 700 ms allow a tick of 600 ms.
func TestTuneFindsTheLongestTickThatIsFastEnough(t *testing.T) {
	s := subject(statement.Model{}, gossip, "nodes.full={count: 2, dial: {full: all}}", "network={latency: 100ms, transport: ideal}",
		"duration=30s", "workload.chat={rate: 97/s, arrivals: even}", "expect=[latency.max <= 700ms]")
	got := must(new(Lab).Tune(t.Context(), s, TuneSpec{Axes: axesOf(s, "params.propagate_timeout=50ms..5s"), Minimize: []string{"traffic.messages"}, Seeds: 3}))
	t.Log(got.YAML)
	wantBest(t, got.Constants[0], param.UnitDuration, 0.6, 0.05)
}

// A block of 88 KiB every 20 s holds about 2.6 transactions a second. Blocks come at
// random, and the mempool is large enough to hide any overload from the expectation.
func TestCapacityFindsCardanosBlockSpace(t *testing.T) {
	if testing.Short() {
		t.Skip("hours of virtual time")
	}
	s := subject(txsub.Model{}, `
protocol: txsub
duration: 300s
network: {latency: 20ms, transport: ideal}
nodes:
  relay: {count: 1, dial: {pool: 1}}
  pool: {count: 1, role: producer}
params: {mempool_capacity: unlimited}
workload:
  payments: {from: relay, rate: 1/s, size: cardano}
expect:
  - delivery.ratio >= 99%
`)
	wantLimit(t, capacity(t, new(Lab), s, "workload.payments.rate=1/s..6/s"), 2.6, 0.15, "block space")
}
