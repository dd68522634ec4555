package topology

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

const ms = time.Millisecond

// build makes the graph of some YAML, beside files given as names and texts in turn.
func build(t testing.TB, text string, files ...string) *Graph {
	t.Helper()
	dir := ""
	for i := 0; i < len(files); i += 2 {
		if dir == "" {
			dir = t.TempDir()
		}
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	s, err := scenarios.LoadBytes(filepath.Join(dir, "test.yaml"), []byte("protocol: p\nduration: 1m\n"+text), []*scenarios.Protocol{{Name: "p"}})
	if err != nil {
		t.Fatal(err)
	}
	g, err := Build(s)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// dialled counts whom each node dials, and checks that no pair has two links.
func dialled(t *testing.T, g *Graph) []int {
	t.Helper()
	counts, pairs := make([]int, len(g.Nodes)), map[[2]ID]bool{}
	for _, l := range g.Links {
		pair := [2]ID{min(l.Dialler, l.Listener), max(l.Dialler, l.Listener)}
		if pairs[pair] || l.Dialler == l.Listener {
			t.Fatalf("the link %v is a duplicate or a loop", l)
		}
		pairs[pair] = true
		if counts[l.Dialler]++; l.Both {
			counts[l.Listener]++
		}
	}
	return counts
}

func TestDiallingAddsExactlyItsLinksEvenWhenNoPairIsSpare(t *testing.T) {
	for seed := range 30 {
		for nodes, peers := range map[string]int{
			"{a: {count: 200, dial: {a: 8}}}":                            8,
			"{a: {count: 20, dial: {a: 8}}}":                             8,
			"{a: {count: 18, dial: {a: 8}}}":                             8,
			"{a: {count: 17, dial: {a: 8}}}":                             8,
			"{a: {count: 6, dial: {b: 3}}, b: {count: 6, dial: {a: 3}}}": 3,
		} {
			g := build(t, fmt.Sprintf("seed: %d\nnodes: %s", seed, nodes))
			if counts := dialled(t, g); slices.Min(counts) != peers || len(g.Links) != peers*len(g.Nodes) || len(g.Warnings()) > 0 {
				t.Fatalf("seed %d, %s: %d links, dialling %v, %v", seed, nodes, len(g.Links), counts, g.Warnings())
			}
		}
	}
}

func TestTooFewNodesShareTheirLinksAndSaySo(t *testing.T) {
	g := build(t, "nodes: {a: {count: 10, dial: {a: 8}}}")
	if counts := dialled(t, g); slices.Min(counts) != 8 || slices.Max(counts) != 8 || len(g.Links) != 45 || len(g.Warnings()) != 1 {
		t.Errorf("%d links, dialling %v, %v", len(g.Links), counts, g.Warnings())
	}
}

func TestBothEndsDialOnlyWhereBothAreToldTo(t *testing.T) {
	g := build(t, "nodes: {a: {count: 3, dial: {a: all}}, b: {dial: {a: all}}}")
	if got := dialled(t, g); !slices.Equal(got, []int{2, 2, 2, 3}) {
		t.Errorf("dialling %v", got)
	}
	if g.Add(0, 3) || g.Add(1, 1) || dialled(t, g)[0] != 3 {
		t.Error("Add should only have made node 0 dial back")
	}
}

func TestShapes(t *testing.T) {
	for shape, want := range map[string]string{
		"mesh": "45 9 9 1", "line": "9 1 2 9", "ring": "10 2 2 5", "star": "9 1 9 2",
		"{small-world: {links: 2, rewire: 0%}}": "20 4 4 3",
	} {
		g := build(t, "nodes: {a: {count: 10, shape: "+shape+"}}")
		dialled(t, g)
		if s := g.Summary(); fmt.Sprint(s.Links, s.DegreeMin, s.DegreeMax, s.Diameter) != want || !s.Exact || s.Components != 1 {
			t.Errorf("%s: got %+v, want links, degrees and diameter %s", shape, s, want)
		}
	}
}

func TestRandomShapesHaveTheirCharacter(t *testing.T) {
	world := build(t, "nodes: {a: {count: 500, shape: small-world}}")
	dialled(t, world)
	if s := world.Summary(); s.Links != 2000 || s.Diameter > 12 { // 63 without rewiring
		t.Errorf("small world: %+v", s)
	}
	free := build(t, "nodes: {a: {count: 500, shape: {scale-free: 2}}}")
	dialled(t, free)
	if s := free.Summary(); s.Links != 997 || s.DegreeMin != 2 || s.DegreeMax < 30 || s.Components != 1 {
		t.Errorf("scale-free: %+v", s)
	}
}

func TestADisconnectedGraphIsSaidSo(t *testing.T) {
	g := build(t, "nodes: {a: {count: 2}, b: {count: 5, shape: line}}")
	if s := g.Summary(); s.Components != 3 || s.Largest != 5 || s.Diameter != 4 || !strings.Contains(fmt.Sprint(g.Warnings()), "disconnected") {
		t.Errorf("%+v, %v", s, g.Warnings())
	}
}

func TestTheGraphDependsOnlyOnItsOwnKeys(t *testing.T) {
	const nodes = "nodes:\n  a: {count: 50, dial: {a: 3}, start: 0s..9s}\n"
	g := build(t, nodes)
	more := build(t, nodes+"  b: {count: 9, dial: {a: 1}}\nnetwork: {jitter: 1ms}\nparams: {message_time: 1ms}")
	if !slices.Equal(g.Nodes, more.Nodes[:50]) || !slices.Equal(g.Links, more.Links[:150]) || g.Path(1, 2) != more.Path(1, 2) {
		t.Error("another group moved the first")
	}
	if slices.Equal(g.Links, build(t, nodes+"seed: 2").Links) {
		t.Error("the seed changed nothing")
	}
}

func TestPathsAddUpTheirParts(t *testing.T) {
	g := build(t, `network: {latency: 40ms, loss: 10%}
nodes: {a: {count: 2}, home: {latency: 5ms, loss: 10%}}
links: [{from: a.0, to: home, latency: 1ms, loss: 50%}]`)
	got := []Path{g.Path(0, 1), g.Path(1, 2), g.Path(2, 0)}
	if want := []Path{{40 * ms, 40 * ms, 100e6}, {45 * ms, 45 * ms, 190e6}, {6 * ms, 6 * ms, 595e6}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestImportedPathsKeepTheirDirection(t *testing.T) {
	edges := build(t, "network: {topology: e.csv}\nnodes: {a: {}, b: {}}", "e.csv", "x,y,10ms\ny,x,20ms")
	matrix := build(t, "network: {latency: {rtt_matrix: m.csv}}\nnodes: {a: {regions: x}, b: {regions: y}}", "m.csv", ",x,y\nx,,20\ny,40,")
	shadow := build(t, "network: {topology: g.gml}\nnodes: {a: {}, b: {down: 7Mbps}}", "g.gml", `graph [ directed 1
node [ id 0 ] node [ id 1 host_bandwidth_up "5 Mbit" host_bandwidth_down "6 Mbit" ]
edge [ source 0 target 1 latency "10 ms" ] edge [ source 1 target 0 latency "20 ms" ] ]`)
	for i, g := range []*Graph{edges, matrix, shadow} {
		if there, back := g.Path(0, 1), g.Path(1, 0); there != (Path{10 * ms, 20 * ms, 0}) || back != (Path{20 * ms, 10 * ms, 0}) {
			t.Errorf("graph %d: %v and %v", i, there, back)
		}
	}
	if n := shadow.Nodes[1]; n.Up != 5e6 || n.Down != 7e6 {
		t.Errorf("got %+v, want the file's uplink and the group's downlink", n)
	}
}

func TestNoPathBeatsTheLeastLatency(t *testing.T) {
	for _, latency := range []string{"geo", "10ms..150ms"} {
		g := build(t, "network: {latency: "+latency+"}\nnodes: {a: {count: 100, latency: 1ms..2ms}}")
		least := time.Hour
		for a := range ID(100) {
			for b := range a {
				least = min(least, g.Path(a, b).Out, g.Path(a, b).Back)
			}
		}
		if bound := g.MinLatency(); bound > least || bound < least-3*ms {
			t.Errorf("%s: the bound is %v and the least latency %v", latency, bound, least)
		}
	}
}

func TestGeoFollowsTheFit(t *testing.T) {
	all, paths := slices.Concat(cities...), cityPaths()
	for _, a := range all {
		for _, b := range all {
			const radians = math.Pi / 180
			x, y := math.Sin((a.latitude-b.latitude)*radians/2), math.Sin((a.longitude-b.longitude)*radians/2)
			haversine := 2 * earthRadiusKm * math.Asin(math.Sqrt(x*x+math.Cos(a.latitude*radians)*math.Cos(b.latitude*radians)*y*y))
			if got := distanceKm(a, b); math.Abs(got-haversine) > 0.01 {
				t.Fatalf("%s to %s: %v km, want %v", a.name, b.name, got, haversine)
			}
		}
	}
	// 5,570 km: (12.5 + 0.0173 × 5570) × 0.88 / 2.
	from, to := slices.Index(paths.Names, "London"), slices.Index(paths.Names, "New York")
	if got := paths.Latency[from*len(all)+to]; got.Round(ms/10) != 47900*time.Microsecond {
		t.Errorf("London to New York takes %v", got)
	}
}

func TestTargetsSelectTheirShare(t *testing.T) {
	g := build(t, `nodes: {a: {count: 100, regions: {europe: 63%, north-america: 29%, asia: 8%}}, b: {count: 10, regions: asia}}
events:
  - {at: 1s, partition: asia}
  - {at: 1s, partition: 25% of a in asia, from: b.3}
  - {at: 1s, partition: 60 of a, from: 50% of a}`)
	for i, want := range [][2]int{{18, 92}, {2, 1}, {60, 20}} {
		stream := rng.New(1, "test")
		one, other := g.Sides(g.scenario.Events[i], &stream)
		both := slices.Compact(slices.Sorted(slices.Values(slices.Concat(one, other))))
		if [2]int{len(one), len(other)} != want || len(both) != want[0]+want[1] || !slices.IsSorted(one) {
			t.Errorf("event %d: %v and %v, want %v apart", i, one, other, want)
		}
	}
	if got := (scenarios.Target{Share: param.Whole / 100}).Take(3); got != 1 {
		t.Errorf("1%% of 3 nodes is %d, want at least one", got)
	}
}

func BenchmarkBuild(b *testing.B) {
	for name, nodes := range map[string]string{
		"10k":   "{a: {count: 1e4, dial: {a: 8}}}",
		"1M":    "{a: {count: 1e6, dial: {a: 8}}}",
		"hub":   "{hub: {}, a: {count: 1e5, dial: {hub: 1}}}",
		"dense": "{a: {count: 1000, dial: {a: 490}}}",
	} {
		b.Run(name, func(b *testing.B) {
			s := build(b, "nodes: "+nodes).scenario
			for b.Loop() {
				if _, err := Build(s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
