package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// Quick work shows no bar, which would only flicker.
const progressDelay = 300 * time.Millisecond

// progress is a bar on standard error if that is a terminal, and nothing
// otherwise. Call it from one goroutine at a time.
type progress struct {
	label    string
	terminal *os.File
	started  time.Time
	bar      *progressbar.ProgressBar
}

func newProgress(cmd *cobra.Command, label string) *progress {
	p := &progress{label: label, started: time.Now()}
	if f, ok := cmd.ErrOrStderr().(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.terminal = f
	}
	return p
}

// show reports that a share of the work, from 0 to 1, is done.
func (p *progress) show(share float64) {
	const steps = 1000
	if p.terminal == nil || time.Since(p.started) < progressDelay {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(p.terminal),
			progressbar.OptionSetDescription(p.label),
			progressbar.OptionSetWidth(30),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true),
		)
	}
	_ = p.bar.Set(min(int(share*steps), steps-1)) // a bar that cannot be drawn is no reason to stop
}

// clear takes the bar off the screen, so that something else can be printed. The
// next show brings it back.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
