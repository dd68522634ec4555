package study

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hearsay-sim/hearsay/sim"
)

// store is a sweep's folder. Each run is one file, written atomically and named
// after all that shaped it, so any number of processes may share the folder, and
// what a killed one leaves behind is either whole or not there.
type store string

// failure is stored in the place of a result.
type failure struct {
	Header
	Error string `json:"error"`
}

func (s store) planFile() string               { return filepath.Join(string(s), "sweep.json") }
func (s store) runsFolder() string             { return filepath.Join(string(s), "runs") }
func (s store) resultFile(name string) string  { return filepath.Join(s.runsFolder(), name+".json") }
func (s store) failureFile(name string) string { return filepath.Join(s.runsFolder(), name+".failed") }

func (s store) readPlan() (*plan, error) {
	p, err := load[plan](s.planFile(), kindPlan)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, refuse("%s is not the folder of a sweep: %w", s, err)
	case err == nil && !p.isSound():
		return nil, refuse("%s is damaged: its points and its axes disagree", s.planFile())
	}
	return p, err
}

// create starts the folder or takes it over for a changed sweep. Stored runs stay.
func (s store) create(p *plan) error {
	if _, err := s.readPlan(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refuse("%w; move it away, or choose another folder", err)
	}
	if err := os.MkdirAll(s.runsFolder(), 0o777); err != nil {
		return InputError{err}
	}
	return save(s.planFile(), p)
}

// result returns nil for a run that is not stored, or whose file is damaged.
func (s store) result(name string) *sim.Result {
	r, err := load[sim.Result](s.resultFile(name), "")
	if err != nil || r.Metrics == nil {
		return nil
	}
	return r
}

func (s store) failure(name string) *failure {
	f, _ := load[failure](s.failureFile(name), kindFailure) // if it is unreadable, the run is missing
	return f
}

// inspect notes what became of a run, and returns its result if it has one.
func (s store) inspect(name string, run *Run) *sim.Result {
	r := s.result(name)
	if r == nil {
		if f := s.failure(name); f != nil {
			run.Status, run.Error = Failed, f.Error
		}
		return nil
	}
	run.Status, run.Fingerprint = Done, r.Fingerprint
	for _, c := range r.Checks {
		if !c.Passed {
			run.Unmet = append(run.Unmet, c.Expect)
		}
	}
	return slim(r, false)
}

func (s store) put(name string, r *sim.Result, err error) error {
	if err != nil {
		return save(s.failureFile(name), failure{header(kindFailure), err.Error()})
	}
	return save(s.resultFile(name), r)
}

func (s store) forgetFailure(name string) error {
	if err := os.Remove(s.failureFile(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
