package statement

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// sourceKeys are a workload source's own keys. Sources share their topics,
// accounts and channels: each draws from the first so many.
type sourceKeys struct {
	Topics    int           `param:"topics" default:"1" range:"0..1000000" doc:"Each statement gets one of this many topics; with 0 it has none, and everyone wants it."`
	TopicSkew float64       `param:"topic_skew" default:"0" range:"0..4" doc:"Zipf exponent of the topics' popularity; 0 makes them equal."`
	Lifetime  time.Duration `param:"lifetime" default:"never" range:"1s..never" doc:"Time from publication to expiry by the publisher's clock, rounded up to a whole second."`
	Accounts  int           `param:"accounts" default:"1" range:"1..100000000" doc:"Each statement is signed by one of this many accounts."`
	Channels  int           `param:"channels" default:"0" range:"0..100000000" doc:"Each statement replaces the last on one of this many channels of its account; 0 for none."`
}

// neverExpires is the last second that an expiry can name.
const neverExpires = math.MaxUint32

func topicCount(s *scenarios.Scenario) (count int) {
	for _, source := range s.Sources {
		count = max(count, param.Bind[sourceKeys](source.Keys).Topics)
	}
	return count
}

// nameTopics draws the workload's topics, and one more that nobody subscribes to.
func (p *plan) nameTopics() {
	p.topics = make([]record.Topic, topicCount(p.world.Scenario)+1)
	random := p.world.Random("topic names")
	for i := range p.topics {
		random.Fill(p.topics[i][:])
	}
}

// spareTopic is the number of that last topic. In the accounts it stands for the
// statements that have no topic.
func (p *plan) spareTopic() int { return len(p.topics) - 1 }

// source draws the statements of one workload source, in order.
type source struct {
	sourceKeys
	popularity                popularity
	topics, accounts, channel rng.Stream
}

// place is a channel of an account.
type place struct{ account, channel int }

// drafter is what the sources share.
type drafter struct {
	*plan
	authors   map[int]*record.Author
	occupants map[place]sim.ItemID
}

func (p *plan) draftStatements() {
	w := p.world
	sources := make([]source, len(w.Scenario.Sources))
	for i, s := range w.Scenario.Sources {
		keys := param.Bind[sourceKeys](s.Keys)
		sources[i] = source{keys, newPopularity(keys.Topics, keys.TopicSkew),
			w.Random("item topic " + s.Name), w.Random("item account " + s.Name), w.Random("item channel " + s.Name)}
	}
	p.statements, p.replaced = make([]*record.Statement, len(w.Items)), make([]bool, len(w.Items))
	d := drafter{p, map[int]*record.Author{}, map[place]sim.ItemID{}}
	for i := range w.Items {
		d.draft(sim.ItemID(i), &sources[w.Items[i].Source])
	}
}

func (d drafter) draft(id sim.ItemID, from *source) {
	item, at := &d.world.Items[id], place{account: from.accounts.Intn(from.Accounts)}
	// The low half makes later statements outrank earlier ones, and all differ.
	draft := record.Draft{Author: d.author(at.account), Expiry: d.expiry(item, from.Lifetime)<<32 | uint64(id), DataLen: int(item.Size)}
	item.Topic = sim.Topic(d.spareTopic())
	if from.Topics > 0 {
		topic := from.popularity.draw(&from.topics)
		item.Topic, draft.Topics = sim.Topic(topic), d.topics[topic:topic+1]
	}
	if from.Channels > 0 {
		at.channel, draft.Channel = from.channel.Intn(from.Channels), new(record.Channel)
		binary.LittleEndian.PutUint64(draft.Channel[:], uint64(at.channel))
	}
	d.statements[id] = draft.Statement(func(hash func() protocol.Hash) *protocol.ID { return d.world.Identify(id, hash) })
	d.catalog.Add(d.world.Key(id), d.statements[id])
	if from.Channels > 0 {
		d.occupy(at, id)
	}
}

func (d drafter) author(account int) *record.Author {
	if d.authors[account] == nil {
		d.authors[account] = d.newAuthor("account", account)
	}
	return d.authors[account]
}

func (p *plan) newAuthor(purpose string, number int) *record.Author {
	var secret [32]byte
	random := p.world.Random(purpose, uint64(number))
	random.Fill(secret[:])
	return record.NewAuthor(secret)
}

// expiry returns the Unix second at which an item expires.
func (p *plan) expiry(item *sim.Item, lifetime time.Duration) uint64 {
	if lifetime == param.Unlimited {
		return neverExpires
	}
	published := sim.Epoch().Add(item.At + p.world.Graph.Nodes[item.Holders[0]].Skew)
	return uint64(min(published.Add(lifetime).Add(time.Second-1).Unix(), neverExpires))
}

// occupy marks whichever of an item and its channel's occupant is outranked (G58).
func (d drafter) occupy(at place, id sim.ItemID) {
	occupant, occupied := d.occupants[at]
	if occupied && d.statements[occupant].Priority() > d.statements[id].Priority() {
		d.replaced[id] = true
		return
	}
	if occupied {
		d.replaced[occupant] = true
	}
	d.occupants[at] = id
}
