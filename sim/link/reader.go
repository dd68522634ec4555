package link

import "github.com/hearsay-sim/hearsay/sim/engine"

// deliverAt hands over ev's message at the given time, without another event if
// the node has nothing earlier. It must be the last thing that a handler does.
func (p *Port) deliverAt(w *engine.Worker, at Time, ev *engine.Event, size int) {
	if w.Advance(at) {
		p.deliver(w, ev, size)
	} else {
		p.deliverLater(w, at, ev, size)
	}
}

// deliverLater keeps the sender's Seq: taking one of this port's would make its
// later events depend on what was delivered inline.
func (p *Port) deliverLater(w *engine.Worker, at Time, ev *engine.Event, size int) {
	later := w.Schedule(p.id, at, kindDeliver)
	later.Source, later.Seq, later.Epoch = ev.Source, ev.Seq, ev.Epoch
	later.A, later.Message = uint32(size), ev.Message
}

func (p *Port) deliver(w *engine.Worker, ev *engine.Event, size int) {
	peer := Peer(ev.Source)
	if p.steady {
		p.received++
		p.endpoint.Received(peer, ev.Message, size)
		return
	}
	if !p.isCurrent(ev) {
		p.lose(w.Now(), ev.Message)
		return
	}
	if j := p.journey(ev.Message); j != nil {
		j.order(p, w.Now())
	}
	if p.stalled {
		p.stream(peer).unread.Push(parcel{ev.Message, size})
	} else {
		p.read(w.Now(), peer, parcel{ev.Message, size})
	}
}

func (p *Port) read(now Time, peer Peer, m parcel) {
	if j := p.journey(m.msg); j != nil {
		m.msg = j.finish(p, now)
	}
	p.received++
	p.endpoint.Received(peer, m.msg, m.size)
}

// Stall stops or resumes reading from all peers (L12). Each may send one more
// buffer's worth once it has noticed, and then its unsent bytes pile up. A stall
// outlasts a crash.
func (p *Port) Stall(w *engine.Worker, stalled bool) {
	if stalled == p.stalled {
		return
	}
	p.stalled, p.steady = stalled, false
	sig := signalStall
	if !stalled {
		sig = signalResume
	}
	for peer := range Peer(len(p.conns)) {
		if !p.IsOpen(peer) {
			continue
		}
		p.signal(w, peer, sig)
		if !stalled && p.hasStream(peer) && p.streams[peer].unread.Len() > 0 {
			p.remind(w, peer, w.Now(), kindRead)
		}
	}
}

// onRead hands over one message that arrived during a stall, so that each is an
// event of its own to the endpoint. Its kind goes before any newer delivery.
func (p *Port) onRead(w *engine.Worker, ev *engine.Event) {
	peer := Peer(ev.Source)
	unread := &p.streams[peer].unread
	if p.stalled || unread.Len() == 0 {
		return
	}
	m := unread.Pop()
	if unread.Len() > 0 {
		p.remind(w, peer, w.Now(), kindRead)
	}
	p.read(w.Now(), peer, m)
}

func (p *Port) onStall(w *engine.Worker, peer Peer) {
	p.throttle(peer, p.net.config.Buffer)
	p.streams[peer].stalls.start(w.Now())
}

// throttle lets a stream send only so many more bytes.
func (p *Port) throttle(peer Peer, credit int64) {
	p.stream(peer).credit = credit
	p.conns[peer].flags |= throttled
}

func (p *Port) onResume(w *engine.Worker, peer Peer) {
	p.conns[peer].flags &^= throttled
	p.stream(peer).stalls.stop(w.Now())
	p.wake(w, peer, w.Now())
}
