package specmsg

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/topology"
)

// collatorSeat is the agent of one collator: the rest of its node. It follows the
// chains even while the collator is down, so a restart, wiped or not, loses the
// buffers and finds the chain synced.
type collatorSeat struct {
	sim.BaseAgent
	plan   *plan
	env    sim.Env
	chain  *parachain
	config collator.Config
	store  collator.Store
	node   *collator.Node // nil while it is down

	headers map[*parachain]*header
	// reached is, by cursor, the end of what this node has buffered.
	reached []uint64
	stale   staleBlocks
	// turn is the collator's place among the authors. It last proposed in slot, and
	// has an alarm set for armed unless that is earlier.
	turn, slot, armed int64

	// A traced run keeps every header learnt, by its root, and the chain's own newest.
	past map[specmsg.Hash]*header
	own  *header
}

// catchUp is a seat's note to itself, which comes after the streams that are
// open from the start.
type catchUp struct{}

func newSeat(p *plan, env sim.Env) *collatorSeat {
	c := p.chainOf[env.Self()]
	turn, _ := slices.BinarySearch(c.collators, env.Self())
	s := &collatorSeat{
		plan: p, env: env, chain: c, config: param.Bind[collator.Config](p.world.Group(env.Self()).Params),
		headers: map[*parachain]*header{}, reached: make([]uint64, len(c.reads)), turn: int64(turn), slot: -1, armed: -1,
	}
	for _, b := range p.genesis[c.index] {
		s.store.Finalise(b.Number)
		s.store.Import(b.Block)
		s.explainBlock(b)
	}
	for _, source := range c.sources {
		s.learn(p.lastGenesis(source).header)
	}
	return s
}

func (s *collatorSeat) Start(sim.Boot) protocol.Node {
	s.node = collator.New(s.env, s.config, &s.store, s.peerLists(), s)
	s.env.Post(s.env.Self(), 0, catchUp{})
	return s.node
}

// peerLists returns each source's collators in this node's static order (M32).
func (s *collatorSeat) peerLists() map[specmsg.ParaID][]protocol.Peer {
	w, self := s.plan.world, s.env.Self()
	peerOf := map[sim.NodeID]protocol.Peer{}
	for p := range protocol.Peer(w.Graph.Degree(topology.ID(self))) {
		peerOf[s.env.Remote(p)] = p
	}
	lists := map[specmsg.ParaID][]protocol.Peer{}
	for _, source := range s.chain.sources {
		servers, random := slices.Clone(source.collators), w.Random("peer list", uint64(self), uint64(source.index))
		random.Shuffle(servers)
		var first, rest []protocol.Peer
		for _, n := range servers {
			if s.chain.PeerList == "worst_first" && !w.Group(n).IsHonest() {
				first = append(first, peerOf[n])
			} else {
				rest = append(rest, peerOf[n])
			}
		}
		lists[source.id] = append(first, rest...)
	}
	return lists
}

func (s *collatorSeat) Stop() {
	s.node = nil
	clear(s.reached)
}

func (s *collatorSeat) Publish(item sim.ItemID) { s.tellChain(transaction(item)) }

func (s *collatorSeat) Event(e *scenarios.Event, active bool) {
	s.tellChain(decree{closes: e.Kind == closeEvent, active: active})
}

func (s *collatorSeat) Configure(params param.Values) error {
	if s.config = param.Bind[collator.Config](params); s.node != nil {
		s.node.Reconfigure(s.config)
	}
	// A node that joined the chain does not bring its own group's constants to it.
	own, chains := s.plan.world.Group(s.env.Self()).Params, s.chain.group.Params.With(nil)
	for name, value := range params {
		if value != own[name] {
			chains[name] = value
		}
	}
	s.tellChain(param.Bind[chain.Config](chains))
	return nil
}

func (s *collatorSeat) tellChain(n sim.Note) { s.env.Post(s.chain.actor, s.chain.BlockDelay, n) }

func (s *collatorSeat) Posted(_ sim.NodeID, note sim.Note) {
	switch n := note.(type) {
	case *header:
		s.learn(n)
	case *sealed:
		s.importBlock(n)
	case finalised:
		s.store.Finalise(uint64(n))
	case slotBegins:
		s.author(int64(n))
	case staleBlocks:
		s.stale = n
	case sendFailed:
		s.env.ItemLost(n.item, protocol.NoPeer, "the send failed: "+n.why.Error())
	case catchUp:
		for _, source := range s.chain.sources {
			s.learn(s.headers[source])
		}
	}
	s.awaitSlot()
}

func (s *collatorSeat) learn(h *header) {
	s.explainRoot(h)
	if s.headers[h.source] = h; s.node != nil {
		s.node.Learn(h.source.id, h.root)
	}
}

func (s *collatorSeat) importBlock(b *sealed) {
	s.explainBlock(b)
	if s.node == nil {
		s.store.Import(b.Block)
		return
	}
	if s.node.Import(b.Block); b.author == s.env.Self() {
		s.node.Authored(b.Block)
	}
}

// awaitSlot sets an alarm for the collator's next slot, if it has a use for it.
func (s *collatorSeat) awaitSlot() {
	if s.node == nil || s.armed > s.slot || !s.node.HasStock() && len(s.stale) == 0 {
		return
	}
	now, authors := s.env.Now(), int64(len(s.chain.collators))
	next := max(s.chain.slotFrom(now), s.slot+1)
	s.armed = next + (s.turn+authors-next%authors)%authors
	s.env.Post(s.env.Self(), s.chain.slotTime(s.armed)-now, slotBegins(s.armed))
}

func (s *collatorSeat) author(slot int64) {
	if slot <= s.slot {
		return
	}
	if s.slot = slot; s.node != nil {
		s.node.Propose(s.stale)
	}
}

// Proposed implements [collator.Owner].
func (s *collatorSeat) Proposed(p collator.Proposal) {
	offer := &proposal{Proposal: p, slot: s.slot}
	for _, run := range p.Runs {
		offer.logs = append(offer.logs, s.log(run.Cursor))
	}
	s.tellChain(offer)
}

// log returns what a stream holds under the newest root that the node was given.
func (s *collatorSeat) log(cursor int) []leaf {
	read := s.chain.reads[cursor]
	return s.headers[read.sender].logs[read.index]
}

// Buffered implements [collator.Owner]. In every run, it checks that what the
// node accepted is what the sender appended, in order.
func (s *collatorSeat) Buffered(c chain.Cursor, base uint64, payloads [][]byte, from protocol.Peer) {
	log, expected := s.log(c.Index), max(s.reached[c.Index], c.Next)
	if base < expected || base > expected && c.Stream.Kind() == specmsg.Channel {
		s.env.Violated(fmt.Errorf("stream %v of chain %d: accepted position %d when %d was next", c.Stream, c.Source, base, expected))
		return
	}
	for i, payload := range payloads {
		position := base + uint64(i)
		if position >= uint64(len(log)) || !s.matches(payload, &log[position]) {
			s.env.Violated(fmt.Errorf("stream %v of chain %d: accepted at position %d what the sender did not append", c.Stream, c.Source, position))
			return
		}
		if item := log[position].item; item != sim.NoItem {
			s.env.ItemAccepted(item, from)
		}
	}
	s.lose(log[expected:base], from, "skipped: a later leaf of the lossy stream was read")
	s.reached[c.Index] = base + uint64(len(payloads))
	s.awaitSlot()
}

func (s *collatorSeat) matches(payload []byte, l *leaf) bool {
	if l.item == sim.NoItem {
		return bytes.Equal(payload, l.payload)
	}
	return s.plan.holds(payload, l.item)
}
