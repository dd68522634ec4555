package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/atomicfile"
	"github.com/hearsay-sim/hearsay/sim/torture"
)

// torturer is the torture command's flags.
type torturer struct {
	app      *app
	campaign torture.Campaign
	replay   string
	out      outputs
}

func (a *app) tortureCommand() *cobra.Command {
	t := torturer{app: a}
	cmd := &cobra.Command{
		Use:   "torture PROTOCOL",
		Short: "Look for faults with random scenarios, and shrink one that fails",
		Example: fmt.Sprintf("  %[1]s torture statement --runs 2000\n"+
			"  %[1]s torture statement --replay torture-statement-17.yaml", a.name),
		Args:              takes("PROTOCOL"),
		ValidArgsFunction: a.completeProtocol,
		RunE:              t.run,
	}
	cmd.Flags().IntVar(&t.campaign.Runs, "runs", 200, "run `N` random scenarios")
	cmd.Flags().Uint64Var(&t.campaign.Seed, "seed", 1, "give the first run seed `N`, and the others the seeds that follow")
	cmd.Flags().StringVar(&t.replay, "replay", "", "put the scenario in `FILE` through the checks, in place of random ones")
	cmd.MarkFlagsMutuallyExclusive("replay", "runs")
	cmd.MarkFlagsMutuallyExclusive("replay", "seed")
	workersFlag(cmd, &t.campaign.Workers)
	t.out.registerJSON(cmd)
	return cmd
}

func (t *torturer) run(cmd *cobra.Command, args []string) error {
	p, err := t.app.protocolNamed(args[0])
	if err != nil {
		return err
	}
	if err := cmp.Or(withStatus(statusBadInput, t.campaign.Check()), t.out.check(t.replay)); err != nil {
		return err
	}
	result, err := t.torture(cmd, t.app.models[slices.Index(t.app.protocols, p)])
	if err != nil {
		return err
	}
	var failure error
	if result.Failure != nil {
		failure = t.conclude(result)
	}
	return errors.Join(t.out.write(cmd, result, reports.Torture(result)), failure)
}

func (t *torturer) torture(cmd *cobra.Command, m sim.Model) (*torture.Result, error) {
	if cmd.Flags().Changed("replay") {
		s, err := scenarios.Load(t.replay, t.app.protocols)
		if err != nil {
			return nil, err
		}
		if name := m.Protocol().Name; s.Protocol != name {
			return nil, badInput("%s is a scenario for %s, not %s", t.replay, s.Protocol, name)
		}
		return torture.Replay(cmd.Context(), m, s)
	}
	bar := newProgress(cmd, "torturing")
	defer bar.clear()
	t.campaign.Progress = func(passed int) { bar.show(float64(passed) / float64(t.campaign.Runs)) }
	return torture.Run(cmd.Context(), m, t.campaign)
}

// conclude saves a failure's scenario, and returns the error that says how to replay it.
func (t *torturer) conclude(r *torture.Result) error {
	var failure error = r.Failure
	if stack := r.Failure.Stack; len(stack) > 0 {
		failure = fmt.Errorf("%w\n\n%s", failure, stack)
	}
	if t.replay != "" {
		return withStatus(statusFailed, failure)
	}
	path, err := saveBeside(fmt.Sprintf("torture-%s-%d", r.Protocol, r.Seed+uint64(r.Passed)), r.Failure.Scenario)
	if err != nil {
		return withStatus(statusFailed, fmt.Errorf("%w\nThe scenario could not be saved: %w", failure, err))
	}
	return withStatus(statusFailed, fmt.Errorf("%w\nReplay it with: %s", failure, shellJoin([]string{t.app.name, "torture", r.Protocol, "--replay", path})))
}

// saveBeside writes a scenario under a name that no other file has, since an
// earlier failure's may have been edited.
func saveBeside(stem, text string) (string, error) {
	for n, path := 2, stem+".yaml"; ; n, path = n+1, fmt.Sprintf("%s-%d.yaml", stem, n) {
		switch held, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			return path, atomicfile.Write(path, []byte(text))
		case err != nil || string(held) == text:
			return path, err
		}
	}
}
