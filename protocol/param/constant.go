package param

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Constant is the declaration of one setting.
type Constant struct {
	Name    string
	Unit    Unit
	Default Value
	// Min and Max are both allowed. A switch and a choice have neither.
	Min, Max Value
	Choices  []string
	Meaning  string
}

// NewConstant declares a setting from the text of its default and of its range,
// such as "1ms..never", or for a choice its names, such as "v1,v2". Without a
// range it takes any finite amount from 0 up, and a share up to 100%. Without a
// default it has none: Default is the zero Value. It panics on bad text.
func NewConstant(name string, u Unit, initial, allowed, meaning string) Constant {
	c := Constant{Name: name, Unit: u, Meaning: meaning}
	must := func(v Value, err error) Value {
		if err != nil {
			panic(fmt.Sprintf("param: declaration of %s: %v", name, err))
		}
		return v
	}
	switch low, high, _ := strings.Cut(allowed, ".."); {
	case u == UnitSwitch:
	case u == UnitChoice && allowed != "":
		c.Choices = strings.Split(strings.ReplaceAll(allowed, " ", ""), ",")
	case allowed != "":
		c.Min, c.Max = must(Parse(u, low)), must(Parse(u, high))
	case u != UnitChoice:
		c.Min, c.Max = Value{Unit: u}, largest(u)
	}
	if initial != "" {
		c.Default = must(c.Parse(initial))
	}
	return c
}

// largest is the upper bound of a constant that declares none.
func largest(u Unit) Value {
	switch u {
	case UnitNumber:
		return Value{Unit: u, Float: maxNumber}
	case UnitRatio:
		return Value{Unit: u, Int: int64(Whole)}
	default:
		return Value{Unit: u, Int: Unlimited - 1}
	}
}

// Parse reads a value of the constant, and refuses one that it does not allow.
func (c Constant) Parse(text string) (Value, error) {
	if c.Unit == UnitCount && strings.HasSuffix(c.Name, "_per_second") { // upstream counts what people write as a rate
		text = strings.TrimSuffix(strings.TrimSpace(text), "/s")
	}
	v, err := Parse(c.Unit, text)
	if err != nil {
		return Value{}, err
	}
	if i := slices.IndexFunc(c.Choices, func(choice string) bool { return strings.EqualFold(choice, v.Text) }); i >= 0 {
		v.Text = c.Choices[i]
	}
	return v, c.Check(v)
}

// Check refuses a value outside the constant's range or choices.
func (c Constant) Check(v Value) error {
	switch {
	case c.Choices != nil && !slices.Contains(c.Choices, v.Text):
		return fmt.Errorf("%q is not a choice; write one of %s", v.Text, c.Allowed())
	case c.Min.Unit != "" && (v.Compare(c.Min) < 0 || v.Compare(c.Max) > 0):
		return fmt.Errorf("%s is out of range; allowed: %s", v, c.Allowed())
	}
	return nil
}

// Allowed describes the constant's range or choices.
func (c Constant) Allowed() string {
	switch {
	case c.Unit == UnitSwitch:
		return "true, false"
	case c.Unit == UnitChoice:
		return strings.Join(c.Choices, ", ")
	case c.Unit != UnitRatio && c.Max == largest(c.Unit):
		return c.Min.String() + " or more"
	}
	return c.Min.String() + ".." + c.Max.String()
}

// Compare orders two values of one unit, as [cmp.Compare] does.
func (v Value) Compare(w Value) int {
	return cmp.Or(cmp.Compare(v.Int, w.Int), cmp.Compare(v.Float, w.Float), cmp.Compare(v.Text, w.Text))
}

// ConflictError reports constants that contradict each other.
type ConflictError struct {
	Message string
	// Names are the constants at fault. The error is shown at the first of them
	// that the scenario sets.
	Names []string
}

func (e *ConflictError) Error() string { return e.Message }

// Conflict returns a [ConflictError], for a configuration's Validate method.
// Several may be combined with [errors.Join].
func Conflict(message string, names ...string) error { return &ConflictError{message, names} }
