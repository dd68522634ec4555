package topology

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// The round trip between two servers on the public internet, fitted to
// WonderNetwork's pings of July 2020: a base, plus so much for each kilometre of
// great circle, times a factor for the pair of continents.
const (
	baseRTT       = 12.5   // ms
	rttPerKm      = 0.0173 // ms
	earthRadiusKm = 6371
)

// continentFactors is the lower triangle, in the order of scenarios.Continents.
var continentFactors = [][]float64{
	{1.05},
	{0.88, 0.92},
	{1.38, 0.96, 1.98},
	{1.00, 0.83, 1.45, 0.69},
	{1.13, 1.06, 1.10, 1.36, 1.81},
	{1.29, 1.05, 1.66, 1.41, 1.58, 1.93},
}

type city struct {
	name                string
	latitude, longitude float64
}

// cities holds each continent's hosting cities, of which a node takes one at random.
var cities = [][]city{
	{
		{"Frankfurt", 50.11, 8.68}, {"Nuremberg", 49.45, 11.08}, {"Falkenstein", 50.48, 12.37}, {"Amsterdam", 52.37, 4.90},
		{"London", 51.51, -0.13}, {"Paris", 48.86, 2.35}, {"Roubaix", 50.69, 3.17}, {"Dublin", 53.35, -6.26},
		{"Helsinki", 60.17, 24.94}, {"Stockholm", 59.33, 18.07}, {"Warsaw", 52.23, 21.01}, {"Zurich", 47.38, 8.54},
		{"Milan", 45.46, 9.19}, {"Madrid", 40.42, -3.70},
	},
	{
		{"Ashburn", 39.04, -77.49}, {"New York", 40.71, -74.01}, {"Columbus", 39.96, -83.00}, {"Chicago", 41.88, -87.63},
		{"Atlanta", 33.75, -84.39}, {"Dallas", 32.78, -96.80}, {"San Jose", 37.34, -121.89}, {"Los Angeles", 34.05, -118.24},
		{"Portland", 45.52, -122.68}, {"Toronto", 43.65, -79.38}, {"Montreal", 45.50, -73.57},
	},
	{
		{"Tokyo", 35.68, 139.69}, {"Osaka", 34.69, 135.50}, {"Seoul", 37.57, 126.98}, {"Hong Kong", 22.32, 114.17},
		{"Taipei", 25.03, 121.57}, {"Singapore", 1.35, 103.82}, {"Mumbai", 19.08, 72.88},
	},
	{{"Sydney", -33.87, 151.21}, {"Melbourne", -37.81, 144.96}, {"Auckland", -36.85, 174.76}},
	{{"São Paulo", -23.55, -46.63}, {"Santiago", -33.45, -70.67}, {"Buenos Aires", -34.60, -58.38}},
	{{"Johannesburg", -26.20, 28.05}, {"Cape Town", -33.92, 18.42}, {"Lagos", 6.52, 3.38}, {"Nairobi", -1.29, 36.82}},
}

// drawCity returns a place of cityPaths on a continent.
func drawCity(continent int, stream *rng.Stream) uint16 {
	first := 0
	for _, earlier := range cities[:continent] {
		first += len(earlier)
	}
	return uint16(first + stream.Intn(len(cities[continent])))
}

// cityPaths returns the one-way latency between all cities, continent by continent.
var cityPaths = sync.OnceValue(func() *scenarios.Places {
	all := slices.Concat(cities...)
	var continents []int
	for continent, its := range cities {
		continents = append(continents, slices.Repeat([]int{continent}, len(its))...)
	}
	p := &scenarios.Places{Latency: make([]time.Duration, len(all)*len(all))}
	for i, a := range all {
		p.Names = append(p.Names, a.name)
		for j, b := range all[:i+1] {
			rtt := float64((baseRTT + float64(rttPerKm*distanceKm(a, b))) * continentFactors[continents[i]][continents[j]])
			latency := time.Duration(rtt*1000/2) * time.Microsecond
			p.Latency[i*len(all)+j], p.Latency[j*len(all)+i] = latency, latency
		}
	}
	return p
})

// distanceKm is the length of the great circle, by the spherical law of cosines.
func distanceKm(a, b city) float64 {
	cos := func(degrees float64) float64 { return cosine(float64(degrees * (math.Pi / 180))) }
	across := float64(float64(cos(a.latitude)*cos(b.latitude)) * (1 - cos(a.longitude-b.longitude)))
	return float64(earthRadiusKm * arcCosine(cos(a.latitude-b.latitude)-across))
}

// cosine sums the Taylor series, for angles within a turn of 0. Unlike package
// math's, its result is the same on every processor.
func cosine(x float64) float64 {
	sum, term, square := 1.0, 1.0, float64(x*x)
	for n := 1; n < 36; n += 2 {
		term = float64(-term*square) / float64(n*(n+1))
		sum += term
	}
	return sum
}

// arcCosine bisects, to within a few metres on the Earth.
func arcCosine(y float64) float64 {
	low, high := 0.0, math.Pi
	for range 22 {
		if middle := float64((low + high) / 2); cosine(middle) > y {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
