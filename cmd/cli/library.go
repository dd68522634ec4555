package cli

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/atomicfile"
)

// library lists the bundled scenarios that this program's models can run.
func (a *app) library() []scenarios.Bundled {
	return slices.DeleteFunc(slices.Clone(scenarios.Library()), func(b scenarios.Bundled) bool {
		_, err := a.protocolNamed(path.Dir(b.Name))
		return err != nil
	})
}

func (a *app) scenariosCommand() *cobra.Command {
	var out outputs
	cmd := &cobra.Command{
		Use:               "scenarios [PROTOCOL]",
		Short:             "List the bundled scenarios",
		SuggestFor:        []string{"list", "ls", "examples"},
		Args:              takes("[PROTOCOL]"),
		ValidArgsFunction: a.completeProtocol,
		RunE: func(cmd *cobra.Command, args []string) error {
			prefix := ""
			if len(args) > 0 {
				p, err := a.protocolNamed(args[0])
				if err != nil {
					return err
				}
				prefix = p.Name + "/"
			}
			if err := out.check(); err != nil {
				return err
			}
			return a.listScenarios(cmd, &out, prefix)
		},
	}
	out.registerJSON(cmd)
	return cmd
}

func (a *app) listScenarios(cmd *cobra.Command, out *outputs, prefix string) error {
	type entry struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	entries, table := []entry{}, reports.Table{Columns: []string{"scenario", "description"}}
	for _, b := range a.library() {
		if strings.HasPrefix(b.Name, prefix) {
			entries = append(entries, entry{b.Name, b.Description})
			table.Add(reports.Word(b.Name), reports.Word(b.Description))
		}
	}
	hint := reports.Text(`Run one with "` + a.name + ` run NAME", or copy it to edit with "` + a.name + ` init NAME".`)
	if len(entries) == 0 {
		hint = "No scenario is bundled."
	}
	return out.write(cmd, entries, reports.Report{Sections: []reports.Section{{Blocks: []reports.Block{table, hint}}}})
}

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init NAME [FILE]",
		Short: "Write a commented copy of a bundled scenario to edit",
		Long: "Write a commented copy of a bundled scenario to edit.\n\n" +
			"FILE defaults to the last part of NAME with .yaml, and - is standard output.\n" +
			"A file that exists is left alone.",
		Args:              takes("NAME", "[FILE]"),
		ValidArgsFunction: a.completeScenario,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := scenarios.BundledText(args[0])
			if err != nil {
				return withStatus(statusBadInput, err)
			}
			file := strings.TrimSuffix(path.Base(args[0]), ".yaml") + ".yaml"
			if len(args) > 1 {
				file = args[1]
			}
			return a.writeCopy(cmd, file, text)
		},
	}
}

func (a *app) writeCopy(cmd *cobra.Command, file string, text []byte) error {
	if file == "-" {
		_, err := cmd.OutOrStdout().Write(text)
		return err
	}
	if err := atomicfile.Check(file); err != nil {
		return withStatus(statusBadInput, err)
	}
	if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return badInput("%s exists already; name another file after the scenario", file)
	}
	if err := atomicfile.Write(file, text); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s. Edit it, then: %s\n", file, shellJoin([]string{a.name, "run", file}))
	return nil
}
