package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// MaxCandidates is the most candidates that one tuning may try.
const MaxCandidates = 5000

// confirmationsMax is how many finalists get a chance on fresh seeds.
const confirmationsMax = 8

// TuneSpec describes the search for the best constants.
type TuneSpec struct {
	Axes []space.Axis
	// These name one or two figures between them.
	Minimize, Maximize []string
	Seeds              int
	// Candidates bounds how many are tried. Zero chooses by the number of axes.
	Candidates int
}

// Tuning is the best choice of some constants. Their defaults are the values that
// the scenario gives them.
type Tuning struct {
	Header
	Origin
	Goals []Goal `json:"goals"`
	// Winner is nil if no candidate is eligible. With two goals, it is the point of
	// the front that is nearest the best of both.
	Winner    *Candidate `json:"winner"`
	Constants []Constant `json:"constants"`
	// YAML sets the winning values in a scenario.
	YAML         string        `json:"yaml,omitempty"`
	Confirmation *Confirmation `json:"confirmation,omitempty"`
	Candidates   []*Candidate  `json:"candidates"`
	Warnings     []string      `json:"warnings,omitempty"`
}

// Remark is what a reader should know about a tuned value.
type Remark string

// The remarks.
const (
	NoEffect      Remark = "no effect"
	DefaultServes Remark = "default is as good"
	AtEdge        Remark = "edge of range"
)

// Constant is what a tuning made of one path.
type Constant struct {
	Path    string `json:"path"`
	Range   string `json:"range"`
	Log     bool   `json:"log,omitempty"`
	Default string `json:"default"`
	Best    string `json:"best,omitempty"`
	Remark  Remark `json:"remark,omitempty"`
}

// Confirmation sets the winner against the defaults on seeds that the search never
// saw, because the best of many candidates owes some of its lead to luck.
type Confirmation struct {
	Seeds []uint64 `json:"seeds"`
	// Changes has the goals, then the usual metrics.
	Changes []*Change `json:"changes"`
	Checks  Checks    `json:"checks"`
	// DefaultsPass says whether the defaults meet the expectations themselves.
	DefaultsPass bool `json:"defaults_pass"`
}

// Tune searches for the values that best meet the goals while every expectation
// holds and no less is delivered.
func (l *Lab) Tune(ctx context.Context, s Subject, spec TuneSpec) (*Tuning, error) {
	origin, err := s.origin(spec.Seeds)
	if err = cmp.Or(err, spec.validate()); err != nil {
		return nil, err
	}
	s, goals, err := spec.goals(s)
	if err != nil {
		return nil, err
	}
	race := &search{
		lab: l, subject: s, axes: spec.Axes, goals: goals, seeds: origin.Seeds,
		random: rng.New(origin.Seeds[0], "tune"), known: map[string]*Candidate{},
	}
	if err := race.checkAxes(); err != nil {
		return nil, err
	}
	defaults := &trial{Subject: s, seeds: origin.Seeds}
	if err := l.try(ctx, "the defaults", []*trial{defaults}, nil); err != nil {
		return nil, err
	}
	race.defaults = defaults.runs
	if err := race.explore(ctx, cmp.Or(spec.Candidates, 40*len(spec.Axes))); err != nil {
		return nil, err
	}
	t := &Tuning{Header: header(KindTuning), Origin: origin, Goals: goals, Constants: race.constants(), Warnings: defaults.runs.warnings()}
	if err := race.crown(ctx, t); err != nil {
		return nil, err
	}
	t.Candidates = race.candidates
	for _, c := range paretoFront(t.Candidates) {
		c.Front = true
	}
	return t, nil
}

func (spec TuneSpec) validate() error {
	switch goals := len(spec.Minimize) + len(spec.Maximize); {
	case len(spec.Axes) == 0:
		return refuse("name what to tune with --vary PATH=LOW..HIGH")
	case goals == 0:
		return refuse("name a goal with --minimize METRIC or --maximize METRIC")
	case goals > 2:
		return refuse("tune takes one or two goals; put bounds on the others in expect")
	case spec.Candidates < 0 || spec.Candidates == 1 || spec.Candidates > MaxCandidates:
		return refuse("--candidates %d: give a number from 2 to %d", spec.Candidates, MaxCandidates)
	}
	return nil
}

func (spec TuneSpec) goals(s Subject) (Subject, []Goal, error) {
	texts := slices.Concat(spec.Minimize, spec.Maximize)
	s, names, err := s.watching(texts)
	if err != nil {
		return s, nil, err
	}
	if len(names) < len(texts) {
		return s, nil, refuse("%s is named as a goal twice", names[0])
	}
	goals := make([]Goal, len(names))
	for i, m := range s.catalogue().findAll(names) {
		goals[i] = Goal{m, i >= len(spec.Minimize)}
	}
	return s, goals, nil
}

// checkAxes refuses a search in which nothing tried is a valid scenario, as when a
// path is misspelt.
func (s *search) checkAxes() (err error) {
	for _, place := range s.spread(8 * len(s.axes)) {
		if _, err = s.subject.at(s.pointAt(place)); err == nil {
			break
		}
	}
	return err
}

func (s *search) constants() []Constant {
	all := make([]Constant, len(s.axes))
	for i, axis := range s.axes {
		all[i] = Constant{Path: axis.Path, Range: axis.String(), Log: axis.Range != nil && axis.Range.IsLog()}
		all[i].Default, _ = s.subject.Scenario.Get(axis.Path)
	}
	return all
}

// crown takes the best finalist that, with its needless changes undone, is still
// eligible on fresh seeds.
func (s *search) crown(ctx context.Context, t *Tuning) error {
	fresh := &trial{Subject: s.subject, seeds: seedsFrom(s.seeds[len(s.seeds)-1]+1, max(10, len(s.seeds)))}
	for attempt := range confirmationsMax {
		front := paretoFront(s.candidates)
		if len(front) == 0 {
			return nil
		}
		constants := s.constants()
		winner, err := s.simplify(ctx, front[0], constants)
		if err != nil {
			return err
		}
		confirmation, again, err := s.confirm(ctx, winner, fresh)
		if err != nil {
			return err
		}
		if again.IsEligible() {
			t.Winner, t.Constants, t.Confirmation = winner, constants, confirmation
			t.YAML, err = winner.Settings.YAML()
			return err
		}
		if attempt == 0 {
			t.Warnings = append(t.Warnings, fmt.Sprintf("The search's leader, %s, was set aside on fresh seeds (%s: %s).",
				cmp.Or(winner.Settings.String(), "the defaults"), again.Fate, again.Reason))
		}
		s.disqualify(again, radiusMin*float64(int(1)<<attempt-1), front[0], winner)
	}
	return nil
}

// disqualify drops a leader that failed on fresh seeds, as found and as simplified,
// and the finalists near it, which stand about as close to the limit.
func (s *search) disqualify(again *Candidate, near float64, leaders ...*Candidate) {
	for _, c := range leaders {
		c.Fate, c.Reason = again.Fate, again.Reason+", on fresh seeds"
	}
	for _, c := range s.candidates {
		if c.Fate == Finalist && len(c.Settings) > 0 && slices.EqualFunc(c.place, leaders[0].place, func(a, b float64) bool { return max(a-b, b-a) < near }) {
			c.Fate, c.Reason = Dropped, "too close to a candidate that failed on fresh seeds"
		}
	}
}

// simplify returns each constant to its default where that costs nothing.
func (s *search) simplify(ctx context.Context, winner *Candidate, constants []Constant) (*Candidate, error) {
	for i, axis := range s.axes {
		c, rest := &constants[i], winner.Settings.Without(axis.Path)
		plain, same, err := s.matches(ctx, winner, rest)
		if err != nil {
			return nil, err
		}
		if c.Best = winner.Settings.Value(axis.Path); !same {
			if axis.Range != nil && min(winner.place[i], 1-winner.place[i]) < 0.02 {
				c.Remark = AtEdge
			}
			continue
		}
		winner, c.Best, c.Remark = plain, c.Default, NoEffect
		for _, t := range neighbours(axis, 0.5, 1) {
			if _, same, err = s.matches(ctx, winner, append(slices.Clip(rest), axis.At(t))); err != nil {
				return nil, err
			}
			if !same {
				c.Remark = DefaultServes
			}
		}
	}
	if !slices.Contains(s.candidates, winner) {
		s.candidates = append(s.candidates, winner)
	}
	return winner, nil
}

// matches runs some settings, and says whether they do as well as the winner: to
// a thousandth, or within chance and 2%.
func (s *search) matches(ctx context.Context, winner *Candidate, settings space.Point) (*Candidate, bool, error) {
	c, _ := s.propose(settings, winner.place)
	if err := s.extend(ctx, "testing each constant", []*Candidate{c}, len(s.seeds)); err != nil || !c.IsEligible() {
		return c, false, err
	}
	before, after := winner.runs.samples(), c.runs.samples()
	return c, !slices.ContainsFunc(s.goals, func(g Goal) bool {
		d := infer.Paired(before[g.Name], after[g.Name])
		return d.Exceeds(0.02) || d.Exceeds(0.001) && d.P < infer.Alpha
	}), nil
}

// confirm runs the winner on the fresh seeds, and the defaults if they have not been.
func (s *search) confirm(ctx context.Context, winner *Candidate, defaults *trial) (*Confirmation, *Candidate, error) {
	trials := []*trial{{Subject: winner.subject, seeds: defaults.seeds}}
	if defaults.runs == nil {
		trials = append(trials, defaults)
	}
	if err := s.lab.try(ctx, "confirming on fresh seeds", trials, nil); err != nil {
		return nil, nil, err
	}
	again := &Candidate{subject: winner.subject, runs: trials[0].runs}
	again.assess(s.goals, defaults.runs)
	return &Confirmation{
		Seeds: defaults.seeds, Changes: s.changes(defaults.runs.samples(), again.runs.samples()),
		Checks:       again.runs.checks(winner.subject.Scenario.Expect),
		DefaultsPass: defaults.runs.checks(s.subject.Scenario.Expect).Passed(),
	}, again, nil
}

func (s *search) changes(before, after Samples) []*Change {
	var metrics []Metric
	for _, g := range s.goals {
		metrics = append(metrics, g.directed())
	}
	for _, m := range s.subject.catalogue().findAll(headlinesOf(after.has)) {
		if !slices.ContainsFunc(s.goals, func(g Goal) bool { return g.Name == m.Name }) {
			metrics = append(metrics, m)
		}
	}
	changes := make([]*Change, len(metrics))
	for i, m := range metrics {
		changes[i] = newChange(m, before[m.Name], after[m.Name])
		changes[i].judge(0)
	}
	return changes
}
