package tcphost

import (
	"errors"
	"io"
	"net"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// ErrRefused says that one end would not have the other: it is connected already,
// has no room, or its node does not admit the peer.
var ErrRefused = errors.New("refused")

// peer is what outlives a peer's connections.
type peer struct {
	id            protocol.Peer
	name, address string
	chosen        bool
	// known says that the number has been given out, and so cannot be reused.
	known   bool
	stream  *stream // open or opening
	redial  *alarm
	backoff time.Duration
}

// directory holds the peers and counts their connections.
type directory struct {
	peers   []*peer
	named   map[string]*peer
	vacant  []*peer   // left by strangers who never finished a handshake
	unnamed []*stream // oldest first
	inbound int
}

// Add returns the number of the peer with a name, and notes its address. Peers
// added before the host runs are numbered in order. It is not dialled until it is
// chosen or the node asks.
func (h *Host) Add(name, address string) protocol.Peer {
	p := h.peerNamed(name)
	p.address, p.known = address, true
	return p.id
}

// Choose dials a peer that was added, and again whenever its stream is lost.
func (h *Host) Choose(id protocol.Peer) {
	h.peers[id].chosen = true
	h.Dial(id)
}

// Name returns a peer's name.
func (h *Host) Name(id protocol.Peer) string { return h.peers[id].name }

func (h *Host) peerNamed(name string) *peer {
	p := h.named[name]
	if p != nil {
		return p
	}
	if last := len(h.vacant) - 1; last >= 0 {
		p, h.vacant = h.vacant[last], h.vacant[:last]
	} else {
		p = &peer{id: protocol.Peer(len(h.peers))}
		p.redial = newAlarm(func() { h.dial(p) })
		h.peers = append(h.peers, p)
	}
	p.name, h.named[name] = name, p
	return p
}

// forgetStranger keeps names that came to nothing from filling the directory.
func (h *Host) forgetStranger(p *peer) {
	if !p.known && p.stream == nil {
		delete(h.named, p.name)
		h.vacant = append(h.vacant, p)
	}
}

// Dial implements [protocol.Host]. It does nothing for a peer that has only ever
// dialled in, since its address is not known.
func (h *Host) Dial(id protocol.Peer) { h.afterwards(func() { h.dial(h.peers[id]) }) }

func (h *Host) dial(p *peer) {
	switch {
	case p.stream != nil || p.address == "":
	case !h.node.Admits(p.id):
		h.dialLater(p)
	default:
		s, address := h.newStream(), p.address
		s.dialler = true
		h.attach(s, p)
		h.goroutines.Go(func() { s.dial(address) })
	}
}

func (h *Host) dialLater(p *peer) {
	if c := &h.config; p.chosen && c.RedialMin != protocol.Never {
		p.backoff = max(c.RedialMin, p.backoff+min(p.backoff, c.RedialMax-p.backoff))
		h.alarms.set(p.redial, h.now+min(p.backoff, protocol.Never-h.now))
	}
}

// acceptAll outlasts errors, such as a want of descriptors, which pass.
func (h *Host) acceptAll() {
	const pause = 50 * time.Millisecond
	for h.stopping.Err() == nil {
		socket, err := h.listener.Accept()
		if err != nil {
			if h.post(h.events, func() { h.config.OnError("", err) }) {
				time.Sleep(pause)
			}
		} else if !h.post(h.events, func() { h.accept(socket) }) {
			_ = socket.Close() // nothing was written to it
		}
	}
}

func (h *Host) accept(socket net.Conn) {
	if len(h.unnamed) == h.config.MaxUnnamed {
		h.unnamed[0].end(ErrRefused)
		h.unnamed = h.unnamed[1:]
	}
	s := h.newStream()
	h.unnamed = append(h.unnamed, s)
	h.goroutines.Go(func() { s.serve(socket) })
}

func (h *Host) unlist(s *stream) {
	h.unnamed = slices.DeleteFunc(h.unnamed, func(other *stream) bool { return other == s })
}

// admit decides on a connection that has given its name. A name is not proved, so
// it never displaces an open stream. Of two dials that cross, both ends keep the
// one from the lesser name.
func (h *Host) admit(s *stream, name string) bool {
	h.unlist(s)
	if name == h.config.Name || h.named[name] == nil && len(h.named) >= h.config.MaxPeers {
		return false
	}
	p := h.peerNamed(name)
	rival := p.stream
	yields := rival == nil || rival.dialler && !rival.open && name < h.config.Name
	if !yields || !p.chosen && h.inbound >= h.config.MaxInbound || !h.node.Admits(p.id) {
		h.forgetStranger(p)
		return false
	}
	h.detach(p)
	h.attach(s, p)
	return true
}

func (h *Host) attach(s *stream, p *peer) {
	s.peer, s.name, s.chosen, p.stream = p, p.name, p.chosen, s
	h.alarms.set(p.redial, protocol.Never)
	if !s.chosen {
		h.inbound++
	}
}

// detach ends p's stream, if it has one, without telling the node.
func (h *Host) detach(p *peer) {
	if s := p.stream; s != nil {
		s.end(net.ErrClosed)
		if p.stream = nil; !s.chosen {
			h.inbound--
		}
		h.forgetStranger(p)
	}
}

func (h *Host) opened(s *stream) {
	if s.isCurrent() {
		s.open, s.peer.known, s.peer.backoff = true, true, 0
		h.goroutines.Go(s.writeAll)
		h.node.Opened(s.peer.id, s.conn)
	}
}

// ended is the last event of every connection.
func (h *Host) ended(s *stream, why error) {
	switch {
	case s.peer == nil:
		h.unlist(s)
	case s.isCurrent():
		h.Disconnect(s.peer.id)
	default:
		return // this end hung up
	}
	if !errors.Is(why, io.EOF) || !s.open {
		h.config.OnError(s.name, why)
	}
}

// Disconnect implements [protocol.Host].
func (h *Host) Disconnect(id protocol.Peer) {
	p := h.peers[id]
	if p.stream == nil {
		return
	}
	if p.stream.open {
		h.afterwards(func() { h.node.Closed(id) })
	}
	h.detach(p)
	h.dialLater(p)
}
