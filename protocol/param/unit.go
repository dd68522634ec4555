// Package param declares a protocol's constants and metrics, each once, and
// reads and writes quantities with units.
//
// Validation, the params command, the schema and the reference pages are all
// derived from these declarations.
package param

import (
	"math"
	"time"
)

// Bytes is a size.
type Bytes int64

// BitRate is a bandwidth in bits a second.
type BitRate int64

// Ratio is a share or a probability, in billionths.
type Ratio int64

// Rate is a frequency, in billionths of an event a second.
type Rate int64

const (
	// Whole is 100%.
	Whole Ratio = 1e9
	// PerSecond is one event a second.
	PerSecond Rate = 1e9
	// Unlimited is a duration of "never", or any other amount of "unlimited".
	Unlimited = math.MaxInt64
)

// Unit says what a quantity measures.
type Unit string

// The units, and the Go type of a constant in each.
const (
	UnitCount    Unit = "count"     // int or int64
	UnitDuration Unit = "duration"  // time.Duration
	UnitBytes    Unit = "size"      // Bytes
	UnitBitRate  Unit = "bandwidth" // BitRate
	UnitRatio    Unit = "share"     // Ratio
	UnitRate     Unit = "rate"      // Rate
	UnitNumber   Unit = "number"    // float64
	UnitSwitch   Unit = "switch"    // bool
	UnitChoice   Unit = "choice"    // string
)

// Scale is how many of the integers that hold a quantity make one base unit: a
// second, a byte, a bit a second, a whole or an event a second.
func (u Unit) Scale() int64 {
	switch u {
	case UnitDuration:
		return int64(time.Second)
	case UnitRatio:
		return int64(Whole)
	case UnitRate:
		return int64(PerSecond)
	default:
		return 1
	}
}

// Value is a quantity with its unit. A number is held in Float, a choice in
// Text, and everything else in Int, a switch as 0 or 1.
type Value struct {
	Unit  Unit
	Int   int64
	Float float64
	Text  string
}

// Base returns v in base units, and +Inf if it is unlimited.
func (v Value) Base() float64 {
	switch {
	case v.Unit == UnitNumber:
		return v.Float
	case v.Int == Unlimited:
		return math.Inf(1)
	default:
		return float64(v.Int) / float64(v.Unit.Scale())
	}
}
