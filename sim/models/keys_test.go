package models_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/models/txsub"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

// keyCases shows what a protocol's own keys do. Group b is the one that is changed.
type keyCases struct {
	model sim.Model
	base  string
	// effects holds, for each assignment, those that give it something to act on.
	effects map[string][]string
	// settings holds another value for each setting of a behaviour.
	settings map[string]string
}

var ownKeys = []keyCases{{
	model: statement.Model{},
	base: `
protocol: statement
duration: 4s
drain: 4s
network: {latency: 20ms}
nodes:
  a: {count: 6, dial: {a: 2}}
  b: {count: 2, dial: {a: 2}}
workload:
  w: {from: a, rate: 20/s, size: 200B, topics: 10}
`,
	effects: map[string][]string{
		"nodes.b.role=light":       nil,
		"nodes.b.skew=1h":          {"workload.w.lifetime=1min"},
		"nodes.b.subscribe=2":      nil,
		"nodes.b.subscribe_skew=3": {"nodes.b.subscribe=2"},
		"nodes.b.resubscribe=1s":   {"nodes.b.subscribe=2"},
		"workload.w.topics=3":      {"nodes.b.subscribe=2"},
		"workload.w.topic_skew=3":  {"nodes.b.subscribe=2"},
		"workload.w.lifetime=1s":   nil,
		"workload.w.accounts=50":   {"workload.w.channels=1"},
		"workload.w.channels=1":    nil,
	},
	settings: map[string]string{
		"flood.rate": "10/s", "flood.size": "1KiB", "flood.distinct": "5",
		"forge.rate": "10/s", "forge.size": "1KiB", "forge.distinct": "5",
		"replay.rate": "10/s", "replay.distinct": "2",
		"garbage.rate": "10/s", "garbage.size": "1KiB", "affinity_spam.rate": "1/s",
	},
}, {
	model: txsub.Model{},
	base: `
protocol: txsub
duration: 30s
drain: 20s
network: {latency: 20ms}
params: {block_interval: 5s}
nodes:
  a: {count: 6, dial: {a: 2, b: 1}}
  b: {count: 2, dial: {a: 2}}
workload:
  w: {from: b, rate: 2/s, size: 300B}
`,
	effects: map[string][]string{
		"nodes.b.role=producer":      nil,
		"workload.w.chain=3":         nil,
		"workload.w.invalid=30%":     nil,
		"workload.w.conflicting=30%": nil,
		"workload.w.order=rotated":   {"workload.w={rate: null, count: 30, preload: true, size: 300B..4KiB}"},
	},
	settings: map[string]string{
		"delay.by": "2s", "omit.share": "50%", "invalid.rate": "3/s", "invalid.size": "1KiB",
		"misstate.by": "1B", "violate.rule": "garbage", "violate.share": "20%",
	},
}, {
	model: specmsg.Model{},
	base: `
protocol: specmsg
duration: 10s
drain: 20s
network: {latency: 20ms}
params: {block_time: 1s, relay_block_time: 1s, peer_list: worst_first}
nodes:
  a: {count: 6, chains: 2}
  c: {count: 6, chains: 2}
  b: {count: 2}
workload:
  w: {from: a, rate: 10/s, size: 200B}
  back: {from: c, to: a, rate: 10/s, size: 200B}
`,
	effects: map[string][]string{
		"nodes.b.chains=1":            nil,
		"nodes.b.joins=c":             nil,
		"workload.w.channels=4":       nil,
		"workload.w.to=a":             nil,
		"workload.w.stream=broadcast": nil,
		"workload.w.tier=speculative": {"params.tier=inclusion"},
	},
	settings: map[string]string{"forge.what": "garbage", "forge.share": "30%", "withhold.refuse": "true", "lag.by": "10ms"},
}}

func TestEachOfAProtocolsOwnKeysChangesARun(t *testing.T) {
	for _, c := range ownKeys {
		p := sim.Declare(c.model)
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			var tried []string
			for assignment, setting := range c.effects {
				c.mustChange(t, assignment, setting...)
				path, _, _ := strings.Cut(assignment, "=")
				tried = append(tried, path)
			}
			for prefix, keys := range map[string]*param.Set{"nodes.b.": p.GroupKeys, "workload.w.": p.SourceKeys} {
				for _, key := range keys.Constants() {
					if !slices.Contains(tried, prefix+key.Name) {
						t.Errorf("no case shows that %s changes anything", prefix+key.Name)
					}
				}
			}
			for _, b := range p.Behaviours {
				plain := "nodes.b.behaviour=" + b.Name
				c.mustChange(t, plain)
				for _, key := range b.Settings.Constants() {
					c.mustChange(t, "nodes.b.behaviour={"+b.Name+": {"+key.Name+": "+c.settings[b.Name+"."+key.Name]+"}}", plain)
				}
			}
			for _, e := range p.Events {
				c.mustChange(t, "events=[{at: 1s, for: 3s, "+e.Name+": a}]")
			}
		})
	}
}

func (c keyCases) mustChange(t *testing.T, assignment string, setting ...string) {
	t.Helper()
	if c.observed(t, setting...) == c.observed(t, append(setting, assignment)...) {
		t.Errorf("%s changes nothing", assignment)
	}
}

// observed is the fingerprint, since the figures would also differ by who counts
// as honest.
func (c keyCases) observed(t *testing.T, assignments ...string) string {
	t.Helper()
	r, err := sim.Run(t.Context(), simtest.LoadYAML(t, c.model, c.base, scenarios.Set(assignments...)), c.model, sim.Workers(1))
	if err != nil {
		t.Fatal(err)
	}
	return r.Fingerprint
}
