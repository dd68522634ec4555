package store

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// Outcome is the store's answer to a submission.
type Outcome uint8

// The outcomes of G56. Those from AlreadyExpired to BadProof are upstream's
// Invalid, and those after are its Rejected.
const (
	New Outcome = iota
	Known
	KnownExpired
	InternalError
	AlreadyExpired
	EncodingTooLarge
	NoProof
	BadProof
	NoAllowance
	DataTooLarge
	ChannelPriorityTooLow
	AccountFull
	StoreFull
)

// Invalid says whether the outcome is held against the sender.
func (o Outcome) Invalid() bool { return AlreadyExpired <= o && o <= BadProof }

// String returns upstream's label.
func (o Outcome) String() string {
	return [...]string{
		"new", "known", "known_expired", "internal_error", "already_expired", "encoding_too_large", "no_proof",
		"bad_proof", "no_allowance", "data_too_large", "channel_priority_too_low", "account_full", "store_full",
	}[o]
}

// Source says where a submission comes from.
type Source bool

// The sources.
const (
	Network Source = false
	Local   Source = true
)

// Submit offers the store a statement whose key is k (G56).
func (s *Store) Submit(k protocol.Key, st *record.Statement, from Source, now int64) Outcome {
	outcome := s.check(k, st, from, now)
	if outcome == New {
		outcome = s.makeRoom(st, now)
	}
	if outcome == New {
		s.admit(k, st)
	}
	s.monitor.Count(outcomes[outcome], 1)
	return outcome
}

func (s *Store) check(k protocol.Key, st *record.Statement, from Source, now int64) Outcome {
	switch {
	case st.Expired(now):
		return AlreadyExpired
	case st.Size() > int(s.config.MaxStatementSize):
		return EncodingTooLarge
	case from == Network && s.Has(k):
		return Known
	case from == Network && s.buried(k):
		return KnownExpired
	case !st.Signed():
		return NoProof
	case !st.Verify():
		return BadProof
	case s.config.AllowanceCount == 0 || s.config.AllowanceSize == 0:
		return NoAllowance
	case s.Has(k):
		return Known
	case s.faulty:
		return InternalError
	}
	return New
}

func (s *Store) buried(k protocol.Key) bool {
	if len(s.tombstones) == 0 {
		return false
	}
	_, buried := s.tombstones[k]
	return buried
}

// eviction is the statements marked to make way for a newcomer.
type eviction struct {
	marked []Seq
	bytes  int64
}

func (e *eviction) mark(seq Seq, st *record.Statement) {
	e.marked = append(e.marked, seq)
	e.bytes += int64(st.DataLen())
}

// makeRoom evicts what st displaces, or else changes nothing (G58 to G60).
func (s *Store) makeRoom(st *record.Statement, now int64) Outcome {
	if int64(st.DataLen()) > int64(s.config.AllowanceSize) {
		return DataTooLarge
	}
	var e eviction
	if st.Channel() != nil {
		if occupant, occupied := s.channels[channelOf(st)]; occupied {
			if st.Priority() <= s.at(occupant).Priority() {
				return ChannelPriorityTooLow
			}
			e.mark(occupant, s.at(occupant))
		}
	}
	if s.accounts != nil {
		if outcome := s.fitAccount(st, &e); outcome != New {
			return outcome
		}
	}
	switch {
	case s.count-int64(len(e.marked)) >= s.config.MaxTotalStatements:
		s.monitor.Dropped(countBudget, 1)
		return StoreFull
	case s.bytes-e.bytes+int64(st.DataLen()) > int64(s.config.MaxTotalSize):
		s.monitor.Dropped(bytesBudget, int64(st.DataLen()))
		return StoreFull
	}
	for _, seq := range e.marked {
		s.remove(seq, now)
	}
	return New
}
