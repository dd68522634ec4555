package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// plan is what a sweep is to run. It is the same for every shard.
type plan struct {
	Header
	Origin
	Build     string       `json:"build"`
	Axes      []space.Axis `json:"axes"`
	Shown     []string     `json:"shown,omitempty"`
	Catalogue Catalogue    `json:"catalogue"`
	Cells     []cell       `json:"cells"`
}

// cell is one point of the grid. It has a Key unless its settings are Refused.
type cell struct {
	Key     string `json:"key,omitempty"`
	Refused string `json:"refused,omitempty"`
}

// size counts the runs, which are numbered through each point's seeds in turn.
func (p *plan) size() int { return len(p.Cells) * len(p.Seeds) }

func (p *plan) locate(run int) (point int, seed uint64) {
	return run / len(p.Seeds), p.Seeds[run%len(p.Seeds)]
}

// name is what a run is stored as, or "" if it cannot be run.
func (p *plan) name(run int) string {
	point, seed := p.locate(run)
	if p.Cells[point].Key == "" {
		return ""
	}
	return order{p.Cells[point].Key, seed}.name()
}

// isSound guards against a file that was edited: keys become file names.
func (p *plan) isSound() bool {
	return len(p.Seeds) > 0 && len(p.Cells) > 0 && p.size() <= MaxRuns && space.Size(p.Axes, MaxRuns) == len(p.Cells) &&
		!slices.ContainsFunc(p.Cells, func(c cell) bool { return strings.Trim(c.Key, "0123456789abcdef") != "" })
}

func newPlan(s Subject, axes []space.Axis, seeds int, shown []string) (*plan, error) {
	origin, err := s.origin(seeds)
	if err != nil {
		return nil, err
	}
	if space.Size(axes, MaxRuns)*seeds > MaxRuns {
		return nil, refuse("a sweep may have at most %d runs; take fewer values or seeds, or let tune search the ranges", MaxRuns)
	}
	p := &plan{Header: header(kindPlan), Origin: origin, Axes: axes, Shown: shown, Catalogue: s.catalogue()}
	if p.Build, err = build(); err != nil {
		return nil, err
	}
	points := space.Grid(axes)
	if err := s.spotCheck(points); err != nil {
		return nil, err
	}
	refusals := make([]error, len(points))
	p.Cells = make([]cell, len(points))
	inParallel(len(points), func(i int) {
		variant, err := s.at(points[i])
		if err == nil {
			p.Cells[i].Key, err = variant.key()
		}
		if refusals[i] = err; err != nil {
			p.Cells[i].Refused = err.Error()
		}
	})
	return p, mistakenValue(points, refusals)
}

// spotCheck refuses at once a vast grid in which a path is misspelt, rather than
// after resolving every point.
func (s Subject) spotCheck(points []space.Point) (err error) {
	const spots = 1000
	if len(points) <= spots {
		return nil
	}
	random := rng.New(0, "spot check")
	for range spots {
		if _, err = s.at(points[random.Intn(len(points))]); err == nil {
			break
		}
	}
	return err
}

// mistakenValue returns the refusal of a value that works at no point. That is a
// mistake to be told of now, whereas a contradictory corner of a grid is just skipped.
func mistakenValue(points []space.Point, refusals []error) error {
	works := map[space.Setting]bool{}
	for i, point := range points {
		for _, setting := range point {
			works[setting] = works[setting] || refusals[i] == nil
		}
	}
	for i, point := range points {
		if slices.ContainsFunc(point, func(s space.Setting) bool { return !works[s] }) {
			return fmt.Errorf("at %s: %w", point, refusals[i])
		}
	}
	return nil
}

// key hashes all that shapes a run's result but its seed. The resolved scenario
// holds the hash of each file that it names.
func (s Subject) key() (string, error) {
	code, errCode := build()
	resolved, err := json.Marshal(s.Scenario.WithSeed(1))
	if err = cmp.Or(errCode, err); err != nil {
		return "", err
	}
	h := sha256.New()
	fmt.Fprintf(h, "%s\n%s\n", code, resolved)
	for _, p := range s.probes {
		fmt.Fprintln(h, p.name)
	}
	return hex.EncodeToString(h.Sum(nil)[:16]), nil
}

// build names the code that is running: by its release or commit where those tell
// the whole story, so that shards built apart agree, and otherwise by its bytes.
var build = sync.OnceValues(func() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok && isPristine(info) {
		return info.Main.Path + "@" + info.Main.Version, nil
	}
	program, err := readProgram()
	return fmt.Sprintf("sha256:%x", sha256.Sum256(program)), err
})

func readProgram() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// isPristine is false if the main module has edits, or a dependency comes from a folder.
func isPristine(info *debug.BuildInfo) bool {
	return strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") &&
		!slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return m.Sum == "" })
}

// Shard is one of Count parts of a sweep, counted from 1. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, errIndex := strconv.Atoi(strings.TrimSpace(index))
	n, errCount := strconv.Atoi(strings.TrimSpace(count))
	if errIndex != nil || errCount != nil || i < 1 || i > n {
		return Shard{}, refuse("write I/N with I from 1 to N, such as 2/3")
	}
	return Shard{i, n}, nil
}

// has deals the runs out in turn, so that costly points are spread over the shards.
func (s Shard) has(run int) bool { return s.Count == 0 || run%s.Count == s.Index-1 }
