package probe_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/link/probe"
)

// row is a line of measurements, by column.
type row map[string]string

func readRows(t *testing.T) (rows []row) {
	t.Helper()
	for _, name := range []string{"tcp-linux.csv", "tcp-linux-fan-outage.csv", "tcp-linux-variants.csv"} {
		file, err := os.Open(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(file).ReadAll()
		if err = errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		for _, record := range records[1:] {
			r := row{}
			for i, column := range records[0] {
				r[column] = record[i]
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func (r row) number(column string) float64 {
	v, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		panic(err)
	}
	return v
}

func (r row) millis(column string) time.Duration {
	return time.Duration(r.number(column)) * time.Millisecond
}

// experiment repeats the row's, with three times its trials to lessen the noise.
func (r row) experiment() probe.Experiment {
	x := param.Defaults[probe.Experiment]()
	x.Seed = 1
	x.RTT, x.RTTMax, x.Queue = r.millis("rtt_ms"), r.millis("rtt_max_ms"), r.millis("queue_ms")
	x.Outage, x.Gap = r.millis("outage_ms"), r.millis("gap_ms")
	x.Loss = param.Ratio(math.Round(r.number("loss_pct") * 1e7))
	x.Size, x.Rate = param.Bytes(r.number("size_bytes")), param.BitRate(r.number("rate_mbit")*1e6)
	x.Warmup, x.Messages, x.Trials = int(r.number("warmup")), int(r.number("msgs")), 3*int(r.number("trials"))
	x.IdleRestart = r["variant"] != "cubic-no-idle-restart"
	if r["variant"] == "bbr" {
		x.Transport = "bbr"
	}
	switch r["kind"] {
	case "fanout":
		x.FanOut = int(r.number("peers"))
	case "fanin":
		x.FanIn = int(r.number("peers"))
	}
	return x
}

// family is a set of rows, with the most that the median and the 90th percentile
// of their relative errors may be.
type family struct {
	name        string
	median, p90 float64
}

var (
	singles     = family{"Single connections", 0.03, 0.12}
	outages     = family{"Outages", 0.08, 0.30}
	deepFans    = family{"Fans, 2 s queue", 0.08, 0.20}
	shallowFans = family{"Fans, 50 ms queue", 0.15, 0.45}
	variants    = family{"BBR, or no idle restart", 0.20, math.Inf(1)}
	families    = []family{singles, outages, deepFans, shallowFans, variants}
)

func (r row) family() family {
	switch {
	case r["variant"] != "":
		return variants
	case r["kind"] == "single":
		return singles
	case r["kind"] == "outage":
		return outages
	case r["queue_ms"] == "50":
		return shallowFans
	}
	return deepFans
}

// comparison sets the model beside a row.
type comparison struct{ linux, model probe.Summary }

func replay(t *testing.T) map[family][]comparison {
	t.Helper()
	results := map[family][]comparison{}
	done := map[probe.Experiment][]probe.Summary{} // a fan has three rows
	for _, r := range readRows(t) {
		x := r.experiment()
		if done[x] == nil {
			summaries, err := x.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			done[x] = summaries
		}
		c := comparison{
			linux: probe.Summary{Mean: r.number("mean_ms") / 1e3, P50: r.number("p50_ms") / 1e3, P90: r.number("p90_ms") / 1e3},
			model: done[x][max(0, slices.Index([]string{"first", "median", "last"}, r["completion"]))],
		}
		t.Logf("%s %s %s %s rtt %v..%v loss %v size %v rate %v queue %v peers %s outage %v gap %v: mean %.0f/%.0f %+.0f%%, p50 %.0f/%.0f %+.0f%%",
			r["variant"], r["kind"], r["pattern"], r["completion"], x.RTT, x.RTTMax, x.Loss, x.Size, x.Rate, x.Queue, r["peers"], x.Outage, x.Gap,
			c.model.Mean*1e3, c.linux.Mean*1e3, 100*(c.model.Mean/c.linux.Mean-1), c.model.P50*1e3, c.linux.P50*1e3, 100*(c.model.P50/c.linux.P50-1))
		results[r.family()] = append(results[r.family()], c)
	}
	return results
}

// errorOf returns the median and the 90th percentile of a statistic's relative error.
func errorOf(rows []comparison, statistic func(probe.Summary) float64) (median, p90 float64) {
	var errs []float64
	for _, c := range rows {
		errs = append(errs, math.Abs(statistic(c.model)/statistic(c.linux)-1))
	}
	slices.Sort(errs)
	return stat.Quantile(0.5, stat.Empirical, errs, nil), stat.Quantile(0.9, stat.Empirical, errs, nil)
}

func mean(s probe.Summary) float64 { return s.Mean }
func p50(s probe.Summary) float64  { return s.P50 }
func p90(s probe.Summary) float64  { return s.P90 }

func TestModelAgreesWithLinux(t *testing.T) {
	results := replay(t)
	table := "| Measurements | Rows | Error of the mean | of the median | of the 90th percentile |\n|---|---|---|---|---|\n"
	for _, f := range families {
		table += fmt.Sprintf("| %s | %d |", f.name, len(results[f]))
		for i, statistic := range []func(probe.Summary) float64{mean, p50, p90} {
			median, tail := errorOf(results[f], statistic)
			table += fmt.Sprintf(" %.1f%% / %.1f%% |", 100*median, 100*tail)
			if bounded := i < 2; bounded && (median > f.median || tail > f.p90) {
				t.Errorf("%s: an error of %.3f / %.3f is beyond %.2f / %.2f", f.name, median, tail, f.median, f.p90)
			}
		}
		table += "\n"
	}
	checkManual(t, table, results)
}
