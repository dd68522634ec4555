package torture

import (
	"fmt"
	"maps"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// Subject is a model that has terms. Any other is tortured on the zero [Terms].
type Subject interface {
	Torture() Terms
}

// Terms are what the declarations cannot say about a protocol: which values make
// its bounds bite in a small run, and what it promises.
type Terms struct {
	// Values says what to draw for a constant, for a key of a group or a source
	// ("size" too), or for a setting such as "delay.by". Each entry is a list of
	// values and ranges, as in "1..8, unlimited", and an empty one leaves the
	// default alone. Anything else is drawn from around its default.
	Values map[string]string
	// Always names the constants, keys and settings whose defaults are never used.
	Always []string
	// Together lists sets of constants that some runs change all at once, since
	// only then does a bound bite.
	Together [][]string
	// Fixed names the constants that no event may change. Unless Configurable is
	// set, that is all of them.
	Fixed        []string
	Configurable bool
	// Promise accounts for a pair that is still missing once the network has healed
	// and settled. Without one, the protocol promises nothing.
	Promise Promise
}

// Promise returns the cause for which a protocol's design loses a pair, or an
// error if it has none. Pairs are tallied by cause, so a cause names no node.
type Promise func(p *Pair) (cause string, err error)

// subject is a model and all that it has said of itself.
type subject struct {
	Terms
	model    sim.Model
	declared *scenarios.Protocol
}

func newSubject(m sim.Model) *subject {
	s := &subject{model: m, declared: sim.Declare(m)}
	if with, ok := m.(Subject); ok {
		s.Terms = with.Torture()
	}
	values := map[string]string{scenarios.MessageTime: "10us..100ms", "size": "32B..2KiB, 1KiB..100KiB"}
	maps.Copy(values, s.Values)
	s.Values = values
	return s
}

// span is the values from low to high.
type span struct{ low, high param.Value }

// parseSpans reads an entry of [Terms.Values]. Like a declaration, it panics on bad text.
func parseSpans(c param.Constant, list string) (spans []span) {
	parse := func(text string) param.Value {
		v, err := c.Parse(strings.TrimSpace(text))
		if err != nil {
			panic(fmt.Sprintf("torture: the values for %s: %v", c.Name, err))
		}
		return v
	}
	for entry := range strings.SplitSeq(list, ",") {
		low, high, isRange := strings.Cut(entry, "..")
		if !isRange {
			high = low
		}
		spans = append(spans, span{parse(low), parse(high)})
	}
	return spans
}
