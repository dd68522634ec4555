package statement

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	gossip "github.com/hearsay-sim/hearsay/protocol/statement"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
	"github.com/hearsay-sim/hearsay/sim"
)

// These metrics need to know who is honest, which no node does.
var (
	metrics = gossip.Metrics.Extend()

	honestBans = metrics.Counter("statement.honest_bans", param.UnitCount, param.Higher,
		"Times that an honest node banned an honest peer.")
	justBans = metrics.Counter("statement.misbehaviour.bans", param.UnitCount, param.Neither,
		"Times that an honest node banned a misbehaving peer.")
	timeToBan = metrics.Distribution("statement.misbehaviour.time_to_ban", param.UnitDuration, param.Higher,
		"Time from a misbehaving peer's start until an honest node first banned it.")
	harmBytes = metrics.Counter("statement.misbehaviour.bytes", param.UnitBytes, param.Higher,
		"Bytes that honest nodes received from misbehaving peers.")
	harmStatements = metrics.Counter("statement.misbehaviour.statements", param.UnitCount, param.Higher,
		"Statements that honest nodes received from misbehaving peers.")
)

func (p *plan) isHonest(n sim.NodeID) bool { return p.world.Group(n).IsHonest() }

// banWatch tells an honest node's just bans from its mistakes.
type banWatch struct {
	gossip.Unobserved
	agent  *agent
	caught map[protocol.Peer]bool
}

func (w *banWatch) Banned(p protocol.Peer) {
	env, plan := w.agent.env, w.agent.plan
	switch {
	case !plan.isHonest(env.Self()):
	case plan.isHonest(env.Remote(p)):
		env.Count(honestBans, 1)
	default:
		env.Count(justBans, 1)
		if !w.caught[p] {
			w.caught[p] = true
			env.Observe(timeToBan, int64(max(0, env.Now()-plan.world.Graph.Nodes[env.Remote(p)].Start)))
		}
	}
}

// victim counts what an honest node receives from misbehaving peers.
type victim struct {
	protocol.Node
	agent *agent
}

func (v victim) Received(p protocol.Peer, m protocol.Message) {
	if env := v.agent.env; !v.agent.plan.isHonest(env.Remote(p)) {
		env.Count(harmBytes, int64(m.Size()))
		if b, ok := m.(*wire.Batch); ok {
			env.Count(harmStatements, int64(b.Statements.Len()))
		}
	}
	v.Node.Received(p, m)
}
