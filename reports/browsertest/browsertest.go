// Package browsertest loads reports in headless Chromium and fails a test on what
// a reader would trip over. It is for tests only.
package browsertest

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// ScreenshotsVariable names the environment variable that, set to a folder, keeps
// a picture of each page at each width.
const ScreenshotsVariable = "HEARSAY_SCREENSHOTS"

//go:embed inspect.js
var inspection string

// Browser is one tab, which lives as long as the test that started it.
type Browser struct {
	tab context.Context

	mu         sync.Mutex
	address    string
	complaints []string
}

// Start starts Chromium, and skips the test if there is none.
func Start(t *testing.T) *Browser {
	t.Helper()
	if testing.Short() {
		t.Skip("a browser is slow to start")
	}
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it will not start as root otherwise
	)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	b := &Browser{}
	tab, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(b.observe))
	t.Cleanup(closeTab)
	b.tab = tab
	return b
}

func (b *Browser) observe(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != b.address && e.Request.URL != "data:," {
			b.complaints = append(b.complaints, "a request for "+e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, "the console says "+e.Entry.Text)
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, "a script failed: "+e.ExceptionDetails.Text)
	}
}

// Page is what was seen on a page.
type Page struct {
	// Charts are the titles of the charts.
	Charts []string `json:"charts"`
	Text   string   `json:"text"`
	// Faults are requests, console messages, blank charts and whatever overflows.
	Faults []string `json:"faults"`
}

// Load shows a page at the width of a desktop and of a phone.
func (b *Browser) Load(t *testing.T, name string, html []byte) Page {
	t.Helper()
	file := filepath.Join(t.TempDir(), name+".html")
	must(t, os.WriteFile(file, html, 0o600))
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String()
	b.mu.Lock()
	b.address, b.complaints = address, nil
	b.mu.Unlock()
	must(t, chromedp.Do(b.tab, chromedp.Navigate(address)))

	var page Page
	for _, width := range []int64{1100, 400} {
		must(t, chromedp.Do(b.tab, chromedp.EmulateViewport(width, 800)))
		b.keepScreenshot(t, fmt.Sprintf("%s-%d.png", name, width))
		seen, err := chromedp.Run(b.tab, chromedp.Evaluate[Page](inspection))
		must(t, err)
		seen.Faults = append(page.Faults, seen.Faults...)
		page = seen
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	page.Faults = append(page.Faults, b.complaints...)
	return page
}

// Check is Load that fails the test on any fault, or on too few charts.
func (b *Browser) Check(t *testing.T, name string, html []byte, chartsMin int) Page {
	t.Helper()
	page := b.Load(t, name, html)
	for _, fault := range page.Faults {
		t.Errorf("%s: %s", name, fault)
	}
	if len(page.Charts) < chartsMin {
		t.Errorf("%s has the charts %q, want at least %d", name, page.Charts, chartsMin)
	}
	return page
}

func (b *Browser) keepScreenshot(t *testing.T, name string) {
	t.Helper()
	if folder := os.Getenv(ScreenshotsVariable); folder != "" {
		const asPNG = 100
		picture, err := chromedp.Run(b.tab, chromedp.FullScreenshot(asPNG))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(folder, name), picture, 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
