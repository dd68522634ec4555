package cli_test

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hearsay-sim/hearsay/cmd/cli"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/models/txsub"
)

// models are those of cmd/hearsay.
var models = []sim.Model{
	statement.Model{},
	flood.Model{},
	txsub.Model{},
	specmsg.Model{},
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"hearsay": func() { cli.Main(models...) },
		"ours":    func() { cli.Main(brittle{}) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0") // the default costs a second a command
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": exitStatus, "narrow": narrow},
	})
}

// exitStatus is "status N PROGRAM ARGUMENT...": it runs a command that must exit with N.
func exitStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// narrow is "narrow FILE": no line may be wider than 100 columns.
func narrow(ts *testscript.TestScript, _ bool, args []string) {
	for line := range strings.SplitSeq(ts.ReadFile(args[0]), "\n") {
		if utf8.RuneCountInString(line) > 100 {
			ts.Fatalf("too wide: %s", line)
		}
	}
}
