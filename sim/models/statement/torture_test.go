package statement_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/simtest"
	"github.com/hearsay-sim/hearsay/sim/torture"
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

func TestAPreloadThatTheStoreRefusesLeavesItsCause(t *testing.T) {
	s, err := scenarios.LoadBytes("scenario.yaml", []byte(`
protocol: statement
duration: 1s
nodes:
  small: {params: {max_total_statements: 2}}
  other: {dial: {small: 1}}
workload:
  w: {from: small, count: 5, preload: true}`), []*scenarios.Protocol{sim.Declare(statement.Model{})})
	if err != nil {
		t.Fatal(err)
	}
	r, err := torture.Replay(t.Context(), statement.Model{}, s)
	if err != nil || r.Missing["G56: the publisher's store refused it"] != 3 {
		t.Errorf("got %+v and %v", r, err)
	}
}
