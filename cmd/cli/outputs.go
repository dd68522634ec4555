package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/sim/atomicfile"
)

// outputs are the files that a command was asked to write.
type outputs struct {
	files []output
	full  bool
}

type output struct {
	flag, path string
	render     renderer
}

// renderer makes a file from a command's result, or from its report.
type renderer func(result any, report reports.Report) ([]byte, error)

func (f output) isStandard() bool { return f.path == "-" || f.path == "/dev/stdout" }

// register adds --json and the flags of a report.
func (o *outputs) register(cmd *cobra.Command) {
	o.registerJSON(cmd)
	o.registerReport(cmd)
}

func (o *outputs) registerJSON(cmd *cobra.Command) {
	o.add(cmd, "json", "write the result to `FILE`; with -, it is all that goes to standard output",
		func(result any, _ reports.Report) ([]byte, error) { return encodeJSON(result) })
}

func (o *outputs) registerReport(cmd *cobra.Command) {
	of := func(render func(reports.Report) []byte) renderer {
		return func(_ any, report reports.Report) ([]byte, error) { return render(report), nil }
	}
	o.add(cmd, "html", "write the report, with charts, to `FILE`", of(reports.Report.HTML))
	o.add(cmd, "markdown", "write the report to `FILE` as Markdown", of(reports.Report.Markdown))
	o.add(cmd, "csv", "write the report's tables to `FILE`", of(reports.Report.CSV))
	cmd.Flags().BoolVar(&o.full, "full", false, "print every table of the report")
}

// add adds a flag that names a file to write. Without a renderer, the command
// writes the file itself.
func (o *outputs) add(cmd *cobra.Command, flag, usage string, render renderer) {
	cmd.Flags().Func(flag, usage, func(path string) error {
		// In "--html --wire" the name was forgotten.
		if path == "" || len(path) > 1 && path[0] == '-' {
			return errors.New("name a file, or - for standard output")
		}
		o.files = append(o.files, output{flag, path, render})
		return nil
	})
}

// find returns the file that a flag names.
func (o *outputs) find(flag string) (file output, found bool) {
	for _, f := range o.files {
		if f.flag == flag {
			file, found = f, true
		}
	}
	return file, found
}

// check finds what would go wrong with the files while no work is yet lost. The
// inputs are files that must not be written over.
func (o *outputs) check(inputs ...string) error {
	for i, f := range o.files {
		for _, earlier := range o.files[:i] {
			if f.isStandard() && earlier.isStandard() || samePlace(f.path, earlier.path) {
				return badInput("--%s and --%s both write to %s", earlier.flag, f.flag, f.path)
			}
		}
		if f.isStandard() {
			continue
		}
		for _, input := range inputs {
			if _, err := os.Stat(input); err == nil && samePlace(f.path, input) {
				return badInput("--%s would write over %s, which is the input", f.flag, input)
			}
		}
		if err := atomicfile.Check(f.path); err != nil {
			return badInput("--%s: %w", f.flag, err)
		}
	}
	return nil
}

// samePlace says whether writing to one path would replace what is at the other.
func samePlace(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	return filepath.Clean(a) == filepath.Clean(b)
}

// write prints the report, unless a file takes standard output, and writes the files.
func (o *outputs) write(cmd *cobra.Command, result any, report reports.Report) error {
	if o.full {
		report = report.InFull()
	}
	return o.writeWith(cmd, report.Terminal(), result, report)
}

// writeWith is write for a command that prints something other than its report.
// Files come first, so that a closed pipe loses none, and one that fails does not
// stop the others.
func (o *outputs) writeWith(cmd *cobra.Command, printed []byte, result any, report reports.Report) error {
	var failures []error
	for _, f := range o.files {
		var data []byte
		var err error
		if f.render != nil {
			data, err = f.render(result, report)
		}
		switch {
		case f.isStandard():
			printed = data
		case err == nil && f.render != nil:
			err = atomicfile.Write(f.path, data)
		}
		failures = append(failures, err)
	}
	_, err := cmd.OutOrStdout().Write(printed)
	return withStatus(statusIncomplete, errors.Join(append(failures, err)...))
}

// encodeJSON indents, so that files diff well, and leaves the < of an expectation
// as it was written.
func encodeJSON(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(v)
	return out.Bytes(), err
}
