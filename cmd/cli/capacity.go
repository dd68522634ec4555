package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/sim/study"
)

// planner is the capacity command's flags.
type planner struct {
	studyFlags
	spec study.CapacitySpec
}

func (a *app) capacityCommand() *cobra.Command {
	var p planner
	cmd := &cobra.Command{
		Use:   "capacity SCENARIO --vary PATH=LOW..HIGH",
		Short: "Find where the scenario's expectations start to fail, and what runs out",
		Long: "Find where the scenario's expectations start to fail, and what runs out.\n\n" +
			"The limit holds on every seed, and on longer runs in which no backlog may grow.",
		Example: fmt.Sprintf("  %[1]s capacity mine.yaml --vary workload.chat.rate=100/s..10000/s\n"+
			"  %[1]s capacity mine.yaml --vary nodes.full.up=1Mbit/s..100Mbit/s --html plan.html", a.name),
		Args: takes("SCENARIO"),
		RunE: func(cmd *cobra.Command, args []string) error { return p.run(cmd, args[0]) },
	}
	p.register(a, cmd, 3)
	p.registerVary(cmd, "search `PATH=LOW..HIGH`, then :log or :linear")
	shareFlag(cmd, &p.spec.Precision, "precision", 0.02, "close in on the limit to within this `SHARE`")
	cmd.Flags().IntVar(&p.spec.Longer, "longer", 0, "confirm on runs up to `N` times the scenario's duration (default: 16, or 64 if runs are small)")
	return cmd
}

func (p *planner) run(cmd *cobra.Command, name string) error {
	if len(p.varied) > 1 {
		return badInput("capacity varies one path; fix the others with --set, or use sweep")
	}
	subject, axes, err := p.subject(name)
	if err != nil {
		return err
	}
	p.spec.Axis, p.spec.Seeds = axes[0], p.seeds
	result, err := p.lab(cmd).Capacity(cmd.Context(), subject, p.spec)
	if err != nil {
		return p.explain(err)
	}
	words := []string{"--precision", percent(p.spec.Precision)}
	if p.spec.Longer > 0 {
		words = append(words, "--longer", strconv.Itoa(p.spec.Longer))
	}
	origin := p.origin("capacity", subject, words...)
	if err := p.out.write(cmd, result, reports.Study(result, origin)); err != nil || result.Finding != study.NothingHolds {
		return err
	}
	return withStatus(statusFailed, errors.New("no value in the range holds"))
}
