package reports

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// multiple is a unit as it is written, such as ms. It serves figures from a
// threshold up, and is worth size base units.
type multiple struct {
	from, size float64
	suffix     string
}

// multiples lists, smallest first, the ways to write a unit. Each threshold is
// where the one before would round to a fourth digit.
func multiples(u param.Unit) []multiple {
	switch u {
	case param.UnitDuration:
		return []multiple{{0, 1e-6, " µs"}, {999.5e-6, 1e-3, " ms"}, {0.9995, 1, " s"}, {7200, 3600, " h"}}
	case param.UnitBytes:
		return []multiple{
			{0, 1, " B"}, {1 << 10, 1 << 10, " KiB"}, {1 << 20, 1 << 20, " MiB"},
			{1 << 30, 1 << 30, " GiB"}, {1 << 40, 1 << 40, " TiB"}, {1 << 50, 1 << 50, " PiB"},
		}
	case param.UnitBitRate:
		return []multiple{{0, 1, " bit/s"}, {999.5, 1e3, " kbit/s"}, {999.5e3, 1e6, " Mbit/s"}, {999.5e6, 1e9, " Gbit/s"}}
	case param.UnitRatio:
		return []multiple{{0, 0.01, "%"}}
	case param.UnitRate:
		return []multiple{{0, 1, "/s"}}
	default:
		return []multiple{{0, 1, ""}}
	}
}

func multipleFor(v float64, u param.Unit) multiple {
	all := multiples(u)
	best := all[0]
	for _, m := range all {
		if math.Abs(v) >= m.from || v == 0 && m.size == 1 {
			best = m
		}
	}
	return best
}

// Format writes a figure in base units for people: three significant digits, or
// every digit of a larger whole number. An infinite time is "never", and NaN is
// a dash. A share is not rounded to 100%, which would hide a loss.
func Format(v float64, u param.Unit) string {
	switch {
	case math.IsNaN(v):
		return "–"
	case math.IsInf(v, 1) && u == param.UnitDuration:
		return "never"
	case math.IsInf(v, 1):
		return "unlimited"
	case math.IsInf(v, -1):
		return "-∞"
	}
	m := multipleFor(v, u)
	scaled := v / m.size
	decimals := decimalsFor(scaled, 3)
	if gap := math.Abs(100 - scaled); u == param.UnitRatio && gap < 1 && gap > 1e-9 {
		decimals = decimalsFor(gap, 2)
	}
	return digits(scaled, decimals) + m.suffix
}

// Count writes n things, such as "1 node" or "5,000 nodes".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return digits(float64(n), 0) + " " + thing
}

func decimalsFor(v float64, significant int) int {
	const decimalsMax = 12
	decimals := significant - 1
	for v = math.Abs(v); v >= 10 && decimals > 0; v /= 10 {
		decimals--
	}
	for ; v < 1 && decimals < decimalsMax; v *= 10 {
		decimals++
	}
	return decimals
}

// digits writes v with thousands separated and no trailing zeros.
func digits(v float64, decimals int) string {
	text, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'f', decimals, 64), ".")
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		text += "." + fraction
	}
	if v < 0 && text != "0" {
		return "-" + text
	}
	return text
}

// oneLine turns line breaks and other control characters into spaces, so that a
// name can neither break a table nor command a terminal.
func oneLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}
