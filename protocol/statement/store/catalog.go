package store

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// Class numbers the distinct lists of topics. A filter treats all statements of
// a class alike, so it is tested once for each. As with keys, behaviour must not
// depend on a class's value.
type Class uint32

// Catalog finds a statement by its key, so that every other table can hold four
// bytes instead of a pointer. It says nothing about who holds what.
//
// Stores that share an interner may share a catalog, provided that it already
// has every statement that they will admit: they then only read it.
type Catalog struct {
	statements []*record.Statement
	classOf    []Class
	classes    map[topicList]Class
	topics     [][]record.Topic
}

type topicList struct {
	count  int
	topics [record.MaxTopics]record.Topic
}

// NewCatalog returns an empty catalog with room for the given number of keys.
func NewCatalog(keys int) *Catalog {
	return &Catalog{
		statements: make([]*record.Statement, keys),
		classOf:    make([]Class, keys),
		classes:    map[topicList]Class{},
	}
}

// Add files s under k, unless it is there already.
func (c *Catalog) Add(k protocol.Key, s *record.Statement) {
	if short := int(k) + 1 - len(c.statements); short > 0 {
		c.statements = append(c.statements, make([]*record.Statement, short)...)
		c.classOf = append(c.classOf, make([]Class, short)...)
	}
	if c.statements[k] == nil {
		c.statements[k], c.classOf[k] = s, c.classify(s.Topics())
	}
}

func (c *Catalog) classify(topics []record.Topic) Class {
	list := topicList{count: len(topics)}
	copy(list.topics[:], topics)
	class, known := c.classes[list]
	if !known {
		class = Class(len(c.topics))
		c.classes[list] = class
		c.topics = append(c.topics, topics)
	}
	return class
}

// Compact numbers the classes afresh if most have no statement left, and says
// whether it did. Only a catalog that is not shared may be compacted.
func (c *Catalog) Compact() bool {
	if len(c.topics) <= 2*len(c.statements) {
		return false
	}
	c.classes, c.topics = map[topicList]Class{}, nil
	for k, s := range c.statements {
		if s != nil {
			c.classOf[k] = c.classify(s.Topics())
		}
	}
	return true
}

// Len is one more than the highest key there is room for.
func (c *Catalog) Len() int { return len(c.statements) }

// Statement returns the statement filed under k.
func (c *Catalog) Statement(k protocol.Key) *record.Statement { return c.statements[k] }

// List returns the statements filed under some keys of an interner, and keeps the
// keys. Only a shared interner's keys go on meaning the same.
func (c *Catalog) List(keys []protocol.Key, in *protocol.Interner) record.List {
	if in.Shared() {
		return record.Pick(c.statements, keys)
	}
	statements := make([]*record.Statement, len(keys))
	for i, k := range keys {
		statements[i] = c.statements[k]
	}
	return record.ListOf(statements)
}

// Class returns the class of the statement filed under k.
func (c *Catalog) Class(k protocol.Key) Class { return c.classOf[k] }

// Skip counts the leading keys that are gaps, or of none of the wanted classes.
func (c *Catalog) Skip(keys []protocol.Key, wanted *bitset.BitSet) int {
	classOf, words := c.classOf, wanted.Words()
	if len(words) == 0 {
		return len(keys)
	}
	for i, k := range keys {
		if int(k) >= len(classOf) {
			continue
		}
		// The test that nearly always fails comes first, and is easily predicted.
		class, last := uint(classOf[k]), uint(len(words)-1)
		if words[min(class/64, last)]>>(class%64)&1 != 0 && class/64 <= last {
			return i
		}
	}
	return len(keys)
}

// Classes returns each class's topics. The list only grows, until [Catalog.Compact].
func (c *Catalog) Classes() [][]record.Topic { return c.topics }
