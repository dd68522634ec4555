package sim

import (
	"fmt"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// Carrier is a [Plan] that can count the item bodies in a message. With
// [Invariants], each node must then report by [protocol.Monitor.Copied] exactly
// the bodies that it is handed, those that it goes on to drop included.
type Carrier interface {
	// Copies counts the bodies in m, whether or not they are a workload's items.
	Copies(m protocol.Message) int
}

// Procrastinator is an [Agent] whose node reports some bodies only after the event
// that brought them.
type Procrastinator interface {
	// Unread counts the bodies that the running node has yet to report.
	Unread() int
}

// checkMessages finds each message that the figures call sent: it was received,
// or lost, or is on a link or waiting to be processed. Messages never change, so
// the copies in them are conserved from one host to the next.
func (r *run) checkMessages() error {
	census := r.network.Census(r.engine.Pending())
	if !census.Balanced() {
		return fmt.Errorf("sim: the links lost count of their messages: %+v", census)
	}
	underWay := census.Queued + census.InFlight
	for ev := range r.engine.Pending() {
		if ev.Kind == kindProcessed {
			underWay++
		}
	}
	count := func(name string) int64 {
		figure, _ := r.stage.Recorder.Figure("traffic."+name, stats.AllGroups, stats.WholeRun)
		return int64(figure)
	}
	sent, received, lost := count("sent_messages"), count("messages"), count("lost_messages")
	if sent != received+lost+underWay {
		return fmt.Errorf("sim: the hosts lost count of their messages: %d sent, but %d received, %d lost and %d under way",
			sent, received, lost, underWay)
	}
	return nil
}

// newAgent puts an auditor around the agent if its copies are to be checked.
func (s *Stage) newAgent(env Env) Agent {
	carrier, ok := s.Plan.(Carrier)
	if !ok || !s.options.invariants {
		return s.Plan.Agent(env)
	}
	a := &auditor{carrier: carrier}
	a.Agent = s.Plan.Agent(auditedEnv{env, a})
	return a
}

// auditor keeps the books of the copies that reach one node, in its present life.
type auditor struct {
	Agent
	carrier          Carrier
	running          bool
	handed, accepted int
	reported         protocol.Copies
}

func (a *auditor) Start(b Boot) protocol.Node {
	a.running, a.handed, a.reported, a.accepted = true, 0, protocol.Copies{}, 0
	return auditedNode{a.Agent.Start(b), a}
}

func (a *auditor) Stop() {
	a.running = false
	a.Agent.Stop()
}

func (a *auditor) Check() error {
	if !a.running {
		return a.Agent.Check()
	}
	unread := 0
	if p, ok := a.Agent.(Procrastinator); ok {
		unread = p.Unread()
	}
	switch r := a.reported; {
	case a.handed != r.Received+unread:
		return fmt.Errorf("copies are not conserved: it was handed %d, has reported %d and has %d unread", a.handed, r.Received, unread)
	case max(a.accepted, r.Duplicate+r.Unwanted) > r.Received:
		return fmt.Errorf("copies are not conserved: of %d received, %d were accepted, %d duplicate and %d unwanted", r.Received, a.accepted, r.Duplicate, r.Unwanted)
	}
	return a.Agent.Check()
}

type auditedNode struct {
	protocol.Node
	books *auditor
}

func (n auditedNode) Received(p protocol.Peer, m protocol.Message) {
	n.books.handed += n.books.carrier.Copies(m)
	n.Node.Received(p, m)
}

type auditedEnv struct {
	Env
	books *auditor
}

func (e auditedEnv) Copied(c protocol.Copies) {
	r := &e.books.reported
	r.Received, r.Duplicate, r.Unwanted = r.Received+c.Received, r.Duplicate+c.Duplicate, r.Unwanted+c.Unwanted
	e.Env.Copied(c)
}

func (e auditedEnv) Accepted(k protocol.Key, from protocol.Peer) {
	if from != protocol.NoPeer {
		e.books.accepted++
	}
	e.Env.Accepted(k, from)
}

func (e auditedEnv) ItemAccepted(item ItemID, from protocol.Peer) {
	if from != protocol.NoPeer {
		e.books.accepted++
	}
	e.Env.ItemAccepted(item, from)
}
