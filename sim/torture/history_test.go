package torture

import (
	"strings"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/link"
)

func TestALinkThatBreaksItsContractIsCaught(t *testing.T) {
	const latency = 5
	type ending struct {
		sent, at time.Duration
		lost     bool
	}
	for want, endings := range map[string][]ending{
		"":                  {{1, 10, false}, {2, 11, true}, {3, 12, false}},
		"a second time":     {{1, 10, false}, {1, 11, false}},
		"the one before it": {{1, 10, true}, {2, 11, false}},
		"after a later one": {{3, 10, false}, {1, 11, false}},
		"sooner":            {{1, 5, false}},
	} {
		// The third message is on a second stream.
		var r route
		for sent, stream := range []int{1, 1, 2} {
			r.messages = append(r.messages, message{Message: protocol.Raw{}, sent: time.Duration(sent + 1), ended: protocol.Never, stream: stream})
		}
		var err error
		for _, e := range endings {
			if err == nil {
				err = r.end(sim.Record{At: e.at, Journey: &link.Journey{Message: protocol.Raw{}, Sent: e.sent, Lost: e.lost}}, latency)
			}
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", endings, err, want)
		}
	}
}
