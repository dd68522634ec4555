package topology

import (
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// want is a node that needs a new peer in a group.
type want struct {
	node  ID
	group int32
}

// dial makes the links of every group's dial: first those that leave nothing to
// draw, so that the drawn ones avoid them.
func (b *builder) dial() {
	groups := b.scenario.Groups
	for i := range groups {
		for _, d := range groups[i].Dial {
			if b.takesAll(i, d) {
				b.connectAll(b.group(i), b.group(d.Group), false)
			} else if b.fillsGroup(i, d) {
				b.dialRound(i, d)
			}
		}
	}
	b.firstDrawn = len(b.Links)
	for i := range groups {
		for _, d := range groups[i].Dial {
			if !b.takesAll(i, d) && !b.fillsGroup(i, d) {
				b.dialGroup(i, d)
			}
		}
	}
}

// takesAll says whether each node dials the whole group.
func (b *builder) takesAll(group int, d scenarios.Dial) bool {
	others := b.scenario.Groups[d.Group].Count
	if d.Group == group {
		others--
	}
	return d.Peers == scenarios.All || d.Peers >= others
}

// fillsGroup says whether a dial within a group takes every pair of its nodes.
func (b *builder) fillsGroup(group int, d scenarios.Dial) bool {
	return d.Group == group && 2*d.Peers >= b.scenario.Groups[group].Count-1
}

// dialRound makes each node of a group dial the next ones round a ring.
func (b *builder) dialRound(group int, d scenarios.Dial) {
	nodes, before := b.group(group), len(b.Links)
	for i := range nodes.count {
		b.focusOn(nodes.first+i, nodes)
		for step := range ID(d.Peers) {
			b.joinFocused(nodes.first+i, nodes.first+(i+step+1)%nodes.count, false)
		}
	}
	b.warnOfSharing(group, d, int(nodes.count)*d.Peers-(len(b.Links)-before))
}

func (b *builder) dialGroup(group int, d scenarios.Dial) {
	diallers, listeners := b.group(group), b.group(d.Group)
	streams := rng.New(b.scenario.Seed, "dial", uint64(group), uint64(d.Group))
	shared := 0
	for n := diallers.first; diallers.has(n); n++ {
		stream := streams.Fork(uint64(n - diallers.first))
		fresh := min(d.Peers, b.focusOn(n, listeners))
		for range fresh {
			b.connectFocused(Link{Dialler: n, Listener: b.drawStranger(n, listeners, &stream)})
		}
		missing := d.Peers - fresh
		for missing > 0 && b.makeRoom(want{n, int32(d.Group)}, &stream) {
			missing--
		}
		b.dialBack(n, listeners, missing)
		shared += missing
	}
	b.warnOfSharing(group, d, shared)
}

func (b *builder) warnOfSharing(group int, d scenarios.Dial, shared int) {
	if shared > 0 {
		groups := b.scenario.Groups
		b.warnf("nodes.%s.dial.%s: there are too few nodes for %d new connections each, so %d dials go to peers that are connected already",
			groups[group].Name, groups[d.Group].Name, d.Peers, shared)
	}
}

// drawStranger draws a node that the one in focus is not linked to. There must be one.
func (b *builder) drawStranger(n ID, among span, stream *rng.Stream) ID {
	for {
		if peer := among.first + ID(stream.Below(uint64(among.count))); peer != n && !b.isNeighbour(peer) {
			return peer
		}
	}
}

// makeRoom finds a peer for a node that is linked to the whole group already. It
// takes over a link that a neighbour dialled, and the neighbour dials another; or
// that one does likewise, along the shortest such chain.
func (b *builder) makeRoom(start want, stream *rng.Stream) bool {
	if b.room == nil {
		b.room = make([]room, len(b.Nodes))
	}
	b.search++
	b.room[start.node].search, b.room[start.node].gives = b.search, -1
	chain := []want{start}
	for i := 0; i < len(chain) && !b.isStuck(start); i++ {
		group := b.Nodes[chain[i].node].Group
		for peer, link := range b.Neighbours(chain[i].node) {
			giver, l, r := want{peer, group}, b.Links[link], &b.room[peer]
			if r.search == b.search || b.isStuck(giver) || link < b.firstDrawn || l.Both || l.Dialler != peer || b.Nodes[peer].Group != chain[i].group {
				continue
			}
			if r.search, r.gives = b.search, link; b.dialAnother(giver, stream) {
				b.reverseChain(peer)
				return true
			}
			chain = append(chain, giver)
		}
	}
	for _, w := range chain {
		b.room[w.node].stuckIn = w.group + 1
	}
	return false
}

// room is what the searches of makeRoom know of a node.
type room struct {
	// search is the last that met the node, in which it would give up the link gives.
	search, gives int
	// fullIn is 1 more than a group to all of which the node is linked, and stuckIn
	// than one in which no chain finds it a peer.
	fullIn, stuckIn int32
}

func (b *builder) isStuck(w want) bool { return b.room[w.node].stuckIn == w.group+1 }

func (b *builder) dialAnother(w want, stream *rng.Stream) bool {
	among, r := b.group(int(w.group)), &b.room[w.node]
	if r.fullIn == w.group+1 || b.focusOn(w.node, among) == 0 {
		r.fullIn = w.group + 1
		return false
	}
	b.connect(Link{Dialler: w.node, Listener: b.drawStranger(w.node, among, stream)})
	return true
}

func (b *builder) reverseChain(giver ID) {
	for b.room[giver].gives >= 0 {
		l := &b.Links[b.room[giver].gives]
		l.Dialler, l.Listener = l.Listener, l.Dialler
		giver = l.Dialler
	}
}

// dialBack makes a node dial some of the peers that so far only dial it.
func (b *builder) dialBack(n ID, among span, peers int) {
	if peers == 0 {
		return
	}
	for peer, link := range b.Neighbours(n) {
		if l := &b.Links[link]; peers > 0 && among.has(peer) && l.Listener == n && !l.Both {
			l.Both = true
			peers--
		}
	}
}
