package statement

import "github.com/hearsay-sim/hearsay/protocol"

// entry is a statement's pending and suppliers entries (G14). Neither is ever
// created empty, so an empty set means that there is none.
type entry struct{ pending, suppliers senders }

// cell is an entry in four bytes. Nearly always a statement has one set at most,
// of the first few senders, and the cell holds their bits. Otherwise it holds the
// number of a spilled entry.
type cell uint32

const (
	cellSenders      = 30
	isPending   cell = 1 << cellSenders // the set is the pending entry
	isSpilled   cell = isPending << 1
)

// ledger records who has sent which statements lately. Every copy received
// touches it, and on a cold cache, so it is as small as can be.
type ledger struct {
	cells   []cell // by key
	spilled []entry
	written []protocol.Key  // whose cells may be in use; a key may be repeated
	peers   []protocol.Peer // by sender
	warmth  cell            // keeps the compiler from dropping a prefetch
}

func newLedger(keys int) ledger {
	return ledger{cells: make([]cell, keys), peers: []protocol.Peer{protocol.NoPeer}}
}

func (l *ledger) enrol(p protocol.Peer) sender {
	l.peers = append(l.peers, p)
	return sender(len(l.peers) - 1)
}

func (l *ledger) cell(k protocol.Key) cell {
	if int(k) >= len(l.cells) {
		return 0
	}
	return l.cells[k]
}

func (l *ledger) get(k protocol.Key) entry {
	switch c := l.cell(k); {
	case c >= isSpilled:
		return l.spilled[c-isSpilled]
	case c >= isPending:
		return entry{pending: senders{low: uint64(c - isPending)}}
	default:
		return entry{suppliers: senders{low: uint64(c)}}
	}
}

func (l *ledger) put(k protocol.Key, e entry) {
	if short := int(k) + 1 - len(l.cells); short > 0 {
		l.cells = append(l.cells, make([]cell, short)...)
	}
	c := &l.cells[k]
	if *c == 0 {
		l.written = append(l.written, k)
	}
	switch {
	case *c >= isSpilled:
		l.spilled[*c-isSpilled] = e
	case e.pending.empty() && e.suppliers.below(cellSenders):
		*c = cell(e.suppliers.low)
	case e.suppliers.empty() && e.pending.below(cellSenders):
		*c = isPending | cell(e.pending.low)
	default:
		*c = isSpilled | cell(len(l.spilled))
		l.spilled = append(l.spilled, e)
	}
}

// joinSuppliers is the short way through G25 for a stored statement that is not
// pending: it adds x to the suppliers entry, if there is one. It returns false,
// having done nothing, where get and put are needed.
func (l *ledger) joinSuppliers(k protocol.Key, x sender) bool {
	if int(k) >= len(l.cells) || x >= cellSenders {
		return false
	}
	c := l.cells[k]
	if c >= isPending {
		return false
	}
	exists := (c | -c) >> 31 // 1 unless c is 0, without a branch that could not be predicted
	l.cells[k] = c | exists<<x
	return true
}

// supplied is 1 if x supplied k, in the sense of G29, and otherwise 0.
func (l *ledger) supplied(k protocol.Key, x sender) int {
	c := l.cell(k)
	if c >= isSpilled {
		return l.spilled[c-isSpilled].holds(x)
	}
	return int(c &^ isPending >> x & 1)
}

func (e *entry) holds(x sender) int {
	if e.pending.has(x) || e.suppliers.has(x) {
		return 1
	}
	return 0
}

// clearSuppliers keeps only the pending entries (G28).
func (l *ledger) clearSuppliers() {
	type kept struct {
		key     protocol.Key
		pending senders
	}
	var all []kept
	for _, k := range l.written {
		if e := l.get(k); !e.pending.empty() {
			all = append(all, kept{k, e.pending})
		}
		l.cells[k] = 0
	}
	l.written, l.spilled = l.written[:0], l.spilled[:0]
	for _, e := range all {
		l.put(e.key, entry{pending: e.pending})
	}
}

func (l *ledger) empty() bool { return len(l.written) == 0 }
