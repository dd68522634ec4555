package collator

import (
	"errors"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// purpose is what a call is for.
type purpose uint8

const (
	forPage purpose = iota
	forHead
	forLift
	forPush // a page that has come already
)

type callState uint8

const (
	idle callState = iota
	waiting
	verifying
)

// caller is told how a call ended, in a later event than the one that began it.
type caller interface{ returned(outcome) }

// outcome is the end of a call. Its page is nil if no peer gave a good one.
type outcome struct {
	errand
	page *specmsg.MessagesResponse
	// length is the stream's, as the page proved it.
	length uint64
}

// errand is one thing to get from a source.
type errand struct {
	purpose purpose
	lane    *lane
	from    uint64 // unless it is a head read
	under   specmsg.Hash
}

// call runs an errand, trying the source's peers one at a time until a response
// verifies (M32). Calls are reused, each keeping its slot and its timer.
type call struct {
	node  *Node
	timer protocol.Timer
	// id has the call's slot in its low half, and counts attempts in its high half.
	id    CallID
	state callState

	errand
	caller       caller // nil if nobody waits
	request      specmsg.Request
	first, tried int
	peer         protocol.Peer

	response specmsg.Response
	proven   specmsg.Proven
	err      error
}

const (
	attempt CallID = 1 << 32
	// ofRegisters marks a call on an Ack stream, so that even an answer that comes
	// too late can be told from one with application payloads.
	ofRegisters CallID = 1 << 63
)

// Bodies returns the number and the summed length of the payloads that a message
// brings a node, true or not, apart from registers.
func Bodies(m protocol.Message) (payloads, bytes int) {
	switch m := m.(type) {
	case *Answer:
		if m.ID&ofRegisters == 0 {
			return m.Response.Carried()
		}
	case *Push:
		return m.Page.Carried()
	}
	return 0, 0
}

// prepare returns an idle call, set up for an errand.
func (s *source) prepare(e errand, by caller) *call {
	n := s.node
	i := slices.IndexFunc(s.calls, func(c *call) bool { return c.state == idle })
	if i < 0 {
		c := &call{node: n, id: CallID(len(n.calls))}
		c.timer = n.newTimer(c)
		i, s.calls, n.calls = len(s.calls), append(s.calls, c), append(n.calls, c)
	}
	c := s.calls[i]
	c.errand, c.caller, c.first, c.tried = e, by, s.firstPeer, 0
	switch e.purpose {
	case forHead:
		c.request = &specmsg.EventRequest{Stream: e.lane.Stream, Under: e.under}
	case forLift:
		c.request = &specmsg.MessagesRequest{Stream: e.lane.Stream, Start: e.from, Under: e.under}
	case forPage:
		c.request = &specmsg.MessagesRequest{Stream: e.lane.Stream, Start: e.from, Under: e.under, MaxBytes: uint32(n.config.PageBytes)}
	case forPush:
		c.request = &specmsg.MessagesRequest{Stream: e.lane.Stream, Start: e.from, Under: e.under, MaxBytes: specmsg.DefaultBudget}
	}
	return c
}

// ask begins an errand, unless no peer of the source is connected.
func (s *source) ask(e errand, by caller) bool { return s.prepare(e, by).tryNext() }

// awaiting returns the call that waits for an answer with this id from p, or nil.
func (n *Node) awaiting(p protocol.Peer, id CallID) *call {
	if slot := id % attempt; slot < CallID(len(n.calls)) {
		if c := n.calls[slot]; c.state == waiting && c.id == id && c.peer == p {
			return c
		}
	}
	return nil
}

func (c *call) tryNext() bool {
	n, peers := c.node, c.lane.source.peers
	for c.purpose != forPush && c.tried < len(peers) {
		c.peer = peers[(c.first+c.tried)%len(peers)]
		if c.tried++; !n.peers[c.peer].open {
			continue
		}
		c.state, c.id = waiting, (c.id+attempt)&^ofRegisters
		if c.lane.isRegister() {
			c.id |= ofRegisters
		}
		n.host.Count(requests, 1)
		if c.purpose == forLift {
			n.host.Count(liftRequests, 1)
		}
		c.waited(StageRound)
		n.host.SetTimer(c.timer, n.host.Now()+n.config.RequestTimeout)
		n.host.Send(c.peer, &Ask{c.id, c.request})
		return true
	}
	if c.purpose != forPush {
		c.peer = protocol.NoPeer
		c.setBack("no peer is left to ask in this round")
	}
	return false
}

func (c *call) ring() {
	c.node.host.Count(timeouts, 1)
	c.fail("the request timed out")
}

// fail moves on to the next peer. By itself it carries no blame (M32).
func (c *call) fail(why string) {
	c.node.host.SetTimer(c.timer, protocol.Never)
	c.waited(StageFailed)
	c.setBack(why)
	if !c.tryNext() {
		c.finish(outcome{errand: c.errand})
	}
}

// reject fails a response that is malformed or forged.
func (c *call) reject(counter protocol.Counter, err error) {
	n := c.node
	n.host.Count(counter, 1)
	if blame := n.config.DropPeerOn; blame == BlameAny || blame == BlameMalformed && !errors.Is(err, specmsg.ErrRootMismatch) {
		n.drop(c.peer)
	}
	c.fail("the response failed verification: " + err.Error())
}

// verify queues the hashing of a response, and pays for it in time.
func (c *call) verify(response specmsg.Response) {
	host := c.node.host
	host.SetTimer(c.timer, protocol.Never)
	c.state, c.response = verifying, response
	_, bytes := response.Carried()
	host.Count(payloadBytes, int64(bytes))
	host.Count(proofBytes, int64(response.Size()-bytes))
	cost := time.Duration(response.HashBlocks()) * c.node.config.HashTime
	host.Count(hashTime, int64(cost))
	host.Work(c, 1, cost)
}

// Do implements [protocol.Job].
func (c *call) Do(int) { c.proven, c.err = specmsg.VerifyExchange(c.request, c.response) }

// Done implements [protocol.Job].
func (c *call) Done(int) {
	n := c.node
	if c.err != nil {
		c.reject(failures[c.err], c.err)
		return
	}
	n.host.Count(verified, 1)
	c.waited(protocol.StageValidation)
	page, isPage := c.response.(*specmsg.MessagesResponse)
	if !isPage {
		page = c.response.(*specmsg.EventResponse).AsPage(c.proven)
	}
	if c.purpose == forPage && len(page.Payloads) == 0 && c.proven.Length > page.Base && !c.acceptEmpty() {
		return
	}
	c.lane.source.served(c.under)
	c.lane.keepLift(page.End(), c.under, page.Lift)
	c.count(c.lane.take(page, c.peer))
	c.finish(outcome{c.errand, page, c.proven.Length})
}

// acceptEmpty applies the policy for a page that is empty despite a backlog. An
// honest server never sends one, since any payload fits the budget (M31, M32).
func (c *call) acceptEmpty() bool {
	const why = "the page was valid but empty"
	n := c.node
	n.host.Count(emptyPages, 1)
	switch n.config.EmptyPage {
	case AcceptEmpty:
		c.setBack(why)
		return true
	case DropEmpty:
		n.drop(c.peer)
	case AskNextPeer:
	}
	c.fail(why)
	return false
}

func (c *call) count(fresh int) {
	switch host := c.node.host; c.purpose {
	case forPush:
		host.Count(pushesUsed, 1)
	case forPage, forHead:
		host.Count(polls, 1)
		if fresh == 0 {
			host.Count(pollsEmpty, 1)
		}
	case forLift:
	}
}

func (c *call) finish(o outcome) {
	c.state, c.request, c.response = idle, nil, nil
	if c.caller != nil {
		c.caller.returned(o)
	}
}

func (c *call) waited(stage protocol.Stage) {
	if c.purpose != forLift {
		c.lane.trace(Trace{Under: c.under, Peer: protocol.NoPeer, Stage: stage})
	}
}

func (c *call) setBack(why string) {
	if c.purpose != forLift {
		c.lane.trace(Trace{Under: c.under, Peer: c.peer, Setback: why})
	}
}
