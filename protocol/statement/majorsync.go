package statement

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
)

// pause is the state of major sync and of the recovery from it (G52 to G54).
type pause struct {
	active     bool
	missed     bool
	deferred   []protocol.Peer
	recovering protocol.Peer   // unreserved until the recovery timer fires
	recovered  []protocol.Peer // reserved again during this major sync
}

// SetMajorSync passes on block sync's flag.
func (n *Node) SetMajorSync(active bool) {
	n.pause.active = active
	if !active {
		n.resume()
	}
}

// keepsAway says whether major sync or its recovery leaves id unreserved.
func (n *Node) keepsAway(id protocol.Peer) bool {
	if id == n.pause.recovering {
		return true
	}
	if !n.pause.active || slices.Contains(n.pause.recovered, id) {
		return false
	}
	if c := n.contact(id); !c.deferred {
		c.deferred = true
		n.pause.deferred = append(n.pause.deferred, id)
	}
	return true
}

// resume is G53. Only major sync defers or misses anything, so its end is the
// one event after which the rule has work to do.
func (n *Node) resume() {
	deferred, missed := n.pause.deferred, n.pause.missed
	n.pause = pause{recovering: n.pause.recovering}
	for _, id := range deferred {
		n.contacts[id].deferred = false
		n.host.Dial(id)
	}
	if missed && n.pause.recovering == protocol.NoPeer {
		n.startRecovery()
	}
	n.armBurst()
}

func (n *Node) startRecovery() {
	open := slices.DeleteFunc(slices.Clone(n.peers), func(p *peer) bool { return p == nil })
	if len(open) == 0 {
		return
	}
	n.pause.recovering = open[n.host.Random()%uint64(len(open))].id
	n.disconnect(n.pause.recovering)
	n.host.SetTimer(recoveryTimer, n.host.Now()+n.config.RecoveryDelay)
	n.host.Count(recoveries, 1)
}

// endRecovery is G54.
func (n *Node) endRecovery() {
	id := n.pause.recovering
	n.pause.recovering = protocol.NoPeer
	if n.pause.active {
		n.pause.recovered = append(n.pause.recovered, id)
	}
	n.host.Dial(id)
}
