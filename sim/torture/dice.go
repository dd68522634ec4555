package torture

import (
	"math/bits"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// dice draws the values of one scenario.
type dice struct {
	*subject
	random rng.Stream
}

func (d *dice) chance(percent int) bool { return d.random.Intn(100) < percent }

func (d *dice) between(low, high int) int { return d.random.Between(low, high) }

func (d *dice) pick[T any](from ...T) T { return from[d.random.Intn(len(from))] }

// spread draws from low to high, giving each order of magnitude the same chance.
// It keeps to two digits, which read well and make simultaneous events common.
func (d *dice) spread(low, high int64) int64 {
	length := d.between(bits.Len64(uint64(low)), bits.Len64(uint64(high)))
	least := int64(uint64(1) << length >> 1)
	v, scale := d.random.Between(max(low, least), min(high, max(0, least-1+least))), int64(1)
	for v/scale >= 100 {
		scale *= 10
	}
	return max(low, v/scale*scale)
}

func (d *dice) within(s span) param.Value {
	v := s.low
	switch {
	case s.low == s.high:
	case v.Unit == param.UnitNumber:
		const steps = 1000
		v.Float = min(s.high.Float, v.Float+float64((s.high.Float-v.Float)*float64(d.spread(0, steps)))/steps)
	case v.Int < 0:
		v.Int = d.random.Between(v.Int, s.high.Int)
	default:
		v.Int = d.spread(v.Int, s.high.Int)
	}
	return v
}

// quantity draws from a list of values and ranges.
func (d *dice) quantity(u param.Unit, list string) string {
	return d.within(d.pick(parseSpans(param.NewConstant(list, u, "", "", ""), list)...)).String()
}

// time draws a multiple of a tenth of a second.
func (d *dice) time(low, high time.Duration) time.Duration {
	const step = 100 * time.Millisecond
	return d.random.Between(low/step, high/step) * step
}

// smallAmounts are drawn where the default, being none, 0 or unlimited, gives no scale.
var smallAmounts = map[param.Unit]string{
	param.UnitCount: "1..16", param.UnitDuration: "10ms..5s", param.UnitBytes: "16B..64KiB", param.UnitBitRate: "100kbit/s..100Mbit/s",
	param.UnitRatio: "1%..100%", param.UnitRate: "0.1/s..20/s", param.UnitNumber: "0..4",
}

// around returns what is worth trying for a constant of which nothing is known
// but its declaration: mostly less than the default, since the runs are small.
func around(c param.Constant) span {
	s := span{c.Default, c.Default}
	switch d := c.Default; {
	case d.Int <= 0 && d.Float <= 0 || d.Int > param.Unlimited/4 || c.Unit == param.UnitRatio:
		s = parseSpans(param.NewConstant(c.Name, c.Unit, "", "", ""), smallAmounts[c.Unit])[0]
	case c.Unit == param.UnitNumber:
		s.low.Float, s.high.Float = 0, 4*d.Float
	case c.Unit == param.UnitDuration: // a short period makes a run dear
		s.low.Int, s.high.Int = min(d.Int/20, int64(time.Second)), 2*d.Int
	default:
		s.low.Int, s.high.Int = 1, 4*d.Int
	}
	clamp := func(v param.Value) param.Value {
		sorted := []param.Value{c.Min, v, c.Max}
		slices.SortFunc(sorted, param.Value.Compare)
		return sorted[1]
	}
	return span{clamp(s.low), clamp(s.high)}
}

// value draws a constant that [Terms.Values] knows by the given name.
func (d *dice) value(name string, c param.Constant) string {
	switch list, narrowed := d.Values[name]; {
	case narrowed:
		return d.within(d.pick(parseSpans(c, list)...)).String()
	case c.Unit == param.UnitSwitch:
		return d.pick("true", "false")
	case c.Unit == param.UnitChoice:
		return d.pick(c.Choices...)
	}
	return d.within(around(c)).String()
}

// isFree says whether there is anything to draw for a constant.
func (d *dice) isFree(name string, c param.Constant) bool {
	list, narrowed := d.Values[name]
	return list != "" || !narrowed && (c.Unit != param.UnitChoice || len(c.Choices) > 0)
}

// settings draws each of a set's constants with the given chance, into a map.
// Those that are named are drawn in any case.
func (d *dice) settings(into draft, prefix string, set *param.Set, percent int, named ...string) draft {
	for _, c := range set.Constants() {
		if name := prefix + c.Name; d.isFree(name, c) && (d.chance(percent) || slices.Contains(d.Always, name) || slices.Contains(named, name)) {
			into.set(c.Name, d.value(name, c))
		}
	}
	return into
}

// overrides draws a few of the protocol's constants.
func (d *dice) overrides(allowed func(name string) bool) draft {
	constants := slices.DeleteFunc(slices.Clone(d.declared.Constants().Constants()), func(c param.Constant) bool {
		return !allowed(c.Name) || !d.isFree(c.Name, c)
	})
	d.random.Shuffle(constants)
	params := newMap().inline()
	for _, c := range constants[:min(len(constants), d.between(1, 4))] {
		params.set(c.Name, d.value(c.Name, c))
	}
	return params
}
