package torture

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// variation is a way of running that must leave the result as it is.
type variation struct {
	name    string
	percent int // how often it is drawn
	option  sim.Option
}

// variationsOf draws from the seed, so that a scenario file is all that a replay needs.
func variationsOf(seed uint64) []variation {
	random := rng.New(seed, "torture variations")
	workers, halvings := random.Between(2, 4), random.Between(1, 3)
	return slices.DeleteFunc([]variation{
		{"no invariants", 30, nil},
		{fmt.Sprintf("%d workers", workers), 50, sim.TakeTurns(workers)},
		{"real bytes on the wire", 30, sim.Wire()},
		{"shuffled keys", 70, sim.ShuffleKeys(random.Uint64())},
		{"narrower windows", 50, sim.NarrowWindows(halvings)},
	}, func(v variation) bool { return random.Intn(100) >= v.percent })
}

// repeat runs a scenario again, untraced and varied. If that changes anything, it
// looks for the one variation to blame.
func (s *subject) repeat(ctx context.Context, scenario *scenarios.Scenario, want *sim.Result) error {
	all := variationsOf(scenario.Seed)
	err := s.vary(ctx, scenario, want, all...)
	if err == nil {
		return nil
	}
	if plain := s.vary(ctx, scenario, want); plain != nil {
		return plain
	}
	for _, v := range all {
		if alone := s.vary(ctx, scenario, want, v); alone != nil {
			return alone
		}
	}
	return err
}

func (s *subject) vary(ctx context.Context, scenario *scenarios.Scenario, want *sim.Result, variations ...variation) error {
	options, names := []sim.Option{sim.Invariants(), sim.Workers(1)}, []string{"no trace"}
	for _, v := range variations {
		if names = append(names, v.name); v.option == nil {
			options = options[1:]
		} else {
			options = append(options, v.option)
		}
	}
	how := "with " + strings.Join(names, " and ")
	got, err := run(ctx, scenario, s.model, options)
	if f, failed := errors.AsType[*Failure](err); failed {
		f.Message = how + ", " + f.Message
	}
	if err == nil && !reflect.DeepEqual(got, want) {
		return failf(Repeatability, "%s, %s", how, difference(want, got))
	}
	return err
}

func difference(want, got *sim.Result) string {
	for _, name := range slices.Sorted(maps.Keys(want.Metrics)) {
		if want.Metrics[name] != got.Metrics[name] {
			return fmt.Sprintf("%s goes from %v to %v", name, want.Metrics[name], got.Metrics[name])
		}
	}
	if want.Fingerprint != got.Fingerprint {
		return fmt.Sprintf("the fingerprint goes from %s to %s", want.Fingerprint, got.Fingerprint)
	}
	return "a group's figures, a series or a curve changes"
}
