package link

import "github.com/hearsay-sim/hearsay/sim/engine"

// Start brings the port up, at first or after a crash. Until then dials to it are
// refused. Peers that still believe in a stream from before the crash are reset.
func (p *Port) Start(w *engine.Worker) {
	if p.running {
		return
	}
	p.running = true
	if p.life == 0 {
		p.steady = !p.stalled && !p.traced
	}
	for peer := range Peer(len(p.conns)) {
		if c := &p.conns[peer]; c.flags&severed != 0 {
			c.flags &^= severed
			p.sendClose(w, peer)
		}
	}
	p.scheduleAudit(w, w.Now())
}

// Crash takes the port down without a word, to its endpoint or its peers. They
// find out by time-out, or by reset once it has started again.
func (p *Port) Crash(w *engine.Worker) {
	p.running, p.steady = false, false
	p.life++
	for peer := range Peer(len(p.conns)) {
		switch p.conns[peer].state {
		case open:
			p.signal(w, peer, signalSilence)
			p.shut(w.Now(), peer)
			p.conns[peer].flags = severed
		case dialling:
			p.shut(w.Now(), peer)
		case closed:
		}
	}
}

// Close ends the stream to peer, losing what is unsent or unread, or calls off a
// dial. Closed or DialFailed follows as an event of its own.
func (p *Port) Close(w *engine.Worker, peer Peer) {
	was := p.conns[peer].state
	if was == closed {
		return
	}
	if was == open {
		p.sendClose(w, peer)
	}
	p.shut(w.Now(), peer)
	ev := p.remind(w, peer, w.Now(), kindEnded)
	ev.Flags, ev.A = uint8(was), p.life
}

// sendClose tells the peer, behind the data that has already left.
func (p *Port) sendClose(w *engine.Worker, peer Peer) {
	at := max(p.signalArrival(peer, w.Now()), p.up.free+p.conns[peer].latency)
	if p.hasStream(peer) {
		at = max(at, p.streams[peer].dataArrives)
	}
	// The last byte's time is rounded up to a microsecond on its way, and signals
	// go before simultaneous data.
	p.signalAt(w, peer, at+fromMicros(1), signalClose)
}

// shut ends the present incarnation of a connection.
func (p *Port) shut(now Time, peer Peer) {
	c := &p.conns[peer]
	p.setReassembling(peer, false)
	c.state, c.flags = closed, 0
	c.epoch++
	p.steady = false
	if !p.ideal {
		p.senders[peer] = sender{}
	}
	if p.hasStream(peer) {
		s := p.streams[peer]
		for msg := range s.messages {
			p.lose(now, msg)
		}
		s.incarnation = incarnation{wakeAt: forever}
	}
}

func (p *Port) onEnded(ev *engine.Event) {
	switch {
	case ev.A != p.life:
	case connState(ev.Flags) == open:
		p.endpoint.Closed(Peer(ev.Source))
	default:
		p.endpoint.DialFailed(Peer(ev.Source))
	}
}

func (p *Port) onHangUp(w *engine.Worker, ev *engine.Event) {
	if peer := Peer(ev.Source); p.isCurrent(ev) && p.IsOpen(peer) {
		p.shut(w.Now(), peer)
		p.endpoint.Closed(peer)
	}
}

func (p *Port) onSilence(w *engine.Worker, peer Peer) {
	p.throttle(peer, 0)
	p.remind(w, peer, w.Now()+p.net.config.Timeout, kindDeadline).Flags = uint8(open)
}

func (p *Port) onDeadline(w *engine.Worker, ev *engine.Event) {
	if peer := Peer(ev.Source); p.isCurrent(ev) && p.conns[peer].state == connState(ev.Flags) {
		p.Close(w, peer)
	}
}

// scheduleAudit arranges to look at the port's streams when the next cut, of
// those not yet due by after, is one time-out old. That stands in for
// keep-alives (L13).
func (p *Port) scheduleAudit(w *engine.Worker, after Time) {
	next := forever
	for _, f := range p.net.faults.cuts {
		if due := f.From + p.net.config.Timeout; due > after {
			next = min(next, due)
		}
	}
	if next < forever {
		p.schedule(w, p.id, next, kindAudit).A = p.life
	}
}

func (p *Port) onAudit(w *engine.Worker, ev *engine.Event) {
	if ev.A != p.life {
		return
	}
	since := w.Now() - p.net.config.Timeout
	for peer := range Peer(len(p.conns)) {
		if p.IsOpen(peer) && p.net.faults.healed(p.Remote(peer), p.id, since) >= w.Now() {
			p.Close(w, peer)
		}
	}
	p.scheduleAudit(w, w.Now())
}
