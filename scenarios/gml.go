package scenarios

import (
	"strings"
	"unicode"
)

// gml reads the Graph Modelling Language: keys, each followed by a word, a quoted
// string or more keys in square brackets. gonum's formats do not include it.
type gml struct {
	rest string
	at   position
}

// parseGML returns a map in which a key, folded, may occur many times.
func parseGML(text string, file position) (*node, error) {
	g := &gml{text, file.onLine(1)}
	root := &node{kind: mapNode, at: g.at}
	return root, g.readEntries(root, 0)
}

func (g *gml) readEntries(parent *node, depth int) error {
	if depth > MaxDepth {
		return g.at.errorf("nested more than %d deep, which is the limit", MaxDepth)
	}
	for {
		name, err := g.token()
		switch {
		case err != nil:
			return err
		case name == "" && depth == 0, name == "]" && depth > 0:
			return nil
		case name == "", depth > 1 && (name == "node" || name == "edge"):
			return parent.at.errorf("the bracket after %q is never closed", abridge(parent.name))
		case !unicode.IsLetter(rune(name[0])):
			return g.at.errorf("expected a key, and found %q", abridge(name))
		}
		entry := &node{name: fold(name), at: g.at}
		if err := g.readValue(entry, depth); err != nil {
			return err
		}
		parent.children = append(parent.children, entry)
	}
}

func (g *gml) readValue(entry *node, depth int) error {
	value, err := g.token()
	switch {
	case err != nil:
		return err
	case value == "[":
		entry.kind = mapNode
		return g.readEntries(entry, depth+1)
	case value == "" || value == "]" || g.at.line != entry.at.line:
		return entry.at.errorf("%q has no value", abridge(entry.name))
	}
	entry.kind, entry.text = scalarNode, strings.Trim(value, `"`)
	return nil
}

// token returns the next word, bracket or string with its quotes, or "" at the end.
func (g *gml) token() (string, error) {
	g.skipBlanks()
	length := strings.IndexAny(g.rest, " \t\n[]\"")
	switch {
	case length < 0:
		length = len(g.rest)
	case g.rest[0] == '"':
		length = strings.IndexAny(g.rest[1:], "\"\n") + 2
		if length == 1 || g.rest[length-1] != '"' {
			return "", g.at.errorf("a quotation mark is never closed")
		}
	case length == 0:
		length = 1
	}
	token := g.rest[:length]
	g.rest = g.rest[length:]
	return token, nil
}

func (g *gml) skipBlanks() {
	for g.rest != "" {
		switch g.rest[0] {
		case '#':
			_, g.rest, _ = strings.Cut(g.rest, "\n")
			g.at.line++
		case '\n':
			g.rest = g.rest[1:]
			g.at.line++
		case ' ', '\t':
			g.rest = g.rest[1:]
		default:
			return
		}
	}
}
