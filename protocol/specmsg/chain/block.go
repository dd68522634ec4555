package chain

import (
	"errors"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// MaxSources is the most chains whose roots one candidate may require (M29).
const MaxSources = 256

// The ways in which a candidate's lifts fail, besides a [specmsg.Error].
var (
	ErrLiftsDisagree  = errors.New("the lifts for one source reach different roots")
	ErrLiftCount      = errors.New("a candidate needs one lift for each stream that it touched")
	ErrTooManySources = errors.New("a candidate names too many sources")
)

// Cursor is a chain's place in one stream of another chain.
type Cursor struct {
	// Index numbers a chain's cursors densely from 0.
	Index  int
	Source specmsg.ParaID
	Stream specmsg.StreamID
	// Next is the first position not consumed: on a lossy stream, the one above
	// the highwater (M39).
	Next uint64
	// Suspended says that the stream is not to be fetched (M36).
	Suspended bool
}

// Run is consecutive payloads of one stream that a block is offered (M29).
type Run struct {
	Cursor int
	// Start is the frontier before the payloads. Its peaks matter only where a
	// lossy stream skips ahead.
	Start       specmsg.Frontier
	LeafVersion uint8
	Payloads    [][]byte
	// Lift leads from the end of the payloads to a root of the source.
	Lift specmsg.Lift
}

// Consumption is what a block took from one stream: the leaves from From to
// End.Count.
type Consumption struct {
	Cursor int
	Source specmsg.ParaID
	Stream specmsg.StreamID
	From   uint64
	End    specmsg.Frontier
}

// Growth is what a block appended to a stream, from a position on.
type Growth struct {
	Stream   specmsg.StreamID
	From     uint64
	Payloads [][]byte
}

// Requirement is a root that the relay chain must hold for a candidate to pass.
type Requirement struct {
	Source specmsg.ParaID
	Root   specmsg.Hash
}

// Block is what one block did to a chain's messaging state. It is immutable.
type Block struct {
	// Number counts blocks from 1.
	Number uint64
	At     time.Duration
	// Streams is everything sent so far, or nil if that is nothing.
	Streams *specmsg.Snapshot
	Grown   []Growth
	// Consumed and Lifts have an entry for each stream that the block touched.
	Consumed []Consumption
	Lifts    []specmsg.Lift
	// Cursors are those that changed or are new.
	Cursors []Cursor
	// Expired are the chain's own roots that need no longer be served (M26).
	Expired []specmsg.Hash
}

// Provides says whether the block emits a new StreamsRoot, to the relay chain
// and in its header. An idle block emits none (M27).
func (b *Block) Provides() bool { return len(b.Grown) > 0 }

// Requires returns the root of each source that some lifts lead to: the block's
// own, or fresh ones if it is resubmitted (M29).
func (b *Block) Requires(lifts []specmsg.Lift) ([]Requirement, error) {
	if len(lifts) != len(b.Consumed) {
		return nil, ErrLiftCount
	}
	var required []Requirement
	for i, c := range b.Consumed {
		root, err := lifts[i].Apply(c.Stream, c.End)
		if err != nil {
			return nil, err
		}
		switch known := slices.IndexFunc(required, func(r Requirement) bool { return r.Source == c.Source }); {
		case known >= 0 && required[known].Root != root:
			return nil, ErrLiftsDisagree
		case known < 0 && len(required) == MaxSources:
			return nil, ErrTooManySources
		case known < 0:
			required = append(required, Requirement{c.Source, root})
		}
	}
	return required, nil
}
