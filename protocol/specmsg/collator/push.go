package collator

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
)

// Authored says that the block just imported is this node's own. If pushing is
// on, its channels' recipients get the new payloads unasked (M33).
func (n *Node) Authored(b *chain.Block) {
	for _, g := range b.Grown {
		if !n.config.Push || g.Stream.Kind() != specmsg.Channel {
			continue
		}
		root := b.Streams.Root()
		page, err := n.store.Server.Serve(&specmsg.MessagesRequest{Stream: g.Stream, Start: g.From, Under: root, MaxBytes: uint32(n.config.PageBytes)})
		if err != nil {
			panic("collator: Authored needs the block to have just been imported: " + err.Error())
		}
		push := &Push{g.Stream, root, page.(*specmsg.MessagesResponse)}
		for _, p := range n.source(g.Stream.Recipient()).peers {
			n.server.send(p, push)
		}
	}
}

// pushed holds a channel's latest push until its header is authenticated, which
// is when the node learns the same root by its own tier.
func (n *Node) pushed(p protocol.Peer, push *Push) {
	s := n.peer(p).source
	if s == nil || push.Stream.Kind() != specmsg.Channel {
		return
	}
	i := slices.IndexFunc(s.lanes, func(l *lane) bool { return l.Stream == push.Stream })
	if i < 0 {
		return
	}
	l := s.lanes[i]
	l.pushed, l.pushedBy = push, p
	// A round that has yet to reach the lane will use the push itself. Otherwise
	// the push races the request, unless the peer is sending more than are wanted.
	reached := !s.running || s.round.step >= i
	busy := slices.ContainsFunc(s.calls, func(c *call) bool { return c.state != idle && c.purpose == forPush && c.lane == l })
	if reached && !busy && !l.Suspended && !l.full() {
		l.usePush(s.round.root, nil)
	}
}

// usePush verifies the held push, if it is under root and continues the buffer.
func (l *lane) usePush(root specmsg.Hash, by caller) bool {
	push := l.pushed
	if push == nil || push.Root != root {
		return false
	}
	l.pushed = nil
	if push.Page.Base > l.wanted() || push.Page.End() <= l.wanted() {
		return false
	}
	c := l.source.prepare(errand{forPush, l, push.Page.Base, root}, by)
	c.peer = l.pushedBy
	c.verify(push.Page)
	return true
}
