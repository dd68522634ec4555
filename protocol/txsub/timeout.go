package txsub

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// Nearly every reply beats the time limit of T9, so a request sets no timer of
// its own. The node looks at its peers once in each limit's length, which is in
// time for any deadline, and only a peer still waiting then gets a timer.

func (in *inbound) expecting() bool { return len(in.stored) < len(in.pipeline) }

// timed says whether the next reply is under the time limit.
func (in *inbound) timed() bool {
	return in.expecting() && in.pipeline[len(in.stored)].state != wire.StateTxIDsBlocking
}

func (in *inbound) deadline() protocol.Time { return in.since + wire.ReplyTimeout }

// beginWait starts the time limit on the next reply: at the later of sending its
// request and receiving the previous reply (T9).
func (in *inbound) beginWait() {
	n := in.node
	in.since = n.now
	if !n.watchArmed {
		n.watchArmed = true
		n.host.SetTimer(timerWatch, in.deadline())
	}
}

func (n *Node) watch() {
	n.watchArmed = false
	for _, in := range n.inbound {
		if in != nil && in.timed() {
			n.host.SetTimer(in.timer(), in.deadline())
		}
	}
}

// fired ends the initial delay, or a wait that has reached its limit.
func (in *inbound) fired() error {
	switch {
	case in.phase == delayed:
		return in.run(deciding)
	case in.timed() && in.node.now >= in.deadline():
		return ErrTimeout
	default:
		return nil
	}
}
