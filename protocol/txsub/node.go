// Package txsub is Cardano's transaction submission, as in ouroboros-network.
//
// Transactions travel from the node that dialled to the node it dialled, which
// pulls them: it asks for ids, then for the bodies it wants, and acknowledges
// the ids it has finished with. A [Node] runs an outbound instance for each peer
// it chose and an inbound instance for each peer that chose it, around one
// mempool. The inbound instances follow one of two strategies. Under V1 each
// fetches whatever the mempool lacks. Under V2 they share a table of leases, so
// that a body is usually fetched once, and a peer that wastes effort earns a
// score that makes it wait.
//
// Comments cite the rules T1 to T60 of docs/spec/tx-submission.md.
package txsub

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// The reasons to close a connection, besides those of package wire (T11).
var (
	ErrAckTooLarge       = errors.New("ack too large")
	ErrWindowExceeded    = errors.New("window exceeded")
	ErrNothingRequested  = errors.New("nothing requested")
	ErrMustBeBlocking    = errors.New("must be blocking")
	ErrMustBeNonBlocking = errors.New("must be non-blocking")
	ErrNotAnnounced      = errors.New("a body was requested that is not on offer")
	ErrTooManyIDs        = errors.New("more ids than were requested")
	ErrUnrequestedBody   = errors.New("a body that was not requested")
	ErrWrongSize         = errors.New("a body of another size than was announced")
	ErrTimeout           = errors.New("a reply took too long")
)

const (
	timerSweep protocol.Timer = iota + 1
	timerAlarm
	timerWatch
	timerEmit
	// SpareTimer and the timers up to 15 are free for whatever wraps a node.
	SpareTimer

	// firstPeerTimer is peer 0's, for its initial delay and then its time limit.
	firstPeerTimer = protocol.OrderedTimers
)

// Node is one participant.
//
// On a large network nearly every message finds its node out of the cache, so
// this struct and those of the instances put what each message needs first, and
// have room of their own for their short lists.
type Node struct {
	host   protocol.Host
	now    protocol.Time
	config *Config
	keys   *protocol.Interner
	totals Totals // nil without an Emit hook

	tracing, stopping, reconfigured   bool
	sweepArmed, watchArmed, emitArmed bool

	// A connection has an instance each way at most (T3). Both are by peer.
	inbound  []*inbound  // from Init on
	outbound []*outbound // if this node chose the peer

	table     table
	dormitory dormitory
	windows   windows
	blocked   []*outbound // waiting for the mempool to gain something
	pool      mempool.Mempool

	hooks  *Hooks
	delays []time.Duration       // by peer: what is left of the initial delay, or notAccepted
	origin protocol.Time         // of the periodic timers, never in the future
	bodies map[protocol.Hash]int // what V1 instances hold, only to count duplicates

	pasts map[protocol.Peer]func(*wire.Tx) bool // see [Node.Resume]
}

// notAccepted is the delay of a peer that did not choose this node, and so may
// not send Init.
const notAccepted = -1

// New starts a node with an empty mempool. It only reads config, which many
// nodes may share.
func New(host protocol.Host, config *Config, ledger mempool.Ledger, hooks Hooks) *Node {
	n := &Node{host: host, now: host.Now(), config: config, keys: host.Keys(), tracing: host.Tracing(), hooks: &hooks}
	n.origin = n.now - time.Duration(host.Random()%uint64(config.sweepPeriod()))
	n.dormitory.alarm = protocol.Never
	n.pool.Init(host, &config.Config, ledger, (*poolListener)(n))
	if hooks.Emit != nil {
		n.totals = Totals{}
	}
	return n
}

// Reconfigure changes the constants of a running node, which upstream cannot.
// Instances keep the logic that they started with.
func (n *Node) Reconfigure(config *Config) {
	n.now, n.config, n.reconfigured = n.host.Now(), config, true
	for p := range n.v2Instances {
		p.score.stored = min(p.score.stored, config.ScoreMax)
	}
	n.reportWindows()
	n.pool.Reconfigure(&config.Config)
	n.table.changed = math.MaxUint64
	n.table.advance()
	n.wake()
}

func (n *Node) v2Instances(yield func(*v2) bool) {
	for _, in := range n.inbound {
		if in == nil {
			continue
		}
		if p, ok := in.strategy.(*v2); ok && !yield(p) {
			return
		}
	}
}

// Mempool returns the node's mempool, to publish to, forge from and revalidate.
func (n *Node) Mempool() *mempool.Mempool { return &n.pool }

// Stop makes each outbound instance answer its current or next blocking request
// with Done (T14).
func (n *Node) Stop() {
	n.stopping = true
	n.unblock()
}

// Resume says that p's connection, just opened, has a past. Its outbound instance
// passes over the transactions that were announced then.
func (n *Node) Resume(p protocol.Peer, announced func(*wire.Tx) bool) {
	if n.pasts == nil {
		n.pasts = map[protocol.Peer]func(*wire.Tx) bool{}
	}
	n.pasts[p], n.outbound[p].resumed = announced, true
}

// Admits implements [protocol.Node]. No score keeps a peer out (T11).
func (*Node) Admits(protocol.Peer) bool { return true }

// Writable implements [protocol.Node]. The window is the only flow control.
func (*Node) Writable(protocol.Peer) {}

// Opened implements [protocol.Node].
func (n *Node) Opened(p protocol.Peer, c protocol.Conn) {
	for len(n.delays) <= int(p) {
		n.inbound, n.outbound, n.delays = append(n.inbound, nil), append(n.outbound, nil), append(n.delays, notAccepted)
	}
	if c.Accepted {
		n.delays[p] = max(0, n.config.InitialDelay-c.Age)
	}
	if c.Dialled {
		n.outbound[p] = newOutbound(n, p)
	}
}

// Closed implements [protocol.Node].
func (n *Node) Closed(p protocol.Peer) {
	n.now = n.host.Now()
	n.drop(p)
	n.wake()
}

// Received implements [protocol.Node].
func (n *Node) Received(p protocol.Peer, m protocol.Message) {
	n.now = n.host.Now()
	n.settle(p, n.route(p, m))
}

func (n *Node) route(p protocol.Peer, m protocol.Message) error {
	switch {
	case wire.FromInbound(m) && n.outbound[p] != nil:
		return n.outbound[p].receive(m)
	case n.inbound[p] != nil:
		return n.inbound[p].receive(m)
	case n.delays[p] != notAccepted:
		if err := wire.StateInit.Check(m); err != nil {
			return n.refuse(p, m, err)
		}
		n.inbound[p] = newInbound(n, p)
		return n.inbound[p].start(n.delays[p])
	default:
		return n.refuse(p, m, wire.ErrWrongState)
	}
}

// Fired implements [protocol.Node].
func (n *Node) Fired(t protocol.Timer) {
	n.now = n.host.Now()
	switch t {
	case timerSweep:
		n.sweep()
	case timerAlarm:
		n.rouse()
		n.wake()
	case timerWatch:
		n.watch()
	case timerEmit:
		n.emitArmed = false
		n.hooks.Emit(n.totals)
	default:
		if in := n.inbound[t-firstPeerTimer]; in != nil {
			n.settle(in.peer, in.fired())
		}
	}
}

// settle ends an event of p's. Parked peers run only now, after the step that
// woke them (T45).
func (n *Node) settle(p protocol.Peer, err error) {
	if err != nil {
		n.fail(p, err)
	}
	n.wake()
}

// fail closes the whole connection, whichever instance met the fault (T11).
func (n *Node) fail(p protocol.Peer, why error) {
	if errors.Is(why, ErrTimeout) {
		n.count(disconnectsTimeout, 1)
	} else {
		n.count(disconnectsError, 1)
	}
	if n.hooks.Failed != nil {
		n.hooks.Failed(p, why)
	}
	n.drop(p)
	n.host.Disconnect(p)
}

func (n *Node) drop(p protocol.Peer) {
	if out := n.outbound[p]; out != nil {
		out.close()
	}
	if in := n.inbound[p]; in != nil {
		in.close()
	}
	n.inbound[p], n.outbound[p], n.delays[p] = nil, nil, notAccepted
	n.forgetDeparted()
}

// forgetDeparted keeps closed instances from piling up in the lists of those
// that wait, which on a quiet node nothing else goes through.
func (n *Node) forgetDeparted() {
	most := 2 * len(n.delays)
	if len(n.blocked) > most {
		n.blocked = slices.DeleteFunc(n.blocked, func(o *outbound) bool { return o.ended })
	}
	if d := &n.dormitory; len(d.sleepers) > most {
		d.sleepers = slices.DeleteFunc(d.sleepers, func(s sleeper) bool { return s.peer.phase == closed })
	}
}

// arm sets a periodic timer for its next tick, unless it is set. A timer that is
// armed only while there is work thus keeps its phase.
func (n *Node) arm(t protocol.Timer, armed *bool, period time.Duration) {
	if !*armed {
		*armed = true
		n.host.SetTimer(t, n.now+period-(n.now-n.origin)%period)
	}
}

// release gives k back to the interner if no table mentions it.
func (n *Node) release(k protocol.Key) {
	if !n.pool.Has(k) && n.table.find(k) == nil {
		n.keys.Release(k)
	}
}

// pooled says whether an id that may be in no table is in the mempool.
func (n *Node) pooled(id wire.ID) bool {
	k := n.keys.Key(id.ID)
	n.release(k)
	return n.pool.Has(k)
}

// poolListener is the node as its mempool sees it.
type poolListener Node

func (l *poolListener) Admitted()             { (*Node)(l).unblock() }
func (l *poolListener) Unused(k protocol.Key) { (*Node)(l).release(k) }
