package scenarios

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

const second = time.Second

func TestEveryKeyReachesItsField(t *testing.T) {
	s := mustLoad(t, everything)
	zeta, alpha := s.Groups[0], s.Groups[1]
	for i, c := range []struct{ got, want any }{
		{s.Description, "All the keys."},
		{s.Seed, uint64(10)},
		{s.End(), 90 * second},
		{s.Network, Network{
			Jitter: 2 * time.Millisecond, Loss: 1e6, LossBurst: 2.5, Transport: Cubic, Queue: 2 * second,
			Buffer: 256 << 10, Timeout: 30 * second, Redial: Range[time.Duration]{2 * second, time.Minute},
		}},
		{zeta.Regions, []RegionShare{{0, 630e6}, {1, 290e6}, {2, 80e6}}},
		{zeta.Shape, Shape{SmallWorld, 2, 100e6}},
		{zeta.Params["tick"].String(), "500ms"},
		{zeta.Keys, param.Values{}},
		{alpha.First, 100},
		{[]param.BitRate{alpha.Up, alpha.Down}, []param.BitRate{1e6, 20e6}},
		{alpha.Skew, Range[time.Duration]{-second, second}},
		{alpha.Dial, []Dial{{0, 2}, {2, All}}},
		{alpha.Params["tick"].String(), "never"},
		{fmt.Sprint(alpha.Role, alpha.Keys, alpha.Behaviour), "lightmap[subscribe:3] {delay map[by:9s every:1]}"},
		{s.Links[0].To, Target{Text: "zeta.3", Group: 0, Region: Any, Node: 3}},
		{s.Sources[0].Phases, []Phase{{10 * second, 30 * second, 200e9, 200e9}, {30 * second, 60 * second, 5e9, 0}}},
		{s.Sources[0].Items(), 4075.0},
		{[]any{s.Sources[1].Start, s.Sources[1].Stop, s.Sources[1].Size.Name}, []any{10 * second, 10 * second, "cardano"}},
		{[]any{s.Sources[2].Kind, s.Sources[2].Stop, s.Sources[2].Even}, []any{ByCount, 8 * second, true}},
		{s.Sources[3].Kind, Preload},
		{s.Events[0].From, Target{Text: "zeta in europe", Group: 0, Region: 0, Node: Any}},
		{s.Events[1].Target.Take(25), 3},
		{s.Events[4].Until(), Forever},
		{s.Events[6].Params, param.Values{"tick": param.Duration(2 * second)}},
		{s.Events[7].Settings["peers"].Int, int64(2)},
		{s.Expect[1].Selector, Selector{"latency.p99", param.UnitDuration, "zeta", Window{0, 15 * second}}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("case %d: got %+v, want %+v", i, c.got, c.want)
		}
	}
}

func TestResolvedScenarioLoadsAsItself(t *testing.T) {
	s := mustLoad(t, everything).WithSeed(math.MaxUint64)
	indented, err := json.MarshalIndent(s, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{string(indented), string(s.YAML())} {
		again := mustLoad(t, text)
		if jsonOf(again) != jsonOf(s) {
			t.Errorf("got\n%s\nwant\n%s", jsonOf(again), jsonOf(s))
		}
		if again.origin = s.origin; !reflect.DeepEqual(again, s) {
			t.Errorf("got\n%+v\nwant\n%+v", again, s)
		}
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everything)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(everything, "\n", "\r\n"), utf16, "---\n" + everything + "---\n",
		strings.NewReplacer("protocol: toy", "protocol:\u00a0TOY", "role: light", "role: Light").Replace(everything),
	} {
		if got, want := jsonOf(mustLoad(t, text)), jsonOf(mustLoad(t, everything)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestExtendsMergesMapsReplacesListsAndRemovesNulls(t *testing.T) {
	dir := folder(t,
		"base/base.yaml", small+"  old: {from: full, replay: load.csv}\n  gone: {from: full, count: 1}\nexpect: [latency.p99 < 1s, latency.p99 < 2s]\n",
		"base/load.csv", "time,size\n1,100\n",
		"top.yaml", "extends: base/base.yaml\nnodes: {extra: {}, full: {count: 30}}\nworkload: {gone: null}\nexpect: [latency.p99 < 3s]\n")
	s, err := Load(filepath.Join(dir, "top.yaml"), toy)
	if err != nil {
		t.Fatal(err)
	}
	if g := s.Groups[0]; g.Count != 30 || g.Dial[0].Peers != 4 || s.Groups[1].Name != "extra" {
		t.Errorf("groups: %+v", s.Groups)
	}
	if len(s.Sources) != 2 || len(s.Sources[1].Replay) != 1 || len(s.Expect) != 1 {
		t.Errorf("sources %+v, expectations %v", s.Sources, s.Expect)
	}
}

func TestBundledScenariosCanBeListedAndExtended(t *testing.T) {
	flood := []*Protocol{{Name: "flood", Figures: toy[0].Figures}}
	s, err := LoadBytes("mine.yaml", []byte("extends: flood/small\nseed: 5"), flood)
	if err != nil || s.Nodes() != 200 || s.Seed != 5 {
		t.Fatalf("got %+v, %v", s, err)
	}
	if !slices.Contains(Library(), Bundled{"flood/small", s.Description}) {
		t.Errorf("flood/small is not in %v", Library())
	}
	_, err = s.With(Set("nodes.peer.skew=1s"))
	wantMistakes(t, err, "flood never reads a node's wall clock")
	_, err = Load("flood/smal", flood)
	wantMistakes(t, err, `did you mean "flood/small"?`)
}

func TestAMistakeNamesTheFileThatMadeIt(t *testing.T) {
	dir := folder(t, "base.yaml", small+"drain: 5\n", "top.yaml", "extends: base.yaml\nseed: x\n", "a.yaml", "extends: b.yaml", "b.yaml", "extends: a.yaml")
	_, err := Load(filepath.Join(dir, "top.yaml"), toy)
	wantMistakes(t, err, "base.yaml:7: drain:", "top.yaml:2: seed:")
	_, err = Load(filepath.Join(dir, "a.yaml"), toy)
	wantMistakes(t, err, "b.yaml:1: extends goes round in a cycle")
}

func TestSetOverridesWithoutDisturbingTheOriginal(t *testing.T) {
	s := mustLoad(t, everything)
	before := jsonOf(s)
	changed, err := s.WithSeed(7).With(Set("nodes.zeta.count=200", "events[1].loss=9%", "events.0=null", "nodes.alpha.dial={hub: null}",
		"nodes.new={count: 2}", "nodes.new.up=1Gbps", "expect=latency.p99[new] < 1s", "description=a: b"))
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(changed.Seed, changed.Nodes(), changed.Events[0].Loss, changed.Groups[1].Dial, changed.Groups[3].Up, changed.Expect, " ", changed.Description)
	if want := "7 253 9% [{0 2}] 1Gbit/s [latency.p99[new] < 1s] a: b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if again, _ := s.With(); jsonOf(again) != before {
		t.Error("the original changed")
	}
}

func TestAStudyMayVaryWhatMakesAKeyIdle(t *testing.T) {
	s := mustLoad(t, everything, Set("network.transport=ideal"), Varying("network.transport"))
	if s.Network.Loss != 0 || s.Groups[1].Loss != 0 || s.Events[1].Loss != 0 {
		t.Errorf("loss was kept: %+v", s)
	}
	mustLoad(t, jsonOf(s))
}

func TestPathsHaveUnitsAndValues(t *testing.T) {
	s := mustLoad(t, everything)
	for path, want := range map[string]string{
		"params.tick": "duration 500ms", "nodes.zeta.params.tick": "duration 500ms", "nodes.alpha.dial.zeta": "count 2",
		"events[1].up": "bandwidth 5Mbit/s", "nodes.alpha.behaviour.delay.by": "duration 9s", "network.queue": "duration 2s",
	} {
		c, err := s.Constant(path)
		if value, _ := s.Get(path); err != nil || fmt.Sprint(c.Unit, " ", value) != want {
			t.Errorf("%s: got %s %s, %v; want %s", path, c.Unit, value, err, want)
		}
	}
	for _, path := range s.Paths() {
		if _, err := s.Constant(path); err != nil {
			t.Error(err)
		}
	}
	for path, want := range map[string]string{"nodes.zet.count": `did you mean "zeta"`, "events.9.at": "unknown key", "network": "not a single value"} {
		_, err := s.Constant(path)
		wantMistakes(t, err, want)
	}
}

func TestResultsNameFilesByHashAndNotByPath(t *testing.T) {
	dir := folder(t, "s.yaml", small+"  old: {from: full, replay: load.csv}\n", "load.csv", "1,100\n")
	s, err := Load(filepath.Join(dir, "s.yaml"), toy)
	if err != nil {
		t.Fatal(err)
	}
	if text := jsonOf(s); strings.Contains(text, dir) || !strings.Contains(text, `"workload.old.replay":"sha256:`) {
		t.Errorf("got %s", text)
	}
	mustLoad(t, string(s.YAML()))
	beside := filepath.Join(dir, "resolved.json")
	if _, err := LoadBytes(beside, []byte(jsonOf(s)), toy); err != nil {
		t.Error(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "load.csv"), []byte("2,100\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err = LoadBytes(beside, []byte(jsonOf(s)), toy)
	wantMistakes(t, err, "is not the file that this scenario was resolved with")
}

func TestExpectationsCompareInBaseUnits(t *testing.T) {
	for _, c := range []struct {
		text         string
		holds, fails float64
	}{
		{"delivery.ratio >= 99.9%", 999.0 / 1000, 0.9989},
		{"latency.p99 < 250ms", 0.249, 0.25},
		{"latency.p99 ≤ 1s", 1, math.Inf(1)},
		{"latency.p99 == never", math.Inf(1), 1e9},
		{"copies.received != 1e3", 1, 1000},
		{"copies.received>1.5", 2, 1.5},
	} {
		if e := mustLoad(t, small, Set("expect="+c.text)).Expect[0]; !e.Holds(c.holds) || e.Holds(c.fails) {
			t.Errorf("%s should hold for %v and not for %v", c.text, c.holds, c.fails)
		}
	}
}

func TestSchemaDescribesEveryProtocolsKeys(t *testing.T) {
	text, err := Schema(toy)
	if err != nil {
		t.Fatal(err)
	}
	var schema any
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	for name := range strings.SplitSeq("$defs.toy.properties.params.anyOf.properties.tick.default", ".") {
		if schema = schema.(map[string]any)[name]; name == "anyOf" {
			schema = schema.([]any)[0]
		}
	}
	if schema != "1s" {
		t.Errorf("the default of params.tick is %v", schema)
	}
}
