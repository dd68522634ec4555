package specmsg_test

import (
	"testing"

	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

func TestTorture(t *testing.T) {
	runs := 100
	if testing.Short() {
		runs = 10
	}
	if r := simtest.Torture(t, specmsg.Model{}, runs); r.Deliveries == 0 || len(r.Missing) < 2 {
		t.Errorf("the runs made %d deliveries, and lost only %v", r.Deliveries, r.Missing)
	}
}
