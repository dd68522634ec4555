package store

import (
	"maps"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// SweepDue is a time before which [Store.Sweep] has nothing to do.
func (s *Store) SweepDue() int64 {
	switch {
	case s.unchecked > 0:
		return 0
	case s.firstExpiry == NotDue:
		return NotDue
	}
	return s.firstExpiry + 1
}

// Sweep removes expired statements, and then those beyond their account's
// allowance (G62).
func (s *Store) Sweep(now int64) {
	if s.firstExpiry < now {
		s.removeExpired(now)
	}
	s.enforceAllowances(now)
	s.closeEmptyAccounts()
	s.Report()
}

func (s *Store) removeExpired(now int64) {
	var due []Seq
	s.firstExpiry = NotDue
	for i, k := range s.journal {
		if k == Gap {
			continue
		}
		if at := s.catalog.Statement(k).ExpiresAt(); at < now {
			due = append(due, s.first+Seq(i))
		} else {
			s.firstExpiry = min(s.firstExpiry, at)
		}
	}
	if most := s.config.MaxRemovalsPerSweep; len(due) > most {
		slices.SortFunc(due, s.compare)
		due, s.firstExpiry = due[:most], s.at(due[most]).ExpiresAt()
	}
	for _, seq := range due {
		s.remove(seq, now)
	}
	s.monitor.Count(expired, int64(len(due)))
}

// enforceAllowances checks each account once after the allowance has changed.
// At other times G59 has already kept them all within it.
func (s *Store) enforceAllowances(now int64) {
	removals := s.config.MaxRemovalsPerSweep
	for range min(s.unchecked, s.config.MaxAccountsPerSweep) {
		excess := s.excess(s.accountOrder[s.nextAccount], now)
		for _, seq := range excess[:min(removals, len(excess))] {
			s.remove(seq, now)
		}
		if removals -= len(excess); removals < 0 {
			return
		}
		s.nextAccount = (s.nextAccount + 1) % len(s.accountOrder)
		s.unchecked--
	}
}

// closeEmptyAccounts waits until they are the majority, and no round is under way.
func (s *Store) closeEmptyAccounts() {
	if s.unchecked > 0 || len(s.accountOrder) <= 2*s.accountsInUse {
		return
	}
	maps.DeleteFunc(s.accounts, func(_ record.Account, a *account) bool { return a.empty() })
	s.accountOrder, s.nextAccount = slices.DeleteFunc(s.accountOrder, (*account).empty), 0
}

// excess lists the unexpired statements that an account must give up.
func (s *Store) excess(a *account, now int64) []Seq {
	live := slices.DeleteFunc(slices.Clone(a.held), func(seq Seq) bool { return s.at(seq).Expired(now) })
	kept, size := 0, int64(0)
	for _, seq := range slices.Backward(live) {
		if size += int64(s.at(seq).DataLen()); !s.config.allows(kept+1, size) {
			break
		}
		kept++
	}
	return live[:len(live)-kept]
}

// PurgeDue is a time before which [Store.Purge] has nothing to do.
func (s *Store) PurgeDue() int64 { return s.firstToLift }

// Purge deletes the tombstones that are due (G61).
func (s *Store) Purge(now int64) {
	before := len(s.tombstones)
	s.firstToLift = NotDue
	for k, until := range s.tombstones {
		if until <= now {
			if delete(s.tombstones, k); s.forget != nil {
				s.forget(k)
			}
		} else {
			s.firstToLift = min(s.firstToLift, until)
		}
	}
	s.monitor.Count(purged, int64(before-len(s.tombstones)))
	s.Report()
}
