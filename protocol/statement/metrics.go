package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
)

// Metrics are upstream's (G68, G69), the budgets, and a few that upstream lacks.
var Metrics = store.Metrics.Extend()

func counter(name string, w param.Worse, meaning string) protocol.Counter {
	return Metrics.Counter("statement."+name, param.UnitCount, w, meaning)
}

func byteCounter(name, meaning string) protocol.Counter {
	return Metrics.Counter("statement."+name, param.UnitBytes, param.Higher, meaning)
}

func gauge(name string, u param.Unit, w param.Worse, meaning string) protocol.Budget {
	return Metrics.Gauge("statement."+name, u, w, meaning)
}

func distribution(name string, u param.Unit, w param.Worse, meaning string) protocol.Distribution {
	return Metrics.Distribution("statement."+name, u, w, meaning)
}

// failure is a reason for which a send fails.
type failure struct {
	sends, statements protocol.Counter
	why               string
}

func declareFailure(label, why string) *failure {
	return &failure{
		counter("send_failures."+label, param.Higher, "Sends that failed because "+why+"."),
		counter("undelivered."+label, param.Higher, "Statements that propagation lost because "+why+"."),
		label + ": " + why,
	}
}

var (
	inFlightBudget  = Metrics.Budget("in_flight", param.UnitBytes, "Bytes that a node has waiting for its send queues.")
	outboxBudget    = Metrics.Budget("outbox", param.UnitCount, "Statements queued for one peer.")
	pendingBudget   = Metrics.Budget("pending", param.UnitCount, "Validations outstanding.")
	sendQueueBudget = Metrics.Budget("send_queue", param.UnitCount, "Notifications in one peer's send queue.")

	fullPeers  = gauge("peers_connected.full", param.UnitCount, param.Neither, "Open streams to full nodes.")
	lightPeers = gauge("peers_connected.light", param.UnitCount, param.Neither, "Open streams to light clients.")

	bytesReceived      = byteCounter("bytes_received", "Payload bytes that full nodes received.")
	statementsReceived = counter("statements_received", param.Higher, "Statements in the batches that full nodes read.")
	floodingDetected   = counter("flooding_detected", param.Higher, "Batches that the rate limiter refused.")
	knownReceived      = counter("known_statement_received", param.Higher, "Statements received that were already stored.")
	ignoredStatements  = counter("ignored_statements", param.Higher, "Statements dropped with too many validations outstanding, as upstream counts them.")
	pendingSampled     = gauge("pending_statement_validations", param.UnitCount, param.Higher, "Validations outstanding at a tick.")

	statementsSent = counter("propagated_statements", param.Higher, "Statements in successful sends, initial sync included.")
	bytesSent      = byteCounter("bytes_sent", "Payload bytes in successful sends.")
	chunkLengths   = [kinds]protocol.Distribution{
		propagation: distribution("propagated_statements_chunks.propagation", param.UnitCount, param.Neither, "Statements in a propagation chunk."),
		initialSync: distribution("propagated_statements_chunks.initial_sync", param.UnitCount, param.Neither, "Statements in an initial sync chunk."),
	}
	sendLatency      = distribution("sent_latency_seconds", param.UnitDuration, param.Higher, "Time from the start of a send to its result.")
	skippedOversized = counter("skipped_oversized_statements", param.Higher, "Times that a statement was too large for any notification.")
	inFlightOfKind   = [kinds]protocol.Budget{
		propagation: gauge("propagation_in_flight_bytes", param.UnitBytes, param.Higher, "Bytes of propagation chunks in flight."),
		initialSync: gauge("initial_sync_in_flight_bytes", param.UnitBytes, param.Higher, "Bytes of initial sync chunks in flight."),
	}

	streamClosed = declareFailure("network", "the stream closed first")
	timedOut     = declareFailure("timeout", "the send queue stayed full")
	noSink       = declareFailure("no_sink", "the peer had no stream")
	outboxFull   = declareFailure("outbox_full", "the outbox overflowed")

	syncsActive        = gauge("initial_sync_peers_active", param.UnitCount, param.Neither, "Peers that a node is syncing.")
	syncBursts         = counter("initial_sync_bursts", param.Higher, "Bursts that served a peer.")
	syncStatementsSent = counter("initial_sync_statements_sent", param.Higher, "Statements sent by initial sync.")
	syncCompleted      = distribution("initial_sync_duration_seconds.completed", param.UnitDuration, param.Higher, "Length of an initial sync that finished.")
	syncAbandoned      = distribution("initial_sync_duration_seconds.abandoned", param.UnitDuration, param.Neither, "Length of an initial sync that was cut short.")
)

// What upstream does not count.
var (
	syncBytes      = byteCounter("sync_bytes", "Statement bytes sent by initial sync.")
	lateCopies     = counter("timed_out_yet_sent", param.Higher, "Statements sent although their send had timed out; initial sync sends them again.")
	parkings       = counter("parked", param.Higher, "Times that a peer's propagation had to wait for the budget or the store.")
	badMessages    = counter("bad_messages", param.Higher, "Notifications that did not decode.")
	filtersTaken   = counter("filters_activated", param.Neither, "Filters that took effect, each starting an initial sync.")
	filtersRefused = counter("filters_refused", param.Higher, "Filters that a rate limiter refused.")
	discarded      = counter("major_sync_discarded", param.Higher, "Notifications discarded unread during major sync.")
	recoveries     = counter("major_sync_recoveries", param.Neither, "Streams closed on purpose, to repair what major sync missed.")
	invalidCost    = counter("invalid_statement_cost", param.Higher, "Reputation that peers lost for invalid statements, the charge on arrival included.")
	bans           = counter("bans", param.Higher, "Times that a node banned a peer.")
	peersBanned    = gauge("peers_banned", param.UnitCount, param.Higher, "Peers that one node has under a ban.")
	banLength      = distribution("ban_duration", param.UnitDuration, param.Neither, "Length of a ban that ended.")
)

// The waits that only this protocol has.
const (
	stageSync       protocol.Stage = "waiting for initial sync"
	stageSendQueue  protocol.Stage = "send queue"
	stageConnection protocol.Stage = "waiting for a connection"
)
