//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/hearsay-sim/hearsay/sim"
)

// sample is one timing, in the form that the peers print.
type sample struct {
	Rate      float64 `json:"rate"`
	Seconds   float64 `json:"cpu_s"`
	Mebibytes float64 `json:"peak_rss_mib"`
}

// execute runs a command to its end and reads its output as JSON.
func execute[T any](name string, args ...string) (output T, took time.Duration, state *os.ProcessState, err error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return output, 0, nil, fmt.Errorf("%w\n%s", err, &stderr)
	}
	took = time.Since(began)
	err = json.Unmarshal(stdout.Bytes(), &output)
	return output, took, cmd.ProcessState, err
}

// peer times another simulator, which reports on itself and leaves out its set-up.
func peer(name string) func() (sample, error) {
	return func() (sample, error) {
		s, _, _, err := execute[sample]("sim/bench/peers/run", name, "flood", "10000", "100")
		return s, err
	}
}

func scenarioFile(name string) string { return "sim/bench/scenarios/" + name + ".yaml" }

func (b benchmark) runner(flags ...string) func() (sample, error) {
	return func() (sample, error) { return timeRun(scenarioFile(b.name), b.metric, flags) }
}

// timeRun times the whole hearsay process. A failed expectation is an error.
// Without a metric, the rate is that of virtual time.
func timeRun(scenario, metric string, flags []string) (sample, error) {
	result, took, state, err := execute[sim.Result]("bin/hearsay", append([]string{"run", scenario, "--json", "-"}, flags...)...)
	if err != nil {
		return sample{}, err
	}
	work := float64(result.Metrics[metric])
	if metric == "" {
		work, err = virtualSeconds(result.Scenario)
	}
	return sample{work / took.Seconds(), took.Seconds(), peakMebibytes(state)}, err
}

// virtualSeconds is a resolved scenario's duration and drain.
func virtualSeconds(resolved json.RawMessage) (float64, error) {
	var scenario struct{ Duration, Drain string }
	if err := json.Unmarshal(resolved, &scenario); err != nil {
		return 0, err
	}
	total, err := time.ParseDuration(scenario.Duration + scenario.Drain)
	return total.Seconds(), err
}

func peakMebibytes(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // counts bytes, where the others count KiB
		peak /= 1024
	}
	return peak / 1024
}
