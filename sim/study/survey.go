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
	s := &Survey{Header: header(KindSweep), Origin: p.Origin, Axes: p.Axes}
	for i, settings := range space.Grid(p.Axes) {
		point, results := SurveyPoint{Settings: settings}, make(runs, len(p.Seeds))
		for j, seed := range p.Seeds {
			run, number := Run{Seed: seed, Status: Missing}, i*len(p.Seeds)+j
			switch name := p.name(number); {
			case name != "":
				results[j] = from.inspect(name, &run)
			default:
				run.Status, run.Error = Skipped, p.Cells[i].Refused
			}
			if run.Status != Done && !shard.has(number) {
				run.Status = Elsewhere
			}
			point.Runs = append(point.Runs, run)
		}
		point.Samples = results.samples()
		s.Points = append(s.Points, point)
		for _, w := range results.warnings() {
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

func (s *Survey) isSound() bool {
	return len(s.Axes) > 0 && len(s.Points) == space.Size(s.Axes, MaxRuns) && !slices.ContainsFunc(s.Points, func(p SurveyPoint) bool {
		return len(p.Runs) != len(s.Seeds) || len(p.Samples) > 0 && !(record{Seeds: s.Seeds, Samples: p.Samples}).isSound()
	})
}

func (s *Survey) has(name string) bool {
	return slices.ContainsFunc(s.Points, func(p SurveyPoint) bool { return p.Samples.has(name) })
}
