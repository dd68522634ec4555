package protocol_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
)

func TestAPrivateInternerReusesOnlyReleasedKeys(t *testing.T) {
	in := protocol.NewInterner()
	key := func(b byte) protocol.Key { return in.Key(protocol.NewID(protocol.Hash{b})) }
	a, b := key(1), key(2)
	if a == b || key(1) != a {
		t.Fatalf("keys %d and %d", a, b)
	}
	in.Release(a)
	in.Release(a)
	if c, d := key(3), key(4); c != a || d == a || d == b || in.Len() != 3 || in.Hash(c) != (protocol.Hash{3}) {
		t.Errorf("after releasing %d twice, new items got %d and %d", a, c, d)
	}
}

func TestASharedIDIsHashedOnceAndOnlyIfAsked(t *testing.T) {
	hashed := 0
	id := protocol.SharedID(7, func() protocol.Hash { hashed++; return protocol.Hash{1} })
	if k := protocol.SharedInterner().Key(id); k != 7 || hashed != 0 {
		t.Errorf("key %d, hashed %d times", k, hashed)
	}
	if protocol.NewInterner().Key(id); id.Hash() != (protocol.Hash{1}) || hashed != 1 {
		t.Errorf("hashed %d times", hashed)
	}
}
