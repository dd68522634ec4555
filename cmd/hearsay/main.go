// Command hearsay runs real protocol code across thousands of simulated peers.
package main

import (
	"github.com/hearsay-sim/hearsay/cmd/cli"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
)

func main() {
	cli.Main(
		flood.Model{},
	)
}
