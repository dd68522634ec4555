package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/torture"
)

// Torture reports on random runs: the failure if there was one, and otherwise what
// the protocol lost by design.
func Torture(r *torture.Result) Report {
	report := Report{Title: "Torture of " + r.Protocol}
	if f := r.Failure; f != nil {
		report.Findings = []string{fmt.Sprintf("The run with seed %d failed the %s check.", r.Seed+uint64(r.Passed), f.Check)}
		if f.Scenario != "" {
			report.Sections = []Section{{Title: "The smallest scenario found that fails it", Blocks: []Block{Code{Text: f.Scenario}}}}
		}
		return report
	}
	causes, missing := Table{Columns: []string{"cause", "pairs"}}, 0
	byPairs := func(a, b string) int { return cmp.Or(cmp.Compare(r.Missing[b], r.Missing[a]), cmp.Compare(a, b)) }
	for _, cause := range slices.SortedFunc(maps.Keys(r.Missing), byPairs) {
		missing += r.Missing[cause]
		causes.Add(Word(cause), Number(float64(r.Missing[cause]), param.UnitCount))
	}
	report.Findings = []string{fmt.Sprintf("%s passed, with %s delivered and %s missing.", Count(r.Passed, "run"), Count(r.Deliveries, "pair"), digits(float64(missing), 0))}
	report.Sections = []Section{{Title: "Missing pairs", Blocks: []Block{causes}}}
	if len(r.Unreached) > 0 {
		report.Sections = append(report.Sections, Section{Title: "Counters that stayed at 0", Blocks: []Block{Text(strings.Join(r.Unreached, ", "))}})
	}
	return report
}
