package txsub

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
)

// Logic is a strategy of the inbound side.
type Logic string

// The strategies, which share one wire protocol.
const (
	V1 Logic = "v1"
	V2 Logic = "v2"
)

// Config is the policy of T1 under upstream's names. The ranges and
// [Config.Validate] make up T2.
type Config struct {
	Logic Logic `param:"logic" default:"v2" choices:"v1,v2" doc:"The inbound strategy: v2 shares downloads among peers, and the legacy v1 does not (T52)."`

	IDLimit      int         `param:"max_num_tx_ids_to_request" default:"6" range:"1..65535" doc:"Ids asked of one peer and not yet answered (T31)."`
	Window       int         `param:"max_unacknowledged_tx_ids" default:"10" range:"1..65535" doc:"Unacknowledged plus awaited ids. The outbound side enforces it too (T13, T31)."`
	ByteLimit    param.Bytes `param:"txs_size_inflight_per_peer" default:"393240B" range:"1B..unlimited" doc:"Soft cap on the body bytes awaited from one peer (T27)."`
	BatchLimit   int         `param:"max_outstanding_tx_batches_per_peer" default:"4" range:"1..65535" doc:"Unanswered body requests to one peer (T26)."`
	Multiplicity int         `param:"tx_inflight_multiplicity" default:"2" range:"1..1000000" doc:"Initial cap on the peers attempting one transaction (T28)."`
	BlockingOnly bool        `param:"disable_pipelined_tx_id_requests" default:"false" doc:"Send only blocking id requests (T31)."`

	Retention    time.Duration `param:"buffered_txs_min_lifetime" default:"2s" range:"0s..24h" doc:"How long a resolved id is remembered, at least (T19)."`
	Lease        time.Duration `param:"inter_tx_space" default:"250ms" range:"0s..24h" doc:"The lease: how long a claim on a transaction is exclusive (T29)."`
	Stuck        time.Duration `param:"inflight_timeout" default:"600ms" range:"0s..24h" doc:"Age of the latest claim at which the cap may rise (T30)."`
	InitialDelay time.Duration `param:"initial_delay" default:"60s" range:"0s..24h" doc:"How long the inbound side waits on a new connection (T21)."`

	Decay    float64       `param:"score_rate" default:"0.001" range:"0..1000000" doc:"Score lost per second (T40)."`
	ScoreMax float64       `param:"score_max" default:"900" range:"0..1000000" doc:"Ceiling of a peer's score; lower scores are better (T42)."`
	Credit   float64       `param:"score_accept_decrement" default:"3" range:"0..1000000" doc:"Score removed per accepted transaction (T42)."`
	MaxDelay time.Duration `param:"max_peer_claim_delay" default:"250ms" range:"0s..24h" doc:"Claim delay at the highest score (T41)."`

	mempool.Config
}

// Params declares the constants of [Config].
var Params = param.Declare[Config]()

// The constants that are outside upstream's policy (T1).
const (
	claimDelayFloor = 10 * time.Millisecond
	sizeTolerance   = 32
	emissionPeriod  = 7 * time.Second
)

// Validate refuses constants that contradict each other (T2).
func (c Config) Validate() error {
	if c.Stuck < c.Lease {
		return param.Conflict("inflight_timeout must be at least inter_tx_space, or a claim is stuck while still exclusive", "inflight_timeout", "inter_tx_space")
	}
	return nil
}

func (c *Config) sweepPeriod() time.Duration {
	return min(max(c.Retention/4, 100*time.Millisecond), time.Second)
}
