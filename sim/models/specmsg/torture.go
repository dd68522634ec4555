package specmsg

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/torture"
)

// Copies implements [sim.Carrier].
func (*plan) Copies(m protocol.Message) int {
	payloads, _ := collator.Bodies(m)
	return payloads
}

// Torture implements [torture.Subject].
func (m Model) Torture() torture.Terms {
	var fixed []string
	for _, c := range m.Protocol().Params.Constants() {
		if _, timed := timingParams.Find(c.Name); timed || isShared(c.Name) {
			fixed = append(fixed, c.Name)
		}
	}
	return torture.Terms{
		Values: map[string]string{
			"size":                  "8B..600B, 100B..4KiB, 20KiB..90KiB",
			"chains":                "1..3",
			"channels":              "1..4",
			"block_time":            "300ms..6s",
			"relay_block_time":      "1s..6s",
			"relay_window":          "1..4",
			"root_retention":        "0s, 1s..30s",
			"candidate_timeout":     "5%..50%",
			"request_timeout":       "2s..10s",
			"max_queued_requests":   "1..3",
			"serve_time":            "0s, 1ms..200ms",
			"max_buffered_payloads": "1..16",
			"max_buffered_bytes":    "1KiB..256KiB",
			"max_block_streams":     "1..2",
			"max_block_registers":   "1..2",
			"max_block_payloads":    "1..8",
			"page_bytes":            "100KiB..200KiB",
			"grant_messages":        "2..40",
			"grant_bytes":           "4KiB..1MiB",
			"grant_message_size":    "1KiB..100KiB",
			"ban_time":              "0s, 1s..30s",
			"lag.by":                "1s..20s",
		},
		Configurable: true,
		Fixed:        fixed,
		Promise:      promise,
	}
}

// promise is that an item which its chain has sent reaches each collator of the
// receiving chains, given one honest server.
func promise(pair *torture.Pair) (string, error) {
	seat := pair.Agent(pair.Node).(*collatorSeat)
	p := seat.plan
	s, position := p.streamOf(pair.Item), p.positions[pair.Item]
	switch {
	case position == unsent:
		return whyUnsent(pair, s.sender)
	case position >= uint64(len(seat.headers[s.sender].logs[s.index])):
		return whyNoRoot(p.executors[s.sender.index])
	}
	return seat.whyUnfetched(pair, s.sender)
}

func whyUnsent(pair *torture.Pair, sender *parachain) (string, error) {
	origin := pair.World().Items[pair.Item].Holders[0]
	for _, r := range pair.Records(origin) {
		if why, failed := strings.CutPrefix(r.Why, "the send failed: "); failed {
			return "M37: " + why, nil
		}
	}
	if _, published := pair.Got(origin); !published && !pair.IsUp(origin) || !slices.ContainsFunc(sender.collators, pair.IsUp) {
		return "the sender's collators are gone", nil
	}
	return "", errors.New("its chain neither sent it nor refused it")
}

func whyNoRoot(sender *executor) (string, error) {
	if len(sender.stale) > 0 {
		return "M29: the sender's chain waits to resubmit a block, for want of fresh lifts", nil
	}
	return "", errors.New("no root that covers it reached the receiver's tier")
}

// whyUnfetched looks at how the last round that concerned the item ended.
func (s *collatorSeat) whyUnfetched(pair *torture.Pair, sender *parachain) (string, error) {
	var last sim.Record
	records := pair.Records(pair.Node)
	if len(records) > 0 {
		last = records[len(records)-1]
	}
	ended := func(words string) bool { return strings.Contains(last.Why, words) }
	switch {
	case ended("left a backlog") && !s.repeats():
		return "M31: a backlog waits for the sender's next root", nil
	case ended("left a backlog") && strings.Contains(records[max(0, len(records)-2)].Why, "valid but empty"):
		return "M32: every round accepts the same peer's empty page", nil
	case ended("buffer is full") && !s.repeats():
		return "M30: the buffer was full, and fetching waits for the next root", nil
	case ended("no peer is left") && s.config.Retry != collator.AtRelayBlock:
		return "M32: the retries ran out", nil
	}
	scenario := pair.World().Scenario
	stillTrying := last.At > scenario.End()-scenario.Drain/4
	cause := "no honest collator of the sender can be reached"
	for _, h := range pair.Hops() {
		switch {
		case !slices.Contains(sender.collators, h.From) || !pair.World().Group(h.From).IsHonest() || h.Apart() != "":
		case stillTrying && h.Slowest() > min(s.config.RequestTimeout, scenario.Network.Timeout)/2:
			cause = "M24: pages are too large for the link, and every request or its stream times out"
		default:
			return "", fmt.Errorf("node %d could serve it, and the last setback was %q at %v", h.From, last.Why, last.At)
		}
	}
	return cause, nil
}

// repeats says whether the node goes on with an unfinished round for as long as it takes.
func (s *collatorSeat) repeats() bool {
	return s.config.RepeatUnfinished && s.config.Retry == collator.AtRelayBlock
}
