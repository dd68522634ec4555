package link_test

import (
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/link"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

const (
	busyFor = 3 * time.Second // actions and faults end by then
	settled = 24 * time.Hour
)

func oneOf[T any](r *rng.Stream, choices ...T) T { return choices[r.Intn(len(choices))] }

// drawPlan draws a full mesh under random traffic, faults, stalls and, if asked,
// closes and crashes. Everything is healed and reading again at the end.
func drawPlan(t *rapid.T, churn bool) *plan {
	p := &plan{Config: link.Defaults(), lookahead: 2 * ms}
	p.Transport = rapid.SampledFrom(transports).Draw(t, "transport")
	p.Seed = rapid.Uint64().Draw(t, "seed")
	loss := rapid.SampledFrom([]link.Chance{0, 1e7, 1e8}).Draw(t, "loss")
	p.LossBurst = rapid.SampledFrom([]float64{1, 4}).Draw(t, "burst")
	p.Jitter = rapid.SampledFrom([]time.Duration{0, 20 * ms}).Draw(t, "jitter")
	p.Queue = rapid.SampledFrom([]time.Duration{2 * time.Second, 5 * ms, 0}).Draw(t, "queue")
	p.Buffer = rapid.SampledFrom([]int64{256 << 10, 2000}).Draw(t, "buffer")
	p.HandshakeRoundTrips = rapid.IntRange(1, 3).Draw(t, "handshake")
	p.Timeout = protocol.Never
	if churn {
		p.Timeout = 700 * ms
	}
	r := rng.New(p.Seed, "plan")
	nodes := rapid.IntRange(2, 5).Draw(t, "nodes")
	for a := range link.NodeID(nodes) {
		p.access = append(p.access, link.Access{Up: oneOf[link.Rate](&r, mbit, 7*mbit, 100*mbit), Down: oneOf[link.Rate](&r, mbit, 100*mbit)})
		for b := range a {
			path := link.Path{Out: r.Between(2*ms, 80*ms), Back: r.Between(2*ms, 80*ms), Loss: loss}
			p.wires = append(p.wires, link.Wire{A: a, B: b, Path: path, Open: !churn || r.Intn(2) == 0})
		}
		p.at(busyFor, a, resume)
		p.at(busyFor, a, restart)
	}
	for range rapid.IntRange(0, 3).Draw(t, "faults") {
		p.faults = append(p.faults, randomFault(&r, nodes))
	}
	for range rapid.IntRange(1, 200).Draw(t, "actions") {
		// Round times make simultaneous events likely.
		at := r.Between(0, busyFor-1).Truncate(oneOf(&r, 1, 50*ms))
		p.at(at, link.NodeID(r.Intn(nodes)), randomAction(&r, link.Peer(r.Intn(nodes-1)), churn))
	}
	return p
}

func randomFault(r *rng.Stream, nodes int) link.Fault {
	f := link.Fault{From: r.Between(0, busyFor/2), Nodes: []link.NodeID{link.NodeID(r.Intn(nodes))}}
	f.Until = f.From + r.Between(0, busyFor/2)
	if f.Cut = r.Intn(2) == 0; f.Cut {
		f.OneWay = r.Intn(2) == 0
		return f
	}
	f.Loss, f.Latency = oneOf[link.Chance](r, 0, 2e8, link.Certain), oneOf(r, 0, 300*ms)
	f.Up, f.Down = oneOf[link.Rate](r, 0, mbit/10), oneOf[link.Rate](r, 0, mbit/10)
	return f
}

func randomAction(r *rng.Stream, peer link.Peer, churn bool) func(*node) {
	count, size := oneOf(r, 1, 1, 30), r.Intn(oneOf(r, 2, 300, 3000, 60_000))
	send := func(n *node) {
		for range count {
			n.write(peer, size)
		}
	}
	await := func(n *node) { n.AwaitRoom(n.w, peer, 1+size) }
	connect := func(n *node) { n.Dial(n.w, peer) }
	disconnect := func(n *node) { n.Close(n.w, peer) }
	if churn && r.Intn(2) == 0 {
		return oneOf(r, connect, connect, connect, connect, connect, disconnect, disconnect, crash, restart, restart, restart)
	}
	return oneOf(r, send, send, send, send, send, await, stall, resume, resume)
}

// checkOrder holds each stream that a node read to be the start of one that its
// peer wrote, and later than those before it.
func checkOrder(t rapid.TB, n *node) {
	expected, fresh := map[link.NodeID]letter{}, map[link.NodeID]bool{}
	for _, h := range n.log {
		switch want := expected[h.remote]; h.what {
		case "opened":
			fresh[h.remote] = true
		case "received":
			if fresh[h.remote] && h.letter.stream > want.stream {
				want = letter{stream: h.letter.stream}
			} else if fresh[h.remote] {
				t.Fatalf("%v: %+v belongs to an earlier stream", h, h.letter)
			}
			if h.letter.stream != want.stream || h.letter.number != want.number {
				t.Fatalf("%v: got %+v, want %+v", h, h.letter, want)
			}
			want.number++
			expected[h.remote], fresh[h.remote] = want, false
		}
	}
}

func TestOpenStreamsDeliverEverythingOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes, census := drawPlan(t, false).run(settled)
		for _, n := range nodes {
			checkOrder(t, n)
		}
		if want := (link.Census{Sent: census.Sent, Received: census.Sent}); census != want {
			t.Fatalf("got %+v, want everything received", census)
		}
	})
}

func TestStreamsDeliverInOrderUntilTheyClose(t *testing.T) {
	var lost, received int64
	rapid.Check(t, func(t *rapid.T) {
		nodes, census := drawPlan(t, true).run(settled)
		for id, n := range nodes {
			checkOrder(t, n)
			for peer := range link.Peer(n.Peers()) {
				other := nodes[n.Remote(peer)]
				if back := other.Add(link.NodeID(id), link.Path{}); n.IsDialling(peer) || n.IsOpen(peer) != other.IsOpen(back) {
					t.Fatalf("nodes %d and %d disagree about their stream", id, n.Remote(peer))
				}
			}
		}
		if census.Sent != census.Received+census.Lost || !census.Balanced() {
			t.Fatalf("got %+v, want everything received or lost", census)
		}
		lost, received = lost+census.Lost, received+census.Received
	})
	if lost == 0 || received == 0 {
		t.Errorf("%d lost and %d received: the plans miss a case", lost, received)
	}
}

func TestCensusBalancesAtAnyMoment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		until := time.Duration(rapid.IntRange(100, 3000).Draw(t, "ms")) * ms
		if _, census := drawPlan(t, true).run(until); !census.Balanced() {
			t.Fatalf("%+v", census)
		}
	})
}

func TestNothingBeatsTheLatencyOrTheBandwidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t, false)
		nodes, _ := p.run(settled)
		for id, n := range nodes {
			rates := [...]link.Rate{link.Up: p.access[id].Up, link.Down: p.access[id].Down}
			previous := [...]int64{-1, -1}
			for _, u := range n.usage {
				if 8*u.Bytes > rates[u.direction] || u.second <= previous[u.direction] {
					t.Fatalf("node %d at %d bit/s reported %+v", id, rates[u.direction], u)
				}
				previous[u.direction] = u.second
			}
			var bits int64
			for _, h := range n.only("received") {
				from := nodes[h.remote]
				least := from.Latency(from.Add(link.NodeID(id), link.Path{})) + transfer(8*int64(h.letter.size), p.access[h.remote].Up)
				bits += 8 * int64(h.letter.size)
				if h.at-h.letter.written < least || h.at < transfer(bits, rates[link.Down]) {
					t.Fatalf("%v: %+v came too soon", h, h.letter)
				}
			}
		}
	})
}

func transfer(bits int64, rate link.Rate) time.Duration { return time.Duration(bits * 1e9 / rate) }

// journal follows every message.
type journal struct {
	mutex    sync.Mutex
	journeys []link.Journey
}

func (*journal) Follows(_, _ link.NodeID, _ protocol.Message) bool { return true }

func (j *journal) Ended(journey link.Journey) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.journeys = append(j.journeys, journey)
}

func TestWorkersWindowsAndTracingChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t, rapid.Bool().Draw(t, "churn"))
		want, _ := p.run(time.Minute)
		for name, vary := range map[string]func(*plan){
			"three workers":  func(p *plan) { p.workers = 3 },
			"halved windows": func(p *plan) { p.lookahead /= 2 },
			"tiny windows":   func(p *plan) { p.lookahead = time.Microsecond },
			"tracing":        func(p *plan) { p.tracer = &journal{} },
		} {
			varied := *p
			vary(&varied)
			got, _ := varied.run(time.Minute)
			for id := range want {
				if !reflect.DeepEqual(got[id].log, want[id].log) || !reflect.DeepEqual(got[id].usage, want[id].usage) {
					t.Fatalf("node %d differs with %s", id, name)
				}
			}
		}
	})
}

// Small plans have windows so thin that the engine runs them on one worker.
func TestABusyHubWithFaultsIsTheSameOnManyWorkers(t *testing.T) {
	const leaves = 1000
	eachTransport(t, func(t *testing.T, transport link.Transport) {
		p, r := star(transport, leaves), rng.New(1, "hub")
		p.Jitter, p.Timeout = ms, 200*ms
		for i := range p.wires {
			p.wires[i].Loss = 3e7
			p.at(0, p.wires[i].B, writeMany(20, 100))
			p.faults = append(p.faults, randomFault(&r, leaves))
			for range 4 {
				p.at(r.Between(0, 100*ms), p.wires[i].B, randomAction(&r, 0, true))
				p.at(r.Between(0, 100*ms), 0, func(n *node) { n.write(link.Peer(i), 2000) })
			}
		}
		p.faults = p.faults[:20]
		for i := range p.faults {
			p.faults[i].From /= 10
			p.faults[i].Nodes = append(p.faults[i].Nodes, link.NodeID(i+1))
		}
		want, census := p.run(time.Minute)
		checkOrder(t, want[0])
		p.workers, p.lookahead = 7, 5*ms
		got, _ := p.run(time.Minute)
		for id := range want {
			if !reflect.DeepEqual(got[id].log, want[id].log) || !reflect.DeepEqual(got[id].usage, want[id].usage) {
				t.Fatalf("node %d differs", id)
			}
		}
		if !census.Balanced() || census.Lost == 0 {
			t.Errorf("%+v", census)
		}
		t.Logf("other workers took part: %v", slices.ContainsFunc(got, func(n *node) bool { return n.movedWorker }))
	})
}

func TestPartsOfAJourneyAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, trace := drawPlan(t, rapid.Bool().Draw(t, "churn")), &journal{}
		p.tracer = trace
		_, census := p.run(settled)
		if len(trace.journeys) != int(census.Sent) {
			t.Fatalf("%d journeys of %d messages", len(trace.journeys), census.Sent)
		}
		for _, j := range trace.journeys {
			sum := j.Uplink + j.Recovery + j.Outage + j.Flight + j.Downlink + j.Stall
			least := min(j.Uplink, j.Recovery, j.Outage, j.Flight-2*ms, j.Downlink, j.Stall)
			if !j.Lost && (sum != j.Ended-j.Sent || least < 0) {
				t.Fatalf("%+v", j)
			}
		}
	})
}
