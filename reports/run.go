package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Origin says where a result came from, so that a reader can make it again.
type Origin struct {
	// Name is the scenario's file or bundled name.
	Name string
	// Version is the program's.
	Version string
	// Command is quoted for a shell. It is empty if it is not known.
	Command string
}

// Run describes one run of a protocol. It knows the protocol only by its
// declarations, so a new one gets the same report as the others.
func Run(result *sim.Result, protocol *scenarios.Protocol, origin Origin) Report {
	r := newRunReport(result, protocol)
	return Report{
		Title:    origin.Name,
		Summary:  r.summary(),
		Findings: r.findings(),
		Warnings: result.Warnings,
		Sections: []Section{
			{Title: "Expectations", Blocks: []Block{r.expectations()}},
			{Title: "Delivery and latency", Blocks: append([]Block{r.delivery()}, r.latencyCharts()...)},
			{Title: "Catch-up", Blocks: []Block{r.catchUp(), r.coverage("catchup", "Time since the node came up or subscribed")}},
			{Title: "Recovery", Blocks: []Block{r.recovery()}},
			{Title: "Traffic", Blocks: []Block{r.traffic()}},
			{Title: "Where the bytes went", Detail: true, Blocks: r.trafficCharts()},
			{Title: "Budgets", Blocks: append([]Block{r.budgets()}, r.budgetCharts()...)},
			{Title: "Capacity", Detail: true, Blocks: r.capacity()},
			{Title: "The protocol's own metrics", Detail: true, Blocks: append(r.ownCharts(), r.ownMetrics())},
			r.reproduction(origin),
		},
	}
}

// runReport is a result with what is needed to name its figures.
type runReport struct {
	*sim.Result
	protocol *scenarios.Protocol
	declared param.Metrics
	scenario resolvedScenario
	all      group
	// groups are in the scenario's order.
	groups []group
}

// group is the figures of some nodes.
type group struct {
	name    string
	figures stats.Figures
	series  map[string][]stats.Figure
}

// get returns 0 for a figure without samples.
func (g group) get(metric string) float64 { return float64(g.figures[metric]) }

func (g group) has(metric string) bool {
	_, ok := g.figures[metric]
	return ok
}

func newRunReport(result *sim.Result, protocol *scenarios.Protocol) runReport {
	r := runReport{
		Result: result, protocol: protocol, scenario: readScenario(result.Scenario),
		all: group{"all nodes", result.Metrics, result.Series.Metrics},
	}
	if protocol.Metrics != nil {
		r.declared = *protocol.Metrics
	}
	place := map[string]int{}
	for i, key := range r.scenario.Nodes.Content {
		if i%2 == 0 {
			place[key.Value] = i
		}
	}
	names := slices.Sorted(maps.Keys(result.Groups))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(place[a], place[b]) })
	for _, name := range names {
		r.groups = append(r.groups, group{name, result.Groups[name], result.Series.Groups[name]})
	}
	return r
}

// rows returns the groups, and their total if that says anything more.
func (r runReport) rows() []group {
	if len(r.groups) == 1 {
		return r.groups
	}
	return append(slices.Clone(r.groups), r.all)
}

func (r runReport) unit(metric string) param.Unit {
	declaration, _ := r.protocol.Figure(metric)
	return cmp.Or(declaration.Unit, param.UnitNumber)
}

func (r runReport) cell(g group, metric string) Cell {
	if !g.has(metric) {
		return NoData()
	}
	return Number(g.get(metric), r.unit(metric))
}

// text writes one of the run's totals.
func (r runReport) text(metric string) string { return r.cell(r.all, metric).Text }

func (r runReport) summary() string {
	s := r.scenario
	facts := fmt.Sprintf("%s over %s, publishing for %s and settling for %s; seed %d.",
		r.protocol.Name, Count(int(r.all.get("nodes.count")), "node"), s.Duration, s.Drain, r.Seed)
	return strings.TrimSpace(s.Description + " Protocol " + facts)
}

func (r runReport) reproduction(origin Origin) Section {
	run := Table{Columns: []string{"this run", "value"}}
	run.Add(Word("seed"), Word(strconv.FormatUint(r.Seed, 10)))
	run.Add(Word("fingerprint"), Word(r.Fingerprint))
	run.Add(Word("reported by"), Word(origin.Version))
	blocks := []Block{run, Code{Title: "Command", Text: origin.Command}}
	if origin.Command == "" {
		blocks[1] = Code{Title: "Command, with the scenario below saved as scenario.yaml", Text: "hearsay run scenario.yaml"}
	}
	return Section{Title: "To reproduce", Detail: true, Blocks: append(blocks, ScenarioCode(r.Scenario))}
}

// resolvedScenario is the little that a report says of a scenario in words. It is
// read from the result, which must serve when the scenario's files are gone.
type resolvedScenario struct {
	Description     string
	Duration, Drain string
	Nodes           yaml.Node
}

// readScenario leaves out whatever it cannot read: the figures stand without it.
func readScenario(resolved []byte) resolvedScenario {
	var s resolvedScenario
	_ = yaml.Unmarshal(resolved, &s) // JSON is YAML, and a YAML node keeps the order of keys
	return s
}

// ScenarioCode shows the resolved scenario of a result as YAML.
func ScenarioCode(resolved []byte) Code {
	code := Code{Title: "Scenario, with every default filled in", Text: string(resolved), Folded: true}
	var document yaml.Node
	if yaml.Unmarshal(resolved, &document) != nil {
		return code
	}
	unstyle(&document)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if encoder.Encode(&document) == nil {
		code.Text = text.String()
	}
	return code
}

// unstyle drops JSON's braces and quotes wherever YAML can do without.
func unstyle(n *yaml.Node) {
	n.Style = 0
	for _, child := range n.Content {
		unstyle(child)
	}
}
