package statement_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
)

func load(text string, overrides ...string) (*scenarios.Scenario, error) {
	protocols := []*scenarios.Protocol{sim.Declare(statement.Model{})}
	return scenarios.LoadBytes("test.yaml", []byte("protocol: statement\n"+text), protocols, scenarios.Set(overrides...))
}

// run plays a scenario, and fails the test if an expectation does not hold.
func run(t *testing.T, text string, overrides []string, options ...sim.Option) *sim.Result {
	t.Helper()
	s, err := load(text, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	r, err := sim.Run(t.Context(), s, statement.Model{}, options...)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range r.Checks {
		if !c.Passed {
			t.Errorf("%s: got %v", c.Expect, c.Value)
		}
	}
	return r
}

// everything has loss, joiners, light clients, both versions, evictions, faults and
// attackers. Its expectations show that each of them came into play.
const everything = `
duration: 12s
drain: 15s
network: {latency: 10ms..80ms, jitter: 2ms, loss: 2%}
params: {max_statement_notification_size: 4KiB, sync_recovery_readd_delay: 3s, enforce_limits_period: 3s, false_positive_rate: 50%}
nodes:
  full: {count: 6, dial: {full: 2}, skew: 0s..1s}
  old: {count: 1, dial: {full: 2}, params: {protocol_version: 1, allowance_count: 8}}
  joiner: {count: 1, dial: {full: 2}, start: 4s, subscribe: 2, params: {validation_workers: 2}}
  light: {count: 6, role: light, subscribe: 2, resubscribe: 5s, dial: {full: 2}, start: 0s..5s}
  oldlight: {count: 1, role: light, subscribe: 1, dial: {old: 1}}
  forger: {count: 1, behaviour: {forge: {rate: 3/s, distinct: 5}}, dial: {full: 1}}
  flooder: {count: 1, behaviour: {flood: {rate: 2/s, distinct: 5}}, dial: {full: 1}}
  vandal: {count: 1, behaviour: {garbage: 3/s}, dial: {full: 1, old: 1, light: 1}}
workload:
  history: {from: full, count: 10, preload: true, size: 0B..2KiB, topics: 5}
  chat: {from: full, rate: 3/s, size: 100B, topics: 5, topic_skew: 1, accounts: 2, lifetime: 6s}
  status: {from: light, rate: 2/s, size: 10B, topics: 0, channels: 2}
events:
  - {at: 3s, for: 2s, major_sync: full.0}
  - {at: 4s, for: 2s, crash: full.1}
  - {at: 5s, for: 2s, crash: full.2, wipe: true}
  - {at: 6s, for: 2s, store_fault: full.3}
  - {at: 7s, for: 3s, change: full, params: {propagate_timeout: 300ms}}
expect:
  - delivery.count[joiner] > 0
  - delivery.count[light] > 0
  - copies.unwanted[oldlight] > 0
  - statement.filters_activated > 12
  - statement.major_sync_recoveries == 1
  - statement.bad_messages > 0
  - statement.store.validations_invalid > 0
  - statement.store.internal_errors > 0
  - statement.store.statements_evicted > 0
  - statement.store.statements_expired > 0
`

func TestTheResultDependsOnNothingButTheScenario(t *testing.T) {
	encode := func(options ...sim.Option) string {
		text, err := json.Marshal(run(t, everything, nil, options...))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	want := encode(sim.Workers(1))
	for name, options := range map[string][]sim.Option{
		"two workers":    {sim.Workers(2)},
		"seven workers":  {sim.Workers(7)},
		"wire":           {sim.Wire(), sim.Invariants()},
		"shuffled keys":  {sim.ShuffleKeys(1), sim.Invariants()},
		"narrow windows": {sim.NarrowWindows(1)},
	} {
		if encode(options...) != want {
			t.Errorf("%s changed the result", name)
		}
	}
}

// siege is four honest nodes, one of which has a misbehaving peer.
const siege = `
duration: 20s
drain: 5s
network: {latency: 5ms}
nodes:
  full: {count: 4, dial: {full: all}}
  bad: {count: 1, dial: {full: 1}}
workload:
  history: {from: full, count: 100, preload: true, size: 100B}
  chat: {from: full, rate: 5/s, arrivals: even, size: 100B}
expect:
  - delivery.ratio == 100%
  - statement.honest_bans == 0
`

func TestEachBehaviourDoesItsHarm(t *testing.T) {
	for behaviour, expectations := range map[string][]string{
		"stall":  {"traffic.messages[bad] == 0"},
		"silent": {"statement.store.submitted_statements[bad] == 200", "statement.misbehaviour.bytes == 0"},
		"{flood: {rate: 75000/s, distinct: 100}}": {
			"statement.flooding_detected == 1", "statement.misbehaviour.bans == 1",
			"statement.misbehaviour.time_to_ban.max > 9s", "statement.misbehaviour.time_to_ban.max < 11s", // 250,000 / (75,000 - 50,000)
		},
		"{forge: 100/s}":   {"statement.store.validations_invalid == 2000", "statement.misbehaviour.bans == 0"},
		"{forge: 20000/s}": {"statement.misbehaviour.bans == 1", "statement.misbehaviour.time_to_ban.max > 19s"},
		"{replay: 100/s}":  {"statement.misbehaviour.statements >= 1950", "statement.misbehaviour.bans == 0"},
		"{garbage: 100/s}": {"statement.bad_messages == 2000", "statement.misbehaviour.bytes == 130000B"},
		"affinity_spam":    {"statement.filters_activated >= 20", "statement.initial_sync_statements_sent > 2900"},
	} {
		t.Run(behaviour, func(t *testing.T) {
			text := strings.Replace(siege, "bad: {", "bad: {up: 1Gbit/s, behaviour: "+behaviour+", ", 1)
			run(t, text+"  - "+strings.Join(expectations, "\n  - "), nil, sim.Invariants())
		})
	}
}

func TestASilentNodeCutsOffThoseBehindIt(t *testing.T) {
	run(t, `
duration: 2s
nodes:
  source: {count: 1}
  middle: {count: 1, behaviour: silent, dial: {source: 1}}
  behind: {count: 1, dial: {middle: 1}}
workload:
  chat: {from: source, count: 5, at: 1s, size: 1B}
expect: ["delivery.missing[behind] == 5"]
`, nil)
}

func TestWhatWasReplacedOrHadExpiredIsExcused(t *testing.T) {
	run(t, `
duration: 10s
nodes:
  full: {count: 1}
  joiner: {count: 1, start: 20s, dial: {full: 1}}
workload:
  brief: {from: full, count: 20, at: 1s, size: 1B, lifetime: 5s}
  status: {from: full, count: 200, at: 2s, size: 1B, channels: 3, accounts: 2}
expect: [delivery.count == 6, delivery.missing == 0]
`, nil, sim.Invariants())
}

func TestAStreamOpenAtTheStartCarriesOnlyThePreloadsThatItsPeerLacks(t *testing.T) {
	run(t, `
duration: 1s
nodes:
  full: {count: 2, dial: {full: all}}
workload:
  own: {from: full.0, count: 3, preload: true, size: 1B}
  common: {from: full, count: 50, preload: true, size: 1B}
  other: {from: full.1, count: 4, preload: true, size: 1B}
expect: [copies.received == 7, delivery.count == 7]
`, nil, sim.Invariants())
}

const audience = `
duration: 10s
network: {latency: 5ms}
nodes:
  full: {count: 1}
  light: {count: 40, role: light, subscribe: 20, dial: {full: 1}}
workload:
  chat: {from: full, rate: 100/s, size: 1B, topics: 400}
expect: [delivery.ratio == 100%]
`

func TestSubscriptionKeysHaveTheirEffect(t *testing.T) {
	figure := func(name string, overrides ...string) float64 {
		return float64(run(t, audience, overrides, sim.Invariants()).Metrics[name])
	}
	deliveries := figure("delivery.count")
	if deliveries < 1700 || deliveries > 2300 {
		t.Errorf("40 clients that each want a twentieth of 1,000 statements had %v", deliveries)
	}
	if got := figure("delivery.count", "workload.chat.topic_skew=1.5", "nodes.light.subscribe_skew=1.5"); got < 10*deliveries {
		t.Errorf("with the same topics popular on both sides, there were only %v deliveries", got)
	}
	if got := figure("delivery.count", "nodes.light.resubscribe=4s"); got < 1.4*deliveries {
		t.Errorf("with changing topics, there were only %v deliveries", got)
	}
	if tight, loose := figure("copies.unwanted"), figure("copies.unwanted", "params.false_positive_rate=30%"); tight == 0 || loose < 10*tight {
		t.Errorf("false positives went from %v at 1%% to %v at 30%%", tight, loose)
	}
}

func TestWhatCannotWorkIsRefusedWithItsPlace(t *testing.T) {
	for change, want := range map[string]string{
		"nodes.light.subscribe=401":                                          "nodes.light.subscribe",
		"nodes.full.resubscribe=1s":                                          "set subscribe",
		"nodes.full.subscribe_skew=1":                                        "set subscribe",
		"workload.chat.size=65MiB":                                           "at most 64MiB",
		"workload.h={from: light, count: 1, preload: true, size: 1B}":        "no store",
		"workload.h={from: full, count: 1, at: 0s, size: 1B, topic_skew: 1}": "fewer than two",
		"events=[{at: 1s, major_sync: light}]":                               "only to full nodes",
		"events=[{at: 1s, change: full, params: {protocol_version: 1}}]":     "mid-run",
		"params.max_send_in_flight_bytes=1MiB":                               "initial_sync_reserved_bytes",
	} {
		if _, err := load(audience, change); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", change, err, want)
		}
	}
}

func TestG65_ALostPeerIsDialledAgainAfterFiveSeconds(t *testing.T) {
	run(t, `
duration: 20s
network: {latency: 1ms, timeout: 1s}
nodes:
  holder: {count: 1}
  dialler: {count: 1, dial: {holder: 1}}
workload:
  news: {from: holder, count: 1, at: 4s, size: 10B}
events:
  - {at: 1s, for: 2s, partition: holder}
expect:
  - delivery.last >= 7s
  - delivery.last < 7.1s
`, nil)
}

// The field case's ban is shorter than 69 s only by what its sender earns meanwhile.
func TestG27_G64_ValidationsThatFinishDuringABanShortenIt(t *testing.T) {
	const text = `
duration: 80s
network: {latency: 100us}
params: {statements_per_second: 100, validation_time: 10ms, max_statement_notification_size: 12KiB}
nodes:
  holder: {count: 1}
  joiner: {count: 1, start: 1s, dial: {holder: 1}}
workload:
  history: {from: holder, count: 1000, preload: true, size: 0B}
`
	run(t, text+`expect: ["statement.ban_duration.max > 68s", "statement.ban_duration.max <= 69s"]`, []string{"params.reward_good_statement=0"})
	run(t, text+`expect: ["statement.ban_duration.max < 62s"]`, []string{"params.reward_good_statement=200000"})
}
