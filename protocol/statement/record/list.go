package record

import (
	"iter"

	"github.com/hearsay-sim/hearsay/protocol"
)

// List is some statements in order. It must not be changed once it is made.
type List struct {
	table []*Statement
	keys  []protocol.Key // nil if the list is the whole table
}

// ListOf returns a list of the statements, which it keeps.
func ListOf(statements []*Statement) List { return List{table: statements} }

// Pick returns the statements that a table holds under some keys of a shared
// interner. Millions may be in flight at once, and keys, unlike pointers, give
// the garbage collector nothing to follow.
func Pick(table []*Statement, keys []protocol.Key) List {
	if len(keys) == 0 {
		return List{}
	}
	return List{table, keys}
}

// Len counts the statements.
func (l *List) Len() int {
	if l.keys == nil {
		return len(l.table)
	}
	return len(l.keys)
}

// At returns a statement by its place in the list.
func (l *List) At(i int) *Statement {
	if l.keys == nil {
		return l.table[i]
	}
	return l.table[l.keys[i]]
}

// Key interns a statement by its place in the list.
func (l *List) Key(i int, in *protocol.Interner) protocol.Key {
	if l.keys == nil {
		return in.Key(l.table[i].id)
	}
	return l.keys[i]
}

// Slice returns the part of the list between two places.
func (l *List) Slice(from, to int) List {
	if l.keys == nil {
		return ListOf(l.table[from:to])
	}
	return List{l.table, l.keys[from:to]}
}

// All yields the statements.
func (l *List) All() iter.Seq[*Statement] {
	return func(yield func(*Statement) bool) {
		for i := range l.Len() {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}

// Size is the total size of the statements.
func (l *List) Size() (total int) {
	for s := range l.All() {
		total += s.Size()
	}
	return total
}

// Prefetch lists the memory that holds the start of the list.
func (l *List) Prefetch(lines *protocol.Lines) {
	const keysPerLine, most = 16, 8
	for i := 0; i < min(len(l.keys), most*keysPerLine); i += keysPerLine {
		lines.Want(&l.keys[i])
	}
}
