package space

import (
	"math"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

func units(path string) param.Unit {
	return map[string]param.Unit{"number": param.UnitNumber, "choice": param.UnitChoice}[path]
}

func TestListsAndRangesGiveReadableValues(t *testing.T) {
	for spec, want := range map[string]string{
		"a=1, 2 ,3,":                   "1|2|3",
		"a={x: 1, y: 2},{x: 3}":        "{x: 1, y: 2}|{x: 3}",
		"a=10ms..20ms,20ms..90ms":      "10ms..20ms|20ms..90ms",
		"a=../nets/big.yaml":           "../nets/big.yaml",
		"a=0s..1s":                     "0s|250ms|500ms|750ms|1s",
		"a=1s..0s:4":                   "0s|333ms|667ms|1s",
		"a=1KiB..16KiB:log":            "1KiB|2KiB|4KiB|8KiB|16KiB",
		"a=10/s..1000/s:LOG:5":         "10/s|31.6/s|100/s|316/s|1000/s",
		"a=0..1%:3":                    "0%|0.5%|1%",
		"a=100..450:+100":              "100|200|300|400",
		"a=1..3:9":                     "1|2|3",
		"a=1000s..1001s:4":             "1000s|1000.33s|1000.67s|1001s",
		"a=10 Mbps .. 30 Mbps : 3":     "10Mbit/s|20Mbit/s|30Mbit/s",
		"number=0..1:3":                "0|0.5|1",
		"number=0.1..0.3:+0.1":         "0.1|0.2|0.3",
		"a=100ms..300ms:+100ms:linear": "100ms|200ms|300ms",
	} {
		axes, err := ParseAxes([]string{spec}, units)
		if err != nil {
			t.Errorf("%s: %v", spec, err)
		} else if got := strings.Join(axes[0].Values, "|"); got != want {
			t.Errorf("%s gave %s, want %s", spec, got, want)
		}
	}
}

func TestBadAxesAreRefusedWithTheCause(t *testing.T) {
	for spec, want := range map[string]string{
		"a":                  "write PATH=A,B,C",
		"a=1,1":              "listed twice",
		"b=1":                "varied twice",
		"seed=1,2":           "--seeds",
		"a=1..1":             "only one value",
		"a=1s..5MB":          "its unit",
		"a=1s..never":        "cannot end at never",
		"a=0..8:log":         "above 0",
		"a=1..8:1":           "2 or more",
		"a=1..8:+0":          "above 0",
		"a=1..8:+1:log":      "no fixed step",
		"a=1..9e15:+1":       "at most",
		"a=1..8:99999999999": "at most",
		"choice=v1..v2":      "list its values",
	} {
		if _, err := ParseAxes([]string{"b=2", spec}, units); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func TestGridVariesTheLastAxisFastest(t *testing.T) {
	axes, _ := ParseAxes([]string{"a=1,2", "b=x,y,z"}, units)
	grid := Grid(axes)
	if len(grid) != Size(axes, 10) || Size(axes, 4) != 5 || grid[1].String() != "a=1 b=y" || grid[5].String() != "a=2 b=z" {
		t.Errorf("got %v", grid)
	}
}

func TestASearchOfAWideRangeIsLogarithmic(t *testing.T) {
	axes, _ := ParseAxes([]string{"a=10ms..1s"}, units)
	r := axes[0].Range
	if middle := r.At(0.5); middle.String() != "100ms" || math.Abs(r.Position(middle)-0.5) > 1e-5 {
		t.Errorf("the middle is %s, at %v", middle, r.Position(middle))
	}
}

func FuzzAxesGiveValuesOrAnError(f *testing.F) {
	f.Add("a=1ms..2s:7:log")
	f.Add("number=-1..3:+0.5")
	f.Add("a={b: [1, 2]},3")
	f.Fuzz(func(t *testing.T, spec string) {
		axes, err := ParseAxes([]string{spec}, units)
		if err != nil {
			return
		}
		if n := len(axes[0].Values); n == 0 || n > MaxValues || axes[0].At(0.3).Value == "" {
			t.Errorf("%d values", n)
		}
	})
}
