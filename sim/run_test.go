package sim_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/sim"
	floodmodel "github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

const stormy = `
duration: 20s
drain: 40s
network: {latency: 5ms..80ms, loss: 1%, jitter: 3ms, timeout: 5s}
nodes:
  core: {count: 150, dial: {core: 3}, inbound: 12, replace_peers: true, params: {message_time: 100us}}
  late: {count: 100, dial: {core: 2}, start: 0s..10s, up: 2Mbit/s}
workload:
  chat: {from: core, rate: 10/s, size: 100B..40KiB}
  old: {from: late, count: 5, preload: true, size: 1KiB}
events:
  - {at: 2s, for: 8s, partition: 30% of core}
  - {at: 3s, for: 6s, degrade: 20% of late, loss: 5%, up: 1Mbit/s}
  - {at: 4s, for: 7s, crash: 10 of core}
  - {at: 0s, churn: late, uptime: 15s, downtime: 3s}
  - {at: 6s, for: 4s, stall: 5 of core}
  - {at: 12s, leave: 5 of core}
expect:
  - connections.closed > 100
  - traffic.retransmitted_bytes > 0B
  - catchup.p50 > 0s
`

func TestNoOptionChangesAResult(t *testing.T) {
	encode := func(opts ...sim.Option) []byte {
		encoded, err := json.Marshal(runFlood(t, stormy, opts...))
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	want := encode(sim.Workers(1))
	for name, opts := range map[string][]sim.Option{
		"2 workers":        {sim.Workers(2)},
		"7 workers":        {sim.Workers(7), sim.Invariants()},
		"half the window":  {sim.NarrowWindows(1)},
		"a narrow window":  {sim.NarrowWindows(9)},
		"the wire":         {sim.Wire()},
		"shuffling of ids": {sim.ShuffleKeys(3)},
	} {
		if !bytes.Equal(encode(opts...), want) {
			t.Errorf("%s changed the result", name)
		}
	}
}

func TestTheFingerprintMovesWithWhatCanBeObserved(t *testing.T) {
	const base = "duration: 1s\nnetwork: {latency: 10ms}\nnodes: {a: {count: 3, dial: {a: 1}}}\nworkload: {w: {from: a, count: 1, size: 100B}}\n"
	want := runFlood(t, base).Fingerprint
	for _, other := range []string{strings.Replace(base, "100B", "101B", 1), strings.Replace(base, "10ms", "10001us", 1)} {
		if runFlood(t, other).Fingerprint == want {
			t.Errorf("the fingerprint stayed for\n%s", other)
		}
	}
	if runFlood(t, base+"drain: 77s\nexpect: ['latency.max[a, 0s..0.5s] < 1s']").Fingerprint != want {
		t.Error("an idle drain or an expectation moved the fingerprint")
	}
}

func TestTheBenchmarkFloodAgreesWithNS3(t *testing.T) {
	if testing.Short() {
		t.Skip("15 million receptions")
	}
	text, err := os.ReadFile("bench/scenarios/flood.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r := runFlood(t, strings.Replace(string(text), "protocol: flood\n", "", 1))
	for name, want := range map[string]float64{"latency.p50": 0.162035151, "latency.p99": 0.214288837} {
		if got := float64(r.Metrics[name]); math.Abs(got/want-1) > 0.05 {
			t.Errorf("%s is %v, and %v in ns-3", name, got, want)
		}
	}
}

// A message of 1,240 data bytes is 1,250 on the wire, so 1 ms at 10 Mbit/s.
const chain = `
duration: 10s
drain: 10s
network: {latency: 10ms, transport: ideal, timeout: 2s}
nodes:
  a: {count: 1, dial: {b: 1}, up: 10Mbit/s}
  b: {count: 1, dial: {c: 1}, up: 10Mbit/s, down: 10Mbit/s}
  c: {count: 1, down: 10Mbit/s}
workload:
  w: {from: a, rate: 1/s, arrivals: even, size: 1240B}
`

func TestFiguresMatchThoseWorkedOutByHand(t *testing.T) {
	runFlood(t, chain+`
expect:
  - items.published == 10
  - delivery.count == 20
  - delivery.ratio == 100%
  - delivery.last == 9.024s
  - latency.max[b] == 12ms
  - latency.p50[c] == 24ms
  - latency.mean == 18ms
  - delivery.count[c, 2s..5s] == 3
  - copies.per_delivery == 1
  - traffic.bytes == 25000B
  - traffic.sent_messages[a] == 10
  - traffic.up_peak == 10kbit/s
  - traffic.up_mean[a] == 10kbit/s
  - traffic.up_load == 0.1%
`)
}

func TestAMissingPairIsInfinitelyLate(t *testing.T) {
	r := runFlood(t, chain+`
events: [{at: 7.5s, partition: c}]
expect:
  - delivery.missing == 2
  - delivery.ratio == 90%
  - latency.p90 == 24ms
  - latency.p99 == never
  - latency.max[c, 0s..8s] == 24ms
  - latency.mean[c] == 24ms
`)
	if encoded, _ := json.Marshal(r.Metrics); !bytes.Contains(encoded, []byte(`"latency.max":null`)) {
		t.Errorf("never is not null in %s", encoded)
	}
}

func TestANodeThatEndsDownIsExcusedAndOneThatReturnsIsNot(t *testing.T) {
	runFlood(t, chain+"events: [{at: 4.5s, leave: c}]\nexpect: [delivery.ratio == 100%, delivery.excused == 25%]")
	runFlood(t, chain+`
events: [{at: 4.5s, for: 1s, crash: c}]
expect:
  - delivery.excused == 0%
  - catchup.p50[c] == never
  - latency.max[c, 0s..5s] == 24ms
`)
}

func TestRecoveryRunsFromAnEventsEndToTheLastDeliveryDue(t *testing.T) {
	r := runFlood(t, chain+"events: [{at: 1.5s, for: 1.5s, stall: b}]")
	if got := r.Events[0].Time; got < 0.012 || got > 0.05 {
		t.Errorf("after a stall: %v s", got)
	}
	if r = runFlood(t, chain+"events: [{at: 1.5s, for: 5s, partition: c}]"); !r.Events[0].Time.IsNever() {
		t.Errorf("a flood recovered from a partition in %v s", r.Events[0].Time)
	}
}

func TestAnExpectationOnNoSamplesFails(t *testing.T) {
	m := floodmodel.Model{}
	r, err := sim.Run(t.Context(), simtest.LoadYAML(t, m, "protocol: flood\n"+chain+"expect: [catchup.p99 < 1h]"), m)
	if _, present := r.Metrics["catchup.p99"]; err != nil || present || r.Passed() || !r.Checks[0].Absent {
		t.Errorf("got %+v, %v", r.Checks, err)
	}
}

func TestInboundSlotsLimitConnectionsAndReplacementFindsOthers(t *testing.T) {
	const crowd = "duration: 60s\nnetwork: {latency: 10ms}\nnodes:\n  hub: {count: 4, inbound: 10}\n  leaf: {count: 40, dial: {hub: 1}"
	full := runFlood(t, crowd+"}").Groups["hub"]["connections.opened"]
	replaced := runFlood(t, crowd+", replace_peers: true}").Groups["hub"]["connections.opened"]
	if full >= 40 || replaced != 40 {
		t.Errorf("%v leaves found a slot, and %v when they could try other hubs", full, replaced)
	}
}

func TestRatesRampAndStep(t *testing.T) {
	runFlood(t, `
duration: 10s
nodes: {a: {count: 2, dial: {a: all}}}
workload: {w: {from: a, rate: 0/s..200/s, arrivals: even, size: 1B}}
expect:
  - items.published == 1000
  - items.published[a, 0s..5s] == 250
`)
}

func TestARunThatCannotFitIsRefusedAndOneThatOutgrowsItsLimitStops(t *testing.T) {
	m := floodmodel.Model{}
	for text, advice := range map[string]string{
		"nodes: {a: {count: 1000000, dial: {a: 8}}}":                                                        "reduce the groups' counts",
		"nodes: {a: {count: 300, dial: {a: 100}}}\nworkload: {w: {from: a, count: 3000, at: 0s, size: 1B}}": "outgrew 64 MiB",
	} {
		_, err := sim.Run(t.Context(), simtest.LoadYAML(t, m, "protocol: flood\nduration: 1s\n"+text), m, sim.MaxMemory(64<<20))
		if !errors.Is(err, sim.ErrMemory) || !strings.Contains(err.Error(), advice) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestEndlessChurnHasNoRecovery(t *testing.T) {
	if r := runFlood(t, chain+"events: [{at: 0s, churn: c, uptime: 5s, downtime: 1s}]"); len(r.Events) > 0 {
		t.Errorf("got %+v", r.Events)
	}
}

func TestNothingRecoversFromAnEventThatOutlastsTheRun(t *testing.T) {
	if r := runFlood(t, chain+"events: [{at: 5s, for: 1h, crash: c}]"); !r.Events[0].Time.IsNever() {
		t.Errorf("got %+v", r.Events)
	}
}

func TestProcessingMessagesIsWork(t *testing.T) {
	runFlood(t, chain+"params: {message_time: 100ms}\nexpect: ['work.load[b] == 10%', 'work.load[a] == 0%']")
}
