package param

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"
)

// MaxQuantityLength is the most bytes of text that Parse reads as one quantity.
const MaxQuantityLength = 128

var (
	// termPattern is a number and the unit after it. The exponent is short, so
	// that exact arithmetic stays cheap.
	termPattern  = regexp.MustCompile(`^((?:\d[\d_]*(?:\.\d[\d_]*|\.)?|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*([^\d.]*)`)
	commaPattern = regexp.MustCompile(`\d,\d`)
	spaces       = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2212", "-")
)

// Parse reads a quantity as people type it, such as "100 Mbps", "1m30s" or
// "1e4". The arithmetic is exact, and the result is rounded once, to the
// integers of its unit. Text with several readings is refused, naming them.
func Parse(u Unit, text string) (Value, error) {
	text = strings.TrimSpace(spaces.Replace(text))
	switch {
	case len(text) > MaxQuantityLength:
		return Value{}, fmt.Errorf("a value may be at most %d characters long", MaxQuantityLength)
	case text == "":
		return Value{}, fmt.Errorf("no value given; write %s", u.Example())
	case u == UnitChoice:
		return Value{Unit: u, Text: text}, nil
	case u == UnitSwitch:
		return parseSwitch(text)
	case u != UnitNumber && isUnlimited(text):
		return Value{Unit: u, Int: Unlimited}, nil
	case commaPattern.MatchString(text):
		return Value{}, fmt.Errorf("%q is ambiguous: write %s if the comma marks decimals, or %s if it marks thousands",
			text, strings.ReplaceAll(text, ",", "."), strings.ReplaceAll(text, ",", "_"))
	}
	exact, err := parseExact(u, text)
	if errors.Is(err, errUnreadable) {
		return Value{}, fmt.Errorf("cannot read %q; write %s", text, u.Example())
	}
	if err != nil {
		return Value{}, fmt.Errorf("%q %w", text, err)
	}
	return round(u, text, exact)
}

// Example describes how a quantity of this unit is written.
func (u Unit) Example() string {
	switch u {
	case UnitCount:
		return "a whole number, such as 8 or 10_000"
	case UnitDuration:
		return "a duration, such as 50ms, 30s or 1m30s"
	case UnitBytes:
		return "a size, such as 512B, 64KiB or 1MB"
	case UnitBitRate:
		return "a bandwidth, such as 100Mbit/s or 12.5MB/s"
	case UnitRatio:
		return "a percentage, such as 0.1%"
	case UnitRate:
		return "a rate, such as 200/s or 5/min"
	case UnitNumber:
		return "a number, such as 0.5"
	case UnitSwitch:
		return "true or false"
	default:
		return "a name"
	}
}

func isUnlimited(text string) bool {
	return strings.EqualFold(text, "never") || strings.EqualFold(text, "unlimited")
}

func parseSwitch(text string) (Value, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return Value{Unit: UnitSwitch, Int: 1}, nil
	case "false", "no", "off":
		return Value{Unit: UnitSwitch}, nil
	}
	return Value{}, fmt.Errorf("cannot read %q; write true or false", text)
}

var errUnreadable = errors.New("unreadable")

// parseExact returns a quantity in the integers of its unit, not yet rounded.
func parseExact(u Unit, text string) (*big.Rat, error) {
	unsigned, negative := strings.CutPrefix(text, "-")
	if !negative {
		unsigned = strings.TrimPrefix(text, "+")
	}
	if count, period, ok := strings.Cut(unsigned, "/"); ok && u == UnitRate && !negative {
		return parseRate(strings.TrimSpace(count), strings.TrimSpace(period))
	}
	sum, err := sumTerms(u, unsigned)
	if err == nil && negative {
		sum.Neg(sum)
	}
	return sum, err
}

// sumTerms reads one number with its unit, or for a duration several.
func sumTerms(u Unit, text string) (*big.Rat, error) {
	sum := new(big.Rat)
	for first := true; first || text != ""; first = false {
		match := termPattern.FindStringSubmatch(text)
		if match == nil {
			return nil, errUnreadable
		}
		digits, suffix := match[1], strings.TrimSpace(match[2])
		text = text[len(match[0]):]
		term, ok := new(big.Rat).SetString(strings.ReplaceAll(digits, "_", ""))
		compound := !first || text != ""
		if !ok || compound && (u != UnitDuration || suffix == "") {
			return nil, errUnreadable
		}
		if suffix == "" && term.Sign() == 0 {
			break // zero is the same in every unit
		}
		factor, err := factorOf(u, digits, suffix)
		if err != nil {
			return nil, err
		}
		if factor == 1 && (u == UnitBytes || u == UnitCount) && !term.IsInt() {
			return nil, errors.New("is not a whole number")
		}
		sum.Add(sum, term.Mul(term, big.NewRat(factor, 1)))
	}
	return sum, nil
}

// parseRate reads the two sides of "200/s" or "1/10s".
func parseRate(count, period string) (*big.Rat, error) {
	if !termPattern.MatchString(period) {
		period = "1" + period
	}
	events, errEvents := sumTerms(UnitNumber, count)
	length, errLength := sumTerms(UnitDuration, period)
	if errEvents != nil || errLength != nil || length.Sign() == 0 {
		return nil, errUnreadable
	}
	events.Mul(events, big.NewRat(int64(PerSecond)*int64(time.Second), 1))
	return events.Quo(events, length), nil
}

func round(u Unit, text string, exact *big.Rat) (Value, error) {
	if u == UnitNumber {
		f, _ := exact.Float64()
		if f > maxNumber || f < -maxNumber {
			return Value{}, fmt.Errorf("%q is too large", text)
		}
		return Value{Unit: u, Float: f}, nil
	}
	half := big.NewRat(int64(exact.Sign()), 2)
	half.Add(half, exact)
	n := new(big.Int).Quo(half.Num(), half.Denom())
	switch {
	case n.CmpAbs(big.NewInt(Unlimited)) >= 0:
		return Value{}, fmt.Errorf("%q is too large", text)
	case u == UnitCount && !exact.IsInt():
		return Value{}, fmt.Errorf("%q is not a whole number", text)
	case n.Sign() == 0 && exact.Sign() != 0:
		return Value{}, fmt.Errorf("%q is too small to tell from 0; the least is %s", text, Value{Unit: u, Int: 1})
	}
	return Value{Unit: u, Int: n.Int64()}, nil
}

// maxNumber keeps plain numbers far from infinity.
const maxNumber = 1e100
