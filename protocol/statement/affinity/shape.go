package affinity

import "math"

// Shape sizes a filter for so many topics and a false-positive rate in (0, 1) (G50).
func Shape(topics int, rate float64) (words, hashes int) {
	n := float64(max(1, topics))
	bytes := int(math.Ceil(float64(-n*ln(rate)) / (8 * math.Ln2 * math.Ln2)))
	words = max(1, (bytes+7)/8)
	return words, max(1, int(math.Round(float64(float64(64*words)*math.Ln2)/n)))
}

// ln is the natural logarithm by basic operations alone. Unlike math.Log, it
// gives the same bits on every processor.
func ln(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	z := (fraction - 1) / (fraction + 1) // ln f = 2 atanh z, and |z| ≤ 1/3
	sum := 0.0
	for odd := 39.0; odd > 0; odd -= 2 {
		sum = float64(sum*float64(z*z)) + 1/odd
	}
	return float64(2*z*sum) + float64(float64(exponent)*math.Ln2)
}
