package study

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hearsay-sim/hearsay/sim/atomicfile"
)

// Format is the version of every file that a study writes.
const Format = 1

// Kind says what a file holds. The result of a single run has none.
type Kind string

// The kinds of file.
const (
	KindSeeds      Kind = "seeds"
	KindSweep      Kind = "sweep"
	KindTuning     Kind = "tuning"
	KindCapacity   Kind = "capacity"
	KindComparison Kind = "comparison"

	kindBaseline Kind = "baseline"
	kindPlan     Kind = "sweep plan"
	kindFailure  Kind = "failed run"
	kindOrders   Kind = "slurm orders"
	kindJob      Kind = "slurm job"
)

// Header opens every file.
type Header struct {
	Format int  `json:"format"`
	Kind   Kind `json:"kind"`
}

// Result is what a study found.
type Result interface{ kind() Kind }

func (h Header) kind() Kind { return h.Kind }

func header(k Kind) Header { return Header{Format, k} }

// Origin says what a study started from.
type Origin struct {
	// Source is the scenario's file or bundled name, and Scenario what that resolved to.
	Source   string          `json:"source"`
	Scenario json.RawMessage `json:"scenario"`
	Seeds    []uint64        `json:"seeds"`
}

func (s Subject) origin(seeds int) (Origin, error) {
	list, err := s.seeds(seeds)
	if err != nil {
		return Origin{}, err
	}
	resolved, err := json.Marshal(s.Scenario)
	return Origin{s.Scenario.Name, resolved, list}, err
}

// readFile returns a file's JSON, once its header shows that this version can read it.
func readFile(path string) ([]byte, Kind, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, "", InputError{err}
	}
	var h Header
	if err := json.Unmarshal(data, &h); err != nil {
		return nil, "", refuse("%s is damaged, or not a file that hearsay wrote: %w", path, err)
	}
	if h.Format == 0 {
		return nil, "", refuse("%s is not a file that hearsay wrote", path)
	}
	if h.Format != Format {
		return nil, h.Kind, refuse("%s has format %d, and this hearsay reads format %d", path, h.Format, Format)
	}
	return data, h.Kind, nil
}

func decode[T any](path string, data []byte) (*T, error) {
	v := new(T)
	if err := json.Unmarshal(data, v); err != nil {
		return nil, refuse("%s is damaged: %w", path, err)
	}
	return v, nil
}

func load[T any](path string, want Kind) (*T, error) {
	data, kind, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if kind != want {
		return nil, refuse("%s is not a %s file; its kind is %q", path, cmp.Or(want, "result"), kind)
	}
	return decode[T](path, data)
}

// Read returns the result of a study that was saved as JSON: a [*Repetition],
// [*Survey], [*Tuning], [*Capacity] or [*Comparison]. A sweep may also be named by
// its folder. For anything else it returns nil, and leaves the verdict to another reader.
func Read(path string) (Result, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readSurvey(path)
	}
	data, kind, err := readFile(path)
	if err != nil && kind != "" {
		return nil, err
	}
	switch kind {
	case KindSeeds:
		return decode[Repetition](path, data)
	case KindSweep:
		s, err := decode[Survey](path, data)
		if err == nil && !s.isSound() {
			err = refuse("%s is damaged: its points, axes and seeds disagree", path)
		}
		return s, err
	case kindPlan:
		return readSurvey(filepath.Dir(path))
	case KindTuning:
		return decode[Tuning](path, data)
	case KindCapacity:
		return decode[Capacity](path, data)
	case KindComparison:
		return decode[Comparison](path, data)
	}
	return nil, nil
}

func save[T any](path string, v T) error {
	data, err := json.Marshal(v)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return atomicfile.Write(path, append(data, '\n'))
}
