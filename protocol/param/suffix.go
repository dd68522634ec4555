package param

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"
)

var durationSuffixes = func() map[string]int64 {
	all := map[string]int64{}
	for length, names := range map[time.Duration]string{
		time.Nanosecond:  "ns nanosecond nanoseconds",
		time.Microsecond: "us µs μs usec microsecond microseconds",
		time.Millisecond: "ms msec millisecond milliseconds",
		time.Second:      "s sec secs second seconds",
		time.Minute:      "m min mins minute minutes",
		time.Hour:        "h hr hrs hour hours",
		24 * time.Hour:   "d day days",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = int64(length)
		}
	}
	return all
}()

var (
	multiples = map[string]int64{
		"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12,
		"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
	}
	dataPattern = regexp.MustCompile(`(?i)^([kmgt]i?)?(bits?|bytes?|b)?(\s*/\s*s(?:ec|econd)?|ps)?$`)
)

// factorOf returns what a suffix multiplies its number by. The digits are for
// the message that names the readings of an ambiguous suffix.
func factorOf(u Unit, digits, suffix string) (int64, error) {
	lower := strings.ToLower(suffix)
	switch {
	case u == UnitBytes || u == UnitBitRate:
		return dataFactor(u, digits, suffix)
	case u == UnitDuration && suffix == "":
		return 0, fmt.Errorf("needs a unit: write %[1]sms or %[1]ss", digits)
	case u == UnitDuration && durationSuffixes[lower] != 0:
		return durationSuffixes[lower], nil
	case u == UnitRatio && suffix == "":
		return 0, bareRatio(digits)
	case u == UnitRatio && suffix == "%":
		return int64(Whole) / 100, nil
	case u == UnitRate && suffix == "":
		return 0, fmt.Errorf("needs a unit: write %[1]s/s or %[1]s/min", digits)
	case u == UnitRate && lower == "hz":
		return int64(PerSecond), nil
	case (u == UnitCount || u == UnitNumber) && (suffix == "" || lower == "k" || suffix == "M"):
		return multiples[lower], nil
	}
	return 0, errUnreadable
}

func bareRatio(digits string) error {
	fraction, ok := new(big.Rat).SetString(strings.ReplaceAll(digits, "_", ""))
	if !ok || fraction.Cmp(big.NewRat(1, 1)) > 0 {
		return fmt.Errorf("needs a unit: write %s%%", digits)
	}
	percent := fraction.Mul(fraction, big.NewRat(100, 1)).FloatString(7)
	return fmt.Errorf("is ambiguous: write %s%% if it is a fraction of 1, or %s%% if it is a percentage", trimZeros(percent), digits)
}

// dataFactor reads the suffix of a size or a bandwidth. Letter case matters
// only where it alone tells bits from bytes.
func dataFactor(u Unit, digits, suffix string) (int64, error) {
	match := dataPattern.FindStringSubmatch(suffix)
	if match == nil || multiples[strings.ToLower(match[1])] == 0 {
		return 0, errUnreadable
	}
	prefix, word, per := match[1], match[2], match[3]
	if u == UnitBytes {
		return sizeFactor(digits, prefix, word, per)
	}
	multiple, lower := multiples[strings.ToLower(prefix)], strings.ToLower(word)
	switch {
	case strings.HasPrefix(lower, "bit"), word == "b" && (per == "ps" || per != "" && prefix != strings.ToLower(prefix)):
		return multiple, nil
	case per != "" && (strings.HasPrefix(lower, "byte") || word == "B" && per != "PS"):
		return 8 * multiple, nil
	case suffix == "":
		return 0, fmt.Errorf("needs a unit: write %[1]sMbit/s or %[1]sMB/s", digits)
	}
	return 0, fmt.Errorf("is ambiguous: write %[1]s%[2]sbit/s for bits or %[1]s%[2]sB/s for bytes", digits, tidyPrefix(prefix))
}

func sizeFactor(digits, prefix, word, per string) (int64, error) {
	switch {
	case per != "" || strings.HasPrefix(strings.ToLower(word), "bit"):
		return 0, errUnreadable
	case word == "" && len(prefix) == 1:
		return 0, fmt.Errorf("is ambiguous: write %[1]s%[2]sB for powers of 1000 or %[1]s%[2]siB for powers of 1024", digits, tidyPrefix(prefix))
	}
	return multiples[strings.ToLower(prefix)], nil
}

func tidyPrefix(prefix string) string {
	return strings.Replace(strings.ToUpper(prefix), "I", "i", 1)
}
