package statement_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

func TestTorture(t *testing.T) {
	runs := 100
	if testing.Short() {
		runs = 10
	}
	if r := simtest.Torture(t, statement.Model{}, runs); r.Deliveries == 0 || len(r.Missing) < 2 {
		t.Errorf("the runs made %d deliveries, and lost only %v", r.Deliveries, r.Missing)
	}
}

// A full node stores what it did not ask for, and is sent nothing new on asking.
func TestAStatementStoredBeforeItIsWantedIsNotMissing(t *testing.T) {
	r := simtest.RunYAML(t, statement.Model{}, `
protocol: statement
duration: 10s
nodes:
  a: {count: 6, shape: mesh, subscribe: 2, resubscribe: 1s}
workload:
  w: {from: a, rate: 5/s, topics: 4}
expect: [delivery.missing <= 0]`)
	if r.Metrics["copies.unwanted"] == 0 {
		t.Error("no statement came before it was wanted")
	}
}
