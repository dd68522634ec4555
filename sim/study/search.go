package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// radiusMin is the step, as a share of an axis, at which a search has converged.
const radiusMin = 1.0 / 256

// search explores the space with a Latin hypercube, then closes in on the best
// candidates by pattern search. Each round is a race: all run on one seed, and
// only the best third on the others.
type search struct {
	lab      *Lab
	subject  Subject
	axes     []space.Axis
	goals    []Goal
	seeds    []uint64
	random   rng.Stream
	defaults runs

	candidates []*Candidate
	known      map[string]*Candidate
}

func (s *search) explore(ctx context.Context, budget int) error {
	places := s.spread(min(8*len(s.axes), max(2, budget/2)))
	radius := 0.2
	if len(s.axes) == 1 {
		radius = 0.5 / float64(len(places)-1)
	}
	round := s.proposeDefaults()
	round = append(round, s.proposeAll(places)...)
	for number, leaders := 1, []*Candidate(nil); radius >= radiusMin && len(s.candidates) < budget; number++ {
		round = round[:min(len(round), budget-len(s.candidates))]
		s.candidates = append(s.candidates, round...)
		if err := s.race(ctx, fmt.Sprintf("round %d", number), round); err != nil {
			return err
		}
		previous := leaders
		if leaders = s.leaders(); slices.Equal(leaders, previous) {
			radius /= 2
		}
		round = s.proposeAll(s.around(leaders, radius))
	}
	return nil
}

// spread returns n places that between them take n evenly spaced values of each axis.
func (s *search) spread(n int) [][]float64 {
	places := make([][]float64, n)
	for range s.axes {
		levels := make([]float64, n)
		for i := range levels {
			levels[i] = float64(i) / float64(n-1)
		}
		s.random.Shuffle(levels)
		for i, t := range levels {
			places[i] = append(places[i], t)
		}
	}
	return places
}

// around returns places a step along each axis from the leaders, and some a step
// along several, since a limit set by an expectation seldom follows an axis.
func (s *search) around(leaders []*Candidate, radius float64) [][]float64 {
	var places [][]float64
	for _, c := range leaders {
		for i, axis := range s.axes {
			for _, t := range neighbours(axis, c.place[i], radius) {
				place := slices.Clone(c.place)
				place[i] = t
				places = append(places, place)
			}
		}
		for range 2 * (len(s.axes) - 1) {
			place := slices.Clone(c.place)
			for i := range place {
				place[i] = min(max(place[i]+float64(radius*float64(s.random.Intn(2001)-1000))/1000, 0), 1)
			}
			places = append(places, place)
		}
	}
	return places
}

func neighbours(axis space.Axis, t, radius float64) []float64 {
	if axis.Range != nil {
		return []float64{max(t-radius, 0), min(t+radius, 1)}
	}
	all := make([]float64, len(axis.Values))
	for i := range all {
		all[i] = (float64(i) + 0.5) / float64(len(all))
	}
	return all
}

// leaders returns the best candidate and, with two goals, the best in each.
func (s *search) leaders() []*Candidate {
	front := paretoFront(s.candidates)
	if len(front) == 0 {
		ranked := rank(s.candidates)
		return ranked[:min(len(ranked), 1)]
	}
	leaders := []*Candidate{front[0]}
	for goal := range s.goals {
		if best := slices.MinFunc(front, byCost(goal)); !slices.Contains(leaders, best) {
			leaders = append(leaders, best)
		}
	}
	return leaders
}

// proposeDefaults enters the scenario's own values, if they are all on their axes.
func (s *search) proposeDefaults() []*Candidate {
	place, speltOut := make([]float64, len(s.axes)), make(space.Point, len(s.axes))
	for i, axis := range s.axes {
		text, _ := s.subject.Scenario.Get(axis.Path)
		speltOut[i] = space.Setting{Path: axis.Path, Value: text}
		t, ok := placeOf(axis, text)
		if place[i] = t; !ok {
			return nil
		}
	}
	c, _ := s.propose(space.Point{}, place)
	c.runs, s.known[speltOut.String()] = s.defaults, c
	return []*Candidate{c}
}

func placeOf(axis space.Axis, text string) (float64, bool) {
	if axis.Range == nil {
		i := slices.Index(axis.Values, text)
		return (float64(i) + 0.5) / float64(len(axis.Values)), i >= 0
	}
	v, err := param.Parse(axis.Range.Low.Unit, text)
	return axis.Range.Position(v), err == nil && axis.Range.Contains(v)
}

// proposeAll returns the candidates at those places that are new.
func (s *search) proposeAll(places [][]float64) []*Candidate {
	var fresh []*Candidate
	for _, place := range places {
		if c, isNew := s.propose(s.pointAt(place), place); isNew {
			fresh = append(fresh, c)
		}
	}
	return fresh
}

func (s *search) pointAt(place []float64) space.Point {
	settings := make(space.Point, len(place))
	for i, t := range place {
		settings[i] = s.axes[i].At(t)
	}
	return settings
}

func (s *search) propose(settings space.Point, place []float64) (_ *Candidate, isNew bool) {
	if c := s.known[settings.String()]; c != nil {
		return c, false
	}
	c := &Candidate{Settings: settings, place: place}
	var err error
	if c.subject, err = s.subject.at(settings); err != nil {
		c.Fate, c.Reason = Contradictory, err.Error()
	}
	s.known[settings.String()] = c
	return c, true
}

// race runs a round on one seed, then the best on all until a third have made the
// final: near a limit, the most promising are the likeliest to fail on some seed.
func (s *search) race(ctx context.Context, stage string, round []*Candidate) error {
	if err := s.extend(ctx, stage, round, 1); err != nil {
		return err
	}
	waiting := slices.DeleteFunc(rank(round), func(c *Candidate) bool { return !c.IsEligible() })
	wanted := (len(round) + 2) / 3
	if len(s.goals) > 1 {
		wanted *= 2 // a front needs more than its best point
	}
	for wanted > 0 && len(waiting) > 0 {
		heat := waiting[:min(wanted, len(waiting))]
		if err := s.extend(ctx, stage+", the best", heat, len(s.seeds)); err != nil {
			return err
		}
		for _, c := range heat {
			if c.Fate == Finalist {
				wanted--
			}
		}
		waiting = waiting[len(heat):]
	}
	return nil
}

// extend runs candidates on those of the first n seeds that they have not had.
func (s *search) extend(ctx context.Context, stage string, candidates []*Candidate, n int) error {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool { return c.Fate == Contradictory })
	trials := make([]*trial, len(candidates))
	for i, c := range candidates {
		trials[i] = &trial{Subject: c.subject, seeds: s.seeds[min(len(c.runs), n):n]}
	}
	if err := s.lab.try(ctx, stage, trials, isBadInput); err != nil {
		return err
	}
	for i, c := range candidates {
		if err := trials[i].err; err != nil {
			c.Fate, c.Reason = Contradictory, err.Error()
			continue
		}
		c.runs = slices.Concat(c.runs, trials[i].runs)
		c.assess(s.goals, s.defaults)
	}
	return nil
}
