package cli_test

import (
	"slices"
	"testing"

	"github.com/hearsay-sim/hearsay/reports/browsertest"
)

func TestRunReportsInABrowser(t *testing.T) {
	browser := browsertest.Start(t)
	for _, c := range []struct {
		name, scenario string
		charts         []string
	}{
		{"run", "statement/stalled-readers", []string{"Coverage", "Latency distribution", "Sent by the average node", "in_flight"}},
		{"scores", "txsub/slow-body", []string{"txsub.highest_score"}},
		{"events", "statement/major-sync", []string{"Mean latency, by time of publication"}},
	} {
		page := browser.Check(t, c.name, execute(t, "run", c.scenario, "--html", "-"), len(c.charts))
		for _, title := range c.charts {
			if !slices.Contains(page.Charts, title) {
				t.Errorf("%q is not among the charts of %s: %q", title, c.scenario, page.Charts)
			}
		}
	}
}
