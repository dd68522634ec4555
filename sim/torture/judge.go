package torture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// Check names something that every run must pass.
type Check string

// The checks.
const (
	Invariants    Check = "invariants"    // the model's own, conservation, and no panic
	Streams       Check = "streams"       // reliable and in order
	Termination   Check = "termination"   // no endless storm
	Repeatability Check = "repeatability" // what must not matter does not
	Delivery      Check = "delivery"      // the model's promise
)

// Failure is a check that a scenario did not pass.
type Failure struct {
	Check   Check  `json:"check"`
	Message string `json:"message"`
	// Scenario is the text of a file that fails in this way.
	Scenario string `json:"scenario,omitempty"`
	// Stack is that of a panic.
	Stack []byte `json:"-"`
}

func failf(c Check, format string, args ...any) *Failure {
	return &Failure{Check: c, Message: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return string(f.Check) + ": " + f.Message }

var particulars = regexp.MustCompile(`\(\w+\)|[\d.]+[a-zµ]*`)

// resembles keeps shrinking from wandering off to another fault.
func (f *Failure) resembles(other *Failure) bool {
	gist := func(f *Failure) string {
		return strings.Join(strings.Fields(particulars.ReplaceAllString(f.Message, "")), " ")
	}
	return f.Check == other.Check && (f.Check == Delivery || f.Check == Repeatability || gist(f) == gist(other))
}

// verdict is what became of one scenario.
type verdict struct {
	failure    *Failure
	result     *sim.Result
	deliveries int
	causes     map[string]int
}

// patience is the drain that a run is given before a missing pair is held against
// it. Random constants can make a protocol very slow, and idle time costs nothing.
const patience = time.Hour

// judge puts a scenario through every check. An error means that it could not.
func (s *subject) judge(ctx context.Context, scenario *scenarios.Scenario) (verdict, error) {
	v, err := s.observe(ctx, scenario)
	if err == nil {
		err = s.repeat(ctx, scenario, v.result)
	}
	if err == nil && v.failure != nil && scenario.Drain < patience {
		if scenario, err = scenario.With(scenarios.Set("drain=" + text(patience))); err == nil {
			v, err = s.observe(ctx, scenario)
		}
	}
	if f, failed := errors.AsType[*Failure](err); failed {
		return verdict{failure: f}, nil
	}
	return v, err
}

// observe traces a run and accounts for its missing pairs. A failure that more
// time might mend is in the verdict, and any other failure is the error.
func (s *subject) observe(ctx context.Context, scenario *scenarios.Scenario) (verdict, error) {
	h := newHistory(s.model)
	result, err := run(ctx, scenario, h, h.options())
	if err != nil {
		return verdict{}, err
	}
	v := verdict{result: result, deliveries: h.deliveries, causes: map[string]int{}}
	promise := s.Promise
	if promise == nil {
		promise = excuse("the model promises nothing")
	}
	if heals(scenario) {
		v.failure = h.checkSettled()
	} else {
		promise = excuse("the network never heals")
	}
	v.failure = cmp.Or(v.failure, v.account(h.missing, promise))
	return v, nil
}

// account tallies pairs by cause, until one has none.
func (v *verdict) account(missing []*Pair, promise Promise) *Failure {
	for _, p := range missing {
		cause, err := promise(p)
		if err != nil {
			return failf(Delivery, "node %d (%s) still lacks item %d at %v, for no cause that the protocol admits: %v",
				p.Node, p.World().Group(p.Node).Name, p.Item, p.World().Scenario.End(), err)
		}
		v.causes[cause]++
	}
	return nil
}

func excuse(cause string) Promise { return func(*Pair) (string, error) { return cause, nil } }

// heals is true of every generated scenario, but a replayed one may be anything.
func heals(s *scenarios.Scenario) bool {
	return !slices.ContainsFunc(s.Events, func(e scenarios.Event) bool { return e.Kind != scenarios.Leave && e.Until() > s.End() })
}

// runTimeMax is real time, thousands of times what a generated scenario takes.
const runTimeMax = 2 * time.Minute

// run is [sim.Run], with all that is the code's fault turned into a [*Failure].
// Nothing can stop a node that never returns, so its goroutine is left behind.
func run(ctx context.Context, s *scenarios.Scenario, m sim.Model, options []sim.Option) (*sim.Result, error) {
	limited, cancel := context.WithTimeout(ctx, runTimeMax)
	defer cancel()
	var result *sim.Result
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = &Failure{Check: Invariants, Message: fmt.Sprint("panic: ", cause), Stack: debug.Stack()}
			}
			done <- err
		}()
		result, err = sim.Run(limited, s, m, options...)
	}()
	select {
	case err := <-done:
		if limited.Err() == nil {
			return result, blame(err)
		}
	case <-limited.Done():
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, failf(Termination, "the run did not end within %v of real time", runTimeMax)
}

func blame(err error) error {
	_, isFailure := errors.AsType[*Failure](err)
	_, isRefusal := errors.AsType[*scenarios.Error](err)
	if err == nil || isFailure || isRefusal || errors.Is(err, sim.ErrMemory) {
		return err
	}
	f := failf(Invariants, "%v", err)
	if atNode, ok := errors.AsType[*sim.Failure](err); ok {
		f.Stack = atNode.Stack
	}
	return f
}
