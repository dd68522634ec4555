package cli_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
)

// brittle stands for another team's protocol: a flood with a metric and tools of
// its own, which goes wrong on request.
type brittle struct{ flood.Model }

type brittleConfig struct {
	Fault string `param:"fault" default:"none" choices:"none,panic,invariant" doc:"What publishing does."`
}

var (
	brittleMetrics param.Metrics
	brittleShouts  = brittleMetrics.Counter("brittle.shouts", param.UnitCount, param.Higher, "Items announced.")
)

func (brittle) Protocol() scenarios.Protocol {
	return scenarios.Protocol{Name: "brittle", Params: param.Declare[brittleConfig](), Metrics: &brittleMetrics}
}

func (b brittle) Prepare(w *sim.World) (sim.Plan, error) {
	plan, err := b.Model.Prepare(w)
	return brittlePlan{plan, param.Bind[brittleConfig](w.Scenario.Params)}, err
}

type brittlePlan struct {
	sim.Plan
	config brittleConfig
}

func (p brittlePlan) Agent(env sim.Env) sim.Agent {
	return &brittleAgent{Agent: p.Plan.Agent(env), env: env, fault: p.config.Fault}
}

type brittleAgent struct {
	sim.Agent
	env    sim.Env
	fault  string
	broken error
}

func (a *brittleAgent) Publish(item sim.ItemID) {
	switch a.fault {
	case "panic":
		panic("out of ideas")
	case "invariant":
		a.broken = errors.New("the books do not balance")
	}
	a.env.Count(brittleShouts, 1)
	a.Agent.Publish(item)
}

func (a *brittleAgent) Check() error { return a.broken }

func (brittle) Tools() []sim.Tool {
	shout := func(_ context.Context, word string, _ io.Reader, out io.Writer) error {
		if word == "" {
			return errors.New("there is no word")
		}
		_, err := fmt.Fprintln(out, strings.ToUpper(word))
		return err
	}
	contains := func(_ context.Context, word string, in io.Reader, out io.Writer) error {
		fmt.Fprintln(out, "reading")
		text, err := io.ReadAll(in)
		if err == nil && !strings.Contains(string(text), word) {
			return sim.ErrRejected
		}
		return err
	}
	return []sim.Tool{
		{Path: []string{"decode", "loud"}, Argument: "WORD", Summary: "Shout", Run: shout},
		{Path: []string{"decode", "louder"}, Argument: "WORD", Summary: "Shout", Run: shout},
		{Path: []string{"contains"}, Argument: "WORD", Summary: "Look for a word", Run: contains},
	}
}
