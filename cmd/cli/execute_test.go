package cli_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hearsay-sim/hearsay/cmd/cli"
)

// execute runs a command line in this process, and returns what it printed. A
// failed expectation or check is no reason to stop the test.
func execute(t *testing.T, args ...string) []byte {
	t.Helper()
	var out, log bytes.Buffer
	streams := cli.Streams{In: strings.NewReader(""), Out: &out, Err: &log}
	if status := cli.Execute(t.Context(), append([]string{"hearsay"}, args...), streams, models...); status > 1 {
		t.Fatalf("%q exited with %d: %s", args, status, &log)
	}
	return out.Bytes()
}

func writeFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHelpFitsOneHundredColumns(t *testing.T) {
	pages := string(execute(t, "--help"))
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)  `).FindAllStringSubmatch(pages, -1)
	if len(commands) == 0 {
		t.Fatalf("no commands in:\n%s", pages)
	}
	for _, command := range commands {
		pages += string(execute(t, command[1], "--help"))
	}
	for line := range strings.SplitSeq(pages, "\n") {
		if len(line) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
}

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestAnInterruptEndsAWaitForInput(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	silence, keyboard := io.Pipe()
	defer keyboard.Close()
	streams := cli.Streams{In: silence, Out: writerFunc(interrupt), Err: io.Discard}
	if status := cli.Execute(ctx, []string{"ours", "contains", "word"}, streams, brittle{}); status != 130 {
		t.Errorf("exit status %d, want 130", status)
	}
}

func TestAResultSavedByPowerShellReadsTheSame(t *testing.T) {
	result := execute(t, "run", "testdata/small.yaml", "--json", "-")
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.ReplaceAll(result, []byte("\n"), []byte("\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	want := execute(t, "report", writeFile(t, "plain.json", result), "--csv", "-")
	if got := execute(t, "report", writeFile(t, "saved.json", saved), "--csv", "-"); !bytes.Equal(got, want) {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
