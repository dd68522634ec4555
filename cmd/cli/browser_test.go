package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/reports/browsertest"
)

func TestEachKindOfReportInABrowser(t *testing.T) {
	browser := browsertest.Start(t)
	folder := t.TempDir()
	words := func(line string) []string {
		args := strings.Fields(line)
		for i := range args {
			args[i] = strings.Replace(args[i], "TMP", folder, 1)
		}
		return args
	}
	execute(t, words("run testdata/small.yaml --seeds 4 --json TMP/before.json")...)
	execute(t, words("run testdata/small.yaml --seeds 4 --json TMP/after.json --set network.loss=5%")...)

	for _, c := range []struct {
		name, line string
		// charts must be among the page's, and text in it.
		charts []string
		text   string
	}{
		{
			"run", "run statement/stalled-readers",
			[]string{"Coverage", "Latency distribution", "Received by the average node", "in_flight"}, "never",
		},
		{"scores", "run txsub/slow-body", []string{"txsub.highest_score"}, "Headroom"},
		{"seeds", "run testdata/small.yaml --seeds 4", []string{"latency.p99"}, "latency.p99 < 2s"},
		{
			"sweep", "sweep testdata/small.yaml --vary network.loss=0%,2%,5% --vary nodes.peers.dial.peers=0,2,4 --seeds 3 --out TMP/sweep",
			[]string{"latency.p99"}, "never",
		},
		{
			"tuning", "tune testdata/small.yaml --vary nodes.peers.dial.peers=1..8 --minimize traffic.bytes --minimize latency.p99 --seeds 2",
			[]string{"One goal against the other"}, "Pareto front",
		},
		{
			"capacity", "capacity testdata/small.yaml --vary nodes.peers.up=100kbit/s..10Mbit/s --seeds 2 --precision 20% --longer 2",
			[]string{"latency.p99 < 2s"}, "uplink",
		},
		{"comparison", "compare TMP/before.json TMP/after.json", []string{"Change, with 95% intervals"}, "network.loss"},
	} {
		t.Run(c.name, func(t *testing.T) {
			html := execute(t, words(c.line+" --html -")...)
			page := browser.Check(t, c.name, html, len(c.charts))
			for _, title := range c.charts {
				if !slices.Contains(page.Charts, title) {
					t.Errorf("%q is not among the charts %q", title, page.Charts)
				}
			}
			if !strings.Contains(page.Text, c.text) {
				t.Errorf("%q is not in:\n%s", c.text, page.Text)
			}
		})
	}
}
