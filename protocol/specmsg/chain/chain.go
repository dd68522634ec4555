// Package chain is a parachain's part in speculative messaging, the part that
// every collator agrees on: the streams that it sends and the root that each
// block commits (M27), what it has consumed (M29), channels with their registers
// and credit (M34 to M38), lossy streams (M39), and what it may forget (M26).
//
// A [Chain] is always building its next block. Give it the runs that the author
// fetched, then the block's transactions, and [Chain.Seal] it.
package chain

import (
	"errors"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// ErrWrongKind is returned for a stream whose kind does not suit the call.
var ErrWrongKind = errors.New("the stream is of the wrong kind")

// Chain is one parachain's messaging state.
type Chain struct {
	id     specmsg.ParaID
	config Config
	ledger specmsg.Ledger
	next   *Block

	readers  []*reader // by Cursor.Index
	reading  map[remoteStream]*reader
	outbound map[specmsg.StreamID]*Sender
	// unreported are the receivers whose registers are out of date.
	unreported []*Receiver
	// growing indexes the next block's Grown.
	growing map[specmsg.StreamID]int

	retention
}

type remoteStream struct {
	source specmsg.ParaID
	stream specmsg.StreamID
}

// reader consumes one stream of another chain.
type reader struct {
	Cursor
	frontier specmsg.Frontier
	// At most one is set: the channel that this stream carries or acknowledges.
	receiver *Receiver
	sender   *Sender
}

// New returns a chain that has sent and consumed nothing.
func New(id specmsg.ParaID, config Config) *Chain {
	return &Chain{
		id: id, config: config, next: &Block{Number: 1},
		reading: map[remoteStream]*reader{}, outbound: map[specmsg.StreamID]*Sender{}, growing: map[specmsg.StreamID]int{},
	}
}

// Reconfigure replaces the constants. A new grant is published in the next block
// and affects only later sends (M37).
func (c *Chain) Reconfigure(config Config) {
	regranted := config.grant() != c.config.grant()
	c.config = config
	for _, r := range c.readers {
		if regranted && r.receiver != nil {
			r.receiver.republish()
		}
	}
}

// Emit appends to a Broadcast or Private stream, which has no handshake and no
// flow control (M39). It returns the payload's position, and keeps the payload.
func (c *Chain) Emit(stream specmsg.StreamID, payload []byte) (uint64, error) {
	switch {
	case !isFree(stream):
		return 0, ErrWrongKind
	case len(payload) > specmsg.MaxPayloadLen:
		return 0, ErrTooLarge
	}
	return c.append(stream, payload), nil
}

// Subscribe starts to read a Broadcast or Private stream of another chain (M39).
func (c *Chain) Subscribe(source specmsg.ParaID, stream specmsg.StreamID) error {
	if !isFree(stream) {
		return ErrWrongKind
	}
	c.reader(source, stream)
	return nil
}

// isFree says whether a stream belongs to no channel.
func isFree(stream specmsg.StreamID) bool {
	return stream.Kind() == specmsg.Broadcast || stream.Kind() == specmsg.Private
}

func (c *Chain) reader(source specmsg.ParaID, stream specmsg.StreamID) *reader {
	r := c.reading[remoteStream{source, stream}]
	if r == nil {
		r = &reader{Index: len(c.readers), Source: source, Stream: stream}
		c.readers, c.reading[remoteStream{source, stream}] = append(c.readers, r), r
		c.moved(r)
	}
	return r
}

// Cursor returns the cursor with an index, as it stands in the block being built.
func (c *Chain) Cursor(index int) Cursor { return c.readers[index].Cursor }

func (c *Chain) moved(r *reader) { c.next.Cursors = append(c.next.Cursors, r.Cursor) }

func (c *Chain) append(stream specmsg.StreamID, payload []byte) uint64 {
	position := c.ledger.Append(stream, specmsg.LeafVersion, payload)
	i, growing := c.growing[stream]
	if !growing {
		i, c.next.Grown = len(c.next.Grown), append(c.next.Grown, Growth{Stream: stream, From: position})
		c.growing[stream] = i
	}
	c.next.Grown[i].Payloads = append(c.next.Grown[i].Payloads, payload)
	return position
}

// Consume appends a run to the stored frontier (M29), at most one for a stream in
// a block. It passes over what was consumed already, as an author on an old parent
// may offer, and over a run that would leave a gap in a channel (M34).
//
// The chain does not check the payloads. False ones make the lift lead to a root
// that the relay chain does not hold.
func (c *Chain) Consume(run Run) {
	r := c.readers[run.Cursor]
	end := run.Start.Count + uint64(len(run.Payloads))
	if r.Suspended || end <= r.Next {
		return
	}
	from := r.frontier
	if run.Start.Count > r.Next {
		if r.receiver != nil || !run.Start.WellFormed() {
			return
		}
		from = run.Start
	}
	payloads := run.Payloads[from.Count-run.Start.Count:]
	r.frontier, r.Next = from.Clone(), end
	for _, payload := range payloads {
		r.frontier = r.frontier.Append(specmsg.LeafHash(run.LeafVersion, payload))
		switch {
		case r.receiver != nil:
			r.receiver.consume(payload)
		case r.sender != nil:
			r.sender.read(payload)
		}
	}
	c.next.Consumed = append(c.next.Consumed, Consumption{r.Index, r.Source, r.Stream, from.Count, r.frontier})
	c.next.Lifts = append(c.next.Lifts, run.Lift)
	c.moved(r)
}

// Seal publishes the registers that are due and ends the block, at a time that
// never goes back. It returns nil if the block did nothing.
func (c *Chain) Seal(at time.Duration) *Block {
	c.publishRegisters(at)
	b := c.next
	if !b.Provides() && len(b.Cursors) == 0 {
		return nil
	}
	b.At, b.Expired = at, c.expire(at)
	b.Streams = c.ledger.Commit()
	c.sealed(b)
	c.next = &Block{Number: b.Number + 1}
	clear(c.growing)
	return b
}
