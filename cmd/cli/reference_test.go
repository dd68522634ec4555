package cli_test

import (
	"bytes"
	"flag"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/hearsay-sim/hearsay/reports"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

var update = flag.Bool("update", false, "write the reference pages anew")

const (
	referenceFolder = "../../docs/reference"
	regenerate      = "go test ./cmd/cli -update"
)

func referencePages() map[string]reports.Report {
	common := reports.CommonMetrics()
	pages := map[string]reports.Report{"metrics.md": {Title: common.Title, Sections: []reports.Section{{Blocks: common.Blocks}}}}
	for _, m := range models {
		p := sim.Declare(m)
		pages[p.Name+".md"] = reports.Reference(p)
	}
	return pages
}

func TestTheReferencePagesMatchTheDeclarations(t *testing.T) {
	for name, page := range referencePages() {
		file := filepath.Join(referenceFolder, name)
		want := append([]byte("<!-- Generated from the declarations by `"+regenerate+"`. -->\n\n"), page.Markdown()...)
		if *update {
			if err := os.WriteFile(file, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile(file) // a missing page is a stale one
		if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
			t.Errorf("%s is stale; run %s", name, regenerate)
		}
	}
}

func TestEveryBundledProtocolHasAReferencePage(t *testing.T) {
	pages := referencePages()
	for _, b := range scenarios.Library() {
		if _, ok := pages[path.Dir(b.Name)+".md"]; !ok {
			t.Fatalf("the model of %s is not among this package's test models", b.Name)
		}
	}
}
