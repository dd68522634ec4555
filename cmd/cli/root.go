// Package cli is hearsay's command line. It knows no protocol: a program hands
// [Main] its models, and gets every command and report for them.
//
//	func main() { cli.Main(flood.Model{}, mine.Model{}) }
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// Main runs the command line of this process, and exits. The first Ctrl-C stops
// the work cleanly, and a second kills the process.
func Main(models ...sim.Model) {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restoreSignals)
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	os.Exit(Execute(ctx, os.Args, Streams{os.Stdin, os.Stdout, os.Stderr}, models...))
}

// Streams stand for a process's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Execute runs a command line, whose first word is the program's name, and
// returns its exit status.
func Execute(ctx context.Context, words []string, streams Streams, models ...sim.Model) int {
	a := &app{name: strings.TrimSuffix(filepath.Base(words[0]), ".exe"), models: models}
	for _, m := range models {
		a.protocols = append(a.protocols, sim.Declare(m))
	}
	root := a.rootCommand()
	root.SetArgs(words[1:])
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	addHelp(root) // after SetOut, since the completion commands keep their writer
	classifyErrors(root)
	cmd, err := root.ExecuteContextC(ctx)
	return int(conclude(ctx, cmd, err))
}

// app is what the commands share.
type app struct {
	name string
	// models and protocols are in the same order.
	models    []sim.Model
	protocols []*scenarios.Protocol
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   a.name,
		Short: "Run real protocol code across thousands of simulated peers",
		Long: "Run real protocol code across thousands of simulated peers.\n\n" +
			"A SCENARIO is a YAML file, or one of the bundled names that \"" + a.name + " scenarios\" lists.\n\n" +
			"Exit status: 0 success; 1 an expectation, invariant or check failed; 2 bad input or usage;\n" +
			"3 the run could not be completed; 130 interrupted.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		a.runCommand(),
		a.scenariosCommand(),
		a.initCommand(),
		a.showCommand(),
		a.paramsCommand(),
		a.schemaCommand(),
		a.reportCommand(),
		a.explainCommand(),
		a.divergeCommand(),
		a.linkCommand(),
		a.sweepCommand(),
		a.sweepTaskCommand(),
		a.mergeCommand(),
		a.tuneCommand(),
		a.capacityCommand(),
		a.checkCommand(),
		a.compareCommand(),
		a.tortureCommand(),
		a.liveCommand(),
	)
	a.addTools(root)
	return root
}

// protocolNamed refuses a name that this program was not built with.
func (a *app) protocolNamed(name string) (*scenarios.Protocol, error) {
	var names []string
	for _, p := range a.protocols {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return nil, badInput("unknown protocol %q; %s has %s", name, a.name, strings.Join(names, ", "))
}

// modelOf returns the model of a scenario that was loaded with a's protocols.
func (a *app) modelOf(s *scenarios.Scenario) sim.Model {
	return a.models[slices.IndexFunc(a.protocols, func(p *scenarios.Protocol) bool { return p.Name == s.Protocol })]
}

// release is for a packager to set, with -ldflags "-X PACKAGE.release=v1.2.3".
var release string

// version is otherwise what the Go tool stamped on the build: a tag, or a commit
// and its date.
func version() string {
	stamp := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		stamp = info.Main.Version
	}
	return cmp.Or(release, stamp, "(devel)")
}

// takes returns the check for a command whose usage line names these arguments.
// A name in brackets is optional.
func takes(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("%s is missing", names[len(args)])
		}
		return nil
	}
}
