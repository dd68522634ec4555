package wire

import (
	"errors"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// State is a state of the mini-protocol (T4).
type State uint8

// The states in which a message can arrive.
const (
	StateInit State = iota
	StateIdle
	StateTxIDsBlocking
	StateTxIDsNonBlocking
	StateTxs
)

// The limits of T9.
const (
	// ReplyTimeout is how long a reply to anything but a blocking request may take.
	ReplyTimeout = 10 * time.Second
	// RequestSizeMax and ReplySizeMax bound a message without its framing.
	RequestSizeMax = 65_535
	ReplySizeMax   = 2_500_000
)

// The ways in which a well-formed message can be unacceptable (T11).
var (
	ErrWrongState = errors.New("the message is wrong for the state")
	ErrEmptyReply = errors.New("an empty reply to a blocking request")
	ErrTooLarge   = errors.New("the message exceeds the size limit")
)

// Check says why m may not arrive in state s, or returns nil if it may.
func (s State) Check(m protocol.Message) error {
	switch m := m.(type) {
	case *RequestTxIDs:
		return s.expect(StateIdle)
	case *ReplyTxIDs:
		switch {
		case s != StateTxIDsBlocking && s != StateTxIDsNonBlocking:
			return ErrWrongState
		case s == StateTxIDsBlocking && len(m.Offers) == 0:
			return ErrEmptyReply
		}
		return fits(m.Size(), ReplySizeMax)
	case *RequestTxs:
		return errors.Join(s.expect(StateIdle), fits(m.Size(), RequestSizeMax))
	case *ReplyTxs:
		return errors.Join(s.expect(StateTxs), fits(m.Size(), ReplySizeMax))
	case Init:
		return s.expect(StateInit)
	case Done:
		return s.expect(StateTxIDsBlocking)
	default:
		return ErrWrongState
	}
}

func (s State) expect(want State) error {
	if s != want {
		return ErrWrongState
	}
	return nil
}

func fits(framedSize, limit int) error {
	if framedSize > framed(limit) {
		return ErrTooLarge
	}
	return nil
}

// FromInbound says whether m is a request, which the inbound side sends as the
// responder. Everything else comes from the initiator (T3, T4).
func FromInbound(m protocol.Message) bool {
	switch m.(type) {
	case *RequestTxIDs, *RequestTxs:
		return true
	default:
		return false
	}
}
