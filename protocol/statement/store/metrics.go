package store

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Metrics are the store's (G69).
var Metrics = new(param.Metrics)

func counter(name string, w param.Worse, meaning string) protocol.Counter {
	return Metrics.Counter("statement.store."+name, param.UnitCount, w, meaning)
}

var (
	invalid  = counter("validations_invalid", param.Higher, "Submissions that were expired, too large, unsigned or wrongly signed.")
	outcomes = [...]protocol.Counter{
		New:                   counter("submitted_statements", param.Neither, "Statements admitted, preloads included."),
		Known:                 counter("known_statements.known", param.Higher, "Submissions of a statement already stored."),
		KnownExpired:          counter("known_statements.known_expired", param.Higher, "Submissions of a statement that has a tombstone."),
		InternalError:         counter("internal_errors", param.Higher, "Reads and submissions that met a storage fault."),
		AlreadyExpired:        invalid,
		EncodingTooLarge:      invalid,
		NoProof:               invalid,
		BadProof:              invalid,
		NoAllowance:           counter("rejections.no_allowance", param.Higher, "Submissions by an account with no allowance."),
		DataTooLarge:          counter("rejections.data_too_large", param.Higher, "Submissions whose data would not fit the account's allowance."),
		ChannelPriorityTooLow: counter("rejections.channel_priority_too_low", param.Higher, "Submissions that did not outrank their channel's occupant."),
		AccountFull:           counter("rejections.account_full", param.Higher, "Submissions that outranked nothing in a full account."),
		StoreFull:             counter("rejections.store_full", param.Higher, "Submissions that a full store refused."),
	}
	expired = counter("statements_expired", param.Neither, "Expired statements that the sweep removed.")
	evicted = counter("statements_evicted", param.Neither, "Statements removed before they expired, for a channel or an allowance.")
	purged  = counter("block_statements", param.Neither, "Tombstones purged.")

	tombstonesHeld = Metrics.Gauge("statement.store.expired", param.UnitCount, param.Higher, "Tombstones held.")
	accountsHeld   = Metrics.Gauge("statement.store.accounts", param.UnitCount, param.Neither, "Accounts with a statement stored, counted only where allowances are limited.")
	countBudget    = Metrics.Budget("store", param.UnitCount, "Statements in a node's store.")
	bytesBudget    = Metrics.Budget("store_bytes", param.UnitBytes, "Data bytes in a node's store.")
)

// Report tells the monitor how full the store is. Doing so is left to the
// caller, so that a batch of submissions costs one report.
func (s *Store) Report() {
	s.monitor.Level(countBudget, 0, s.count, s.config.MaxTotalStatements)
	s.monitor.Level(bytesBudget, 0, s.bytes, int64(s.config.MaxTotalSize))
	if s.tombstones != nil {
		s.monitor.Level(tombstonesHeld, 0, int64(len(s.tombstones)), param.Unlimited)
	}
	if s.accounts != nil {
		s.monitor.Level(accountsHeld, 0, int64(s.accountsInUse), param.Unlimited)
	}
}
