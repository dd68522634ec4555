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

// checker is the check command's flags.
type checker struct {
	studyFlags
	spec study.GateSpec
}

func (a *app) checkCommand() *cobra.Command {
	var c checker
	cmd := &cobra.Command{
		Use:   "check SCENARIO... --baseline DIR",
		Short: "Fail if scenarios break their expectations, or do worse than their baselines",
		Long: "Fail if scenarios break their expectations, or do worse than their baselines.\n\n" +
			"A metric is worse if its change is both significant over the seeds and beyond the\n" +
			"tolerance. Unless --seeds is given, each scenario has as many as its baseline.",
		Example: fmt.Sprintf("  %[1]s check gates/*.yaml --baseline baselines --update\n"+
			"  %[1]s check gates/*.yaml --baseline baselines --junit check.xml --markdown check.md", a.name),
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	c.register(a, cmd, study.DefaultSeeds)
	registerCriteria(cmd, &c.out, &c.spec.Criteria)
	registerFolder(cmd, &c.spec.Dir, "baseline", "keep one baseline for each scenario in `DIR`")
	cmd.Flags().BoolVar(&c.spec.Update, "update", false, "record the baselines anew")
	return cmd
}

func registerCriteria(cmd *cobra.Command, out *outputs, c *study.Criteria) {
	shareFlag(cmd, &c.Tolerance, "tolerance", study.DefaultTolerance, "let a metric get worse by this `SHARE` of its old value")
	cmd.Flags().StringArrayVar(&c.Metrics, "metric", nil, "test `METRIC`, such as latency.p99[light], in place of the usual ones (repeatable)")
	out.add(cmd, "junit", "write the verdicts to `FILE` as JUnit XML", func(result any, _ reports.Report) ([]byte, error) {
		return reports.JUnit(result.(*study.Comparison))
	})
}

func criteriaWords(c study.Criteria) []string {
	return append(repeated("--metric", c.Metrics), "--tolerance", percent(c.Tolerance))
}

func (c *checker) run(cmd *cobra.Command, names []string) error {
	words := slices.Concat([]string{c.app.name, "check"}, names, []string{"--baseline", c.spec.Dir}, repeated("--set", c.sets), criteriaWords(c.spec.Criteria))
	if cmd.Flags().Changed("seeds") {
		if c.seeds == 0 {
			return badInput("--seeds must be 1 or more")
		}
		c.spec.Seeds, words = c.seeds, append(words, "--seeds", strconv.Itoa(c.seeds))
	}
	if c.seed != nil {
		words = append(words, "--seed", strconv.FormatUint(*c.seed, 10))
	}
	subjects, failures := make([]study.Subject, len(names)), make([]error, len(names))
	for i, name := range names {
		subjects[i], _, failures[i] = c.subject(name)
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	result, err := c.lab(cmd).Check(cmd.Context(), subjects, c.spec)
	if err != nil {
		return c.explain(err)
	}
	return c.app.writeComparison(cmd, &c.out, result, words)
}

func (a *app) writeComparison(cmd *cobra.Command, out *outputs, result *study.Comparison, words []string) error {
	origin := a.origin(result.After)
	origin.Command = shellJoin(words)
	if err := out.write(cmd, result, reports.Study(result, origin)); err != nil {
		return err
	}
	var failures []error
	for _, c := range result.Cases {
		if !c.Passed {
			failures = append(failures, fmt.Errorf("%s failed: %s", cmd.Name(), c.Name))
		}
	}
	return withStatus(statusFailed, errors.Join(failures...))
}

func (a *app) compareCommand() *cobra.Command {
	var out outputs
	var criteria study.Criteria
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Set two results, baselines or sweeps side by side, and fail if B is worse",
		Example: fmt.Sprintf("  %[1]s run mine.yaml --seeds 10 --json a.json\n"+
			"  %[1]s run mine.yaml --seeds 10 --json b.json --set network.transport=bbr\n  %[1]s compare a.json b.json", a.name),
		Args: takes("A", "B"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := out.check(args...); err != nil {
				return err
			}
			result, err := study.Compare(args[0], args[1], criteria, a.models)
			if err != nil {
				return err
			}
			return a.writeComparison(cmd, &out, result, slices.Concat([]string{a.name, "compare"}, args, criteriaWords(criteria)))
		},
	}
	out.register(cmd)
	registerCriteria(cmd, &out, &criteria)
	return cmd
}
