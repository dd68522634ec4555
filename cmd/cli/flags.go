package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
)

// scenarioFlags are the flags of every command that takes a scenario.
type scenarioFlags struct {
	app  *app
	sets []string
	// seed is nil unless it overrides the scenario's.
	seed *uint64
	// workers is 0 for as many as there are processors.
	workers int
}

// register also completes the command's arguments as scenarios.
func (f *scenarioFlags) register(a *app, cmd *cobra.Command) {
	f.app = a
	flags := cmd.Flags()
	flags.StringArrayVar(&f.sets, "set", nil, "change the scenario, as `PATH=VALUE`, e.g. nodes.full.count=5000 (repeatable)")
	flags.Func("seed", "use seed `N` in place of the scenario's", func(text string) error {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return errors.New("write a whole number, 0 or more")
		}
		f.seed = &seed
		return nil
	})
	workersFlag(cmd, &f.workers)
	cmd.ValidArgsFunction = a.completeScenario
	_ = cmd.RegisterFlagCompletionFunc("set", a.completePath) // fails only for an unknown flag
}

func workersFlag(cmd *cobra.Command, workers *int) {
	cmd.Flags().Func("workers", "use `N` processors (default: all); results do not depend on it", func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 {
			return errors.New("write a whole number, 1 or more")
		}
		*workers = n
		return nil
	})
}

// load reads a scenario with the flags applied.
func (f *scenarioFlags) load(name string, options ...scenarios.Option) (*scenarios.Scenario, error) {
	all := []scenarios.Option{scenarios.Set(f.sets...)}
	if f.seed != nil {
		all = append(all, scenarios.Seed(*f.seed))
	}
	return scenarios.Load(name, f.app.protocols, append(all, options...)...)
}

// origin gives the command that applies verb to s again, with further words.
func (f *scenarioFlags) origin(verb string, s *scenarios.Scenario, more ...string) reports.Origin {
	words := []string{f.app.name, verb, s.Name}
	for _, set := range f.sets {
		words = append(words, "--set", set)
	}
	words = append(words, "--seed", strconv.FormatUint(s.Seed, 10))
	origin := f.app.origin(s.Name)
	origin.Command = shellJoin(append(words, more...))
	return origin
}

// origin is that of a result whose command is not known.
func (a *app) origin(name string) reports.Origin {
	return reports.Origin{Name: name, Version: a.name + " " + version()}
}

// shellJoin returns a line that a POSIX shell splits into the same words.
func shellJoin(words []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%.,:/"
	quoted := make([]string, len(words))
	for i, word := range words {
		if word == "" || strings.Trim(word, plain) != "" {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}

// sizeFlag adds a flag that takes an amount of bytes above 0, such as 8GiB.
func sizeFlag(cmd *cobra.Command, size *param.Bytes, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		v, err := param.NewConstant(name, param.UnitBytes, "", "1B..unlimited", usage).Parse(text)
		*size = param.Bytes(v.Int)
		return err
	})
}
