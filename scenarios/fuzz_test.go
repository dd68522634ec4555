package scenarios

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// checkLoad holds any input to two promises: a refusal is an *Error, and what is
// accepted resolves to text that loads as the same scenario.
func checkLoad(t *testing.T, text string, opts ...Option) {
	s, err := load(text, opts...)
	if err != nil {
		if _, located := errors.AsType[*Error](err); !located {
			t.Fatalf("%v is not an *Error", err)
		}
		return
	}
	for _, resolved := range []string{jsonOf(s), string(s.YAML())} {
		if again := mustLoad(t, resolved); jsonOf(again) != jsonOf(s) {
			t.Fatalf("got\n%s\nwant\n%s", jsonOf(again), jsonOf(s))
		}
	}
}

// namesFile keeps the fuzzer from reading whatever path it invents.
func namesFile(text string) bool {
	return slices.ContainsFunc([]string{"extends", "topology", "rtt_matrix", "replay"}, func(key string) bool { return strings.Contains(text, key) })
}

func FuzzScenario(f *testing.F) {
	f.Add(small)
	f.Add(everything)
	f.Fuzz(func(t *testing.T, text string) {
		if !namesFile(text) {
			checkLoad(t, text)
		}
	})
}

func FuzzSet(f *testing.F) {
	for _, seed := range []string{"nodes.zeta.count=5", "events[0].partition=50% of zeta in asia", "expect=latency.p99[hub, 1s..2s] < 1s", "workload.chat.rate={0s: 1/s}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, assignment string) {
		if !namesFile(assignment) {
			checkLoad(t, everything, Set(assignment))
		}
	})
}

// TestAnyValueAtAnyPath tries what a fuzzer would take long to find.
func TestAnyValueAtAnyPath(t *testing.T) {
	values := []string{"null", "x", "{}", "0", "[null]"}
	if testing.Short() {
		values = values[:2]
	}
	repeats := regexp.MustCompile(`^nodes\.hub|^workload\.steady|params\.[^t]`)
	paths := map[string]bool{}
	for _, path := range mustLoad(t, everything).Paths() {
		for names := splitPath(path); len(names) > 0 && !namesFile(path) && !repeats.MatchString(path); names = names[:len(names)-1] {
			paths[strings.Join(names, ".")] = true
		}
	}
	for path := range paths {
		for _, value := range values {
			checkLoad(t, everything, Set(path+"="+value))
		}
	}
}

func fuzzData(f *testing.F, parse parser, seed string) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		set, err := parse(decodeText([]byte(text)), position{file: "f"})
		if err != nil {
			if located, ok := errors.AsType[*Error](err); !ok || located.File != "f" {
				t.Fatalf("%v does not name the file", err)
			}
			return
		}
		if p := set.places; p != nil && (slices.Min(p.Latency) < MinLatency || slices.Max(p.Latency) > MaxLatency) {
			t.Errorf("latencies out of range: %v", p.Latency)
		}
		for _, e := range set.edges {
			if e.From == e.To || int(max(e.From, e.To)) >= set.nodes || (e.Out == 0) != (e.Back == 0) {
				t.Errorf("bad edge %v among %d nodes", e, set.nodes)
			}
		}
	})
}

func FuzzMatrix(f *testing.F)   { fuzzData(f, parseMatrix, sampleMatrix) }
func FuzzEdgeList(f *testing.F) { fuzzData(f, parseEdgeList, sampleEdges) }
func FuzzReplay(f *testing.F)   { fuzzData(f, parseReplay, sampleReplay) }
func FuzzLeios(f *testing.F)    { fuzzData(f, parseLeios, sampleLeios) }
func FuzzShadow(f *testing.F)   { fuzzData(f, parseShadow, sampleShadow) }
