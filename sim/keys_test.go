package sim_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	floodmodel "github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

const keysBase = `
protocol: flood
duration: 10s
drain: 20s
network: {latency: 20ms}
nodes:
  a: {count: 12, dial: {a: 2}}
  b: {count: 4, dial: {a: 1}}
workload:
  w: {from: a, rate: 2/s, size: 40KiB}
`

var keysFiles = map[string]string{
	"edges.csv": "0,1\n2,3\n4,5\n6,7\n8,9\n10,11\n",
	"rtt.csv":   ",x,y\nx,,90\ny,70,\n",
	"one.csv":   "time,size\n1,100\n",
	"two.csv":   "time,size\n2,100\n",
}

const (
	aLink     = "links=[{from: b.0, to: b.1}]"
	aCount    = "workload.w={rate: null, count: 5}"
	aCrash    = "events=[{at: 2s, for: 2s, crash: 4 of a}]"
	aLongCut  = "events=[{at: 2s, for: 5s, partition: 4 of a}]"
	aDegrade  = "events=[{at: 2s, degrade: 6 of a, latency: 1ms}]"
	aChurn    = "events=[{at: 0s, churn: a, uptime: 3s, downtime: 1s}]"
	aStall    = "events=[{at: 1s, for: 8s, stall: 2 of a}]"
	aChange   = "events=[{at: 1s, change: 6 of a, params: {message_time: 1ms}}]"
	slowLinks = "nodes.a.down=1Mbit/s"
)

// keyEffects holds, for each assignment, those that give it something to act on.
var keyEffects = map[string][]string{
	"seed=2":                                 nil,
	"duration=5s":                            nil,
	"drain=0s":                               {slowLinks},
	"params.message_time=1ms":                nil,
	"expect.0=delivery.ratio > 2%":           {"expect=[delivery.ratio > 1%]"},
	"network.transport=bbr":                  nil,
	"network.topology=DIR/edges.csv":         nil,
	"network.latency=geo":                    nil,
	"network.latency.rtt_matrix=DIR/rtt.csv": nil,
	"network.jitter=5ms":                     nil,
	"network.loss=2%":                        nil,
	"network.loss_burst=5":                   {"network.loss=2%"},
	"network.idle_restart=false":             nil,
	"network.queue=10ms":                     {slowLinks},
	"network.buffer=16KiB":                   {aStall},
	"network.timeout=2s":                     {aLongCut},
	"network.redial=never":                   {aLongCut, "network.timeout=2s"},
	"nodes.a.count=13":                       nil,
	"nodes.a.up=5Mbit/s":                     nil,
	"nodes.a.down=5Mbit/s":                   nil,
	"nodes.a.loss=2%":                        nil,
	"nodes.a.latency=5ms":                    nil,
	"nodes.a.start=0s..3s":                   nil,
	"nodes.a.inbound=1":                      nil,
	"nodes.a.replace_peers=true":             {"events=[{at: 2s, leave: 4 of a}]"},
	"nodes.a.regions=asia":                   {"network.latency=geo"},
	"nodes.a.shape=ring":                     nil,
	"nodes.a.shape.small-world.links=2":      {"nodes.a.shape=small-world"},
	"nodes.a.shape.small-world.rewire=90%":   {"nodes.a.shape={small-world: 2}"},
	"nodes.a.shape.scale-free.links=2":       {"nodes.a.shape=scale-free"},
	"nodes.a.dial.a=3":                       nil,
	"nodes.a.params.message_time=1ms":        nil,
	"links.0.from=b.2":                       {aLink},
	"links.0.to=b.2":                         {aLink},
	"links.0.latency=1ms":                    {aLink},
	"links.0.loss=5%":                        {aLink},
	"links.0.one_way=true":                   {"links=[{from: b.0, to: a}]", "nodes.a.inbound=0", "nodes.b.dial=null"},
	"workload.w.from=b":                      nil,
	"workload.w.rate=0/s..4/s":               nil,
	"workload.w.count=6":                     {aCount},
	"workload.w.replay=DIR/two.csv":          {"workload.w={rate: null, size: null, replay: DIR/one.csv}"},
	"workload.w.preload=true":                {aCount},
	"workload.w.at=1s":                       {aCount},
	"workload.w.start=1s":                    nil,
	"workload.w.stop=5s":                     nil,
	"workload.w.arrivals=even":               nil,
	"workload.w.size=1KiB":                   nil,
	"workload.w.to_all=true":                 nil,
	"workload.w.spread=100ms":                {"workload.w.to_all=true"},
	"events.0.at=3s":                         {aCrash},
	"events.0.for=3s":                        {aCrash},
	"events.0.crash=b":                       {aCrash},
	"events.0.wipe=true":                     {aChurn, "workload.w.to_all=true", "workload.w.spread=5s"},
	"events.0.partition=b":                   {aLongCut},
	"events.0.from=b":                        {aLongCut},
	"events.0.one_way=true":                  {aLongCut},
	"events.0.degrade=b":                     {aDegrade},
	"events.0.loss=5%":                       {aDegrade},
	"events.0.latency=9ms":                   {aDegrade},
	"events.0.up=5Mbit/s":                    {aDegrade},
	"events.0.down=5Mbit/s":                  {aDegrade},
	"events.0.leave=b":                       {"events=[{at: 2s, leave: 4 of a}]"},
	"events.0.churn=b":                       {aChurn},
	"events.0.uptime=6s":                     {aChurn},
	"events.0.downtime=2s":                   {aChurn},
	"events.0.stall=b":                       {aStall},
	"events.0.change=b":                      {aChange},
	"events.0.params.message_time=2ms":       {aChange},
}

// notInAFlood matches the keys that a flood cannot show: it is one protocol with
// one behaviour, and never reads its wall clock, which statement/clock-skew does.
// A description is only printed.
var notInAFlood = regexp.MustCompile(`^(description|protocol|nodes\.a\.(behaviour|skew))$`)

func TestEveryScenarioKeyChangesARun(t *testing.T) {
	dir := t.TempDir()
	for name, text := range keysFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	base := simtest.LoadYAML(t, floodmodel.Model{}, keysBase)
	with := func(s *scenarios.Scenario, assignments ...string) *scenarios.Scenario {
		for _, assignment := range assignments {
			var err error
			if s, err = s.With(scenarios.Set(strings.ReplaceAll(assignment, "DIR", dir))); err != nil {
				t.Fatal(err)
			}
		}
		return s
	}
	tried, settable := map[string]bool{}, map[string]bool{}
	for assignment, setting := range keyEffects {
		before := with(base, setting...)
		if observed(t, before) == observed(t, with(before, assignment)) {
			t.Errorf("%s changes nothing", assignment)
		}
		path, _, _ := strings.Cut(assignment, "=")
		tried[path] = true
		for _, path := range before.Paths() {
			settable[path] = true
		}
	}
	for path := range settable {
		repeats := strings.HasPrefix(path, "nodes.b.") || strings.HasPrefix(path, "nodes.a.regions.")
		if !tried[path] && !repeats && !notInAFlood.MatchString(path) {
			t.Errorf("no case shows that %s changes anything", path)
		}
	}
}

// observed is what a run found, without what merely repeats its scenario.
func observed(t *testing.T, s *scenarios.Scenario) string {
	t.Helper()
	r, err := sim.Run(t.Context(), s, floodmodel.Model{}, sim.Workers(1))
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal([]any{r.Fingerprint, r.Metrics, r.Checks})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
