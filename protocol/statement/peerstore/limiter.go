package peerstore

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Quota is the size and pace of a token bucket.
type Quota struct {
	// Interval is the time to earn one token: T in G23.
	Interval time.Duration
	Burst    int
}

// PerSecond returns a quota of at most 10⁹ tokens a second.
func PerSecond(rate, burst int) Quota { return Quota{time.Second / time.Duration(rate), burst} }

// Limiter is a token bucket (G23). The zero value is full.
type Limiter struct {
	arrival protocol.Time // A in G23, or 0 until the first success
}

func (l *Limiter) arrivalAt(q Quota, now protocol.Time) protocol.Time {
	if l.arrival == 0 {
		return now + q.Interval
	}
	return l.arrival
}

// Available is the largest request that would pass now.
func (l *Limiter) Available(q Quota, now protocol.Time) int {
	slack := now + time.Duration(q.Burst+1)*q.Interval - l.arrivalAt(q, now)
	return min(q.Burst, int(max(slack, 0)/q.Interval))
}

// Allow takes n tokens if there are so many, and otherwise changes nothing.
func (l *Limiter) Allow(n int, q Quota, now protocol.Time) bool {
	if n > q.Burst || n > 0 && l.arrivalAt(q, now)+time.Duration(n-1-q.Burst)*q.Interval > now {
		return false
	}
	l.Charge(n, q, now)
	return true
}

// Charge takes n tokens, going into debt if it must.
func (l *Limiter) Charge(n int, q Quota, now protocol.Time) {
	if n > 0 {
		l.arrival = max(l.arrivalAt(q, now), now) + time.Duration(n)*q.Interval
	}
}
