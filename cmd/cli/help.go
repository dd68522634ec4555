package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hearsay-sim/hearsay/scenarios"
)

// addHelp adds cobra's own commands now, rather than when it executes, so that they
// can be made to refuse a wrong word as the others do.
func addHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 100 "))
	root.SetFlagErrorFunc(suggestFlag)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = helpTopic
		case "completion":
			cmd.Args, cmd.RunE = nil, needSubcommand
		}
	}
}

func helpTopic(help *cobra.Command, args []string) error {
	topic, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("unknown command %q for %q", rest[0], topic.CommandPath())
	}
	return err
}

// needSubcommand runs a command that only groups others. Without it, cobra would
// answer a wrong word with help and success.
func needSubcommand(cmd *cobra.Command, _ []string) error {
	var words []string
	for _, child := range cmd.Commands() {
		words = append(words, child.Name())
	}
	return badInput("%s must be followed by one of: %s", cmd.Name(), strings.Join(words, ", "))
}

// suggestFlag names the flag that a slip, or a single dash, likely stands for.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	typed, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
	if likely := scenarios.Nearest(typed, names); likely != "" {
		return fmt.Errorf("%w; did you mean --%s?", err, likely)
	}
	return err
}
