package scenarios

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const (
	// Lima has no column and no time to Oslo, and Rome to Kyiv is known one way.
	sampleMatrix = "Source,Oslo,Rome,Kyiv\nOslo,,40,30.5\nRome,44,4,50\nKyiv,30.5,,\nLima,,200,300\n"
	sampleEdges  = "from,to,latency_ms,loss_pct\nb,a,10.5,1\na,c,20,\nc,a,30,\n"
	sampleReplay = "time,size\n2.5,1024\n0.5,512\n"
	sampleLeios  = `nodes:
  one:
    location: {cluster: eu}
    producers:
      two: {latency-ms: 12.5, bandwidth-bytes-per-second: 1000}
  two:
    producers:
      one: {latency-ms: 14}
      three: {latency-ms: 0.0}
  three: {producers: {}}
`
	sampleShadow = `graph [
  # three hosts in a row
  node [ id 7 label "a [b]" host_bandwidth_up "1 Kibit" host_bandwidth_down "2 Mbit" ]
  node [ id 8 ]
  node [ id 9 ]
  edge [ source 7 target 7 latency "500 us" ]
  edge [ source 7 target 8 latency "10 ms" packet_loss 0.1 ]
  edge [ source 9 target 8 latency "20 ms" packet_loss 0.1 ]
]
`
)

type parser = func(string, position) (*dataset, error)

func mustParse(t *testing.T, parse parser, text string) *dataset {
	t.Helper()
	set, err := parse(decodeText([]byte(text)), position{file: "f"})
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return set
}

func wantText(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := fmt.Sprint(got...); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestMatrixKeepsDirectionsAndFillsBlanks(t *testing.T) {
	set := mustParse(t, parseMatrix, sampleMatrix)
	wantText(t, "[Oslo Rome Kyiv Lima] [1ms 20ms 15.25ms 120ms 22ms 2ms 25ms 100ms 15.25ms 25ms 1ms 150ms 122ms 100ms 150ms 1ms] 2",
		set.places.Names, set.places.Latency, len(set.warnings))
	wantText(t, "[1ms 5ms 5ms 1ms]", mustParse(t, parseMatrix, ",a,b\na,0\nb,10,0\n").places.Latency)
}

func TestEdgeListsNumberTheirNodes(t *testing.T) {
	wantText(t, "[{0 1 10.5ms 10.5ms 1%} {1 2 20ms 30ms 0%}]", mustParse(t, parseEdgeList, sampleEdges).edges)
	wantText(t, "[{2 0 0s 0s 0%} {0 1 0s 0s 0%}]", mustParse(t, parseEdgeList, "# edges from one to another\n10  2 {}\n2 9\n9 9\n").edges)
	wantText(t, "[{0 1 5ms 5ms 0%}]", mustParse(t, parseEdgeList, "a,b,Latency (ms)\nx,y,5\n").edges)
}

func TestLeiosLinksRunFromProducers(t *testing.T) {
	set := mustParse(t, parseLeios, sampleLeios)
	wantText(t, "3 [{1 0 12.5ms 14ms 0%} {2 1 1µs 1µs 0%}] 1", set.nodes, set.edges, len(set.warnings))
}

func TestShadowRoutesWhereThereIsNoEdge(t *testing.T) {
	p := mustParse(t, parseShadow, sampleShadow).places
	wantText(t, "[500µs 10ms 30ms] [0% 10% 19%] 1.024kbit/s 2Mbit/s 100Mbit/s", p.Latency[:3], p.Loss[:3], p.Up[0], p.Down[0], p.Up[1])
}

func TestReplayTakesUnitsFromCellsOrHeader(t *testing.T) {
	for _, text := range []string{sampleReplay, "500ms,512B\n2.5s,1KiB", "Size (KiB),Time [ms]\n0.5,500\n1,2500", "# time_ms size\n5e2 512\n2.5e3 1.024e3"} {
		wantText(t, "[{500ms 512B} {2.5s 1KiB}]", mustParse(t, parseReplay, text).publications)
	}
}

func TestTablesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	for text, parse := range map[string]parser{sampleMatrix: parseMatrix, sampleEdges: parseEdgeList, sampleReplay: parseReplay} {
		header, body, _ := strings.Cut(text, "\n")
		for _, saved := range []string{
			"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
			"sep=;\n" + strings.NewReplacer(",", ";", ".", ",").Replace(text),
			strings.ReplaceAll(text, ",", "\t"),
			"Measured in \"March, by us\n\n" + header + "\n,,\n" + body,
			strings.ReplaceAll("\n"+text, "\n", ",\n,"),
			`"` + strings.NewReplacer(",", `", "`, "\n", "\"\n\"").Replace(text) + `"`,
			header + "\n" + strings.TrimSpace(body),
		} {
			if got, want := mustParse(t, parse, saved), mustParse(t, parse, text); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v, from:\n%s", got, want, saved)
			}
		}
	}
}

func TestADamagedFileNamesItsLine(t *testing.T) {
	for _, c := range []struct {
		parse                 parser
		text, old, new, wants string
	}{
		{parseMatrix, sampleMatrix, "44", "4x", `f:3: Oslo: cannot read "4x"`},
		{parseMatrix, sampleMatrix, "44", "-44", "f:3: Oslo: -44ms is out of range"},
		{parseMatrix, sampleMatrix, "44", "0", "f:3: Oslo: a round trip takes time"},
		{parseMatrix, sampleMatrix, "44", "4,4", "f:3: this row has 5 cells"},
		{parseMatrix, sampleMatrix, ",40,", ",", "f:2: this row has 3 cells"},
		{parseMatrix, sampleMatrix, "Lima", "rome", `f:5: "rome" has a row already`},
		{parseMatrix, sampleMatrix, "Lima", "Total", "f:5: \"Total\" is a summary"},
		{parseMatrix, sampleMatrix, "200,300", ",", `no path between "Oslo" and "Lima"`},
		{parseMatrix, "0,10\n10,0\n", "", "", "f:1: expected an RTT matrix"},
		{parseEdgeList, sampleEdges, "a,c,20,", "a", "f:3: expected two nodes"},
		{parseEdgeList, sampleEdges, "c,a", "a,c", "f:4: this edge was given before"},
		{parseEdgeList, sampleEdges, "_ms", "", "f:2: latency: \"10.5\" needs a unit"},
		{parseReplay, sampleReplay, "0.5", "#N/A", "f:3: time: cannot read"},
		{parseReplay, sampleReplay, "1024", "1.000", "f:2: size: \"1.000\" is ambiguous"},
		{parseReplay, sampleReplay, "time", "when", "f:1: expected a header"},
		{parseLeios, sampleLeios, "three: {lat", "tree: {lat", `f:9: unknown node "tree"`},
		{parseLeios, sampleLeios, "14", "-1", "f:8: latency-ms"},
		{parseLeios, sampleLeios, "latency-ms: 14", "", "f:8: producer \"one\" has no latency-ms"},
		{parseShadow, sampleShadow, "source 9", "source 6", "f:8: source: no node has the id"},
		{parseShadow, sampleShadow, `"10 ms"`, `"10 ms`, "f:7: a quotation mark"},
		{parseShadow, sampleShadow, `"10 ms"`, "10", "f:7: latency: \"10\" needs a unit"},
		{parseShadow, sampleShadow, "id 8 ]", "id 7 ]", "f:4: two nodes have the id 7"},
		{parseShadow, sampleShadow, "id 8 ]", "id 8", "f:4: the bracket after \"node\""},
	} {
		_, err := c.parse(strings.Replace(c.text, c.old, c.new, 1), position{file: "f"})
		wantMistakes(t, err, c.wants)
	}
}

func TestImportsMustFitTheScenario(t *testing.T) {
	dir := folder(t, "s.yaml", small, "rtt.csv", sampleMatrix, "net.yaml", sampleLeios, "net.gml", sampleShadow, "late.csv", "61,1\n")
	for assignments, want := range map[string]string{
		"network.topology=DIR/net.yaml":                                    "the file has 3 nodes",
		"network.topology=DIR/net.gml;network.latency=1ms":                 "does nothing beside a Shadow graph",
		"network.latency.rtt_matrix=DIR/rtt.csv;nodes.full.regions=europe": "write one of Oslo, Rome, Kyiv, Lima",
		"workload.chat={rate: null, replay: DIR/late.csv}":                 "the first row is at 61s",
	} {
		_, err := Load(filepath.Join(dir, "s.yaml"), toy, Set(strings.Split(strings.ReplaceAll(assignments, "DIR", dir), ";")...))
		wantMistakes(t, err, want)
	}
}
