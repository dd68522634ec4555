// Package sim runs a scenario: it builds the world, gives each node a virtual
// [protocol.Host], stages the faults and gathers the result.
//
// It knows no protocol. A [Model] says what a protocol's items are and who wants
// them, and gives each node an [Agent], which stands where the application and
// its operator would.
package sim

import (
	"errors"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
)

// Model fits a protocol to the simulator. It holds no state of any run.
type Model interface {
	// Protocol declares the name, constants, metrics and scenario keys.
	Protocol() scenarios.Protocol
	// Prepare completes a world and plans one run in it. Its error is reported
	// as bad input.
	Prepare(w *World) (Plan, error)
}

// Plan is a model's side of one run. Its methods are called concurrently. Embed
// [BasePlan] for the optional ones.
type Plan interface {
	Codec() protocol.Codec
	// Agent makes the agent of a node or an actor, at time 0, whether or not the
	// node is up. It may post, and report, but not use the rest of the host yet.
	Agent(env Env) Agent
	// Superseded says whether a node that lacks an item is excused, because the
	// item was made obsolete first. It is asked once the run is over, so it may
	// read any agent's state.
	Superseded(item ItemID, node NodeID, upSince time.Duration) bool
	// Carries says whether m, as its sender made it, holds the item's body. It is
	// asked only in traced runs.
	Carries(m protocol.Message, item ItemID) bool
}

// Boot says what a node has to start from.
type Boot int

// The ways to come up.
const (
	FirstBoot Boot = iota // with its preloads
	WarmBoot              // after a crash, with what it had stored
	ColdBoot              // after a crash, with nothing
)

// Note is what agents post to each other. It must not change once posted.
type Note any

// Agent runs one node, and outlives its crashes. It is called like a
// [protocol.Node], one event at a time, and must touch no other node's state.
// Embed [BaseAgent] for the optional methods.
type Agent interface {
	// Start returns a new state machine each time the node comes up. Streams
	// that are open from before time 0 follow at once, with a [protocol.Conn.Age].
	Start(b Boot) protocol.Node
	// Publish hands the running node an item.
	Publish(item ItemID)

	// Stop says that the node has crashed. Its streams, timers and work are gone.
	Stop()
	// Configure changes the node's constants, whether it is up or down. It is
	// given all of them.
	Configure(params param.Values) error
	// Event begins or ends one of the protocol's own events on this node,
	// whether it is up or down.
	Event(e *scenarios.Event, active bool)
	// Posted delivers a note, whether the node is up or down.
	Posted(from NodeID, n Note)
	// Check returns a broken invariant. With [Invariants], it is called after
	// each of the node's events.
	Check() error
	// Finish is the agent's last chance to report, as the run ends.
	Finish()
}

// Env is an agent's view of the world. It is also the host to give the node,
// which should see it only as a [protocol.Host].
type Env interface {
	protocol.Host

	Self() NodeID
	// Remote says which node a peer is.
	Remote(p protocol.Peer) NodeID
	// Stall stops or resumes reading from every stream, until the node crashes.
	Stall(stalled bool)
	// Post sends a note outside the simulated network, untouched by its faults.
	// To another node, the delay must be at least that given to [World.AllowPosts].
	Post(to NodeID, delay time.Duration, n Note)
	// Violated ends the run with a broken invariant.
	Violated(err error)
	// Checking says whether the run has [Invariants], and so pays for dear checks.
	Checking() bool

	// Item says which item one of this node's keys stands for, if any.
	Item(k protocol.Key) (ItemID, bool)
	// ItemAccepted, ItemWaited and ItemLost are the monitor's methods for a
	// protocol whose items have no keys.
	ItemAccepted(item ItemID, from protocol.Peer)
	ItemWaited(item ItemID, p protocol.Peer, s protocol.Stage)
	ItemLost(item ItemID, p protocol.Peer, why string)
}

// BasePlan supersedes nothing and follows no item across the wire.
type BasePlan struct{}

// Superseded implements [Plan].
func (BasePlan) Superseded(ItemID, NodeID, time.Duration) bool { return false }

// Carries implements [Plan].
func (BasePlan) Carries(protocol.Message, ItemID) bool { return false }

// BaseAgent has no invariants and ignores whatever is optional.
type BaseAgent struct{}

// Stop implements [Agent].
func (BaseAgent) Stop() {}

// Configure implements [Agent] by refusing, since ignoring the change would mislead.
func (BaseAgent) Configure(param.Values) error {
	return errors.New("this protocol's constants cannot change in mid-run")
}

// Event implements [Agent].
func (BaseAgent) Event(*scenarios.Event, bool) {}

// Posted implements [Agent].
func (BaseAgent) Posted(NodeID, Note) {}

// Check implements [Agent].
func (BaseAgent) Check() error { return nil }

// Finish implements [Agent].
func (BaseAgent) Finish() {}
