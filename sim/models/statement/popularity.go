package statement

import (
	"math"
	"slices"

	"github.com/hearsay-sim/hearsay/sim/rng"
)

// popularity draws topic numbers, the nth with a weight of n to the power -skew.
type popularity struct {
	topics     int
	cumulative []uint64 // nil if all are equal
}

func newPopularity(topics int, skew float64) popularity {
	p := popularity{topics: topics}
	if skew > 0 {
		var total uint64
		for rank := range topics {
			total += 1 + uint64((1<<40)/power(float64(rank+1), skew))
			p.cumulative = append(p.cumulative, total)
		}
	}
	return p
}

func (p popularity) draw(random *rng.Stream) int {
	if p.cumulative == nil {
		return random.Intn(p.topics)
	}
	topic, _ := slices.BinarySearch(p.cumulative, 1+random.Below(p.cumulative[p.topics-1]))
	return topic
}

// power raises base to an exponent in [0, 8) by its binary digits. Unlike
// math.Pow, products and square roots are the same on every processor.
func power(base, exponent float64) float64 {
	result, factor := 1.0, float64(base*base)*float64(base*base)
	for digit := 4.0; exponent > 0 && digit > 1e-6; digit /= 2 {
		if exponent >= digit {
			result, exponent = result*factor, exponent-digit
		}
		factor = math.Sqrt(factor)
	}
	return result
}
