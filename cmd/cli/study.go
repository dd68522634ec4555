package cli

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/study"
	"github.com/hearsay-sim/hearsay/sim/study/space"
)

// studyFlags are the flags of every command that does many runs.
type studyFlags struct {
	scenarioFlags
	out       outputs
	seeds     int
	varied    []string
	maxMemory param.Bytes
}

func (f *studyFlags) register(a *app, cmd *cobra.Command, seeds int) {
	f.scenarioFlags.register(a, cmd)
	f.out.register(cmd)
	cmd.Flags().IntVar(&f.seeds, "seeds", seeds, "run on `N` seeds, counting up from the scenario's")
	sizeFlag(cmd, &f.maxMemory, "max-memory", "keep the runs, together, within `SIZE` (default: most of what is free)")
}

func (f *studyFlags) registerVary(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVar(&f.varied, "vary", nil, usage)
	_ = cmd.MarkFlagRequired("vary") // these fail only for an unknown flag
	_ = cmd.RegisterFlagCompletionFunc("vary", f.app.completePath)
}

// subject loads a scenario and the axes along which it is varied.
func (f *studyFlags) subject(name string) (study.Subject, []space.Axis, error) {
	s, err := f.load(name, scenarios.Varying(space.Paths(f.varied)...))
	if err != nil {
		return study.Subject{}, nil, err
	}
	subject := study.Subject{Scenario: s, Model: f.app.modelOf(s)}
	axes, err := subject.Axes(f.varied)
	if err == nil {
		err = f.out.check(name)
	}
	return subject, axes, err
}

// origin gives the command that repeats the study, with further words.
func (f *studyFlags) origin(verb string, s study.Subject, more ...string) reports.Origin {
	words := append(repeated("--vary", f.varied), "--seeds", strconv.Itoa(f.seeds))
	return f.scenarioFlags.origin(verb, s.Scenario, append(words, more...)...)
}

func repeated(flag string, values []string) []string {
	var words []string
	for _, v := range values {
		words = append(words, flag, v)
	}
	return words
}

func (f *studyFlags) lab(cmd *cobra.Command) *study.Lab {
	return &study.Lab{Workers: f.workers, Memory: f.maxMemory, Progress: studyProgress(cmd)}
}

// studyProgress shows a bar on a terminal. A log gets a line now and then, since CI
// servers end a job that is silent for long.
func studyProgress(cmd *cobra.Command) func(stage string, done, total int) {
	const quiet = 30 * time.Second
	var bar *progress
	spoke := time.Now()
	return func(stage string, done, total int) {
		if done == 0 {
			bar = newProgress(cmd, stage)
		}
		if bar.show(float64(done) / float64(total)); done == total {
			bar.clear()
		}
		if bar.terminal == nil && time.Since(spoke) > quiet {
			cmd.PrintErrf("%s: %d of %s done\n", stage, done, reports.Count(total, "run"))
			spoke = time.Now()
		}
	}
}

// explain gives a study's error its status, and a failed run the command that replays it.
func (f *scenarioFlags) explain(err error, replay ...string) error {
	run, ok := errors.AsType[*study.RunError](err)
	if !ok {
		return err
	}
	words := append([]string{f.app.name, "run", run.Source}, repeated("--set", f.sets)...)
	words = append(append(words, repeated("--set", run.Settings.Strings())...), "--seed", strconv.FormatUint(run.Seed, 10))
	return explainFailure(err, shellJoin(append(words, replay...)))
}

// shareFlag adds a flag that takes a percentage.
func shareFlag(cmd *cobra.Command, share *float64, name string, initial float64, usage string) {
	*share = initial
	cmd.Flags().Func(name, fmt.Sprintf("%s (default %s)", usage, reports.Format(initial, param.UnitRatio)), func(text string) error {
		v, err := param.NewConstant(name, param.UnitRatio, "", "0%..10000%", usage).Parse(text)
		*share = v.Base()
		return err
	})
}

func percent(share float64) string { return param.Ratio(share*float64(param.Whole) + 0.5).String() }

// repeat is run with --seeds.
func (r *runner) repeat(cmd *cobra.Command, s *scenarios.Scenario) error {
	options, replay := r.options()
	lab := study.Lab{Workers: r.workers, Memory: r.maxMemory, Options: options, Progress: studyProgress(cmd)}
	result, err := lab.Repeat(cmd.Context(), study.Subject{Scenario: s, Model: r.app.modelOf(s)}, r.seeds)
	if err != nil {
		return r.explain(err, replay...)
	}
	origin := r.origin("run", s, append(replay, "--seeds", strconv.Itoa(r.seeds))...)
	if err := r.out.write(cmd, result, reports.Study(result, origin)); err != nil {
		return err
	}
	var failures []error
	for _, c := range result.Checks.Failed() {
		failures = append(failures, fmt.Errorf("expectation failed on %d of %d seeds: %s", len(c.FailedOn), r.seeds, c.Expect))
	}
	return withStatus(statusFailed, errors.Join(failures...))
}
