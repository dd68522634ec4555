package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	tutorialFile    = regexp.MustCompile("(?s)```(?:go|yaml)\n(?://|#) (\\S+)\n(.*?)```")
	tutorialCommand = regexp.MustCompile(`(?m)^(\./gossip .*|go test)$`)
	fingerprintLine = regexp.MustCompile(`Fingerprint (\w+)`)
)

// The tutorial's module lies outside this one, so it has only the public API.
func TestTutorialBuildsAndRunsAsAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	t.Parallel()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	read := func(folder, name string) string {
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(wantFailure bool, words ...string) string {
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir, cmd.Env = folder, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		out, err := cmd.CombinedOutput()
		if wantFailure && cmd.ProcessState.ExitCode() != 1 || !wantFailure && err != nil {
			t.Fatalf("%s: %v\n%s", strings.Join(words, " "), err, out)
		}
		return string(out)
	}

	page := read(root, "docs/your-protocol.md")
	for _, block := range tutorialFile.FindAllStringSubmatch(page, -1) {
		write(block[1], block[2])
	}
	// Our requirements stand in for go mod tidy, which would need the network.
	const module = "github.com/hearsay-sim/hearsay"
	write("go.mod", read(root, "go.mod"))
	write("go.sum", read(root, "go.sum"))
	run(false, "go", "mod", "edit", "-module", "example.com/gossip", "-require", module+"@v0.0.0", "-replace", module+"="+root)
	run(false, "go", "build")

	var fingerprints []string
	for _, line := range tutorialCommand.FindAllString(page, -1) {
		command, _, exits1 := strings.Cut(line, "# exits 1")
		if out := run(exits1, strings.Fields(command)...); strings.Contains(line, "run announce.yaml") {
			fingerprints = append(fingerprints, fingerprintLine.FindString(out))
		}
	}
	if len(fingerprints) != 2 || fingerprints[0] == "" || fingerprints[0] != fingerprints[1] {
		t.Errorf("plain and --wire gave %q", fingerprints)
	}
	if rows := strings.Count(read(folder, "patience/runs.csv"), "\n"); rows != 1+3*3 {
		t.Errorf("the sweep wrote %d rows", rows)
	}
	if !strings.Contains(read(folder, "patience.html"), "params.patience") {
		t.Error("the report does not mention the protocol's constant")
	}
}
