package store

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
)

// Allowance is what each account may keep in a store (G57).
type Allowance struct {
	AllowanceCount int64       `param:"allowance_count" default:"unlimited" range:"0..unlimited" doc:"Statements that one account may keep (G57)."`
	AllowanceSize  param.Bytes `param:"allowance_size" default:"unlimited" range:"0B..unlimited" doc:"Data bytes that one account may keep (G57)."`
}

func (a Allowance) allows(count int, size int64) bool {
	return int64(count) <= a.AllowanceCount && size <= int64(a.AllowanceSize)
}

type channel struct {
	account record.Account
	name    record.Channel
}

func channelOf(st *record.Statement) channel { return channel{st.Account(), *st.Channel()} }

type account struct {
	held  []Seq // first to be evicted first
	bytes int64
}

func (a *account) empty() bool { return len(a.held) == 0 }

// reviewAccounts follows a change of allowance. Until there is a limit, nothing
// needs to know what each account holds.
func (s *Store) reviewAccounts() {
	if unlimited := (Allowance{param.Unlimited, param.Unlimited}); s.accounts == nil && s.config.Allowance != unlimited {
		s.accounts = map[record.Account]*account{}
		for i, k := range s.journal {
			if k != Gap {
				s.charge(s.first + Seq(i))
			}
		}
	}
	s.unchecked = len(s.accountOrder)
}

// compare orders admissions by priority and then hash, which only a tie asks for.
func (s *Store) compare(a, b Seq) int {
	x, y := s.at(a), s.at(b)
	if a == b || x.Priority() != y.Priority() {
		return cmp.Compare(x.Priority(), y.Priority())
	}
	hashX, hashY := x.ID().Hash(), y.ID().Hash()
	return bytes.Compare(hashX[:], hashY[:])
}

func (s *Store) charge(seq Seq) {
	st := s.at(seq)
	a := s.accounts[st.Account()]
	if a == nil {
		a = new(account)
		s.accounts[st.Account()] = a
		s.accountOrder = append(s.accountOrder, a)
		if s.unchecked > 0 { // It may come before the rest of the sweep's round.
			s.unchecked++
		}
	}
	if a.empty() {
		s.accountsInUse++
	}
	i, _ := slices.BinarySearchFunc(a.held, seq, s.compare)
	a.held = slices.Insert(a.held, i, seq)
	a.bytes += int64(st.DataLen())
}

func (s *Store) refund(seq Seq) {
	st := s.at(seq)
	a := s.accounts[st.Account()]
	if a.held[0] == seq {
		a.held = a.held[1:]
	} else {
		i, _ := slices.BinarySearchFunc(a.held, seq, s.compare)
		a.held = slices.Delete(a.held, i, i+1)
	}
	a.bytes -= int64(st.DataLen())
	if a.empty() {
		s.accountsInUse--
	}
}

// fitAccount marks what must go for st to fit its account's allowance (G59).
func (s *Store) fitAccount(st *record.Statement, e *eviction) Outcome {
	a := s.accounts[st.Account()]
	if a == nil {
		return New
	}
	occupant := e.marked // of st's channel, if any
	for _, lowest := range a.held {
		size := a.bytes - e.bytes + int64(st.DataLen())
		switch {
		case s.config.allows(len(a.held)-len(e.marked)+1, size):
			return New
		case slices.Contains(occupant, lowest):
		case s.at(lowest).Priority() < st.Priority():
			e.mark(lowest, s.at(lowest))
		case size > int64(s.config.AllowanceSize):
			return DataTooLarge
		default:
			return AccountFull
		}
	}
	return New
}
