//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"text/tabwriter"
)

// quickest returns the quickest of some runs of a scenario.
func quickest(rounds int, scenario string, flags ...string) (best sample, err error) {
	for range rounds {
		s, err := timeRun(scenario, "", flags)
		if err != nil {
			return best, fmt.Errorf("%s: %w", scenario, err)
		}
		if s.Rate > best.Rate {
			best = s
		}
	}
	return best, nil
}

// timeShapes times the scenarios that no target covers, then how time and memory
// grow, then a machine whose cores are taken.
func timeShapes(rounds int) error {
	for _, section := range []func(*tabwriter.Writer, int) error{shapes, growth, contention} {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
		if err := section(table, rounds); err != nil {
			return err
		}
		fmt.Fprintln(table)
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// compareWorkers adds a row that sets all workers beside one.
func compareWorkers(table *tabwriter.Writer, rounds int, scenario string, flags ...string) error {
	all, err := quickest(rounds, scenario, flags...)
	if err != nil {
		return err
	}
	alone, err := quickest(rounds, scenario, append(flags, "--workers", "1")...)
	name := strings.TrimSuffix(filepath.Base(scenario), ".yaml")
	fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%.2f\t%.0f\n", name, all.Seconds, alone.Seconds, alone.Seconds/all.Seconds, all.Mebibytes)
	return err
}

const workersHeading = "\tseconds\ton one worker\tscaling\tpeak MiB"

func shapes(table *tabwriter.Writer, rounds int) error {
	files, err := filepath.Glob("sim/bench/shapes/*.yaml")
	if err != nil {
		return err
	}
	fmt.Fprintln(table, "shape"+workersHeading)
	for _, file := range files {
		if err := compareWorkers(table, rounds, file); err != nil {
			return err
		}
	}
	return nil
}

func growth(table *tabwriter.Writer, rounds int) error {
	fmt.Fprintln(table, "ten times the\tfrom\ttime\tmemory")
	for _, g := range []struct{ scenario, fixed, path, small, large string }{
		{"flood", "duration=10s", "nodes.peer.count", "1000", "10000"},
		{"flood", "duration=10s", "nodes.peer.count", "10000", "100000"},
		{"flood", "duration=10s", "workload.messages.rate", "10/s", "100/s"},
		{"flood", "seed=1", "duration", "10s", "100s"},
		{"statement-1k", "duration=5s", "nodes.full.count", "1000", "10000"},
		{"statement-1k", "duration=10s", "workload.chat.rate", "100/s", "1000/s"},
		{"statement-1k", "seed=1", "duration", "6s", "60s"},
	} {
		var samples [2]sample
		for i, value := range []string{g.small, g.large} {
			var err error
			samples[i], err = quickest(rounds, scenarioFile(g.scenario), "--set", "expect=null", "--set", g.fixed, "--set", g.path+"="+value)
			if err != nil {
				return err
			}
		}
		fmt.Fprintf(table, "%s of %s\t%s\t%.1f\t%.1f\n", g.path, g.scenario, g.small,
			samples[1].Seconds/samples[0].Seconds, samples[1].Mebibytes/samples[0].Mebibytes)
	}
	return nil
}

// contention keeps every core busy from this process while it times hearsay's.
func contention(table *tabwriter.Writer, rounds int) error {
	var done atomic.Bool
	defer done.Store(true)
	for range runtime.NumCPU() {
		go func() {
			for !done.Load() {
				continue
			}
		}()
	}
	fmt.Fprintln(table, "with every core busy"+workersHeading)
	for _, scenario := range []string{scenarioFile("flood"), "sim/bench/shapes/geo.yaml", "sim/bench/shapes/lan.yaml"} {
		if err := compareWorkers(table, rounds, scenario); err != nil {
			return err
		}
	}
	return nil
}
