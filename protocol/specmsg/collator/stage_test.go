package collator_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
)

const (
	local, remote specmsg.ParaID = 1, 2
)

var (
	inbound = specmsg.ChannelID(local, 0, 0)
	second  = specmsg.ChannelID(local, 0, 1)
	news    = specmsg.BroadcastID(0, 0, 0)
)

// stage is one collator, as its host and its owner, with three peers that serve
// one remote ledger. The test plays those peers, and reads a transcript.
type stage struct {
	protocol.Host // what a collator does not use is left nil
	t             *testing.T
	node          *collator.Node
	store         collator.Store
	own           *chain.Chain
	ledger        specmsg.Ledger
	server        specmsg.Server
	root          specmsg.Hash

	now       time.Duration
	timers    map[protocol.Timer]time.Duration
	jobs      []protocol.Job
	worked    time.Duration
	unsent    int
	asks      []sent // unanswered
	others    []sent
	log       []string
	proposals []collator.Proposal
}

type sent struct {
	to protocol.Peer
	protocol.Message
}

func newStage(t *testing.T, change func(*collator.Config), reads ...specmsg.StreamID) *stage {
	config := param.Defaults[collator.Config]()
	if change != nil {
		change(&config)
	}
	s := &stage{t: t, own: chain.New(local, param.Defaults[chain.Config]()), timers: map[protocol.Timer]time.Duration{}}
	s.node = collator.New(s, config, &s.store, map[specmsg.ParaID][]protocol.Peer{remote: {0, 1, 2}}, s)
	for p := range protocol.Peer(3) {
		s.node.Opened(p, protocol.Conn{})
	}
	for _, id := range reads {
		switch id.Kind() {
		case specmsg.Channel:
			_, _ = s.own.Accept(remote, id, 1)
		case specmsg.Ack:
			_, _ = s.own.Open(id.Counterpart(remote), 1)
		default:
			_ = s.own.Subscribe(remote, id)
		}
	}
	s.seal()
	return s
}

func (s *stage) seal() *chain.Block {
	b := s.own.Seal(s.now)
	if b != nil {
		s.node.Import(b)
	}
	return b
}

// grow appends to a remote stream and commits, without telling the node.
func (s *stage) grow(id specmsg.StreamID, payloads, size int) {
	for range payloads {
		s.ledger.Append(id, 0, make([]byte, size))
	}
	snapshot := s.ledger.Commit()
	s.server.Retain(snapshot)
	s.root = snapshot.Root()
}

func (s *stage) announce(id specmsg.StreamID, payloads, size int) {
	s.grow(id, payloads, size)
	s.node.Learn(remote, s.root)
}

// reply has the oldest request's peer send what f makes of the true response.
func (s *stage) reply(f func(*collator.Ask, specmsg.Response) protocol.Message) {
	s.t.Helper()
	if len(s.asks) == 0 {
		s.t.Fatalf("nothing was asked; so far: %q", s.log)
	}
	to, ask := s.asks[0].to, s.asks[0].Message.(*collator.Ask)
	s.asks = s.asks[1:]
	response, _ := s.server.Serve(ask.Request)
	s.receive(to, f(ask, response))
}

func (s *stage) receive(from protocol.Peer, m protocol.Message) {
	s.node.Received(from, m)
	s.work()
}

func (s *stage) work() {
	for ; len(s.jobs) > 0; s.jobs = s.jobs[1:] {
		s.jobs[0].Do(0)
		s.jobs[0].Done(0)
	}
}

func honestly(ask *collator.Ask, r specmsg.Response) protocol.Message {
	if r == nil {
		return refusing(ask, r)
	}
	return &collator.Answer{ID: ask.ID, Response: r}
}

func refusing(ask *collator.Ask, _ specmsg.Response) protocol.Message {
	return &collator.Refusal{ID: ask.ID}
}

func (s *stage) serveAll() {
	for len(s.asks) > 0 {
		s.reply(honestly)
	}
}

func (s *stage) refuseAll() {
	for len(s.asks) > 0 {
		s.reply(refusing)
	}
}

// advance fires the timers up to a time.
func (s *stage) advance(to time.Duration) {
	for {
		next := slices.MinFunc(append(slices.Sorted(maps.Keys(s.timers)), math.MaxUint32), func(a, b protocol.Timer) int {
			return int(min(1, max(-1, s.due(a)-s.due(b))))
		})
		if s.due(next) > to {
			s.now = to
			return
		}
		s.now = s.due(next)
		delete(s.timers, next)
		s.node.Fired(next)
	}
}

func (s *stage) due(t protocol.Timer) time.Duration {
	if at, set := s.timers[t]; set {
		return at
	}
	return protocol.Never
}

// author has the node propose, serves its lifts, and imports the block.
func (s *stage) author() *chain.Block {
	s.t.Helper()
	s.node.Propose(nil)
	s.serveAll()
	for _, run := range s.proposals[len(s.proposals)-1].Runs {
		s.own.Consume(run)
	}
	b := s.seal()
	if required, err := b.Requires(b.Lifts); err != nil || required[0].Root != s.root {
		s.t.Fatalf("the block requires %x: %v", required, err)
	}
	return b
}

// expect compares what happened since the last call.
func (s *stage) expect(want ...string) {
	s.t.Helper()
	if !slices.Equal(s.log, want) {
		s.t.Fatalf("got:\n\t%s\nwant:\n\t%s", strings.Join(s.log, "\n\t"), strings.Join(want, "\n\t"))
	}
	s.log = nil
}

func (s *stage) say(format string, args ...any) { s.log = append(s.log, fmt.Sprintf(format, args...)) }

func name(id specmsg.StreamID) string {
	return map[specmsg.StreamID]string{inbound: "inbound", second: "second", news: "news", specmsg.AckID(local, 0, 0): "ack"}[id]
}

func (s *stage) Send(p protocol.Peer, m protocol.Message) {
	ask, ok := m.(*collator.Ask)
	if !ok {
		s.others = append(s.others, sent{p, m})
		return
	}
	s.asks = append(s.asks, sent{p, m})
	id, _ := ask.Request.Target()
	switch r, isRange := ask.Request.(*specmsg.MessagesRequest); {
	case !isRange:
		s.say("ask %d: head of %s", p, name(id))
	case r.MaxBytes == 0:
		s.say("ask %d: lift of %s from %d", p, name(id), r.Start)
	default:
		s.say("ask %d: %s from %d", p, name(id), r.Start)
	}
}

func (s *stage) Buffered(c chain.Cursor, base uint64, payloads [][]byte, _ protocol.Peer) {
	s.say("buffer %s %d..%d", name(c.Stream), base, base+uint64(len(payloads)))
}

func (s *stage) Proposed(p collator.Proposal) {
	s.proposals = append(s.proposals, p)
	text := "propose"
	for _, run := range p.Runs {
		text += fmt.Sprintf(" %s %d..%d", name(s.own.Cursor(run.Cursor).Stream), run.Start.Count, run.Start.Count+uint64(len(run.Payloads)))
	}
	s.say("%s", text)
}

func (s *stage) Work(job protocol.Job, _ int, each time.Duration) {
	s.jobs, s.worked = append(s.jobs, job), s.worked+each
}

func (s *stage) Now() protocol.Time                                     { return s.now }
func (s *stage) SetTimer(t protocol.Timer, at protocol.Time)            { s.timers[t] = at }
func (s *stage) Disconnect(p protocol.Peer)                             { s.say("drop %d", p) }
func (s *stage) Unsent(protocol.Peer) int                               { return s.unsent }
func (*stage) Tracing() bool                                            { return false }
func (*stage) Count(protocol.Counter, int64)                            {}
func (*stage) Level(protocol.Budget, int, int64, int64)                 {}
func (*stage) Dropped(protocol.Budget, int64)                           {}
func (*stage) Copied(protocol.Copies)                                   {}
func (*stage) Traced(collator.Trace)                                    {}
func (*stage) Serving(protocol.Peer, specmsg.Request, specmsg.Response) {}
