package live_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/live"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/simtest"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// These tests must pass on a busy machine. Lateness only adds to a time, so they
// bound times from below and never from above.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const pair = `
protocol: flood
duration: 1s
drain: 5s
network: {latency: 20ms, transport: ideal}
nodes:
  a: {count: 1, dial: {b: 1}}
  b: {count: 1}
workload:
  messages: {from: a, count: 5, at: 0s, size: 100B}
`

// sideBySide runs subtests all at once, which t.Parallel would not: they mostly wait.
func sideBySide[T any](t *testing.T, cases map[string]T, test func(*testing.T, T)) {
	var all sync.WaitGroup
	for name, c := range cases {
		all.Go(func() { t.Run(name, func(t *testing.T) { test(t, c) }) })
	}
	all.Wait()
}

func runAgreeing(t *testing.T, s *scenarios.Scenario, m sim.Model) *live.Result {
	t.Helper()
	result, err := live.Run(t.Context(), s, m, live.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := result.SameDeliveries(); err != nil || result.Metrics["delivery.count"] == 0 {
		t.Errorf("%v deliveries: %v (lag %+v)", result.Metrics["delivery.count"], err, result.Lag)
	}
	return result
}

func TestScenarioKeysAreHonoured(t *testing.T) {
	t.Parallel()
	type floor struct {
		sets    []string
		metric  string
		least   float64
		warning string
	}
	sideBySide(t, map[string]floor{
		"latency":      {[]string{"network.latency=300ms"}, "latency.p50", 0.299, ""},
		"jitter":       {[]string{"network.jitter=1s", "nodes.b.count=20", "nodes.a.dial.b=all"}, "latency.max", 0.3, ""},
		"uplink":       {[]string{"nodes.a.up=8kbit/s"}, "latency.max", 0.5, ""},
		"downlink":     {[]string{"nodes.b.down=8kbit/s"}, "latency.max", 0.5, ""},
		"message time": {[]string{"params.message_time=100ms"}, "latency.max", 0.5, ""},
		"stall":        {[]string{"events=[{at: 0s, for: 1s, stall: b}]"}, "latency.p50", 0.99, "stopped reading"},
		"late start":   {[]string{"nodes.a.start=200ms", "workload.messages.at=3s", "duration=4s"}, "connections.opened", 2, ""},
		"churn":        {[]string{"events=[{at: 0s, for: 500ms, churn: b, uptime: 50ms, downtime: 50ms}]", "network.redial=100ms", "workload.messages.at=3s", "duration=4s"}, "connections.closed", 2, ""},
		"window":       {[]string{"network.transport=cubic", "workload.messages.size=100KiB"}, "latency.p50", 0.02, "congestion window"},
	}, func(t *testing.T, c floor) {
		result := runAgreeing(t, simtest.LoadYAML(t, flood.Model{}, pair, scenarios.Set(c.sets...)), flood.Model{})
		if got := float64(result.Metrics[c.metric]); got < c.least {
			t.Errorf("%s is %v, under %v", c.metric, got, c.least)
		}
		if !strings.Contains(strings.Join(result.Warnings, "\n"), c.warning) {
			t.Errorf("no warning of %q among %q", c.warning, result.Warnings)
		}
	})
}

func TestInboundSlotsHoldWhenDialsOverlap(t *testing.T) {
	t.Parallel()
	sideBySide(t, map[string]stats.Figure{"0": 0, "2": 2}, func(t *testing.T, slots stats.Figure) {
		s := simtest.LoadYAML(t, flood.Model{}, pair, scenarios.Set("nodes.a={count: 8, start: 100ms}", fmt.Sprint("nodes.b.inbound=", slots)))
		result, err := live.Run(t.Context(), s, flood.Model{}, live.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if opened := result.Groups["b"]["connections.opened"]; opened != slots {
			t.Errorf("%v streams opened", opened)
		}
	})
}

func TestRefusesWhatItCannotHonour(t *testing.T) {
	for set, want := range map[string]string{
		"network.loss=1%":                            "network.loss: a live run cannot lose packets",
		"nodes.b.loss=1%":                            "nodes.b.loss: a live run cannot lose packets",
		"links=[{from: a, to: b, loss: 1%}]":         "from node 0 to node 1 has loss",
		"nodes.a.replace_peers=true":                 "cannot replace",
		"events=[{at: 0s, partition: b}]":            `cannot stage "partition b"`,
		"events=[{at: 0s, crash: b}]":                `cannot stage "crash b"`,
		"events=[{at: 0s, degrade: b, latency: 1s}]": `cannot stage "degrade b"`,
		"expect=[traffic.up_peak < 1Mbit/s]":         "cannot measure traffic.up_peak",
		"nodes.b={count: 100000, dial: {b: 8}}":      "file descriptors",
	} {
		_, err := live.Run(t.Context(), simtest.LoadYAML(t, flood.Model{}, pair, scenarios.Set("network.transport=cubic", set)), flood.Model{}, live.Options{})
		if _, located := errors.AsType[*scenarios.Error](err); !located || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", set, err, want)
		}
	}
}

// meddling is a flood that also does something as it publishes, once the
// simulation is over.
type meddling struct {
	flood.Model
	runs *int
	do   func()
}

func (m meddling) Prepare(w *sim.World) (sim.Plan, error) {
	plan, err := m.Model.Prepare(w)
	if *m.runs++; *m.runs > 1 {
		plan = meddlingPlan{plan, m.do}
	}
	return plan, err
}

type meddlingPlan struct {
	sim.Plan
	do func()
}

func (p meddlingPlan) Agent(env sim.Env) sim.Agent { return meddlingAgent{p.Plan.Agent(env), p.do} }

type meddlingAgent struct {
	sim.Agent
	do func()
}

func (a meddlingAgent) Publish(item sim.ItemID) {
	a.do()
	a.Agent.Publish(item)
}

func runMeddling(ctx context.Context, t *testing.T, drain string, do func()) (*live.Result, error) {
	m := meddling{runs: new(int), do: do}
	return live.Run(ctx, simtest.LoadYAML(t, m, pair, scenarios.Set("drain="+drain)), m, live.Options{})
}

func TestSaysWhenItFallsBehind(t *testing.T) {
	t.Parallel()
	result, err := runMeddling(t.Context(), t, "2s", func() { time.Sleep(200 * time.Millisecond) })
	if err != nil {
		t.Fatal(err)
	}
	if !result.Lag.Behind || !strings.Contains(result.Warnings[0], "fell behind") {
		t.Errorf("lag %+v, warnings %q", result.Lag, result.Warnings)
	}
	if err := result.Within(0.1); err == nil || !strings.Contains(err.Error(), "latency.p50") {
		t.Errorf("a slow run was within 10%%: %v", err)
	}
}

func TestPanicEndsTheRun(t *testing.T) {
	_, err := runMeddling(t.Context(), t, "1h", func() { panic("oops") })
	if failure, ok := errors.AsType[*sim.Failure](err); !ok || failure.Group != "a" || !strings.Contains(err.Error(), "oops") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingEndsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := runMeddling(ctx, t, "1h", cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
