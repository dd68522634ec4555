package link

import (
	"math/bits"
	"time"
)

// pace is the time that one byte takes, in fixed-point nanoseconds.
type pace uint64

const paceFractionBits = 24

// paceOf rounds up, so that no link beats its rate.
func paceOf(rate Rate) pace {
	const oneByte = 8 * uint64(time.Second) << paceFractionBits
	return pace((oneByte-1)/uint64(max(rate, 8)) + 1)
}

// timeFor returns how long bytes take: at least 1 ns, so that a link never
// finishes two messages at once.
func (p pace) timeFor(bytes int64) Time {
	high, low := bits.Mul64(uint64(bytes), uint64(p))
	if high >= 1<<(paceFractionBits-4) {
		return forever
	}
	return Time(high<<(64-paceFractionBits) | (low-min(low, 1))>>paceFractionBits + 1)
}

// bytesIn returns how many whole bytes fit in a span of at most a second.
func (p pace) bytesIn(span Time) int64 { return int64(uint64(span) << paceFractionBits / uint64(p)) }

// lane is an uplink or a downlink: first in, first out.
type lane struct {
	free    Time // when it will have carried all that it has taken
	horizon Time // the end of the second being counted, or a change of rate before that
	pace    pace // until the horizon
	used    Usage

	lastPeer Peer // on TCP, whose burst of several segments it took last
	sharedAt Time // and since when
}

func (l *lane) second() int64 { return int64((l.horizon - 1) / time.Second) }

// front returns when the lane could start on something given to it now, and
// brings its pace up to date.
func (p *Port) front(l *lane, now Time) Time {
	start := max(now, l.free)
	if start >= l.horizon {
		p.moveHorizon(l, start)
	}
	return start
}

// carry puts bytes on a lane, and returns when they will have crossed it.
func (p *Port) carry(l *lane, now Time, bytes int64) Time {
	end := max(now, l.free) + l.pace.timeFor(bytes)
	if end > l.horizon {
		end, bytes = p.carryToHorizon(l, now, bytes)
	}
	l.free = end
	l.used.Bytes += bytes
	return end
}

// carryToHorizon splits a transfer among the seconds and rates that it spans. It
// carries all but the last part, and returns that part with its end.
func (p *Port) carryToHorizon(l *lane, now Time, bytes int64) (end Time, rest int64) {
	for {
		start := p.front(l, now)
		if end = start + l.pace.timeFor(bytes); end <= l.horizon {
			return end, bytes
		}
		part := l.pace.bytesIn(l.horizon - start)
		l.used.Bytes += part
		l.free = l.horizon
		bytes -= part
	}
}

func (p *Port) moveHorizon(l *lane, to Time) {
	if int64(to/time.Second) != l.second() {
		p.report(l)
	}
	rate, until := p.net.faults.rate(p.id, p.direction(l), to, p.rates[p.direction(l)])
	l.pace = paceOf(rate)
	l.horizon = min(until, to.Truncate(time.Second)+time.Second)
}

func (p *Port) direction(l *lane) Direction {
	if l == &p.down {
		return Down
	}
	return Up
}

func (p *Port) report(l *lane) {
	if l.used != (Usage{}) {
		p.endpoint.Used(p.direction(l), l.second(), l.used)
		l.used = Usage{}
	}
}

// Flush reports the seconds that are still being counted. Call it after the run.
func (p *Port) Flush() {
	p.report(&p.up)
	p.report(&p.down)
}
