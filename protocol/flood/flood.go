// Package flood is the simplest gossip: forward each message, on first sight, to
// every peer but the one it came from.
package flood

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Node floods messages. It remembers every one it has seen.
type Node struct {
	protocol.Base
	host protocol.Host
	keys *protocol.Interner
	seen bitset.BitSet
}

// New returns a node that has seen nothing.
func New(host protocol.Host) *Node { return &Node{host: host, keys: host.Keys()} }

// Publish floods a message of this node's own.
func (n *Node) Publish(m *Message) {
	if !n.Hold(m) {
		n.host.Broadcast(m, protocol.NoPeer)
	}
}

// Hold marks a message as seen without sending it, and says whether it already was.
func (n *Node) Hold(m *Message) bool {
	key := uint(n.keys.Key(m.id))
	seen := n.seen.Test(key)
	n.seen.Set(key)
	return seen
}

// Received implements [protocol.Node].
func (n *Node) Received(from protocol.Peer, message protocol.Message) {
	m := message.(*Message)
	key := n.keys.Key(m.id)
	if n.seen.Test(uint(key)) {
		n.host.Copied(protocol.Copies{Received: 1, ReceivedBytes: m.dataLen, Duplicate: 1, DuplicateBytes: m.dataLen})
		return
	}
	n.seen.Set(uint(key))
	n.host.Copied(protocol.Copies{Received: 1, ReceivedBytes: m.dataLen})
	n.host.Accepted(key, from)
	n.host.Broadcast(m, from)
}
