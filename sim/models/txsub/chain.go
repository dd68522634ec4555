package txsub

import (
	"errors"
	"fmt"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// chainConfig holds the constants of the one chain that all nodes follow.
type chainConfig struct {
	Interval  time.Duration `param:"block_interval" default:"20s" range:"1ms..never" doc:"Mean time between blocks, or never for no blocks (T59)."`
	Arrivals  string        `param:"block_arrivals" default:"poisson" choices:"poisson,even" doc:"Whether blocks come at random, as on mainnet, or evenly spaced."`
	Size      param.Bytes   `param:"block_size" default:"90112B" range:"64B..1GiB" doc:"Room for transactions in a block (T59)."`
	Diffusion time.Duration `param:"block_diffusion" default:"1s" range:"1ms..1h" doc:"Time by which every node has a new block. Each gets it at a random moment of the second half."`
}

var chainParams = param.Declare[chainConfig]()

func (c chainConfig) exists() bool { return c.Interval != param.Unlimited }

// Validate refuses blocks that would fork more often than not.
func (c chainConfig) Validate() error {
	if c.Interval < c.Diffusion {
		return param.Conflict("block_interval must be at least block_diffusion, because the chain does not fork", "block_interval", "block_diffusion")
	}
	return nil
}

// hop is the delay of a post between the chain and a producer.
func (c chainConfig) hop() time.Duration { return c.Diffusion / 4 }

// checkChain refuses to give the chain's constants to some nodes or for some time.
func checkChain(s *scenarios.Scenario) error {
	var errs []error
	for _, c := range chainParams.Constants() {
		const why = "all nodes follow one chain for the whole run; set %s under the top-level params"
		for _, g := range s.Groups {
			if g.Params[c.Name] != s.Params[c.Name] {
				errs = append(errs, s.Errorf("nodes."+g.Name+".params."+c.Name, why, c.Name))
			}
		}
		for i, e := range s.Events {
			if _, set := e.Params[c.Name]; set {
				errs = append(errs, s.Errorf(fmt.Sprintf("events.%d", i), why, c.Name))
			}
		}
	}
	return errors.Join(errs...)
}

// block is a link of the chain. Empty blocks change nothing, and are left out.
type block struct {
	previous *block
	height   int
	txs      []*wire.Tx
}

// The notes that make a block: the chain reminds itself of a slot, gives a
// producer its turn, gets back what it forged, and posts the *block to all.
type (
	slot struct{}
	// turn carries the tip, so that a producer never builds on an older block.
	turn   struct{ tip *block }
	forged struct {
		block *block // nil if it is empty
		at    time.Duration
		bytes param.Bytes
		full  bool
		down  bool // the producer made no block
	}
)

// chain is the actor that schedules blocks and spreads them. It stands for
// consensus and block diffusion, which run outside the simulated links.
type chain struct {
	sim.BaseAgent
	chainConfig
	world     *sim.World
	id        sim.NodeID
	producers []sim.NodeID

	env    sim.Env
	txs    []*wire.Tx
	gaps   rng.Stream
	slots  uint64
	due    time.Duration // when the next block is to be made
	tip    *block
	ledger ledger
}

// newChain returns nil for a run without blocks.
func newChain(w *sim.World) *chain {
	c := &chain{chainConfig: param.Bind[chainConfig](w.Scenario.Params), world: w, producers: producers(w), gaps: w.Random("block time")}
	if !c.exists() {
		return nil
	}
	w.AllowPosts(c.hop())
	c.id = w.AddActor(w.GroupIndex(c.producers[0]))
	return c
}

// producers are the nodes with that role, failing that the honest ones, and
// failing that all.
func producers(w *sim.World) (nodes []sim.NodeID) {
	for _, qualifies := range []func(*scenarios.Group) bool{
		func(g *scenarios.Group) bool { return g.Role == roleProducer },
		(*scenarios.Group).IsHonest,
		func(*scenarios.Group) bool { return true },
	} {
		for i := range w.Scenario.Groups {
			if g := &w.Scenario.Groups[i]; qualifies(g) {
				nodes = append(nodes, w.Members(g)...)
			}
		}
		if len(nodes) > 0 {
			break
		}
	}
	return nodes
}

func (c *chain) begin(env sim.Env, txs []*wire.Tx) sim.Agent {
	c.env, c.txs = env, txs
	c.awaitSlot()
	return c
}

// Start and Publish implement [sim.Agent]. An actor has no node to start or to publish at.
func (*chain) Start(sim.Boot) protocol.Node { return nil }
func (*chain) Publish(sim.ItemID)           {}

// awaitSlot schedules the next turn. Slots keep to their own times, so one that
// must wait for the previous block does not lower the rate.
func (c *chain) awaitSlot() {
	gap := c.Interval
	if c.Arrivals != "even" {
		gap = c.gaps.Exponential(c.Interval)
	}
	if gap <= c.world.Scenario.End()-c.due {
		c.due += gap
		c.env.Post(c.id, max(0, c.due-c.hop()-c.env.Now()), slot{})
	}
}

func (c *chain) Posted(_ sim.NodeID, note sim.Note) {
	switch note := note.(type) {
	case slot:
		c.slots++
		producer := c.world.PickUp(c.producers, c.env.Now()+c.hop(), c.world.Random("block producer", c.slots))
		c.env.Post(producer, c.hop(), turn{c.tip})
	case forged:
		if !note.down {
			c.record(note)
		}
		c.awaitSlot()
	}
}

func (c *chain) record(f forged) {
	c.env.Count(blocks, 1)
	c.env.Observe(blockFill, share(f.bytes, c.Size))
	if f.full {
		f.bytes = c.Size
	}
	c.env.Level(blockSpace, 0, int64(f.bytes), int64(c.Size))
	if f.block == nil {
		return
	}
	for _, tx := range f.block.txs {
		item := factsOf(tx).serial
		if err := c.ledger.Apply(tx); err != nil {
			c.env.Violated(fmt.Errorf("block %d holds item %d: %w", f.block.height, item, err))
			return
		}
		c.env.Count(included, 1)
		c.env.Observe(inclusion, int64(f.at-c.world.Items[item].At))
	}
	c.tip = f.block
	c.ledger.adopt(c.tip)
	delays := c.world.Random("block diffusion", c.slots)
	for node := range sim.NodeID(len(c.world.Nodes)) {
		c.env.Post(node, delays.Between(c.hop(), 3*c.hop()), c.tip)
	}
}

// settled says whether the chain has included an item or ruled it out.
func (c *chain) settled(item sim.ItemID) bool {
	return c.ledger.made.Test(uint(item)) || c.ledger.excludes(c.txs, item)
}

func (c *chain) Finish() {
	for i, item := range c.world.Items {
		if !item.Invalid && !c.settled(sim.ItemID(i)) {
			c.env.Count(notIncluded, 1)
		}
	}
}

// forge fills a block from the front of a mempool, up to the first transaction
// that does not fit.
func (c chainConfig) forge(pool *mempool.Mempool, b *block, now time.Duration) forged {
	f := forged{at: now}
	for _, e := range pool.After(0) {
		size := weight(param.Bytes(e.Tx.Len()))
		if f.full = f.bytes+size > c.Size; f.full {
			break
		}
		f.block, f.bytes, b.txs = b, f.bytes+size, append(b.txs, e.Tx)
	}
	return f
}
