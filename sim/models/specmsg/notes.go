package specmsg

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	"github.com/hearsay-sim/hearsay/sim"
)

// leaf is the model's own record of what a sender appended, against which every
// receiver is checked. No protocol code sees it.
type leaf struct {
	item sim.ItemID // or sim.NoItem, for a signal or a register
	at   time.Duration
	// payload is kept only if the leaf is no item.
	payload []byte
}

// header announces a chain's root. Its logs, one for each stream that the chain
// writes, are only ever appended to, so these slices of them never change.
type header struct {
	source *parachain
	root   specmsg.Hash
	logs   [][]leaf
}

// From a collator to its chain's executor.
type (
	// transaction asks for an item to be sent.
	transaction sim.ItemID
	// proposal is what the author of a slot offers, with its log of each run's stream.
	proposal struct {
		collator.Proposal
		slot int64
		logs [][]leaf
	}
	// decree begins or ends one of the protocol's events.
	decree struct {
		closes, active bool
	}
)

// From an executor to its chain's collators.
type (
	// slotBegins has a collator author. It also sets itself one as an alarm.
	slotBegins int64
	// sealed is a block, with the header of the chain's newest root if it has any.
	sealed struct {
		*chain.Block
		header *header
		author sim.NodeID
	}
	// staleBlocks are all those that need fresh lifts.
	staleBlocks []*chain.Block
	// sendFailed tells an item's origin why it was not sent.
	sendFailed struct {
		item sim.ItemID
		why  error
	}
)

// Between an executor and the relay chain, which also tells the collators of
// headers and finality.
type (
	// submission is a candidate, or one that comes again with fresh lifts.
	submission struct {
		chain    *parachain
		block    *sealed
		requires []chain.Requirement
	}
	// verdict says that a block was included, or that it is stale.
	verdict struct {
		block *chain.Block
		at    time.Duration
		// reach is how far back in a window its oldest root lay, 1 being the newest.
		reach int
		stale bool
	}
	// finalised is the number of a chain's last irreversible block.
	finalised uint64
)

// tick is an agent's alarm to itself.
type tick struct{}

// announce posts a header to the collators that read its chain at a tier.
func announce(env sim.Env, h *header, at tier, delay time.Duration) {
	for _, f := range h.source.audience {
		if f.tier == at {
			f.reader.tell(env, delay, h)
		}
	}
}

// tell posts a note to each of the chain's collators.
func (c *parachain) tell(env sim.Env, delay time.Duration, n sim.Note) {
	for _, to := range c.collators {
		env.Post(to, delay, n)
	}
}
