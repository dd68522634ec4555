package live_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
	"github.com/hearsay-sim/hearsay/sim/models/statement"
	"github.com/hearsay-sim/hearsay/sim/models/txsub"
)

// The load is cut and the drain stretched, so that a busy machine still gets there.
// Times and copies are for make live to judge.
func TestBundledScenariosDeliverTheSameLive(t *testing.T) {
	t.Parallel()
	type bundled struct {
		model sim.Model
		sets  []string
	}
	sideBySide(t, map[string]bundled{
		"statement": {statement.Model{}, nil},
		"txsub":     {txsub.Model{}, nil},
		"specmsg":   {specmsg.Model{}, []string{"params={block_time: 2s, relay_block_time: 2s, block_delay: 1500ms}"}},
	}, func(t *testing.T, c bundled) {
		p := sim.Declare(c.model)
		s, err := scenarios.Load(p.Name+"/live", []*scenarios.Protocol{p}, scenarios.Set("duration=3s", "drain=20s"), scenarios.Set(c.sets...))
		if err != nil {
			t.Fatal(err)
		}
		if result := runAgreeing(t, s, c.model); !result.Passed() {
			t.Errorf("expectations: %+v", result.Checks)
		}
	})
}
