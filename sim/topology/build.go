package topology

import (
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// Build draws a scenario's nodes and connections. Imported and listed links come
// first, then shapes, then dialling. Its errors are the scenario's mistakes.
func Build(s *scenarios.Scenario) (*Graph, error) {
	nodes, links := s.Nodes(), s.MostLinks()
	g := &Graph{
		Nodes:    make([]Node, nodes),
		Links:    make([]Link, 0, links),
		scenario: s,
		firstEnd: make([]uint32, nodes),
		nextEnd:  make([]uint32, 0, 2*links),
		degree:   make([]uint32, nodes),
		pairs:    rng.New(s.Seed, "latency"),
	}
	g.placeNodes()
	b := &builder{Graph: g, marks: make([]mark, nodes)}
	b.importLinks()
	for _, l := range s.Links {
		b.listLink(l)
	}
	for i := range s.Groups {
		b.shape(i)
	}
	b.dial()
	return g, g.checkSources()
}

// builder adds links in bulk. To know a node's neighbours without a set for each
// node, it marks those of the one node that it has in focus.
type builder struct {
	*Graph
	marks []mark
	focus uint32
	// firstDrawn is the first link that random dialling made.
	firstDrawn int
	// room and search serve makeRoom, which only dense graphs need.
	room   []room
	search int
}

// mark says that a node is linked to the one in focus, if the two counts agree.
type mark struct{ focus, link uint32 }

// span is a run of nodes, such as a group.
type span struct{ first, count ID }

func (s span) has(n ID) bool { return n-s.first < s.count }

func (g *Graph) group(index int) span {
	group := &g.scenario.Groups[index]
	return span{ID(group.First), ID(group.Count)}
}

// focusOn marks a node's neighbours, and returns how many of some nodes it could
// still be linked to.
func (b *builder) focusOn(n ID, among span) (free int) {
	b.focus++
	free = int(among.count)
	if among.has(n) {
		free--
	}
	for peer, link := range b.Neighbours(n) {
		if b.marks[peer] = (mark{b.focus, uint32(link)}); among.has(peer) {
			free--
		}
	}
	return free
}

func (b *builder) isNeighbour(n ID) bool { return b.marks[n].focus == b.focus }

// connectFocused adds a link from the node in focus.
func (b *builder) connectFocused(l Link) {
	b.marks[l.Listener] = mark{b.focus, uint32(len(b.Links))}
	b.connect(l)
}

// connectAll makes each of some nodes dial each of some others. The new links are
// the graph's last.
func (b *builder) connectAll(diallers, listeners span, both bool) {
	if diallers.count == 1 && listeners.count == 1 { // spares marking a hub's neighbours again and again
		b.join(diallers.first, listeners.first, both)
		return
	}
	for n := diallers.first; diallers.has(n); n++ {
		b.focusOn(n, listeners)
		for peer := listeners.first; listeners.has(peer); peer++ {
			b.joinFocused(n, peer, both)
		}
	}
}

// joinFocused is join for the node in focus.
func (b *builder) joinFocused(n, peer ID, both bool) {
	if b.isNeighbour(peer) {
		l := &b.Links[b.marks[peer].link]
		l.Both = l.Both || both || l.Listener == n
	} else if peer != n {
		b.connectFocused(Link{Dialler: n, Listener: peer, Both: both})
	}
}

// join is Add for a link that both ends may dial.
func (b *builder) join(dialler, listener ID, both bool) {
	if b.Add(dialler, listener) {
		b.Links[len(b.Links)-1].Both = both
	} else if both {
		b.Add(listener, dialler)
	}
}

func (b *builder) importLinks() {
	for _, e := range b.scenario.Network.Imported {
		b.connect(Link{Dialler: e.From, Listener: e.To, Both: true})
		b.setOwn(len(b.Links)-1, Path{e.Out, e.Back, e.Loss})
	}
}

func (b *builder) listLink(l scenarios.Link) {
	first := len(b.Links)
	b.connectAll(b.end(l.From), b.end(l.To), !l.OneWay)
	for i := first; i < len(b.Links); i++ {
		latency := b.drawForPair(b.Links[i].Dialler, b.Links[i].Listener, l.Latency)
		b.setOwn(i, Path{latency, latency, l.Loss})
	}
}

// end returns the group or the one node that a target names.
func (g *Graph) end(t scenarios.Target) span {
	nodes := g.group(t.Group)
	if t.Node != scenarios.Any {
		return span{nodes.first + ID(t.Node), 1}
	}
	return nodes
}

func (b *builder) setOwn(link int, p Path) {
	if p != (Path{}) {
		b.own = append(b.own, p)
		b.Links[link].own = uint32(len(b.own))
	}
}

// checkSources refuses a source whose region the draw has left empty.
func (g *Graph) checkSources() error {
	for _, source := range g.scenario.Sources {
		if source.From.Region != scenarios.Any && len(g.candidates(source.From)) == 0 {
			return g.scenario.Errorf("workload."+source.Name+".from", "under this seed, %q has no nodes; raise the count or the region's share", source.From)
		}
	}
	return nil
}

// draw returns a time in a range, without advancing the stream.
func draw(stream rng.Stream, entity uint64, r scenarios.Range[time.Duration]) time.Duration {
	if r.Low == r.High {
		return r.Low
	}
	stream = stream.Fork(entity)
	return stream.Between(r.Low, r.High)
}
