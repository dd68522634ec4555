// Command hearsay runs real protocol code across thousands of simulated peers.
package main

import (
	"github.com/hearsay-sim/hearsay/cmd/cli"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/models/txsub"
)

func main() {
	cli.Main(
		statement.Model{},
		flood.Model{},
		txsub.Model{},
		specmsg.Model{},
	)
}
