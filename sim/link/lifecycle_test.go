package link_test

import (
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/link"
)

// story runs a plan of two nodes on every transport, and compares what each saw.
func story(t *testing.T, tell func(p *plan), first, second string) {
	t.Helper()
	eachTransport(t, func(t *testing.T, transport link.Transport) {
		p := star(transport, 1)
		tell(p)
		nodes, census := p.run(settled)
		for i, want := range []string{first, second} {
			for j := range nodes[i].log {
				nodes[i].log[j].at = nodes[i].log[j].at.Truncate(ms)
			}
			wantLog(t, nodes[i], want)
		}
		if !census.Balanced() {
			t.Errorf("%+v", census)
		}
	})
}

func cut(from, until time.Duration) link.Fault {
	return link.Fault{From: from, Until: until, Nodes: []link.NodeID{0}, Cut: true}
}

func TestOpeningCostsRoundTrips(t *testing.T) {
	story(t, func(p *plan) {
		p.wires[0].Open = false
		p.at(0, 0, dial)
		p.at(55*ms, 0, write(1)) // too soon
		p.at(55*ms, 1, write(1))
		for id := range link.NodeID(2) {
			p.at(time.Second, id, func(n *node) {
				if n.Dialled(0) != (id == 0) {
					t.Errorf("node %d is wrong about who dialled", id)
				}
			})
		}
	}, "60ms opened 1 65ms received 1", "50ms opened 0")
}

func TestDialsThatCrossGiveOneStream(t *testing.T) {
	story(t, func(p *plan) {
		p.wires[0].Open = false
		p.at(0, 0, dial)
		p.at(4*ms, 1, dial)
		p.at(time.Second, 0, write(1))
	}, "54ms opened 1", "50ms opened 0 1.01s received 0")
}

func TestADialFailsIfRefusedOrTheNodeIsDown(t *testing.T) {
	for _, turnAway := range []func(*node){crash, func(n *node) { n.refuses = true }} {
		story(t, func(p *plan) {
			p.wires[0].Open = false
			p.at(0, 1, turnAway)
			p.at(0, 0, dial)
		}, "60ms failed 1", "")
	}
}

func TestADialRetriesThroughACutUntilItsTimeIsUp(t *testing.T) {
	story(t, func(p *plan) {
		p.wires[0].Open, p.faults = false, []link.Fault{cut(0, 33*time.Second)}
		p.at(0, 0, dial)
		p.at(31*time.Second, 0, dial) // and again 1 s and 3 s later
	}, "30.06s failed 1 34.06s opened 1", "34.05s opened 0")
}

func TestADialCalledOffIsClosedAtTheOtherEnd(t *testing.T) {
	story(t, func(p *plan) {
		p.wires[0].Open = false
		p.at(0, 0, dial)
		p.at(5*ms, 0, hangUp)
	}, "5ms failed 1", "50ms opened 0 70ms closed 0")
}

func TestACloseFollowsWhatWasSentAndShutsOutTheRest(t *testing.T) {
	story(t, func(p *plan) {
		p.at(0, 1, write(1))
		p.at(5*ms, 0, write(1000))
		p.at(5*ms, 0, hangUp)
	}, "5ms closed 1", "15ms received 0 15ms closed 0")
}

func TestACrashIsNoticedByTimeOut(t *testing.T) {
	story(t, func(p *plan) {
		p.at(time.Second, 1, crash)
		p.at(2*time.Second, 0, write(1))
	}, "31.01s closed 1", "")
}

func TestARestartedNodeResetsItsOldStreams(t *testing.T) {
	story(t, func(p *plan) {
		p.at(time.Second, 1, crash)
		p.at(time.Second, 0, write(1))
		p.at(time.Second+ms, 1, restart)
		p.at(time.Second+ms, 1, dial)
	}, "1.011s closed 1 1.051s opened 1", "1.061s opened 0")
}

func TestALongCutClosesIdleStreamsAtEachEnd(t *testing.T) {
	story(t, func(p *plan) {
		p.faults = []link.Fault{cut(time.Second, 20*time.Second), cut(15*time.Second, protocol.Never)}
	}, "31s closed 1", "31s closed 0")
}

func TestALongCutIsNoticedAfterAShortOneWasNot(t *testing.T) {
	story(t, func(p *plan) {
		p.faults = []link.Fault{cut(time.Second, 2*time.Second), cut(5*time.Second, 40*time.Second)}
	}, "35s closed 1", "35s closed 0")
}

func TestAOneWayCutIsNoticedByTheEndThatHearsNothing(t *testing.T) {
	story(t, func(p *plan) {
		p.faults = []link.Fault{cut(time.Second, time.Hour)}
		p.faults[0].OneWay = true
		p.at(2*time.Second, 0, write(1))
		p.at(2*time.Second, 1, write(1))
	}, "2.01s received 1 31.01s closed 1", "31s closed 0")
}

func TestAShortCutOnlyDelaysAndSparesOtherPaths(t *testing.T) {
	// TCP sends again after 220 ms, and then at 440 ms, 880 ms, 1.76 s, 3.52 s and 7.04 s.
	for transport, want := range map[link.Transport]time.Duration{link.Ideal: 5010 * ms, link.Cubic: 7050 * ms} {
		p, trace := star(transport, 2), &journal{}
		p.faults, p.tracer = []link.Fault{cut(0, 5*time.Second)}, trace
		p.faults[0].Others = []link.NodeID{1}
		p.at(0, 0, func(n *node) { n.Broadcast(n.w, &letter{size: 1}, 1, protocol.NoPeer) })
		nodes, _ := p.run(settled)
		wantNear(t, "the delivery across the cut", lastArrival(nodes[1]), want, 0.001)
		wantNear(t, "the other", lastArrival(nodes[2]), 10*ms, 0.001)
		wantNear(t, "the time put down to the cut", trace.journeys[1].Outage, 5*time.Second, 0.003)
	}
}

func TestAStreamThatLosesEverythingCloses(t *testing.T) {
	p := star(link.Cubic, 1)
	p.wires[0].Loss = link.Certain
	p.at(0, 0, write(1))
	nodes, census := p.run(settled)
	if len(nodes[0].only("closed")) != 1 || nodes[1].lost != 1 {
		t.Errorf("%v, %+v", nodes[0].log, census)
	}
}

func TestDegradationActsOnEveryTransport(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport link.Transport) {
		for _, c := range []struct {
			fault       link.Fault
			least, most time.Duration // of the delay of the slowest message
		}{
			{link.Fault{Latency: 100 * ms, Nodes: []link.NodeID{1}}, 110 * ms, 111 * ms},
			{link.Fault{Up: 80_000, Nodes: []link.NodeID{0}}, 110 * ms, 116 * ms},
			{link.Fault{Down: 80_000, Nodes: []link.NodeID{1}}, 110 * ms, 116 * ms},
			{link.Fault{Down: 80_000, Nodes: []link.NodeID{0}}, 10 * ms, 11 * ms},
			{link.Fault{Loss: 2e8, Nodes: []link.NodeID{1}}, 30 * ms, 2 * time.Second},
		} {
			p := star(transport, 1)
			c.fault.Until = 50 * time.Second
			p.faults = []link.Fault{c.fault}
			for i := range 60 {
				p.at(time.Duration(i)*time.Second, 0, write(1000))
			}
			nodes, _ := p.run(settled)
			var slowest time.Duration
			for _, h := range nodes[1].log {
				slowest = max(slowest, h.at-h.letter.written)
			}
			if slowest < c.least || slowest > c.most {
				t.Errorf("%+v: the slowest message took %v", c.fault, slowest)
			}
			wantNear(t, "the delay afterwards", lastArrival(nodes[1])-59*time.Second, 10*ms, 0.02)
		}
	})
}

func TestATransferSpeedsUpWhenALimitIsLifted(t *testing.T) {
	p := star(link.Ideal, 1)
	p.faults = []link.Fault{{Until: 2500 * ms, Nodes: []link.NodeID{0}, Up: 8000}}
	p.at(0, 0, write(1_252_500)) // 2,500 bytes, and then 100 ms
	nodes, _ := p.run(time.Minute)
	wantLog(t, nodes[1], "2.7102s received 0")
	if got := nodes[0].usage; len(got) != 3 || got[0].Bytes != 1000 || got[2].Bytes != 1_250_500 {
		t.Errorf("the uplink reported %+v", got)
	}
}

func TestAnAddedPeerIsLearntFromItsDial(t *testing.T) {
	story(t, func(p *plan) {
		p.wires, p.HandshakeRoundTrips = nil, 1
		p.at(0, 0, func(n *node) { n.Dial(n.w, n.Add(1, link.Path{Out: 10 * ms, Back: 30 * ms})) })
		p.at(time.Second, 0, write(1))
		p.at(time.Second, 1, write(1))
	}, "40ms opened 1 1.03s received 1", "10ms opened 0 1.01s received 0")
}

func TestNodesThatAddEachOtherShareOneWire(t *testing.T) {
	story(t, func(p *plan) {
		p.wires = nil
		for id := range link.NodeID(2) {
			p.at(0, id, func(n *node) { n.Dial(n.w, n.Add(1-id, link.Path{Out: 10 * ms, Back: 10 * ms})) })
		}
		p.at(time.Second, 0, func(n *node) { n.Broadcast(n.w, &letter{size: 1}, 1, protocol.NoPeer) })
	}, "50ms opened 1", "50ms opened 0 1.01s received 0")
}

// A dial that was called off opens a stream, whose close calls off the other end's.
func TestEndsThatRedialAtOnceSettleOnOneStream(t *testing.T) {
	for second := time.Duration(0); second < 100*ms; second += 3 * ms {
		p := star(link.Ideal, 1)
		p.wires[0].Open = false
		for id := range link.NodeID(2) {
			p.at(0, id, func(n *node) {
				n.react = func(h happening, _ link.Peer) {
					if h.what != "opened" {
						dial(n)
					}
				}
			})
		}
		p.at(ms, 0, dial)
		p.at(6*ms, 0, hangUp)
		p.at(ms+second, 1, dial)
		nodes, _ := p.run(2 * time.Second)
		for id, n := range nodes {
			if last := n.log[len(n.log)-1]; last.what != "opened" || last.at > time.Second {
				t.Errorf("with a dial at %v, node %d ended with %v", ms+second, id, last)
			}
		}
	}
}
