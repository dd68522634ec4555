package scenarios

import (
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Honest is the behaviour that every protocol has, and the default.
const Honest = "honest"

// MessageTime names the constant that every protocol has: the processing cost
// of one message.
const MessageTime = "message_time"

var commonConstants = param.NewSet(
	param.NewConstant(MessageTime, param.UnitDuration, "0s", "0s..1h", "Processing time that each received message costs a node."),
)

// Protocol is what a protocol's model declares, and so what a scenario may say
// about it. Any set may be nil.
type Protocol struct {
	Name, Summary string
	// Params are the constants under params, apart from [MessageTime].
	Params  *param.Set
	Metrics *param.Metrics
	// Figures lists every figure of a result, and so what expect may name.
	Figures []param.Metric
	// Roles are the kinds of node. The first is the default.
	Roles []string
	// Behaviours are the ways to misbehave; [Honest] is implied. A scenario writes
	// "stall", "{delay: 9s}" to give the first setting, or "{delay: {a: 1, b: 2}}".
	Behaviours []Variant
	// Events are the protocol's own, written "NAME: TARGET" beside their settings.
	Events []Variant
	// GroupKeys and SourceKeys are the protocol's own keys in a group of nodes and
	// in a workload source.
	GroupKeys, SourceKeys *param.Set
	// Sizes names the size distributions that a source may draw from.
	Sizes []string
	// ReadsWallClock says that a group's skew matters. Otherwise it is refused.
	ReadsWallClock bool
	// Redial, if set, is the protocol's own fixed wait before it dials a lost peer
	// again, and so the default of network.redial.
	Redial time.Duration
	// Check, if set, is given each scenario that is otherwise valid, to refuse
	// what only the model can judge. It should build its errors with
	// [Scenario.Errorf], and may join several with [errors.Join].
	Check func(*Scenario) error
}

// Variant is a named behaviour or event, and its settings.
type Variant struct {
	Name, Meaning string
	Settings      *param.Set
}

// Constants returns all that params may set: Params, then [MessageTime].
func (p *Protocol) Constants() *param.Set { return param.Join(p.Params, commonConstants) }

// Figure returns the declaration of the figure with the given name.
func (p *Protocol) Figure(name string) (param.Metric, bool) {
	i := slices.IndexFunc(p.Figures, func(m param.Metric) bool { return m.Name == name })
	if i < 0 {
		return param.Metric{}, false
	}
	return p.Figures[i], true
}
