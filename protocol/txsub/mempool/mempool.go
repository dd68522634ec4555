// Package mempool holds a node's transactions in the order it admitted them
// (T16, T17).
//
// It validates one transaction at a time and serves callers first come, first
// served. When full it makes them wait, and rejects nothing for want of room.
package mempool

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// Config holds the mempool's constants, with the figures of T59.
type Config struct {
	Capacity            param.Bytes   `param:"mempool_capacity" default:"178176B" range:"64B..unlimited" doc:"Room in the mempool, where a transaction counts 4 bytes extra (T17, T59)."`
	ValidationTime      time.Duration `param:"validation_time" default:"430us" range:"0s..1h" doc:"Time to validate one transaction (T59)."`
	ValidationTimePerKB time.Duration `param:"validation_time_per_kb" default:"0s" range:"0s..1s" doc:"Further time for each 1,000 bytes of a transaction (T59)."`
}

// Metrics is what a mempool reports.
var Metrics = &param.Metrics{}

var (
	budgetMempool = Metrics.Budget("mempool", param.UnitBytes, "Bytes in the mempool, which is full while it makes a caller wait (T17).")
	gaugeBacklog  = Metrics.Gauge("txsub.backlog", param.UnitCount, param.Higher, "Most transactions published at one node that waited at once for room in its mempool.")
)

// The stages of admission, besides validation.
const (
	StageRoom protocol.Stage = "waiting for room in the mempool"
	StageTurn protocol.Stage = "waiting for a turn at the mempool"
)

// The mempool's own reasons to reject.
var (
	ErrDuplicate = errors.New("already in the mempool")
	ErrTooLarge  = errors.New("larger than the whole mempool")
)

// Overhead is what a transaction counts beyond its bytes (T59).
const Overhead = 4

// Ledger judges transactions against the chain and against each other.
type Ledger interface {
	// Apply says why tx is not valid after those applied so far, or applies it.
	Apply(tx *wire.Tx) error
	// Reset takes back everything applied, returning to the tip of the chain.
	Reset()
}

// Listener follows a mempool.
type Listener interface {
	// Admitted reports that a transaction has just become visible.
	Admitted()
	// Unused reports a key that the mempool interned and may no longer need.
	Unused(k protocol.Key)
}

// Ticket orders admissions. The first is 1.
type Ticket uint64

// Entry is an admitted transaction.
type Entry struct {
	Tx     *wire.Tx
	Ticket Ticket
}

// Mempool is one node's mempool.
type Mempool struct {
	last    Ticket
	entries []Entry
	present bitset.BitSet // by key

	config   *Config
	host     protocol.Host
	ledger   Ledger
	listener Listener
	used     int64 // includes the transaction being validated
	line     line
}

// Init prepares an empty mempool, which must not be copied afterwards.
func (m *Mempool) Init(host protocol.Host, config *Config, ledger Ledger, listener Listener) {
	*m = Mempool{config: config, host: host, ledger: ledger, listener: listener}
	ledger.Reset()
}

// Reconfigure changes the constants. A smaller capacity evicts nothing.
func (m *Mempool) Reconfigure(config *Config) {
	m.config = config
	m.serve()
}

// Has says whether the transaction with key k is present.
func (m *Mempool) Has(k protocol.Key) bool { return m.present.Test(uint(k)) }

// After returns the entries with tickets above t, in order. They are valid until
// the mempool next changes.
func (m *Mempool) After(t Ticket) []Entry {
	if t >= m.last {
		return nil
	}
	// No more entries than tickets have come since, which is usually one.
	tail := m.entries[len(m.entries)-int(min(m.last-t, Ticket(len(m.entries)))):]
	if len(tail) == 0 || tail[0].Ticket > t {
		return tail
	}
	first, _ := slices.BinarySearchFunc(tail, t+1, func(e Entry, t Ticket) int { return cmp.Compare(e.Ticket, t) })
	return tail[first:]
}

// Blocked says whether a caller is waiting for room.
func (m *Mempool) Blocked() bool { return m.line.blocked }

// Last returns the latest ticket issued, or 0.
func (m *Mempool) Last() Ticket { return m.last }

// Lookup returns the transaction with ticket t, or nil if it has left.
func (m *Mempool) Lookup(t Ticket) *wire.Tx {
	if from := m.After(t - 1); len(from) > 0 && from[0].Ticket == t {
		return from[0].Tx
	}
	return nil
}

// Revalidate follows a change of the ledger's chain. It removes what the chain
// has included or invalidated, and survivors keep their tickets (T60).
func (m *Mempool) Revalidate() {
	m.ledger.Reset()
	m.entries = slices.DeleteFunc(m.entries, func(e Entry) bool {
		why := m.ledger.Apply(e.Tx)
		if why != nil {
			m.remove(e.Tx, why)
		}
		return why != nil
	})
	m.serve()
}

func (m *Mempool) remove(tx *wire.Tx, why error) {
	k := m.host.Keys().Key(tx.ID().ID)
	m.present.Clear(uint(k))
	m.used -= weight(tx)
	if m.host.Tracing() {
		m.host.Lost(k, protocol.NoPeer, "left the mempool: "+why.Error())
	}
	m.listener.Unused(k)
}

// admit gives the verdict on a transaction that has been given its room.
func (m *Mempool) admit(tx *wire.Tx, from protocol.Peer) error {
	k := m.host.Keys().Key(tx.ID().ID)
	if why := m.judge(tx, k); why != nil {
		if m.host.Tracing() {
			m.host.Lost(k, from, "rejected: "+why.Error())
		}
		m.listener.Unused(k)
		return why
	}
	m.last++
	m.entries = append(m.entries, Entry{tx, m.last})
	m.present.Set(uint(k))
	m.used += weight(tx)
	m.host.Accepted(k, from)
	m.listener.Admitted()
	return nil
}

func (m *Mempool) judge(tx *wire.Tx, k protocol.Key) error {
	switch {
	case m.Has(k):
		return ErrDuplicate
	case m.neverFits(tx):
		m.host.Dropped(budgetMempool, 1)
		return ErrTooLarge
	default:
		return m.ledger.Apply(tx)
	}
}

func weight(tx *wire.Tx) int64 { return int64(tx.Len()) + Overhead }

func (m *Mempool) neverFits(tx *wire.Tx) bool { return weight(tx) > int64(m.config.Capacity) }

// mustWait says whether tx needs room that is yet to be made.
func (m *Mempool) mustWait(tx *wire.Tx) bool {
	return weight(tx) > int64(m.config.Capacity)-m.used && !m.neverFits(tx)
}
