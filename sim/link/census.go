package link

import (
	"iter"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
)

// Census says where every message is.
type Census struct {
	Sent     int64 // written to an open stream
	Received int64 // handed to an endpoint
	Lost     int64 // thrown away because of a close or a crash
	Queued   int64 // found in a port: unsent, behind a hole or unread
	InFlight int64 // found among the engine's events
}

// Balanced reports whether every message sent is accounted for, once.
func (c Census) Balanced() bool { return c.Sent == c.Received+c.Lost+c.Queued+c.InFlight }

// Census counts messages between runs, given [engine.Engine.Pending]. Those still
// under way are searched for, not inferred, so a leak upsets the balance.
func (n *Network) Census(pending iter.Seq[*engine.Event]) (c Census) {
	for i := range n.ports {
		p := &n.ports[i]
		c.Sent, c.Received, c.Lost = c.Sent+p.sent, c.Received+p.received, c.Lost+p.lost
		for _, s := range p.streams {
			if s == nil {
				continue
			}
			for range s.messages {
				c.Queued++
			}
		}
	}
	for ev := range pending {
		if ev.Kind == kindArrive || ev.Kind == kindDeliver || ev.Kind == kindPiece && pieceFlags(ev.Flags)&endsMessage != 0 {
			c.InFlight++
		}
	}
	return c
}

// messages yields all that the stream holds, in both directions.
func (s *stream) messages(yield func(protocol.Message) bool) {
	for _, queue := range [...][]parcel{s.unsent.Items(), s.unread.Items()} {
		for _, m := range queue {
			if !yield(m.msg) {
				return
			}
		}
	}
	for _, m := range s.early.Items() {
		if !yield(m.msg) {
			return
		}
	}
}

func (p *Port) lose(now Time, msg protocol.Message) {
	p.lost++
	p.endpoint.Lost()
	if j := p.journey(msg); j != nil {
		p.net.tracer.Ended(Journey{From: j.From, To: j.To, Message: j.Message, Sent: j.Sent, Ended: now, Lost: true})
	}
}
