package sim

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Declare returns a model's declarations, complete with the figures of a result,
// as [scenarios.Load] takes them.
func Declare(m Model) *scenarios.Protocol {
	p := m.Protocol()
	if p.Metrics == nil {
		p.Metrics = &param.Metrics{}
	}
	p.Figures = stats.Catalogue(p.Metrics)
	return &p
}

// Catalogue lists every figure that a model's runs can report.
func Catalogue(m Model) []param.Metric { return Declare(m).Figures }

// Stage is all of a run but the clock and the network: the world, the model's
// plan, each node's script, and the accounts. [Run] plays it in virtual time;
// package live plays it on real sockets.
type Stage struct {
	World    *World
	Plan     Plan
	Recorder *stats.Recorder

	options options
	tracer  *tracer // nil unless the run is traced
	scripts [][]cue
	shared  *protocol.Interner
	// The item behind a key: by key if keys are shared, and otherwise by hash.
	itemOfKey  []ItemID
	itemOfHash map[protocol.Hash]ItemID
	warnings   []string

	failed      atomic.Bool
	failureLock sync.Mutex
	failure     *Failure
}

// NewStage draws a scenario's world and has the model prepare it.
func NewStage(s *scenarios.Scenario, m Model, opts ...Option) (*Stage, error) {
	declared := Declare(m)
	if declared.Name != s.Protocol {
		return nil, fmt.Errorf("the scenario is for %s, but the model is %s", s.Protocol, declared.Name)
	}
	w, err := newWorld(s)
	if err != nil {
		return nil, err
	}
	stage := &Stage{World: w, options: newOptions(opts), shared: protocol.SharedInterner()}
	if stage.options.shuffleKeys {
		w.shuffleKeys(stage.options.keySeed)
	}
	if stage.Plan, err = m.Prepare(w); err != nil {
		if located := new(scenarios.Error); !errors.As(err, &located) {
			err = &scenarios.Error{File: s.Name, Message: err.Error()}
		}
		return nil, err
	}
	w.gatherPreloads()
	stage.scripts = w.scripts()
	stage.indexItems()
	stage.Recorder = stats.NewRecorder(w.accounts(declared.Metrics))
	stage.warnings = w.Graph.Warnings()
	if warn := stage.options.warn; warn != nil {
		for _, warning := range stage.warnings {
			warn(warning)
		}
	}
	return stage, nil
}

// Members counts the nodes and the actors.
func (s *Stage) Members() int { return len(s.scripts) }

func (s *Stage) indexItems() {
	w := s.World
	if s.options.wire {
		s.itemOfHash = make(map[protocol.Hash]ItemID, len(w.ids))
		for item, id := range w.ids {
			if id != nil {
				s.itemOfHash[id.Hash()] = ItemID(item)
			}
		}
		return
	}
	s.itemOfKey = make([]ItemID, len(w.Items))
	for item := range ItemID(len(w.Items)) {
		s.itemOfKey[w.Key(item)] = item
	}
}

func (w *World) accounts(metrics *param.Metrics) stats.Config {
	s := w.Scenario
	c := stats.Config{Metrics: metrics, Duration: s.Duration, End: s.End(), Items: make([]stats.Item, len(w.Items))}
	for _, g := range s.Groups {
		c.Groups = append(c.Groups, stats.Group{Name: g.Name, Nodes: g.Count})
	}
	for i := range w.Items {
		item := &w.Items[i]
		c.Items[i] = stats.Item{At: item.At, Topic: item.Topic, Preload: item.Preload, Invalid: item.Invalid}
		if len(item.Holders) > 0 {
			c.Items[i].Group = w.GroupIndex(item.Holders[0])
		}
	}
	for _, e := range s.Expect {
		c.Windows = append(c.Windows, windowOf(e.Window))
	}
	for _, e := range s.Events {
		c.Marks = append(c.Marks, recoveryBegins(e))
	}
	return c
}

func windowOf(w scenarios.Window) stats.Window {
	if w.IsWhole() {
		return stats.WholeRun
	}
	return stats.Window(w)
}

// recoveryBegins is when an event ends, or when it began if it never does.
func recoveryBegins(e scenarios.Event) time.Duration {
	if e.For == scenarios.Forever {
		return e.At
	}
	return e.Until()
}

// Result gathers the figures once every member has settled, given a function
// that returns each of them.
func (s *Stage) Result(member func(NodeID) *Member) (*Result, error) {
	scenario := s.World.Scenario
	resolved, err := scenario.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var fingerprint uint64
	for n := range NodeID(len(s.World.Nodes)) {
		fingerprint = rng.Mix(fingerprint+1) ^ member(n).chain
	}
	r := &Result{
		Format: Format, Scenario: resolved, Seed: scenario.Seed, Fingerprint: fmt.Sprintf("%016x", rng.Mix(fingerprint)),
		Metrics: s.Recorder.Figures(stats.AllGroups, stats.WholeRun), Groups: map[string]stats.Figures{},
		Series: s.Recorder.Series(), Curves: s.Recorder.Curves(), Checks: []Check{}, Warnings: s.warnings,
	}
	for i, g := range scenario.Groups {
		r.Groups[g.Name] = s.Recorder.Figures(i, stats.WholeRun)
	}
	for _, e := range scenario.Expect {
		value, ok := s.Recorder.Figure(e.Metric, s.Recorder.GroupIndex(e.Group), windowOf(e.Window))
		r.Checks = append(r.Checks, Check{Expect: e.Text, Value: value, Absent: !ok, Passed: ok && e.Holds(float64(value))})
	}
	for _, e := range scenario.Events {
		if e.Kind == scenarios.Churn && e.For == scenarios.Forever {
			continue // it is the state of the network, with nothing to recover from
		}
		recovery := Recovery{Event: e.String(), At: stats.Seconds(e.At), Until: stats.Never(), Time: s.Recorder.Recovery(recoveryBegins(e))}
		if e.For != scenarios.Forever {
			recovery.Until = stats.Seconds(e.Until())
		}
		if recoveryBegins(e) > scenario.End() {
			recovery.Time = stats.Never() // the run was over first
		}
		r.Events = append(r.Events, recovery)
	}
	return r, nil
}
