package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/sim/atomicfile"
)

// DefaultSeeds is how many seeds the gate runs.
const DefaultSeeds = 10

// GateSpec describes a check against recorded baselines.
type GateSpec struct {
	Criteria
	// Dir holds one baseline for each scenario. With Update, they are recorded anew.
	Dir    string
	Update bool
	// Seeds is 0 for as many as each baseline has.
	Seeds int
}

// entry is one scenario on its way through the gate.
type entry struct {
	trial
	*Case
	file     string
	origin   Origin
	names    []string
	baseline *baseline
}

// Check runs each scenario and sets it against its baseline. It fails on a broken
// expectation, on anything missing, and on a change for the worse that is both
// significant and beyond the tolerance.
func (l *Lab) Check(ctx context.Context, subjects []Subject, spec GateSpec) (*Comparison, error) {
	entries, err := spec.admit(subjects)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Header: header(KindComparison), Before: "the baselines", After: "this build", Tolerance: spec.Tolerance}
	trials := make([]*trial, len(entries))
	for i, e := range entries {
		trials[i], c.Cases = &e.trial, append(c.Cases, e.Case)
	}
	if err := l.try(ctx, "checking", trials, nil); err != nil {
		return nil, err
	}
	for _, e := range entries {
		if err := e.settle(spec.Update); err != nil {
			return nil, err
		}
	}
	c.noteOrphans(spec, entries)
	c.conclude()
	return c, nil
}

func (spec GateSpec) admit(subjects []Subject) ([]*entry, error) {
	var entries []*entry
	for _, s := range subjects {
		e, err := spec.admitOne(s)
		if err != nil {
			return nil, err
		}
		// Some file systems ignore case.
		if i := slices.IndexFunc(entries, func(other *entry) bool { return strings.EqualFold(other.file, e.file) }); i >= 0 {
			return nil, refuse("%s and %s would share the baseline %s; rename one, or give it another --baseline", entries[i].Name, e.Name, e.file)
		}
		entries = append(entries, e)
	}
	if spec.Update {
		if err := cmp.Or(os.MkdirAll(spec.Dir, 0o777), atomicfile.Check(entries[0].file)); err != nil {
			return nil, InputError{err}
		}
	}
	return entries, nil
}

func (spec GateSpec) admitOne(s Subject) (e *entry, err error) {
	source := s.Scenario.Name
	e = &entry{Case: &Case{Name: source}, file: filepath.Join(spec.Dir, baselineName(source)+".json")}
	if e.Subject, e.names, err = s.watching(spec.Metrics); err != nil {
		return nil, err
	}
	seeds := DefaultSeeds
	switch e.baseline, err = readBaseline(e.file); {
	case err == nil:
		seeds = len(e.baseline.Seeds)
	case errors.Is(err, fs.ErrNotExist):
	case !spec.Update:
		return nil, fmt.Errorf("%w; record it again with --update", err)
	case !wasBaseline(e.file):
		return nil, refuse("%s is not a baseline, and will not be written over", e.file)
	}
	e.origin, err = s.origin(cmp.Or(spec.Seeds, seeds))
	e.seeds = e.origin.Seeds
	return e, err
}

// wasBaseline recognises one of another format, or with a merge conflict in it.
func wasBaseline(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && (len(data) == 0 || strings.Contains(string(data), `"`+string(kindBaseline)+`"`))
}

func (e *entry) settle(update bool) error {
	now := record{flatten(e.origin.Scenario), e.seeds, e.runs.samples()}
	e.Seeds, e.Checks, e.Warnings = e.seeds, e.runs.checks(e.Scenario.Expect), e.runs.warnings()
	switch {
	case e.baseline != nil:
		e.compare(e.baseline.record, now, e.names, e.catalogue())
	case !update:
		e.Problems = append(e.Problems, "There is no baseline "+e.file+". Record it with --update.")
	}
	if !update {
		return nil
	}
	e.Recorded, e.Problems = true, nil
	for _, name := range e.names {
		if !now.Samples.has(name) {
			e.Problems = append(e.Problems, name+" is missing: it has no samples.")
		}
	}
	return (&baseline{header(kindBaseline), portable(e.Name), now}).write(e.file)
}

// noteOrphans fails a baseline whose scenario is gone, since a pattern such as
// *.yaml would let that pass in silence. One that was merely left out is mentioned.
func (c *Comparison) noteOrphans(spec GateSpec, entries []*entry) {
	files, _ := os.ReadDir(spec.Dir) // without the folder, every case has failed already
	var unchecked []string
	for _, f := range files {
		path := filepath.Join(spec.Dir, f.Name())
		if filepath.Ext(path) != ".json" || slices.ContainsFunc(entries, func(e *entry) bool { return e.file == path }) {
			continue
		}
		b, err := readBaseline(path)
		if err != nil {
			continue
		}
		if _, err := os.Stat(b.Source); err == nil || isBundled(b.Source) || spec.Update {
			unchecked = append(unchecked, b.Source)
			continue
		}
		c.Cases = append(c.Cases, &Case{Name: b.Source, Problems: []string{"This scenario is missing. If it is gone for good, delete its baseline " + path + "."}})
	}
	if unchecked != nil && !spec.Update {
		c.Warnings = append(c.Warnings, "These have a baseline but were not checked: "+strings.Join(unchecked, ", ")+".")
	}
}
