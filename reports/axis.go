package reports

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Axis says what one direction of a chart measures. Its ticks carry the unit.
type Axis struct {
	Label string
	Unit  param.Unit
	// Log asks for a logarithmic scale, and gets one if every value is positive.
	// A linear scale includes 0.
	Log bool
	// Names makes the axis a list of choices, the first at 0, the next at 1.
	Names []string
}

const ticksMax = 6

// apply makes a plot's axis cover values, of which the infinite do not count.
func (a Axis) apply(to *plot.Axis, values []float64) {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !isFinite(v) })
	if len(values) == 0 {
		values = []float64{0}
	}
	var ticks plot.ConstantTicks
	switch low, high := slices.Min(values), slices.Max(values); {
	case a.Names != nil:
		ticks = nameTicks(a.Names, nameWidthMax)
		to.Min, to.Max = -0.5, float64(len(a.Names))-0.5
	case a.Log && low > 0 && low < high:
		ticks = a.logTicks(low, high)
		to.Min, to.Max, to.Scale = ticks[0].Value, ticks[len(ticks)-1].Value, plot.LogScale{}
	default:
		ticks = a.linearTicks(min(low, 0), max(high, 0))
		to.Min, to.Max = ticks[0].Value, ticks[len(ticks)-1].Value
	}
	to.Tick.Marker = ticks
	to.Label.Text = a.Label
	to.Label.TextStyle.Font = lettering(inkColour, text.XCenter, text.YBottom).Font
	to.Tick.Label.Font = to.Label.TextStyle.Font
	to.Label.TextStyle.Color, to.Tick.Label.Color = inkColour, inkColour
	to.Color, to.Tick.Color = faintColour, faintColour
	to.Label.Padding, to.Padding, to.Tick.Length = 4, 0, 4
}

// applyAcross is apply for the horizontal axis, where names stand side by side. It
// shortens them, and then leaves some out, until none collide.
func (a Axis) applyAcross(to *plot.Axis, values []float64) {
	const (
		length  = pictureWidth - 80
		roomMin = 50
		gap     = 6
	)
	a.apply(to, values)
	if len(a.Names) == 0 {
		return
	}
	ticks := nameTicks(a.Names, max(roomMin, length/vg.Length(len(a.Names))-gap))
	var widest vg.Length
	for _, t := range ticks {
		widest = max(widest, to.Tick.Label.Width(t.Label))
	}
	to.Tick.Marker = thinTicks(ticks, max(1, int(length/(widest+gap))))
}

func isFinite(v float64) bool { return !math.IsInf(v, 0) && !math.IsNaN(v) }

func thinTicks(ticks plot.ConstantTicks, most int) plot.ConstantTicks {
	var kept plot.ConstantTicks
	for i := 0; i < len(ticks); i += (len(ticks) + most - 1) / most {
		kept = append(kept, ticks[i])
	}
	return kept
}

func nameTicks(names []string, room vg.Length) plot.ConstantTicks {
	var ticks plot.ConstantTicks
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(name, room)})
	}
	return ticks
}

// linearTicks steps by 1, 2 or 5 of the multiple that suits the largest value, so
// that sizes fall on round MiB and not on round numbers of bytes.
func (a Axis) linearTicks(low, high float64) plot.ConstantTicks {
	const slack = 1e-9 // a value on a tick must not open another step
	if low == high {
		high = 1
	}
	m := multipleFor(max(-low, high), a.Unit)
	step := roundUp((high - low) / m.size / ticksMax * (1 - slack))
	if a.Unit == param.UnitCount {
		step = max(step, 1)
	}
	var ticks plot.ConstantTicks
	for i := math.Floor(low/m.size/step + slack); i <= math.Ceil(high/m.size/step-slack); i++ {
		label := digits(i*step, decimalsFor(step, 1)) + m.suffix
		if i == 0 {
			label = "0"
		}
		ticks = append(ticks, plot.Tick{Value: i * step * m.size, Label: label})
	}
	return ticks
}

// roundUp returns the least of 1, 2, 5, 10, 20 and so on that is at least v.
func roundUp(v float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= v {
			return factor * power
		}
	}
	return 10 * power
}

// logTicks steps by a constant factor: 2 or 10, or a power of it on a long axis.
func (a Axis) logTicks(low, high float64) plot.ConstantTicks {
	const slack = 1e-9
	base := 10.0
	if a.Unit == param.UnitBytes {
		base = 2
	} else if high/low <= 30 {
		return a.fineLogTicks(low, high)
	}
	first := math.Floor(math.Log(low)/math.Log(base) + slack)
	last := max(first+1, math.Ceil(math.Log(high)/math.Log(base)-slack))
	stride := math.Ceil((last - first) / (ticksMax - 1))
	var ticks plot.ConstantTicks
	for power := first; power < last+stride; power += stride {
		ticks = append(ticks, a.tick(math.Pow(base, power)))
		// Unlabelled ticks show at a glance that the scale is not linear.
		for factor := 2.0; stride == 1 && power < last && factor < base; factor++ {
			ticks = append(ticks, plot.Tick{Value: factor * math.Pow(base, power)})
		}
	}
	return ticks
}

func (a Axis) fineLogTicks(low, high float64) plot.ConstantTicks {
	var ticks plot.ConstantTicks
	for v := roundUp(low / 10); len(ticks) < 2 || ticks[len(ticks)-1].Value < high; v = roundUp(v * 1.5) {
		if v <= low {
			ticks = nil
		}
		ticks = append(ticks, a.tick(v))
	}
	return ticks
}

func (a Axis) tick(v float64) plot.Tick { return plot.Tick{Value: v, Label: Format(v, a.Unit)} }
