package study

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

func tune(t *testing.T, lab *Lab, sets, varied []string, goals ...string) *Tuning {
	t.Helper()
	s := subject(newKnobbed(), smallFlood, sets...)
	return must(lab.Tune(t.Context(), s, TuneSpec{Axes: axesOf(s, varied...), Minimize: goals, Seeds: 5}))
}

func wantBest(t *testing.T, c Constant, unit param.Unit, want, within float64) {
	t.Helper()
	if got := must(param.Parse(unit, c.Best)).Base(); math.Abs(got/want-1) > within {
		t.Errorf("%s is %s, want %v within %v", c.Path, c.Best, want, within)
	}
}

// bowl is least where x is best.
func bowl(x, best float64) float64 { return x/best + best/x }

func TestTuneFindsAnOptimumInsideTheRangesDespiteNoise(t *testing.T) {
	lab := formula(func(k knobs, noise float64) stats.Figures {
		return stats.Figures{"latency.p99": stats.Figure(bowl(k.Period.Seconds(), 0.17) + bowl(float64(k.Batch), 140) + noise/200)}
	})
	varied := []string{"params.period=10ms..10s", "params.batch=1..1000", "params.spare=1..1000"}
	got := tune(t, lab, nil, varied, "latency.p99")
	wantBest(t, got.Constants[0], param.UnitDuration, 0.17, 0.1)
	wantBest(t, got.Constants[1], param.UnitCount, 140, 0.1)
	if spare := got.Constants[2]; spare.Remark != NoEffect || spare.Best != "5" || strings.Contains(got.YAML, "spare") {
		t.Errorf("a constant without effect became %+v, in:\n%s", spare, got.YAML)
	}
	if c := got.Confirmation; c.Changes[0].Verdict != Better || c.Seeds[0] <= slices.Max(got.Seeds) {
		t.Errorf("confirmed as %+v on %v", c.Changes[0], c.Seeds)
	}
	if !slices.ContainsFunc(got.Candidates, func(c *Candidate) bool { return c.Fate == Dropped && c.Seeds == 1 }) {
		t.Error("no candidate was dropped early")
	}
	if again := tune(t, lab, nil, varied, "latency.p99"); again.YAML != got.YAML || !reflect.DeepEqual(again.Confirmation, got.Confirmation) {
		t.Errorf("a second search gave:\n%s", again.YAML)
	}
}

func tradeOff(k knobs, noise float64) stats.Figures {
	return stats.Figures{"latency.p99": stats.Figure(k.Period.Seconds() * (1 + noise/50)), "traffic.bytes": stats.Figure(1000 / k.Period.Seconds())}
}

func TestTuneKeepsToExpectOnFreshSeedsToo(t *testing.T) {
	got := tune(t, formula(tradeOff), []string{"expect=[latency.p99 < 3s]"}, []string{"params.period=10ms..10s"}, "traffic.bytes")
	wantBest(t, got.Constants[0], param.UnitDuration, 3, 0.05)
	if !got.Confirmation.Checks.Passed() {
		t.Errorf("the winner fails %+v", got.Confirmation.Checks)
	}
}

func TestTuneFindsANarrowRegionThatMeetsExpect(t *testing.T) {
	got := tune(t, formula(tradeOff), []string{"expect=[latency.p99 < 230ms, traffic.bytes < 5000B]"}, []string{"params.period=10ms..10s"}, "latency.p99")
	wantBest(t, got.Constants[0], param.UnitDuration, 0.2, 0.05)
}

func TestTuneSaysWhenNothingMeetsExpect(t *testing.T) {
	if got := tune(t, formula(tradeOff), []string{"expect=[latency.p99 < 1ms]"}, []string{"params.period=10ms..10s"}, "traffic.bytes"); got.Winner != nil {
		t.Errorf("%s won", got.Winner.Settings)
	}
}

func TestTuneNeverWinsByDeliveringLess(t *testing.T) {
	for metric, loss := range map[string]stats.Figure{"delivery.ratio": 0.9999, "delivery.excused": 0.01, "delivery.count": 900} {
		lab := formula(func(k knobs, _ float64) stats.Figures {
			figures := stats.Figures{"traffic.bytes": stats.Figure(k.Batch)}
			if k.Batch < 6 {
				figures[metric] = loss
			}
			return figures
		})
		if got := tune(t, lab, nil, []string{"params.batch=1..100"}, "traffic.bytes"); got.Constants[0].Best != "6" {
			t.Errorf("where %s suffers below 6, the best is %s", metric, got.Constants[0].Best)
		}
	}
}

func TestTuneSkipsContradictionsAndFlagsAnEdge(t *testing.T) {
	lab := formula(func(k knobs, _ float64) stats.Figures {
		return stats.Figures{"latency.p99": stats.Figure(5000 - 2*k.Batch - k.Spare - map[string]int{"new": 300}[k.Logic])}
	})
	got := tune(t, lab, nil, []string{"params.batch=200..1000", "params.spare=200..1000", "params.logic=old,new"}, "latency.p99")
	if !slices.ContainsFunc(got.Candidates, func(c *Candidate) bool { return c.Fate == Contradictory }) {
		t.Error("no contradictory candidate was met")
	}
	if c := got.Constants; c[0].Best != "1000" || c[0].Remark != AtEdge || c[1].Remark != "" || c[2].Best != "new" {
		t.Errorf("got %+v", c)
	}
	wantBest(t, got.Constants[1], param.UnitCount, 500, 0.05)
}

func TestTuneKeepsDefaultsThatCannotBeBettered(t *testing.T) {
	lab := formula(func(k knobs, _ float64) stats.Figures {
		return stats.Figures{"latency.p99": stats.Figure(bowl(k.Period.Seconds(), 1))}
	})
	if got := tune(t, lab, nil, []string{"params.period=10ms..10s"}, "latency.p99"); got.YAML != "" || got.Constants[0].Remark != DefaultServes {
		t.Errorf("got %+v", got.Constants)
	}
}

func TestTwoGoalsGiveTheParetoFront(t *testing.T) {
	// Both goals improve up to 100 ms and worsen beyond 1 s; between those they trade off.
	lab := formula(func(k knobs, _ float64) stats.Figures {
		return stats.Figures{"latency.p99": stats.Figure(bowl(k.Period.Seconds(), 0.1)), "traffic.bytes": stats.Figure(bowl(k.Period.Seconds(), 1))}
	})
	got, front := tune(t, lab, []string{"params.period=20s"}, []string{"params.period=10ms..10s"}, "latency.p99", "traffic.bytes"), 0
	for _, c := range got.Candidates {
		if period := must(param.Parse(param.UnitDuration, c.Settings[0].Value)).Base(); c.Front {
			if front++; period < 0.09 || period > 1.1 {
				t.Errorf("%s is on the front", c.Settings)
			}
		}
	}
	if front < 6 {
		t.Errorf("the front has %d points", front)
	}
	wantBest(t, got.Constants[0], param.UnitDuration, 0.316, 0.15)
}
