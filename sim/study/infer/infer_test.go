package infer

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/hearsay-sim/hearsay/sim/rng"
)

var never = Sample(math.Inf(1))

// Student's sleep data (1908): t = 4.0621, p = 0.002833, interval 0.7001 to 2.4599.
func TestPairedTestAgreesWithStudentsOwnExample(t *testing.T) {
	d := Paired(
		[]Sample{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2},
		[]Sample{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4})
	if d.P != 0.002833 || Round(float64(d.Low), 4) != 0.7001 || Round(float64(d.High), 5) != 2.4599 {
		t.Errorf("got %+v", d)
	}
}

func TestDifferencesWithoutVarianceCompareDirectly(t *testing.T) {
	if d := Paired([]Sample{1, 2, 3}, []Sample{2, 3, 4}); d.P != 0 || d.Mean != 1 || d.Varies() {
		t.Errorf("a constant shift gave %+v", d)
	}
	if d := Paired([]Sample{0.1, never, Absent()}, []Sample{0.1, never, 5}); d.P != 1 || d.N != 1 {
		t.Errorf("no shift gave %+v", d)
	}
}

func TestNeverIsNotAveragedAway(t *testing.T) {
	e := Summarise([]Sample{1, 2, never, Absent()})
	if !e.Mean.IsNever() || e.HasInterval() || e.N != 3 || e.Never != 1 || e.Absent != 1 {
		t.Errorf("got %+v", e)
	}
}

func TestIntervalsCoverTheTrueMean95TimesIn100(t *testing.T) {
	random, covered := rng.New(1, "coverage"), 0
	const trials = 2000
	for range trials {
		samples := make([]Sample, 5)
		for i := range samples {
			for range 6 {
				samples[i] += Sample(random.Intn(2001) - 1000)
			}
		}
		if e := Summarise(samples); e.Low <= 0 && 0 <= e.High {
			covered++
		}
	}
	if share := float64(covered) / trials; share < 0.935 || share > 0.965 {
		t.Errorf("covered %.3f", share)
	}
}

func TestHolmStepsDownAndSkipsDirectComparisons(t *testing.T) {
	varies := Estimate{Low: -1, High: 1}
	family := []*Difference{{varies, 0, 0.01}, {varies, 0, 0.04}, {varies, 0, 0.03}, {varies, 0, 0.005}, {P: 1}}
	Holm(family)
	for i, want := range []float64{0.03, 0.06, 0.06, 0.02, 1} {
		if family[i].P != want {
			t.Errorf("test %d: p = %v, want %v", i, family[i].P, want)
		}
	}
}

func TestSamplesSurviveJSON(t *testing.T) {
	want := []Sample{0.25, never, Absent()}
	data, err := json.Marshal(want)
	if err != nil || string(data) != `[0.25,null,"absent"]` {
		t.Fatalf("got %s, %v", data, err)
	}
	var got []Sample
	if err := json.Unmarshal(data, &got); err != nil || !slices.EqualFunc(got, want, Sample.Equal) {
		t.Errorf("got %v, %v", got, err)
	}
}
