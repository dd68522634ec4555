package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts hearsay on the path.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"hearsay": main}) }

// eachPage calls f in a test of its own for the README and each page of the manual.
func eachPage(t *testing.T, f func(t *testing.T, name, text string)) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names, _ := fs.Glob(repository, pattern)
		for _, name := range names {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				text, err := fs.ReadFile(repository, name)
				if err != nil {
					t.Fatal(err)
				}
				f(t, name, string(text))
			})
		}
	}
}

var (
	namedFile  = regexp.MustCompile("(?ms)^```\\w+\n(# ([\\w.-]+\\.\\w+)\n.*?)^```")
	transcript = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
)

// A page's examples run in one empty folder, which holds each block whose first
// line is "# NAME.EXTENSION". In a console block, every command must succeed, and
// print the lines shown under it, apart from "…".
func TestTheManualsExamplesRun(t *testing.T) {
	if testing.Short() {
		t.Skip("runs every example")
	}
	eachPage(t, func(t *testing.T, _, text string) {
		folder := t.TempDir()
		for _, file := range namedFile.FindAllStringSubmatch(text, -1) {
			if err := os.WriteFile(filepath.Join(folder, file[2]), []byte(file[1]), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, block := range transcript.FindAllStringSubmatch(text, -1) {
			for _, example := range strings.Split("\n"+strings.ReplaceAll(block[1], "\\\n", ""), "\n$ ")[1:] {
				runExample(t, folder, example)
			}
		}
	})
}

func runExample(t *testing.T, folder, example string) {
	t.Helper()
	command, shown, _ := strings.Cut(example, "\n")
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Dir = folder
	printed, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, printed)
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for line := range strings.Lines(shown) {
		for piece := range strings.SplitSeq(line, "…") {
			if !strings.Contains(squeeze(string(printed)), squeeze(piece)) {
				t.Fatalf("%s did not print %q:\n%s", command, piece, printed)
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
	eachPage(t, func(t *testing.T, name, text string) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := fs.Stat(repository, path.Join(path.Dir(name), match[1])); err != nil {
				t.Error(err)
			}
		}
	})
}
