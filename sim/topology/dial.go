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

// dial makes the links of every group's dial: those to all of a group first, so
// that the drawn ones avoid them.
func (b *builder) dial() {
	groups := b.scenario.Groups
	for i := range groups {
		for _, d := range groups[i].Dial {
			if b.takesAll(i, d) {
				b.connectAll(b.group(i), b.group(d.Group), false)
			}
		}
	}
	b.firstDrawn = len(b.Links)
	for i := range groups {
		for _, d := range groups[i].Dial {
			if !b.takesAll(i, d) {
				b.dialGroup(i, d)
			}
		}
	}
}

// takesAll says whether a dial leaves nothing to draw.
func (b *builder) takesAll(group int, d scenarios.Dial) bool {
	others := b.scenario.Groups[d.Group].Count
	if d.Group == group {
		others--
	}
	return d.Peers == scenarios.All || d.Peers >= others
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
	if shared > 0 {
		groups := b.scenario.Groups
		b.warnf("nodes.%s.dial.%s: there are too few nodes for %d new connections each, so every possible one is made and %d are dialled from both ends",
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
	// handedOver holds the link that each node of a chain gives up.
	handedOver := map[want]int{start: -1}
	for queue := []want{start}; len(queue) > 0 && !b.stuck[start]; queue = queue[1:] {
		taker := queue[0]
		for peer, link := range b.Neighbours(taker.node) {
			giver, l := want{peer, b.Nodes[taker.node].Group}, b.Links[link]
			if _, met := handedOver[giver]; met || b.stuck[giver] || link < b.firstDrawn || l.Both || l.Dialler != peer || b.Nodes[peer].Group != taker.group {
				continue
			}
			handedOver[giver] = link
			if among := b.group(int(giver.group)); b.focusOn(peer, among) > 0 {
				b.connect(Link{Dialler: peer, Listener: b.drawStranger(peer, among, stream)})
				b.reverseChain(giver, handedOver)
				return true
			}
			queue = append(queue, giver)
		}
	}
	if b.stuck == nil {
		b.stuck = map[want]bool{}
	}
	for w := range handedOver {
		b.stuck[w] = true
	}
	return false
}

func (b *builder) reverseChain(giver want, handedOver map[want]int) {
	for link := handedOver[giver]; link >= 0; link = handedOver[giver] {
		l := &b.Links[link]
		l.Dialler, l.Listener = l.Listener, l.Dialler
		giver = want{l.Dialler, b.Nodes[l.Listener].Group}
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
