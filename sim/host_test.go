package sim_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim"
)

const (
	ms    = time.Millisecond
	alone = "nodes: {a: {count: 1}}\n"
	pair  = "network: {latency: 10ms, transport: ideal}\nnodes: {a: {count: 1, dial: {b: 1}}, b: {count: 1}}\n"
)

// tell runs a scenario and compares one node's diary with a story.
func tell(t *testing.T, d *diary, scenario string, node int, story string, opts ...sim.Option) {
	t.Helper()
	if err := d.run(t, scenario, opts...); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(d.pages[node], ", "); got != story {
		t.Errorf("node %d saw\n%s\nand should have seen\n%s", node, got, story)
	}
}

func TestATimerFiresOnceAtItsLastSetting(t *testing.T) {
	tell(t, &diary{start: func(n *diarist) {
		n.SetTimer(1, 5*ms)
		n.SetTimer(1, 9*ms)
		n.SetTimer(2, 5*time.Second)
		n.SetTimer(2, 3*ms)
		n.SetTimer(3, 4*ms)
		n.SetTimer(3, protocol.Never)
		n.SetTimer(4, -ms)
	}}, alone, 0, "0s timer 4, 3ms timer 2, 9ms timer 1")
}

func TestWorkThatStraddlesTimersIsOneEventAnItemInAnyWindow(t *testing.T) {
	d := &diary{start: func(n *diarist) {
		n.Work(n, 4, 20*ms)
		n.SetTimer(2, 40*ms)
		n.SetTimer(1, 40*ms)
		n.SetTimer(0, 40*ms)
		n.SetTimer(3, 70*ms)
	}}
	for halvings := range 12 {
		tell(t, d, "network: {latency: 1s}\n"+alone, 0, // G15
			"20ms item 0, 40ms timer 0, 40ms item 1, 40ms timer 1, 40ms timer 2, 60ms item 2, 70ms timer 3, 80ms item 3",
			sim.NarrowWindows(halvings))
	}
}

func TestWorkersTakeItemsInOrderAndFinishWhenTheyFinish(t *testing.T) {
	tell(t, &diary{start: func(n *diarist) {
		n.SetWorkers(2)
		n.Work(n, 1, 25*ms)
		n.Work(n, 3, 10*ms)
	}}, alone, 0, "10ms item 0, 20ms item 1, 25ms item 0, 30ms item 2")
}

func TestACrashTakesTimersAndWorkWithItButNotPosts(t *testing.T) {
	tell(t, &diary{start: func(n *diarist) {
		if n.Now() == 0 {
			n.SetTimer(1, 3*time.Second)
			n.Work(n, 1, 3*time.Second)
			n.Post(n.Self(), 1500*ms, "note")
		}
	}}, alone+"events: [{at: 1s, for: 1s, crash: a}]", 0, "1.5s note from 0")
}

func TestAnItemWaitsForAPublisherThatIsDown(t *testing.T) {
	tell(t, &diary{}, "nodes: {a: {count: 1, start: 2s}}\nworkload: {w: {from: a, count: 1, at: 1s, size: 1B}}", 0, "2s publish 0")
}

func TestADiallerRedialsWithADoublingWait(t *testing.T) {
	// Refused at 20 ms, 1.04 s and 3.06 s, a round trip after each dial.
	tell(t, &diary{}, strings.Replace(pair, "b: {count: 1}", "b: {count: 1, start: 4s}", 1), 0, "7.08s opened")
}

func TestADisconnectIsToldToBothEndsAndRedialled(t *testing.T) {
	d := &diary{
		start: func(n *diarist) { n.SetTimer(protocol.Timer(n.Self()), time.Second) },
		fired: func(n *diarist, t protocol.Timer) {
			if t == 0 {
				n.Disconnect(0)
			}
		},
	}
	tell(t, d, pair, 0, "0s opened, 1s timer 0, 1s closed, 2.02s opened")
	tell(t, d, pair, 1, "0s opened, 1s timer 1, 1.010001s closed, 2.01s opened")
}

func TestBytesThatDoNotDecodeCloseTheStream(t *testing.T) {
	d := &diary{
		start: func(n *diarist) { n.SetTimer(protocol.Timer(n.Self()), 9*time.Second) },
		fired: func(n *diarist, t protocol.Timer) {
			if t == 0 {
				n.Send(0, protocol.Raw{8, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0})
			}
		},
	}
	if err := d.run(t, pair); err != nil {
		t.Fatal(err)
	}
	if page := d.pages[1]; len(page) != 4 || !strings.HasSuffix(page[2], "received") || !strings.HasSuffix(page[3], "closed") {
		t.Errorf("the receiver saw %q", page)
	}
}

func TestTheEarliestPanicIsReportedWithAnyNumberOfWorkers(t *testing.T) {
	d := &diary{
		start: func(n *diarist) { n.SetTimer(1, time.Second+time.Duration(200-n.Self())) },
		fired: func(n *diarist, _ protocol.Timer) {
			if n.Self()%10 == 7 {
				panic("planted")
			}
		},
	}
	for _, workers := range []int{1, 2, 7} {
		var f *sim.Failure
		if err := d.run(t, "seed: 5\nnodes: {a: {count: 200}}", sim.Workers(workers)); !errors.As(err, &f) {
			t.Fatalf("got %v", err)
		}
		if f.Node != 197 || f.At != time.Second+3 || f.Seed != 5 || f.Invariant || !strings.Contains(string(f.Stack), "host_test.go") {
			t.Errorf("%d workers: %v\n%s", workers, f, f.Stack)
		}
	}
}

func TestInvariantsAreCheckedAfterEachEventOnlyWhenAskedFor(t *testing.T) {
	broken := errors.New("broken")
	d := &diary{start: func(n *diarist) { n.Work(n, 3, ms) }}
	d.check = func(*diarist) error {
		if slices.Contains(d.pages[0], "2ms item 1") {
			return broken
		}
		return nil
	}
	if err := d.run(t, alone); err != nil {
		t.Errorf("unasked: %v", err)
	}
	var f *sim.Failure
	if err := d.run(t, alone, sim.Invariants()); !errors.As(err, &f) || !f.Invariant || f.At != 2*ms || !errors.Is(err, broken) {
		t.Errorf("asked: %v", err)
	}
}
