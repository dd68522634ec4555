package live

import (
	"bytes"
	"context"
	"math/rand/v2" //nolint:depguard // the kernel decides what a chunk is, so jitter cannot repeat anyway
	"net"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/link"
)

const (
	// chunkLen is the most that a line moves as one.
	chunkLen = 16 << 10
	// chunksMax is how many chunks a line holds. Small writes beyond that are
	// joined into larger chunks as they wait.
	chunksMax = 512
)

// access is one direction of a node's link to the network, which all its
// connections share.
type access struct {
	rate    param.BitRate
	headers bool
	lock    sync.Mutex
	free    time.Time
}

// carry queues bytes that are ready at a time, and returns when they are through.
func (a *access) carry(ready time.Time, size int) time.Time {
	if a.headers {
		size += link.HeaderBytes(size)
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	a.free = later(a.free, ready).Add(time.Duration(8 * int64(size) * int64(time.Second) / int64(a.rate)))
	return a.free
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// line is a delay line: one direction of a connection, from the sender's uplink to
// the receiver's downlink.
type line struct {
	up, down        *access
	latency, jitter time.Duration
	clock           *clock
	chunks          chan chunk
	// room holds a buffer besides what is in flight, so that a slow link or reader
	// pushes back on the sender.
	room *semaphore.Weighted
}

// chunk is some bytes on their way, or with none the end of the stream.
type chunk struct {
	data    []byte
	arrives time.Time
}

func (r *run) newLine(from, to *machine, latency time.Duration) *line {
	network := &r.stage.World.Scenario.Network
	inFlight := float64(min(from.up.rate, to.down.rate)) / 8 * (latency + network.Jitter).Seconds()
	return &line{
		up: &from.up, down: &to.down, latency: latency, jitter: network.Jitter, clock: r.clock, chunks: make(chan chunk, chunksMax),
		room: semaphore.NewWeighted(int64(min(float64(network.Buffer)+inFlight+chunkLen, 1<<30))),
	}
}

// fill takes in all that src sends.
func (l *line) fill(ctx context.Context, src net.Conn) {
	buffer := make([]byte, chunkLen)
	for {
		n, _ := src.Read(buffer) // an error comes with no bytes, and ends the stream
		if l.room.Acquire(ctx, int64(n)) != nil {
			return
		}
		arrives := l.up.carry(time.Now(), n).Add(l.latency + rand.N(l.jitter+1))
		select {
		case l.chunks <- chunk{bytes.Clone(buffer[:n]), arrives}:
		case <-ctx.Done():
			return
		}
		if n == 0 {
			return
		}
	}
}

// drain hands each chunk to dst when its time comes, in order, and at last closes dst.
func (l *line) drain(ctx context.Context, dst net.Conn) {
	hangUp := func() { _ = dst.Close() } // there is nobody to tell
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	for {
		free := time.Now()
		var c chunk
		select {
		case c = <-l.chunks:
		case <-ctx.Done():
		}
		if !sleepUntil(ctx, c.arrives) {
			return
		}
		due := l.down.carry(c.arrives, len(c.data))
		if len(c.data) == 0 || !sleepUntil(ctx, due) {
			return
		}
		// Time spent waiting for a reader is not the machine's lateness.
		l.clock.kept(later(due, free))
		_, _ = dst.Write(c.data) // if dst is closed, the other line is taking the news to the sender
		l.room.Release(int64(len(c.data)))
	}
}
