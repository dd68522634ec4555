package param

import (
	"math/big"
	"strconv"
	"strings"
	"time"
)

// step is a suffix, and how many of a unit's integers it stands for.
type step struct {
	suffix string
	size   int64
}

var (
	durationSteps = []step{{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}}
	bitRateSteps  = []step{{"Tbit/s", 1e12}, {"Gbit/s", 1e9}, {"Mbit/s", 1e6}, {"kbit/s", 1e3}, {"bit/s", 1}}
	sizeSteps     = []step{
		{"TiB", 1 << 40}, {"TB", 1e12}, {"GiB", 1 << 30}, {"GB", 1e9},
		{"MiB", 1 << 20}, {"MB", 1e6}, {"KiB", 1 << 10}, {"kB", 1e3},
	}
)

// String returns the canonical text of v, which [Parse] reads back exactly.
func (v Value) String() string {
	switch {
	case v.Unit == UnitChoice:
		return v.Text
	case v.Unit == UnitNumber:
		return strings.Replace(strconv.FormatFloat(v.Float, 'g', -1, 64), "e+", "e", 1)
	case v.Unit == UnitSwitch:
		return strconv.FormatBool(v.Int != 0)
	case v.Int == Unlimited && v.Unit == UnitDuration:
		return "never"
	case v.Int == Unlimited:
		return "unlimited"
	}
	return formatAmount(v.Unit, v.Int)
}

func formatAmount(u Unit, n int64) string {
	switch u {
	case UnitDuration:
		return formatDuration(time.Duration(n))
	case UnitBytes:
		return formatSize(n)
	case UnitBitRate:
		return formatByLargest(n, bitRateSteps)
	case UnitRatio:
		return step{"%", int64(Whole) / 100}.format(n)
	case UnitRate:
		return step{"/s", int64(PerSecond)}.format(n)
	default:
		return strconv.FormatInt(n, 10)
	}
}

func formatDuration(d time.Duration) string {
	switch {
	case d == 0:
		return "0s"
	case d%time.Hour == 0:
		return step{"h", int64(time.Hour)}.format(int64(d))
	case d%time.Minute == 0 && d.Abs() > time.Minute:
		return step{"m", int64(time.Minute)}.format(int64(d))
	}
	return formatByLargest(int64(d), durationSteps)
}

func formatSize(n int64) string {
	for _, s := range sizeSteps {
		if n != 0 && n%s.size == 0 {
			return s.format(n)
		}
	}
	return step{"B", 1}.format(n)
}

// formatByLargest uses the largest step that n reaches, or else the last.
func formatByLargest(n int64, steps []step) string {
	for len(steps) > 1 && max(n, -n) < steps[0].size {
		steps = steps[1:]
	}
	return steps[0].format(n)
}

func (s step) format(n int64) string {
	const digits = 12 // of the largest decimal step
	return trimZeros(big.NewRat(n, s.size).FloatString(digits)) + s.suffix
}

func trimZeros(decimal string) string {
	return strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
}

// Duration returns d as a [Value].
func Duration(d time.Duration) Value { return Value{Unit: UnitDuration, Int: int64(d)} }

// String implements [fmt.Stringer].
func (b Bytes) String() string { return Value{Unit: UnitBytes, Int: int64(b)}.String() }

// String implements [fmt.Stringer].
func (r BitRate) String() string { return Value{Unit: UnitBitRate, Int: int64(r)}.String() }

// String implements [fmt.Stringer].
func (r Ratio) String() string { return Value{Unit: UnitRatio, Int: int64(r)}.String() }

// String implements [fmt.Stringer].
func (r Rate) String() string { return Value{Unit: UnitRate, Int: int64(r)}.String() }
