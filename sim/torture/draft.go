package torture

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// draft is part of a scenario file: a map, a list or a word.
type draft struct{ *yaml.Node }

func newMap() draft  { return draft{&yaml.Node{Kind: yaml.MappingNode}} }
func newList() draft { return draft{&yaml.Node{Kind: yaml.SequenceNode}} }

func word(text string) draft { return draft{&yaml.Node{Kind: yaml.ScalarNode, Value: text}} }

// inline makes d take one line.
func (d draft) inline() draft {
	d.Style = yaml.FlowStyle
	return d
}

// put adds an entry to a map, unless it is an empty map or list.
func (d draft) put(key string, value draft) draft {
	if value.Kind == yaml.ScalarNode || len(value.Content) > 0 {
		d.Content = append(d.Content, word(key).Node, value.Node)
	}
	return d
}

func (d draft) set(key, text string) draft { return d.put(key, word(text)) }

func (d draft) add(entry draft) { d.Content = append(d.Content, entry.Node) }

func (d draft) clone() draft {
	copied := *d.Node
	copied.Content = slices.Clone(d.Content)
	for i, child := range copied.Content {
		copied.Content[i] = draft{child}.clone().Node
	}
	return draft{&copied}
}

// stride is how many nodes an entry of d takes.
func (d draft) stride() int {
	if d.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// entries yields the keys of a map, or the indices of a list, with their values.
func (d draft) entries(yield func(string, draft) bool) {
	for i := 0; i < len(d.Content); i += d.stride() {
		key := strconv.Itoa(i)
		if d.Kind == yaml.MappingNode {
			key = d.Content[i].Value
		}
		if !yield(key, draft{d.Content[i+d.stride()-1]}) {
			return
		}
	}
}

// paths lists all that lies within d, each thing before its parts.
func (d draft) paths() (paths [][]string) {
	for key, value := range d.entries {
		paths = append(paths, []string{key})
		for _, rest := range value.paths() {
			paths = append(paths, append([]string{key}, rest...))
		}
	}
	return paths
}

// find returns what is at a path.
func (d draft) find(path []string) (draft, bool) {
	if len(path) == 0 {
		return d, true
	}
	for key, value := range d.entries {
		if key == path[0] {
			return value.find(path[1:])
		}
	}
	return draft{}, false
}

// remove deletes what is at a path, and whatever that leaves empty.
func (d draft) remove(path []string) {
	parentPath := path[:len(path)-1]
	parent, _ := d.find(parentPath)
	value, _ := d.find(path)
	end := slices.Index(parent.Content, value.Node) + 1
	if parent.Content = slices.Delete(parent.Content, end-parent.stride(), end); len(parent.Content) == 0 && len(parentPath) > 0 {
		d.remove(parentPath)
	}
}

func (d draft) text() []byte {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(d.Node), encoder.Close()); err != nil {
		panic("torture: a draft cannot be written: " + err.Error())
	}
	return out.Bytes()
}

// load reads a draft as a user's file would be read. It drops from the draft each
// thing that is refused, so torture needs to know none of a protocol's rules.
func (s *subject) load(d draft) (*scenarios.Scenario, error) {
	for {
		scenario, err := scenarios.LoadBytes("torture.yaml", d.text(), []*scenarios.Protocol{s.declared})
		if err == nil {
			_, err = sim.NewStage(scenario, s.model)
		}
		refusal, ok := errors.AsType[*scenarios.Error](err)
		if !ok {
			return scenario, err
		}
		path := strings.Split(refusal.Path, ".")
		for _, found := d.find(path); !found; _, found = d.find(path) {
			path = path[:len(path)-1]
		}
		if len(path) < 2 || s.isNeeded(path) {
			return nil, err
		}
		d.remove(path)
	}
}

// isNeeded says whether a path leads to one of [Terms.Always].
func (s *subject) isNeeded(path []string) bool {
	last := len(path) - 1
	if last == 0 {
		return path[0] == "params" && len(s.Always) > 0
	}
	isOverride := path[last-1] == "params" && last > 1
	return !isOverride && slices.Contains(s.Always, path[last]) || slices.Contains(s.Always, path[last-1]+"."+path[last])
}
