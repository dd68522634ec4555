package sim

import (
	"runtime"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Option changes how a scenario is run. None of them changes the result.
type Option func(*options)

type options struct {
	workers     int
	wire        bool
	invariants  bool
	progress    func(now, end time.Duration)
	warn        func(string)
	maxMemory   param.Bytes
	keySeed     uint64
	shuffleKeys bool
	turns       bool
	narrowing   int
	filter      Filter
	trace       func(Record) error
	pairs       func(ItemID, NodeID, time.Duration)
}

func newOptions(given []Option) options {
	var o options
	for _, apply := range given {
		apply(&o)
	}
	if o.workers <= 0 {
		o.workers = runtime.GOMAXPROCS(0)
	}
	return o
}

// Workers sets the most goroutines that run nodes. 0, the default, is one a core.
func Workers(n int) Option { return func(o *options) { o.workers = n } }

// Wire encodes, decodes, hashes and verifies every message at every hop, with an
// interner for each node.
func Wire() Option { return func(o *options) { o.wire = true } }

// Invariants has each agent check its node after every event.
func Invariants() Option { return func(o *options) { o.invariants = true } }

// Progress has f called some tens of times a second with the virtual time reached.
func Progress(f func(now, end time.Duration)) Option { return func(o *options) { o.progress = f } }

// Warn has f called with each of the result's warnings before the run begins.
func Warn(f func(warning string)) Option { return func(o *options) { o.warn = f } }

// MaxMemory limits the process's heap: a run that cannot fit is refused, and one
// that outgrows it stops, both with [ErrMemory]. 0, the default, is most of what
// is available.
func MaxMemory(limit param.Bytes) Option { return func(o *options) { o.maxMemory = limit } }

// ShuffleKeys deals the items' keys out at random. It is for testing that a
// protocol does not depend on their values.
func ShuffleKeys(seed uint64) Option {
	return func(o *options) { o.keySeed, o.shuffleKeys = seed, true }
}

// NarrowWindows halves the engine's windows so many times. It is for testing
// that a model keeps to the lookahead.
func NarrowWindows(halvings int) Option { return func(o *options) { o.narrowing = halvings } }

// TakeTurns has n workers share every window, however thin, by turns. It is for
// testing, on a small scenario, that a model's nodes share nothing.
func TakeTurns(n int) Option { return func(o *options) { o.workers, o.turns = n, true } }
