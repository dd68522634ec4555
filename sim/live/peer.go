package live

import (
	"strconv"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim"
)

// peer is a machine's end of one of the graph's links.
type peer struct {
	remote    *machine
	out, back time.Duration
	chosen    bool // this end dials
	early     bool // it is open at time 0

	conn   protocol.Conn
	told   bool // the node knows of the open stream
	stream int  // counts streams, so that stale messages can be told
}

func (m *machine) addPeer(p peer) {
	address := p.remote.host.Addr()
	id := m.host.Add(strconv.Itoa(int(p.remote.id)), address)
	m.peers, m.peerAt[address] = append(m.peers, p), id
	if p.chosen && p.early {
		m.host.Choose(id)
	}
}

func (m *machine) open(p protocol.Peer) {
	peer := &m.peers[p]
	peer.told = true
	m.CountOpened()
	m.node.Opened(p, peer.conn)
}

// forget ends p's stream in the machine's records, and says whether the node knew of it.
func (m *machine) forget(p protocol.Peer) bool {
	peer := &m.peers[p]
	if !peer.told {
		return false
	}
	peer.told = false
	peer.stream++
	m.CountClosed()
	return true
}

// Remote implements [sim.Env].
func (m *machine) Remote(p protocol.Peer) sim.NodeID { return m.peers[p].remote.id }

// Send implements [protocol.Host].
func (m *machine) Send(p protocol.Peer, message protocol.Message) {
	if m.host.IsOpen(p) {
		m.CountSent(1, message.Size())
		m.host.Send(p, message)
	}
}

// Broadcast implements [protocol.Host].
func (m *machine) Broadcast(message protocol.Message, except protocol.Peer) {
	for p := range protocol.Peer(len(m.peers)) {
		if p != except {
			m.Send(p, message)
		}
	}
}

// Unsent implements [protocol.Host].
func (m *machine) Unsent(p protocol.Peer) int { return m.host.Unsent(p) }

// AwaitRoom implements [protocol.Host].
func (m *machine) AwaitRoom(p protocol.Peer, below int) { m.host.AwaitRoom(p, below) }

// Dial implements [protocol.Host].
func (m *machine) Dial(p protocol.Peer) { m.host.Dial(p) }

// Disconnect implements [protocol.Host].
func (m *machine) Disconnect(p protocol.Peer) { m.host.Disconnect(p) }

// endpoint is a machine as its host sees it. Before time 0 it only gathers the
// first connections.
type endpoint machine

func (e *endpoint) Admits(p protocol.Peer) (admits bool) {
	m := (*machine)(e)
	if int(p) >= len(m.peers) {
		return false
	}
	if !m.begun {
		return m.peers[p].early
	}
	m.event(func() {
		// The host counts the slots, but takes a limit of 0 for its default.
		hasSlots := m.peers[p].chosen || m.run.stage.World.Group(m.id).Inbound > 0
		admits = m.node != nil && hasSlots && m.node.Admits(p)
	})
	return admits
}

func (e *endpoint) Opened(p protocol.Peer, c protocol.Conn) {
	m := (*machine)(e)
	if m.peers[p].conn = c; m.begun {
		m.event(func() { m.open(p) })
	} else if m.run.unopened.Add(-1) == 0 {
		close(m.run.connected)
	}
}

func (e *endpoint) Closed(p protocol.Peer) {
	m := (*machine)(e)
	if !m.begun { // the peer reached time 0 first, and hung up
		m.peers[p].early = false
		return
	}
	m.event(func() {
		if m.forget(p) {
			m.node.Closed(p)
		}
	})
}

// Received puts a message behind those that the node is still processing.
func (e *endpoint) Received(p protocol.Peer, message protocol.Message) {
	m := (*machine)(e)
	stream := m.peers[p].stream
	receive := func() {
		if stream == m.peers[p].stream {
			m.CountReceived(message.Size())
			m.node.Received(p, message)
		}
	}
	m.event(func() {
		if m.messageTime == 0 && m.unprocessed == 0 {
			receive()
			return
		}
		m.unprocessed++
		m.processing = min(max(m.processing, m.Now())+m.messageTime, m.run.end+1)
		m.agenda.add(m.processing, func() { m.unprocessed--; receive() })
	})
}

func (e *endpoint) Writable(p protocol.Peer) { (*machine)(e).event(func() { e.node.Writable(p) }) }

func (e *endpoint) Fired(t protocol.Timer) { (*machine)(e).event(func() { e.node.Fired(t) }) }
