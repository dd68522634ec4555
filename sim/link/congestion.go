package link

// Linux's constants. Windows are floats, so that they can grow by a fraction of
// a segment. Each product is converted, which stops a fused multiply-add from
// rounding differently on some processors.
const (
	initialWindow   = 10
	maxWindow       = 1 << 15 // keeps a round's segments within 16 bits
	cubicScale      = 0.4     // C, in segments a second cubed
	cubicBetaTenths = 7       // β, the share of the window that a cut keeps
	convergence     = 0.85    // (1 + β) / 2
	renoGain        = 0.53    // 3 (1 − β) / (1 + β) segments a round
	startupGain     = 2.885   // BBR's 2 / ln 2
	bbrWindowGain   = 2
	bbrMinWindow    = 4
)

// cubic is the curve that a window follows in congestion avoidance (L4).
type cubic struct {
	peak   float32 // Wmax: the window at the last cut
	origin float32 // the window at the curve's plateau
	reno   float32
	climb  float32 // K: seconds from the epoch to the plateau
	epoch  Time
}

// grow opens the window for a flight that lost nothing and is still outstanding.
func (p *Port) grow(peer Peer, c *conn, t *sender, f *flight) {
	acked, used := float32(f.segments), float32(t.outstanding)
	switch {
	case p.paces:
		t.followBandwidth(c, acked)
	case t.window < t.threshold: // L3
		if 2*used > t.window {
			t.window = max(t.window, min(t.window+acked, t.threshold, 2*used))
		}
	case t.freeSegments() == 0:
		p.stream(peer).avoid(c, t, f)
	}
}

func (k *cubic) avoid(c *conn, t *sender, f *flight) {
	if c.flags&avoiding == 0 {
		c.flags |= avoiding
		k.epoch, k.reno, k.origin = f.ack-c.roundTrip(), t.window, max(k.peak, t.window)
		k.climb = float32(cubeRoot(float64(k.origin-t.window) / cubicScale))
	}
	acked := float32(f.segments)
	k.reno += float32(renoGain*acked) / float32(int(t.window))
	// Linux aims at where the curve will be one round trip on.
	x := float32(float64(f.ack-k.epoch+c.roundTrip())/1e9) - k.climb
	target := max(k.reno, k.origin+float32(cubicScale*float32(x*float32(x*x))))
	if k.peak == 0 {
		target = max(target, t.window+acked/20)
	}
	t.window = max(t.window, min(target, t.window+float32(acked/2), maxWindow))
}

// cubeRoot uses Newton's method, as math.Cbrt differs between processors.
func cubeRoot(v float64) float64 {
	if v == 0 {
		return 0
	}
	root := 1 + v/3
	for {
		next := (root + root + v/float64(root*root)) / 3
		if next >= root {
			return root
		}
		root = next
	}
}

// cut answers a loss (L5). In slow start, the segments ahead of the hole have
// already grown the window (L6).
func (p *Port) cut(peer Peer, c *conn, t *sender, ahead int) {
	s := p.stream(peer)
	s.cutAtPiece, s.recovering, s.timedOut = p.seq, true, false
	if p.paces {
		return
	}
	w := float32(int(t.window))
	if w < t.threshold {
		w = max(w, min(w+float32(ahead), t.threshold, 2*float32(t.outstanding)))
	}
	if w < s.peak {
		s.peak = float32(convergence * w)
	} else {
		s.peak = w
	}
	t.threshold = max(2, float32(int(w)*cubicBetaTenths/10))
	t.window = t.threshold
	c.flags &^= avoiding
}

// leaveIdle prepares to send, if nothing is outstanding (L8).
func (p *Port) leaveIdle(now Time, peer Peer, c *conn, t *sender) {
	if t.window == 0 {
		t.window, t.threshold = initialWindow, maxWindow
		return
	}
	if t.outstanding > 0 || t.count > 0 {
		return
	}
	idle := now - t.lastSent
	t.lastSent = now
	if c.flags&avoiding != 0 {
		// The round trip that the last flight took was not idle.
		p.streams[peer].epoch += max(0, idle-t.smoothedRoundTrip(c))
	}
	if idle <= minTimeoutMargin || p.paces || !p.net.config.IdleRestart {
		return
	}
	if t.window > initialWindow || t.threshold < t.window {
		t.restart(idle, t.timeout(c, 0))
	}
}

func (t *sender) restart(idle, timeout Time) {
	if idle <= timeout {
		return
	}
	window := int(t.window)
	t.threshold = max(t.threshold, float32(window/2+window/4))
	for idle -= timeout; idle > 0 && window > initialWindow; idle -= timeout {
		window = max(window/2, initialWindow)
	}
	t.window = float32(window)
}

// followBandwidth moves BBR's window toward twice what the path has been seen to
// deliver in a round trip without queueing (L14). A sender with little to send
// learns nothing about the path, and keeps its window.
func (t *sender) followBandwidth(c *conn, acked float32) {
	share := float32(c.roundTrip()) / float32(t.smoothedRoundTrip(c))
	target := float32(float32(bbrWindowGain*t.outstanding) * share)
	if t.freeSegments() > 0 {
		target = max(target, t.window)
	}
	t.window = max(bbrMinWindow, min(target, t.window+acked, maxWindow))
}

// pacing returns the least time over which BBR sends so many segments: a little
// faster than the best rate it has seen, so as to find a better one.
func (p *Port) pacing(now Time, c *conn, t *sender, segments int) Time {
	if !t.inRound(now) {
		segments-- // the first need not wait
	}
	if !p.paces || segments <= 0 {
		return 0
	}
	perRoundTrip := startupGain * max(initialWindow, float64(t.window)/bbrWindowGain)
	return Time(float64(Time(segments)*c.roundTrip()) / perRoundTrip)
}
