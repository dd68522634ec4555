package study

import (
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/sim/study/infer"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// Survey is what a sweep found.
type Survey struct {
	Header
	Origin
	Axes []space.Axis `json:"axes"`
	// Shown are the metrics to put before a reader, and Catalogue all that any run has.
	Shown     []Metric      `json:"shown"`
	Catalogue Catalogue     `json:"catalogue"`
	Points    []SurveyPoint `json:"points"`
	Warnings  []string      `json:"warnings,omitempty"`
}

// SurveyPoint is one point of the grid. Its runs and samples go by seed.
type SurveyPoint struct {
	Settings space.Point `json:"settings"`
	Runs     []Run       `json:"runs"`
	Samples  Samples     `json:"samples"`
}

// Status says what became of a run.
type Status string

// The statuses.
const (
	Done    Status = "ok"
	Failed  Status = "failed"
	Missing Status = "missing"
	// Skipped runs have settings that contradict each other.
	Skipped Status = "skipped"
	// Elsewhere marks a run that is left to another shard.
	Elsewhere Status = "other shard"
)

// Run is one point on one seed.
type Run struct {
	Seed        uint64 `json:"seed"`
	Status      Status `json:"status"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Unmet lists the expectations that did not hold.
	Unmet []string `json:"unmet,omitempty"`
	Error string   `json:"error,omitempty"`
}

// Count returns how many of the point's runs have a status.
func (p SurveyPoint) Count(s Status) (n int) {
	for _, r := range p.Runs {
		if r.Status == s {
			n++
		}
	}
	return n
}

// Estimate returns a metric's mean and interval. It has none unless every run is
// done, because the runs that fail are seldom typical.
func (p SurveyPoint) Estimate(name string) infer.Estimate {
	if p.Count(Done) < len(p.Runs) {
		return infer.Estimate{}
	}
	return p.Samples.Estimate(name)
}

// Count returns how many runs have a status.
func (s *Survey) Count(status Status) (n int) {
	for _, p := range s.Points {
		n += p.Count(status)
	}
	return n
}

// readSurvey returns what a sweep's folder holds so far.
func readSurvey(dir string) (*Survey, error) {
	p, err := store(dir).readPlan()
	if err != nil {
		return nil, err
	}
	return survey(p, store(dir), Shard{}), nil
}

func survey(p *plan, from store, shard Shard) *Survey {
	grid := space.Grid(p.Axes)
	s := &Survey{Header: header(KindSweep), Origin: p.Origin, Axes: p.Axes, Points: make([]SurveyPoint, len(grid))}
	warnings := make([][]string, len(grid))
	inParallel(len(grid), func(i int) {
		s.Points[i].Settings = grid[i]
		warnings[i] = s.Points[i].read(p, i, from, shard)
	})
	for i, settings := range grid {
		for _, w := range warnings[i] {
			if !slices.ContainsFunc(s.Warnings, func(earlier string) bool { return strings.HasSuffix(earlier, w) }) {
				s.Warnings = appendNew(s.Warnings, "First at "+settings.String()+": "+w)
			}
		}
	}
	s.Catalogue = slices.DeleteFunc(slices.Clone(p.Catalogue), func(m Metric) bool { return !s.has(m.Name) })
	if s.Shown = p.Catalogue.findAll(p.Shown); len(s.Shown) == 0 {
		s.Shown = p.Catalogue.findAll(headlinesOf(s.has))
	}
	return s
}

// read fills in the runs of a plan's point, and returns their warnings.
func (p *SurveyPoint) read(sweep *plan, index int, from store, shard Shard) []string {
	results, first := make(runs, len(sweep.Seeds)), index*len(sweep.Seeds)
	p.Runs = make([]Run, len(sweep.Seeds))
	inParallel(len(sweep.Seeds), func(i int) {
		run := &p.Runs[i]
		*run = Run{Seed: sweep.Seeds[i], Status: Skipped, Error: sweep.Cells[index].Refused}
		if name := sweep.name(first + i); name != "" {
			run.Status = Missing
			results[i] = from.inspect(name, run)
		}
		if run.Status != Done && !shard.has(first+i) {
			run.Status = Elsewhere
		}
	})
	p.Samples = results.samples()
	return results.warnings()
}

func (s *Survey) isSound() bool {
	return len(s.Axes) > 0 && len(s.Points) == space.Size(s.Axes, MaxRuns) && !slices.ContainsFunc(s.Points, func(p SurveyPoint) bool {
		return len(p.Runs) != len(s.Seeds) || len(p.Samples) > 0 && !(record{Seeds: s.Seeds, Samples: p.Samples}).isSound()
	})
}

func (s *Survey) has(name string) bool {
	return slices.ContainsFunc(s.Points, func(p SurveyPoint) bool { return p.Samples.has(name) })
}
