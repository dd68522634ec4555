package stats_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

const second = time.Second

var (
	metrics = &param.Metrics{}
	queue   = metrics.Budget("queue", param.UnitCount, "A queue.")
	waits   = metrics.Distribution("wait", param.UnitDuration, param.Higher, "A wait.")
	early   = stats.Window{From: 0, To: 3 * second}
	late    = stats.Window{From: 6 * second, To: 8 * second}
)

// rig is one node's probe in a run of ten seconds.
type rig struct {
	stats.Probe
	recorder *stats.Recorder
	tally    *stats.Tally
}

func newRig(interest stats.Interest, items ...stats.Item) *rig {
	r := &rig{recorder: stats.NewRecorder(stats.Config{
		Metrics: metrics, Groups: []stats.Group{{Name: "g", Nodes: 1}}, Items: items,
		Duration: 10 * second, End: 10 * second, Windows: []stats.Window{early, late},
	})}
	r.tally, r.Probe = r.recorder.NewTally(), r.recorder.Probe(0, interest)
	r.Use(r.tally)
	r.at(0).CameUp()
	return r
}

func (r *rig) at(t time.Duration) *rig {
	r.tally.SetTime(t)
	return r
}

func (r *rig) finish(superseded ...stats.ItemID) {
	r.at(10*second).Finish(func(i stats.ItemID, _ time.Duration) bool { return slices.Contains(superseded, i) }, nil)
}

func (r *rig) expect(t *testing.T, w stats.Window, want stats.Figures) {
	t.Helper()
	got := r.recorder.Figures(stats.AllGroups, w)
	for name, value := range want {
		if figure, ok := got[name]; !ok || figure != value {
			t.Errorf("%s in %v is %v (present: %v), want %v", name, w, figure, ok, value)
		}
	}
}

func TestALevelStandsUntilItIsChanged(t *testing.T) {
	r := newRig(stats.Interest{})
	r.at(1*second).Level(queue, 3, 10, 10)
	r.at(2*second).Level(queue, 5, 12, 10)
	r.at(4*second).Level(queue, 5, 4, 10)
	r.at(5*second).Level(queue, 3, 0, 10)
	r.Dropped(queue, 2)
	r.finish()
	r.expect(t, stats.WholeRun, stats.Figures{"budget.queue.peak": 12, "budget.queue.share": 1.2, "budget.queue.full_time": 4, "budget.queue.dropped": 2})
	r.expect(t, early, stats.Figures{"budget.queue.full_time": 2, "budget.queue.dropped": 0})
	r.expect(t, late, stats.Figures{"budget.queue.peak": 4, "budget.queue.share": 0.4, "budget.queue.full_time": 0})
	if got, want := r.recorder.Series().Metrics["budget.queue.peak"], []stats.Figure{0, 10, 12, 12, 12, 10, 4, 4, 4, 4}; !slices.Equal(got, want) {
		t.Errorf("the series is %v, want %v", got, want)
	}
}

func TestACrashEmptiesEveryQueue(t *testing.T) {
	r := newRig(stats.Interest{})
	r.at(1*second).Level(queue, 0, 10, 10)
	r.at(2 * second).WentDown()
	r.finish()
	r.expect(t, stats.WholeRun, stats.Figures{"budget.queue.full_time": 1})
	r.expect(t, late, stats.Figures{"budget.queue.peak": 0})
}

func TestEachPairIsDeliveredMissingExcusedOrUnwanted(t *testing.T) {
	r := newRig(stats.Interest{Subscriptions: []stats.Subscription{
		{Topic: 0, From: 0, Until: protocol.Never},
		{Topic: 1, From: 4 * second, Until: protocol.Never},
		{Topic: 2, From: 0, Until: 2 * second},
	}},
		stats.Item{Topic: 0, Preload: true},             // 0: catch-up
		stats.Item{Topic: 0, At: second},                // 1: latency, accepted twice
		stats.Item{Topic: 1, At: second},                // 2: catch-up, from the subscription
		stats.Item{Topic: 2, At: second},                // 3: excused by unsubscribing
		stats.Item{Topic: 3, At: second},                // 4: unwanted
		stats.Item{Topic: 0, At: second, Invalid: true}, // 5: unwanted
		stats.Item{Topic: 2, At: 7 * second},            // 6: published after the subscription
		stats.Item{Topic: 0, At: 7 * second},            // 7: its own
		stats.Item{Topic: 0, At: 7 * second},            // 8: superseded
		stats.Item{Topic: 1, At: 7 * second},            // 9: missing
	)
	r.StartsWith(7)
	r.at(5 * second)
	for _, item := range []stats.ItemID{0, 1, 1, 2, 3, 4, 5} {
		r.Deliver(item)
	}
	r.at(7 * second).Deliver(7)
	r.finish(8)
	r.expect(t, stats.WholeRun, stats.Figures{
		"delivery.count": 3, "delivery.missing": 1, "delivery.excused": 2.0 / 6, "delivery.last": 5,
		"latency.p50": 4, "latency.max": stats.Never(), "catchup.max": 5, "catchup.mean": 3,
	})
	r.expect(t, early, stats.Figures{"delivery.ratio": 1, "latency.max": 4})
	r.expect(t, late, stats.Figures{"delivery.ratio": 0, "latency.p50": stats.Never()})
}

func TestMeansLeaveOutTheTimeThatANodeIsDown(t *testing.T) {
	r := newRig(stats.Interest{})
	r.UsedUplink(stats.Usage{Second: second, Bytes: 1000, Rate: 16000})
	r.Worked(second)
	r.at(4 * second).WentDown()
	r.finish()
	r.expect(t, stats.WholeRun, stats.Figures{
		"traffic.up_peak": 8000, "traffic.up_mean": 2000, "traffic.up_load": 0.5, "work.load": 0.25, "work.load_mean": 0.25,
	})
}

func TestPercentilesAreWithinATenthOfAPercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples := rapid.SliceOfN(rapid.Int64Range(0, 1e12), 1, 300).Draw(t, "samples")
		r := newRig(stats.Interest{})
		for _, s := range samples {
			r.Observe(waits, s)
		}
		r.finish()
		slices.Sort(samples)
		got := r.recorder.Figures(0, stats.WholeRun)
		for name, percent := range map[string]int{"wait.p50": 50, "wait.p90": 90, "wait.p99": 99, "wait.max": 100} {
			want := float64(samples[(len(samples)*percent+99)/100-1]) / 1e9
			if math.Abs(float64(got[name])-want) > want/1000 {
				t.Fatalf("%s is %v, want %v", name, got[name], want)
			}
		}
	})
}
