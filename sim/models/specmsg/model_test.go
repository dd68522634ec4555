package specmsg_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
)

const allConsumed = "specmsg.consumed == 120"

func set(assignments ...string) []string { return assignments }

// joiner adds a collator to chain a, on top of every peer list if it misbehaves.
func joiner(behaviour string) string {
	return "  bad: {count: 1, behaviour: " + behaviour + "}\n"
}

const worstFirst = "params.peer_list=worst_first"

func TestEachTierSavesItsShareOfTheRelayChain(t *testing.T) { // M27, M28, M40
	// Inclusion takes two to three relay blocks of 600 ms, and backing one less.
	// The receiver's next slot is up to one block away.
	for tier, relayBlocks := range map[string][2]int{"inclusion": {2, 3}, "optimistic": {1, 2}, "speculative": {0, 0}} {
		story(t, "", set("params.tier="+tier), allConsumed, "delivery.ratio == 100%",
			fmt.Sprintf("specmsg.transit.p50 > %dms", 600*relayBlocks[0]), fmt.Sprintf("specmsg.transit.max < %dms", 600*relayBlocks[1]+700))
	}
	story(t, "", set("workload.main.tier=speculative"), "specmsg.transit.max < 700ms")
}

func TestACandidateSharesTheFateOfTheRootItRequires(t *testing.T) { // M28, M29
	story(t, "", set("params.tier=speculative"), "specmsg.settlement.max < 2.5s")
	story(t, "", set("params.tier=speculative", "params.candidate_timeout=30%", "drain=60s"),
		"specmsg.transit.max < 700ms", "specmsg.settlement.max > 3s", "specmsg.settlement.count == 120")
	// The sender's candidates time out for ever, so nothing that needs them is included.
	r := story(t, "", set("params.tier=speculative", "params.candidate_timeout=100%"), allConsumed)
	if _, settled := r.Metrics["specmsg.settlement.max"]; settled {
		t.Error("a block settled")
	}
}

func TestABlockWhoseRootLeftTheWindowIsResubmitted(t *testing.T) { // M27, M29
	story(t, "", nil, "specmsg.resubmissions == 0", "budget.window.peak >= 3")
	story(t, "", set("params.relay_window=2", "drain=30s"),
		"specmsg.resubmissions > 0", "budget.window.dropped > 0", "budget.window.share == 100%", "specmsg.settlement.count == 120")
}

func TestEveryForgeryIsCaughtAndCostsNoDelivery(t *testing.T) { // M32
	for what, outcome := range map[string]string{
		"payloads": "root_mismatch", "peaks": "root_mismatch", "proofs": "root_mismatch", "old_head": "root_mismatch",
		"variant": "variant_mismatch", "malformed": "malformed_response", "garbage": "decode",
	} {
		story(t, joiner("{forge: "+what+"}"), set(worstFirst), allConsumed, "specmsg.verified."+outcome+" > 30", "specmsg.peers_dropped == 0")
	}
	story(t, joiner("forge"), set(worstFirst, "params.drop_peer_on=any_failure"), allConsumed, "specmsg.peers_dropped[b] == 3")
}

func TestWithholdersAndLaggardsCostTimeButNoBlame(t *testing.T) { // M32
	strict := set(worstFirst, "params.drop_peer_on=any_failure")
	story(t, joiner("withhold"), strict, allConsumed, "specmsg.timeouts > 0", "specmsg.peers_dropped == 0")
	story(t, joiner("{withhold: true}"), strict, allConsumed, "specmsg.timeouts == 0", "specmsg.refusals > 0")
	story(t, joiner("{lag: 3s}"), strict, allConsumed, "specmsg.refused.unknown_root[bad] > 0", "specmsg.peers_dropped == 0")
}

func TestAPushSavesTheRoundTrip(t *testing.T) { // M33
	fast := set("params.tier=speculative", "network.latency=50ms", "params.header_delay=70ms", "workload.main.rate=1/s", "params.refresh_lifts=false")
	pulled := story(t, "", fast, "specmsg.pushes_used == 0")
	pushed := story(t, "", append(fast, "params.push=true"), "specmsg.pushes_used == 18", "copies.per_delivery == 1")
	if saved := pulled.Metrics["latency.mean"] - pushed.Metrics["latency.mean"]; saved < 0.099 || saved > 0.102 {
		t.Errorf("pushing saved %v s", saved)
	}
}

func TestSendsFailWhileThereIsNoCredit(t *testing.T) { // M37
	story(t, "", set("params.grant_messages=10"), "budget.credit.peak == 10", "budget.credit.dropped > 50", "delivery.ratio < 50%")
	story(t, "events: [{at: 0s, for: 1s, change: b, params: {grant_messages: 1}}]", nil, "specmsg.sends_failed > 0")
}

func TestSuspendingAndClosingFailSendsAndLoseNothingSent(t *testing.T) { // M36
	for _, event := range []string{"suspend", "close"} {
		story(t, "events: [{at: 1s, for: 2s, "+event+": b}]", nil, "specmsg.sends_failed > 20", "specmsg.sent > 60", "specmsg.unconsumed == 0")
	}
}

func TestARegisterOfAgeGetsABlockOfItsOwn(t *testing.T) { // M38
	story(t, "", set("params.register_share=25%"), "specmsg.registers == 0")
	story(t, "", set("params.register_share=25%", "params.register_age=10s"), "specmsg.registers == 1")
}

func TestLossyStreamsSkipToTheHeadUnlessReadByRange(t *testing.T) { // M39
	for _, kind := range []string{"broadcast", "private"} {
		stream := "workload.main.stream=" + kind
		story(t, "", set(stream), "specmsg.skipped > 100", "specmsg.unconsumed == 0", "delivery.missing == 0", "delivery.excused > 80%", "specmsg.registers == 0")
		story(t, "", set(stream, "params.lossy_read=range"), allConsumed, "specmsg.skipped == 0")
	}
}

func TestPreloadsAreABacklogAtTimeZero(t *testing.T) {
	story(t, "", set("workload.old={from: a, to: b, count: 50, preload: true, size: 10B, channels: 2}"), "specmsg.consumed == 170", "catchup.max < 200ms")
}

func TestChainsOutliveCrashesAndPartitions(t *testing.T) {
	story(t, "events: [{at: 1s, for: 3s, crash: b.0}, {at: 2s, for: 3s, crash: 2 of a, wipe: true}]", set("drain=20s"), allConsumed, "delivery.missing == 0")
	story(t, "events: [{at: 1s, for: 8s, partition: b}]", set("drain=60s"), allConsumed, "delivery.missing == 0", "specmsg.rounds_failed > 0")
}

func TestAnIdleDayCostsNoMessage(t *testing.T) {
	short, long := story(t, "", set("drain=20s"), allConsumed), story(t, "", set("drain=24h"), allConsumed)
	if short.Fingerprint != long.Fingerprint {
		t.Errorf("%v messages became %v", short.Metrics["traffic.messages"], long.Metrics["traffic.messages"])
	}
}

func TestResultsAreTheSameHoweverTheyAreRun(t *testing.T) {
	s, err := parse(`
  many: {count: 60, chains: 12, params: {tier: speculative, push: true, peer_order: rotate, drop_peer_on: malformed, ban_time: 1s, pages_per_round: 3}}
  forgers: {count: 6, joins: many, behaviour: {forge: {share: 50%}}}
  stallers: {count: 3, joins: many, behaviour: empty}
  laggards: {count: 3, joins: many, behaviour: {lag: 1s}}
  silent: {count: 1, behaviour: withhold}
events:
  - {at: 1s, for: 1s, partition: 10 of many}
  - {at: 0s, churn: 5 of many, uptime: 2s, downtime: 1s}
  - {at: 2s, for: 1s, suspend: 2 of many}
`, "duration=3s", "drain=3s", "network.loss=1%", "params.relay_window=3", "params.candidate_timeout=10%", "params.max_block_payloads=8",
		"workload.mesh={from: many, channels: 20, rate: 200/s, size: 0B..3KiB}",
		"workload.news={from: b, stream: broadcast, rate: 5/s, size: 20B}")
	if err != nil {
		t.Fatal(err)
	}
	traced := sim.Trace(sim.Filter{Items: []sim.ItemID{100}}, func(sim.Record) error { return nil })
	var want []byte
	for i, opts := range [][]sim.Option{{sim.Workers(1)}, {sim.Workers(2)}, {sim.Workers(7)}, {sim.Wire(), sim.Invariants()}, {sim.NarrowWindows(1)}, {traced}} {
		got, _ := json.Marshal(run(t, s, opts...))
		if want == nil {
			want = got
		}
		if !bytes.Equal(got, want) {
			t.Errorf("run %d differs from the first", i)
		}
	}
}

func TestNonsenseIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ more, set, want string }{
		{"", "nodes.a.chains=4", "need a collator each"},
		{"", "nodes.a.joins=b", "remove chains or joins"},
		{"  c: {count: 1, joins: z}", "seed=1", `no group "z"`},
		{"  c: {count: 1, joins: c}", "seed=1", "no chains to collate"},
		{"  c: {count: 1, params: {block_time: 1s}}", "seed=1", "belongs to the chain"},
		{"", "nodes.a.params.relay_window=5", "all chains share"},
		{"events: [{at: 1s, change: a, params: {tier: optimistic}}]", "seed=1", "cannot change in mid-run"},
		{"", "workload.main.size=102396B", "at most 102395 bytes"},
		{"", "workload.main.to=z", `no group "z"`},
		{"", "workload.main.to=a", "cannot send to itself"},
		{"", "workload.main.to_all=true", "remove to_all"},
		{"", "workload={main: {tier: inclusion}, more: {from: a, to: b, rate: 1/s, tier: optimistic}}", "another tier"},
	} {
		s, err := parse(c.more, c.set)
		if err == nil {
			_, err = sim.Run(t.Context(), s, specmsg.Model{})
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.more, c.set, err, c.want)
		}
	}
}
