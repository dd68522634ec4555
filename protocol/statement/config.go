package statement

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// Params declares the fields of [Config].
var Params = param.Declare[Config]()

// Config holds the protocol's constants. The defaults are upstream's. Nodes may
// share one, and never change it.
type Config struct {
	ProtocolVersion     int           `param:"protocol_version" default:"2" range:"1..2" doc:"Highest version spoken; filters need 2 (G9)."`
	PropagateTimeout    time.Duration `param:"propagate_timeout" default:"1s" range:"1ms..1h" doc:"Time between propagation ticks (G28)."`
	MaxNotificationSize param.Bytes   `param:"max_statement_notification_size" default:"1MiB" range:"256B..64MiB" doc:"Largest payload of a notification (G11)."`
	MaxOutboxLen        int           `param:"max_propagation_outbox_len" default:"65536" range:"1..unlimited" doc:"Statements queued for one peer; the oldest give way (G29)."`

	MaxInFlightBytes  param.Bytes   `param:"max_send_in_flight_bytes" default:"16MiB" range:"1B..unlimited" doc:"Bytes that a node may have waiting for its send queues (G35)."`
	SyncReservedBytes param.Bytes   `param:"initial_sync_reserved_bytes" default:"4MiB" doc:"Part of those bytes kept for initial sync (G35)."`
	SendTimeout       time.Duration `param:"send_timeout" default:"10s" range:"1ms..24h" doc:"How long a chunk waits for room in the send queue (G34)."`
	SendQueueLen      int           `param:"send_queue_len" default:"8" range:"1..1000000" doc:"Notifications in one peer's send queue (G34)."`
	WriteBufferSize   param.Bytes   `param:"write_buffer_size" default:"64KiB" range:"1B..unlimited" doc:"Unwritten bytes at which a stream takes no more notifications (G38)."`
	DeliverTimedOut   bool          `param:"deliver_timed_out" default:"false" doc:"A chunk whose send timed out arrives regardless (G34)."`

	SyncBurstInterval time.Duration `param:"initial_sync_burst_interval" default:"10ms" range:"10us..1h" doc:"Time between a node's initial sync bursts (G40)."`
	SyncScanLimit     int           `param:"initial_sync_scan_limit" default:"4096" range:"1..unlimited" doc:"Journal entries that one burst examines (G41)."`
	SyncPacing        bool          `param:"initial_sync_pacing" default:"false" doc:"Pace initial sync by a mirror of the peer's rate limiter, as later upstream versions do."`
	SyncPacingMargin  param.Ratio   `param:"initial_sync_pacing_margin" default:"5%" range:"0%..50%" doc:"Share of the mirrored bucket that paced sync leaves unspent, for chunks that bunch in transit."`

	MaxPending        int           `param:"max_pending_statements" default:"2097152" range:"0..unlimited" doc:"Validations outstanding, beyond which statements are dropped (G25)."`
	ValidationTime    time.Duration `param:"validation_time" default:"50us" range:"0s..1m" doc:"Time that one worker takes over one statement (G26)."`
	ValidationWorkers int           `param:"validation_workers" default:"1" range:"0..1024" doc:"Concurrent validations; 0 means 1 (G26)."`

	StatementsPerSecond int `param:"statements_per_second" default:"50000" range:"0..1000000000" doc:"Statements accepted from one peer each second; 0 means the default (G23)."`
	BurstCoefficient    int `param:"statements_burst_coefficient" default:"5" range:"1..3600" doc:"The rate limiter's capacity, as a multiple of that rate (G23)."`

	AffinityInterval  time.Duration `param:"affinity_interval" default:"1s" range:"1ms..1h" doc:"Time between activations of waiting filters (G49)."`
	FalsePositiveRate param.Ratio   `param:"false_positive_rate" default:"1%" range:"0.0001%..99%" doc:"False-positive rate for which a subscriber sizes its filter (G50)."`
	FilterDebounce    time.Duration `param:"filter_debounce" default:"1s" range:"0s..1h" doc:"Least time between a subscriber's changes of filter (G51)."`
	FilterLimiter     bool          `param:"filter_limiter" default:"false" doc:"Give filters a rate limiter of their own, as later upstream versions do."`
	FiltersPerSecond  int           `param:"filters_per_second" default:"100" range:"1..1000000000" doc:"Rate of that limiter."`
	FilterBurst       int           `param:"filter_burst" default:"500" range:"1..1000000000" doc:"Capacity of that limiter."`

	RecoveryDelay time.Duration `param:"sync_recovery_readd_delay" default:"60s" range:"0s..24h" doc:"Pause in the reconnect that follows major sync (G54)."`

	Reputation
	store.Config
}

// Reputation holds the constants of the peer store, with costs as positive amounts.
type Reputation struct {
	CostAny        int64         `param:"cost_any_statement" default:"16" range:"0..2147483648" doc:"Reputation lost for a statement that awaits validation, and refunded if it was known (G25, G27)."`
	RewardGood     int64         `param:"reward_good_statement" default:"256" range:"0..2147483648" doc:"Reputation gained for a new statement (G27)."`
	CostDuplicate  int64         `param:"cost_duplicate_statement" default:"128" range:"0..2147483648" doc:"Reputation lost for repeating a statement that awaits validation (G25)."`
	CostInvalid    int64         `param:"cost_invalid_statement" default:"4096" range:"0..2147483648" doc:"Reputation lost for an invalid statement (G27)."`
	CostBadMessage int64         `param:"cost_bad_message" default:"4096" range:"0..2147483648" doc:"Reputation lost for an undecodable notification or a refused filter (G22, G48)."`
	CostFlooding   int64         `param:"cost_flooding" default:"2147483648" range:"0..4294967296" doc:"Reputation lost for exceeding the rate limit (G24)."`
	CostDisconnect int64         `param:"cost_disconnect" default:"256" range:"0..2147483648" doc:"Reputation lost when a stream closes (G65)."`
	BanThreshold   int64         `param:"ban_threshold" default:"1524713356" range:"1..2147483648" doc:"A peer is banned while its reputation is further below zero than this (G64)."`
	DecayDivisor   int           `param:"inverse_decrement" default:"200" range:"1..1000000" doc:"Each second, reputation loses one part in this many (G63)."`
	Backoff        time.Duration `param:"disconnect_backoff" default:"5s" range:"0s..1h" doc:"Time from a close until its cost is charged (G65)."`
}

// Validate refuses constants that contradict each other.
func (c Config) Validate() error {
	if c.SyncReservedBytes >= c.MaxInFlightBytes {
		return param.Conflict(
			"initial_sync_reserved_bytes must be less than max_send_in_flight_bytes, or nothing propagates during a sync",
			"initial_sync_reserved_bytes", "max_send_in_flight_bytes")
	}
	return nil
}

// Hello is what a node with these constants says in its handshakes.
func (c *Config) Hello(role wire.Role) protocol.Hello {
	return protocol.Hello{Version: uint16(c.ProtocolVersion), Role: uint8(role)}
}
