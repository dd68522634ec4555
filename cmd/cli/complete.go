package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/scenarios"
)

// completeScenario offers bundled names. If none fits, the shell offers files.
func (a *app) completeScenario(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, b := range a.library() {
		if strings.HasPrefix(b.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(b.Name, b.Description))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

// completePath offers the PATH= of a flag, from the scenario already on the line.
func (a *app) completePath(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(args) == 0 {
		return nil, directive
	}
	s, err := scenarios.Load(args[0], a.protocols)
	if err != nil {
		return nil, directive
	}
	var paths []cobra.Completion
	for _, path := range s.Paths() {
		if strings.HasPrefix(path, typed) {
			paths = append(paths, path+"=")
		}
	}
	return paths, directive
}

func (a *app) completeProtocol(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, p := range a.protocols {
		names = append(names, cobra.CompletionWithDesc(p.Name, p.Summary))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
