package scenarios

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

type toyConfig struct {
	Tick    time.Duration `param:"tick" default:"1s" range:"1ms..never" doc:"Period."`
	Reserve param.Bytes   `param:"reserve" default:"1MiB" doc:"Part of the budget."`
	Budget  param.Bytes   `param:"budget" default:"16MiB" doc:"Bytes in flight."`
}

func (c toyConfig) Validate() error {
	if c.Reserve > c.Budget {
		return param.Conflict("reserve is above budget", "reserve", "budget")
	}
	return nil
}

func count(name, initial string) *param.Set {
	return param.NewSet(param.NewConstant(name, param.UnitCount, initial, "", "A count."))
}

// toy uses every part of a declaration.
var toy = []*Protocol{{
	Name: "toy", ReadsWallClock: true, Params: param.Declare[toyConfig](), Roles: []string{"full", "light"},
	Behaviours: []Variant{{Name: "stall"}, {Name: "delay", Settings: param.Join(
		param.NewSet(param.NewConstant("by", param.UnitDuration, "1s", "", "")), count("every", "1"))}},
	Events:    []Variant{{Name: "resync", Settings: count("peers", "2")}},
	GroupKeys: count("subscribe", ""), SourceKeys: count("topics", "1"), Sizes: []string{"cardano"},
	Figures: []param.Metric{
		{Name: "delivery.ratio", Unit: param.UnitRatio}, {Name: "latency.p99", Unit: param.UnitDuration}, {Name: "copies.received", Unit: param.UnitCount},
	},
	Check: func(s *Scenario) error {
		if s.GroupIndex("banned") != Any {
			return s.Errorf("nodes.banned.role", "the model refuses this")
		}
		return nil
	},
}}

const small = `protocol: toy
duration: 60s
nodes:
  full: {count: 20, dial: {full: 4}}
workload:
  chat: {from: full, rate: 2/s}
`

// everything uses nearly every key.
const everything = `description: >
  All the
  keys.
x-home: &home {up: 5Mbps, down: 2.5MB/s, loss: 1%, latency: 5ms..20ms}
protocol: toy
seed: 010
duration: 1m
network: {jitter: 2ms, loss: 0.1%, loss_burst: 2.5, idle_restart: no, redial: 2s..1m}
params: {tick: 500ms}
nodes:
  zeta:
    count: 1e2
    regions: {Europe: 63%, North America: 29%, asia: 8%}
    shape: {small_world: {links: 2}}
    dial: {zeta: 8}
  alpha:
    <<: *home
    up: 1Mbit/s
    count: 50
    role: light
    subscribe: 3
    start: 0s..30s
    skew: -1s..1s
    inbound: 0
    replace_peers: true
    behaviour: {delay: 9s}
    params: {tick: never}
    dial: {zeta: 2, hub: all}
  hub: {regions: asia, behaviour: stall}
links:
  - {from: hub, to: zeta.3, latency: 10ms, one_way: true}
workload:
  chat: {from: zeta, rate: {30s: 5/s..0/s, 10s: 200/s}, size: 100B..1KiB, topics: 1000}
  burst: {from: 3 of zeta, count: 5000, at: 10s, size: cardano, to_all: true, spread: 100ms}
  steady: {from: hub, count: 10, stop: 8s, arrivals: even}
  history: {from: zeta, count: 20000, preload: true}
events:
  - {at: 20s, for: 15s, partition: asia, from: zeta in europe, one_way: true}
  - {at: 30s, for: 10s, degrade: 10% of zeta, loss: 5%, up: 5Mbit/s}
  - {at: 40s, for: 15s, crash: 3 of zeta, wipe: true}
  - {at: 0s, churn: alpha, uptime: 5m, downtime: 30s}
  - {at: 45s, stall: zeta.0}
  - {at: 50s, leave: hub}
  - {at: 5s, change: all, params: {tick: 2s}}
  - {at: 5s, for: 1s, resync: 1 of zeta}
expect:
  - delivery.ratio[zeta] >= 99.9%
  - latency.p99[zeta, 0s..15s] < 4s
`

func load(text string, opts ...Option) (*Scenario, error) {
	return LoadBytes("test.yaml", []byte(text), toy, opts...)
}

func mustLoad(t *testing.T, text string, opts ...Option) *Scenario {
	t.Helper()
	s, err := load(text, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// folder writes files, given as names and texts in turn, and returns where.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(files[i+1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// wantMistakes checks that err lists exactly as many mistakes as there are texts,
// and that each holds its text.
func wantMistakes(t *testing.T, err error, texts ...string) {
	t.Helper()
	mistakes := leaves(err)
	if len(mistakes) != len(texts) {
		t.Errorf("got %d mistakes, want %q:\n%v", len(mistakes), texts, err)
		return
	}
	for i, mistake := range mistakes {
		if _, located := errors.AsType[*Error](mistake); !located || !strings.Contains(mistake.Error(), texts[i]) {
			t.Errorf("got %q, want an *Error with %q", mistake, texts[i])
		}
	}
}

func jsonOf(s *Scenario) string {
	text, _ := s.MarshalJSON()
	return string(text)
}
