package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/link/probe"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

const linkKind = "link"

// linkResult is what the link command writes as JSON.
type linkResult struct {
	Format   int               `json:"format"`
	Kind     string            `json:"kind"`
	Settings map[string]string `json:"settings"`
	Seed     uint64            `json:"seed"`
	Metrics  stats.Figures     `json:"metrics"`
}

// linkFlags has a flag for each setting of an experiment.
type linkFlags struct {
	values param.Values
	rttMax time.Duration
	seed   uint64
}

func (a *app) linkCommand() *cobra.Command {
	var out outputs
	flags := linkFlags{values: probe.Params.Defaults()}
	cmd := &cobra.Command{
		Use:   "link",
		Short: "Measure delivery times over one simulated path",
		Long: "Measure the time from a write until its last byte is read, over one simulated path\n" +
			"or a fan of them, with the link model that runs use.",
		Example: "  " + a.name + " link --rtt 80ms --loss 1% --size 1MiB\n" +
			"  " + a.name + " link --rtt 20ms..200ms --fan-out 32 --rate 50Mbit/s --queue 50ms",
		Args: takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			x, err := flags.experiment()
			if err = errors.Join(err, out.check()); err != nil {
				return withStatus(statusBadInput, err)
			}
			summaries, err := x.Run(cmd.Context())
			if err != nil {
				return err
			}
			result := flags.result(summaries)
			return out.write(cmd, result, linkReport(&result))
		},
	}
	flags.register(cmd)
	out.register(cmd)
	return cmd
}

func linkFlagName(setting string) string { return strings.ReplaceAll(setting, "_", "-") }

func (f *linkFlags) register(cmd *cobra.Command) {
	for _, c := range probe.Params.Constants() {
		meaning := strings.ToLower(c.Meaning[:1]) + strings.TrimSuffix(c.Meaning[1:], ".")
		form := strings.ToUpper(string(c.Unit))
		if c.Choices != nil {
			form = strings.Join(c.Choices, "|")
		}
		usage := fmt.Sprintf("%s (`%s`, default %s)", meaning, form, c.Default)
		cmd.Flags().Func(linkFlagName(c.Name), usage, func(text string) (err error) {
			if c.Name == "rtt" {
				return f.setRTT(c, text)
			}
			f.values[c.Name], err = c.Parse(text)
			return err
		})
	}
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "use seed `N`")
}

func (f *linkFlags) setRTT(c param.Constant, text string) error {
	lowText, highText, isRange := strings.Cut(text, "..")
	if !isRange {
		highText = lowText
	}
	low, err := c.Parse(lowText)
	if err != nil {
		return err
	}
	high, err := c.Parse(highText)
	if err != nil {
		return err
	}
	if high.Int < low.Int {
		return fmt.Errorf("write the shorter time first: %s..%s", high, low)
	}
	f.values[c.Name], f.rttMax = low, time.Duration(high.Int)
	return nil
}

func (f *linkFlags) experiment() (probe.Experiment, error) {
	x := param.Bind[probe.Experiment](f.values)
	x.RTTMax, x.Seed = f.rttMax, f.seed
	err := x.Validate()
	if conflict, ok := errors.AsType[*param.ConflictError](err); ok {
		err = fmt.Errorf("--%s: %s", linkFlagName(strings.Join(conflict.Names, ", --")), conflict.Message)
	}
	return x, err
}

func (f *linkFlags) result(summaries []probe.Summary) linkResult {
	r := linkResult{Format: sim.Format, Kind: linkKind, Settings: map[string]string{}, Seed: f.seed, Metrics: stats.Figures{}}
	for name, value := range f.values {
		r.Settings[name] = value.String()
	}
	if int64(f.rttMax) > f.values["rtt"].Int {
		r.Settings["rtt"] += ".." + param.Duration(f.rttMax).String()
	}
	for _, s := range summaries {
		r.Metrics[s.Name+".mean"] = stats.Figure(s.Mean)
		r.Metrics[s.Name+".p50"] = stats.Figure(s.P50)
		r.Metrics[s.Name+".p90"] = stats.Figure(s.P90)
	}
	return r
}

func linkReport(r *linkResult) reports.Report {
	table := reports.Table{Columns: []string{"Write to read", "mean", "p50", "p90"}}
	for _, name := range []string{"latency", "first", "median", "last"} {
		row := []reports.Cell{reports.Word(name)}
		for _, column := range table.Columns[1:] {
			if seconds, ok := r.Metrics[name+"."+column]; ok {
				row = append(row, reports.Number(float64(seconds), param.UnitDuration))
			}
		}
		if len(row) == len(table.Columns) {
			table.Add(row...)
		}
	}
	s := r.Settings
	count := func(setting, noun string) string {
		n, _ := strconv.Atoi(s[setting]) // a count's canonical text is its digits
		return reports.Count(n, noun)
	}
	title := fmt.Sprintf("%s over %s", s["size"], s["transport"])
	switch {
	case s["fan_out"] != "0":
		title += " to each of " + count("fan_out", "peer")
	case s["fan_in"] != "0":
		title += " from each of " + count("fan_in", "peer")
	}
	return reports.Report{
		Title: title,
		Summary: fmt.Sprintf("Round trip %s, %s, loss %s. %s of %s.",
			s["rtt"], s["rate"], s["loss"], count("trials", "trial"), count("messages", "counted message")),
		Sections: []reports.Section{{Blocks: []reports.Block{table}}},
	}
}
