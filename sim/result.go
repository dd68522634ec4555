package sim

import (
	"encoding/json"

	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Format is the version of the result file.
const Format = 1

// Result is what a run found. Nothing in it depends on the machine, the wall
// clock, the number of workers or the wire option. Values are in seconds, bytes,
// bits a second and fractions of 1.
type Result struct {
	Format int `json:"format"`
	// Scenario is the resolved scenario, with a hash of each file it names.
	Scenario    json.RawMessage `json:"scenario"`
	Seed        uint64          `json:"seed"`
	Fingerprint string          `json:"fingerprint"`
	// Metrics covers all nodes, and Groups each group by name.
	Metrics stats.Figures            `json:"metrics"`
	Groups  map[string]stats.Figures `json:"groups"`
	Series  stats.Series             `json:"series"`
	// Curves holds "latency" and "catchup" for each group that has samples.
	Curves map[string]map[string]stats.Curve `json:"curves"`
	Checks []Check                           `json:"checks"`
	Events []Recovery                        `json:"events,omitempty"`
	// Warnings are what a reader must know to trust the figures, such as that
	// the graph started disconnected.
	Warnings []string `json:"warnings,omitempty"`
}

// Check is the outcome of one expectation. A figure that has no samples is
// Absent, and fails.
type Check struct {
	Expect string       `json:"expect"`
	Value  stats.Figure `json:"value"`
	Absent bool         `json:"absent,omitempty"`
	Passed bool         `json:"passed"`
}

// Recovery is one of the scenario's events, and how the network took it.
type Recovery struct {
	Event string       `json:"event"`
	At    stats.Figure `json:"at"`
	Until stats.Figure `json:"until"`
	// Time runs from the event's end until the last delivery of the items
	// published before then, and is infinite if any of them stays missing.
	Time stats.Figure `json:"recovery"`
}

// Passed says whether every expectation held.
func (r *Result) Passed() bool {
	for _, c := range r.Checks {
		if !c.Passed {
			return false
		}
	}
	return true
}
