package specmsg

import (
	"errors"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
)

// careless is the model with collators that take a payload on trust.
type careless struct {
	Model
	base uint64
}

type carelessPlan struct {
	*plan
	base uint64
}

type carelessSeat struct {
	*collatorSeat
	base uint64
}

func (m careless) Prepare(w *sim.World) (sim.Plan, error) {
	p, err := m.Model.Prepare(w)
	return carelessPlan{p.(*plan), m.base}, err
}

func (p carelessPlan) Agent(env sim.Env) sim.Agent {
	agent := p.plan.Agent(env)
	if seat, ok := agent.(*collatorSeat); ok {
		return carelessSeat{seat, p.base}
	}
	return agent
}

func (s carelessSeat) Posted(from sim.NodeID, note sim.Note) {
	s.collatorSeat.Posted(from, note)
	for cursor, read := range s.chain.reads {
		if read.isChannel() && len(s.log(cursor)) > 3 {
			forged := chain.Payload{Kind: chain.Data, Data: make([]byte, 512)}.Encode()
			s.Buffered(chain.Cursor{Index: cursor, Stream: read.id, Next: 1}, s.base, [][]byte{forged}, protocol.NoPeer)
		}
	}
}

func TestEveryRunChecksWhatReceiversAccept(t *testing.T) {
	s, err := scenarios.Load("specmsg/small", []*scenarios.Protocol{sim.Declare(Model{})})
	if err != nil {
		t.Fatal(err)
	}
	for base, want := range map[uint64]string{1: "what the sender did not append", 2: "when 1 was next"} {
		_, err := sim.Run(t.Context(), s, careless{base: base})
		if failure := new(sim.Failure); !errors.As(err, &failure) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestChannelsSpreadEvenlyAndRepeatNoPairEarly(t *testing.T) {
	var all []*parachain
	for i := range 10 {
		all = append(all, &parachain{index: i})
	}
	for _, c := range []struct {
		senders, receivers []*parachain
		pairs              int
	}{{all, all, 90}, {all[:4], all[4:], 24}, {all[:1], all, 9}, {all[1:], all[:1], 9}} {
		seen := map[[2]int]bool{}
		for nth := range c.pairs {
			from, to := c.senders[nth%len(c.senders)], recipient(nth, c.senders, c.receivers)
			if from == to || seen[[2]int{from.index, to.index}] {
				t.Fatalf("%d senders: channel %d runs from %d to %d", len(c.senders), nth, from.index, to.index)
			}
			seen[[2]int{from.index, to.index}] = true
		}
	}
}
