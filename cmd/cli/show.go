package cli

import (
	"bytes"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

func (a *app) showCommand() *cobra.Command {
	var (
		flags scenarioFlags
		out   outputs
	)
	cmd := &cobra.Command{
		Use:   "show SCENARIO",
		Short: "Validate a scenario and print it with every default filled in",
		Long: "Validate a scenario and print it with every default filled in.\n\n" +
			"The output is itself a scenario. Comments at its end describe the graph.",
		SuggestFor: []string{"validate", "lint"},
		Args:       takes("SCENARIO"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := flags.load(args[0])
			if err != nil {
				return err
			}
			if err := out.check(args...); err != nil {
				return err
			}
			p, err := a.preview(s)
			if err != nil {
				return err
			}
			for _, warning := range p.Warnings {
				cmd.PrintErrln("warning:", warning)
			}
			return out.writeWith(cmd, p.text(), p, reports.Report{})
		},
	}
	flags.register(a, cmd)
	out.registerJSON(cmd)
	return cmd
}

// preview is what show writes as JSON.
type preview struct {
	Scenario *scenarios.Scenario `json:"scenario"`
	// Graph is nil if it would not fit in memory.
	Graph *graphSummary `json:"graph"`
	// Memory is the least that a run needs.
	Memory   param.Bytes `json:"memory"`
	Warnings []string    `json:"warnings,omitempty"`
}

type graphSummary struct {
	Nodes      int     `json:"nodes"`
	Links      int     `json:"links"`
	Components int     `json:"components"`
	Largest    int     `json:"largest_component"`
	DegreeMin  int     `json:"degree_min"`
	DegreeMean float64 `json:"degree_mean"`
	DegreeMax  int     `json:"degree_max"`
	// Diameter is a lower bound unless it is Exact.
	Diameter int  `json:"diameter"`
	Exact    bool `json:"diameter_exact"`
}

// preview has the model prepare a run, since it may add links or refuse.
func (a *app) preview(s *scenarios.Scenario) (preview, error) {
	model := a.modelOf(s)
	p := preview{Scenario: s, Memory: sim.EstimateMemory(s, model)}
	if p.Memory > sim.AvailableMemory()/2 {
		p.Warnings = append(s.Warnings(), "a run may not fit in this machine's memory, so the graph was not drawn")
		return p, nil
	}
	stage, err := sim.NewStage(s, model, sim.Warn(func(warning string) { p.Warnings = append(p.Warnings, warning) }))
	if err != nil {
		return preview{}, err
	}
	g := stage.World.Graph.Summary()
	p.Graph = &graphSummary{g.Nodes, g.Links, g.Components, g.Largest, g.DegreeMin, g.DegreeMean, g.DegreeMax, g.Diameter, g.Exact}
	return p, nil
}

func (p preview) text() []byte {
	var out bytes.Buffer
	out.Write(p.Scenario.YAML())
	out.WriteString("\n")
	if g := p.Graph; g != nil {
		fmt.Fprintf(&out, "# graph: %s, %s\n", reports.Count(g.Nodes, "node"), reports.Count(g.Links, "link"))
		fmt.Fprintf(&out, "# degree: min %d, mean %s, max %d\n", g.DegreeMin, reports.Format(g.DegreeMean, param.UnitNumber), g.DegreeMax)
		bound := "at least "
		if g.Exact {
			bound = ""
		}
		fmt.Fprintf(&out, "# diameter: %s%s\n", bound, reports.Count(g.Diameter, "hop"))
		fmt.Fprintf(&out, "# components: %d, the largest of %s\n", g.Components, reports.Count(g.Largest, "node"))
	}
	fmt.Fprintf(&out, "# memory: at least %s\n", reports.Format(float64(p.Memory), param.UnitBytes))
	return out.Bytes()
}
