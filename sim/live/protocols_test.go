package live_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/models/txsub"
)

// The load is cut and the drain stretched, so that a busy machine still gets there.
// Times and copies are for make live to judge.
func TestBundledScenariosDeliverTheSameLive(t *testing.T) {
	t.Parallel()
	sideBySide(t, map[string]sim.Model{
		"statement": statement.Model{},
		"txsub":     txsub.Model{},
	}, func(t *testing.T, m sim.Model) {
		p := sim.Declare(m)
		s, err := scenarios.Load(p.Name+"/live", []*scenarios.Protocol{p}, scenarios.Set("duration=3s", "drain=20s"))
		if err != nil {
			t.Fatal(err)
		}
		if result := runAgreeing(t, s, m); !result.Passed() {
			t.Errorf("expectations: %+v", result.Checks)
		}
	})
}
