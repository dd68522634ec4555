package study

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/sim"
)

func sweep(t *testing.T, s Subject, spec SweepSpec, varied ...string) *Survey {
	t.Helper()
	spec.Axes, spec.Seeds = axesOf(s, varied...), 2
	w := must(NewSweep(s, spec))
	if _, _, err := w.Run(t.Context(), new(Lab)); err != nil {
		t.Fatal(err)
	}
	return w.Survey()
}

func TestASweepDoesOnlyWhatChangedOrWasDamaged(t *testing.T) {
	model, spec := newKnobbed(), SweepSpec{Dir: t.TempDir()}
	matrix := filepath.Join(t.TempDir(), "rtt.csv")
	step := func(what, rtt string, want int64, varied string) {
		t.Helper()
		if err := os.WriteFile(matrix, []byte(",a,b\na,10,"+rtt+"\nb,"+rtt+",10\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		got := sweep(t, subject(model, smallFlood, "network.latency={rtt_matrix: "+matrix+"}"), spec, varied)
		if ran := model.runs.Swap(0); ran != want || got.Count(Done) != 2*len(got.Points) {
			t.Errorf("%s: %d runs, want %d; %d are done", what, ran, want, got.Count(Done))
		}
	}
	step("at first", "80", 4, "params.batch=1,2")
	step("again", "80", 0, "params.batch=1,2")
	step("with another value", "80", 2, "params.batch=3,2,1")
	if err := os.Truncate(must(filepath.Glob(filepath.Join(spec.Dir, "runs", "*.json")))[0], 100); err != nil {
		t.Fatal(err)
	}
	step("with a damaged file", "80", 1, "params.batch=1,2,3")
	step("with an edited input file", "90", 6, "params.batch=1,2,3")
}

func TestAFailedRunIsShownAndNotAveragedAway(t *testing.T) {
	model, spec := newKnobbed(), SweepSpec{Dir: t.TempDir()}
	got := sweep(t, subject(model, smallFlood), spec, "params.logic=old,broken")
	broken := got.Points[1]
	if broken.Runs[0].Status != Done || broken.Runs[1].Status != Failed || broken.Estimate("latency.p50").N != 0 || got.Points[0].Estimate("latency.p50").N != 2 {
		t.Errorf("got %+v", broken.Runs)
	}
	if sweep(t, subject(model, smallFlood), spec, "params.logic=old,broken"); model.runs.Load() != 5 {
		t.Errorf("%d runs in all, want the failed one tried again", model.runs.Load())
	}
}

func TestAContradictoryCornerIsSkippedAndAMistakeRefused(t *testing.T) {
	s := subject(newKnobbed(), smallFlood)
	if got := sweep(t, s, SweepSpec{Dir: t.TempDir()}, "params.batch=1,600", "params.spare=1,600"); got.Count(Done) != 6 || got.Points[3].Count(Skipped) != 2 {
		t.Errorf("got %+v", got.Points[3].Runs)
	}
	for want, varied := range map[string][]string{
		"at params.batch=0": {"params.batch=1,0"},
		"params.bacth":      {"params.bacth=1,2"},
		"at most 100000":    {"params.batch=1..1000:+1", "params.spare=1..1000:+1"},
	} {
		if _, err := NewSweep(s, SweepSpec{Axes: axesOf(s, varied...), Seeds: 1, Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", varied, err)
		}
	}
}

func TestASweepShowsAGroupsFigureInAWindow(t *testing.T) {
	s := subject(newKnobbed(), smallFlood, "expect=['latency.p50[far, 1s..3s] < 1ms']")
	got := sweep(t, s, SweepSpec{Dir: t.TempDir(), Metrics: []string{"latency.p50[far,1s..3s]"}}, "params.batch=1")
	want := must(new(Lab).Repeat(t.Context(), s, 2)).Checks[0].Interval
	if e := got.Points[0].Estimate(got.Shown[0].Name); e != want || len(got.Points[0].Runs[0].Unmet) != 1 {
		t.Errorf("%s is %+v, want %+v", got.Shown[0].Name, e, want)
	}
}

func TestMergeShowsWhatIsMissingAndRefusesStrangers(t *testing.T) {
	s := subject(newKnobbed(), smallFlood)
	whole := sweep(t, s, SweepSpec{Dir: t.TempDir()}, "params.logic=old,new,broken")
	var dirs []string
	for i := range 3 {
		dirs = append(dirs, t.TempDir())
		if part := sweep(t, s, SweepSpec{Dir: dirs[i], Shard: Shard{i + 1, 3}}, "params.logic=old,new,broken"); part.Count(Elsewhere) != 4 {
			t.Errorf("shard %d leaves %d of 6 runs", i+1, part.Count(Elsewhere))
		}
	}
	if got := must(Merge(dirs[:2], t.TempDir())); got.Count(Missing) != 2 {
		t.Errorf("without a shard, %d are missing", got.Count(Missing))
	}
	if got := must(Merge(dirs, dirs[1])); !reflect.DeepEqual(got.Points[2].Runs, whole.Points[2].Runs) || got.Count(Done) != 5 {
		t.Errorf("got %+v", got.Points[2].Runs)
	}
	sweep(t, subject(newKnobbed(), smallFlood, "drain=3s"), SweepSpec{Dir: dirs[2], Shard: Shard{3, 3}}, "params.logic=old,new,broken")
	if _, err := Merge(dirs, t.TempDir()); err == nil || !strings.Contains(err.Error(), "not shards of one sweep") {
		t.Errorf("got %v", err)
	}
}

func TestSweepsAreComparedPointByPoint(t *testing.T) {
	before, after := t.TempDir(), t.TempDir()
	sweep(t, subject(newKnobbed(), smallFlood), SweepSpec{Dir: before}, "nodes.far.up=100kbit/s,1Gbit/s,2Gbit/s", "params.batch=1")
	sweep(t, subject(newKnobbed(), smallFlood, "workload.chat.size=1000B"), SweepSpec{Dir: after}, "params.batch=1", "nodes.far.up=1Gbit/s,100kbit/s")
	c := must(Compare(before, after, Criteria{Metrics: []string{"traffic.bytes"}}, []sim.Model{newKnobbed()}))
	if len(c.Cases) != 2 || len(c.Warnings) != 1 || len(c.Cases[0].Edits) != 1 {
		t.Fatalf("got %+v", c)
	}
	if d := c.Cases[0].Tested[0].Difference; !d.Exceeds(0.9) {
		t.Errorf("twice the size changed the bytes by %+v", d)
	}
}
