package protocol

import "sync"

// Hash is the name of an item on the wire.
type Hash [32]byte

// Key is a small dense number that stands for a [Hash] in a node's tables.
// Behaviour must not depend on its value or order.
type Key uint32

// ID identifies an item in a message, without hashing it until someone asks.
// It is safe for concurrent use.
type ID struct {
	key     Key
	once    sync.Once
	compute func() Hash
	hash    Hash
}

// NewID identifies an item by its hash, as a decoder does.
func NewID(h Hash) *ID { return &ID{hash: h} }

// SharedID identifies an item that has key k in every shared interner. It calls
// hash at most once.
func SharedID(k Key, hash func() Hash) *ID { return &ID{key: k, compute: hash} }

// Hash returns the item's hash.
func (id *ID) Hash() Hash {
	if id.compute != nil {
		id.once.Do(func() { id.hash = id.compute() })
	}
	return id.hash
}

// Interner turns ids into keys. A real node has a private one. A simulation
// gives every item its key beforehand, and shares an interner that only reads it.
type Interner struct {
	keys   map[Hash]Key // nil if shared
	hashes []Hash
	free   []Key
}

// NewInterner returns an interner for one node.
func NewInterner() *Interner { return &Interner{keys: map[Hash]Key{}} }

// SharedInterner returns an interner for ids that all came from [SharedID].
func SharedInterner() *Interner { return &Interner{} }

// Key returns id's key, which stays the same until it is released.
func (in *Interner) Key(id *ID) Key {
	if in.keys == nil && id.compute != nil {
		return id.key
	}
	return in.intern(id)
}

func (in *Interner) intern(id *ID) Key {
	if in.keys == nil {
		panic("protocol: a shared interner was given an id that is not from SharedID")
	}
	h := id.Hash()
	k, known := in.keys[h]
	if known {
		return k
	}
	if last := len(in.free) - 1; last >= 0 {
		k, in.free = in.free[last], in.free[:last]
		in.hashes[k] = h
	} else {
		k = Key(len(in.hashes))
		in.hashes = append(in.hashes, h)
	}
	in.keys[h] = k
	return k
}

// Release says that none of the node's tables mentions k any more, so that it
// may be reused (T46). Releasing it again before it is reused does nothing.
func (in *Interner) Release(k Key) {
	if in.keys == nil {
		return
	}
	if held, ok := in.keys[in.hashes[k]]; ok && held == k {
		delete(in.keys, in.hashes[k])
		in.free = append(in.free, k)
	}
}

// Hash returns the hash that k stands for in a private interner.
func (in *Interner) Hash(k Key) Hash { return in.hashes[k] }

// Len counts the keys that a private interner holds.
func (in *Interner) Len() int { return len(in.keys) }

// Shared says whether other nodes have the same keys for the same items.
func (in *Interner) Shared() bool { return in.keys == nil }
