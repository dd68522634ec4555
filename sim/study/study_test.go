package study

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/stats"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

const smallFlood = `
protocol: flood
duration: 4s
drain: 2s
network: {latency: 10ms..60ms, transport: ideal}
nodes:
  near: {count: 8, dial: {near: 2}}
  far: {count: 4, dial: {near: 1}}
workload:
  chat: {from: near, rate: 10/s, size: 500B}
expect:
  - delivery.ratio >= 99%
`

// knobs are the constants of [knobbed], which do nothing but what a test makes of them.
type knobs struct {
	Period time.Duration `param:"period" default:"1s" range:"1ms..1h" doc:"A time."`
	Batch  int           `param:"batch" default:"10" range:"1..1000" doc:"A count."`
	Spare  int           `param:"spare" default:"5" range:"1..1000" doc:"Another count."`
	Logic  string        `param:"logic" default:"old" choices:"old,new,broken" doc:"A choice."`
}

func (k knobs) Validate() error {
	if k.Batch > 500 && k.Spare > 500 {
		return param.Conflict("batch and spare cannot both be large", "batch", "spare")
	}
	return nil
}

// knobbed is the flood with constants. It counts its runs, and its broken logic fails on even seeds.
type knobbed struct {
	flood.Model
	runs *atomic.Int64
}

var knobParams = param.Declare[knobs]()

func (m knobbed) Protocol() scenarios.Protocol {
	p := m.Model.Protocol()
	p.Params = knobParams
	return p
}

func (m knobbed) Prepare(w *sim.World) (sim.Plan, error) {
	m.runs.Add(1)
	if param.Bind[knobs](w.Scenario.Params).Logic == "broken" && w.Scenario.Seed%2 == 0 {
		return nil, errors.New("=broken")
	}
	return m.Model.Prepare(w)
}

func newKnobbed() knobbed { return knobbed{runs: new(atomic.Int64)} }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func subject(m sim.Model, text string, sets ...string) Subject {
	protocols := []*scenarios.Protocol{sim.Declare(m)}
	return Subject{Scenario: must(scenarios.LoadBytes("test.yaml", []byte(text), protocols, scenarios.Set(sets...))), Model: m}
}

func axesOf(s Subject, specs ...string) []space.Axis { return must(s.Axes(specs)) }

// formula returns a lab whose runs give the figures of a function, so that the
// answer of a search is known. Noise is from -1 to 1, and is another in each run.
func formula(f func(k knobs, noise float64) stats.Figures) *Lab {
	return &Lab{simulate: func(s *scenarios.Scenario) *sim.Result {
		k := param.Bind[knobs](s.Params)
		random := rng.New(s.Seed, fmt.Sprint(k.Period, k.Batch, k.Logic))
		r := &sim.Result{Seed: s.Seed, Metrics: stats.Figures{"delivery.ratio": 1, "delivery.count": 1000}}
		maps.Copy(r.Metrics, f(k, float64(random.Intn(2001)-1000)/1000))
		for _, e := range s.Expect {
			r.Checks = append(r.Checks, sim.Check{Expect: e.Text, Value: r.Metrics[e.Metric], Passed: e.Holds(float64(r.Metrics[e.Metric]))})
		}
		return r
	}}
}

func TestRepeatGivesTheFiguresOfSingleRunsOnAnyNumberOfWorkers(t *testing.T) {
	s := subject(flood.Model{}, smallFlood, "seed=7")
	one, many := must((&Lab{Workers: 1}).Repeat(t.Context(), s, 4)), must((&Lab{Workers: 3}).Repeat(t.Context(), s, 4))
	if !reflect.DeepEqual(one, many) {
		t.Error("the number of workers changed the result")
	}
	third := must(sim.Run(t.Context(), s.Scenario.WithSeed(9), s.Model))
	if one.Fingerprints[2] != third.Fingerprint || float64(one.Samples["latency.p50[far]"][2]) != float64(third.Groups["far"]["latency.p50"]) {
		t.Errorf("seed 9 gave %s alone, and the seeds gave %v", third.Fingerprint, one.Fingerprints)
	}
	if e := one.Intervals["latency.p50"]; e.N != 4 || e.Low >= e.Mean || e.Mean >= e.High || e.Mean != one.Metrics["latency.p50"] {
		t.Errorf("latency.p50 is %+v", e)
	}
}

func TestAFailedRunNamesItsSeed(t *testing.T) {
	_, err := new(Lab).Repeat(t.Context(), subject(newKnobbed(), smallFlood, "params.logic=broken"), 3)
	if failed, ok := errors.AsType[*RunError](err); !ok || failed.Seed != 2 {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptStopsAStudy(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	model := newKnobbed()
	lab := Lab{Workers: 1, Progress: func(_ string, done, _ int) {
		if done == 2 {
			interrupt()
		}
	}}
	if _, err := lab.Repeat(ctx, subject(model, smallFlood), 100); !errors.Is(err, context.Canceled) || model.runs.Load() > 10 {
		t.Errorf("got %v after %d runs", err, model.runs.Load())
	}
}

func TestRunsThatFitTheCoresFitTheMemory(t *testing.T) {
	const cores, memory = 16, 48 << 30
	for least, want := range map[param.Bytes]int{1 << 20: 1, 3 << 29: 2, 7 << 30: 8, 20 << 30: 16, 99 << 30: 16} {
		if got := coresFor(cores, 100, least, memory); got != want {
			t.Errorf("a run of %s gets %d cores, want %d", least, got, want)
		}
	}
	if got := coresFor(cores, 4, 1<<20, memory); got != 4 {
		t.Errorf("each of four runs gets %d of 16 cores", got)
	}
}
