package txsub

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/sim"
)

// none is the parent of a transaction that has none.
const none = math.MaxUint32

// facts is all that the ledger needs of a transaction. They are written in its
// first bytes, so a node judges a decoded copy just as it does a shared one.
type facts struct {
	serial uint32 // the item's number, and above those for junk
	parent uint32 // a transaction that must come first
	coin   uint32 // only one transaction may spend it
	forged bool
}

// The layout is Cardano's array of four: the part that the id covers, no
// witnesses, the validity flag, and then padding.
const (
	serialAt  = 2
	parentAt  = 6
	coinAt    = 10
	saltAt    = 14
	flagAt    = 19
	lengthMin = 21

	flagInvalid = 0xf4
	flagValid   = 0xf5
)

// transaction writes f out. The salt makes the order of ids (T26, T54) depend on the seed.
func (f facts) transaction(salt uint32, length int, identify func(hash func() protocol.Hash) *protocol.ID) *wire.Tx {
	const arrayOfFour, sixteenBytes, emptyMap = 0x84, 0x50, 0xa0
	prefix := []byte{0: arrayOfFour, 1: sixteenBytes, flagAt - 1: emptyMap, flagAt: flagValid}
	binary.BigEndian.PutUint32(prefix[serialAt:], f.serial)
	binary.BigEndian.PutUint32(prefix[parentAt:], f.parent)
	binary.BigEndian.PutUint32(prefix[coinAt:], f.coin)
	binary.BigEndian.PutUint32(prefix[saltAt:], salt)
	if f.forged {
		prefix[flagAt] = flagInvalid
	}
	id := identify(func() protocol.Hash { return wire.HashOf(prefix) })
	return wire.PaddedTx(wire.ID{ID: id, Era: wire.Conway}, prefix, length)
}

func factsOf(tx *wire.Tx) facts {
	b := tx.Prefix()
	if len(b) <= flagAt {
		return facts{serial: none, forged: true}
	}
	return facts{
		binary.BigEndian.Uint32(b[serialAt:]), binary.BigEndian.Uint32(b[parentAt:]), binary.BigEndian.Uint32(b[coinAt:]),
		b[flagAt] != flagValid,
	}
}

var (
	errForged   = errors.New("invalid")
	errIncluded = errors.New("already in a block")
	errConflict = errors.New("conflicts with another transaction")
	errOrphan   = errors.New("its parent is missing")
)

// ledger is one node's view of the chain, with its mempool on top.
type ledger struct {
	made, spent bitset.BitSet // by serial and by coin
	pending     []facts       // applied on top of the chain
	height      int
}

// Apply implements [mempool.Ledger].
func (l *ledger) Apply(tx *wire.Tx) error {
	f := factsOf(tx)
	switch {
	case f.forged:
		return errForged
	case l.made.Test(uint(f.serial)):
		return errIncluded
	case l.spent.Test(uint(f.coin)):
		return errConflict
	case f.parent != none && !l.made.Test(uint(f.parent)):
		return errOrphan
	}
	l.set(f, true)
	l.pending = append(l.pending, f)
	return nil
}

// Reset implements [mempool.Ledger].
func (l *ledger) Reset() {
	for _, f := range l.pending {
		l.set(f, false)
	}
	l.pending = l.pending[:0]
}

func (l *ledger) set(f facts, applied bool) {
	l.made.SetTo(uint(f.serial), applied)
	l.spent.SetTo(uint(f.coin), applied)
}

// adopt moves the ledger to tip and says whether that is news. If so, it has
// been reset.
func (l *ledger) adopt(tip *block) bool {
	if tip == nil || tip.height <= l.height {
		return false
	}
	l.Reset()
	for b := tip; b != nil && b.height > l.height; b = b.previous {
		for _, tx := range b.txs {
			l.set(factsOf(tx), true)
		}
	}
	l.height = tip.height
	return true
}

// excludes says whether a rival has spent the coin of an item, or of an ancestor.
func (l *ledger) excludes(txs []*wire.Tx, item sim.ItemID) bool {
	for serial := uint32(item); serial != none && !l.made.Test(uint(serial)); {
		f := factsOf(txs[serial])
		if l.spent.Test(uint(f.coin)) {
			return true
		}
		serial = f.parent
	}
	return false
}

// lenientLedger lets a node offer what its own clients publish, valid or not.
// An honest node would drop it, and no peer would ever see it.
type lenientLedger struct {
	ledger
	vouched map[uint32]bool // by serial, until the transaction is admitted
	strict  bool
}

func (l *lenientLedger) vouch(tx *wire.Tx) {
	if l.vouched == nil {
		l.vouched = map[uint32]bool{}
	}
	l.vouched[factsOf(tx).serial] = true
}

// revalidate leaves only valid transactions in the mempool.
func (l *lenientLedger) revalidate(pool *mempool.Mempool) {
	l.strict = true
	pool.Revalidate()
	l.strict = false
}

// Apply implements [mempool.Ledger].
func (l *lenientLedger) Apply(tx *wire.Tx) error {
	err := l.ledger.Apply(tx)
	if len(l.vouched) == 0 || l.strict {
		return err
	}
	if serial := factsOf(tx).serial; l.vouched[serial] {
		delete(l.vouched, serial)
		return nil
	}
	return err
}
