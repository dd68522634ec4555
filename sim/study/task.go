package study

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// office is the folder, two levels inside a sweep's, that holds all an array needs.
type office string

func (o office) program() string                { return filepath.Join(string(o), "hearsay") }
func (o office) jobFile() string                { return filepath.Join(string(o), "job.json") }
func (o office) ordersFile() string             { return filepath.Join(string(o), "orders.json") }
func (o office) scenarioFile(key string) string { return filepath.Join(string(o), key+".yaml") }
func (o office) store() store                   { return store(filepath.Join(string(o), "..", "..")) }

// orders tell the tasks of an array what to run. Task i takes every Tasks-th run from i.
type orders struct {
	Header
	Source string   `json:"source"`
	Varied []string `json:"varied"`
	Shown  []string `json:"shown"`
	Tasks  int      `json:"tasks"`
	Runs   []order  `json:"runs"`
}

// order is one run: a point's key and a seed.
type order struct {
	Key  string `json:"key"`
	Seed uint64 `json:"seed"`
}

func (o order) name() string { return fmt.Sprintf("%s-%d", o.Key, o.Seed) }

// RunTask does one task's share of the orders that [Sweep.RunOn] left in a folder.
func (l *Lab) RunTask(ctx context.Context, folder string, task int, models []sim.Model) error {
	o := office(folder)
	all, err := load[orders](o.ordersFile(), kindOrders)
	if err != nil {
		return err
	}
	var mine []order
	for i, run := range all.Runs {
		if i%max(all.Tasks, 1) == task && o.store().result(run.name()) == nil {
			mine = append(mine, run)
		}
	}
	return l.do(ctx, batch{
		stage: "sweeping", size: len(mine),
		prepare: func(i int) (Subject, error) { return all.subject(o, mine[i], models) },
		settle:  func(i int, r *sim.Result, err error) error { return o.store().put(mine[i].name(), r, err) },
	})
}

func (all *orders) subject(o office, run order, models []sim.Model) (Subject, error) {
	text, err := os.ReadFile(o.scenarioFile(run.Key))
	if err != nil {
		return Subject{}, err
	}
	protocols := make([]*scenarios.Protocol, len(models))
	for i, m := range models {
		protocols[i] = sim.Declare(m)
	}
	loaded, err := scenarios.LoadBytes(all.Source, text, protocols, scenarios.Varying(all.Varied...), scenarios.Seed(run.Seed))
	if err != nil {
		return Subject{}, err
	}
	s, _, err := Subject{Scenario: loaded, Model: models[slices.Index(protocols, loaded.Declared())]}.watching(all.Shown)
	if err != nil {
		return s, err
	}
	key, err := s.key()
	if err == nil && key != run.Key {
		err = fmt.Errorf("a file that %s names has changed since the sweep was submitted", all.Source)
	}
	return s, err
}
