package cli_test

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/reports/browsertest"
)

func TestStudyReportsInABrowser(t *testing.T) {
	browser, baselines := browsertest.Start(t), t.TempDir()
	const small = "testdata/small.yaml"
	execute(t, "check", small, "--baseline", baselines, "--update")
	for name, c := range map[string]struct {
		words  string
		charts int
		says   string
	}{
		"seeds":      {"run --seeds 5", 2, "seeds 1 to 5"},
		"sweep":      {"sweep --vary network.loss=0%..2%:4 --vary workload.news.size=1KiB,16KiB,96KiB --seeds 2 --out " + t.TempDir(), 8, "never"},
		"tuning":     {"tune --vary nodes.peers.dial.peers=1..8 --minimize traffic.bytes --minimize latency.p99 --seeds 2", 3, "Pareto front"},
		"capacity":   {"capacity --vary workload.news.rate=10/s..200/s --seeds 1 --longer 4 --precision 10%", 2, "uplink"},
		"comparison": {"check --set network.loss=3% --baseline " + baselines, 1, "got worse"},
	} {
		saved := filepath.Join(t.TempDir(), "result.json")
		words := append(strings.Fields(c.words), small, "--set", "description=<script>alert(1)</script>", "--json", saved)
		page := browser.Check(t, name, execute(t, append(words, "--html", "-")...), c.charts)
		if !strings.Contains(page.Text, c.says) || !strings.Contains(page.Text, "<script>alert(1)</script>") {
			t.Errorf("the %s report says:\n%s", name, page.Text)
		}
		if again := execute(t, "report", saved, "--markdown", "-"); !bytes.Contains(again, []byte(c.says)) {
			t.Errorf("the report of a saved %s says:\n%s", name, again)
		}
	}
}

func TestNamesStayTextInJUnit(t *testing.T) {
	text, err := os.ReadFile("testdata/small.yaml")
	mustNot(t, err)
	scenario := writeFile(t, "a&b'c].yaml", text)
	var got struct {
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Class string `xml:"classname,attr"`
			Name  string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	file := execute(t, "check", scenario, "--baseline", t.TempDir(), "--seeds", "1", "--junit", "-")
	mustNot(t, xml.NewDecoder(bytes.NewReader(file)).Decode(&got))
	if got.Failures != 1 || len(got.Cases) != 2 || got.Cases[1].Class != scenario || got.Cases[1].Name != "expect latency.p99 < 2s" {
		t.Errorf("got:\n%s", file)
	}
}
