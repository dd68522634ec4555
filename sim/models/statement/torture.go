package statement

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/topology"
	"github.com/hearsay-sim/hearsay/sim/torture"
)

// Copies implements [sim.Carrier].
func (*plan) Copies(m protocol.Message) int {
	if b, ok := m.(*wire.Batch); ok {
		return b.Statements.Len()
	}
	return 0
}

// Torture implements [torture.Subject].
func (Model) Torture() torture.Terms {
	return torture.Terms{
		Values: map[string]string{
			"size":                            "0B..600B, 100B..4KiB, 4KiB..100KiB",
			"topics":                          "0..6",
			"accounts":                        "1..4",
			"channels":                        "1..6",
			"lifetime":                        "1s..30s",
			"subscribe":                       "1..2",
			"resubscribe":                     "500ms..8s",
			"max_statement_notification_size": "1KiB..8KiB, 4KiB..256KiB",
			"max_propagation_outbox_len":      "1..16",
			"max_send_in_flight_bytes":        "2KiB..256KiB",
			"initial_sync_reserved_bytes":     "0B..2000B",
			"send_timeout":                    "20ms..2s",
			"send_queue_len":                  "1..2",
			"write_buffer_size":               "1B..8KiB",
			"initial_sync_scan_limit":         "1..16",
			"max_pending_statements":          "0..32",
			"validation_time":                 "0s, 1ms..300ms",
			"statements_per_second":           "2..200",
			"filters_per_second":              "1..3",
			"filter_burst":                    "1..3",
			"ban_threshold":                   "2000..100000",
			"allowance_count":                 "0..200, 4..200",
			"allowance_size":                  "16KiB..4MiB",
			"max_total_statements":            "16..200",
			"max_total_size":                  "64KiB..4MiB",
			"max_statement_size":              "16KiB..1MiB",
			"purge_after":                     "0s, 1s..20s",
			"max_removals_per_sweep":          "1..4",
			"max_accounts_per_sweep":          "1..2",
			"flood.rate":                      "1/s..100/s", "flood.distinct": "1..20", "flood.size": "0B..1KiB",
			"forge.rate": "1/s..20/s", "forge.distinct": "1..20", "forge.size": "0B..1KiB",
			"replay.rate": "1/s..50/s", "garbage.rate": "1/s..30/s", "affinity_spam.rate": "1/s..20/s",
		},
		Always: []string{"flood.rate", "flood.distinct", "forge.rate", "forge.distinct", "replay.rate", "garbage.rate"},
		Together: [][]string{
			{"send_queue_len", "write_buffer_size", "send_timeout", "propagate_timeout"},
			{"max_send_in_flight_bytes", "initial_sync_reserved_bytes", "send_queue_len", "write_buffer_size"},
		},
		Configurable: true,
		Fixed:        []string{versionName},
		Promise:      torture.Gossip(cause),
	}
}

// losses are the drops that nothing repairs while a stream lasts.
var losses = []torture.Loss{
	{Reason: "outbox_full", Cause: "G29: it was pushed out of a full outbox"},
	{Reason: "timeout", Cause: "G37: its send timed out, and is never retried"},
	{Reason: "major sync", Cause: "G54: it was discarded in major sync, and recovery did not repair that"},
	{Reason: "validations were outstanding", Cause: "G25: too many validations were outstanding"},
	{Reason: "rate limiter", Cause: "G24: the rate limiter refused its batch"},
	{Reason: "too many statements", Cause: "G13: its batch was too long for the receiver"},
	{Reason: "too large for any notification", Cause: "G31: it fits in no notification"},
	{Reason: "expired before it was sent", Cause: "G30: it expired before it was sent"},
}

// tooLong closes the stream, so it is a lasting loss only if it recurs or nothing is sent again.
var tooLong = torture.Loss{Reason: "longer than the receiver allows", Cause: "G11: a notification was too long for the receiver"}

// cause states the promise. A new stream replays the whole store (G43), so a full
// node gets all that it holds to each peer, but for the losses of the latest stream.
func cause(h *torture.Hop) string {
	sender := h.Agent(h.From).(*agent)
	switch {
	case sender.operator == nil:
		return clientCause(h)
	case h.Apart() != "":
		return h.Apart()
	case !sender.operator.store.Has(h.World().Key(h.Item)):
		return storeCause(h, sender)
	case !h.Connected() && (hasBanned(h, h.From, h.Node) || hasBanned(h, h.Node, h.From)):
		return "G64: one end has banned the other"
	case !h.Connected():
		return loopCause(h)
	}
	return cmp.Or(h.Dropped(h.Since(), losses...), refusalCause(h, h.Since()), syncCause(h), loopCause(h))
}

// refusalCause looks for a refusal of any peer's copy, since one validation stands
// for all the copies that arrive while it is pending (G25).
func refusalCause(h *torture.Hop, since time.Duration) string {
	arrival, arrived := h.Arrived()
	for _, r := range h.Records(h.Node) {
		if outcome, refused := strings.CutPrefix(r.Why, "the store refused it: "); refused && arrived && since <= arrival && arrival <= r.At {
			return "G56: the receiver's store refused it as " + outcome
		}
	}
	return ""
}

// storeCause says why the sender's store lacks a statement that the sender had.
func storeCause(h *torture.Hop, sender *agent) string {
	w := h.World()
	rationed := func(params param.Values) bool {
		count, size := params["allowance_count"], params["allowance_size"]
		return count.Unit != "" && count.Int != param.Unlimited || size.Unit != "" && size.Int != param.Unlimited
	}
	switch {
	case h.DroppedLocally(h.From):
		return "G56: the publisher's store refused it"
	case h.Wiped(h.From):
		return "the neighbour that had it was wiped"
	case sender.plan.statements[h.Item].Expired(sender.env.Epoch().Add(w.Scenario.End()).Unix()):
		return "G62: it expired, and was swept"
	case rationed(w.Group(h.From).Params), slices.ContainsFunc(w.Scenario.Events, func(e scenarios.Event) bool { return rationed(e.Params) }):
		return "G59: it was evicted from its account"
	}
	return ""
}

// syncCause says why the latest stream never had its initial sync.
func syncCause(h *torture.Hop) string {
	receiver := h.Agent(h.Node).(*agent)
	from, until := h.Stream().From, h.Stream().From
	filters := wire.VersionOf(h.Stream().Conn) == wire.V2 && (receiver.operator == nil || len(receiver.tastes) > 0)
	if filters {
		until = protocol.Never
	}
	switch {
	case h.Befell(h.From, storeFault, from, until):
		return "G39: the store failed when a sync was due, and none was scheduled"
	case !filters && cameEarly(h):
		return "G19: version 1 has no filters, so a new subscription brings no sync"
	case filters && h.Befell(h.From, majorSync, from, until):
		return "G52: the receiver's filter was discarded in major sync"
	}
	return ""
}

// loopCause says why every new stream closes before its sync is through.
func loopCause(h *torture.Hop) string {
	since, looping := h.Looping()
	if s := h.World().Scenario; h.Since() > s.End()-s.Drain/2 && h.Slowest() > s.Network.Timeout {
		return "G43: an overloaded link keeps losing its stream, and each sync starts again"
	}
	for _, other := range h.ForAllItems() {
		why := other.Dropped(since, tooLong, torture.Loss{Reason: "rate limiter", Cause: "G24: each sync is taken for flooding"})
		if looping && why != "" {
			return why
		}
	}
	return ""
}

// clientCause is for a light client, which sends only its own statements, once (G51).
func clientCause(h *torture.Hop) string {
	got, _ := h.Got(h.From)
	arrival, arrived := h.Arrived()
	switch {
	case h.Records(h.From)[0].What != sim.Published:
		return "G51: a light client relays nothing"
	case !arrived && !h.OpenAt(got), h.Cut(), arrived && h.Restarted(h.Node, arrival):
		return "G51: a light client sends once, and the stream or its peer was down"
	case cameEarly(h):
		return "G51: a light client sends once, and its peer had yet to subscribe"
	}
	return cmp.Or(h.Dropped(0, losses...), h.Dropped(0, tooLong), refusalCause(h, 0))
}

// cameEarly says whether the last copy reached a light client that did not yet want it.
func cameEarly(h *torture.Hop) bool {
	arrival, arrived := h.Arrived()
	w := h.World()
	return arrived && w.Group(h.Node).Role == light && slices.ContainsFunc(w.Nodes[h.Node].Interest.Subscriptions, func(s sim.Subscription) bool {
		return s.Topic == w.Items[h.Item].Topic && s.From > arrival
	})
}

func hasBanned(h *torture.Hop, judge, other sim.NodeID) bool {
	a := h.Agent(judge).(*agent)
	for p := range protocol.Peer(h.World().Graph.Degree(topology.ID(judge))) {
		if a.operator != nil && a.env.Remote(p) == other {
			return a.operator.node.Reputation(p) < -a.config.BanThreshold
		}
	}
	return false
}
