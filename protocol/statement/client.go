package statement

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// Client is a light client (G51). It advertises a filter, discards what it did
// not ask for, submits its own statements and relays nothing.
type Client struct {
	protocol.Base
	interest
	streams []stream
	seen    []protocol.Key // ascending: a client sees too few of the keys for a bitset to pay
	unsent  []*record.Statement
}

type stream struct {
	peer    protocol.Peer
	version wire.Version
}

var everything = &wire.Affinity{Filter: affinity.MatchAll()}

// NewClient starts a client that wants every statement until it subscribes.
func NewClient(h protocol.Host, c *Config) *Client {
	return &Client{host: h, config: c, filter: everything}
}

// Configure replaces the constants.
func (c *Client) Configure(config *Config) { c.config = config }

// Subscribe replaces the topics that the client wants.
func (c *Client) Subscribe(topics []record.Topic) { c.subscribe(topics) }

// Submit sends a statement to every open peer or, if there is none, to the first
// that opens.
func (c *Client) Submit(s *record.Statement) {
	k := c.host.Keys().Key(s.ID())
	c.see(k)
	c.host.Accepted(k, protocol.NoPeer)
	if len(c.streams) == 0 {
		c.unsent = append(c.unsent, s)
	}
	for _, to := range c.streams {
		c.send(to, s)
	}
}

func (c *Client) send(to stream, s *record.Statement) {
	statements := []*record.Statement{s}
	if s.Size() > wire.Room(to.version, int(c.config.MaxNotificationSize)) {
		c.host.Count(skippedOversized, 1)
		lost(c.host, record.ListOf(statements), to.peer, oversize)
		return
	}
	c.host.Send(to.peer, wire.NewBatch(to.version, statements))
}

// see remembers k, and says whether it is new.
func (c *Client) see(k protocol.Key) bool {
	i, seen := slices.BinarySearch(c.seen, k)
	if !seen {
		c.seen = slices.Insert(c.seen, i, k)
	}
	return !seen
}

// Opened implements [protocol.Node].
func (c *Client) Opened(p protocol.Peer, conn protocol.Conn) {
	to := stream{p, wire.VersionOf(conn)}
	c.streams = append(c.streams, to)
	c.opened(p, to.version)
	for _, s := range c.unsent {
		if c.host.Tracing() {
			c.host.Waited(c.host.Keys().Key(s.ID()), p, stageConnection)
		}
		c.send(to, s)
	}
	c.unsent = nil
}

// Closed implements [protocol.Node].
func (c *Client) Closed(p protocol.Peer) {
	c.streams = slices.DeleteFunc(c.streams, func(s stream) bool { return s.peer == p })
	c.closed(p)
}

// Fired implements [protocol.Node].
func (c *Client) Fired(protocol.Timer) { c.advertise() }

// Received implements [protocol.Node].
func (c *Client) Received(p protocol.Peer, m protocol.Message) {
	if m.(wire.Notification).PayloadLen() > int(c.config.MaxNotificationSize) { // G11
		dropUnread(c.host, p, m, tooLong)
		c.host.Disconnect(p)
	} else if b, ok := m.(*wire.Batch); ok {
		c.receiveBatch(p, b)
	}
}

func (c *Client) receiveBatch(p protocol.Peer, b *wire.Batch) {
	copies, keys := copiesIn(b), c.host.Keys()
	for s := range b.Statements.All() {
		if !c.wants(s) {
			copies.Unwanted++
			copies.UnwantedBytes += s.Size()
		} else if k := keys.Key(s.ID()); c.see(k) {
			c.host.Accepted(k, p)
		} else {
			copies.Duplicate++
			copies.DuplicateBytes += s.Size()
		}
	}
	c.host.Copied(copies)
}
