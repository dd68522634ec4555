//go:build unix

// Command bench times hearsay beside ns-3 and single-purpose C++, and holds it to
// the targets of docs/performance.md. Run it with "make bench", on a quiet machine.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"text/tabwriter"
)

// benchmark is a scenario and what is asked of it.
type benchmark struct {
	name string
	// metric, over the wall time, is the rate. If it is empty, the rate is that
	// of virtual time.
	metric string
	// target is in multiples of ns-3's rate, or of real time; alone is the same
	// for one worker, and 0 if there is none.
	target, alone float64
	mebibytes     float64
}

var benchmarks = []benchmark{
	{"flood", "copies.received", 20, 10, 150},
	{"flood-tcp", "copies.received", 8, 0, 250},
	{"statement-1k", "copies.received", 20, 0, 400},
	{"statement-10k", "copies.received", 12, 0, 2048},
	{"light-100k", "", 10, 0, 1536},
	{"txsub-3k", "traffic.messages", 3, 0, 500},
}

// scalingTarget is what all workers should give over one, on two cores.
const scalingTarget = 1.7

func main() {
	only := flag.String("only", "", "run the benchmarks whose names match this regular expression")
	rounds := flag.Int("rounds", 3, "how many times to run each, keeping the best")
	others := flag.Bool("shapes", false, "time other shapes of scenario, growth and contention instead")
	flag.Parse()
	log.SetFlags(0)
	if *others {
		if err := timeShapes(*rounds); err != nil {
			log.Fatal(err)
		}
		return
	}
	pattern, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	var chosen []benchmark
	for _, b := range benchmarks {
		if pattern.MatchString(b.name) {
			chosen = append(chosen, b)
		}
	}
	best, err := measureAll(chosen, *rounds)
	if err != nil {
		log.Fatal(err)
	}
	if !report(chosen, best) {
		os.Exit(1)
	}
}

// measureAll alternates the runs, so that a slow spell of the machine hits all alike.
func measureAll(chosen []benchmark, rounds int) (map[string]sample, error) {
	type job struct {
		key string
		run func() (sample, error)
	}
	jobs := []job{{"ns3", peer("ns3")}, {"floor", peer("floor")}}
	for _, b := range chosen {
		jobs = append(jobs, job{b.name, b.runner()}, job{b.name + " alone", b.runner("--workers", "1")})
	}
	best := map[string]sample{}
	for round := range rounds {
		for _, j := range jobs {
			s, err := j.run()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", j.key, err)
			}
			log.Printf("round %d: %s took %.2f s", round+1, j.key, s.Seconds)
			s.Mebibytes = max(s.Mebibytes, best[j.key].Mebibytes)
			if earlier := best[j.key]; earlier.Rate > s.Rate {
				s.Rate, s.Seconds = earlier.Rate, earlier.Seconds
			}
			best[j.key] = s
		}
	}
	return best, nil
}

// report prints the table and says whether every target was met.
func report(chosen []benchmark, best map[string]sample) bool {
	y, met := best["ns3"].Rate, true
	judge := func(format string, got, want float64, ok bool) string {
		text := fmt.Sprintf(format, got)
		if want == 0 {
			return text
		}
		if met = met && ok; !ok {
			return fmt.Sprintf("%s (MISSED %g)", text, want)
		}
		return fmt.Sprintf("%s (target %g)", text, want)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "benchmark\tseconds\tspeed\ton one worker\tscaling\tpeak MiB")
	for _, name := range []string{"ns3", "floor"} {
		s := best[name]
		fmt.Fprintf(table, "%s\t%.2f\t\t%.1f Y\t\t%.0f\n", name, s.Seconds, s.Rate/y, s.Mebibytes)
	}
	for _, b := range chosen {
		all, alone, unit, format := best[b.name], best[b.name+" alone"], y, "%.1f Y"
		if b.metric == "" {
			unit, format = 1, "%.1f x real time"
		}
		fmt.Fprintf(table, "%s\t%.2f\t%s\t%s\t%s\t%s\n", b.name, all.Seconds,
			judge(format, all.Rate/unit, b.target, all.Rate/unit >= b.target),
			judge(format, alone.Rate/unit, b.alone, alone.Rate/unit >= b.alone),
			judge("%.2f", all.Rate/alone.Rate, scalingTarget, all.Rate/alone.Rate >= scalingTarget),
			judge("%.0f", all.Mebibytes, b.mebibytes, all.Mebibytes <= b.mebibytes))
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("\nY is ns-3's rate on the flood: %.2f million receptions a second.\n", y/1e6)
	return met
}
