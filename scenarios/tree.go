package scenarios

import (
	"slices"
	"strconv"
)

type nodeKind uint8

const (
	nullNode nodeKind = iota
	scalarNode
	mapNode
	listNode
)

// node is a value of a document, with aliases expanded. Trees share nodes, so a
// node does not change once its tree is built.
type node struct {
	kind nodeKind
	// bare marks a scalar that is written without quotes: a number or a switch.
	bare bool
	// name is the node's key in its map, and at is the position of that key.
	name     string
	text     string
	children []*node
	at       position
}

// child returns a map's entry, or a list's item by its number. It returns nil if
// there is none, or if n is nil.
func (n *node) child(name string) *node {
	if i := n.indexOf(name); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *node) indexOf(name string) int {
	if n == nil {
		return -1
	}
	if n.kind != listNode {
		return slices.IndexFunc(n.children, func(c *node) bool { return c.name == name })
	}
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(n.children) {
		return i
	}
	return -1
}

// find follows a path from n.
func (n *node) find(path []string) *node {
	for _, name := range path {
		n = n.child(name)
	}
	return n
}

// names lists a map's keys, or the numbers of a list's items.
func (n *node) names() []string {
	if n == nil {
		return nil
	}
	names := namesOf(n.children, func(c *node) string { return c.name })
	if n.kind == listNode {
		for i := range names {
			names[i] = strconv.Itoa(i)
		}
	}
	return names
}

// with returns a copy of a map or list in which c is the child with that name.
func (n *node) with(name string, c *node) *node {
	changed := *n
	changed.children = slices.Clone(n.children)
	if i := n.indexOf(name); i >= 0 {
		changed.children[i] = c
	} else {
		changed.children = append(changed.children, c)
	}
	return &changed
}

// without returns a copy of a map or list that lacks the child with that name.
func (n *node) without(name string) *node {
	changed := *n
	if i := n.indexOf(name); i >= 0 {
		changed.children = slices.Delete(slices.Clone(n.children), i, i+1)
	}
	return &changed
}

// overlay lays top over base: maps merge deeply, null removes, and anything else
// replaces. A null that removes nothing stays, so that a misspelt one is noticed.
func overlay(base, top *node) *node {
	if base == nil || base.kind != mapNode || top.kind != mapNode {
		return top
	}
	above := make(map[string]*node, len(top.children))
	for _, c := range top.children {
		above[c.name] = c
	}
	merged := *top
	merged.children = nil
	for _, c := range base.children {
		switch over := above[c.name]; {
		case over == nil:
			merged.children = append(merged.children, c)
		case over.kind != nullNode:
			merged.children = append(merged.children, overlay(c, over))
		}
		delete(above, c.name)
	}
	for _, c := range top.children {
		if above[c.name] != nil {
			merged.children = append(merged.children, c)
		}
	}
	return &merged
}
