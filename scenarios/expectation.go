package scenarios

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Op is a comparison.
type Op string

// The comparisons.
const (
	Less     Op = "<"
	AtMost   Op = "<="
	Equal    Op = "=="
	NotEqual Op = "!="
	AtLeast  Op = ">="
	Greater  Op = ">"
)

// Window is the time from From until before To. The zero Window is the whole run.
type Window struct{ From, To time.Duration }

// IsWhole says whether w stands for the whole run.
func (w Window) IsWhole() bool { return w == Window{} }

// Selector picks one figure of a run: METRIC[group, window].
type Selector struct {
	Metric string
	Unit   param.Unit
	// Group is empty for all nodes.
	Group  string
	Window Window
}

// Expectation is one entry of expect.
type Expectation struct {
	// Text is the expectation as written.
	Text string
	Selector
	Op Op
	// Value is in base units, and +Inf for "never".
	Value float64
}

func (e Expectation) String() string { return e.Text }

// Holds says whether a figure, in base units, meets the expectation. What never
// happened is +Inf.
func (e Expectation) Holds(figure float64) bool {
	switch e.Op {
	case Less:
		return figure < e.Value
	case AtMost:
		return figure <= e.Value
	case Equal:
		return figure == e.Value
	case NotEqual:
		return figure != e.Value
	case AtLeast:
		return figure >= e.Value
	default:
		return figure > e.Value
	}
}
