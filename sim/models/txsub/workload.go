package txsub

import (
	"errors"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// sourceKeys are the protocol's keys in a workload source.
type sourceKeys struct {
	Chain       int         `param:"chain" default:"1" range:"1..1000" doc:"Length of the chains that the transactions form, each spending the one before and all starting at one node."`
	Invalid     param.Ratio `param:"invalid" default:"0%" range:"0%..100%" doc:"Share that are invalid. Their first node offers them all the same."`
	Conflicting param.Ratio `param:"conflicting" default:"0%" range:"0%..100%" doc:"Share that spend the same coin as the source's previous transaction outside their chain. Their first node offers them all the same."`
	Order       string      `param:"order" default:"same" choices:"same,rotated" doc:"Order of a preload: rotated starts each node one transaction later than the node before."`
}

var sourceParams = param.Declare[sourceKeys]()

const orderRotated = "rotated"

const cardanoSizes = "cardano"

// cardanoQuantiles are mainnet's sizes (T59), each with the percentage of
// transactions that are no larger.
var cardanoQuantiles = [...]struct{ percent, size uint64 }{
	{0, 54}, {10, 268}, {25, 402}, {50, 879}, {75, 1400}, {90, 4500}, {95, 9600}, {100, 16_384},
}

// drawCardanoSize is T60, in fixed point.
func drawCardanoSize(random *rng.Stream) param.Bytes {
	percent, i := random.Below(100), 1
	for percent >= cardanoQuantiles[i].percent {
		i++
	}
	low, high := cardanoQuantiles[i-1].size+1, cardanoQuantiles[i].size
	u := random.Uint64() >> 32
	return param.Bytes(low + (u*u>>32)*(high-low)>>32)
}

func sizeRange(s scenarios.Size) scenarios.Range[param.Bytes] {
	if s.Name == "" {
		return s.Range
	}
	first, last := cardanoQuantiles[0], cardanoQuantiles[len(cardanoQuantiles)-1]
	return scenarios.Range[param.Bytes]{Low: param.Bytes(first.size + 1), High: param.Bytes(last.size)}
}

// lengthMax is the longest transaction that fits in a reply (T9).
const lengthMax = wire.ReplySizeMax - 13

// checkSources refuses transactions that could never travel or never be included.
func checkSources(s *scenarios.Scenario) error {
	var mempoolMax param.Bytes
	for _, g := range s.Groups {
		mempoolMax = max(mempoolMax, param.Bind[txsub.Config](g.Params).Capacity)
	}
	chain := param.Bind[chainConfig](s.Params)
	var errs []error
	for _, source := range s.Sources {
		refuse := func(key, format string, args ...any) {
			errs = append(errs, s.Errorf("workload."+source.Name+"."+key, format, args...))
		}
		switch size := sizeRange(source.Size); {
		case size.Low < lengthMin || size.High > lengthMax:
			refuse("size", "a transaction takes from %dB to %dB", lengthMin, lengthMax)
		case weight(size.High) > mempoolMax:
			refuse("size", "a transaction of %dB fits in no mempool; raise params.mempool_capacity to %dB or more", size.High, weight(size.High))
		case weight(size.High) > chain.Size && chain.exists():
			refuse("size", "a transaction of %dB fits in no block; raise params.block_size to %dB or more, or set params.block_interval to never", size.High, weight(size.High))
		}
		switch keys := param.Bind[sourceKeys](source.Keys); {
		case keys.Order == orderRotated && source.Kind != scenarios.Preload:
			refuse("order", "only a preload has an order to rotate; add preload: true, or use spread to shuffle arrivals")
		case keys.Order == orderRotated && keys.Chain > 1:
			refuse("order", "a rotated chain would put children before their parents; remove order or chain")
		}
	}
	return errors.Join(errs...)
}

// minter makes the transactions of one source.
type minter struct {
	sourceKeys
	random   rng.Stream
	drawSize bool
	previous uint32 // the source's latest item
	rival    uint32 // the coin of the last item before the current chain
}

// drawTransactions gives every item its size, its place in a chain and its bytes.
func drawTransactions(w *sim.World) []*wire.Tx {
	minters := make([]minter, len(w.Scenario.Sources))
	for i, s := range w.Scenario.Sources {
		minters[i] = minter{param.Bind[sourceKeys](s.Keys), w.Random("transaction " + s.Name), s.Size.Name != "", none, none}
	}
	txs := make([]*wire.Tx, len(w.Items))
	for i := range w.Items {
		txs[i] = minters[w.Items[i].Source].mint(w, txs, sim.ItemID(i))
	}
	return txs
}

func (m *minter) mint(w *sim.World, earlier []*wire.Tx, id sim.ItemID) *wire.Tx {
	item := &w.Items[id]
	random := m.random.Fork(uint64(item.Serial))
	f := facts{serial: uint32(id), parent: none, coin: uint32(id), forged: random.Chance(int64(m.Invalid))}
	item.Invalid = f.forged
	if item.Serial%m.Chain != 0 {
		parent := &w.Items[m.previous]
		f.parent, item.Holders, item.Invalid = m.previous, parent.Holders, f.forged || parent.Invalid
	} else if m.previous != none {
		m.rival = factsOf(earlier[m.previous]).coin
	}
	if random.Chance(int64(m.Conflicting)) && m.rival != none {
		f.coin = m.rival
	}
	if m.drawSize {
		item.Size = drawCardanoSize(&random)
	}
	m.previous = f.serial
	return f.transaction(uint32(random.Uint64()), int(item.Size), func(hash func() protocol.Hash) *protocol.ID { return w.Identify(id, hash) })
}

// preloads returns a node's preloads in the order in which it announces them.
func preloads(w *sim.World, node sim.NodeID) []sim.ItemID {
	var ordered []sim.ItemID
	for rest := w.Preloads(node); len(rest) > 0; {
		first := &w.Items[rest[0]]
		source := &w.Scenario.Sources[first.Source]
		turn := 0
		if param.Bind[sourceKeys](source.Keys).Order == orderRotated {
			turn, _ = slices.BinarySearch(first.Holders, node)
			turn %= source.Count
		}
		ordered = append(append(ordered, rest[turn:source.Count]...), rest[:turn]...)
		rest = rest[source.Count:]
	}
	return ordered
}

// item returns the item that tx is, unless it is junk.
func (p *plan) item(tx *wire.Tx) (sim.ItemID, bool) {
	serial := factsOf(tx).serial
	return sim.ItemID(serial), int64(serial) < int64(len(p.txs))
}

// preloadedAt says whether node starts with tx.
func (p *plan) preloadedAt(tx *wire.Tx, node sim.NodeID) bool {
	id, ok := p.item(tx)
	if !ok {
		return false
	}
	item := &p.world.Items[id]
	_, holds := slices.BinarySearch(item.Holders, node)
	return holds && p.world.Scenario.Sources[item.Source].Kind == scenarios.Preload
}
