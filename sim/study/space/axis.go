// Package space describes what a study varies: scenario paths, each with a list
// or a range of values, and the grid that they span.
package space

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// MaxValues is the most values that one axis of a grid may have.
const MaxValues = 10_000

// defaultSteps is how many values a grid takes from a range that does not say.
const defaultSteps = 5

// Setting gives one scenario path a value, both as a user would type them.
type Setting struct {
	Path  string `json:"path"`
	Value string `json:"value"`
}

// String returns PATH=VALUE.
func (s Setting) String() string { return s.Path + "=" + s.Value }

// Point is one choice of value for some paths.
type Point []Setting

// String lists the settings.
func (p Point) String() string { return strings.Join(p.Strings(), " ") }

// Strings returns each setting as PATH=VALUE.
func (p Point) Strings() []string {
	texts := make([]string, len(p))
	for i, s := range p {
		texts[i] = s.String()
	}
	return texts
}

// Without returns p less the setting of one path.
func (p Point) Without(path string) Point {
	return slices.DeleteFunc(slices.Clone(p), func(s Setting) bool { return s.Path == path })
}

// Value returns what p gives a path, or "" if it leaves the path alone.
func (p Point) Value(path string) string {
	if i := slices.IndexFunc(p, func(s Setting) bool { return s.Path == path }); i >= 0 {
		return p[i].Value
	}
	return ""
}

// Axis is a scenario path and the values it may take.
type Axis struct {
	Path string `json:"path"`
	// Values are those of a grid. A search is free to go between them if Range is set.
	Values []string `json:"values"`
	Range  *Range   `json:"-"`
}

// String returns the values as they are written after PATH=.
func (a Axis) String() string {
	if a.Range != nil {
		return a.Range.Low.String() + ".." + a.Range.High.String()
	}
	return strings.Join(a.Values, ",")
}

// Units returns the unit of a scenario path, or "" if it does not know.
type Units func(path string) param.Unit

// ParseAxes reads specifications of the forms PATH=A,B,C and PATH=LOW..HIGH. A
// range may be followed by :N for that many values, :+STEP, :log or :linear.
func ParseAxes(specs []string, units Units) ([]Axis, error) {
	var axes []Axis
	for _, spec := range specs {
		axis, err := parseAxis(spec, units)
		if err == nil && slices.ContainsFunc(axes, func(a Axis) bool { return a.Path == axis.Path }) {
			err = errors.New("this path is varied twice; give all its values in one list")
		}
		if err != nil {
			return nil, fmt.Errorf("--vary %s: %w", spec, err)
		}
		axes = append(axes, axis)
	}
	return axes, nil
}

// Paths returns the path of each specification.
func Paths(specs []string) []string {
	paths := make([]string, len(specs))
	for i, spec := range specs {
		path, _, _ := strings.Cut(spec, "=")
		paths[i] = strings.TrimSpace(path)
	}
	return paths
}

func parseAxis(spec string, units Units) (Axis, error) {
	path, text, _ := strings.Cut(spec, "=")
	axis := Axis{Path: strings.TrimSpace(path), Values: splitList(text)}
	switch {
	case axis.Path == "" || len(axis.Values) == 0:
		return axis, errors.New("write PATH=A,B,C or PATH=LOW..HIGH, such as params.propagate_timeout=100ms..1s")
	case axis.Path == "seed":
		return axis, errors.New("every value runs on the same seeds; choose them with --seeds and --seed")
	case axis.Path == "protocol":
		return axis, errors.New("a study is of one protocol; run one for each, and compare them")
	case len(axis.Values) > MaxValues:
		return axis, errTooMany
	case len(axis.Values) == 1 && isRange(axis.Values[0]):
		return axis, axis.spread(axis.Values[0], units(axis.Path))
	}
	seen := map[string]bool{}
	for _, v := range axis.Values {
		if seen[v] {
			return axis, fmt.Errorf("%s is listed twice", v)
		}
		seen[v] = true
	}
	return axis, nil
}

var errTooMany = fmt.Errorf("a path may take at most %d values", MaxValues)

// isRange tells a range from a mapping that holds one, and from a relative path.
func isRange(text string) bool {
	ends, _, _ := strings.Cut(text, ":")
	return strings.Contains(ends, "..") && !strings.ContainsAny(text, "{[") && !strings.Contains(text, "../")
}

// splitList cuts at the commas outside brackets, so a value may be a YAML mapping.
func splitList(text string) []string {
	depth := 0
	var values []string
	for _, v := range strings.FieldsFunc(text, func(r rune) bool {
		switch r {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		return r == ',' && depth == 0
	}) {
		if v = strings.TrimSpace(v); v != "" {
			values = append(values, v)
		}
	}
	return values
}

// spread fills the axis from LOW..HIGH and its options.
func (a *Axis) spread(text string, unit param.Unit) (err error) {
	parts := strings.Split(text, ":")
	if a.Range, err = parseRange(parts[0], unit); err != nil {
		return err
	}
	steps, stride := defaultSteps, ""
	for _, option := range parts[1:] {
		option = strings.TrimSpace(option)
		n, notNumber := strconv.Atoi(option)
		switch scale := Scale(strings.ToLower(option)); {
		case scale == Log || scale == Linear:
			a.Range.Scale = scale
		case strings.HasPrefix(option, "+"):
			stride = option
		case notNumber == nil && n > MaxValues:
			return errTooMany
		case notNumber == nil && n >= 2:
			steps = n
		default:
			return fmt.Errorf("cannot read %q; after a range write :N for 2 or more values, :+STEP, :log or :linear", ":"+option)
		}
	}
	switch {
	case a.Range.Scale == Log && amount(a.Range.Low) <= 0:
		return errors.New("a logarithmic range must start above 0")
	case a.Range.Scale == Log && stride != "":
		return errors.New("a logarithmic range has no fixed step; write :N:log for N values")
	case stride != "":
		a.Values, err = a.Range.strides(stride)
	default:
		a.Values = a.Range.steps(steps)
	}
	return err
}

// At returns the setting a share t of the way along the axis, for a search.
func (a Axis) At(t float64) Setting {
	if a.Range != nil {
		return Setting{a.Path, a.Range.At(t).String()}
	}
	return Setting{a.Path, a.Values[min(int(t*float64(len(a.Values))), len(a.Values)-1)]}
}

// Size returns how many points the axes span, or limit+1 if that is more than limit.
func Size(axes []Axis, limit int) int {
	size := 1
	for _, a := range axes {
		size = min(size*len(a.Values), limit+1)
	}
	return size
}

// Grid returns every combination of the axes' values. The last axis varies fastest.
func Grid(axes []Axis) []Point {
	points := []Point{{}}
	for _, a := range axes {
		var longer []Point
		for _, p := range points {
			for _, v := range a.Values {
				longer = append(longer, append(slices.Clip(p), Setting{a.Path, v}))
			}
		}
		points = longer
	}
	return points
}
