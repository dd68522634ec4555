package space

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/study/infer"
)

// Scale is how values are spaced along a range.
type Scale string

// The scales. Without one, a grid is linear, and a search is logarithmic if the
// range spans a factor of ten.
const (
	Linear Scale = "linear"
	Log    Scale = "log"
)

// digits is how many significant digits a chosen value has, so that it reads well.
const digits = 3

// Range is all the values from Low to High, which is greater.
type Range struct {
	Low, High param.Value
	Scale     Scale
}

// Quantities reads texts in the given unit or, if that is "", in the first unit
// that fits them all.
func Quantities(texts []string, unit param.Unit) ([]param.Value, error) {
	if unit == "" {
		for _, u := range []param.Unit{
			param.UnitCount, param.UnitDuration, param.UnitBytes, param.UnitBitRate, param.UnitRatio, param.UnitRate, param.UnitNumber,
		} {
			if values, err := Quantities(texts, u); err == nil {
				return values, nil
			}
		}
		return nil, errors.New("give each end its unit, such as 50ms..2s, 10/s..500/s or 8..64")
	}
	values := make([]param.Value, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = param.Parse(unit, text); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func parseRange(text string, unit param.Unit) (*Range, error) {
	if unit == param.UnitChoice || unit == param.UnitSwitch {
		return nil, errors.New("this path has no range; list its values, as in A,B")
	}
	ends, err := Quantities(strings.SplitN(text, "..", 2), unit)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(ends, param.Value.Compare)
	switch {
	case math.IsInf(ends[1].Base(), 1):
		return nil, fmt.Errorf("a range cannot end at %s; give a finite value, or a list", ends[1])
	case ends[0] == ends[1]:
		return nil, errors.New("the range holds only one value")
	}
	return &Range{Low: ends[0], High: ends[1]}, nil
}

// IsLog says whether a search spaces its values by equal factors.
func (r *Range) IsLog() bool {
	return r.Scale == Log || r.Scale == "" && amount(r.Low) > 0 && amount(r.High) >= 10*amount(r.Low)
}

// At returns the value a share t of the way along the range, for a search.
func (r *Range) At(t float64) param.Value {
	switch {
	case t <= 0:
		return r.Low
	case t >= 1:
		return r.High
	}
	return r.tidy(r.exact(t, r.IsLog()), 1000)
}

// Position is the inverse of [Range.At], to a millionth.
func (r *Range) Position(v param.Value) float64 {
	t := 0.0
	for step := 0.5; step > 1e-6; step /= 2 {
		if r.exact(t+step, r.IsLog()) <= amount(v) {
			t += step
		}
	}
	return t
}

// Contains says whether v is in the range.
func (r *Range) Contains(v param.Value) bool { return r.Low.Compare(v) <= 0 && v.Compare(r.High) <= 0 }

func (r *Range) exact(t float64, log bool) float64 {
	low, high := amount(r.Low), amount(r.High)
	if log {
		return float64(low * power(high/low, t))
	}
	return low + float64((high-low)*t)
}

// tidy rounds x to few digits, yet enough to tell so many parts of the range apart.
func (r *Range) tidy(x float64, parts int) param.Value {
	keep := digits
	for span := amount(r.High) - amount(r.Low); span < math.Abs(x)*float64(parts)/1000 && keep < 15; span *= 10 {
		keep++
	}
	return r.value(min(max(infer.Round(x, keep), amount(r.Low)), amount(r.High)))
}

// steps returns n values from end to end, fewer if whole numbers make some equal.
func (r *Range) steps(n int) []string {
	values := []string{r.Low.String()}
	for i := 1; i < n-1; i++ {
		x := infer.Round(r.exact(float64(i)/float64(n-1), r.Scale == Log), 13)
		v := r.value(x)
		if x != math.Round(x) || x != infer.Round(x, 10) { // a value that came out even, such as 2048, stays
			v = r.tidy(x, 100*n)
		}
		values = append(values, v.String())
	}
	return slices.Compact(append(values, r.High.String()))
}

// strides returns Low and every value a whole number of steps above it.
func (r *Range) strides(text string) ([]string, error) {
	step, err := param.Parse(r.Low.Unit, text)
	if err != nil {
		return nil, err
	}
	if amount(step) <= 0 {
		return nil, errors.New("the step must be above 0")
	}
	n := infer.Round((amount(r.High)-amount(r.Low))/amount(step), 12)
	if n >= MaxValues {
		return nil, errTooMany
	}
	values := make([]string, int(n)+1)
	for i := range values {
		values[i] = r.value(infer.Round(amount(r.Low)+float64(amount(step)*float64(i)), 15)).String()
	}
	return values, nil
}

// amount is v in the integers of its unit, or as it is if it is a plain number.
func amount(v param.Value) float64 { return v.Float + float64(v.Int) }

func (r *Range) value(x float64) param.Value {
	if r.Low.Unit == param.UnitNumber {
		return param.Value{Unit: param.UnitNumber, Float: x}
	}
	return param.Value{Unit: r.Low.Unit, Int: int64(math.Round(x))}
}

// power returns x to a power in [0, 1). Unlike math.Pow, square roots give the
// same bits on every processor.
func power(x, exponent float64) float64 {
	result := 1.0
	for exponent > 0 {
		x, exponent = math.Sqrt(x), float64(2*exponent)
		if exponent >= 1 {
			result, exponent = result*x, exponent-1
		}
	}
	return result
}
