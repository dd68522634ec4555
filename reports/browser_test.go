package reports_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/reports/browsertest"
)

func TestPagesInABrowser(t *testing.T) {
	browser := browsertest.Start(t)

	t.Run("every block is drawn and fits", func(t *testing.T) {
		if page := browser.Check(t, "blocks", everything("a name").HTML(), 3); !strings.Contains(page.Text, "never") {
			t.Errorf("never is not shown in:\n%s", page.Text)
		}
	})
	t.Run("names stay text, however long", func(t *testing.T) {
		page := browser.Check(t, "hostile", everything(hostile+strings.Repeat("W", 150)).HTML(), 3)
		if !strings.Contains(page.Text, "=1+1|<script>alert(1)</script>") {
			t.Errorf("the name is not shown in:\n%s", page.Text)
		}
	})
	t.Run("a bad page is noticed", func(t *testing.T) {
		page := browser.Load(t, "bad", []byte(`<p style="width:500px">wide</p><img src="gone.png"><script>throw 1</script>
			<figure><figcaption>blank</figcaption><svg></svg></figure>`))
		for _, want := range []string{"at 400 px, HTML overflows", "a request for", "the console says", "a script failed", "shows no data"} {
			if !slices.ContainsFunc(page.Faults, func(fault string) bool { return strings.Contains(fault, want) }) {
				t.Errorf("%q is not among %q", want, page.Faults)
			}
		}
	})
}
