package link_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/link"
)

func eachTransport(t *testing.T, test func(*testing.T, link.Transport)) {
	t.Helper()
	for _, transport := range transports {
		t.Run(string(transport), func(t *testing.T) { test(t, transport) })
	}
}

func wantLog(t *testing.T, n *node, want string) {
	t.Helper()
	if got := fmt.Sprint(n.log); got != "["+want+"]" {
		t.Errorf("got %s, want [%s]", got, want)
	}
}

func wantNear[T time.Duration | int | int64 | float64](t *testing.T, what string, got, want T, tolerance float64) {
	t.Helper()
	if math.Abs(float64(got)/float64(want)-1) > tolerance {
		t.Errorf("%s is %v, want %v within %g%%", what, got, want, 100*tolerance)
	}
}

func lastArrival(n *node) time.Duration {
	received := n.only("received")
	return received[len(received)-1].at
}

func TestIdealCopiesQueueForTheUplinkAndThenTheDownlink(t *testing.T) {
	p := star(link.Ideal, 3)
	broadcast := func(n *node) { n.Broadcast(n.w, &letter{size: 1250}, 1250, 1) } // 100 µs a link
	p.at(0, 0, broadcast)
	p.at(100*ms, 0, broadcast) // by now the uplink is counting a second, and takes the short cut
	p.at(200*ms, 1, write(1250))
	p.at(200*ms, 2, write(1250))
	nodes, census := p.run(time.Second)
	wantLog(t, nodes[1], "10.2ms received 0 110.2ms received 0")
	wantLog(t, nodes[2], "")
	wantLog(t, nodes[3], "10.3ms received 0 110.3ms received 0")
	if got := lastArrival(nodes[0]); got != 210300*time.Microsecond || !census.Balanced() || nodes[0].total(link.Up).Bytes != 5000 {
		t.Errorf("the second of two simultaneous messages came at %v; %+v; %+v", got, census, nodes[0].usage)
	}
}

func TestTCPPaysForTheSlowerLinkAndForHeaders(t *testing.T) {
	p := star(link.Cubic, 1)
	p.access[1].Down = 10 * mbit
	p.at(0, 0, write(10*1448)) // 15,000 bytes with headers: 12 ms
	nodes, _ := p.run(time.Second)
	wantLog(t, nodes[1], "22ms received 0")
	if want := (link.Usage{Bytes: 15000, Headers: 520}); nodes[0].total(link.Up) != want || nodes[1].total(link.Down) != want {
		t.Errorf("got %+v and %+v, want %+v", nodes[0].usage, nodes[1].usage, want)
	}
}

func TestSlowStartDoublesAndIdlenessUndoesIt(t *testing.T) {
	for restart, want := range map[bool]time.Duration{true: 54 * ms, false: 18 * ms} {
		p := star(link.Cubic, 1)
		p.IdleRestart = restart
		p.at(0, 0, write(70*1448)) // rounds of 10, 20 and 40
		p.at(time.Minute, 0, write(70*1448))
		nodes, _ := p.run(time.Hour)
		wantNear(t, "the first delivery", nodes[1].log[0].at, 55*ms, 0.02)
		wantNear(t, "the second", nodes[1].log[1].at-time.Minute, want, 0.03)
	}
}

func TestAHundredSmallWritesCostWhatOneLargeOneDoes(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport link.Transport) {
		for _, size := range []int{50, 1000, 20_000} {
			small, large := star(transport, 1), star(transport, 1)
			small.at(0, 0, writeMany(100, size))
			large.at(0, 0, write(100*size))
			a, _ := small.run(time.Minute)
			b, _ := large.run(time.Minute)
			wantNear(t, "the traffic", a[0].total(link.Up).Bytes, b[0].total(link.Up).Bytes, 0.01)
			if transport == link.Ideal { // which takes a message off one link before it puts it on the next
				wantNear(t, "the time", lastArrival(a[1]), lastArrival(b[1])-transfer(8*99*int64(size), 100*mbit), 0.001)
			} else {
				wantNear(t, "the time", lastArrival(a[1]), lastArrival(b[1]), 0.05)
			}
		}
	})
}

// saturate keeps a node's streams supplied with messages.
func saturate(size int) func(*node) {
	return func(n *node) {
		n.react = func(h happening, peer link.Peer) {
			for h.what == "writable" && n.Unsent(n.w, peer) < 4<<20 {
				n.write(peer, size)
			}
			n.AwaitRoom(n.w, peer, 2<<20)
		}
		for peer := range link.Peer(n.Peers()) {
			n.AwaitRoom(n.w, peer, 1)
		}
	}
}

func TestASaturatedLinkReachesNineTenthsOfItsRate(t *testing.T) {
	const rate, size, duration = 20 * mbit, 30_000, time.Minute
	eachTransport(t, func(t *testing.T, transport link.Transport) {
		for _, c := range []struct {
			leaves      int
			inward      bool
			queue, trip time.Duration
		}{
			{1, false, 2 * time.Second, 20 * ms}, {1, true, 2 * time.Second, 20 * ms},
			{1, false, 2 * time.Second, 200 * ms}, {1, true, 2 * time.Second, 200 * ms},
			{1, false, 50 * ms, 80 * ms}, {1, true, 50 * ms, 80 * ms},
			{8, false, 2 * time.Second, 80 * ms}, {8, true, 2 * time.Second, 80 * ms},
			{8, false, 50 * ms, 80 * ms}, {8, true, 50 * ms, 80 * ms},
		} {
			p := star(transport, c.leaves)
			p.Queue, p.access[0] = c.queue, link.Access{Up: rate, Down: rate}
			for i := range p.wires {
				p.wires[i].Path = link.Path{Out: c.trip / 2, Back: c.trip / 2}
				if c.inward {
					p.at(0, p.wires[i].B, saturate(size))
				}
			}
			if !c.inward {
				p.at(0, 0, saturate(size))
			}
			_, census := p.run(duration)
			if share := float64(census.Received*size*8) / duration.Seconds() / rate; share < 0.9 || share > 1 {
				t.Errorf("%+v: messages took %.1f%% of the rate", c, 100*share)
			}
		}
	})
}

func TestASteadyTrickleIsNeverHeldUp(t *testing.T) {
	p := star(link.Cubic, 1)
	for at := time.Duration(0); at < time.Second; at += 3 * ms { // seven of ten segments in flight
		p.at(at, 0, write(100))
	}
	nodes, _ := p.run(time.Minute)
	for _, h := range nodes[1].log {
		wantNear(t, "the delay", h.at-h.letter.written, 10*ms, 0.01)
	}
}

func TestLossIsAsFrequentAsAskedAndBurstsComeTogether(t *testing.T) {
	const messages, size = 4000, 8 * 1448
	delayed := map[float64]int{}
	for _, burst := range []float64{1, 5} {
		p := star(link.BBR, 1) // whose window loss does not shrink
		p.wires[0].Loss, p.LossBurst = 4e7, burst
		for i := range messages {
			p.at(time.Duration(i)*time.Second, 0, write(size))
		}
		nodes, _ := p.run(settled)
		sent := nodes[0].total(link.Up)
		wantNear(t, "the share sent again", float64(sent.Retransmitted)/float64(sent.Bytes-sent.Headers), 0.04, 0.15)
		for _, h := range nodes[1].log {
			if h.at-h.letter.written > 25*ms {
				delayed[burst]++
			}
		}
	}
	wantNear(t, "the messages hit by independent loss", delayed[1], messages*279/1000, 0.1) // 1 − 0.96⁸
	wantNear(t, "the messages hit by bursts", delayed[5], messages*94/1000, 0.15)           // 1 − 0.96 × 0.9917⁷
}

func TestAFullQueueDropsAndTheStreamRecovers(t *testing.T) {
	for _, d := range []link.Direction{link.Up, link.Down} {
		p := star(link.Cubic, 1)
		p.Queue = 5 * ms
		p.access[d] = link.Access{Up: mbit, Down: mbit}
		p.at(0, 0, write(100_000))
		nodes, census := p.run(time.Minute)
		if nodes[d].total(d).Drops == 0 || nodes[0].total(link.Up).Retransmitted == 0 || census.Received != 1 {
			t.Errorf("direction %d: %+v, %+v", d, nodes[d].usage, census)
		}
	}
}

func TestJitterAddsUpToItsLimit(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport link.Transport) {
		p := star(transport, 1)
		p.Jitter = 8 * ms
		for i := range 500 {
			p.at(time.Duration(i)*time.Second, 0, write(1))
		}
		nodes, _ := p.run(settled)
		var sum, most time.Duration
		for _, h := range nodes[1].log {
			sum, most = sum+h.at-h.letter.written, max(most, h.at-h.letter.written)
		}
		wantNear(t, "the mean delay", sum/500, 14*ms, 0.03)
		wantNear(t, "the longest", most, 18*ms, 0.01)
	})
}

func TestAStalledReaderAbsorbsOneBufferAndThenPushesBack(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport link.Transport) {
		p, trace := star(transport, 1), &journal{}
		p.Buffer, p.tracer = 30_000, trace
		p.at(0, 1, stall)
		p.at(time.Second, 0, writeMany(10, 10_000))
		p.at(time.Minute, 0, func(n *node) {
			wantNear(t, "what is unsent", n.Unsent(n.w, 0), 70_000, 0)
			n.AwaitRoom(n.w, 0, 1)
		})
		p.at(2*time.Minute, 1, resume)
		nodes, census := p.run(time.Hour)
		if got := nodes[1].log; census.Received != 10 || got[0].at != 2*time.Minute || got[3].at < 2*time.Minute+20*ms {
			t.Errorf("the reader saw %v", got)
		}
		if got := nodes[0].log; len(got) != 1 || got[0].what != "writable" || got[0].at < 2*time.Minute {
			t.Errorf("the writer saw %v", got)
		}
		for _, j := range trace.journeys {
			wantNear(t, "the time put down to the stall", j.Stall, 119*time.Second, 0.001)
		}
	})
}

func TestAMessageOnAnIdleStreamAllocatesNothing(t *testing.T) {
	for _, transport := range []link.Transport{link.Ideal, link.Cubic} {
		p, msg := star(transport, 1), &letter{size: 1000}
		p.at(0, 0, func(n *node) {
			n.Broadcast(n.w, msg, msg.size, protocol.NoPeer)
			if allocs := testing.AllocsPerRun(5, func() { n.Send(n.w, 0, msg, msg.size) }); allocs > 0 {
				t.Errorf("%s: %v allocations a message", transport, allocs)
			}
		})
		if _, census := p.run(time.Second); census.Received != 7 {
			t.Errorf("%s: %+v", transport, census)
		}
	}
}
