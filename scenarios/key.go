package scenarios

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// key declares what may be written at one place in a scenario. Reading, paths, the
// schema and the manual's tables all come from these declarations.
//
// A key takes a single value if it has a unit, and may also take a map or a list.
type key struct {
	param.Constant
	required bool
	// ranges allows LOW..HIGH for the value, and words are allowed in its place.
	ranges bool
	words  []string
	// keys are those of a map with fixed keys. each is what a map holds under names
	// of the user's choice, and item is what a list holds.
	keys       []*key
	each, item *key
	// variants are maps, of which the one applies whose name is among the keys given.
	variants []*key
}

func quantityKey(name string, u param.Unit, initial, allowed, meaning string) *key {
	return &key{Constant: param.NewConstant(name, u, initial, allowed, meaning)}
}

func rangeKey(name string, u param.Unit, initial, allowed, meaning string) *key {
	k := quantityKey(name, u, initial, allowed, meaning)
	k.ranges = true
	return k
}

func textKey(name, meaning string) *key { return quantityKey(name, param.UnitChoice, "", "", meaning) }

func switchKey(name, initial, meaning string) *key {
	return quantityKey(name, param.UnitSwitch, initial, "", meaning)
}

// choiceKey declares a choice whose default is the first.
func choiceKey(name, meaning string, choices ...string) *key {
	k := textKey(name, meaning)
	k.Choices, k.Default = choices, param.Value{Unit: param.UnitChoice, Text: choices[0]}
	return k
}

func mapKey(name, meaning string, keys ...*key) *key {
	return &key{Name: name, Meaning: meaning, keys: append([]*key{}, keys...)}
}

func namedKey(name, meaning string, each *key) *key {
	return &key{Name: name, Meaning: meaning, each: each}
}

func listKey(name, meaning string, item *key) *key {
	return &key{Name: name, Meaning: meaning, item: item}
}

func keysOf(set *param.Set) []*key {
	var keys []*key
	for _, c := range set.Constants() {
		keys = append(keys, &key{Constant: c})
	}
	return keys
}

func (k *key) require() *key {
	k.required = true
	return k
}

func (k *key) orWords(words ...string) *key {
	k.words = words
	return k
}

func (k *key) orMap(keys ...*key) *key {
	k.keys = keys
	return k
}

func (k *key) orNamed(each *key) *key {
	k.each = each
	return k
}

// isOpen says whether the user chooses the names or number of k's children.
func (k *key) isOpen() bool { return k.each != nil || k.item != nil }

// child returns the declaration of what k holds under a name, or nil.
func (k *key) child(name string) *key {
	switch {
	case k.each != nil:
		return k.each
	case k.item != nil:
		return k.item
	}
	if i := slices.IndexFunc(k.keys, func(c *key) bool { return c.Name == name }); i >= 0 {
		return k.keys[i]
	}
	return nil
}

// childNames lists the names of k's children, given its value.
func (k *key) childNames(value *node) []string {
	if k.isOpen() {
		return value.names()
	}
	return namesOf(k.keys, keyName)
}

func keyName(k *key) string { return k.Name }

// variantOf returns the variant that a value is of, or else k itself.
func (k *key) variantOf(value *node) *key {
	for _, v := range k.variants {
		if c := value.child(v.Name); c != nil && c.kind != nullNode {
			return v
		}
	}
	return k
}

// pathsTo lists where below k a key with the given name belongs.
func (k *key) pathsTo(name, path string) []string {
	var paths []string
	if k.each != nil {
		return k.each.pathsTo(name, joinPath(path, "NAME"))
	}
	for _, c := range k.keys {
		if c.Name == name {
			paths = append(paths, joinPath(path, name))
		}
		paths = append(paths, c.pathsTo(name, joinPath(path, c.Name))...)
	}
	return paths
}
