package study

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/sim/stats"
)

func check(t *testing.T, lab *Lab, spec GateSpec, s Subject) *Comparison {
	t.Helper()
	spec.Tolerance = DefaultTolerance
	return must(lab.Check(t.Context(), []Subject{s}, spec))
}

func TestTheGatesVerdicts(t *testing.T) {
	type change = func(f stats.Figures, noise float64)
	lab := func(edit change) *Lab {
		return formula(func(_ knobs, noise float64) stats.Figures {
			f := stats.Figures{"latency.p99": stats.Figure(2 + noise), "delivery.excused": 0, "traffic.bytes": 1000, "traffic.messages": 10}
			edit(f, noise)
			return f
		})
	}
	dir, s := t.TempDir(), subject(newKnobbed(), smallFlood)
	check(t, lab(func(stats.Figures, float64) {}), GateSpec{Dir: dir, Update: true}, s)
	for name, c := range map[string]struct {
		edit    change
		metric  string
		verdict Verdict
		passes  bool
	}{
		"slower":            {func(f stats.Figures, _ float64) { f["latency.p99"] *= 1.05 }, "latency.p99", Worse, false},
		"slightly slower":   {func(f stats.Figures, _ float64) { f["latency.p99"] *= 1.02 }, "latency.p99", Tolerated, true},
		"faster":            {func(f stats.Figures, _ float64) { f["latency.p99"] *= 0.5 }, "latency.p99", Better, true},
		"noisy":             {func(f stats.Figures, noise float64) { f["latency.p99"] = stats.Figure(2.1 - noise) }, "latency.p99", Unproven, true},
		"no variance":       {func(f stats.Figures, _ float64) { f["traffic.bytes"] = 1031 }, "traffic.bytes", Worse, false},
		"up from zero":      {func(f stats.Figures, _ float64) { f["delivery.excused"] = 0.001 }, "delivery.excused", Worse, false},
		"expect breaks":     {func(f stats.Figures, _ float64) { f["delivery.ratio"] = 0.98 }, "delivery.ratio", Tolerated, false},
		"untested is worse": {func(f stats.Figures, _ float64) { f["traffic.messages"] = 20 }, "traffic.messages", Worse, true},
		"never on some seeds": {func(f stats.Figures, noise float64) {
			if noise > 0.5 {
				f["latency.p99"] = stats.Never()
			}
		}, "latency.p99", Worse, false},
	} {
		got := check(t, lab(c.edit), GateSpec{Dir: dir}, s)
		changes := slices.Concat(got.Cases[0].Tested, got.Cases[0].Moved)
		if i := slices.IndexFunc(changes, func(each *Change) bool { return each.Name == c.metric }); i < 0 || changes[i].Verdict != c.verdict || got.Passed != c.passes {
			t.Errorf("%s: passed is %v, with %+v", name, got.Passed, changes[max(i, 0)])
		}
	}
	if got := check(t, lab(func(f stats.Figures, _ float64) { delete(f, "latency.p99") }), GateSpec{Dir: dir}, s); got.Passed {
		t.Error("a missing metric passed")
	}
}

func TestBaselinesAreRecordedComparedAndMissed(t *testing.T) {
	t.Chdir(t.TempDir())
	lab, s, spec := new(Lab), subject(newKnobbed(), smallFlood), GateSpec{Dir: "base"}
	if got := check(t, lab, spec, s); got.Passed || len(got.Cases[0].Checks) != 1 {
		t.Errorf("without a baseline: %+v", got.Cases[0])
	}
	check(t, lab, GateSpec{Dir: "base", Update: true, Seeds: 4}, s)
	recorded := must(os.ReadFile(filepath.Join("base", "test.json")))
	if !bytes.Contains(recorded, []byte("\n    \"delivery.ratio\": [1,1,1,1],\n")) {
		t.Errorf("the baseline is:\n%s", recorded)
	}
	if got := check(t, lab, spec, s); !got.Passed || !got.Cases[0].Identical || len(got.Cases[0].Seeds) != 4 {
		t.Errorf("unchanged: %+v", got.Cases[0])
	}
	got := check(t, lab, spec, subject(newKnobbed(), smallFlood, "network.latency=20ms..120ms"))
	if want := []Edit{{"network.latency", "10ms..60ms", "20ms..120ms"}}; got.Passed || !slices.Equal(got.Cases[0].Edits, want) {
		t.Errorf("edited: %+v", got.Cases[0])
	}
	if got := check(t, lab, GateSpec{Dir: "base", Metrics: []string{"latency.p50[far]"}}, s); got.Passed {
		t.Error("a metric that the baseline lacks passed")
	}
	if err := os.WriteFile(filepath.Join("base", "gone.json"), bytes.Replace(recorded, []byte("test.yaml"), []byte("gone.yaml"), 1), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := check(t, lab, spec, s); got.Passed || got.Cases[1].Name != "gone.yaml" {
		t.Errorf("with a baseline whose scenario is gone: %+v", got)
	}
}

func TestABaselineThatCannotBeReadIsRefusedAndAStrangerKept(t *testing.T) {
	for content, want := range map[string]string{
		`{"format": 2, "kind": "baseline"}`:                                         "format 2",
		`{"format": 1, "kind": "baseline", "seeds": [1, 2], "metrics": {"a": [1]}}`: "damaged",
		`{"name": "something else"}`:                                                "not be written over",
	} {
		spec := GateSpec{Dir: t.TempDir(), Update: !strings.Contains(content, "baseline")}
		if err := os.WriteFile(filepath.Join(spec.Dir, "test.json"), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := new(Lab).Check(t.Context(), []Subject{subject(newKnobbed(), smallFlood)}, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
