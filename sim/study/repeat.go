package study

import (
	"context"

	"github.com/hearsay-sim/hearsay/sim/stats"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
)

// Repetition is one scenario on several seeds.
type Repetition struct {
	Header
	Origin
	Fingerprints []string `json:"fingerprints"`
	// Metrics and Groups hold means, where a single run's result has its figures.
	Metrics        stats.Figures                        `json:"metrics"`
	Groups         map[string]stats.Figures             `json:"groups"`
	Intervals      map[string]infer.Estimate            `json:"intervals"`
	GroupIntervals map[string]map[string]infer.Estimate `json:"group_intervals"`
	Samples        Samples                              `json:"samples"`
	Checks         Checks                               `json:"checks"`
	Catalogue      Catalogue                            `json:"catalogue"`
	Warnings       []string                             `json:"warnings,omitempty"`
}

// Headlines returns the handful of metrics to look at first.
func (r *Repetition) Headlines() []Metric { return r.Catalogue.findAll(headlinesOf(r.Samples.has)) }

// Repeat runs a scenario on its own seed and those that follow it.
func (l *Lab) Repeat(ctx context.Context, s Subject, seeds int) (*Repetition, error) {
	origin, err := s.origin(seeds)
	if err != nil {
		return nil, err
	}
	t := &trial{Subject: s, seeds: origin.Seeds}
	if err := l.try(ctx, "running", []*trial{t}, nil); err != nil {
		return nil, err
	}
	r := &Repetition{
		Header: header(KindSeeds), Origin: origin, Fingerprints: t.runs.fingerprints(), Samples: t.runs.withGroups(),
		Groups: map[string]stats.Figures{}, GroupIntervals: map[string]map[string]infer.Estimate{},
		Checks: t.runs.checks(s.Scenario.Expect), Catalogue: s.catalogue(), Warnings: t.runs.warnings(),
	}
	r.Metrics, r.Intervals = t.runs.samples().summarise()
	for _, g := range s.Scenario.Groups {
		r.Groups[g.Name], r.GroupIntervals[g.Name] = t.runs.ofGroup(g.Name).summarise()
	}
	return r, nil
}

func (s Samples) summarise() (stats.Figures, map[string]infer.Estimate) {
	means, estimates := stats.Figures{}, map[string]infer.Estimate{}
	for name := range s {
		estimates[name] = s.Estimate(name)
		means[name] = estimates[name].Mean
	}
	return means, estimates
}
