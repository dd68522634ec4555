package cli_test

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/cmd/cli"
)

func TestTheCommandThatTorturePrintsFailsInTheSameWay(t *testing.T) {
	t.Chdir(t.TempDir())
	fail := func(command string) (complaint, replay string) {
		t.Helper()
		var log bytes.Buffer
		if status := cli.Execute(t.Context(), strings.Fields(command), cli.Streams{Out: io.Discard, Err: &log}, brittle{}); status != 1 {
			t.Fatalf("%s exited with %d: %s", command, status, &log)
		}
		complaint, _, _ = strings.Cut(log.String(), "\n")
		_, replay, _ = strings.Cut(log.String(), "Replay it with: ")
		return complaint, strings.TrimSpace(replay)
	}
	complaint, replay := fail("ours torture brittle")
	if again, _ := fail(replay); again != complaint {
		t.Errorf("the replay said %q, want %q", again, complaint)
	}

	_, saved, _ := strings.CutLast(replay, " ")
	if err := os.WriteFile(saved, []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, second := fail("ours torture brittle"); second == replay {
		t.Errorf("%s was written over", saved)
	}
}
