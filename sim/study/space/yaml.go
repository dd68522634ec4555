package space

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// YAML returns the settings as they would stand in a scenario file. A path into a
// list cannot be written apart from the rest of the list, and becomes a comment.
func (p Point) YAML() (string, error) {
	var out strings.Builder
	root := &yaml.Node{Kind: yaml.MappingNode}
	for _, s := range p {
		keys := strings.Split(s.Path, ".")
		var value yaml.Node
		if slices.ContainsFunc(keys, isIndex) || yaml.Unmarshal([]byte(s.Value), &value) != nil || len(value.Content) == 0 {
			out.WriteString("# set " + s.String() + "\n")
			continue
		}
		place := root
		for _, key := range keys {
			place = child(place, key)
		}
		*place = *value.Content[0]
	}
	if len(root.Content) == 0 {
		return out.String(), nil
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(root)
	return out.String(), err
}

func isIndex(key string) bool {
	_, err := strconv.Atoi(key)
	return err == nil || strings.HasSuffix(key, "]")
}

// child returns the value of a key in a mapping, adding the key if need be.
func child(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	value := &yaml.Node{Kind: yaml.MappingNode}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}
