package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/explain"
)

func (a *app) explainCommand() *cobra.Command {
	var (
		flags    scenarioFlags
		out      outputs
		question = explain.Worst
	)
	cmd := &cobra.Command{
		Use:   "explain SCENARIO",
		Short: "Say why a delivery was late or missing; by default the worst one",
		Example: fmt.Sprintf("  %[1]s explain statement/outbox-overflow\n"+
			"  %[1]s explain mine.yaml --item 12 --node 40", a.name),
		Args: takes("SCENARIO"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := flags.load(args[0])
			if err != nil {
				return err
			}
			if err := out.check(args...); err != nil {
				return err
			}
			options, done := a.watching(cmd, "explaining")
			e, err := explain.Explain(cmd.Context(), s, a.modelOf(s), question, append(options, sim.Workers(flags.workers))...)
			if done(); err != nil {
				return explainFailure(err, flags.origin("run", s).Command)
			}
			origin := flags.origin("explain", s, "--item", fmt.Sprint(e.Item), "--node", fmt.Sprint(e.Node.ID))
			return out.write(cmd, e, reports.Explanation(e, origin))
		},
	}
	flags.register(a, cmd)
	out.register(cmd)
	numberFlag(cmd, &question.Item, "item", "follow item `N`, counting from 0 in order of publication")
	numberFlag(cmd, &question.Node, "node", "follow it to node `N`, counting from 0 through the groups")
	return cmd
}

func numberFlag[T ~uint32](cmd *cobra.Command, number *T, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return errors.New("write a whole number, 0 or more")
		}
		*number = T(n)
		return nil
	})
}
