package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// runner is the run command's flags.
type runner struct {
	scenarioFlags
	out              outputs
	wire, invariants bool
	maxMemory        param.Bytes
	seeds            int
	trace            traceFlags
}

func (a *app) runCommand() *cobra.Command {
	var r runner
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Run a scenario, print what happened and check its expectations",
		Example: fmt.Sprintf("  %[1]s run statement/mainnet\n"+
			"  %[1]s run mine.yaml --set network.loss=1%% --html report.html", a.name),
		Args: takes("SCENARIO"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := r.load(args[0])
			if err != nil {
				return err
			}
			if err := r.out.check(args...); err != nil {
				return err
			}
			if cmd.Flags().Changed("seeds") {
				return r.repeat(cmd, s)
			}
			return r.runOnce(cmd, s)
		},
	}
	r.register(a, cmd)
	r.out.register(cmd)
	cmd.Flags().IntVar(&r.seeds, "seeds", 1, "run on `N` seeds, and give every metric a 95% interval")
	r.trace.register(cmd, &r.out)
	cmd.Flags().BoolVar(&r.wire, "wire", false, "encode, decode and verify every message at every hop; slower, same result")
	cmd.Flags().BoolVar(&r.invariants, "invariants", false, "check the protocol's invariants after every event")
	sizeFlag(cmd, &r.maxMemory, "max-memory", "stop rather than use more than `SIZE` (default: most of what is free)")
	cmd.MarkFlagsMutuallyExclusive("seeds", "trace")
	return cmd
}

// options returns what the flags ask of the simulator, and the flags among them
// that a replay needs.
func (r *runner) options() (options []sim.Option, replay []string) {
	options = []sim.Option{sim.Workers(r.workers), sim.MaxMemory(r.maxMemory)}
	if r.wire {
		options, replay = append(options, sim.Wire()), append(replay, "--wire")
	}
	if r.invariants {
		options, replay = append(options, sim.Invariants()), append(replay, "--invariants")
	}
	return options, replay
}

func (r *runner) runOnce(cmd *cobra.Command, s *scenarios.Scenario) error {
	options, replay := r.options()
	origin := r.origin("run", s, replay...)
	started := time.Now()
	result, err := r.trace.around(cmd, s, func(traced ...sim.Option) (*sim.Result, error) {
		return r.app.simulate(cmd, s, append(options, traced...)...)
	})
	if err != nil {
		return explainFailure(err, origin.Command)
	}
	took := time.Since(started)
	if err := r.out.write(cmd, result, reports.Run(result, s.Declared(), origin)); err != nil {
		return err
	}
	cmd.PrintErrln(speed(result, s.End(), took))
	return failedExpectations(result)
}

// simulate runs a scenario, with its warnings and progress on standard error.
func (a *app) simulate(cmd *cobra.Command, s *scenarios.Scenario, options ...sim.Option) (*sim.Result, error) {
	watchers, done := a.watching(cmd, "simulating")
	defer done()
	return sim.Run(cmd.Context(), s, a.modelOf(s), append(options, watchers...)...)
}

// watching returns the options that show warnings and progress, and what to call
// when the work is over.
func (a *app) watching(cmd *cobra.Command, doing string) (options []sim.Option, done func()) {
	bar := newProgress(cmd, doing)
	return []sim.Option{
		sim.Warn(func(warning string) { cmd.PrintErrln("warning:", warning) }),
		sim.Progress(func(now, end time.Duration) { bar.show(float64(now) / float64(max(end, 1))) }),
	}, bar.clear
}

// explainFailure adds to the error of a run what the user can do next.
func explainFailure(err error, replay string) error {
	failure, ok := errors.AsType[*sim.Failure](err)
	switch {
	case errors.Is(err, sim.ErrMemory):
		return fmt.Errorf("%w with --max-memory", err)
	case !ok:
		return err
	case failure.Invariant:
		return withStatus(statusFailed, fmt.Errorf("%w\nReplay it with: %s", err, replay))
	case len(failure.Stack) > 0:
		err = fmt.Errorf("%w\n\n%s", err, failure.Stack)
	}
	return withStatus(statusIncomplete, fmt.Errorf("%w\nReplay it with: %s", err, replay))
}

func speed(result *sim.Result, simulated, took time.Duration) string {
	seconds := func(d time.Duration) string { return reports.Format(d.Seconds(), param.UnitDuration) }
	perSecond := func(metric string) string {
		return reports.Format(float64(result.Metrics[metric])/max(took, time.Microsecond).Seconds(), param.UnitCount)
	}
	return fmt.Sprintf("\nSimulated %s in %s (%s messages and %s copies a second). Fingerprint %s.",
		seconds(simulated), seconds(took), perSecond("traffic.messages"), perSecond("copies.received"), result.Fingerprint)
}

// failedExpectations names them on standard error, since the report may have gone
// to a file.
func failedExpectations(result *sim.Result) error {
	var failed []string
	for _, c := range result.Checks {
		if !c.Passed {
			failed = append(failed, c.Expect)
		}
	}
	if failed == nil {
		return nil
	}
	return withStatus(statusFailed, fmt.Errorf("%s failed: %s", reports.Count(len(failed), "expectation"), strings.Join(failed, "; ")))
}
