package chain

import (
	"errors"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// The reasons for which a send fails to its caller. Nothing queues (M37).
var (
	ErrNotAccepted = errors.New("the sender has not yet read a register")
	ErrClosed      = errors.New("the channel is closed")
	ErrNoCredit    = errors.New("the channel has no credit left")
	ErrTooLarge    = errors.New("the payload is over the size limit")
)

// Sender is the sending end of a channel.
type Sender struct {
	chain   *Chain
	stream  specmsg.StreamID
	version uint8
	open    bool

	register Register // the last one applied
	accepted bool     // whether there is one
	// inFlight holds the encoded length of each leaf from the watermark on.
	inFlight      []uint32
	inFlightBytes int64
}

// Open sends OpenChannel on a Channel stream, the one payload that needs no
// credit. Reopening a channel continues its positions (M36).
func (c *Chain) Open(stream specmsg.StreamID, version uint8) (*Sender, error) {
	if stream.Kind() != specmsg.Channel {
		return nil, ErrWrongKind
	}
	s := c.outbound[stream]
	if s == nil {
		s = &Sender{chain: c, stream: stream}
		c.outbound[stream], c.reader(stream.Recipient(), stream.Counterpart(c.id)).sender = s, s
	}
	if !s.open {
		s.open, s.version = true, version
		s.append(Payload{Kind: OpenChannel, Version: version})
	}
	return s, nil
}

// Send appends application data and returns its position.
func (s *Sender) Send(data []byte) (uint64, error) { return s.send(Payload{Kind: Data, Data: data}) }

// Close sends CloseChannel, which needs credit like any other payload.
func (s *Sender) Close() error {
	_, err := s.send(Payload{Kind: CloseChannel})
	s.open = s.open && err != nil
	return err
}

// Upgrade announces a new version.
func (s *Sender) Upgrade(version uint8) error {
	_, err := s.send(Payload{Kind: Upgrade, Version: version})
	if err == nil {
		s.version = version
	}
	return err
}

// Version is the one in force: the lower of the two announced (M36).
func (s *Sender) Version() uint8 { return min(s.version, s.register.Version) }

// Credit is what a channel has in flight, and how much it may have (M37).
type Credit struct{ Messages, MaxMessages, Bytes, MaxBytes int64 }

// Credit returns the channel's credit, under both its grant and the local caps.
func (s *Sender) Credit() Credit {
	grant, local := s.register.Grant, &s.chain.config
	if s.register.Closed {
		grant = Grant{}
	}
	return Credit{
		int64(len(s.inFlight)), min(int64(grant.MaxMessages), local.MaxInFlightMessages),
		s.inFlightBytes, int64(min(grant.MaxBytes, uint64(local.MaxInFlightBytes))),
	}
}

// send measures what is in flight before p, so bytes can overshoot by one
// message (M37).
func (s *Sender) send(p Payload) (uint64, error) {
	switch credit := s.Credit(); {
	case !s.open || s.register.Closed:
		return 0, ErrClosed
	case !s.accepted:
		return 0, ErrNotAccepted
	case credit.Messages >= credit.MaxMessages || credit.Bytes >= credit.MaxBytes:
		return 0, ErrNoCredit
	case p.size() > int(min(s.register.MaxMessageSize, specmsg.MaxPayloadLen)):
		return 0, ErrTooLarge
	}
	return s.append(p), nil
}

func (s *Sender) append(p Payload) uint64 {
	leaf := p.Encode()
	s.inFlight = append(s.inFlight, uint32(len(leaf)))
	s.inFlightBytes += int64(len(leaf))
	return s.chain.append(s.stream, leaf)
}

// read applies a register, unless its watermark or version has gone down (M38).
// Its position was checked against the Ack stream's highwater.
func (s *Sender) read(leaf []byte) {
	register, err := DecodeRegister(leaf)
	if err != nil || register.UpTo < s.register.UpTo || register.Version < s.register.Version {
		return
	}
	s.register, s.accepted = register, true
	c := s.chain
	sent := c.ledger.Count(s.stream)
	watermark := min(register.UpTo, sent)
	for uint64(len(s.inFlight)) > sent-watermark {
		s.inFlightBytes -= int64(s.inFlight[0])
		s.inFlight = s.inFlight[1:]
	}
	c.cuts = append(c.cuts, cut{c.next.Number, s.stream, watermark})
}
