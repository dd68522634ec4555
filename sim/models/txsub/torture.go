package txsub

import (
	"cmp"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/sim/torture"
)

// Copies implements [sim.Carrier].
func (*plan) Copies(m protocol.Message) int {
	if reply, ok := m.(*wire.ReplyTxs); ok {
		return len(reply.Txs)
	}
	return 0
}

// Unread implements [sim.Procrastinator].
func (a *agent) Unread() int { return a.node.Unread() }

// Torture implements [torture.Subject].
func (Model) Torture() torture.Terms {
	var chain []string
	for _, c := range chainParams.Constants() {
		chain = append(chain, c.Name)
	}
	return torture.Terms{
		Values: map[string]string{
			"size":                       "21B..600B, 100B..16KiB",
			"chain":                      "2..6",
			"invalid":                    "5%..40%",
			"conflicting":                "5%..40%",
			"block_interval":             "never, never, 2s..20s", // blocks excuse what they include
			"initial_delay":              "0s, 100ms..5s",
			"txs_size_inflight_per_peer": "1B..32KiB",
			"mempool_capacity":           "17KiB..200KiB, unlimited",
			"validation_time":            "0s, 1ms..300ms",
			"validation_time_per_kb":     "10us..10ms",
			"buffered_txs_min_lifetime":  "0s, 10ms..10s",
			"inter_tx_space":             "0s, 10ms..600ms",
			"score_rate":                 "0..10",
			"delay.by":                   "10ms..3s, 9s..12s",
			"misstate.by":                "1B..100B",
		},
		Always:       []string{"block_interval", "initial_delay"},
		Configurable: true,
		Fixed:        chain,
		Promise:      torture.Gossip(cause),
	}
}

// cause states the promise (T51): whatever other peers do, a transaction in an honest
// node's mempool reaches the mempool of each node that it has dialled.
func cause(h *torture.Hop) string {
	sender, receiver := h.Agent(h.From).(*agent), h.Agent(h.Node).(*agent)
	_, looping := h.Looping()
	switch {
	case h.Apart() != "":
		return h.Apart()
	case h.Connected() && !h.Stream().Dialled:
		return "T3: transactions travel only to the node that was dialled"
	case !sender.node.Mempool().Has(h.World().Key(h.Item)):
		return mempoolCause(h, sender)
	case looping && sender.config.Window != receiver.config.Window:
		return "T13: the two ends disagree on the window, and keep disconnecting"
	case looping && h.Slowest() > wire.ReplyTimeout/2:
		return "T9: the link is too slow for the time limit, and they keep disconnecting"
	case !h.Connected():
		return ""
	}
	return cmp.Or(h.Dropped(h.Since(), torture.Loss{Reason: errOrphan.Error(), Cause: "T17: it came without its parent"}), standstill(h))
}

// mempoolCause says why the sender's mempool lacks a transaction that the sender had.
func mempoolCause(h *torture.Hop, sender *agent) string {
	switch {
	case h.Wiped(h.From):
		return "the neighbour that had it was wiped"
	case h.DroppedLocally(h.From):
		return "T17, T60: the neighbour's mempool rejected it, or a block displaced it"
	case sender.node.Mempool().Blocked():
		return mempoolFull
	}
	return ""
}

const mempoolFull = "T17: a mempool is full"

// standstill says why the receiver has stopped taking transactions for good.
func standstill(h *torture.Hop) string {
	receiver := h.Agent(h.Node).(*agent)
	if receiver.node.Mempool().Blocked() {
		return mempoolFull
	}
	// Only an acknowledgement gets a spurned id out of the way, and with blocking
	// requests alone there is none until all behind it have been submitted.
	for _, other := range h.ForAllItems() {
		for _, r := range other.Records(h.Node) {
			if receiver.config.BlockingOnly && (strings.HasPrefix(r.Why, "rejected") || strings.Contains(r.Why, "omitted")) {
				return "T25, T31: without pipelining, a rejected or omitted id holds up those behind it for ever"
			}
		}
	}
	return ""
}
