package param

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"
)

// Values holds constants by name. Treat one that you were given as read-only.
type Values map[string]Value

// With returns a copy of v in which the given values replace its own.
func (v Values) With(changes Values) Values {
	merged := make(Values, len(v)+len(changes))
	maps.Copy(merged, v)
	maps.Copy(merged, changes)
	return merged
}

// Set is the declaration of some constants. A nil Set has none.
type Set struct {
	constants []Constant
	checks    []func(Values) error
}

// NewSet returns the set of the given constants. It panics if two share a name.
func NewSet(constants ...Constant) *Set {
	s := &Set{}
	for _, c := range constants {
		if _, twice := s.Find(c.Name); twice {
			panic("param: " + c.Name + " is declared twice")
		}
		s.constants = append(s.constants, c)
	}
	return s
}

// Declare returns the constants of a struct, whose fields are tagged so:
//
//	Period time.Duration `param:"period" default:"1s" range:"1ms..never" doc:"Time between ticks."`
//	Logic  string        `param:"logic" default:"v2" choices:"v1,v2" doc:"Which logic to run."`
//
// A field's type gives its unit. Embedded structs are flattened, and fields
// without a param tag are left alone. If the struct has a method Validate()
// error, [Set.Validate] calls it. Declare panics on a bad tag.
func Declare[Config any]() *Set {
	var constants []Constant
	for _, f := range fieldsOf(reflect.TypeFor[Config]()) {
		constants = append(constants, f.Constant)
	}
	s := NewSet(constants...)
	s.checks = append(s.checks, func(v Values) error {
		config := Bind[Config](v)
		if c, ok := any(&config).(interface{ Validate() error }); ok {
			return c.Validate()
		}
		return nil
	})
	return s
}

// Join returns the constants of all the sets, in order, with all their checks.
func Join(sets ...*Set) *Set {
	var all Set
	for _, s := range sets {
		if s != nil {
			all.constants = append(all.constants, s.constants...)
			all.checks = append(all.checks, s.checks...)
		}
	}
	joined := NewSet(all.constants...)
	joined.checks = all.checks
	return joined
}

// Constants lists the set in the order of declaration. Do not change the slice.
func (s *Set) Constants() []Constant {
	if s == nil {
		return nil
	}
	return s.constants
}

// Find returns the constant with the given name.
func (s *Set) Find(name string) (Constant, bool) {
	i := slices.IndexFunc(s.Constants(), func(c Constant) bool { return c.Name == name })
	if i < 0 {
		return Constant{}, false
	}
	return s.constants[i], true
}

// Defaults returns the default of every constant that has one.
func (s *Set) Defaults() Values {
	values := Values{}
	for _, c := range s.Constants() {
		if c.Default.Unit != "" {
			values[c.Name] = c.Default
		}
	}
	return values
}

// Validate reports the values that contradict each other.
func (s *Set) Validate(v Values) error {
	if s == nil {
		return nil
	}
	var all []error
	for _, check := range s.checks {
		all = append(all, check(v))
	}
	return errors.Join(all...)
}

// Defaults returns a configuration that holds its declared defaults.
func Defaults[Config any]() Config { return Bind[Config](nil) }

// Bind returns a configuration that holds the given values. Absent names take
// their defaults, and names that it does not declare are ignored.
func Bind[Config any](values Values) Config {
	var config Config
	target := reflect.ValueOf(&config).Elem()
	for _, f := range fieldsOf(target.Type()) {
		v, ok := values[f.Name]
		if !ok {
			v = f.Default
		}
		switch place := target.FieldByIndex(f.index); f.Unit {
		case UnitNumber:
			place.SetFloat(v.Float)
		case UnitSwitch:
			place.SetBool(v.Int != 0)
		case UnitChoice:
			place.SetString(v.Text)
		default:
			place.SetInt(v.Int)
		}
	}
	return config
}

// field is a constant and its place in a struct.
type field struct {
	Constant
	index []int
}

// declared remembers each struct type's fields, so tags are parsed once.
var declared sync.Map

func fieldsOf(t reflect.Type) []field {
	if known, ok := declared.Load(t); ok {
		return known.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if name := f.Tag.Get("param"); name != "" {
			allowed := cmp.Or(f.Tag.Get("range"), f.Tag.Get("choices"))
			fields = append(fields, field{NewConstant(name, unitOf(f), f.Tag.Get("default"), allowed, f.Tag.Get("doc")), f.Index})
		}
	}
	declared.Store(t, fields)
	return fields
}

func unitOf(f reflect.StructField) Unit {
	switch reflect.Zero(f.Type).Interface().(type) {
	case time.Duration:
		return UnitDuration
	case Bytes:
		return UnitBytes
	case BitRate:
		return UnitBitRate
	case Ratio:
		return UnitRatio
	case Rate:
		return UnitRate
	case int, int64:
		return UnitCount
	case float64:
		return UnitNumber
	case bool:
		return UnitSwitch
	}
	if f.Type.Kind() != reflect.String {
		panic(fmt.Sprintf("param: field %s has the type %s, which has no unit", f.Name, f.Type))
	}
	return UnitChoice
}
