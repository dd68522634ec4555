package engine

import (
	"math/bits"
	"time"
)

const (
	// widthBitsMax caps a window at 134 ms, so that a rank fits in a word.
	widthBitsMax = 27
	// laneBitsMax lets one word stand for a set of lanes.
	laneBitsMax = 6
	// laneNodes is about how many nodes keep a lane's events within the cache.
	laneNodes      = 2048
	lanesPerWorker = 8
	// laneSpan is the least that the lookahead times the nodes must give each
	// lane. Where windows hold few events, more lanes only scatter them over memory.
	laneSpan = 50 * time.Millisecond
)

// geometry cuts time into windows and nodes into lanes, all in powers of two.
// Nodes are dealt out in blocks, so that a small busy group spreads over lanes.
type geometry struct {
	widthBits, blockBits uint
	laneCount            uint
}

func newGeometry(c Config) geometry {
	nodeBits := bits.Len(uint(c.Nodes - 1))
	lanes := max(c.Nodes/laneNodes, 1)
	if c.Workers > 1 {
		worthwhile := int(min(c.Lookahead, laneSpan) * Time(c.Nodes) / laneSpan)
		if c.Turns {
			worthwhile = c.Nodes
		}
		lanes = max(lanes, c.Workers, min(lanesPerWorker*c.Workers, worthwhile))
	}
	laneBits := min(bits.Len(uint(lanes-1)), laneBitsMax, nodeBits)
	return geometry{
		widthBits: uint(min(bits.Len64(uint64(c.Lookahead))-1, widthBitsMax)),
		blockBits: uint(min(max(nodeBits-laneBits-2, 0), 5)),
		laneCount: 1 << laneBits,
	}
}

func (g *geometry) windowOf(t Time) int64 { return int64(t) >> (g.widthBits & 63) }

func (g *geometry) laneOf(node NodeID) uint {
	return uint(node) >> (g.blockBits & 63) & (g.laneCount - 1)
}

// ranking spreads the events of one lane and window evenly over 32 bits, by node
// and then by time. Events of a node that are very close may share a rank.
type ranking struct {
	block, inBlock, inWindow   uint64 // masks
	perBlock, perNode, perTick uint64 // what each is multiplied by
}

func (g *geometry) ranking(nodes int) ranking {
	blockLen, lanes := uint64(1)<<g.blockBits, uint64(g.laneCount)
	nodesInLane := ((uint64(nodes)-1)/(blockLen*lanes) + 1) * blockLen
	perNode := (1<<32 - 1) / nodesInLane << 32
	return ranking{
		block: ^(blockLen*lanes - 1), inBlock: blockLen - 1, inWindow: 1<<g.widthBits - 1,
		perBlock: perNode / lanes, perNode: perNode, perTick: perNode >> g.widthBits,
	}
}

func (r *ranking) of(ev *Event) uint64 {
	node := uint64(ev.Node)
	return (node&r.block*r.perBlock + node&r.inBlock*r.perNode + uint64(ev.At)&r.inWindow*r.perTick) >> 32
}
