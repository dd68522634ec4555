package cli

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
)

func (a *app) paramsCommand() *cobra.Command {
	var out outputs
	cmd := &cobra.Command{
		Use:               "params PROTOCOL",
		Short:             "List a protocol's constants, behaviours, events and metrics",
		Args:              takes("PROTOCOL"),
		ValidArgsFunction: a.completeProtocol,
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.protocolNamed(args[0])
			if err != nil {
				return err
			}
			if err := out.check(); err != nil {
				return err
			}
			reference := reports.Reference(p)
			reference.Sections = append(reference.Sections, reports.CommonMetrics())
			return out.write(cmd, declarationsOf(p), reference)
		},
	}
	out.registerJSON(cmd)
	return cmd
}

// declarations is what params writes as JSON.
type declarations struct {
	Protocol  string             `json:"protocol"`
	Constants []declaredConstant `json:"constants"`
	Metrics   []declaredMetric   `json:"metrics"`
}

type declaredConstant struct {
	Name    string `json:"name"`
	Unit    string `json:"unit"`
	Default string `json:"default,omitempty"`
	Allowed string `json:"allowed"`
	Meaning string `json:"meaning"`
}

type declaredMetric struct {
	Name    string `json:"name"`
	Unit    string `json:"unit"`
	Worse   string `json:"worse"`
	Meaning string `json:"meaning"`
}

func declarationsOf(p *scenarios.Protocol) declarations {
	d := declarations{Protocol: p.Name}
	for _, c := range p.Constants().Constants() {
		declared := declaredConstant{Name: c.Name, Unit: string(c.Unit), Allowed: c.Allowed(), Meaning: c.Meaning}
		if c.Default.Unit != "" {
			declared.Default = c.Default.String()
		}
		d.Constants = append(d.Constants, declared)
	}
	for _, m := range p.Figures {
		d.Metrics = append(d.Metrics, declaredMetric{m.Name, string(m.Unit), string(m.Worse), m.Meaning})
	}
	return d
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of scenario files, for an editor",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := scenarios.Schema(a.protocols)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(append(bytes.TrimSpace(schema), '\n'))
			return err
		},
	}
}
