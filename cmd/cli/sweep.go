package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/sim/atomicfile"
	"github.com/hearsay-sim/hearsay/sim/study"
	"github.com/hearsay-sim/hearsay/sim/study/slurm"
)

// sweeper is the sweep command's flags.
type sweeper struct {
	studyFlags
	spec     study.SweepSpec
	executor string
	cluster  study.Cluster
}

func (a *app) sweepCommand() *cobra.Command {
	var s sweeper
	cmd := &cobra.Command{
		Use:   "sweep SCENARIO --vary PATH=A,B,C... --out DIR",
		Short: "Run a grid of settings, and write one row for each run to DIR/runs.csv",
		Long: "Run a grid of settings, and write one row for each run to DIR/runs.csv.\n\n" +
			"Runs are stored in DIR as they finish. The same command resumes a sweep that was\n" +
			"stopped, and a changed one does only the runs that changed.",
		Example: fmt.Sprintf("  %[1]s sweep mine.yaml --vary network.loss=0%%,1%%,2%% --seeds 5 --out loss\n"+
			"  %[1]s sweep mine.yaml --vary params.propagate_timeout=50ms..2s:8 --out tick --executor slurm", a.name),
		Args: takes("SCENARIO"),
		RunE: func(cmd *cobra.Command, args []string) error { return s.run(cmd, args[0]) },
	}
	s.register(a, cmd, 1)
	s.registerVary(cmd, "vary `PATH=VALUES`: a list A,B,C or a range LOW..HIGH, then :N values, :+STEP or :log (repeatable)")
	registerFolder(cmd, &s.spec.Dir, "out", "store the runs in `DIR`")
	flags := cmd.Flags()
	flags.StringArrayVar(&s.spec.Metrics, "metric", nil, "show `METRIC`, such as latency.p99[light], in place of the usual ones (repeatable)")
	flags.Func("shard", "do only part `I/N` of the runs, with I from 1; merge joins the parts", func(text string) (err error) {
		s.spec.Shard, err = study.ParseShard(text)
		return err
	})
	flags.StringVar(&s.executor, "executor", "local", "run on this machine (local) or as job arrays (slurm)")
	flags.StringArrayVar(&s.cluster.Options, "sbatch", nil, "give sbatch these `OPTIONS`, such as '--partition=short --time=30' (repeatable)")
	flags.IntVar(&s.cluster.Tasks, "tasks", 0, "spread the runs over at most `N` Slurm tasks (default: the cluster's array limit)")
	flags.BoolVar(&s.cluster.Detach, "detach", false, "submit to Slurm and return; the same command later collects the results")
	return cmd
}

// registerFolder adds a flag that must name a folder.
func registerFolder(cmd *cobra.Command, dir *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(path string) error {
		if *dir = path; path == "" || path[0] == '-' {
			return errors.New("name a folder")
		}
		return nil
	})
	_ = cmd.MarkFlagRequired(name) // these fail only for an unknown flag
	_ = cmd.MarkFlagDirname(name)
}

func (s *sweeper) run(cmd *cobra.Command, name string) error {
	if err := s.checkExecutor(); err != nil {
		return withStatus(statusBadInput, err)
	}
	// The folder comes first, so that reports can be written into it.
	if _, err := os.Lstat(s.spec.Dir); err != nil {
		if err := os.MkdirAll(s.spec.Dir, 0o777); err != nil {
			return badInput("--out: %w", err)
		}
		defer os.Remove(s.spec.Dir) // succeeds only if a refusal has left it empty
	}
	subject, axes, err := s.subject(name)
	if err != nil {
		return err
	}
	s.spec.Axes, s.spec.Seeds = axes, s.seeds
	sweep, err := study.NewSweep(subject, s.spec)
	if err != nil {
		return err
	}
	err = s.execute(cmd, sweep)
	if errors.Is(err, study.ErrQueued) {
		cmd.PrintErrf("%s. Run the same command again to collect it, or see it so far with: %s\n", err, shellJoin([]string{s.app.name, "report", s.spec.Dir}))
		return nil
	}
	if cmd.Context().Err() != nil {
		return cmd.Context().Err()
	}
	origin := s.origin("sweep", subject, append(repeated("--metric", s.spec.Metrics), "--out", s.spec.Dir)...)
	return errors.Join(err, writeSurvey(cmd, &s.out, sweep.Survey(), s.spec.Dir, origin))
}

func (s *sweeper) checkExecutor() error {
	switch c := s.cluster; {
	case s.executor != "local" && s.executor != "slurm":
		return fmt.Errorf("--executor %s: choose local or slurm", s.executor)
	case c.Tasks < 0:
		return errors.New("--tasks must be 1 or more")
	case s.executor == "slurm":
		return slurm.Check(c.Options)
	case c.Options != nil || c.Tasks > 0 || c.Detach:
		return errors.New("--sbatch, --tasks and --detach need --executor slurm")
	}
	return nil
}

func (s *sweeper) execute(cmd *cobra.Command, sweep *study.Sweep) error {
	if s.executor == "slurm" {
		s.cluster.Notify = func(message string) { cmd.PrintErrln(message) }
		return sweep.RunOn(cmd.Context(), &s.cluster)
	}
	ran, reused, err := sweep.Run(cmd.Context(), s.lab(cmd))
	if err == nil {
		cmd.PrintErrf("Did %s, and found %d already stored.\n", reports.Count(ran, "run"), reused)
	}
	return err
}

func writeSurvey(cmd *cobra.Command, out *outputs, survey *study.Survey, dir string, origin reports.Origin) error {
	table := filepath.Join(dir, "runs.csv")
	if err := errors.Join(atomicfile.Write(table, reports.RunsCSV(survey)), out.write(cmd, survey, reports.Study(survey, origin))); err != nil {
		return err
	}
	cmd.PrintErrln("\nWrote", table+".")
	if failed, missing := survey.Count(study.Failed), survey.Count(study.Missing); failed+missing > 0 {
		return fmt.Errorf("the sweep is incomplete: %d failed and %d missing", failed, missing)
	}
	return nil
}

func (a *app) mergeCommand() *cobra.Command {
	var out outputs
	var dir string
	cmd := &cobra.Command{
		Use:     "merge DIR... --out DIR",
		Short:   "Join the shards of a sweep",
		Example: fmt.Sprintf("  %s merge shard-1 shard-2 shard-3 --out all", a.name),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			survey, err := study.Merge(args, dir)
			if err == nil {
				err = out.check()
			}
			if err != nil {
				return err
			}
			return writeSurvey(cmd, &out, survey, dir, a.origin(dir))
		},
	}
	out.register(cmd)
	registerFolder(cmd, &dir, "out", "join them in `DIR`, which may be one of them")
	return cmd
}

// sweepTaskCommand is what each task of a Slurm array runs.
func (a *app) sweepTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    study.TaskCommand + " FOLDER TASK",
		Hidden: true,
		Args:   takes("FOLDER", "TASK"),
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := strconv.Atoi(args[1])
			if err != nil {
				return withStatus(statusBadInput, err)
			}
			// The node's other processors belong to other jobs.
			granted, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK"))
			lab := study.Lab{Workers: max(granted, 1), Progress: studyProgress(cmd)}
			return lab.RunTask(cmd.Context(), args[0], task, a.models)
		},
	}
}
