// Package store is a node's statement store (G55 to G62).
//
// A [Store] decides what to admit, and numbers its admissions in a journal that
// propagation and initial sync both read. It has no clock: callers pass the wall
// clock in whole Unix seconds.
package store

import (
	"math"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// Config holds the store's constants.
type Config struct {
	MaxTotalStatements int64       `param:"max_total_statements" default:"4194304" range:"1..unlimited" doc:"Statements that the store holds (G60)."`
	MaxTotalSize       param.Bytes `param:"max_total_size" default:"2GiB" range:"1B..unlimited" doc:"Data bytes that the store holds (G60)."`
	MaxStatementSize   param.Bytes `param:"max_statement_size" default:"1048575B" range:"108B..64MiB" doc:"Largest encoding that the store admits (G56)."`
	Allowance
	PurgeAfter          time.Duration `param:"purge_after" default:"48h" range:"0s..8760h" doc:"Longest life of a tombstone (G61)."`
	MaintenancePeriod   time.Duration `param:"maintenance_period" default:"29s" range:"1ms..24h" doc:"How often due tombstones are purged (G61)."`
	EnforceLimitsPeriod time.Duration `param:"enforce_limits_period" default:"31s" range:"1ms..24h" doc:"How often expired and over-allowance statements are swept (G62)."`
	MaxRemovalsPerSweep int           `param:"max_removals_per_sweep" default:"10000" range:"1..1000000000" doc:"Statements that each of a sweep's two passes removes (G62)."`
	MaxAccountsPerSweep int           `param:"max_accounts_per_sweep" default:"10000" range:"1..1000000000" doc:"Accounts whose allowance one sweep checks (G62)."`
}

// Seq is the sequence number of an admission.
type Seq int

// Gap stands in the journal where a statement has been removed. No store has it.
const Gap protocol.Key = math.MaxUint32

// NotDue is the time of housekeeping that has nothing to do.
const NotDue int64 = math.MaxInt64

// Store holds statements. It outlives its node's restarts.
type Store struct {
	config  *Config
	catalog *Catalog
	monitor protocol.Monitor
	faulty  bool
	forget  func(protocol.Key) // nil if the catalog is shared

	held         bitset.BitSet
	count, bytes int64
	journal      []protocol.Key // from the admission numbered first
	first        Seq
	recent       Seq // where the recent set begins

	channels      map[channel]Seq
	accounts      map[record.Account]*account // nil until allowances are limited
	accountOrder  []*account
	accountsInUse int
	nextAccount   int // where the sweep resumes
	unchecked     int // accounts to sweep since the allowance changed

	tombstones               map[protocol.Key]int64
	firstExpiry, firstToLift int64 // lower bounds
}

// Open returns an empty store. Call [Store.Restart] and [Store.Configure] before
// using it.
func Open(catalog *Catalog) *Store {
	return &Store{catalog: catalog, firstExpiry: NotDue, firstToLift: NotDue}
}

// Configure sets the constants. New limits bind submissions at once. A new
// allowance, such as a block might bring, also binds the following sweeps.
func (s *Store) Configure(c *Config) {
	changed := s.config == nil || s.config.Allowance != c.Allowance
	if s.config = c; changed {
		s.reviewAccounts()
	}
}

// Restart hands the store to a node that has just started. It keeps everything
// but the recent set (G55).
func (s *Store) Restart(m protocol.Monitor) { s.monitor, s.recent = m, s.Watermark() }

// OnForget is for a store whose catalog is its own. From now on it drops the body
// of each statement that it removes, and calls f with each key that it no longer
// remembers.
func (s *Store) OnForget(f func(protocol.Key)) { s.forget = f }

// Remembers says whether k is in the store or has a tombstone.
func (s *Store) Remembers(k protocol.Key) bool { return s.Has(k) || s.buried(k) }

// Catalog returns the catalog in which the store files what it admits.
func (s *Store) Catalog() *Catalog { return s.catalog }

// Has says whether k is in the store. An expired statement is, until swept.
func (s *Store) Has(k protocol.Key) bool { return s.held.Test(uint(k)) }

// SetFaulty starts or ends a storage fault, during which reads and submissions fail.
func (s *Store) SetFaulty(faulty bool) { s.faulty = faulty }

// Readable says whether a read would succeed now, and counts it if not.
func (s *Store) Readable() bool {
	if s.faulty {
		s.monitor.Count(outcomes[InternalError], 1)
	}
	return !s.faulty
}

// Watermark is the next unused sequence number.
func (s *Store) Watermark() Seq { return s.first + Seq(len(s.journal)) }

// HasRecent says whether anything was admitted since the recent set was taken.
func (s *Store) HasRecent() bool { return s.recent < s.Watermark() }

// TakeRecent empties the recent set, and returns it as a stretch of the journal.
func (s *Store) TakeRecent() (start Seq, keys []protocol.Key) {
	start, s.recent = max(s.recent, s.first), s.Watermark()
	return start, s.journal[start-s.first:]
}

// Scan returns a stretch of the journal that begins with the first entry in
// [from, to) and holds at most limit entries, gaps aside (G41). If there is no
// entry, it starts at to. The keys are valid until the store next changes.
func (s *Store) Scan(from, to Seq, limit int) (start Seq, keys []protocol.Key) {
	start = max(from, s.first)
	for start < to && s.journal[start-s.first] == Gap {
		start++
	}
	if start >= to {
		return to, nil
	}
	keys = s.journal[start-s.first : to-s.first]
	if gapless := int(s.count) == len(s.journal); gapless {
		return start, keys[:min(limit, len(keys))]
	}
	for i, k := range keys {
		if limit == 0 {
			return start, keys[:i]
		}
		if k != Gap {
			limit--
		}
	}
	return start, keys
}

func (s *Store) at(seq Seq) *record.Statement { return s.catalog.Statement(s.journal[seq-s.first]) }

func (s *Store) admit(k protocol.Key, st *record.Statement) {
	seq := s.Watermark()
	s.catalog.Add(k, st)
	s.held.Set(uint(k))
	s.journal = append(s.journal, k)
	s.count++
	s.bytes += int64(st.DataLen())
	s.firstExpiry = min(s.firstExpiry, st.ExpiresAt())
	if st.Channel() != nil {
		if s.channels == nil {
			s.channels = map[channel]Seq{}
		}
		s.channels[channelOf(st)] = seq
	}
	if s.accounts != nil {
		s.charge(seq)
	}
	if len(s.tombstones) > 0 {
		delete(s.tombstones, k)
	}
}

// remove deletes an admission, and leaves a tombstone if it has not expired (G61).
func (s *Store) remove(seq Seq, now int64) {
	k, st := s.journal[seq-s.first], s.at(seq)
	if st.Channel() != nil {
		delete(s.channels, channelOf(st))
	}
	if s.accounts != nil {
		s.refund(seq)
	}
	s.held.Clear(uint(k))
	s.count--
	s.bytes -= int64(st.DataLen())
	s.journal[seq-s.first] = Gap
	for len(s.journal) > 0 && s.journal[0] == Gap {
		s.journal, s.first = s.journal[1:], s.first+1
	}
	if !st.Expired(now) {
		s.bury(k, min(st.ExpiresAt(), now+int64(s.config.PurgeAfter/time.Second)))
	}
	if s.forget != nil {
		if s.catalog.statements[k] = nil; !s.buried(k) {
			s.forget(k)
		}
	}
}

func (s *Store) bury(k protocol.Key, until int64) {
	if s.tombstones == nil {
		s.tombstones = map[protocol.Key]int64{}
	}
	s.tombstones[k] = until
	s.firstToLift = min(s.firstToLift, until)
	s.monitor.Count(evicted, 1)
}
