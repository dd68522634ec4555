package chain

import (
	"math/bits"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// Receiver is the receiving end of a channel. It enforces nothing (M37).
type Receiver struct {
	chain  *Chain
	reader *reader

	version, senderVersion uint8
	closed, senderOpen     bool

	backlog unreported
}

// unreported is what has happened since a receiver's last register.
type unreported struct {
	messages, bytes uint64
	urgent          bool // the register has changed in more than its watermark
	dated           bool
	since           time.Duration
}

// Accept takes a channel from source, before or after its OpenChannel, and
// publishes the first register. Accepting again reopens it (M36).
func (c *Chain) Accept(source specmsg.ParaID, stream specmsg.StreamID, version uint8) (*Receiver, error) {
	if stream.Kind() != specmsg.Channel || stream.Recipient() != c.id {
		return nil, ErrWrongKind
	}
	reader := c.reader(source, stream)
	if reader.receiver == nil {
		reader.receiver = &Receiver{chain: c, reader: reader}
	}
	r := reader.receiver
	r.version = max(r.version, version) // the sender would ignore a lower one (M38)
	r.SetClosed(false)
	return r, nil
}

// SetClosed closes the channel or reopens it. A closed register grants nothing,
// but what is in flight is still consumed (M36).
func (r *Receiver) SetClosed(closed bool) {
	r.closed = closed
	r.republish()
}

// SetSuspended stops fetching and publishes a zero grant, or undoes both (M36).
func (r *Receiver) SetSuspended(suspended bool) {
	r.reader.Suspended = suspended
	r.chain.moved(r.reader)
	r.republish()
}

// IsOpen says whether both ends have opened the channel and neither has closed it.
func (r *Receiver) IsOpen() bool { return r.senderOpen && !r.closed }

// Version is the one in force: the lower of the two announced (M36).
func (r *Receiver) Version() uint8 { return min(r.version, r.senderVersion) }

// consume counts even a leaf that does not decode, since a channel has no gaps.
func (r *Receiver) consume(leaf []byte) {
	r.enlist()
	r.backlog.messages++
	r.backlog.bytes += uint64(len(leaf))
	switch p, err := DecodePayload(leaf); {
	case err != nil:
	case p.Kind == OpenChannel:
		r.senderOpen, r.senderVersion = true, p.Version
	case p.Kind == CloseChannel:
		r.senderOpen = false
	case p.Kind == Upgrade:
		r.senderVersion = p.Version
	}
}

func (r *Receiver) republish() {
	r.enlist()
	r.backlog.urgent = true
}

func (r *Receiver) enlist() {
	if r.backlog == (unreported{}) {
		r.chain.unreported = append(r.chain.unreported, r)
	}
}

// due is when the register must be republished (M38).
func (r *Receiver) due() time.Duration {
	config, backlog := &r.chain.config, &r.backlog
	switch grant := config.grant(); {
	case backlog.urgent,
		backlog.messages >= shareOf(uint64(grant.MaxMessages), config.RegisterShare),
		backlog.bytes >= shareOf(grant.MaxBytes, config.RegisterShare):
		return 0
	case config.RegisterAge > protocol.Never-backlog.since:
		return protocol.Never
	}
	return backlog.since + config.RegisterAge
}

func shareOf(whole uint64, share param.Ratio) uint64 {
	high, low := bits.Mul64(whole, uint64(share))
	part, _ := bits.Div64(high, low, uint64(param.Whole))
	return part
}

func (r *Receiver) publish() {
	register := Register{Version: r.version, UpTo: r.reader.Next, Closed: r.closed}
	if !r.closed && !r.reader.Suspended {
		register.Grant = r.chain.config.grant()
	}
	r.chain.append(r.reader.Stream.Counterpart(r.reader.Source), register.Encode())
	r.backlog = unreported{}
}

func (c *Chain) publishRegisters(now time.Duration) {
	c.unreported = slices.DeleteFunc(c.unreported, func(r *Receiver) bool {
		if !r.backlog.dated {
			r.backlog.dated, r.backlog.since = true, now
		}
		if r.due() > now {
			return false
		}
		r.publish()
		return true
	})
}

// Due is when a register will need a block even if nothing else does, or
// [protocol.Never].
func (c *Chain) Due() time.Duration {
	due := protocol.Never
	for _, r := range c.unreported {
		due = min(due, r.due())
	}
	return due
}
