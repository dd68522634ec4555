package txsub

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Check verifies the structure of T49 between events. Items 7 and 8 and part of
// item 3 are checked only for ids to which none of T49's exceptions has happened.
func (n *Node) Check() error {
	uses := map[*record]*usage{}
	for _, r := range n.table.index {
		if r != nil {
			uses[r] = &usage{}
		}
	}
	for p := range n.v2Instances {
		if err := p.check(uses); err != nil {
			return fmt.Errorf("peer %d: %w", p.peer, err)
		}
	}
	// Report the same fault whatever the keys, which order the index.
	var faults []string
	for r, u := range uses {
		if err := n.checkRecord(r, u); err != nil {
			faults = append(faults, fmt.Sprintf("id %x: %v", r.id.Hash(), err))
		}
	}
	if len(faults) > 0 {
		return errors.New(slices.Min(faults))
	}
	return nil
}

// Check verifies that the totals agree with each other.
func (t Totals) Check() error {
	return firstBroken(
		promise{t[txIDRepliesReceived] <= t[txIDMessagesSent] && t[txIDsReceived] <= t[txIDsRequested], "id replies are within requests (T51.5)"},
		promise{t[txRepliesReceived] <= t[txMessagesSent] && t[txsReceived] <= t[txsRequested], "body replies are within requests (T51.5)"},
		promise{t[txIDMessagesSent] == t[txIDBlockingReqsSent]+t[txIDPipelinedReqsSent], "id requests are of two kinds (T51.5)"},
		promise{t[txsAccepted]+t[txsRejected]+t[lateBodies] <= t[txsReceived], "bodies have one fate at most (T51.5)"},
	)
}

// Known counts the ids in the shared table (T18).
func (n *Node) Known() int { return int(n.table.count) }

// usage is what the peers have to do with one record.
type usage struct {
	references, bodies, attempts, submissions int32
	ownerAtWork, irregular                    bool
}

// promise is a property and whether it holds.
type promise struct {
	kept bool
	text string
}

func firstBroken(promises ...promise) error {
	for _, p := range promises {
		if !p.kept {
			return errors.New("broken: " + p.text)
		}
	}
	return nil
}

func (n *Node) checkRecord(r *record, u *usage) error {
	isActive := r.status == active
	exact := isActive && !r.recreated && !u.irregular
	return firstBroken(
		promise{r.status != forgotten && n.table.find(r.key) == r, "active and retained ids are known (T49.1)"},
		promise{r.references == u.references && r.bodies == u.bodies, "a record counts the peers that reference and hold it (T46)"},
		promise{!isActive || r.owner == protocol.NoPeer || u.ownerAtWork, "an owner is attempting or submitting (T49.5)"},
		promise{!isActive || r.attempts <= r.cap, "attempts stay within the cap (T28)"},
		promise{!exact || r.attempts == u.attempts, "attempts counts the peers attempting (T49.7)"},
		promise{!exact || r.submitting == (u.submissions > 0), "submitting is set exactly while a peer submits (T49.7)"},
		promise{n.sweepArmed, "the sweep runs while anything is known (T46)"},
	)
}

func (p *v2) check(uses map[*record]*usage) error {
	inBatch, bytes := 0, int64(0)
	d := p.downloads
	if d == nil {
		d = &downloads{}
	}
	for _, c := range slices.Concat(d.batches...) {
		if t := p.find(c.record); t == nil || !t.is(requested) {
			return errors.New("broken: the ids of a batch are marked as requested (T49.4)")
		}
		inBatch, bytes = inBatch+1, bytes+int64(c.size)
	}
	for i := range p.list {
		t := &p.list[i]
		if t.is(requested) {
			inBatch--
		}
		if err := p.checkTie(t, i >= int(p.head) || t.repeats > 0, uses[t.record]); err != nil {
			return fmt.Errorf("id %x: %w", t.id.Hash(), err)
		}
	}
	c, limitsMoved := p.node.config, p.node.reconfigured
	return firstBroken(
		promise{inBatch == 0 && bytes == d.bytes, "byte totals match the batches (T49.4)"},
		promise{p.score.stored >= 0 && p.score.stored <= c.ScoreMax, "a score is between 0 and its ceiling (T49.6)"},
		promise{limitsMoved || len(d.batches) <= c.BatchLimit, "batches stay within their limit (T50.5)"},
		promise{limitsMoved || p.queued()+int(p.awaited) <= c.Window && int(p.awaited) <= c.IDLimit, "ids stay within the window and their limit (T31)"},
	)
}

// checkTie also adds t to u, which is nil if the table does not have t's record.
func (p *v2) checkTie(t *tie, queued bool, u *usage) error {
	if u != nil {
		u.add(t, p.peer)
	}
	regular := !t.is(irregular)
	return firstBroken(
		promise{u != nil || t.status == forgotten && !t.is(referenced), "referenced ids are known (T49.1)"},
		promise{!t.is(wanted) || t.is(referenced), "wanted ids are referenced (T49.3)"},
		promise{!t.is(referenced|offered) || queued, "referenced and offered ids are queued (T49.3)"},
		promise{!regular || !t.is(held) || queued, "held ids are queued (T49.3)"},
		promise{!regular || !t.is(held) || !t.is(requested), "no held id is in a batch (T49.4)"},
		promise{!t.is(attempting) || !t.is(inMempoolCall), "attempting and inMempoolCall are disjoint (T49.5)"},
		promise{!regular || !t.is(requested) || t.is(offered), "requested ids are offered (T49.8)"},
		promise{!regular || !t.is(held) || !t.is(offered), "held ids are not offered (T49.8)"},
	)
}

func (u *usage) add(t *tie, p protocol.Peer) {
	one := func(m marks) int32 { return int32(min(t.marks&m, 1)) }
	u.references += one(referenced)
	u.bodies += one(held)
	u.attempts += one(attempting)
	u.submissions += one(inMempoolCall)
	u.ownerAtWork = u.ownerAtWork || t.owner == p && t.is(attempting|inMempoolCall)
	u.irregular = u.irregular || t.is(irregular)
}
