package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/reports/browsertest"
)

func TestEachKindOfReportInABrowser(t *testing.T) {
	browser := browsertest.Start(t)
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
	} {
		t.Run(c.name, func(t *testing.T) {
			html := execute(t, append(strings.Fields(c.line), "--html", "-")...)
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
