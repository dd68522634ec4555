package statement

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
)

type ban struct {
	peer  protocol.Peer
	since protocol.Time
}

// Reputation returns a peer's reputation as of now (G63).
func (n *Node) Reputation(id protocol.Peer) int64 {
	return n.contact(id).reputation.Add(0, n.decay, n.host.Now())
}

func (n *Node) isBanned(id protocol.Peer) bool { return n.Reputation(id) < -n.config.BanThreshold }

// report changes the reputation of a peer that has been open (G64).
func (n *Node) report(id protocol.Peer, change int64, now protocol.Time) {
	if n.contacts[id].reputation.Add(change, n.decay, now) < -n.config.BanThreshold {
		n.ban(id, now)
	}
}

// ban closes the stream, as dropping the peer's block-sync connection would (G66).
func (n *Node) ban(id protocol.Peer, now protocol.Time) {
	n.disconnect(id)
	if c := &n.contacts[id]; !c.banned {
		c.banned = true
		n.bans = append(n.bans, ban{id, now})
		n.host.Count(bans, 1)
		n.observer.Banned(id)
		n.watchBans(now)
	}
}

// liftBans only keeps the books: it is the reputation that admits or refuses.
func (n *Node) liftBans() {
	now := n.host.Now()
	n.bans = slices.DeleteFunc(n.bans, func(b ban) bool {
		if n.isBanned(b.peer) {
			return false
		}
		n.contacts[b.peer].banned = false
		n.host.Observe(banLength, int64(now-b.since))
		return true
	})
	n.watchBans(now)
}

func (n *Node) watchBans(now protocol.Time) {
	n.host.Level(peersBanned, 0, int64(len(n.bans)), param.Unlimited)
	if len(n.bans) > 0 {
		n.host.SetTimer(banTimer, n.decay.Next(now))
	}
}

// startBackoff schedules the cost of a close (G65). Redialling is the host's.
func (n *Node) startBackoff(p *peer) {
	n.await(&n.backoffs, backoffTimer, deadline{p, n.host.Now() + n.config.Backoff})
}

func (n *Node) endBackoffs() {
	for p := n.due(&n.backoffs, backoffTimer); p != nil; p = n.due(&n.backoffs, backoffTimer) {
		n.report(p.id, -n.config.CostDisconnect, n.host.Now())
	}
}
