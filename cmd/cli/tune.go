package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/sim/study"
)

// tuner is the tune command's flags.
type tuner struct {
	studyFlags
	spec study.TuneSpec
}

func (a *app) tuneCommand() *cobra.Command {
	var t tuner
	cmd := &cobra.Command{
		Use:   "tune SCENARIO --vary PATH=LOW..HIGH... --minimize METRIC",
		Short: "Find the best constants that satisfy the scenario's expectations",
		Long: "Find the best constants that satisfy the scenario's expectations and deliver as much as\n" +
			"the defaults. Two goals give the Pareto front. The winner is confirmed on fresh seeds.",
		Example: fmt.Sprintf("  %s tune mine.yaml --vary params.propagate_timeout=50ms..2s --minimize traffic.bytes", a.name),
		Args:    takes("SCENARIO"),
		RunE:    func(cmd *cobra.Command, args []string) error { return t.run(cmd, args[0]) },
	}
	t.register(a, cmd, 5)
	t.registerVary(cmd, "search `PATH=VALUES`: a range LOW..HIGH, then :log or :linear, or a list A,B,C (repeatable)")
	flags := cmd.Flags()
	flags.StringArrayVar(&t.spec.Minimize, "minimize", nil, "make `METRIC` as small as possible, such as latency.p99[full]")
	flags.StringArrayVar(&t.spec.Maximize, "maximize", nil, "make `METRIC` as large as possible")
	flags.IntVar(&t.spec.Candidates, "candidates", 0, "try at most `N` candidates (default: 40 for each path)")
	return cmd
}

func (t *tuner) run(cmd *cobra.Command, name string) error {
	subject, axes, err := t.subject(name)
	if err != nil {
		return err
	}
	t.spec.Axes, t.spec.Seeds = axes, t.seeds
	result, err := t.lab(cmd).Tune(cmd.Context(), subject, t.spec)
	if err != nil {
		return t.explain(err)
	}
	words := slices.Concat(repeated("--minimize", t.spec.Minimize), repeated("--maximize", t.spec.Maximize))
	if t.spec.Candidates > 0 {
		words = append(words, "--candidates", strconv.Itoa(t.spec.Candidates))
	}
	if err := t.out.write(cmd, result, reports.Study(result, t.origin("tune", subject, words...))); err != nil || result.Winner != nil {
		return err
	}
	return withStatus(statusFailed, errors.New("no candidate meets the expectations"))
}
