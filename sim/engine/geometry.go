package engine

import "math/bits"

const (
	kindBits = 8
	// widthBitsMax caps a window at 134 ms, so that a sort key fits in a word.
	widthBitsMax = 27
	// laneBitsMax lets one word stand for a set of lanes.
	laneBitsMax = 6
	// laneNodes is about how many nodes keep a lane's events within the cache.
	laneNodes      = 2048
	lanesPerWorker = 8
)

// geometry cuts time into windows and nodes into lanes, all in powers of two.
// Nodes are dealt out in blocks, so that a small busy group spreads over lanes.
type geometry struct {
	widthBits, laneBits, blockBits uint
}

func newGeometry(c Config) geometry {
	nodeBits := bits.Len(uint(c.Nodes - 1))
	lanes := max(c.Nodes/laneNodes, 1)
	if c.Workers > 1 {
		lanes = max(lanes, lanesPerWorker*c.Workers)
	}
	laneBits := min(bits.Len(uint(lanes-1)), laneBitsMax, nodeBits)
	return geometry{
		widthBits: uint(min(bits.Len64(uint64(c.Lookahead))-1, widthBitsMax)),
		laneBits:  uint(laneBits),
		blockBits: uint(min(max(nodeBits-laneBits-2, 0), 5)),
	}
}

func (g *geometry) laneOf(node NodeID) uint {
	return uint(node) >> (g.blockBits & 63) & (1<<(g.laneBits&63) - 1)
}

// keyLen is how many bits the sort keys of a run with so many nodes take.
func (g *geometry) keyLen(nodes int) int {
	return bits.Len(uint(nodes-1)) - int(g.laneBits) + int(g.widthBits) + kindBits
}

// appendEntries keys events of one lane and window by node, time and kind.
func (g *geometry) appendEntries(entries []entry, events []Event) []entry {
	laneBits, timeBits := g.laneBits&63, (g.widthBits+kindBits)&63
	inBlock, inWindow := uint64(1)<<g.blockBits-1, uint64(1)<<g.widthBits-1
	for i := range events {
		ev := &events[i]
		inLane := uint64(ev.Node)>>laneBits&^inBlock | uint64(ev.Node)&inBlock
		entries = append(entries, entry{inLane<<timeBits | (uint64(ev.At)&inWindow)<<kindBits | uint64(ev.Kind), ev})
	}
	return entries
}

// keyAt returns the key, less its kind, of an event at t for the node of another key.
func (g *geometry) keyAt(key uint64, t Time) uint64 {
	inWindow := uint64(1)<<(g.widthBits&63) - 1
	return key>>kindBits&^inWindow | uint64(t)&inWindow
}
