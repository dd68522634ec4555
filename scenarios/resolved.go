package scenarios

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strconv"

	"gopkg.in/yaml.v3"
)

// MarshalJSON returns the resolved scenario, with every default filled in. A data
// file appears by its base name and its hash, so the text does not depend on the
// machine. It loads as a scenario from a folder that holds those files.
func (s *Scenario) MarshalJSON() ([]byte, error) {
	root := s.seeded()
	if len(s.origin.files) > 0 {
		hashes := &node{kind: mapNode, name: "files"}
		for _, file := range s.origin.files {
			hashes.children = append(hashes.children, &node{kind: scalarNode, name: file.key, text: file.hash})
		}
		root = root.with(hashes.name, hashes)
	}
	return root.appendJSON(nil), nil
}

// YAML returns the resolved scenario, with every default filled in. A data file
// appears by its absolute path, so the text loads from any folder.
func (s *Scenario) YAML() []byte {
	root := s.seeded()
	for _, file := range s.origin.files {
		if path, err := filepath.Abs(file.path); err == nil {
			root, _ = graft(root, splitPath(file.key), &node{kind: scalarNode, text: path}) // the key is there
		}
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(root.toYAML(0)); err != nil {
		panic("scenarios: a resolved scenario is always valid YAML: " + err.Error())
	}
	return text.Bytes()
}

// seeded returns the resolved scenario under its present seed.
func (s *Scenario) seeded() *node {
	root := s.origin.resolved
	if root == nil { // built in code rather than loaded
		root = &node{kind: mapNode}
	}
	return root.with("seed", &node{kind: scalarNode, bare: true, name: "seed", text: strconv.FormatUint(s.Seed, 10)})
}

// appendJSON keeps the order of a map, which decides how nodes are numbered.
func (n *node) appendJSON(b []byte) []byte {
	if n.kind == scalarNode {
		if n.bare {
			return append(b, n.text...)
		}
		return appendString(b, n.text)
	}
	ends := "[]"
	if n.kind == mapNode {
		ends = "{}"
	}
	b = append(b, ends[0])
	for i, c := range n.children {
		if i > 0 {
			b = append(b, ',')
		}
		if n.kind == mapNode {
			b = append(appendString(b, c.name), ':')
		}
		b = c.appendJSON(b)
	}
	return append(b, ends[1])
}

func appendString(b []byte, text string) []byte {
	quoted := bytes.NewBuffer(b)
	encoder := json.NewEncoder(quoted)
	encoder.SetEscapeHTML(false) // expectations hold < and >
	_ = encoder.Encode(text)     // a string always encodes
	return bytes.TrimSuffix(quoted.Bytes(), []byte("\n"))
}

func (n *node) toYAML(depth int) *yaml.Node {
	if n.kind == scalarNode {
		if n.bare {
			return &yaml.Node{Kind: yaml.ScalarNode, Value: n.text}
		}
		return yamlString(n.text)
	}
	y := &yaml.Node{Kind: yaml.SequenceNode}
	if n.kind == mapNode {
		y.Kind = yaml.MappingNode
	}
	if depth > 2 && n.name != "params" {
		y.Style = yaml.FlowStyle
	}
	for _, c := range n.children {
		if n.kind == mapNode {
			y.Content = append(y.Content, yamlString(c.name), c.toYAML(depth+1))
		} else {
			y.Content = append(y.Content, c.toYAML(depth+2)) // an item fits on a line
		}
	}
	return y
}

func yamlString(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}
