package txsub

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub"
	"github.com/hearsay-sim/hearsay/scenarios"
)

var metrics = txsub.Metrics.Extend()

var (
	blocks      = metrics.Counter("txsub.blocks", param.UnitCount, param.Neither, "Blocks made, empty ones included.")
	included    = metrics.Counter("txsub.included", param.UnitCount, param.Lower, "Transactions included in a block.")
	notIncluded = metrics.Counter("txsub.not_included", param.UnitCount, param.Higher, "Valid transactions in no block by the end, apart from those that lost to a rival.")
	inclusion   = metrics.Distribution("txsub.inclusion", param.UnitDuration, param.Higher, "Time from publication to a block, of the transactions included.")
	blockFill   = metrics.Distribution("txsub.block_fill", param.UnitRatio, param.Neither, "Share of a block that transactions take.")
	blockSpace  = metrics.Budget("block_space", param.UnitBytes, "Bytes of the latest block, which is full if it left a transaction behind (T59).")

	busiestSender = metrics.Distribution("txsub.busiest_sender", param.UnitRatio, param.Higher, "Share of a node's downloaded bodies that came from its busiest peer.")
	highestScore  = metrics.Gauge("txsub.highest_score", param.UnitNumber, param.Higher, "Highest score that a node gave a peer (T42).")
)

// verdicts are the distributions for scored peers of one behaviour.
type verdicts struct{ score, claimDelay protocol.Distribution }

var verdictsOn = func() map[string]verdicts {
	all := map[string]verdicts{}
	declare := func(behaviour string, worse param.Worse) {
		of := " of peers whose behaviour is " + behaviour + ", at each update"
		all[behaviour] = verdicts{
			metrics.Distribution("txsub.score."+behaviour, param.UnitNumber, worse, "Score"+of+" (T42)."),
			metrics.Distribution("txsub.claim_delay."+behaviour, param.UnitDuration, worse, "Claim delay"+of+" (T41)."),
		}
	}
	declare(scenarios.Honest, param.Higher)
	for _, b := range behaviours {
		declare(b.Name, param.Neither)
	}
	return all
}()

// share is part over whole, as a sample of [param.UnitRatio].
func share[T ~int64](part, whole T) int64 {
	return int64(float64(part) / float64(whole) * float64(param.Whole))
}
