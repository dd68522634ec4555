package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// setFlag is the position of whatever an assignment sets.
var setFlag = position{file: "--set", dir: "."}

var brackets = strings.NewReplacer("[", ".", "]", "")

// splitPath reads both events.0.at and events[0].at.
func splitPath(path string) []string {
	return strings.Split(brackets.Replace(strings.TrimSpace(path)), ".")
}

func joinPath(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// assign applies PATH=VALUE to what is written.
func (r *reader) assign(assignment string) {
	path, text, _ := strings.Cut(assignment, "=")
	at := setFlag
	if slices.Contains(r.origin.options.varied, path) {
		at.file = "--vary"
	}
	root, err := assigned(r.origin.written, splitPath(path), text, at)
	if err != nil {
		r.mistakes = append(r.mistakes, &Error{File: at.file, Path: abridge(path), Message: err.Error()})
		return
	}
	r.origin.written = root
}

func assigned(root *node, path []string, text string, at position) (*node, error) {
	switch {
	case strings.TrimSpace(text) == "" || slices.Contains(path, "") || len(path) > MaxDepth:
		return nil, fmt.Errorf("write PATH=VALUE, such as nodes.full.count=5000; the value null removes a key")
	case path[0] == "extends":
		return nil, fmt.Errorf("extends can be set only in a file")
	case len(path) > 2 && (path[0] == "nodes" || path[0] == "workload") && root.find(path[:2]) == nil:
		// Otherwise a slip in the name would quietly add a group or a source.
		return nil, fmt.Errorf("%s", unknown("name", path[1], root.child(path[0]).names()))
	}
	value, err := parseYAML(text, at)
	if err != nil || path[0] == "description" && value.kind != nullNode {
		if strings.ContainsAny(text[:1], "{[") {
			return nil, fmt.Errorf("%q is not valid YAML; close each bracket, and quote any value inside that has brackets of its own", abridge(text))
		}
		value = &node{kind: scalarNode, text: text}
	}
	value.placeAt(at)
	return graft(root, path, value)
}

func (n *node) placeAt(at position) {
	n.at = at
	for _, c := range n.children {
		c.placeAt(at)
	}
}

// graft returns n with a value laid over what is at the path.
func graft(n *node, path []string, value *node) (*node, error) {
	name, old := path[0], n.child(path[0])
	_, notNumber := strconv.Atoi(name)
	switch {
	case old == nil && n != nil && n.kind == listNode:
		if notNumber != nil || name != strconv.Itoa(len(n.children)) || len(path) > 1 {
			return nil, fmt.Errorf("there is no item %q in this list of %d; items count from 0", abridge(name), len(n.children))
		}
	case n == nil || n.kind == nullNode || n.kind == scalarNode:
		n = &node{kind: mapNode, at: setFlag}
	}
	child := overlay(old, value)
	if len(path) > 1 {
		var err error
		if child, err = graft(old, path[1:], value); err != nil {
			return nil, err
		}
	} else if value.kind == nullNode && old != nil {
		return n.without(name), nil
	}
	child.name = name
	return n.with(name, child), nil
}

// Constant returns the unit, range and default of the single value at a path, such
// as params.propagate_timeout or nodes.full.count.
func (s *Scenario) Constant(path string) (param.Constant, error) {
	k, n := s.origin.format, s.origin.resolved
	for _, name := range splitPath(path) {
		next := k.variantOf(n).child(name)
		if next == nil || k.isOpen() && next.keys != nil && n.child(name) == nil {
			return param.Constant{}, &Error{Path: abridge(path), Message: unknown("key", name, k.variantOf(n).childNames(n))}
		}
		k, n = next, n.child(name)
	}
	if k.Unit == "" {
		return param.Constant{}, &Error{Path: path, Message: "this is not a single value; name a key inside it"}
	}
	return k.Constant, nil
}

// Get returns the canonical text of the single value in force at a path.
func (s *Scenario) Get(path string) (string, bool) {
	names := splitPath(path)
	n := s.seeded().find(names)
	if n == nil && len(names) == 4 && names[0] == "nodes" && names[2] == "params" && s.GroupIndex(names[1]) != Any {
		n = s.origin.resolved.find(names[2:])
	}
	if n == nil || n.kind != scalarNode {
		return "", false
	}
	return n.text, true
}

// Paths lists the paths of the single values that can be set, whether or not the
// scenario gives them.
func (s *Scenario) Paths() []string {
	var paths []string
	var walk func(path string, k *key, n *node)
	walk = func(path string, k *key, n *node) {
		if k.Unit != "" && path != "extends" {
			paths = append(paths, path)
		}
		k = k.variantOf(n)
		for _, name := range k.childNames(n) {
			walk(joinPath(path, name), k.child(name), n.child(name))
		}
	}
	walk("", s.origin.format, s.origin.resolved)
	return paths
}

// Errorf returns an [Error] at the place where a path was written, or else where
// the nearest thing that holds it was.
func (s *Scenario) Errorf(path, format string, args ...any) error {
	at := position{file: s.Name}
	n := s.origin.written
	for _, name := range splitPath(path) {
		if n = n.child(name); n != nil {
			at = n.at
		}
	}
	err := at.errorf(format, args...)
	err.Path = path
	return err
}
