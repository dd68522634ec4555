package link

// burst is a run of segments at the door of a queue.
type burst struct {
	peer     Peer
	flags    pieceFlags
	segments int
	wait     Time // of the first
	span     Time // over which the link before sends them
	clocked  int  // the bytes whose acknowledgements released them
}

// admit returns how many of a burst's segments find room in a lane's queue (L9).
func (p *Port) admit(l *lane, now Time, b *burst) int {
	kept := b.segments
	if b.wait+Time(kept)*l.pace.timeFor(segmentBytes) > p.net.config.Queue {
		kept = p.squeeze(l, now, b)
		l.used.Drops += int64(b.segments - kept)
	}
	if kept > 1 && l.lastPeer != b.peer {
		l.lastPeer, l.sharedAt = b.peer, now
	}
	return kept
}

// squeeze is admit for a burst that would not fit if it came all at once.
//
// A lane takes a round all at once, though really acknowledgements spread it out
// and the queue drains meanwhile. That is allowed for in slow start, and while a
// connection has the lane to itself. So a lane can seem fuller than a queue ever
// is. A round that finds it so would really be mingled with those ahead of it,
// and keeps a share of its segments that falls to nothing at twice the limit.
func (p *Port) squeeze(l *lane, now Time, b *burst) int {
	queue, each, roundTrip := p.net.config.Queue, l.pace.timeFor(segmentBytes), p.conns[b.peer].roundTrip()
	spread, alone := b.span, l.lastPeer == b.peer && now-l.sharedAt > roundTrip && b.clocked > 0
	if b.clocked > 0 && (b.flags&doubling != 0 || p.paces || alone) {
		// Acknowledgements came in as a bottleneck passed them, and within one round trip.
		spread = max(spread, min(l.pace.timeFor(int64(b.clocked)), roundTrip))
	}
	kept := Time(b.segments)
	switch slack, mingled := queue+spread-b.wait, b.wait > queue && !alone; {
	case mingled && b.wait < 2*queue:
		kept = min(kept, spread/each) * (2*queue - b.wait) / queue
	case mingled || slack < 0:
		kept = 0
	case slack < kept*each:
		kept = slack/each + 1
	}
	return int(kept)
}

// carrySegments is carry for payload with headers.
func (p *Port) carrySegments(l *lane, now Time, payload, segments int, flags pieceFlags) Time {
	headers := int64(segments) * segmentHeaders
	end := p.carry(l, now, int64(payload)+headers)
	l.used.Headers += headers
	if flags&isRepair != 0 {
		l.used.Retransmitted += int64(payload)
	}
	return end
}

// losses says which of a run of segments were lost.
type losses struct {
	count int
	first int // the index of the first, or the length of the run
	end   int // one past the index of the last
}

// drawLosses draws for each segment: a lossy path keeps rounds so short that this
// costs less than sampling the distance to the next loss. Bursts follow Gilbert's
// two-state model, starting from its steady state.
func (p *Port) drawLosses(segments int, loss Chance) losses {
	l := losses{first: segments}
	if loss == 0 {
		return l
	}
	chance, afterLoss, afterArrival := loss, loss, loss
	if burst := p.net.config.LossBurst; burst > 1 && loss < Certain {
		afterLoss = max(loss, Certain-Chance(float64(Certain)/burst))
		afterArrival = loss * (Certain - afterLoss) / (Certain - loss)
	}
	for i := range segments {
		if p.random.Chance(chance) {
			l, chance = losses{l.count + 1, min(l.first, i), i + 1}, afterLoss
		} else {
			chance = afterArrival
		}
	}
	return l
}
