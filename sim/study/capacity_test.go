package study

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

func capacity(t *testing.T, lab *Lab, s Subject, varied string) *Capacity {
	t.Helper()
	return must(lab.Capacity(t.Context(), s, CapacitySpec{Axis: axesOf(s, varied)[0], Seeds: 3, Precision: 0.02, Longer: 16}))
}

func wantLimit(t *testing.T, c *Capacity, want, within float64, resource string) {
	t.Helper()
	if c.Limit == nil {
		t.Fatalf("%s, at %+v", c.Finding, c.Failing)
	}
	t.Logf("limit %v, %+.1f%% from %v; apparent %+v; runs of %vs", *c.Limit, 100*(*c.Limit/want-1), want, c.Apparent != nil && c.Apparent.Value != c.Holding.Value, c.Holding.Duration)
	if math.Abs(*c.Limit/want-1) > within || c.Resource != resource {
		t.Errorf("got %v, set by %q; want %v within %v, set by %q\n%+v", *c.Limit, c.Resource, want, within, resource, c.Failing)
	}
}

// oneLink carries 10,000-byte messages at 8 Mbit/s, which is 100 a second. Its drain
// and its expectations are lax enough to hide twice that.
const oneLink = `
protocol: flood
duration: 10s
drain: 30s
network: {latency: 10ms, transport: ideal}
nodes:
  sender: {count: 1, up: 8Mbit/s, dial: {receiver: 1}}
  receiver: {count: 1}
workload:
  chat: {from: sender, rate: 100/s, size: 10000B}
expect:
  - delivery.ratio >= 100%
  - latency.p99 < 15s
`

func TestCapacityFindsALinksLimitThatAShortRunHides(t *testing.T) {
	c := capacity(t, new(Lab), subject(flood.Model{}, oneLink), "workload.chat.rate=10/s..1000/s")
	wantLimit(t, c, 100, 0.05, "uplink")
	if c.Apparent.Value < 200 || !c.FailsHigh || !c.Monotone || !c.Sustained {
		t.Errorf("got %+v, apparently %v", c, c.Apparent.Value)
	}
}

func TestCapacityFindsTheLeastBandwidth(t *testing.T) {
	c := capacity(t, new(Lab), subject(flood.Model{}, oneLink, "nodes.sender.up=1Gbit/s"), "nodes.receiver.down=1Mbit/s..100Mbit/s")
	if wantLimit(t, c, 8e6, 0.05, "downlink"); c.FailsHigh {
		t.Error("bandwidth fails high")
	}
}

func TestCapacityFindsABacklogWhereEveryExpectationHolds(t *testing.T) {
	s := subject(flood.Model{}, oneLink, "drain=10m", "expect=[delivery.ratio >= 100%, delivery.last < 30s]")
	wantLimit(t, capacity(t, new(Lab), s, "workload.chat.rate=50/s..150/s"), 100, 0.05, "uplink")
}

func TestCapacitySaysWhenTheRangeHoldsNoLimit(t *testing.T) {
	for varied, want := range map[string]Finding{"10/s..50/s": AllHold, "120/s..150/s": NothingHolds, "500/s..900/s": NothingHolds} {
		if c := capacity(t, new(Lab), subject(flood.Model{}, oneLink), "workload.chat.rate="+varied); c.Finding != want || c.Limit != nil {
			t.Errorf("%s: %s, want %s", varied, c.Finding, want)
		}
	}
}

func TestCapacitySaysWhenTheResponseIsNotMonotone(t *testing.T) {
	lab := formula(func(k knobs, _ float64) stats.Figures {
		if 37 < k.Batch && k.Batch < 60 {
			return stats.Figures{"delivery.ratio": 0.5}
		}
		return nil
	})
	if c := capacity(t, lab, subject(newKnobbed(), smallFlood), "params.batch=1..100:linear"); c.Monotone || *c.Limit != 37 || c.Failing.Text != "38" {
		t.Errorf("got %+v", c)
	}
}

func TestCapacityNeedsAnExpectation(t *testing.T) {
	s := subject(flood.Model{}, oneLink, "expect=null")
	_, err := new(Lab).Capacity(t.Context(), s, CapacitySpec{Axis: axesOf(s, "workload.chat.rate=1/s..9/s")[0], Seeds: 1})
	if _, ok := errors.AsType[InputError](err); !ok || !strings.Contains(err.Error(), "no expect") {
		t.Errorf("got %v", err)
	}
}
