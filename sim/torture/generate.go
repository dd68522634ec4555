package torture

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// drain is how long a network is first given to settle, once every fault has ended.
const drain = time.Minute

// generator writes one random scenario.
type generator struct {
	dice
	duration time.Duration
	lossy    bool // the transport can lose packets
	tight    bool // links are slow and buffers small, so that queues fill
	groups   []group
}

type group struct {
	name  string
	count int
}

// generate returns the scenario of one seed, as a draft and as loaded.
func (s *subject) generate(seed uint64) (draft, *scenarios.Scenario, error) {
	const attempts = 200
	var refusal error
	for attempt := range uint64(attempts) {
		g := generator{dice: dice{s, rng.New(seed, "torture", attempt)}}
		d := g.scenario(seed)
		scenario, err := s.load(d)
		if refusal = err; err == nil {
			return d, scenario, nil
		}
	}
	return draft{}, nil, fmt.Errorf("%s refused %d random scenarios in a row; narrow them with torture.Terms. The last refusal: %s", s.declared.Name, attempts, refusal.Error())
}

func (g *generator) scenario(seed uint64) draft {
	g.duration = g.time(2*time.Second, 20*time.Second)
	g.tight = g.chance(25)
	for i := range g.between(1, 3) {
		g.groups = append(g.groups, group{string(rune('a' + i)), g.between(1, 3)})
	}
	g.groups[0].count += g.between(1, 2)

	nodes, workload, events := newMap(), newMap(), newList()
	network := g.network()
	for i, gr := range g.groups {
		nodes.put(gr.name, g.group(i))
	}
	for i := range g.between(1, 3) {
		workload.put("w"+strconv.Itoa(i), g.source())
	}
	for range g.pick(0, 1, 1, 2, 3, 5) {
		events.add(g.event())
	}
	if g.chance(2) {
		nodes.put("crowd", g.crowd())
	}
	params := g.params()
	return newMap().set("protocol", g.declared.Name).set("seed", strconv.FormatUint(seed, 10)).
		set("duration", text(g.duration)).set("drain", text(drain)).
		put("network", network).put("params", params).put("nodes", nodes).put("workload", workload).put("events", events)
}

// params keeps some runs near the defaults and takes others far, since each kind
// hides faults that the other shows.
func (g *generator) params() draft {
	var together []string
	if g.tight && len(g.Together) > 0 {
		together = g.pick(g.Together...)
	}
	return g.settings(newMap(), "", g.declared.Constants(), g.pick(0, 10, 25, 50), together...)
}

// crowd gives the first group's nodes more peers than a word has bits.
func (g *generator) crowd() draft {
	d := newMap().set("count", strconv.Itoa(g.between(65, 70))).put("dial", newMap().inline().set(g.groups[0].name, "all"))
	if roles := g.declared.Roles; len(roles) > 0 {
		d.set("role", g.pick(roles...))
	}
	return d
}

func text(d time.Duration) string { return param.Duration(d).String() }

// maybe sets a key to a quantity, with the given chance.
func (g *generator) maybe(percent int, d draft, key string, u param.Unit, list string) {
	if g.chance(percent) {
		d.set(key, g.quantity(u, list))
	}
}

// whenTight raises a chance in a tight scenario.
func (g *generator) whenTight(percent int) int {
	if g.tight {
		return 90
	}
	return percent
}

func (g *generator) network() draft {
	transport := g.pick(scenarios.Cubic, scenarios.Cubic, scenarios.BBR, scenarios.Ideal)
	d := newMap().inline().set("transport", string(transport))
	d.set("latency", g.pick("geo", "50us", "1ms", "10ms", "100ms", "300ms", "1ms..20ms", "10ms..150ms"))
	g.maybe(30, d, "jitter", param.UnitDuration, "100us..100ms")
	g.maybe(50, d, "timeout", param.UnitDuration, "2s..30s")
	g.maybe(g.whenTight(20), d, "buffer", param.UnitBytes, "1KiB..16KiB")
	if g.chance(30) {
		d.set("redial", g.pick("100ms..2s", "500ms", "2s..16s", "never"))
	}
	if g.lossy = transport != scenarios.Ideal; g.lossy {
		g.maybe(40, d, "loss", param.UnitRatio, "0.1%..5%")
		g.maybe(20, d, "loss_burst", param.UnitNumber, "2, 4")
		g.maybe(30, d, "queue", param.UnitDuration, "20ms..1s")
		if g.chance(20) {
			d.set("idle_restart", "false")
		}
	}
	return d
}

// group makes the first group honest and connected, and has each other dial into
// those before it or be dialled by them.
func (g *generator) group(i int) draft {
	own := g.groups[i]
	d := newMap().set("count", strconv.Itoa(own.count))
	if roles := g.declared.Roles; i > 0 && len(roles) > 0 {
		d.set("role", g.pick(roles...))
	}
	if i > 0 && len(g.declared.Behaviours) > 0 && g.chance(35) {
		d.put("behaviour", g.behaviour())
	}
	g.connect(d, i)
	g.maybe(g.whenTight(20), d, "up", param.UnitBitRate, "50kbit/s..500kbit/s, 200kbit/s..20Mbit/s")
	g.maybe(25, d, "down", param.UnitBitRate, "200kbit/s..20Mbit/s")
	g.maybe(10, d, "latency", param.UnitDuration, "1ms..100ms")
	g.maybe(8, d, "inbound", param.UnitCount, "0..3")
	if g.chance(25) {
		d.set("start", "0s.."+text(g.time(time.Second, g.duration)))
	}
	if g.declared.ReadsWallClock && g.chance(15) {
		d.set("skew", "-3s..3s")
	}
	if g.chance(12) {
		d.set("replace_peers", "true")
	}
	g.settings(d, "", g.declared.GroupKeys, 35)
	if g.chance(20) {
		d.put("params", g.overrides(func(string) bool { return true }))
	}
	return d
}

func (g *generator) behaviour() draft {
	b := g.pick(g.declared.Behaviours...)
	if settings := g.settings(newMap(), b.Name+".", b.Settings, 70); len(settings.Content) > 0 {
		return newMap().inline().put(b.Name, settings)
	}
	return word(b.Name)
}

func (g *generator) connect(d draft, i int) {
	dial := newMap().inline()
	switch own := g.groups[i]; {
	case own.count > 2 && g.chance(30):
		dial.set(own.name, "1")
	case own.count > 1 && (i == 0 || g.chance(40)):
		d.set("shape", string(g.pick(scenarios.Mesh, scenarios.Line, scenarios.Ring, scenarios.Star)))
	}
	for j, other := range g.groups {
		if j == 0 && i > 0 || j != i && g.chance(25) {
			dial.set(other.name, g.pick("1", "1", "2", "all"))
		}
	}
	d.put("dial", dial)
}

func (g *generator) source() draft {
	from := g.groups[0]
	if g.chance(35) {
		from = g.pick(g.groups...)
	}
	d := newMap().inline().set("from", from.name)
	switch g.random.Intn(6) {
	case 0:
		d.set("count", g.quantity(param.UnitCount, "1..20")).set("preload", "true")
	case 1, 2:
		d.set("count", g.quantity(param.UnitCount, "2..30")).set("at", text(g.time(0, g.duration-time.Second)))
	case 3:
		d.set("rate", g.quantity(param.UnitRate, "0.3/s..1/s")).set("to_all", "true").set("spread", text(g.time(0, time.Second)))
	default:
		d.set("rate", g.quantity(param.UnitRate, "0.5/s..2/s")).set("arrivals", g.pick("poisson", "even"))
	}
	size := g.quantity(param.UnitBytes, g.Values["size"])
	if sizes := g.declared.Sizes; len(sizes) > 0 && g.chance(25) {
		size = g.pick(sizes...)
	}
	return g.settings(d.set("size", size), "", g.declared.SourceKeys, 35)
}

func (g *generator) target() string {
	of := g.pick(g.groups...)
	return g.pick(of.name, "1 of "+of.name, "1 of "+of.name, "50% of "+of.name, "1 of all")
}

// event draws a fault that ends, or a departure.
func (g *generator) event() draft {
	kinds := []scenarios.Variant{}
	for _, kind := range []scenarios.EventKind{scenarios.Partition, scenarios.Degrade, scenarios.Crash, scenarios.Churn, scenarios.Stall, scenarios.Change} {
		kinds = append(kinds, scenarios.Variant{Name: string(kind)})
	}
	e := g.pick(append(kinds, g.declared.Events...)...)
	d := newMap().inline().set("at", text(g.time(0, g.duration)))
	if g.chance(4) {
		return d.set(string(scenarios.Leave), "1 of all")
	}
	d.set("for", g.quantity(param.UnitDuration, "10ms..2s, 1s..15s, 5s..35s")).set(e.Name, g.target())
	g.detail(d, scenarios.EventKind(e.Name))
	return g.settings(d, e.Name+".", e.Settings, 70)
}

func (g *generator) detail(d draft, kind scenarios.EventKind) {
	switch kind {
	case scenarios.Partition:
		if g.chance(30) {
			d.set("one_way", "true")
		}
	case scenarios.Degrade:
		d.set(g.pick("up", "down"), g.quantity(param.UnitBitRate, "5kbit/s..1Mbit/s"))
		g.maybe(40, d, "latency", param.UnitDuration, "10ms..2s")
		if g.lossy {
			g.maybe(50, d, "loss", param.UnitRatio, "2%..100%")
		}
	case scenarios.Churn:
		d.set("uptime", g.quantity(param.UnitDuration, "500ms..5s")).set("downtime", g.quantity(param.UnitDuration, "10ms..3s"))
		fallthrough
	case scenarios.Crash:
		if g.chance(35) {
			d.set("wipe", "true")
		}
	case scenarios.Change:
		d.put("params", g.overrides(func(name string) bool {
			return name == scenarios.MessageTime || g.Configurable && !slices.Contains(g.Fixed, name)
		}))
	}
}
