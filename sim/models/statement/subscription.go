package statement

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// groupKeys are a group's own keys.
type groupKeys struct {
	Subscribe     int           `param:"subscribe" default:"0" range:"0..1000000" doc:"Topics that each node asks for, drawn from the workload's; 0 for everything."`
	SubscribeSkew float64       `param:"subscribe_skew" default:"0" range:"0..4" doc:"Zipf exponent by which they are drawn; 0 makes all topics equal."`
	Resubscribe   time.Duration `param:"resubscribe" default:"never" range:"1ms..never" doc:"Time between new draws of those topics, until the workload ends."`
}

// taste is the topics that a node wants from some time on.
type taste struct {
	from   time.Duration
	topics []record.Topic
}

// subscriber draws the tastes of a group's nodes.
type subscriber struct {
	*plan
	groupKeys
	popularity popularity
	// By topic, for the node in hand: the index of its latest
	// subscription, and the draw that last chose it. Draws count up across nodes.
	latest, chosenIn []int
	draws            int
}

func (p *plan) drawTastes(g *scenarios.Group) {
	keys, topics := param.Bind[groupKeys](g.Keys), p.spareTopic()
	if keys.Subscribe == 0 {
		return
	}
	keys.Subscribe = min(keys.Subscribe, topics)
	s := subscriber{p, keys, newPopularity(topics, keys.SubscribeSkew), make([]int, topics), make([]int, topics), 0}
	streams := p.world.Random("subscriptions " + g.Name)
	for i, n := range p.world.Members(g) {
		s.drawNode(n, streams.Fork(uint64(i)))
	}
}

func (s *subscriber) drawNode(n sim.NodeID, random rng.Stream) {
	wants := make([]sim.Subscription, 1, 1+s.Subscribe)
	wants[0] = sim.Subscription{Topic: sim.Topic(s.spareTopic()), Until: protocol.Never} // G47
	s.draws++                                                                            // so that nothing carries over from the last node
	from, until := time.Duration(0), s.Resubscribe
	if phase := random.Between(1, s.Resubscribe); until != protocol.Never {
		until = phase
	}
	for from != protocol.Never {
		if until >= s.world.Scenario.Duration {
			until = protocol.Never
		}
		wants = s.drawTaste(n, wants, from, until, &random)
		from, until = until, until+min(s.Resubscribe, protocol.Never-until)
	}
	s.world.Nodes[n].Interest = sim.Interest{Subscriptions: wants}
}

// drawTaste adds a taste, and its subscriptions to wants. A topic that is drawn
// twice running keeps its subscription.
func (s *subscriber) drawTaste(n sim.NodeID, wants []sim.Subscription, from, until time.Duration, random *rng.Stream) []sim.Subscription {
	s.draws++
	topics := make([]record.Topic, s.Subscribe)
	for i := range topics {
		topic := s.popularity.draw(random)
		for s.chosenIn[topic] == s.draws {
			topic = (topic + 1) % len(s.chosenIn)
		}
		if s.chosenIn[topic] != s.draws-1 {
			s.latest[topic] = len(wants)
			wants = append(wants, sim.Subscription{Topic: sim.Topic(topic), From: from})
		}
		wants[s.latest[topic]].Until = until
		s.chosenIn[topic], topics[i] = s.draws, s.topics[topic]
	}
	s.tastes[n] = append(s.tastes[n], taste{from, topics})
	return wants
}
