package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/live"
)

// liveRunner is the live command's flags.
type liveRunner struct {
	scenarioFlags
	out outputs
	// tolerance is nil unless the two runs must agree.
	tolerance *float64
}

func (a *app) liveCommand() *cobra.Command {
	var r liveRunner
	cmd := &cobra.Command{
		Use:   "live SCENARIO",
		Short: "Run a scenario on real loopback sockets in real time, beside its simulation",
		Long: "Run a scenario on real loopback sockets in real time, beside its simulation.\n\n" +
			"Delay lines apply its latencies and bandwidths. Packet loss, partitions, degraded\n" +
			"links and silent crashes are refused. Expectations are checked on the measured figures.",
		Example: fmt.Sprintf("  %[1]s live statement/live\n  %[1]s live mine.yaml --set network.loss=0%% --tolerance 10%%", a.name),
		Args:    takes("SCENARIO"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := r.load(args[0])
			if err != nil {
				return err
			}
			if err := r.out.check(args...); err != nil {
				return err
			}
			return r.run(cmd, s)
		},
	}
	r.register(a, cmd)
	r.out.register(cmd)
	const usage = "fail unless the deliveries are the same, and copies per delivery and median latency are within `SHARE`, e.g. 10%"
	cmd.Flags().Func("tolerance", usage, func(text string) error {
		v, err := param.NewConstant("tolerance", param.UnitRatio, "", "0%..100%", usage).Parse(text)
		r.tolerance = new(float64(v.Int) / float64(param.Whole))
		return err
	})
	return cmd
}

func (r *liveRunner) run(cmd *cobra.Command, s *scenarios.Scenario) error {
	origin, bar := r.origin("live", s), newProgress(cmd, "live")
	result, err := live.Run(cmd.Context(), s, r.app.modelOf(s), live.Options{
		Workers: r.workers,
		Progress: func(now, end time.Duration) {
			if now == 0 {
				cmd.PrintErrf("Running %s on loopback for %v.\n", reports.Count(s.Nodes(), "node"), end)
			}
			bar.show(float64(now) / float64(end))
		},
	})
	if bar.clear(); err != nil {
		return explainFailure(err, origin.Command)
	}
	if err := r.out.write(cmd, result, reports.Live(result, s.Declared(), origin)); err != nil {
		return err
	}
	if result.Lag.Behind {
		cmd.PrintErrln("warning: the machine fell behind real time") // the report may have gone to a file
	}
	var disagreement error
	if r.tolerance != nil {
		disagreement = result.Within(*r.tolerance)
	}
	return withStatus(statusFailed, errors.Join(disagreement, failedExpectations(result.Result)))
}

func (a *app) readLiveReport(path string) (reports.Report, error) {
	var result live.Result
	if err := readJSON(path, &result); err != nil {
		return reports.Report{}, err
	}
	if result.Result == nil || result.Simulated == nil {
		return reports.Report{}, notResult(path)
	}
	protocol, err := a.protocolOfResult(path, result.Result)
	if err != nil {
		return reports.Report{}, err
	}
	return reports.Live(&result, protocol, a.origin(path)), nil
}
