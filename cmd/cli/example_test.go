package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/hearsay-sim/hearsay/cmd/cli"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
)

// This is the whole of a program's main function. List your own models beside, or
// instead of, the bundled ones.
func ExampleMain() {
	cli.Main(flood.Model{})
}

// Execute is Main without the process: it takes the words and returns the status.
func ExampleExecute() {
	words := []string{"gossip", "run", "flood/small", "--set", "duration=1s", "--set", "expect=[latency.p50 < 1ms]"}
	status := cli.Execute(context.Background(), words, cli.Streams{In: os.Stdin, Out: io.Discard, Err: io.Discard}, flood.Model{})
	fmt.Println("exit status", status)
	// Output: exit status 1
}
