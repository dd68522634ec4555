package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/flood"
)

// A message floods along a line of five nodes, at two latencies.
func ExampleRun() {
	const text = `
protocol: flood
duration: 1s
network: {transport: ideal}
nodes:
  first: {count: 1}
  rest: {count: 4, shape: line}
links: [{from: first, to: rest.0}]
workload:
  hello: {from: first, count: 1, at: 0s, size: 100B}
expect:
  - latency.max < 100ms
`
	model := flood.Model{}
	for _, latency := range []string{"10ms", "50ms"} {
		s, err := scenarios.LoadBytes("line.yaml", []byte(text), []*scenarios.Protocol{sim.Declare(model)},
			scenarios.Set("network.latency="+latency))
		if err != nil {
			log.Fatal(err)
		}
		result, err := sim.Run(context.Background(), s, model)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v deliveries, the last after %.2f s; passed: %v\n",
			result.Metrics["delivery.count"], result.Metrics["latency.max"], result.Passed())
	}
	// Output:
	// 4 deliveries, the last after 0.04 s; passed: true
	// 4 deliveries, the last after 0.20 s; passed: false
}
