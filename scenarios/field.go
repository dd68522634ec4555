package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// field is one place in a scenario while it is read: what is declared there, what
// was written, and what that resolves to. Reading a field notes any mistake and
// carries on with the default, so that all mistakes are found in one pass.
type field struct {
	r          *reader
	parent     *field
	name, path string
	key        *key
	// in is nil where nothing, or null, was written.
	in, out *node
}

func (f *field) given() bool { return f.in != nil }

func (f *field) isMap() bool { return f.given() && f.in.kind == mapNode }

// failed says whether a mistake has been found in f or below it.
func (f *field) failed() bool { return f.r.failed[f.path] }

func (f *field) position() position {
	for f.in == nil {
		f = f.parent
	}
	return f.in.at
}

func (f *field) errorf(format string, args ...any) { f.errorAt(f.position(), format, args...) }

func (f *field) errorAt(at position, format string, args ...any) {
	err := at.errorf(format, args...)
	err.Path = f.path
	f.report(err)
}

// report notes a mistake, at f unless it has a place of its own.
func (f *field) report(err error) {
	located, ok := errors.AsType[*Error](err)
	if !ok {
		f.errorf("%v", err)
		return
	}
	f.r.mistakes = append(f.r.mistakes, located)
	for ; f != nil; f = f.parent {
		f.r.failed[f.path] = true
	}
}

func (f *field) warnf(format string, args ...any) {
	f.r.origin.warnings = append(f.r.origin.warnings, f.path+": "+fmt.Sprintf(format, args...))
}

// child returns the field under one of f's declared keys.
func (f *field) child(name string) *field {
	var in *node
	if f.isMap() {
		in = f.in.child(name)
	}
	return f.holding(name, in)
}

func (f *field) holding(name string, in *node) *field {
	if in != nil && in.kind == nullNode {
		in = nil
	}
	return &field{r: f.r, parent: f, name: name, path: joinPath(f.path, abridge(name)), key: f.key.child(name), in: in}
}

// open checks that f is a map of its declared keys with the required ones given.
func (f *field) open() *field {
	if f.given() && !f.isMap() {
		f.errorf("expected a map of keys, such as {%s: …}", f.key.keys[0].Name)
		return f
	}
	misspelt := map[string]bool{}
	for _, name := range f.in.names() {
		if f.key.child(name) == nil && !f.r.overwhelmed() {
			misspelt[Nearest(abridge(name), f.key.childNames(nil))] = true
			f.holding(name, nil).errorAt(f.in.child(name).at, "%s", f.unknownKey(name))
		}
	}
	for _, k := range f.key.keys {
		if c := f.child(k.Name); k.required && !c.given() && !misspelt[k.Name] {
			c.errorf("missing; add it. %s", k.Meaning)
		}
	}
	return f
}

func (f *field) unknownKey(name string) string {
	known := f.key.childNames(nil)
	if homes := f.r.origin.format.pathsTo(name, ""); len(homes) > 0 && !strings.HasPrefix(f.path, "events.") {
		return fmt.Sprintf("unknown key %q here; did you mean %s?", name, strings.Join(homes, " or "))
	}
	if before, _, found := strings.Cut(name, ":"); found && slices.Contains(known, before) {
		return fmt.Sprintf("unknown key %q; put a space after the colon", abridge(name))
	}
	if name == "bandwidth" && slices.Contains(known, "up") {
		return `unknown key "bandwidth"; write up and down`
	}
	return unknown("key", name, known)
}

// entries returns the children of a map whose names the user chooses.
func (f *field) entries() []*field {
	if !f.holds(mapNode, MaxEntries, "a map of names, such as {NAME: …}") {
		return nil
	}
	var entries []*field
	for _, c := range f.in.children {
		if entry := f.holding(c.name, c); entry.given() {
			entries = append(entries, entry)
		} else {
			entry.errorAt(c.at, "has no value, and nothing of this name is there for null to remove; give it a value, or delete it")
		}
	}
	return entries
}

// items returns the children of a list.
func (f *field) items(limit int) []*field {
	if !f.holds(listNode, limit, `a list, each item on a line that starts with "- "`) {
		return nil
	}
	var items []*field
	for i, c := range f.in.children {
		if item := f.holding(strconv.Itoa(i), c); item.given() {
			items = append(items, item)
		}
	}
	return items
}

func (f *field) holds(kind nodeKind, limit int, description string) bool {
	switch {
	case !f.given():
	case f.in.kind != kind:
		f.errorf("expected %s", description)
	case len(f.in.children) > limit:
		f.errorf("has %d entries, and the limit is %d", len(f.in.children), limit)
	default:
		return true
	}
	return false
}

// scalar returns the text of a single value, if one was given.
func (f *field) scalar() (string, bool) {
	if f.given() && f.in.kind != scalarNode {
		f.errorf("expected a single value, not a list or a map; write %s", f.key.syntax())
		return "", false
	}
	if !f.given() {
		return "", false
	}
	return strings.TrimSpace(f.in.text), true
}

// syntax describes the single values that k takes.
func (k *key) syntax() string {
	if k.Choices != nil {
		return "one of " + k.Allowed()
	}
	return k.Unit.Example() + k.alternatives()
}

func (k *key) alternatives() string {
	others := k.words
	if k.ranges {
		others = append([]string{"a range LOW..HIGH"}, others...)
	}
	if len(others) == 0 {
		return ""
	}
	return "; or " + strings.Join(others, ", or ")
}

// word returns the word of f's key that was written in place of a quantity, if any.
func (f *field) word() string {
	for _, word := range f.key.words {
		if f.given() && fold(f.in.text) == fold(word) {
			f.record(word)
			return word
		}
	}
	return ""
}

// parse reads a value of f's key. It gives the default for a mistake.
func (f *field) parse(text string) param.Value {
	for _, choice := range f.key.Choices {
		if fold(text) == fold(choice) {
			text = choice
		}
	}
	v, err := f.key.Parse(text)
	switch {
	case err == nil:
		return v
	case f.key.Choices != nil:
		f.errorf("%s", unknown(f.name, text, f.key.Choices))
	case strings.HasPrefix(err.Error(), "cannot read"):
		f.errorf("%v%s", err, f.key.alternatives())
	default:
		f.errorf("%v", err)
	}
	return f.key.Default
}

// peek returns f's value or default, without recording it.
func (f *field) peek() param.Value {
	if text, ok := f.scalar(); ok {
		return f.parse(text)
	}
	return f.key.Default
}

// value returns f's value or default, or the zero Value if it has neither.
func (f *field) value() param.Value { return f.resolveTo(f.peek()) }

func (f *field) resolveTo(v param.Value) param.Value {
	if v.Unit != "" {
		f.record(v.String())
		f.out.bare = isBare(v)
	}
	return v
}

// isBare says whether JSON has a type of its own for v.
func isBare(v param.Value) bool {
	return v.Unit == param.UnitSwitch || v.Unit == param.UnitNumber || v.Unit == param.UnitCount && v.Int != param.Unlimited
}

func (f *field) duration() time.Duration { return time.Duration(f.value().Int) }

func (f *field) isOn() bool { return f.value().Int != 0 }

// valueUnless reads a key that does nothing when idle holds, which depends on the
// value at another path. It is then refused unless it is at its default, or a
// study varies that path.
func (f *field) valueUnless(idle bool, cause, why string) param.Value {
	v := f.peek()
	if !idle {
		return f.resolveTo(v)
	}
	if v != f.key.Default && !f.r.varies(cause) {
		f.errorf("does nothing %s; remove it, set it to %s, or change %s", why, f.key.Default, cause)
	}
	return f.resolveTo(f.key.Default)
}

// refuse reports each of f's keys that is given though it has no meaning here.
func (f *field) refuse(why string, names ...string) {
	for _, name := range names {
		if c := f.child(name); c.given() {
			c.errorf("does nothing %s; remove it", why)
		}
	}
}

// ends reads a quantity or FIRST..LAST, in either order.
func (f *field) ends() (first, last param.Value) {
	text, _ := f.scalar()
	a, b, isRange := strings.Cut(text, "..")
	if !isRange {
		v := f.value()
		return v, v
	}
	if first, last = f.parse(a), f.parse(b); first == last {
		f.resolveTo(first)
	} else if !f.failed() {
		f.record(first.String() + ".." + last.String())
	}
	return first, last
}

// rangeOf reads a quantity or LOW..HIGH.
func (f *field) rangeOf[T ~int64]() Range[T] {
	low, high := f.ends()
	if low.Int > high.Int && !f.failed() {
		f.errorf("the range runs backwards; write %s..%s", high, low)
	}
	return Range[T]{T(low.Int), T(high.Int)}
}

// values reads the constants of a set from among f's keys, with their defaults.
func (f *field) values(set *param.Set) param.Values {
	values := param.Values{}
	for _, c := range set.Constants() {
		if v := f.child(c.Name).value(); v.Unit != "" {
			values[c.Name] = v
		}
	}
	f.validate(set, values)
	return values
}

// changes reads only the constants that f gives.
func (f *field) changes() param.Values {
	values := param.Values{}
	for _, k := range f.open().key.keys {
		if c := f.child(k.Name); c.given() {
			values[k.Name] = c.value()
		}
	}
	return values
}

// validate reports constants that contradict each other, at one that f gives.
func (f *field) validate(set *param.Set, values param.Values) {
	for _, err := range leaves(set.Validate(values)) {
		var involved []*field
		if conflict, ok := errors.AsType[*param.ConflictError](err); ok {
			for _, name := range conflict.Names {
				involved = append(involved, f.child(name))
			}
		}
		if slices.ContainsFunc(involved, (*field).failed) {
			continue // the default that stands in for a mistake is not the user's
		}
		if i := slices.IndexFunc(involved, (*field).given); i >= 0 {
			involved[i].report(err)
		} else {
			f.report(err)
		}
	}
}

// record notes what f resolves to.
func (f *field) record(text string) {
	out := f.output()
	out.kind, out.text = scalarNode, text
}

// output returns f's node in the resolved scenario, adding it if need be.
func (f *field) output() *node {
	if f.out != nil {
		return f.out
	}
	parent := f.parent.output()
	if !f.parent.key.isOpen() {
		f.out = parent.child(f.name)
	}
	if f.out == nil {
		f.out = &node{kind: mapNode, name: f.name}
		if f.key.item != nil {
			f.out.kind = listNode
		}
		parent.children = append(parent.children, f.out)
	}
	return f.out
}
