package collator

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// Metrics is everything that a collator reports.
var Metrics = new(param.Metrics)

func count(name string, worse param.Worse, meaning string) protocol.Counter {
	return Metrics.Counter("specmsg."+name, param.UnitCount, worse, meaning)
}

var (
	rounds       = count("rounds", param.Neither, "Fetch rounds begun.")
	roundsFailed = count("rounds_failed", param.Higher, "Rounds in which some request found no peer to answer it.")
	backlogsLeft = count("backlogs_left", param.Higher, "Times that a round left a stream with a backlog, or skipped it for a full buffer.")
	requests     = count("requests", param.Higher, "Requests sent, each peer tried counting once.")
	liftRequests = count("lift_requests", param.Higher, "Requests sent for proofs only.")
	polls        = count("polls", param.Neither, "Pages and head reads that were asked for and verified.")
	pollsEmpty   = count("polls_empty", param.Higher, "Polls that found nothing new.")
	_            = Metrics.Quotient("specmsg.polls_empty_share", param.UnitRatio, param.Higher, "The share of polls that found nothing new.", "specmsg.polls_empty", "specmsg.polls")
	emptyPages   = count("empty_pages", param.Higher, "Valid pages that were empty despite a backlog.")
	refusals     = count("refusals", param.Higher, "Requests that a peer refused.")
	timeouts     = count("timeouts", param.Higher, "Requests that a peer did not answer in time.")
	peersDropped = count("peers_dropped", param.Higher, "Peers disconnected for a bad response.")
	served       = count("served", param.Neither, "Requests answered.")
	pushesUsed   = count("pushes_used", param.Neither, "Pushed pages that were verified.")
	omitted      = count("streams_omitted", param.Higher, "Streams left out of a block for want of a lift.")

	payloadBytes = Metrics.Counter("specmsg.payload_bytes", param.UnitBytes, param.Neither, "Payload bytes in the responses received, registers included.")
	proofBytes   = Metrics.Counter("specmsg.proof_bytes", param.UnitBytes, param.Higher, "All other bytes of the responses received.")
	_            = Metrics.Quotient("specmsg.proof_per_payload", param.UnitNumber, param.Higher, "Proof bytes for each payload byte.", "specmsg.proof_bytes", "specmsg.payload_bytes")
	hashTime     = Metrics.Counter("specmsg.hash_time", param.UnitDuration, param.Higher, "Time spent verifying responses.")

	verified    = count("verified.ok", param.Neither, "Responses that passed verification.")
	undecodable = count("verified.decode", param.Higher, "Responses that did not decode (M19).")
	failures    = map[error]protocol.Counter{}
	refused     = map[error]protocol.Counter{
		specmsg.ErrUnknownRoot:   count("refused.unknown_root", param.Higher, "Requests refused for a root that the server did not know."),
		specmsg.ErrUnknownStream: count("refused.unknown_stream", param.Higher, "Requests refused for a stream absent under the root."),
		specmsg.ErrBeyondHead:    count("refused.beyond_head", param.Higher, "Requests refused for a position past the stream's end."),
		specmsg.ErrPruned:        count("refused.pruned", param.Higher, "Requests refused for data that had been pruned."),
		specmsg.ErrDecode:        count("refused.decode", param.Higher, "Requests refused because they did not decode."),
	}

	bufferBudget      = Metrics.Budget("buffer", param.UnitCount, "Verified payloads of one stream that wait for a block.")
	bufferBytesBudget = Metrics.Budget("buffer_bytes", param.UnitBytes, "Verified bytes of one stream that wait for a block.")
	responseBudget    = Metrics.Budget("response", param.UnitBytes, "Payload bytes in one page served.")
	requestBudget     = Metrics.Budget("requests", param.UnitCount, "Inbound requests that wait to be served.")
	blockBudget       = Metrics.Budget("block_payloads", param.UnitCount, "Payloads that one block is offered.")
)

func init() {
	for _, f := range []struct {
		name string
		err  specmsg.Error
	}{
		{"variant_mismatch", specmsg.ErrVariantMismatch},
		{"unexpected_base", specmsg.ErrUnexpectedBase},
		{"exceeds_budget", specmsg.ErrExceedsBudget},
		{"malformed_response", specmsg.ErrMalformedResponse},
		{"payload_too_large", specmsg.ErrPayloadTooLarge},
		{"tree_proof", specmsg.ErrTreeProof},
		{"root_mismatch", specmsg.ErrRootMismatch},
		{"invalid_proof", specmsg.ErrInvalidProof},
		{"position_out_of_range", specmsg.ErrPositionOutOfRange},
		{"not_forward", specmsg.ErrNotForward},
		{"leaf_count_too_large", specmsg.ErrLeafCountTooLarge},
	} {
		failures[f.err] = count("verified."+f.name, param.Higher, "Responses that failed with "+string(f.err)+".")
	}
}

// touch reports a level that is reached for an instant only.
func touch(m protocol.Monitor, b protocol.Budget, level, limit int) {
	m.Level(b, 0, int64(level), int64(limit))
	m.Level(b, 0, 0, int64(limit))
}
