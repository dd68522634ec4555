package specmsg

import (
	"cmp"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// parachain is what never changes about a chain once the run has begun.
type parachain struct {
	index int
	id    specmsg.ParaID
	group *scenarios.Group
	timing
	phase     time.Duration
	collators []sim.NodeID // in the order of their slots
	actor     sim.NodeID

	writes  []*stream
	written map[specmsg.StreamID]*stream
	reads   []*stream // by cursor
	// sources are the chains that it reads, and audience those that read it.
	sources  []*parachain
	audience []*following
}

// firstParaID is where the ids of ordinary parachains begin.
const firstParaID = 2000

func (c *parachain) slotTime(slot int64) time.Duration {
	return c.phase + time.Duration(slot)*c.BlockTime
}

// slotFrom returns the first slot that is not before a time.
func (c *parachain) slotFrom(t time.Duration) int64 {
	return int64((t - c.phase + c.BlockTime - 1) / c.BlockTime)
}

// following says that one chain reads another, and at which tier.
type following struct {
	reader *parachain
	tier   tier
	// chosen says that a workload set the tier.
	chosen bool
}

// stream is a stream and those who read it.
type stream struct {
	id     specmsg.StreamID
	sender *parachain
	index  int // in sender.writes
	// readers has the one recipient of a channel or its registers.
	readers []*parachain
	topic   sim.Topic
	// origins are the sender's collators at which items start.
	origins []sim.NodeID
}

func (s *stream) isChannel() bool { return s.id.Kind() == specmsg.Channel }

// maxLinks bounds the connections between collators, and the streams read.
const maxLinks = 10_000_000

// layout deals nodes to chains, and the workload to streams between them.
type layout struct {
	world   *sim.World
	chains  []*parachain
	chainOf []*parachain   // by node
	byGroup [][]*parachain // the chains that each group collates
	streams []*stream      // those that carry items, by topic

	followings map[[2]*parachain]*following // by source, then reader
	channels   map[[2]*parachain]uint32     // how many there are from one to the other
	size       int                          // links and streams read, so far
	tierClash  bool                         // two workloads name different tiers for one pair of chains
}

func newLayout(w *sim.World) (*layout, error) {
	s := w.Scenario
	l := &layout{
		world: w, chainOf: make([]*parachain, len(w.Nodes)), byGroup: make([][]*parachain, len(s.Groups)),
		followings: map[[2]*parachain]*following{}, channels: map[[2]*parachain]uint32{},
	}
	l.dealCollators()
	bySource := make([][]*stream, len(s.Sources))
	for i := range s.Sources {
		first := len(l.streams)
		if err := l.addStreams(&s.Sources[i]); err != nil {
			return nil, err
		}
		if l.tierClash {
			return nil, s.Errorf("workload."+s.Sources[i].Name+".tier", "an earlier source names another tier for the same chains, and a chain reads each sender at one tier; make the two agree")
		}
		bySource[i] = l.streams[first:]
	}
	l.dealItems(bySource)
	l.connect()
	return l, nil
}

func (l *layout) dealCollators() {
	s := l.world.Scenario
	for i := range s.Groups {
		g := &s.Groups[i]
		for nth := range min(chainsOf(s, i), g.Count) {
			c := &parachain{index: len(l.chains), group: g, timing: param.Bind[timing](g.Params), actor: l.world.AddActor(i), written: map[specmsg.StreamID]*stream{}}
			random := l.world.Random("slot phase "+g.Name, uint64(nth))
			c.id, c.phase = specmsg.ParaID(firstParaID+c.index), random.Between(0, c.BlockTime-1)
			l.chains, l.byGroup[i] = append(l.chains, c), append(l.byGroup[i], c)
		}
	}
	for i := range s.Groups {
		if s.Groups[i].Count == 0 {
			continue
		}
		chains := l.byGroup[homeOf(s, i)]
		for nth, n := range l.world.Members(&s.Groups[i]) {
			c := chains[nth%len(chains)]
			l.chainOf[n], c.collators = c, append(c.collators, n)
		}
		if homeOf(s, i) != i {
			l.byGroup[i] = chains[:min(len(chains), s.Groups[i].Count)]
		}
	}
}

// senders returns the chains that have nodes in a source's from, with those nodes.
func (l *layout) senders(source *scenarios.Source) (chains []*parachain, origins map[*parachain][]sim.NodeID) {
	random := l.world.Random("source nodes " + source.Name)
	origins = map[*parachain][]sim.NodeID{}
	for _, n := range l.world.Graph.Select(source.From, &random) {
		c := l.chainOf[n]
		if origins[c] == nil {
			chains = append(chains, c)
		}
		origins[c] = append(origins[c], sim.NodeID(n))
	}
	slices.SortFunc(chains, byIndex)
	return chains, origins
}

func byIndex(a, b *parachain) int { return cmp.Compare(a.index, b.index) }

func (l *layout) addStreams(source *scenarios.Source) error {
	s, keys := l.world.Scenario, param.Bind[sourceKeys](source.Keys)
	senders, origins := l.senders(source)
	if len(senders) == 0 {
		return nil
	}
	receivers := l.chains
	if keys.To != "" {
		receivers = l.byGroup[s.GroupIndex(keys.To)]
	}
	for nth := range cmp.Or(keys.Channels, len(senders)) {
		sender := senders[nth%len(senders)]
		if len(receivers) == 0 || len(receivers) == 1 && receivers[0] == sender {
			return s.Errorf("workload."+source.Name, "a chain cannot send to itself, and there is no other to receive; add chains, or name another group in to")
		}
		var added *stream
		if keys.Stream == "channel" {
			added = l.addChannel(sender, recipient(nth, senders, receivers), keys.Tier)
		} else {
			added = l.addLossy(sender, receivers, keys)
		}
		added.topic, added.origins = sim.Topic(len(l.streams)), origins[sender]
		l.streams = append(l.streams, added)
		if l.size > maxLinks {
			return s.Errorf("workload."+source.Name, "these streams need more than %d links and readers; use fewer channels, or fewer collators to a chain", maxLinks)
		}
	}
	return nil
}

// recipient spreads channels evenly over the receivers, repeating no pair of
// chains while another is free. Within one set of chains, each sends to the next,
// then to the one after that.
func recipient(nth int, senders, receivers []*parachain) *parachain {
	own, among := slices.BinarySearchFunc(receivers, senders[nth%len(senders)], byIndex)
	if among {
		return receivers[(own+1+nth/len(senders)%(len(receivers)-1))%len(receivers)]
	}
	divisor := len(senders)
	for rest := len(receivers); rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	cycle := len(senders) / divisor * len(receivers)
	return receivers[(nth+nth/cycle)%len(receivers)]
}

func (l *layout) addChannel(from, to *parachain, at tier) *stream {
	pair := [2]*parachain{from, to}
	number := l.channels[pair]
	l.channels[pair]++
	id := specmsg.ChannelID(to.id, uint8(number>>16), uint16(number))
	l.addStream(to, id.Counterpart(from.id), []*parachain{from}, "")
	return l.addStream(from, id, []*parachain{to}, at)
}

func (l *layout) addLossy(sender *parachain, receivers []*parachain, keys sourceKeys) *stream {
	id := specmsg.BroadcastID(0, 0, uint32(len(sender.writes)))
	if keys.Stream == "private" {
		id = specmsg.PrivateID(uint64(len(sender.writes)))
	}
	readers := slices.DeleteFunc(slices.Clone(receivers), func(c *parachain) bool { return c == sender })
	return l.addStream(sender, id, readers, keys.Tier)
}

func (l *layout) addStream(sender *parachain, id specmsg.StreamID, readers []*parachain, at tier) *stream {
	s := &stream{id: id, sender: sender, index: len(sender.writes), readers: readers}
	sender.writes, sender.written[id] = append(sender.writes, s), s
	for _, reader := range readers {
		reader.reads = append(reader.reads, s)
		l.size += len(reader.collators)
		l.follow(sender, reader, at)
	}
	return s
}

// follow notes that reader reads source. All lifts for a source reach one root,
// so it has one tier: that which its workloads name, if any does.
func (l *layout) follow(source, reader *parachain, at tier) {
	pair := [2]*parachain{source, reader}
	f := l.followings[pair]
	if f == nil {
		f = &following{reader: reader, tier: reader.Tier}
		l.followings[pair], source.audience, reader.sources = f, append(source.audience, f), append(reader.sources, source)
		l.size += len(source.collators) * len(reader.collators)
	}
	if at != "" {
		l.tierClash = l.tierClash || f.chosen && f.tier != at
		f.tier, f.chosen = at, true
	}
}

// dealItems gives each item a stream, and an origin among that stream's sender.
func (l *layout) dealItems(bySource [][]*stream) {
	w := l.world
	draws := make([]rng.Stream, len(bySource))
	for i, source := range w.Scenario.Sources {
		draws[i] = w.Random("item stream " + source.Name)
	}
	for i := range w.Items {
		item := &w.Items[i]
		source, streams := &w.Scenario.Sources[item.Source], bySource[item.Source]
		random := draws[item.Source].Fork(uint64(item.Serial))
		nth := random.Intn(len(streams))
		switch {
		case item.Preload:
			nth = item.Serial * len(streams) / source.Count
		case source.Even:
			nth = item.Serial % len(streams)
		}
		s := streams[nth]
		if item.Topic, item.Holders = s.topic, s.origins; !item.Preload {
			item.Holders = w.Only(w.PickUp(s.origins, item.At, random))
		}
	}
}

// connect has each collator dial every collator of the chains that it reads, and
// want the items of their streams.
func (l *layout) connect() {
	for _, c := range l.chains {
		var interest sim.Interest
		for _, s := range c.reads {
			if s.id.Kind() != specmsg.Ack {
				interest.Subscriptions = append(interest.Subscriptions, sim.Subscription{Topic: s.topic, Until: protocol.Never})
			}
		}
		for _, n := range c.collators {
			l.world.Nodes[n].Interest = interest
			for _, source := range c.sources {
				for _, server := range source.collators {
					l.world.Connect(n, server)
				}
			}
		}
	}
}
