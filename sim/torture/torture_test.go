package torture_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/torture"
)

// faulty is the flood, with a fault between each node and its host.
type faulty struct {
	flood.Model
	plant func(h *host)
}

func (f faulty) Prepare(w *sim.World) (sim.Plan, error) {
	plan, err := f.Model.Prepare(w)
	return &faultyPlan{Plan: plan, Carrier: plan.(sim.Carrier), plant: f.plant}, err
}

type faultyPlan struct {
	sim.Plan
	sim.Carrier
	plant  func(h *host)
	shared int
}

func (p *faultyPlan) Agent(env sim.Env) sim.Agent {
	h := &host{Env: env, shared: &p.shared, broadcast: env.Broadcast, copied: env.Copied, accepted: env.Accepted}
	p.plant(h)
	return p.Plan.Agent(h)
}

type host struct {
	sim.Env
	shared    *int
	broadcast func(protocol.Message, protocol.Peer)
	copied    func(protocol.Copies)
	accepted  func(protocol.Key, protocol.Peer)
}

func (h *host) Broadcast(m protocol.Message, except protocol.Peer) { h.broadcast(m, except) }
func (h *host) Copied(c protocol.Copies)                           { h.copied(c) }
func (h *host) Accepted(k protocol.Key, from protocol.Peer)        { h.accepted(k, from) }

var faults = []struct {
	name  string
	check torture.Check
	says  string
	plant func(h *host)
}{
	{"large messages are not relayed", torture.Delivery, "still lacks item", func(h *host) {
		h.broadcast = func(m protocol.Message, except protocol.Peer) {
			if except == protocol.NoPeer || m.Size() < 1000 {
				h.Env.Broadcast(m, except)
			}
		}
	}},
	{"duplicates go uncounted", torture.Invariants, "copies are not conserved", func(h *host) {
		h.copied = func(c protocol.Copies) {
			if c.Duplicate == 0 {
				h.Env.Copied(c)
			}
		}
	}},
	{"a late delivery panics", torture.Invariants, "panic: too late", func(h *host) {
		h.accepted = func(k protocol.Key, from protocol.Peer) {
			if h.Env.Accepted(k, from); h.Now() > 21*time.Second {
				panic("too late")
			}
		}
	}},
	{"a key's value matters", torture.Repeatability, "with no trace and ", func(h *host) {
		h.accepted = func(k protocol.Key, from protocol.Peer) {
			if h.Env.Accepted(k, from); k == 3 {
				h.Env.Copied(protocol.Copies{ReceivedBytes: int(h.Now())})
			}
		}
	}},
	{"nodes share state", torture.Repeatability, "with no trace and ", func(h *host) {
		h.copied = func(c protocol.Copies) {
			*h.shared++
			c.ReceivedBytes += *h.shared * int(h.Self())
			h.Env.Copied(c)
		}
	}},
	{"tracing changes behaviour", torture.Repeatability, "with no trace, ", func(h *host) {
		h.broadcast = func(m protocol.Message, except protocol.Peer) {
			if h.Tracing() {
				except = protocol.NoPeer
			}
			h.Env.Broadcast(m, except)
		}
	}},
}

func load(t *testing.T, m sim.Model, text string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.LoadBytes("scenario.yaml", []byte(text), []*scenarios.Protocol{sim.Declare(m)})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t *testing.T, m sim.Model, c torture.Campaign) *torture.Result {
	t.Helper()
	result, err := torture.Run(t.Context(), m, c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func replay(t *testing.T, m sim.Model, text string) *torture.Result {
	t.Helper()
	result, err := torture.Replay(t.Context(), m, load(t, m, text))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAFaultIsFoundShrunkAndReplayed(t *testing.T) {
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			m := faulty{plant: fault.plant}
			found := run(t, m, torture.Campaign{Seed: 1, Runs: 200, Workers: 1}).Failure
			if found == nil || found.Check != fault.check || !strings.Contains(found.Message, fault.says) {
				t.Fatalf("found %v, want a failure of %s that says %q", found, fault.check, fault.says)
			}
			if s := load(t, m, found.Scenario); s.Nodes() > 5 || len(s.Sources) > 1 || len(s.Events) > 2 {
				t.Errorf("the scenario is still large:\n%s", found.Scenario)
			}
			if again := replay(t, m, found.Scenario).Failure; again == nil || again.Error() != found.Error() {
				t.Errorf("the replay found %v, want %v", again, found)
			}
			if sound := replay(t, flood.Model{}, found.Scenario).Failure; sound != nil {
				t.Errorf("the scenario fails without the fault: %v", sound)
			}
		})
	}
}

func TestWorkersDoNotChangeWhatIsFound(t *testing.T) {
	for _, m := range []sim.Model{flood.Model{}, faulty{plant: faults[2].plant}} {
		one := run(t, m, torture.Campaign{Seed: 1, Runs: 30, Workers: 1})
		three := run(t, m, torture.Campaign{Seed: 1, Runs: 30, Workers: 3})
		if one.Failure != nil && three.Failure != nil {
			three.Failure.Stack = one.Failure.Stack
		}
		if !reflect.DeepEqual(one, three) {
			t.Errorf("one worker found %+v, and three %+v", one, three)
		}
	}
}

func TestARunDependsOnlyOnItsOwnSeed(t *testing.T) {
	deliveries := func(seed uint64, runs int) int {
		return run(t, flood.Model{}, torture.Campaign{Seed: seed, Runs: runs}).Deliveries
	}
	if first, rest, all := deliveries(1, 4), deliveries(5, 4), deliveries(1, 8); first+rest != all || first == rest {
		t.Errorf("seeds 1 to 4 made %d deliveries and 5 to 8 made %d, but all made %d", first, rest, all)
	}
}

const pair = "protocol: flood\nduration: 5s\nnodes: {a: {count: 2, shape: line}}\nworkload: {w: {from: a.0, count: 3, at: 1s}}\n"

func TestMissingPairsAreTalliedByCause(t *testing.T) {
	for _, c := range []struct {
		m            sim.Model
		events, want string
	}{
		{flood.Model{}, "[{at: 500ms, for: 2s, crash: a.1}]", "the one copy was lost when its stream closed"},
		{flood.Model{}, "[{at: 0s, for: 2s, crash: a.1}]", "there was no stream when the neighbour first saw it"},
		{flood.Model{}, "[{at: 500ms, partition: a.1}]", "the network never heals"},
		{struct{ sim.Model }{flood.Model{}}, "[{at: 0s, for: 2s, crash: a.1}]", "the model promises nothing"},
	} {
		if r := replay(t, c.m, pair+"events: "+c.events); r.Failure != nil || !reflect.DeepEqual(r.Missing, map[string]int{c.want: 3}) {
			t.Errorf("%s: got %v and %v, want 3 of %q", c.events, r.Failure, r.Missing, c.want)
		}
	}
}

func TestACopyThatAwaitsProcessingWhenItsStreamClosesIsAccountedFor(t *testing.T) {
	r := replay(t, flood.Model{}, pair+"params: {message_time: 1s}\nnetwork: {latency: 10ms}\nevents: [{at: 1.5s, for: 1s, crash: a.1}]")
	if r.Failure != nil || r.Missing["the one copy was lost when its stream closed"] != 3 {
		t.Errorf("got %v and %v", r.Failure, r.Missing)
	}
}

// fussy refuses every scenario.
type fussy struct{ flood.Model }

func (fussy) Prepare(*sim.World) (sim.Plan, error) { return nil, errors.New("not today") }

func TestAModelThatRefusesEverythingIsAnErrorAndNoPass(t *testing.T) {
	if _, err := torture.Run(t.Context(), fussy{}, torture.Campaign{Runs: 1}); err == nil || !strings.Contains(err.Error(), "not today") {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptIsNoFailure(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := torture.Run(ctx, flood.Model{}, torture.Campaign{Runs: 1000, Progress: func(int) { interrupt() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
