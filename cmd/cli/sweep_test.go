package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

func mustNot(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for pause := time.Millisecond; !happened(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Sleep(pause); time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// hearsay returns a command line to be run in a process of its own.
func hearsay(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "hearsay", args...)
}

// sweepWords are those of a sweep of 60 runs.
func sweepWords(dir string, more ...string) []string {
	return append([]string{
		"sweep", "testdata/small.yaml", "--vary", "network.loss=0%..2%", "--vary", "network.transport=cubic,bbr,ideal",
		"--seeds", "4", "--metric", "latency.p99[peers, 1s..3s]", "--out", dir,
	}, more...)
}

func localTable(t *testing.T) []byte {
	t.Helper()
	dir := t.TempDir()
	execute(t, sweepWords(dir)...)
	table, err := os.ReadFile(filepath.Join(dir, "runs.csv"))
	if err != nil || bytes.Count(table, []byte(",ok,")) != 60 {
		t.Fatalf("%v:\n%s", err, table)
	}
	return table
}

func wantTable(t *testing.T, dir string, want []byte) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(dir, "runs.csv")); !bytes.Equal(got, want) {
		t.Errorf("runs.csv differs from that of a plain sweep (%v):\n%s", err, got)
	}
}

func TestASweepGivesTheSameTableHoweverItIsDone(t *testing.T) {
	want := localTable(t)

	t.Run("killed and resumed", func(t *testing.T) {
		dir := t.TempDir()
		cmd := hearsay(t, sweepWords(dir, "--workers", "1")...)
		stored := func() int {
			files, _ := filepath.Glob(filepath.Join(dir, "runs", "*.json"))
			return len(files)
		}
		mustNot(t, cmd.Start())
		eventually(t, "a run is stored", func() bool { return stored() > 0 })
		mustNot(t, cmd.Process.Kill())
		_ = cmd.Wait()
		t.Logf("killed with %d runs stored", stored())
		log, err := hearsay(t, sweepWords(dir)...).CombinedOutput()
		if err != nil || !regexp.MustCompile(`found [1-9]\d* already stored`).Match(log) {
			t.Fatalf("%v: %s", err, log)
		}
		wantTable(t, dir, want)
	})

	t.Run("sharded and merged", func(t *testing.T) {
		all := t.TempDir()
		merge := []string{"merge", "--out", all}
		for i := range 3 {
			merge = append(merge, t.TempDir())
			execute(t, sweepWords(merge[len(merge)-1], "--shard", fmt.Sprintf("%d/3", i+1))...)
		}
		execute(t, merge...)
		wantTable(t, all, want)
	})
}
