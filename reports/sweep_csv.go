package reports

import (
	"bytes"
	"encoding/csv"
	"strconv"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study"
)

// RunsCSV returns a sweep with one row for each run: its settings as typed, its
// seed and fate, and every metric in base units.
func RunsCSV(s *study.Survey) []byte {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	var heading []string
	for _, a := range s.Axes {
		heading = append(heading, SpreadsheetText(a.Path))
	}
	heading = append(heading, "seed", "status", "passed", "fingerprint")
	for _, m := range s.Catalogue {
		heading = append(heading, SpreadsheetText(m.Name))
	}
	_ = w.Write(append(heading, "error")) // writing to memory cannot fail
	for _, p := range s.Points {
		for i, run := range p.Runs {
			if run.Status != study.Elsewhere {
				_ = w.Write(runRecord(p, i, s.Catalogue))
			}
		}
	}
	w.Flush()
	return out.Bytes()
}

func runRecord(p study.SurveyPoint, i int, metrics study.Catalogue) []string {
	var record []string
	for _, s := range p.Settings {
		if _, err := param.Parse(param.UnitNumber, s.Value); err != nil { // -1 is no formula
			s.Value = SpreadsheetText(s.Value)
		}
		record = append(record, s.Value)
	}
	run, passed := p.Runs[i], ""
	if run.Status == study.Done {
		passed = strconv.FormatBool(run.Unmet == nil)
	}
	record = append(record, strconv.FormatUint(run.Seed, 10), string(run.Status), passed, SpreadsheetText(run.Fingerprint))
	for _, m := range metrics {
		field := ""
		if samples := p.Samples[m.Name]; samples != nil {
			field = SpreadsheetNumber(float64(samples[i]))
		}
		record = append(record, field)
	}
	return append(record, SpreadsheetText(run.Error))
}
