package link

import "github.com/hearsay-sim/hearsay/protocol"

// Tracer follows chosen messages. All workers call it, each for the node whose
// event it is handling.
type Tracer interface {
	// Follows chooses, as a message is written.
	Follows(from, to NodeID, msg protocol.Message) bool
	// Ended is called at the receiver just before Received, or at whichever end
	// loses the message.
	Ended(j Journey)
}

// Journey is how a message spent its time. Unless it was lost, the parts add up
// to Ended − Sent.
type Journey struct {
	From, To    NodeID
	Message     protocol.Message
	Sent, Ended Time
	Lost        bool // to a close or a crash

	Uplink   Time // queueing for the sender's uplink, and crossing it
	Recovery Time // waiting for the window to grow or for a retransmission
	Outage   Time // waiting while the path was cut
	Flight   Time // latency and jitter
	Downlink Time // queueing for the receiver's downlink, and crossing it
	Stall    Time // waiting, at either end, for the receiver to read
}

// Trace sets the tracer, before any port is started. It changes no outcome.
func (n *Network) Trace(t Tracer) {
	n.tracer = t
	for i := range n.ports {
		n.ports[i].traced = true
	}
}

// journey travels in place of a followed message.
type journey struct {
	Journey
	stalledBefore Time // the stream's stopwatch at the write
	reached       Time // the end of what has been accounted for
}

func (j *journey) Size() int { return j.Message.Size() }

func (p *Port) follow(now Time, peer Peer, msg protocol.Message) protocol.Message {
	to := p.Remote(peer)
	if !p.net.tracer.Follows(p.id, to, msg) {
		return msg
	}
	return &journey{
		From: p.id, To: to, Message: msg, Sent: now,
		stalledBefore: p.timeStalled(peer, now),
	}
}

// journey returns nil unless msg is being followed.
func (p *Port) journey(msg protocol.Message) *journey {
	if !p.traced {
		return nil
	}
	j, _ := msg.(*journey)
	return j
}

func (p *Port) timeStalled(peer Peer, now Time) Time {
	if !p.hasStream(peer) {
		return 0
	}
	return p.streams[peer].stalls.read(now)
}

// depart accounts for the time until the last byte, taken now, has left.
func (j *journey) depart(p *Port, peer Peer, now, left Time, size int) {
	j.Outage = p.net.faults.cutWithin(j.From, j.To, j.Sent, now)
	j.Stall = min(p.timeStalled(peer, now)-j.stalledBefore, now-j.Sent-j.Outage)
	j.Uplink = left - j.Sent - j.Outage - j.Stall
	if !p.ideal {
		// The window is not to blame for the time that the bytes need anyway.
		needed := max(left-now, p.up.pace.timeFor(int64(size)))
		j.Recovery = max(0, j.Uplink-needed)
		j.Uplink -= j.Recovery
	}
	j.reached = left
}

// arrive accounts for the time until the last byte has crossed the downlink.
func (j *journey) arrive(lastByte, done Time) {
	j.Flight = lastByte - j.Sent - j.Uplink - j.Recovery - j.Outage - j.Stall
	j.Downlink, j.reached = done-lastByte, done
}

// order accounts for the wait for earlier bytes.
func (j *journey) order(p *Port, now Time) {
	outage := p.net.faults.cutWithin(j.From, j.To, j.reached, now)
	j.Outage += outage
	j.Recovery += now - j.reached - outage
	j.reached = now
}

func (j *journey) finish(p *Port, now Time) protocol.Message {
	j.Stall += now - j.reached
	j.Ended = now
	p.net.tracer.Ended(j.Journey)
	return j.Message
}

// stopwatch adds up intervals.
type stopwatch struct {
	total   Time // less the start of the current interval
	running bool
}

func (s *stopwatch) read(now Time) Time {
	if s.running {
		return s.total + now
	}
	return s.total
}

func (s *stopwatch) start(now Time) { *s = stopwatch{s.read(now) - now, true} }
func (s *stopwatch) stop(now Time)  { *s = stopwatch{s.read(now), false} }
