package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/sim"
)

// addTools adds the commands that the models bring.
func (a *app) addTools(root *cobra.Command) {
	for _, m := range a.models {
		toolbox, ok := m.(sim.Toolbox)
		if !ok {
			continue
		}
		for _, tool := range toolbox.Tools() {
			parent := root
			for i, word := range tool.Path[:len(tool.Path)-1] {
				parent = toolGroup(parent, word, tool.Path[i+1])
			}
			parent.AddCommand(toolCommand(tool))
		}
	}
}

// toolGroup returns the command for a word that tools share, such as decode, and
// notes that the next word may follow it.
func toolGroup(parent *cobra.Command, word, next string) *cobra.Command {
	var group *cobra.Command
	if i := slices.IndexFunc(parent.Commands(), func(c *cobra.Command) bool { return c.Name() == word }); i >= 0 {
		group = parent.Commands()[i]
		group.Short += ", " + next
		return group
	}
	group = &cobra.Command{
		Use:   word,
		Short: strings.ToUpper(word[:1]) + word[1:] + " one of: " + next,
		RunE:  needSubcommand,
	}
	parent.AddCommand(group)
	return group
}

func toolCommand(tool sim.Tool) *cobra.Command {
	// A list of commands has room for the first clause only.
	brief, _, _ := strings.Cut(strings.ReplaceAll(tool.Summary, ": ", ", "), ", ")
	return &cobra.Command{
		Use:   tool.Path[len(tool.Path)-1] + " " + tool.Argument,
		Short: brief,
		Long:  strings.Replace(tool.Summary, ": ", ":\n", 1),
		Args:  takes(tool.Argument),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := tool.Run(cmd.Context(), args[0], interruptible(cmd.Context(), cmd.InOrStdin()), cmd.OutOrStdout())
			if errors.Is(err, sim.ErrRejected) {
				return withStatus(statusFailed, err)
			}
			return withStatus(statusBadInput, err)
		},
	}
}

// interruptible lets Ctrl-C end a wait for input.
func interruptible(ctx context.Context, in io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		var (
			n    int
			err  error
			done = make(chan struct{})
			own  = make([]byte, len(p)) // an abandoned read must not write to p
		)
		go func() {
			defer close(done)
			n, err = in.Read(own)
		}()
		select {
		case <-done:
			return copy(p, own[:n]), err
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	})
}

type readerFunc func(p []byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }
