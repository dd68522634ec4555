package sim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/flood"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	floodmodel "github.com/hearsay-sim/hearsay/sim/models/flood"
	"github.com/hearsay-sim/hearsay/sim/simtest"
)

// runFlood runs a flood scenario and fails the test on a broken expectation.
func runFlood(t *testing.T, text string, opts ...sim.Option) *sim.Result {
	t.Helper()
	m := floodmodel.Model{}
	return simtest.RunScenario(t, m, simtest.LoadYAML(t, m, "protocol: flood\n"+text), opts...)
}

// diary is a model whose nodes write down what their host tells them, and do
// what a test has scripted.
type diary struct {
	sim.BasePlan
	start func(n *diarist)
	fired func(n *diarist, t protocol.Timer)
	check func(n *diarist) error
	pages [][]string // by node
}

func (d *diary) Protocol() scenarios.Protocol { return scenarios.Protocol{Name: "diary"} }

func (d *diary) Prepare(w *sim.World) (sim.Plan, error) {
	w.AllowPosts(time.Millisecond)
	d.pages = make([][]string, len(w.Nodes))
	return d, nil
}

func (d *diary) Codec() protocol.Codec { return flood.Codec{} }

func (d *diary) Agent(env sim.Env) sim.Agent { return &diarist{diary: d, Env: env} }

func (d *diary) run(t *testing.T, text string, opts ...sim.Option) error {
	t.Helper()
	_, err := sim.Run(t.Context(), simtest.LoadYAML(t, d, "protocol: diary\nduration: 10s\ndrain: 0s\n"+text), d, opts...)
	return err
}

type diarist struct {
	protocol.Base
	sim.BaseAgent
	sim.Env
	diary *diary
}

func (n *diarist) note(what ...any) {
	page := &n.diary.pages[n.Self()]
	*page = append(*page, fmt.Sprint(n.Now(), " ", fmt.Sprint(what...)))
}

func (n *diarist) Start(sim.Boot) protocol.Node {
	if n.diary.start != nil {
		n.diary.start(n)
	}
	return n
}

func (n *diarist) Check() error {
	if n.diary.check == nil {
		return nil
	}
	return n.diary.check(n)
}

func (n *diarist) Fired(t protocol.Timer) {
	if n.note("timer ", t); n.diary.fired != nil {
		n.diary.fired(n, t)
	}
}

func (n *diarist) Publish(item sim.ItemID)                  { n.note("publish ", item) }
func (n *diarist) Opened(protocol.Peer, protocol.Conn)      { n.note("opened") }
func (n *diarist) Closed(protocol.Peer)                     { n.note("closed") }
func (n *diarist) Received(protocol.Peer, protocol.Message) { n.note("received") }
func (n *diarist) Posted(from sim.NodeID, note sim.Note)    { n.note(note, " from ", from) }
func (n *diarist) Do(int)                                   {}
func (n *diarist) Done(item int)                            { n.note("item ", item) }
