package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/atomicfile"
	"github.com/hearsay-sim/hearsay/sim/explain"
)

// traceFlags are the flags that ask a run for a trace.
type traceFlags struct {
	out          *outputs
	nodes, items []uint
	from, to     time.Duration
}

func (f *traceFlags) register(cmd *cobra.Command, out *outputs) {
	flags := cmd.Flags()
	f.out = out
	out.add(cmd, "trace", "write every event to `FILE`, as JSON Lines", nil)
	flags.UintSliceVar(&f.nodes, "trace-node", nil, "trace only what happens at the nodes `N,...`")
	flags.UintSliceVar(&f.items, "trace-item", nil, "trace only what happens to the items `N,...`")
	flags.Func("trace-time", "trace only the time `FROM..TO`, e.g. 10s..12s", func(text string) error {
		low, high, _ := strings.Cut(text, "..")
		from, errFrom := param.Parse(param.UnitDuration, low)
		to, errTo := param.Parse(param.UnitDuration, high)
		if errFrom != nil || errTo != nil || from.Int >= to.Int {
			return errors.New("write an earlier and a later time, such as 10s..12s")
		}
		f.from, f.to = time.Duration(from.Int), time.Duration(to.Int)
		return nil
	})
}

func (f *traceFlags) filter(s *scenarios.Scenario, wanted bool) (sim.Filter, error) {
	filter := sim.Filter{From: f.from, To: f.to}
	if !wanted && (len(f.nodes)+len(f.items) > 0 || f.to > 0) {
		return filter, badInput("--trace-node, --trace-item and --trace-time need --trace FILE")
	}
	for _, n := range f.nodes {
		if n >= uint(s.Nodes()) {
			return filter, badInput("--trace-node: there is no node %d: there are %d, numbered from 0", n, s.Nodes())
		}
		filter.Nodes = append(filter.Nodes, sim.NodeID(n))
	}
	for _, item := range f.items {
		filter.Items = append(filter.Items, sim.ItemID(min(item, uint(sim.NoItem)-1)))
	}
	return filter, nil
}

// around calls run with the option that traces it, if one was asked for. The trace
// of a run that a node brought down is kept, since that is when it is wanted most.
func (f *traceFlags) around(cmd *cobra.Command, s *scenarios.Scenario, run func(...sim.Option) (*sim.Result, error)) (result *sim.Result, err error) {
	file, wanted := f.out.find("trace")
	filter, err := f.filter(s, wanted)
	if err != nil {
		return nil, err
	}
	if !wanted {
		return run()
	}
	write := func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		result, err = run(sim.Trace(filter, explain.JSONLines(buffered)))
		if _, failed := errors.AsType[*sim.Failure](err); err != nil && !failed {
			return err
		}
		return buffered.Flush()
	}
	var written error
	if file.isStandard() {
		written = write(cmd.OutOrStdout())
	} else {
		written = atomicfile.Stream(file.path, write)
	}
	if err != nil {
		return nil, err
	}
	return result, written
}

func (a *app) divergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "diverge TRACE TRACE",
		Short:   "Find the first event at which two traced runs part",
		Example: "  " + a.name + " diverge before.jsonl after.jsonl",
		Args:    takes("TRACE", "TRACE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var files [2]io.Reader
			for i, name := range args {
				file, err := os.Open(name)
				if err != nil {
					return withStatus(statusBadInput, err)
				}
				defer file.Close()
				files[i] = file
			}
			d, err := explain.Diverge(files[0], files[1])
			if err != nil {
				return withStatus(statusBadInput, err)
			}
			return printDivergence(cmd.OutOrStdout(), d, args)
		},
	}
}

func printDivergence(out io.Writer, d *explain.Divergence, names []string) error {
	if d == nil {
		_, err := io.WriteString(out, "The traces are the same.\n")
		return err
	}
	text := ""
	if d.Agreed > 0 {
		text = "The last event in common:\n  " + d.Before + "\n"
	}
	for i, record := range []string{d.A, d.B} {
		if record == "" {
			record = "(the trace ends)"
		}
		text += "Next in " + names[i] + ":\n  " + record + "\n"
	}
	if _, err := io.WriteString(out, text); err != nil {
		return err
	}
	return withStatus(statusFailed, fmt.Errorf("the traces part at event %d", d.Agreed+1))
}
