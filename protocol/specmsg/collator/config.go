package collator

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// PeerOrder says where in its list of a source's peers a collator starts (M32).
type PeerOrder string

// The orders.
const (
	Fixed  PeerOrder = "fixed"
	Rotate PeerOrder = "rotate"
)

// Blame says which failed responses cost a peer its connection (M32).
type Blame string

// The policies: the node's, the reference's, and that of the design and the
// proof of concept.
const (
	BlameNothing   Blame = "nothing"
	BlameMalformed Blame = "malformed"
	BlameAny       Blame = "any_failure"
)

// EmptyPage says what follows a valid page that is empty despite a backlog (M32).
type EmptyPage string

// The policies. The first is the node's and the last the proof of concept's.
const (
	AcceptEmpty EmptyPage = "accept"
	AskNextPeer EmptyPage = "next_peer"
	DropEmpty   EmptyPage = "drop_peer"
)

// Retry says when a failed round is repeated (M30, M32).
type Retry string

// The policies: the node's, and the proof of concept's.
const (
	AtRelayBlock Retry = "relay_block"
	WithBackoff  Retry = "backoff"
)

// LossyRead says how Broadcast and Private streams are read (M39).
type LossyRead string

// The ways to read. A range that nobody holds falls back on the head.
const (
	ReadHead  LossyRead = "head"
	ReadRange LossyRead = "range"
)

// Config holds a collator's constants. Where upstream's versions disagree, the
// default is that of the node written for the reference.
type Config struct {
	RequestTimeout    time.Duration `param:"request_timeout" default:"10s" range:"1ms..1h" doc:"How long a request waits for its response (M24)."`
	MaxQueuedRequests int           `param:"max_queued_requests" default:"1024" range:"1..1e6" doc:"Inbound requests that may wait to be served; more are refused (M24)."`
	MaxResponseBytes  param.Bytes   `param:"max_response_bytes" default:"4MiB" range:"100KiB..4MiB" doc:"Payload bytes that a server puts in one response (M25)."`

	PageBytes           param.Bytes `param:"page_bytes" default:"1MiB" range:"100KiB..4MiB" doc:"The max_bytes of a request for payloads; the proof of concept has 512KiB (M30, M31)."`
	PagesPerRound       int         `param:"pages_per_round" default:"1" range:"1..1e6" doc:"Pages taken from a stream in one round; the proof of concept has 4096 (M31)."`
	RepeatUnfinished    bool        `param:"repeat_unfinished" default:"false" doc:"Whether a round that leaves a backlog is repeated like a failed one (M31)."`
	MaxBufferedPayloads int         `param:"max_buffered_payloads" default:"4096" range:"1..1e9" doc:"Unconsumed payloads of a stream at which fetching it pauses (M30)."`
	MaxBufferedBytes    param.Bytes `param:"max_buffered_bytes" default:"8MiB" range:"1B..1024GiB" doc:"Unconsumed bytes of a stream at which fetching it pauses (M30)."`
	RefreshLifts        bool        `param:"refresh_lifts" default:"true" doc:"Whether each round fetches lifts for unfinalised consumption (M30, step 3)."`
	LossyRead           LossyRead   `param:"lossy_read" default:"head" choices:"head,range" doc:"How Broadcast and Private streams are read (M39)."`
	Push                bool        `param:"push" default:"false" doc:"Whether an author sends its block's channel payloads unasked (M33)."`

	PeerOrder      PeerOrder     `param:"peer_order" default:"fixed" choices:"fixed,rotate" doc:"Whether every round starts from the top of the peer list, or one peer further on (M32)."`
	DropPeerOn     Blame         `param:"drop_peer_on" default:"nothing" choices:"nothing,malformed,any_failure" doc:"Which failed responses get a peer dropped; malformed is all but RootMismatch (M32)."`
	EmptyPage      EmptyPage     `param:"empty_page" default:"accept" choices:"accept,next_peer,drop_peer" doc:"What follows a valid page that is empty despite a backlog (M32)."`
	BanTime        time.Duration `param:"ban_time" default:"5m" range:"0s..never" doc:"How long a dropped peer is refused; upstream gives no figure (M32)."`
	Retry          Retry         `param:"retry" default:"relay_block" choices:"relay_block,backoff" doc:"When a failed round is repeated (M30, M32)."`
	RetryBackoff   time.Duration `param:"retry_backoff" default:"2s" range:"1ms..1h" doc:"Under backoff, the first wait; each later one doubles (M32)."`
	MaxRetries     int           `param:"max_retries" default:"4" range:"0..16" doc:"Under backoff, the repeats under one root (M32)."`
	RelayBlockTime time.Duration `param:"relay_block_time" default:"6s" range:"10ms..1h" doc:"Time between relay blocks (M27)."`

	MaxBlockStreams   int           `param:"max_block_streams" default:"16" range:"1..1e6" doc:"Streams that one block consumes from (M29)."`
	MaxBlockRegisters int           `param:"max_block_registers" default:"8" range:"1..1e6" doc:"Registers that one block reads (M29)."`
	MaxBlockPayloads  int           `param:"max_block_payloads" default:"256" range:"1..1e9" doc:"Payloads that one block consumes (M29)."`
	MaxBlockBytes     param.Bytes   `param:"max_block_bytes" default:"256KiB" range:"100KiB..1024GiB" doc:"Payload bytes that one block consumes (M29)."`
	LiftWait          time.Duration `param:"lift_wait" default:"500ms" range:"0s..1m" doc:"How long an author waits for missing lifts before it omits their streams (M29)."`

	HashTime  time.Duration `param:"hash_time" default:"150ns" range:"0s..1s" doc:"Time that verification takes for each 128-byte block of BLAKE2b."`
	ServeTime time.Duration `param:"serve_time" default:"50us" range:"0s..1h" doc:"Time that a server takes over one request."`
}
