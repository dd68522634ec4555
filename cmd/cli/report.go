package cli

import (
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

func (a *app) reportCommand() *cobra.Command {
	var out outputs
	cmd := &cobra.Command{
		Use:   "report RESULT-OR-DIR",
		Short: "Turn a saved result into tables, HTML, Markdown or CSV",
		Args:  takes("RESULT-OR-DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := out.check(args...); err != nil {
				return err
			}
			report, err := a.readReport(args[0])
			if err != nil {
				return withStatus(statusBadInput, err)
			}
			return out.write(cmd, nil, report)
		},
	}
	out.registerReport(cmd)
	return cmd
}

// errOtherKind is how a reader passes a path on to the next one.
var errOtherKind = errors.New("another kind of result")

// readReport asks the reader of each kind of result in turn.
func (a *app) readReport(path string) (reports.Report, error) {
	for _, read := range []func(path string) (reports.Report, error){
		a.readStudyReport,
		a.readRunReport,
		a.readLiveReport,
	} {
		if report, err := read(path); !errors.Is(err, errOtherKind) {
			return report, err
		}
	}
	return reports.Report{}, badInput("%s is not a result; write one with --json", path)
}

func (a *app) readRunReport(path string) (reports.Report, error) {
	var result sim.Result
	if err := readJSON(path, &result); err != nil {
		return reports.Report{}, err
	}
	protocol, err := a.protocolOfResult(path, &result)
	if err != nil {
		return reports.Report{}, err
	}
	if result.Fingerprint == "" {
		return reports.Report{}, errOtherKind
	}
	return reports.Run(&result, protocol, a.origin(path)), nil
}

// protocolOfResult refuses a result that this program cannot read.
func (a *app) protocolOfResult(path string, result *sim.Result) (*scenarios.Protocol, error) {
	var scenario struct{ Protocol string }
	switch {
	case result.Format > sim.Format:
		return nil, badInput("%s has format %d; this version reads %d, so upgrade it", path, result.Format, sim.Format)
	case result.Metrics == nil || json.Unmarshal(result.Scenario, &scenario) != nil:
		return nil, errOtherKind
	}
	protocol, err := a.protocolNamed(scenario.Protocol)
	if err != nil {
		return nil, badInput("%s: %w", path, err)
	}
	return protocol, nil
}

// readJSON decodes a file, which a Windows shell may have saved as UTF-16.
func readJSON(path string, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return withStatus(statusBadInput, err)
	}
	defer file.Close()
	data, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return withStatus(statusBadInput, err)
	}
	if err := json.Unmarshal(data, into); err != nil {
		return badInput("%s is not a result as --json writes it: %w", path, err)
	}
	return nil
}
