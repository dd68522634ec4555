package txsub

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

// relays is a small honest network, which each story changes.
const relays = `
protocol: txsub
duration: 20s
drain: 20s
network: {latency: 10ms..60ms}
nodes:
  relay: {count: 12, dial: {relay: 4}}
params: {block_interval: never, initial_delay: 1s}
workload:
  payments: {from: relay, rate: 2/s, arrivals: even, size: 500B}
`

func load(text string, sets ...string) (*scenarios.Scenario, error) {
	return scenarios.LoadBytes("story.yaml", []byte(text), []*scenarios.Protocol{sim.Declare(Model{})}, scenarios.Set(sets...))
}

func run(t *testing.T, text string, sets []string, options ...sim.Option) *sim.Result {
	t.Helper()
	return simtest.RunScenario(t, Model{}, simtest.LoadYAML(t, Model{}, text, scenarios.Set(sets...)), options...)
}

// story runs relays with some paths set, under the invariants.
type story struct{ set, expect []string }

func tell(t *testing.T, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			run(t, relays+"expect:\n  - "+strings.Join(s.expect, "\n  - "), s.set, sim.Invariants())
		})
	}
}

// T3, T17, T39, T51.1, T51.2, T58.
func TestWorkloads(t *testing.T) {
	tell(t, map[string]story{
		"transactions travel only towards the peer that was dialled": {
			[]string{"nodes.behind={count: 1, dial: {relay: 3}}"},
			[]string{"delivery.ratio[relay] == 100%", "delivery.count[behind] == 0"},
		},
		"a duplex line carries them both ways": {
			[]string{"nodes.relay.dial=null", "nodes.relay.shape=line"},
			[]string{"delivery.ratio == 100%", "copies.per_delivery == 1", "txsub.busiest_sender.max == 100%"},
		},
		"V1 and V2 work together": {
			[]string{"nodes.old={count: 6, dial: {relay: 4}, params: {logic: v1}}", "nodes.relay.dial.old=3"},
			[]string{"delivery.ratio == 100%", "copies.per_delivery[old] > 1.5", "copies.per_delivery[relay] < 1.1"},
		},
		"chains arrive whole, parents first": {
			[]string{"workload.payments.chain=5", "workload.payments.rate=10/s"},
			[]string{"delivery.ratio == 100%", "delivery.count == 2200", "txsub.txs_rejected == 0"},
		},
		"an invalid transaction goes one hop": {
			[]string{"workload.payments.invalid=100%"},
			[]string{"delivery.count == 0", "delivery.missing == 0", "txsub.txs_rejected >= 160", "txsub.txs_accepted == 0"},
		},
		"the children of an invalid transaction are wanted by nobody": {
			[]string{"workload.payments.invalid=30%", "workload.payments.chain=4"},
			[]string{"delivery.ratio == 100%", "delivery.count < 300"},
		},
		"of rivals, each node keeps one and is excused the others": {
			[]string{"workload.payments.conflicting=50%", "workload.payments.rate=10/s", "workload.payments.chain=2"},
			[]string{"delivery.missing == 0", "delivery.excused > 20%", "txsub.txs_rejected > 0"},
		},
		"a preload is not announced to peers that hold it": {
			[]string{"workload.payments=null", "workload.old={from: relay, count: 30, preload: true, size: 500B}"},
			[]string{"txsub.tx_ids_received == 0"},
		},
		"nor is one of two, nor one that must wait for room": {
			[]string{
				"nodes.relay={count: 1}", "nodes.relay.dial=null", "nodes.pool={count: 1, role: producer}", "nodes.relay.dial.pool=1", "workload.payments=null",
				"params.block_interval=2s", "params.mempool_capacity=5000B",
				"workload.both={from: all, count: 30, preload: true, size: 500B}", "workload.one={from: relay, count: 3, preload: true, size: 500B}",
			},
			[]string{"txsub.tx_ids_received == 3", "delivery.count == 3"},
		},
		"a joiner is sent the preload after the initial delay": {
			[]string{"workload.old={from: relay, count: 30, preload: true, size: 500B}", "nodes.late={count: 1, start: 25s}", "nodes.relay.dial.late=1"},
			[]string{"delivery.count[late] == 70", "catchup.p50[late] > 1s"},
		},
	})
}

// T59, T60.
func TestBlocks(t *testing.T) {
	even := []string{"params.block_interval=5s", "params.block_arrivals=even"}
	tell(t, map[string]story{
		"blocks drain the mempools": {
			even,
			[]string{
				"txsub.blocks == 7", "txsub.included == 40", "txsub.not_included == 0", "delivery.missing == 0",
				"txsub.inclusion.mean > 2s", "txsub.inclusion.max < 5.6s", "budget.mempool.peak[relay, 25s..40s] == 0",
			},
		},
		"full blocks leave a backlog": {
			append(even, "params.block_size=2100B", "params.mempool_capacity=4200B"),
			[]string{
				"txsub.included == 28", "txsub.not_included == 12", "txsub.block_fill.p50 > 95%", "budget.block_space.share == 100%",
				"budget.mempool.share == 100%", "budget.mempool.full_time > 20s", "txsub.backlog > 0",
			},
		},
		"only producers make blocks": {
			append(even, "nodes.pool={count: 1, role: producer, dial: {relay: 1}}"), // nobody sends to it
			[]string{"txsub.blocks == 7", "txsub.included == 0"},
		},
		"a producer that is down makes none": {
			append(even, "nodes.pool={count: 1, role: producer}", "nodes.relay.dial.pool=1", "events=[{at: 7s, for: 10s, crash: pool}]"),
			[]string{"txsub.blocks == 5", "txsub.included == 40"},
		},
		"a block takes one of each set of rivals and nothing invalid": {
			append(even, "workload.payments.conflicting=100%", "workload.junk={from: relay, rate: 5/s, invalid: 100%, size: 100B}"),
			[]string{"txsub.included == 1", "txsub.not_included == 0", "delivery.missing == 0"},
		},
	})
}

// T9, T11, T35, T36, T39, T51.1, T51.6.
func TestBehaviours(t *testing.T) {
	among := func(behaviour string, expect ...string) story {
		return story{
			[]string{"nodes.bad={count: 3, dial: {relay: 6}, behaviour: " + behaviour + "}", "nodes.relay.dial.bad=1"},
			append(expect, "delivery.ratio[relay] == 100%"),
		}
	}
	const connected, cutOff = "txsub.disconnects.protocol_error == 0", "txsub.disconnects.protocol_error[relay] > 0"
	tell(t, map[string]story{
		"delay":             among("{delay: 2s}", connected, "txsub.disconnects.timeout == 0", "txsub.late_bodies > 0", "txsub.claim_delay.delay.max == 10ms"),
		"delay for ever":    among("{delay: 11s}", "txsub.disconnects.timeout[relay] > 0"),
		"omit":              among("omit", connected, "txsub.txs_omitted > 0", "txsub.score.omit.max > 2", "txsub.highest_score > 2"),
		"invalid":           among("{invalid: 5/s}", connected, "txsub.txs_rejected[relay] >= 1800", "txsub.score.invalid.max > 50", "txsub.score.honest.max[relay] == 0"),
		"misstate a little": among("{misstate: 32B}", connected),
		"misstate":          among("misstate", cutOff),
		"too many ids":      among("{violate: too-many-ids}", cutOff),
		"unrequested body":  among("{violate: unrequested-body}", cutOff),
		"wrong state":       among("{violate: wrong-state}", cutOff),
		"window":            among("{violate: window}", cutOff),
		"garbage":           among("{violate: garbage}", connected, "connections.closed > 0"), // the decoder refuses it
	})
}

// In each story one node publishes five transactions, and its only peer starts late.
func TestFullMempoolsAndCrashes(t *testing.T) {
	pair := func(sets ...string) []string {
		return append([]string{
			"nodes.relay.count=1", "nodes.relay.dial=null", "nodes.late={count: 1, start: 10s, params: {mempool_capacity: unlimited}}", "nodes.relay.dial.late=1",
			"workload.payments=null", "workload.five={from: relay, count: 5, at: 1s, size: 500B}",
		}, sets...)
	}
	const roomForThree, wipe = "params.mempool_capacity=1600B", "events=[{at: 2s, for: 1s, crash: relay, wipe: true}]"
	tell(t, map[string]story{
		"what a full mempool never takes is missing": {pair(roomForThree), []string{"delivery.count == 3", "delivery.missing == 2", "txsub.backlog == 2"}},
		"a crash keeps the mempool":                  {pair("events=[{at: 2s, for: 1s, crash: relay}]"), []string{"delivery.count == 5"}},
		"unless it wipes it":                         {pair(wipe), []string{"delivery.count == 0", "delivery.missing == 5"}},
		"clients that were waiting try again":        {pair(roomForThree, wipe), []string{"delivery.count == 2", "delivery.missing == 3"}},
	})
}

func TestConstantsChangeInMidRun(t *testing.T) {
	tell(t, map[string]story{"a lease of nothing": {
		[]string{"events=[{at: 10s, change: relay, params: {inter_tx_space: 0s}}]"},
		[]string{"delivery.ratio == 100%", "copies.duplicate[relay, 0s..10s] == 0", "copies.duplicate[relay, 10s..20s] > 20"},
	}})
}

// medley has something of everything that could depend on workers, keys or the codec.
const medley = `
protocol: txsub
duration: 15s
drain: 15s
network: {latency: 5ms..80ms, loss: 1%, jitter: 2ms}
x-peer: &peer {count: 2, dial: {relay: 4}}
nodes:
  relay: {count: 24, dial: {relay: 4, old: 1, slow: 1, omit: 1, liar: 1, rude: 1}}
  old: {count: 6, shape: ring, dial: {relay: 3}, params: {logic: v1}}
  slow: {<<: *peer, behaviour: {delay: 3s}}
  omit: {<<: *peer, behaviour: {omit: 50%}}
  junk: {<<: *peer, behaviour: invalid}
  liar: {<<: *peer, behaviour: misstate}
  rude: {<<: *peer, behaviour: {violate: {rule: unrequested-body, share: 20%}}}
params: {block_interval: 3s, block_size: 20000B, mempool_capacity: 30000B, initial_delay: 500ms, buffered_txs_min_lifetime: 400ms}
workload:
  old: {from: old, count: 5, preload: true, order: rotated, size: 200B}
  payments: {from: relay, rate: 3/s, size: cardano, chain: 3, invalid: 5%, conflicting: 10%}
  popular: {from: 5 of relay, to_all: true, spread: 2s, rate: 1/s, size: 100B..900B, conflicting: 30%}
events:
  - {at: 2s, churn: 5 of relay, uptime: 5s, downtime: 2s}
  - {at: 6s, for: 4s, partition: old}
  - {at: 8s, for: 5s, change: relay, params: {inter_tx_space: 50ms, tx_inflight_multiplicity: 1}}
expect:
  - txsub.late_bodies > 0
  - txsub.txs_omitted > 0
  - txsub.cap_raises > 0
  - txsub.disconnects.protocol_error > 0
  - budget.mempool.full_time > 0s
`

func TestResultsDependOnlyOnTheScenario(t *testing.T) {
	encode := func(options ...sim.Option) []byte {
		data, err := json.Marshal(run(t, medley, nil, options...))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	want := encode(sim.Workers(1))
	for name, option := range map[string]sim.Option{
		"2 workers": sim.Workers(2), "7 workers": sim.Workers(7), "the wire": sim.Wire(),
		"shuffled keys": sim.ShuffleKeys(3), "narrow windows": sim.NarrowWindows(1), "invariants": sim.Invariants(),
	} {
		if !bytes.Equal(encode(option), want) {
			t.Errorf("the result differs with %s", name)
		}
	}
}

// T2.
func TestScenariosThatCannotWorkAreRefused(t *testing.T) {
	for want, sets := range map[string][]string{
		"inflight_timeout must be at least": {"params.inter_tx_space=1s"},
		"takes from 21B":                    {"workload.payments.size=20B"},
		"fits in no mempool":                {"workload.payments.size=200000B"},
		"fits in no block":                  {"workload.payments.size=100000B", "params.block_interval=20s"},
		"does not fork":                     {"params.block_interval=500ms"},
		"only a preload":                    {"workload.payments.order=rotated"},
		"children before their parents":     {"workload.old={from: relay, count: 4, preload: true, size: 99B, order: rotated, chain: 2}"},
		"set block_size under":              {"nodes.relay.params.block_size=1MB"},
		"set block_interval under":          {"events=[{at: 1s, change: relay, params: {block_interval: 5s}}]"},
		"at most 10000000 invalid":          {"nodes.bad={count: 9, dial: {relay: 1}, behaviour: {invalid: 100000/s}}"},
	} {
		if _, err := load(relays, sets...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", sets, err, want)
		}
	}
}

// T59, T60.
func TestCardanoSizesHaveMainnetsQuantiles(t *testing.T) {
	const draws = 200_000
	random := rng.New(1, "sizes")
	sizes, sum := make([]param.Bytes, draws), param.Bytes(0)
	for i := range sizes {
		sizes[i] = drawCardanoSize(&random)
		sum += sizes[i]
	}
	slices.Sort(sizes)
	for percent, size := range map[int]param.Bytes{0: 54, 10: 268, 25: 402, 50: 879, 75: 1400, 90: 4500, 95: 9600, 100: 16_384} {
		if below, _ := slices.BinarySearch(sizes, size+1); max(below-percent*draws/100, percent*draws/100-below) > draws/250 {
			t.Errorf("%d of %d sizes are at most %d, want %d%%", below, draws, size, percent)
		}
	}
	// Each range adds its lower end and a third of its width.
	if mean := sum / draws; mean < 1710 || mean > 1750 {
		t.Errorf("the mean is %d bytes, want 1,731", mean)
	}
}
