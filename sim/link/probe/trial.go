package probe

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
)

const (
	hub       link.NodeID = 0
	kindWrite engine.Kind = 0
	// endOfTime is before what the link schedules for "never".
	endOfTime = 1 << 60
)

// round is one message to or from every peer.
type round struct {
	written time.Duration
	times   []time.Duration // until each delivery, ascending
}

// try makes one trial. Faults are fixed before a run, and an outage starts at a
// write whose time depends on all before it, so the trial is played up to each
// write to learn where to put the next outage.
func (x Experiment) try(ctx context.Context, seed uint64) ([]round, error) {
	var outages []link.Fault
	for i := 0; x.Outage > 0 && i < x.Messages; i++ {
		t, err := x.play(ctx, seed, outages, x.Warmup+i)
		if err != nil {
			return nil, err
		}
		outages = append(outages, link.Fault{From: t.nextWrite, Until: t.nextWrite + x.Outage, Nodes: []link.NodeID{hub}, Cut: true})
	}
	t, err := x.play(ctx, seed, outages, x.Warmup+x.Messages)
	return t.rounds, err
}

// trial is the endpoint of every port. It runs on one worker, which lets it see
// when a round is over.
type trial struct {
	Experiment
	net       *link.Network
	worker    *engine.Worker
	rounds    []round
	remaining int  // rounds yet to begin
	pending   bool // a round is under way
	nextWrite time.Duration
}

func (x Experiment) play(ctx context.Context, seed uint64, faults []link.Fault, rounds int) (*trial, error) {
	x.Gap = max(x.Gap, time.Microsecond)
	e := engine.New(engine.Config{Nodes: 1 + x.peers(), Lookahead: min(x.RTT/2, x.Gap), Workers: 1, Seed: seed})
	t := &trial{Experiment: x, net: x.network(seed, faults), worker: e.Worker(0), remaining: rounds}
	for node := range link.NodeID(1 + x.peers()) {
		t.net.Port(node).Attach(t)
		t.net.Port(node).Start(t.worker)
	}
	t.beginRound()
	err := e.Run(ctx, endOfTime, func(w *engine.Worker) {
		for ev := w.Next(); ev != nil; ev = w.Next() {
			if ev.Kind == kindWrite {
				t.net.Port(ev.Node).Broadcast(w, nil, int(x.Size), protocol.NoPeer)
			} else {
				t.net.Port(ev.Node).Handle(w, ev)
			}
		}
	})
	if err == nil && t.pending {
		err = errors.New("a trial had not finished after 36 virtual years")
	}
	return t, err
}

func (x Experiment) network(seed uint64, faults []link.Fault) *link.Network {
	config := link.Defaults()
	config.Seed, config.Transport, config.IdleRestart = seed, link.Transport(x.Transport), x.IdleRestart
	config.Queue, config.Jitter, config.Timeout = x.Queue, x.Jitter, protocol.Never
	config.LossBurst = x.LossBurst

	peerRate := x.Rate
	if x.isFan() {
		peerRate = x.PeerRate
	}
	access := []link.Access{{Up: link.Rate(x.Rate), Down: link.Rate(x.Rate)}}
	var wires []link.Wire
	for i := range x.peers() {
		rtt := x.RTT
		if x.RTTMax > x.RTT {
			rtt += (x.RTTMax - x.RTT) * time.Duration(i) / time.Duration(x.peers()-1)
		}
		access = append(access, link.Access{Up: link.Rate(peerRate), Down: link.Rate(peerRate)})
		path := link.Path{Out: rtt / 2, Back: rtt / 2, Loss: link.Chance(x.Loss)}
		wires = append(wires, link.Wire{A: hub, B: link.NodeID(i + 1), Path: path, Open: true})
	}
	return link.New(config, access, wires, faults)
}

func (t *trial) beginRound() {
	if t.pending = t.remaining > 0; !t.pending {
		return
	}
	t.remaining--
	t.rounds = append(t.rounds, round{written: t.nextWrite})
	if t.FanIn == 0 {
		t.worker.Schedule(hub, t.nextWrite, kindWrite)
	}
	for i := range t.FanIn {
		t.worker.Schedule(link.NodeID(i+1), t.nextWrite, kindWrite)
	}
}

// Received implements [link.Endpoint].
func (t *trial) Received(link.Peer, protocol.Message, int) {
	r := &t.rounds[len(t.rounds)-1]
	r.times = append(r.times, t.worker.Now()-r.written)
	if len(r.times) == t.peers() {
		slices.Sort(r.times) // within a window, nodes run one after another
		t.nextWrite = r.written + r.times[len(r.times)-1] + t.Gap
		t.beginRound()
	}
}

// The rest of [link.Endpoint]: the connections are open throughout.

func (*trial) Admits(link.Peer) bool                  { return true }
func (*trial) Opened(link.Peer)                       {}
func (*trial) Closed(link.Peer)                       {}
func (*trial) DialFailed(link.Peer)                   {}
func (*trial) Writable(link.Peer)                     {}
func (*trial) Lost()                                  {}
func (*trial) Used(link.Direction, int64, link.Usage) {}
