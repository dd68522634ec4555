// Package specmsg is the model of speculative messaging: parachains of several
// collators each, and a relay chain reduced to its timing and its window of roots.
//
// Collators exchange real proofs over the simulated network. Consensus is not
// simulated. Each chain has an actor that executes its blocks, and one more actor
// is the relay chain; transactions, blocks and roots pass between them and the
// collators as notes that take a fixed time.
package specmsg

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	"github.com/hearsay-sim/hearsay/scenarios"
)

// Model fits speculative messaging to the simulator.
type Model struct{}

// Protocol implements [sim.Model].
func (Model) Protocol() scenarios.Protocol {
	return scenarios.Protocol{
		Name:       "specmsg",
		Summary:    "Polkadot's speculative messaging: parachains fetch each other's streams and verify MMR proofs.",
		Params:     param.Join(timingParams, relayParams, runtimeParams, param.Declare[collator.Config]()),
		Metrics:    metrics,
		Behaviours: behaviours,
		Events: []scenarios.Variant{
			{Name: suspendEvent, Meaning: "The targets' chains suspend their inbound channels: they stop fetching and grant nothing (M36)."},
			{Name: closeEvent, Meaning: "The targets' chains close their inbound channels, and reopen them when the event ends (M36)."},
		},
		GroupKeys:  param.Declare[groupKeys](),
		SourceKeys: param.Declare[sourceKeys](),
		Check:      check,
	}
}

const (
	suspendEvent = "suspend"
	closeEvent   = "close"
)

// tier says where a receiver takes a source's root from (M28).
type tier string

const (
	inclusion   tier = "inclusion"
	optimistic  tier = "optimistic"
	speculative tier = "speculative"
)

// timing holds the constants of a chain that are the model's, not the protocol's.
type timing struct {
	Tier        tier          `param:"tier" default:"inclusion" choices:"inclusion,optimistic,speculative" doc:"Whether a chain trusts a root once it is included, backed or authored (M28)."`
	BlockTime   time.Duration `param:"block_time" default:"6s" range:"10ms..1h" doc:"Time between a chain's slots, which its collators take in turn."`
	BlockDelay  time.Duration `param:"block_delay" default:"100ms" range:"1ms..1m" doc:"Time that a transaction takes to reach the author, a block to be built, and that block to be imported."`
	HeaderDelay time.Duration `param:"header_delay" default:"200ms" range:"1ms..1h" doc:"Time from a block's sealing until speculative receivers have checked its header (M28)."`
	PeerList    string        `param:"peer_list" default:"shuffled" choices:"shuffled,worst_first" doc:"The order of a collator's list of peers: its own random one, or that with misbehaving peers on top."`
}

// relayTiming holds the constants that all chains share.
type relayTiming struct {
	BackingBlocks    int           `param:"backing_blocks" default:"1" range:"0..1000" doc:"Whole relay blocks from authoring to backing, besides the wait for the next one (M27)."`
	InclusionBlocks  int           `param:"inclusion_blocks" default:"1" range:"0..1000" doc:"Relay blocks from backing to inclusion (M27)."`
	FinalityBlocks   int           `param:"finality_blocks" default:"2" range:"0..1000" doc:"Relay blocks from inclusion to finality."`
	RelayDelay       time.Duration `param:"relay_delay" default:"200ms" range:"1ms..1h" doc:"Time that a relay block takes to reach a collator."`
	CandidateTimeout param.Ratio   `param:"candidate_timeout" default:"0%" doc:"Share of backed candidates that time out and must be backed again (M28)."`
}

var (
	timingParams  = param.Declare[timing]()
	relayParams   = param.Declare[relayTiming]()
	runtimeParams = param.Declare[chain.Config]()
)

type groupKeys struct {
	Chains int    `param:"chains" range:"1..1e6" doc:"How many chains of their own the group's nodes collate, dealt out in turn."`
	Joins  string `param:"joins" doc:"For a group without chains, the group whose chains it helps to collate; by default the first that has any."`
}

type sourceKeys struct {
	Channels int    `param:"channels" range:"1..1e6" doc:"How many channels, or lossy streams, the items spread over; by default one for each sending chain."`
	To       string `param:"to" doc:"The group whose chains receive; by default all other chains."`
	Stream   string `param:"stream" default:"channel" choices:"channel,broadcast,private" doc:"The kind of stream. Every receiving chain reads a broadcast or private one, and may skip leaves (M39)."`
	Tier     tier   `param:"tier" choices:"inclusion,optimistic,speculative" doc:"The tier at which the receivers read these senders, in place of their own (M28)."`
}

var (
	metrics = collator.Metrics.Extend()

	consumptionTime = metrics.Distribution("specmsg.consumption", param.UnitDuration, param.Higher, "Publication to the receiver's block that consumes the item.")
	transitTime     = metrics.Distribution("specmsg.transit", param.UnitDuration, param.Higher, "The sender's block to the receiver's block.")
	settlementTime  = metrics.Distribution("specmsg.settlement", param.UnitDuration, param.Higher, "The sender's block to the inclusion of the receiver's block (M40).")

	itemsSent     = metrics.Counter("specmsg.sent", param.UnitCount, param.Lower, "Items appended to a stream.")
	itemsRefused  = metrics.Counter("specmsg.sends_failed", param.UnitCount, param.Higher, "Items that a channel would not take: no credit, closed, or too large (M37).")
	itemsConsumed = metrics.Counter("specmsg.consumed", param.UnitCount, param.Lower, "Items consumed by a receiver's block, once for each chain.")
	itemsSkipped  = metrics.Counter("specmsg.skipped", param.UnitCount, param.Neither, "Items of a lossy stream that a chain passed over (M39).")
	itemsStranded = metrics.Counter("specmsg.unconsumed", param.UnitCount, param.Higher, "Items sent but neither consumed nor skipped by the end, once for each chain.")
	blocksSealed  = metrics.Counter("specmsg.blocks", param.UnitCount, param.Neither, "Parachain blocks that sent or consumed anything.")
	rootsProvided = metrics.Counter("specmsg.roots", param.UnitCount, param.Neither, "New StreamsRoots.")
	registersSent = metrics.Counter("specmsg.registers", param.UnitCount, param.Neither, "Registers published (M38).")
	resubmissions = metrics.Counter("specmsg.resubmissions", param.UnitCount, param.Higher, "Blocks resubmitted with fresh lifts, since a root had left the window (M29).")

	creditBudget      = metrics.Budget("credit", param.UnitCount, "Messages in flight on one channel, against its grant.")
	creditBytesBudget = metrics.Budget("credit_bytes", param.UnitBytes, "Bytes in flight on one channel, against its grant.")
	windowBudget      = metrics.Budget("window", param.UnitCount, "How far back in its source's window of roots a candidate reaches.")
)
