package study

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/stats"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// Level is one value, run for one duration on every seed.
type Level struct {
	Value     stats.Figure              `json:"value"`
	Text      string                    `json:"text"`
	Duration  stats.Figure              `json:"duration"`
	Holds     bool                      `json:"holds"`
	Checks    Checks                    `json:"checks"`
	Backlogs  []Backlog                 `json:"backlogs,omitempty"`
	Resources []Resource                `json:"resources"`
	Metrics   map[string]infer.Estimate `json:"metrics"`

	// cost counts the messages and copies of one run.
	cost float64
}

// expectOnly, as a stretch, judges a value by the expectations and not by backlogs.
const expectOnly = 0

type levelKey struct {
	value   param.Value
	stretch int
}

// holds judges a value on the scenario as written and then, if need be, stretched.
func (c *capacitySearch) holds(ctx context.Context, t float64, stretch int) (bool, error) {
	if err := c.measure(ctx, 1, t); err != nil {
		return false, err
	}
	if met := c.level(t, 1).Checks.Passed(); !met || stretch == expectOnly {
		return met, nil
	}
	err := c.measure(ctx, stretch, t)
	return err == nil && c.level(t, stretch).Holds, err
}

func (c *capacitySearch) level(t float64, stretch int) *Level {
	return c.levels[levelKey{c.span.At(t), stretch}]
}

func (c *capacitySearch) variant(t float64, stretch int) (Subject, error) {
	point := space.Point{c.spec.Axis.At(t)}
	if stretch > 1 {
		longer := min(c.subject.Scenario.Duration, param.Unlimited/(2*MaxLonger)) * time.Duration(stretch)
		point = append(point, space.Setting{Path: "duration", Value: param.Duration(longer).String()})
	}
	s, err := c.subject.at(point)
	if err != nil {
		return s, fmt.Errorf("at %s: %w", point, err)
	}
	return s, nil
}

// measure runs the values at the given places, unless it has before.
func (c *capacitySearch) measure(ctx context.Context, stretch int, places ...float64) error {
	var trials []*trial
	var values []param.Value
	for _, t := range places {
		if c.level(t, stretch) != nil || slices.Contains(values, c.span.At(t)) {
			continue
		}
		s, err := c.variant(t, stretch)
		if err != nil {
			return err
		}
		trials, values = append(trials, &trial{Subject: s, seeds: c.Seeds, keepSeries: true}), append(values, c.span.At(t))
	}
	stage := "scanning the range"
	if len(trials) == 1 {
		stage = "trying " + trials[0].point.String()
	}
	if err := c.lab.try(ctx, stage, trials, nil); err != nil {
		return err
	}
	for _, t := range trials {
		c.queues.learn(t.runs)
	}
	for i, t := range trials {
		c.levels[levelKey{values[i], stretch}] = c.assess(t, values[i], stretch)
		c.Warnings = appendNew(c.Warnings, t.runs.warnings()...)
	}
	return nil
}

func (c *capacitySearch) assess(t *trial, value param.Value, stretch int) *Level {
	l := &Level{Value: figure(value), Text: value.String(), Duration: figure(param.Duration(t.Scenario.Duration)), Metrics: map[string]infer.Estimate{}}
	for i, check := range t.runs.checks(t.Scenario.Expect) {
		if stretch == 1 || !isTotal(t.Scenario.Expect[i]) {
			l.Checks = append(l.Checks, check)
		}
	}
	samples := t.runs.samples()
	for _, name := range headlinesOf(samples.has) {
		l.Metrics[name] = samples.Estimate(name)
	}
	l.cost = float64(samples.Estimate("traffic.messages").Mean + samples.Estimate("copies.received").Mean)
	h := history{t.runs, t.Scenario.Duration, t.catalogue()}
	// A short run is mostly warming up, which looks like growth.
	if stretch > 1 || c.spec.Longer == 1 && hasSteadyLoad(t.Scenario) {
		l.Backlogs = h.backlogs(c.queues)
	}
	l.Resources, l.Holds = h.resources(l.Backlogs), l.Checks.Passed() && len(l.Backlogs) == 0
	return l
}

// isTotal says whether an expectation bounds something that grows with the length
// of a run, and so means nothing on a stretched one.
func isTotal(e scenarios.Expectation) bool {
	adds := (e.Unit == param.UnitCount || e.Unit == param.UnitBytes) && !strings.HasSuffix(e.Metric, ".peak")
	adds = adds || e.Metric == "delivery.last" || strings.HasSuffix(e.Metric, ".full_time")
	return adds && e.Value != 0 && e.Window.IsWhole()
}
