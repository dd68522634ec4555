package stats

import (
	"math/bits"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Usage is what crossed one direction of a node's access link in one second.
type Usage struct {
	Second time.Duration // its start
	// Bytes includes the headers and retransmissions.
	Bytes, Headers, Retransmitted int64
	QueueDrops                    int64
	// Rate is what the link could carry.
	Rate param.BitRate
}

// UsedUplink records a second of sending.
func (p *Probe) UsedUplink(u Usage) { p.used(u, colUpBytes, colUpPeak, colUpLoad) }

// UsedDownlink records a second of receiving. Headers and retransmissions are
// counted where they are sent.
func (p *Probe) UsedDownlink(u Usage) {
	u.Headers, u.Retransmitted = 0, 0
	p.used(u, colDownBytes, colDownPeak, colDownLoad)
}

// used spreads a second evenly over the cells that it overlaps, since a window
// may begin or end inside it. Each of them has its peak.
func (p *Probe) used(u Usage, bytes, peak, load int) {
	cells := p.tally.recorder.cells
	length := min(time.Second, cells[cells.pieces()]-u.Second)
	for cell := cells.at(u.Second); cells[cell] < u.Second+length; cell++ {
		from, to := cells[cell]-u.Second, cells[cell+1]-u.Second
		part := func(n int64) int64 { return portion(n, to, length) - portion(n, from, length) }
		row := p.rowIn(cell)
		row[bytes] += part(u.Bytes)
		row[colHeaderBytes] += part(u.Headers)
		row[colRetransmittedBytes] += part(u.Retransmitted)
		row[colQueueDrops] += part(u.QueueDrops)
		row[peak] = max(row[peak], 8*u.Bytes)
		row[load] = max(row[load], share(8*u.Bytes, int64(u.Rate)))
	}
}

// portion returns how much of n, spread evenly over a length, has come by a time.
func portion(n int64, by, length time.Duration) int64 {
	switch {
	case by <= 0:
		return 0
	case by >= length:
		return n
	}
	high, low := bits.Mul64(uint64(n), uint64(by))
	quotient, _ := bits.Div64(high, low, uint64(length))
	return int64(quotient)
}
