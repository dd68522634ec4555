package scenarios

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// parseYAML reads one document. An empty one gives a null node. Top-level keys
// that start with "x-" only hold anchors, and are left out.
func parseYAML(text string, at position) (*node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	root := &node{at: at}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, syntaxError(err, text, at)
		}
		c := converter{file: at}
		next, err := c.convert(document.Content[0], 0)
		switch {
		case err != nil:
			return nil, err
		case next.kind != nullNode && root.kind != nullNode:
			return nil, next.at.errorf("a second document starts here; remove the --- above it")
		case next.kind != nullNode:
			root = next
		}
	}
}

var syntaxPattern = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// syntaxError places the library's message and adds the usual cause.
func syntaxError(err error, text string, at position) *Error {
	message, line := err.Error(), 1
	if match := syntaxPattern.FindStringSubmatch(message); match != nil {
		message = match[2]
		line, _ = strconv.Atoi(match[1])
	}
	hint := ""
	switch {
	case strings.Contains(message, "unknown anchor"):
		_, name, _ := strings.Cut(message, "'")
		name, _, _ = strings.Cut(name, "'")
		before, _, _ := strings.Cut(text, "*"+name)
		line, hint = 1+strings.Count(before, "\n"), "; define it earlier in the same file"
	case strings.Contains(message, "cannot start any token"):
		hint = "; indent with spaces, not tabs, and quote a value that starts with a symbol"
	case strings.Contains(message, "did not find expected ','"):
		// The library counts a parser's lines from 0, and names where the bracket opened.
		line, hint = line+1, "; close the bracket, and quote any value inside that has brackets of its own"
	case strings.Contains(message, "did not find expected key"), strings.Contains(message, "expected '-' indicator"):
		line, hint = line+1, "; check the indentation from here on"
	case strings.Contains(message, "could not find expected ':'"):
		hint = "; write KEY: VALUE, with a space after the colon"
	case strings.Contains(message, "mapping values are not allowed"):
		hint = "; check the indentation and the colons here and on the line above, and quote a value that contains \": \""
	}
	return at.onLine(max(line, 1)).errorf("not valid YAML: %s%s", abridge(message), hint)
}

// converter turns the library's nodes into ours. It works on the text of scalars,
// because the library would read 010 as 8 and 1.9 as the integer 1.
type converter struct {
	file position
	// aliases counts the aliases being expanded, and aliased the values they gave.
	aliases, aliased int
}

func (c *converter) convert(y *yaml.Node, depth int) (*node, error) {
	n := &node{at: c.file.onLine(y.Line)}
	if c.aliases > 0 {
		c.aliased++
	}
	switch {
	case depth > MaxDepth:
		return nil, n.at.errorf("nested more than %d deep, which is the limit; does an alias refer to itself?", MaxDepth)
	case c.aliased > MaxAliased:
		return nil, n.at.errorf("aliases expand to more than %d values, which is the limit", MaxAliased)
	case y.Kind == yaml.AliasNode:
		c.aliases++
		defer func() { c.aliases-- }()
		return c.convert(y.Alias, depth)
	case y.Kind == yaml.MappingNode:
		return n, c.fillMap(n, y, depth)
	case y.Kind == yaml.SequenceNode:
		return n, c.fillList(n, y, depth)
	case y.ShortTag() != "!!null":
		n.kind, n.text = scalarNode, y.Value
	}
	return n, nil
}

func (c *converter) fillList(n *node, y *yaml.Node, depth int) error {
	n.kind = listNode
	for _, item := range y.Content {
		child, err := c.convert(item, depth+1)
		if err != nil {
			return err
		}
		n.children = append(n.children, child)
	}
	return nil
}

func (c *converter) fillMap(n *node, y *yaml.Node, depth int) error {
	n.kind = mapNode
	lines, err := c.keyLines(y)
	if err != nil {
		return err
	}
	for i := 0; i < len(y.Content); i += 2 {
		key := y.Content[i]
		if depth == 0 && strings.HasPrefix(key.Value, "x-") {
			continue
		}
		child, err := c.convert(y.Content[i+1], depth+1)
		if err != nil {
			return err
		}
		child.name, child.at.line = key.Value, key.Line
		if key.ShortTag() != "!!merge" {
			n.children = append(n.children, child)
		} else if err := merge(n, child, lines); err != nil {
			return err
		}
	}
	return nil
}

// keyLines returns the line of each of a map's own keys.
func (c *converter) keyLines(y *yaml.Node) (map[string]int, error) {
	lines := make(map[string]int, len(y.Content)/2)
	for i := 0; i < len(y.Content); i += 2 {
		key := y.Content[i]
		if key.Kind != yaml.ScalarNode {
			return nil, c.file.onLine(key.Line).errorf("a key must be a plain name")
		}
		if first, twice := lines[key.Value]; twice {
			return nil, c.file.onLine(key.Line).errorf("duplicate key %q, first given on line %d; keep one", abridge(key.Value), first)
		}
		lines[key.Value] = key.Line
	}
	return lines, nil
}

// merge applies a "<<" key as YAML defines it: a map takes the entries that it
// lacks, from the earliest source that has them.
func merge(n, value *node, taken map[string]int) error {
	sources := []*node{value}
	if value.kind == listNode {
		sources = value.children
	}
	for _, source := range sources {
		if source.kind != mapNode {
			return value.at.errorf("<< takes a map or a list of maps, such as *defaults")
		}
		for _, entry := range source.children {
			if _, has := taken[entry.name]; !has {
				taken[entry.name] = entry.at.line
				n.children = append(n.children, entry)
			}
		}
	}
	return nil
}
