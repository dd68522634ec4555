// Package flood is the simplest gossip: forward each message, on first sight, to
// every peer but the one it came from.
package flood

import "github.com/hearsay-sim/hearsay/protocol"

// Node floods messages. It remembers every one it has seen.
type Node struct {
	protocol.Base
	host protocol.Host
	keys *protocol.Interner
	seen []uint64 // a bit for each key
	// recent holds the complements of the last keys seen. Nearly all duplicates
	// are of those, and are told from the node's own cache line.
	recent [4]protocol.Key
}

// New returns a node that has seen nothing.
func New(host protocol.Host) *Node { return &Node{host: host, keys: host.Keys()} }

// Publish floods a message of this node's own.
func (n *Node) Publish(m *Message) {
	if n.firstSight(n.keys.Key(m.id)) {
		n.host.Broadcast(m, protocol.NoPeer)
	}
}

// Hold marks a message as seen without sending it.
func (n *Node) Hold(m *Message) { n.firstSight(n.keys.Key(m.id)) }

// Received implements [protocol.Node].
func (n *Node) Received(from protocol.Peer, message protocol.Message) {
	m := message.(*Message)
	key := n.keys.Key(m.id)
	if n.recent[key%4] == ^key || !n.firstSight(key) {
		n.host.Copied(protocol.Copies{Received: 1, ReceivedBytes: m.dataLen, Duplicate: 1, DuplicateBytes: m.dataLen})
		return
	}
	n.host.Copied(protocol.Copies{Received: 1, ReceivedBytes: m.dataLen})
	n.host.Accepted(key, from)
	n.host.Broadcast(m, from)
}

// Prefetch implements [protocol.Prefetcher].
func (n *Node) Prefetch(_ protocol.Peer, message protocol.Message, d protocol.Depth, l *protocol.Lines) protocol.Reach {
	m, ok := message.(*Message)
	if !ok || !n.keys.Shared() {
		return protocol.ReachesNobody
	}
	key := n.keys.Key(m.id)
	if n.recent[key%4] == ^key || int(key/64) >= len(n.seen) {
		return protocol.ReachesNobody
	}
	if d == protocol.DepthNode {
		l.Want(&n.seen[key/64])
	} else if n.seen[key/64]>>(key%64)&1 != 0 {
		return protocol.ReachesNobody
	}
	return protocol.ReachesAll
}

// firstSight marks a key as seen, and says whether it was new.
func (n *Node) firstSight(key protocol.Key) bool {
	word, bit := int(key/64), uint64(1)<<(key%64)
	if word >= len(n.seen) {
		n.seen = append(n.seen, make([]uint64, word+1-len(n.seen))...)
	}
	isNew := n.seen[word]&bit == 0
	n.seen[word] |= bit
	n.recent[key%4] = ^key
	return isNew
}
