package engine_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// hopper passes tokens between nodes, with ties, hubs, far timers and events
// inside the window, and hashes the order in which each node sees them.
type hopper struct {
	t      *testing.T
	nodes  []hopNode
	inline bool
}

type hopNode struct {
	random rng.Stream
	seq    uint32
	last   engine.Time
	chain  uint64
}

const hopLatency = time.Millisecond

func (h *hopper) handle(w *engine.Worker) {
	for ev := w.Next(); ev != nil; ev = w.Next() {
		for more := true; more; {
			more = h.hop(w, ev)
		}
	}
}

// hop moves a token on, and says whether it stayed and is to be handled inline.
func (h *hopper) hop(w *engine.Worker, ev *engine.Event) bool {
	n := &h.nodes[ev.Node]
	if w.Now() < n.last {
		h.t.Errorf("node %d went back from %v to %v", ev.Node, n.last, w.Now())
	}
	n.last, n.chain = w.Now(), rng.Mix(n.chain^uint64(w.Now())^uint64(ev.A)<<40)
	to, at := engine.NodeID(n.random.Intn(len(h.nodes))), w.Now()+hopLatency*time.Duration(1+n.random.Intn(3))
	switch choice := n.random.Intn(100); {
	case choice < 30:
		to, at = ev.Node, w.Now()+100*time.Microsecond*time.Duration(n.random.Intn(4))
		if h.inline && w.Advance(at) {
			return true
		}
	case choice < 50:
		to = 0
	case choice == 99:
		at += 2 * time.Second
	}
	next := w.Schedule(to, at, engine.Kind(ev.A%2))
	n.seq++
	next.Source, next.Seq, next.A = uint32(ev.Node), n.seq, ev.A
	return false
}

func runHops(t *testing.T, c engine.Config, inline bool, stops ...engine.Time) (chains []uint64) {
	t.Helper()
	const tokens = 3000
	c.Nodes, c.Seed = 300, 1
	e, h := engine.New(c), &hopper{t: t, nodes: make([]hopNode, c.Nodes), inline: inline}
	for i := range h.nodes {
		h.nodes[i].random = rng.New(1, "hop", uint64(i))
	}
	for i := range uint32(tokens) {
		ev := e.Worker(0).Schedule(engine.NodeID(i%300), 0, 0)
		ev.Source, ev.A = 1000+i, i
	}
	for _, until := range append(stops, 2100*time.Millisecond) {
		if err := e.Run(t.Context(), until, h.handle); err != nil {
			t.Fatal(err)
		}
	}
	if left := len(slices.Collect(e.Pending())); left != tokens {
		t.Errorf("%d of %d tokens are left", left, tokens)
	}
	for _, n := range h.nodes {
		chains = append(chains, n.chain)
	}
	return chains
}

func TestOnlyTheSeedAndTheEventsShapeARun(t *testing.T) {
	plain := engine.Config{Lookahead: hopLatency, Workers: 1}
	want := runHops(t, plain, false)
	for name, got := range map[string][]uint64{
		"2 workers":       runHops(t, engine.Config{Lookahead: hopLatency, Workers: 2}, false),
		"7 workers":       runHops(t, engine.Config{Lookahead: hopLatency, Workers: 7}, true),
		"half the window": runHops(t, engine.Config{Lookahead: hopLatency / 2, Workers: 2}, true),
		"a tiny window":   runHops(t, engine.Config{Lookahead: time.Microsecond, Workers: 2}, true),
		"inline":          runHops(t, plain, true),
		"resumed":         runHops(t, plain, true, 0, 1100*time.Microsecond, 1200*time.Microsecond, time.Second),
	} {
		if !slices.Equal(got, want) {
			t.Errorf("%s changed the run", name)
		}
	}
}

func TestSimultaneousEventsFavourNoSource(t *testing.T) {
	const sources, races = 4, 4000
	e := engine.New(engine.Config{Nodes: 1, Lookahead: time.Millisecond, Workers: 1, Seed: 1})
	for race := range engine.Time(races) {
		for source := range uint32(sources) {
			e.Worker(0).Schedule(0, race, 0).Source = source
		}
	}
	var wins [sources]int
	last := engine.Time(-1)
	err := e.Run(t.Context(), time.Second, func(w *engine.Worker) {
		for ev := w.Next(); ev != nil; ev = w.Next() {
			if ev.At != last {
				wins[ev.Source]++
			}
			last = ev.At
		}
	})
	if err != nil || slices.Min(wins[:]) < races/sources*9/10 {
		t.Errorf("wins by source: %v, error %v", wins, err)
	}
}

func TestARunEndsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e := engine.New(engine.Config{Nodes: 1, Lookahead: time.Millisecond})
	e.Worker(0).Schedule(0, 0, 0)
	err := e.Run(ctx, time.Hour, func(w *engine.Worker) {
		for ev := w.Next(); ev != nil; ev = w.Next() {
			w.Schedule(0, ev.At+time.Second, 0)
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || e.Worker(0).Now() != 0 {
		t.Errorf("ended at %v with %v", e.Worker(0).Now(), err)
	}
}

func TestReachingAnotherNodeInsideTheWindowPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	e := engine.New(engine.Config{Nodes: 2, Lookahead: time.Millisecond})
	e.Worker(0).Schedule(0, 0, 0)
	_ = e.Run(t.Context(), time.Hour, func(w *engine.Worker) {
		w.Next()
		w.Schedule(1, time.Microsecond, 0)
	})
}
