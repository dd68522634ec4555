package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/explain"
	"github.com/hearsay-sim/hearsay/sim/live"
	"github.com/hearsay-sim/hearsay/sim/study"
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

// readReport describes a saved result of any kind.
func (a *app) readReport(path string) (reports.Report, error) {
	origin := a.origin(path)
	if result, err := study.Read(path); err != nil {
		return reports.Report{}, err
	} else if result != nil {
		return reports.Study(result, origin), nil
	}
	var header study.Header
	if err := readJSON(path, &header); err != nil {
		return reports.Report{}, err
	}
	switch {
	case header.Format == 0:
		return reports.Report{}, notResult(path)
	case header.Format > sim.Format:
		return reports.Report{}, badInput("%s has format %d; this version reads %d, so upgrade it", path, header.Format, sim.Format)
	}
	switch header.Kind {
	case "":
		return a.readRunReport(path)
	case live.Kind:
		return a.readLiveReport(path)
	case linkKind:
		return readAs(path, linkReport)
	case "torture":
		return readAs(path, reports.Torture)
	case "explanation":
		return readAs(path, func(e *explain.Explanation) reports.Report { return reports.Explanation(e, origin) })
	case "baseline":
		return reports.Report{}, badInput("%s is a baseline; set it beside a result or another baseline with \"%s compare\"", path, a.name)
	}
	return reports.Report{}, notResult(path)
}

func notResult(path string) error {
	return badInput("%s is not a result; a run or a study writes one with --json", path)
}

func readAs[T any](path string, describe func(*T) reports.Report) (reports.Report, error) {
	var result T
	if err := readJSON(path, &result); err != nil {
		return reports.Report{}, err
	}
	return describe(&result), nil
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
	return reports.Run(&result, protocol, a.origin(path)), nil
}

// protocolOfResult refuses a result that this program cannot read.
func (a *app) protocolOfResult(path string, result *sim.Result) (*scenarios.Protocol, error) {
	var scenario struct{ Protocol string }
	if result.Metrics == nil || json.Unmarshal(result.Scenario, &scenario) != nil {
		return nil, notResult(path)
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
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return notResult(path)
	}
	if err := json.Unmarshal(data, into); err != nil {
		return badInput("%s is damaged, or not a result: %w", path, err)
	}
	return nil
}
