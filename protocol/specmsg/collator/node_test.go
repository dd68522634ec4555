package collator_test

import (
	"slices"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
)

var ack = specmsg.AckID(local, 0, 0)

func TestARoundPollsChannelsThenRegistersThenLifts(t *testing.T) { // M30
	s := newStage(t, nil, ack, inbound)
	s.grow(ack, 2, 26)
	s.announce(inbound, 3, 1)
	s.serveAll()
	s.expect("ask 0: inbound from 0", "buffer inbound 0..3", "ask 0: head of ack", "buffer ack 1..2")
	s.node.Learn(remote, s.root)
	s.advance(time.Hour)
	b := s.author()
	s.expect("propose ack 1..2 inbound 0..3") // and no second round under one root

	s.announce(inbound, 1, 1)
	s.serveAll()
	s.expect("ask 0: inbound from 3", "buffer inbound 3..4", "ask 0: head of ack", "ask 0: lift of inbound from 3")
	s.store.Finalise(b.Number)
	s.announce(news, 1, 1)
	s.serveAll()
	s.expect("ask 0: inbound from 4", "ask 0: head of ack")
}

func TestANewRootWaitsForThePollsButNotForTheLifts(t *testing.T) { // M28, M30
	s := newStage(t, nil, inbound)
	s.announce(inbound, 1, 1)
	s.serveAll()
	s.author()
	s.log = nil
	for range 3 {
		s.announce(inbound, 1, 1)
	}
	s.serveAll()
	s.expect("ask 0: inbound from 1", "buffer inbound 1..2", "ask 0: inbound from 2", "buffer inbound 2..4", "ask 0: lift of inbound from 1")
}

func TestAFullBufferIsNotFetched(t *testing.T) { // M30
	s := newStage(t, func(c *collator.Config) { c.MaxBufferedPayloads, c.RefreshLifts = 2, false }, inbound)
	s.announce(inbound, 2, 1)
	s.serveAll()
	s.announce(inbound, 1, 1)
	s.expect("ask 0: inbound from 0", "buffer inbound 0..2")
}

func TestABacklogIsLeftPagedOrRepeated(t *testing.T) { // M31
	for _, c := range []struct {
		change    func(*collator.Config)
		now, then int // lines of transcript at once, and after a relay block
	}{
		{nil, 2, 0},
		{func(c *collator.Config) { c.PagesPerRound = 4096 }, 6, 0},
		{func(c *collator.Config) { c.PagesPerRound, c.RepeatUnfinished = 2, true }, 4, 2},
	} {
		all := []string{
			"ask 0: inbound from 0", "buffer inbound 0..1024", "ask 0: inbound from 1024", "buffer inbound 1024..2048",
			"ask 0: inbound from 2048", "buffer inbound 2048..2500",
		}
		s := newStage(t, c.change, inbound)
		s.announce(inbound, 2500, 0)
		s.serveAll()
		s.expect(all[:c.now]...)
		s.advance(6 * time.Second)
		s.serveAll()
		s.expect(all[c.now:][:c.then]...)
	}
}

func TestRefusalsTimeoutsAndClosesCarryNoBlame(t *testing.T) { // M24, M30, M32
	s := newStage(t, func(c *collator.Config) { c.DropPeerOn = collator.BlameAny }, inbound)
	s.announce(inbound, 1, 1)
	s.reply(refusing)
	s.advance(10*time.Second - 1)
	s.expect("ask 0: inbound from 0", "ask 1: inbound from 0")
	s.advance(10 * time.Second)
	s.reply(honestly) // too late
	s.node.Closed(2)
	s.advance(12*time.Second - 1)
	s.expect("ask 2: inbound from 0")
	s.advance(12 * time.Second)
	s.expect("ask 0: inbound from 0")
}

func TestBackoffGivesUpUntilANewRoot(t *testing.T) { // M32
	s := newStage(t, func(c *collator.Config) { c.Retry = collator.WithBackoff }, inbound)
	for range 2 {
		s.announce(inbound, 1, 1)
		var rounds []int
		for elapsed := range 100 {
			if len(s.asks) > 0 {
				rounds = append(rounds, elapsed)
			}
			s.refuseAll()
			s.advance(s.now + time.Second)
		}
		if !slices.Equal(rounds, []int{0, 2, 6, 14, 30}) {
			t.Errorf("rounds began at %v s", rounds)
		}
	}
}

func TestRotationMovesTheFirstPeerEachRound(t *testing.T) { // M32
	s := newStage(t, func(c *collator.Config) { c.PeerOrder = collator.Rotate }, news)
	for range 4 {
		s.announce(news, 1, 1)
		s.serveAll()
	}
	s.log = slices.DeleteFunc(s.log, func(line string) bool { return line[0] == 'b' })
	s.expect("ask 0: head of news", "ask 1: head of news", "ask 2: head of news", "ask 0: head of news")
}

func TestEachPolicyBlamesItsOwnFailures(t *testing.T) { // M32
	altered := func(f func(*specmsg.MessagesResponse)) func(*collator.Ask, specmsg.Response) protocol.Message {
		return func(ask *collator.Ask, r specmsg.Response) protocol.Message {
			f(r.(*specmsg.MessagesResponse))
			return honestly(ask, r)
		}
	}
	forged := altered(func(r *specmsg.MessagesResponse) { r.Payloads = [][]byte{{1}} })
	misplaced := altered(func(r *specmsg.MessagesResponse) { r.Base++ })
	garbled := func(ask *collator.Ask, _ specmsg.Response) protocol.Message {
		return &collator.Garbled{ID: ask.ID, IsAnswer: true}
	}
	for blame, drops := range map[collator.Blame]int{collator.BlameNothing: 0, collator.BlameMalformed: 2, collator.BlameAny: 3} {
		for i, reply := range []func(*collator.Ask, specmsg.Response) protocol.Message{garbled, misplaced, forged} {
			s := newStage(t, func(c *collator.Config) { c.DropPeerOn = blame }, inbound)
			s.announce(inbound, 1, 1)
			s.reply(reply)
			s.serveAll()
			if dropped := slices.Contains(s.log, "drop 0"); dropped != (i < drops) || dropped == s.node.Admits(0) || !s.node.HasStock() {
				t.Errorf("%s, failure %d: %q", blame, i, s.log)
			}
			if s.advance(5 * time.Minute); !s.node.Admits(0) {
				t.Error("the ban did not end")
			}
		}
	}
}

func TestEachPolicyOnAValidEmptyPage(t *testing.T) { // M32
	for policy, want := range map[collator.EmptyPage][]string{
		collator.AcceptEmpty: {"ask 0: inbound from 0"},
		collator.AskNextPeer: {"ask 0: inbound from 0", "ask 1: inbound from 0"},
		collator.DropEmpty:   {"ask 0: inbound from 0", "drop 0", "ask 1: inbound from 0"},
	} {
		s := newStage(t, func(c *collator.Config) { c.EmptyPage, c.PagesPerRound = policy, 10 }, inbound)
		s.announce(inbound, 1, 1)
		s.reply(func(ask *collator.Ask, _ specmsg.Response) protocol.Message {
			empty, _ := s.server.Serve(&specmsg.MessagesRequest{Stream: inbound, Under: s.root})
			return honestly(ask, empty)
		})
		s.expect(want...)
	}
}

func TestABlockStopsMidBacklogAndTheStartingChannelRotates(t *testing.T) { // M29
	s := newStage(t, func(c *collator.Config) { c.MaxBlockPayloads = 2 }, inbound, second)
	s.grow(second, 3, 1)
	s.announce(inbound, 3, 1)
	s.serveAll()
	s.log = nil
	for range 3 {
		s.author()
	}
	s.expect(
		"ask 0: lift of inbound from 2", "propose inbound 0..2",
		"ask 0: lift of second from 2", "propose second 0..2",
		"propose inbound 2..3 second 2..3")
	if s.node.HasStock() {
		t.Error("stock is left")
	}
}

func TestTheStartRotatesWhenEveryChannelGetsSomething(t *testing.T) { // M29
	s := newStage(t, func(c *collator.Config) { c.MaxBlockPayloads = 3 }, inbound, second)
	s.grow(second, 9, 1)
	s.announce(inbound, 2, 1)
	s.serveAll()
	s.author()
	s.announce(inbound, 2, 1)
	s.serveAll()
	s.log = nil
	s.author()
	if !slices.Contains(s.log, "propose second 1..4") {
		t.Errorf("the second channel should have had the block: %q", s.log)
	}
}

func TestABlockKeepsToItsBytesAndStreams(t *testing.T) { // M29
	s := newStage(t, func(c *collator.Config) { c.MaxBlockStreams = 1 }, inbound, second)
	s.grow(second, 1, 1)
	s.announce(inbound, 3, specmsg.MaxPayloadLen)
	s.serveAll()
	s.log = nil
	s.author()
	s.expect("ask 0: lift of inbound from 2", "propose inbound 0..2")
}

func TestAStreamWhoseLiftIsLateIsOmitted(t *testing.T) { // M29
	s := newStage(t, func(c *collator.Config) { c.MaxBlockPayloads = 3 }, inbound, second)
	s.grow(second, 5, 1)
	s.announce(inbound, 1, 1)
	s.serveAll()
	s.log = nil
	s.node.Propose(nil)
	s.advance(499 * time.Millisecond)
	s.expect("ask 0: lift of second from 2")
	s.advance(500 * time.Millisecond)
	s.serveAll()
	s.expect("propose inbound 0..1")
}

func TestAStaleBlockGetsLiftsToTheNewestRoot(t *testing.T) { // M29
	s := newStage(t, func(c *collator.Config) { c.RefreshLifts = false }, inbound)
	s.announce(inbound, 1, 1)
	s.serveAll()
	b := s.author()
	s.announce(inbound, 6, 1)
	s.serveAll()
	s.node.Propose([]*chain.Block{b})
	s.serveAll()
	if required, err := b.Requires(s.proposals[1].Fresh[0].Lifts); err != nil || required[0].Root != s.root {
		t.Errorf("the fresh lifts lead to %x: %v", required, err)
	}
}

func TestAPushIsVerifiedOnlyUnderARootLearntElsewhere(t *testing.T) { // M28, M33
	s := newStage(t, nil, inbound)
	push := func(start uint64) *collator.Push {
		page, _ := s.server.Serve(&specmsg.MessagesRequest{Stream: inbound, Start: start, Under: s.root, MaxBytes: 100})
		return &collator.Push{Stream: inbound, Root: s.root, Page: page.(*specmsg.MessagesResponse)}
	}
	s.grow(inbound, 2, 1)
	s.receive(1, push(0))
	s.expect()
	s.node.Learn(remote, s.root)
	s.work()
	s.expect("buffer inbound 0..2")

	s.grow(inbound, 1, 1)
	forged := push(2)
	forged.Page.Payloads = [][]byte{{9}}
	s.receive(1, forged)
	s.node.Learn(remote, s.root)
	s.work()
	s.receive(2, push(2)) // overtakes the answer
	s.serveAll()
	s.expect("ask 0: inbound from 2", "buffer inbound 2..3")
}

func TestALossyStreamKeepsItsHeadOrItsRange(t *testing.T) { // M39
	s := newStage(t, nil, news)
	for range 2 {
		s.announce(news, 3, 1)
		s.serveAll()
	}
	s.author()
	s.expect("ask 0: head of news", "buffer news 2..3", "ask 0: head of news", "buffer news 5..6", "propose news 5..6")

	s = newStage(t, func(c *collator.Config) { c.LossyRead = collator.ReadRange }, news)
	s.grow(news, 3, 1)
	s.ledger.Prune(news, 1)
	for range 2 {
		s.announce(news, 2, 1)
		s.serveAll()
	}
	s.author()
	s.expect("ask 0: news from 0", "ask 1: news from 0", "ask 2: news from 0", "ask 0: head of news", "buffer news 4..5",
		"ask 0: news from 5", "buffer news 5..7", "propose news 4..7")
}

func TestVerificationIsChargedByTheBlock(t *testing.T) {
	s := newStage(t, func(c *collator.Config) { c.HashTime = time.Second }, inbound)
	s.announce(inbound, 2, 127) // two blocks each, then a merge, the stream root and the trie leaf
	if s.serveAll(); s.worked != 7*time.Second {
		t.Errorf("worked for %v", s.worked)
	}
}

func TestTheServerRefusesWhatItCannotQueueDecodeOrProve(t *testing.T) { // M24
	s := newStage(t, func(c *collator.Config) { c.MaxQueuedRequests = 2 }, inbound)
	_, _ = s.own.Emit(news, nil)
	good := &specmsg.EventRequest{Stream: news, Under: s.seal().Streams.Root()}
	for id, request := range []specmsg.Request{good, &specmsg.EventRequest{Stream: news}, good} {
		s.node.Received(0, &collator.Ask{ID: collator.CallID(id), Request: request})
	}
	s.receive(0, &collator.Garbled{ID: 3})
	s.unsent = collator.MaxResponseLen + 1
	s.receive(0, &collator.Ask{ID: 4, Request: good}) // from a peer that does not read
	var got []int
	for _, m := range s.others {
		if refusal, ok := m.Message.(*collator.Refusal); ok {
			got = append(got, int(refusal.ID))
		} else {
			got = append(got, -1)
		}
	}
	if !slices.Equal(got, []int{2, 3, -1, 1}) {
		t.Errorf("refused %v, with -1 for an answer", got)
	}
}
