package explain_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/explain"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/models/txsub"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

// worst explains a scenario's worst pair, and checks that against a plain run.
func worst(t *testing.T, m sim.Model, text string) *explain.Explanation {
	t.Helper()
	s := simtest.LoadYAML(t, m, text)
	e, err := explain.Explain(t.Context(), s, m, explain.Worst)
	if err != nil {
		t.Fatal(err)
	}
	r, err := sim.Run(t.Context(), s, m)
	if err != nil {
		t.Fatal(err)
	}
	if e.Fingerprint != r.Fingerprint {
		t.Error("explaining changed the fingerprint")
	}
	if measured := max(r.Metrics["latency.max"], r.Metrics["catchup.max"]); e.Took != measured {
		t.Errorf("the worst pair took %v s, but the run's took %v s", e.Took, measured)
	}
	var byHop []explain.Part
	for _, h := range e.Hops {
		byHop = append(byHop, h.Parts...)
	}
	for _, parts := range [][]explain.Part{byHop, e.Totals} {
		var sum float64
		for _, p := range parts {
			sum += float64(p.Time)
		}
		if !e.Took.IsNever() && math.Abs(sum-float64(e.Took)) > 1e-10 {
			t.Errorf("the parts add up to %v s, not %v s", sum, e.Took)
		}
	}
	return e
}

func blames(t *testing.T, e *explain.Explanation, stage protocol.Stage) {
	t.Helper()
	if len(e.Totals) == 0 || e.Totals[0].Stage != stage {
		t.Errorf("the largest part should be %q: %+v", stage, e)
	}
}

func names(t *testing.T, e *explain.Explanation, cause string) {
	t.Helper()
	if !e.Took.IsNever() || len(e.Losses) == 0 || slices.ContainsFunc(e.Losses, func(l explain.Loss) bool { return !strings.Contains(l.Why, cause) }) {
		t.Errorf("every loss should name %q: %+v", cause, e)
	}
}

const chain = `
protocol: flood
duration: 10s
network: {latency: 10ms, timeout: 5s}
nodes:
  a: {count: 1, dial: {b: 1}}
  b: {count: 1, dial: {c: 1}}
  c: {count: 1, dial: {d: 1}}
  d: {count: 1}
workload:
  w: {from: a, count: 1, at: 2s, size: 1KiB}
`

func TestEachStagedDelayIsNamed(t *testing.T) {
	for stage, text := range map[protocol.Stage]string{
		explain.StageFlight:     chain,
		explain.StageRecovery:   strings.Replace(chain, "1KiB", "100KiB", 1),
		explain.StageUplink:     chain + "events: [{at: 0s, degrade: b, up: 10kbit/s}]",
		explain.StageDownlink:   chain + "events: [{at: 0s, degrade: b, down: 10kbit/s}]",
		explain.StageOutage:     chain + "events: [{at: 1s, for: 3s, partition: d}]",
		explain.StageStall:      chain + "events: [{at: 1s, for: 3s, stall: c}]",
		explain.StageProcessing: chain + "params: {message_time: 1s}",
	} {
		e := worst(t, flood.Model{}, text)
		if blames(t, e, stage); len(e.Hops) != 3 || e.Hops[0].From.Group != "a" || e.Node.Group != "d" {
			t.Errorf("%s: the hops are %+v", stage, e.Hops)
		}
	}
}

func TestStagedCausesAreNamedInEachProtocol(t *testing.T) {
	names(t, worst(t, statement.Model{}, "extends: statement/outbox-overflow"), "outbox_full")
	blames(t, worst(t, statement.Model{}, "extends: statement/soak"), protocol.StageTick)
	blames(t, worst(t, statement.Model{}, strings.Replace(chain, "flood", "statement", 1)+
		"events: [{at: 1s, for: 20s, partition: d}]"), explain.StageUnconnected)
	blames(t, worst(t, txsub.Model{}, "extends: txsub/slow-body"), protocol.StageLease)
	blames(t, worst(t, txsub.Model{}, "extends: txsub/slow-pair"), "delayed by the sender")
	blames(t, worst(t, specmsg.Model{}, "extends: specmsg/tiers"), "waiting for the root to reach the receiver's tier")
	names(t, worst(t, specmsg.Model{}, "extends: specmsg/idle-backlog"), "left a backlog")
}

func TestAPartitionTwoHopsAwayIsFound(t *testing.T) {
	s := simtest.LoadYAML(t, flood.Model{}, chain+"events: [{at: 1s, partition: a}]")
	e, err := explain.Explain(t.Context(), s, flood.Model{}, explain.Question{Item: 0, Node: 3})
	if err != nil {
		t.Fatal(err)
	}
	if names(t, e, "partition a"); e.Losses[0].From.Group != "a" || e.Losses[0].To.Group != "b" {
		t.Errorf("the copy was lost between a and b: %+v", e.Losses)
	}
}

func TestAQuestionWithoutAnAnswerIsBadInput(t *testing.T) {
	for _, q := range []explain.Question{{Item: 1, Node: 1}, {Item: 0, Node: 4}, {Item: 0, Node: 0}} {
		_, err := explain.Explain(t.Context(), simtest.LoadYAML(t, flood.Model{}, chain), flood.Model{}, q)
		if located := new(scenarios.Error); !errors.As(err, &located) {
			t.Errorf("%+v: %v", q, err)
		}
	}
}

const stormy = `
protocol: flood
duration: 5s
network: {latency: 5ms..50ms, loss: 2%, timeout: 1s}
nodes: {a: {count: 100, dial: {a: 3}}}
workload: {w: {from: a, rate: 5/s, size: 20KiB}}
events: [{at: 1s, for: 2s, partition: 30% of a}, {at: 0s, churn: a, uptime: 20s, downtime: 1s}]
`

func trace(t *testing.T, text string, filter sim.Filter, opts ...sim.Option) (*sim.Result, []byte) {
	t.Helper()
	var out bytes.Buffer
	r, err := sim.Run(t.Context(), simtest.LoadYAML(t, flood.Model{}, text), flood.Model{}, append(opts, sim.Trace(filter, explain.JSONLines(&out)))...)
	if err != nil {
		t.Fatal(err)
	}
	return r, out.Bytes()
}

func TestATraceIsCompleteAndTheSameWithAnyWorkers(t *testing.T) {
	r, want := trace(t, stormy, sim.Filter{}, sim.Workers(1))
	if _, got := trace(t, stormy, sim.Filter{}, sim.Workers(7), sim.NarrowWindows(2)); !bytes.Equal(got, want) {
		t.Error("the trace changed")
	}
	if e := worst(t, flood.Model{}, stormy); e.Fingerprint != r.Fingerprint {
		t.Error("tracing changed the fingerprint")
	}
	for event, metric := range map[string]string{
		"send": "traffic.sent_messages", "receive": "traffic.messages", "lost": "traffic.lost_messages",
		"deliver": "delivery.count", "open": "connections.opened", "close": "connections.closed",
	} {
		if n := bytes.Count(want, []byte(`"event":"`+event+`"`)); n == 0 || n != int(r.Metrics[metric]) {
			t.Errorf("%d %s events, but %s is %v", n, event, metric, r.Metrics[metric])
		}
	}
}

func TestAFilterKeepsOnlyItsNodesItemsAndTime(t *testing.T) {
	two := strings.Replace(chain, "count: 1, at: 2s", "rate: 1/s, arrivals: even", 1)
	_, got := trace(t, two, sim.Filter{Nodes: []sim.NodeID{1}, Items: []sim.ItemID{2, 5}, From: 1e9, To: 4e9})
	if n := bytes.Count(got, []byte("\n")); n != 3 || bytes.Count(got, []byte(`"node":1,`)) != n || bytes.Count(got, []byte(`"item":2`)) != n {
		t.Errorf("node 1 should receive, deliver and send item 2:\n%s", got)
	}
}

func TestDivergeFindsTheFirstDifference(t *testing.T) {
	_, a := trace(t, chain, sim.Filter{})
	_, b := trace(t, chain+"events: [{at: 0s, degrade: d, latency: 1ms}]", sim.Filter{})
	d, err := explain.Diverge(bytes.NewReader(a), bytes.NewReader(b))
	if err != nil || d == nil || !strings.Contains(d.A, `"node":3,"event":"receive"`) || !strings.Contains(d.Before, `"node":2,"event":"send"`) {
		t.Errorf("got %+v, %v", d, err)
	}
	if d, err := explain.Diverge(bytes.NewReader(a), bytes.NewReader(bytes.ReplaceAll(a, []byte("\n"), []byte("\r\n\r\n")))); d != nil || err != nil {
		t.Errorf("line ends made a difference: %+v, %v", d, err)
	}
	if _, err := explain.Diverge(strings.NewReader("{\n"), strings.NewReader("{\n")); err == nil {
		t.Error("two result files passed for traces")
	}
}
