package collator

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
)

// source is another chain that the node reads from. It runs one fetch round at a
// time, and all sources run theirs at once (M30).
type source struct {
	node      *Node
	peers     []protocol.Peer
	firstPeer int
	// lanes are in the order of a round: all others, then the registers.
	lanes         []*lane
	firstRegister int
	calls         []*call

	// root is the newest one learnt, and proved the newest under which a peer has
	// served anything. Each is zero until there is one.
	root, proved specmsg.Hash
	learntAt     protocol.Time

	round   round
	running bool
	// outdated says that the round under way must be followed by another.
	outdated bool
	retries  int
	timer    protocol.Timer // 0 until a round has failed
}

// round is the progress of one pass over a source's lanes.
type round struct {
	root specmsg.Hash
	// step runs over the lanes twice: to poll them, then to refresh their lifts.
	step int
	// Within the step: pages taken, whether a range was refused, and the last
	// endpoint whose lift was asked for.
	pages   int
	useHead bool
	lifted  uint64

	failed, unfinished bool
}

func (r *round) nextStep() { r.step, r.pages, r.useHead, r.lifted = r.step+1, 0, false, 0 }

func (s *source) addLane(c chain.Cursor) *lane {
	l := &lane{Cursor: c, source: s}
	s.lanes = append(s.lanes, l)
	if !l.isRegister() {
		s.lanes[len(s.lanes)-1], s.lanes[s.firstRegister] = s.lanes[s.firstRegister], l
		s.firstRegister++
	}
	return l
}

// learn starts a round under a new root, which cancels any retries (M32). A root
// does not reveal which streams moved, so every lane is polled.
func (s *source) learn(root specmsg.Hash) {
	if root != s.root {
		s.root, s.learntAt = root, s.node.host.Now()
		s.again()
	}
}

// again has a round run under the newest root, as soon as none is under way.
func (s *source) again() {
	s.retries = 0
	switch {
	case s.running:
		s.outdated = true
	case s.root != specmsg.Hash{}:
		s.begin()
	}
}

// served notes that a peer has answered under root.
func (s *source) served(root specmsg.Hash) {
	if root == s.round.root {
		s.proved = root
	}
}

func (s *source) ring() { s.begin() }

func (s *source) begin() {
	n := s.node
	if s.timer != 0 {
		n.host.SetTimer(s.timer, protocol.Never)
	}
	if n.config.PeerOrder == Rotate && s.round.root != (specmsg.Hash{}) && len(s.peers) > 0 {
		s.firstPeer = (s.firstPeer + 1) % len(s.peers)
	}
	s.round, s.running, s.outdated = round{root: s.root}, true, false
	n.host.Count(rounds, 1)
	s.advance()
}

// advance goes on until a request is out or the round is over.
func (s *source) advance() {
	r := &s.round
	for ; r.step < len(s.lanes); r.nextStep() {
		if s.poll(s.lanes[r.step]) {
			return
		}
	}
	// Lifts to a root that has been replaced would only delay the next round.
	for ; r.step < 2*len(s.lanes) && s.node.config.RefreshLifts && !s.outdated; r.nextStep() {
		if s.refreshLift(s.lanes[r.step-len(s.lanes)]) {
			return
		}
	}
	s.end()
}

// poll asks for a lane's next page or its head (M30, steps 1 and 2), and says
// whether there is anything to wait for.
func (s *source) poll(l *lane) bool {
	r := &s.round
	e := errand{forPage, l, l.wanted(), r.root}
	switch {
	case l.Suspended:
		l.trace(Trace{Under: r.root, Peer: protocol.NoPeer, Setback: "the channel is suspended"})
		return false
	case l.isRegister(), l.Stream.Kind() != specmsg.Channel && (r.useHead || s.node.config.LossyRead == ReadHead):
		e.purpose = forHead
	case l.full():
		s.leaveBacklog(l, "the receiver's buffer is full")
		return false
	case l.usePush(r.root, s):
		return true
	}
	return s.send(e)
}

// refreshLift asks for the next lift that a lane lacks (M30, step 3).
func (s *source) refreshLift(l *lane) bool {
	position, lacking := l.unlifted(s.round.lifted, s.round.root)
	s.round.lifted = position
	return lacking && s.send(errand{forLift, l, position, s.round.root})
}

func (s *source) send(e errand) bool {
	sent := s.ask(e, s)
	s.round.failed = s.round.failed || !sent
	return sent
}

func (s *source) returned(o outcome) {
	if !s.staysOnLane(o) {
		s.round.nextStep()
	}
	s.advance()
}

// staysOnLane takes in an outcome, and says whether the step has more to ask.
func (s *source) staysOnLane(o outcome) bool {
	r := &s.round
	switch {
	case o.purpose == forLift:
		r.failed = r.failed || o.page == nil
		return true
	case o.page == nil && o.purpose == forPush:
		return true
	case o.page == nil && o.purpose == forPage && o.lane.Stream.Kind() != specmsg.Channel:
		r.useHead = true // the sender may no longer hold the range (M39)
		return true
	case o.page == nil:
		r.failed = true
		return false
	case o.lane.wanted() >= o.length:
		return false
	case o.purpose == forPush:
		return true
	}
	// Paging goes on under the same root until the proven length is reached (M31).
	if r.pages++; r.pages < s.node.config.PagesPerRound && len(o.page.Payloads) > 0 {
		return true
	}
	s.leaveBacklog(o.lane, "the round took no more pages, and left a backlog")
	return false
}

func (s *source) leaveBacklog(l *lane, why string) {
	s.round.unfinished = true
	s.node.host.Count(backlogsLeft, 1)
	l.trace(Trace{Under: s.round.root, Peer: protocol.NoPeer, Setback: why})
}

func (s *source) end() {
	n := s.node
	s.running = false
	if s.round.failed {
		n.host.Count(roundsFailed, 1)
	}
	switch {
	case s.outdated:
		s.begin()
	case s.round.failed || s.round.unfinished && n.config.RepeatUnfinished:
		if s.timer == 0 {
			s.timer = n.newTimer(s)
		}
		n.host.SetTimer(s.timer, s.retryTime())
	}
}

// retryTime is when to repeat a round under the same root (M30, M32). Relay
// blocks are counted from the one that brought the root, so that an idle node
// need not hear of any.
func (s *source) retryTime() protocol.Time {
	config, now := &s.node.config, s.node.host.Now()
	switch {
	case config.Retry == AtRelayBlock:
		return now + config.RelayBlockTime - (now-s.learntAt)%config.RelayBlockTime
	case s.retries >= config.MaxRetries:
		return protocol.Never
	}
	s.retries++
	return now + config.RetryBackoff<<(s.retries-1)
}
