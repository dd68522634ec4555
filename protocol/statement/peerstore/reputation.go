// Package peerstore keeps what a node remembers of a peer's conduct: a
// [Reputation] that decays (G63, G64), and a rate [Limiter] (G23).
//
// Neither needs a timer. Each catches up with the clock when it is next used.
package peerstore

import (
	"math"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// DecayPeriod is the time between two steps of decay.
const DecayPeriod = time.Second

// Reputation is a peer's standing. The zero value is a stranger's.
type Reputation struct {
	value int32
	step  uint32 // the last step of decay applied
}

// Clock numbers the steps of decay, which all of a node's reputations take together.
type Clock struct {
	// Phase is the time of some step, and less than [DecayPeriod].
	Phase protocol.Time
	// Divisor sets the pace: each step takes off one part in this many.
	Divisor int32
}

func (c Clock) step(now protocol.Time) uint32 {
	return uint32((now + DecayPeriod - c.Phase) / DecayPeriod)
}

// Next returns the time of the first step after now.
func (c Clock) Next(now protocol.Time) protocol.Time {
	return c.Phase + protocol.Time(c.step(now))*DecayPeriod
}

// Add applies a change, which may be 0, and returns the reputation as of now.
func (r *Reputation) Add(change int64, c Clock, now protocol.Time) int64 {
	if step := c.step(now); step != r.step {
		r.value, r.step = decay(r.value, step-r.step, c.Divisor), step
	}
	r.value = int32(min(max(int64(r.value)+change, math.MinInt32), math.MaxInt32))
	return int64(r.value)
}

func decay(value int32, steps uint32, divisor int32) int32 {
	for ; steps > 0 && value != 0; steps-- {
		switch part := value / divisor; {
		case part != 0:
			value -= part
		case value > 0:
			value--
		default:
			value++
		}
	}
	return value
}
