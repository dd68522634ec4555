package live

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/tcphost"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

const (
	// ledgersMax keeps the histograms small for a thousand nodes.
	ledgersMax = 64
	// connectPatience is how long the connections of time 0 have to open, besides
	// their round trips.
	connectPatience = time.Minute
)

// run is a stage played in real time.
type run struct {
	stage    *sim.Stage
	end      time.Duration
	clock    *clock
	machines []*machine
	ledgers  []*ledger
	// unopened counts the ends of connections that must open before time 0, and
	// connected is closed when none is left.
	unopened  atomic.Int64
	connected chan struct{}
	stalled   atomic.Bool // some node stopped reading

	ctx        context.Context
	abort      context.CancelCauseFunc
	goroutines sync.WaitGroup
}

// ledger is a tally that some machines take turns at.
type ledger struct {
	sync.Mutex
	*stats.Tally
}

func newRun(stage *sim.Stage) *run {
	r := &run{stage: stage, end: stage.World.Scenario.End(), clock: newClock(), connected: make(chan struct{})}
	for range min(stage.Members(), ledgersMax) {
		r.ledgers = append(r.ledgers, &ledger{Tally: stage.Recorder.NewTally()})
	}
	return r
}

func (r *run) play(ctx context.Context, progress func(now, end time.Duration)) (*sim.Result, error) {
	r.ctx, r.abort = context.WithCancelCause(ctx)
	err := r.listen()
	if err == nil {
		err = r.connect()
	}
	if err == nil {
		err = r.perform(progress)
	}
	r.abort(nil)
	r.goroutines.Wait()
	if err != nil {
		return nil, err
	}
	return r.finish()
}

// listen gives every member a machine, or none.
func (r *run) listen() error {
	for id := range sim.NodeID(r.stage.Members()) {
		m, err := r.newMachine(id)
		if err != nil {
			for _, m := range r.machines {
				m.host.Close()
			}
			return err
		}
		r.machines = append(r.machines, m)
	}
	return nil
}

// connect opens the connections that the scenario has open at time 0. Peers get
// the numbers that they have in a simulation.
func (r *run) connect() error {
	w, patience := r.stage.World, connectPatience
	for i, open := range w.OpenAtStart() {
		l := w.Graph.Links[i]
		dialler, listener, path := r.machines[l.Dialler], r.machines[l.Listener], w.Graph.PathOf(l)
		dialler.addPeer(peer{remote: listener, out: path.Out, back: path.Back, chosen: true, early: open})
		listener.addPeer(peer{remote: dialler, out: path.Back, back: path.Out, chosen: l.Both, early: open})
		if open {
			r.unopened.Add(2)
			patience = max(patience, connectPatience+8*(path.Out+path.Back))
		}
	}
	if r.unopened.Load() == 0 {
		close(r.connected)
	}
	for _, m := range r.machines {
		r.goroutines.Go(func() { m.host.Run(r.ctx, (*endpoint)(m)) })
	}
	select {
	case <-r.connected:
		return nil
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	case <-time.After(patience):
		return fmt.Errorf("after %v, %d ends of the first connections had not opened", patience.Round(time.Second), r.unopened.Load())
	}
}

// dial connects one machine to another over TCP, through a delay line each way.
func (r *run) dial(ctx context.Context, from *machine, to *peer) (net.Conn, error) {
	socket, err := tcphost.DialTCP(ctx, to.remote.host.Addr())
	if err != nil {
		if ctx.Err() == nil { // every machine listens throughout, so this is our machine's fault
			r.abort(err)
		}
		return nil, err
	}
	near, far := net.Pipe()
	lay := func(l *line, src, dst net.Conn) {
		r.goroutines.Go(func() { l.fill(r.ctx, src) })
		r.goroutines.Go(func() { l.drain(r.ctx, dst) })
	}
	lay(r.newLine(from, to.remote, to.out), far, socket)
	lay(r.newLine(to.remote, from, to.back), socket, far)
	return near, nil
}

// perform starts the clock, and returns when every script has reached the end.
func (r *run) perform(progress func(now, end time.Duration)) error {
	const step = 100 * time.Millisecond
	r.clock.zero = time.Now()
	var scripts sync.WaitGroup
	for _, m := range r.machines {
		scripts.Go(m.follow)
		scripts.Go(m.pulse)
	}
	for now := time.Duration(0); now < r.end && sleepUntil(r.ctx, r.clock.at(now)); now += step {
		if err := r.stage.Failure(); err != nil {
			r.abort(err)
		} else if progress != nil {
			progress(now, r.end)
		}
	}
	scripts.Wait()
	return context.Cause(r.ctx)
}

// finish has every agent report, and then closes the accounts.
func (r *run) finish() (*sim.Result, error) {
	for _, m := range r.machines {
		m.enter(r.end, func() { m.Agent().Finish() })
	}
	for _, m := range r.machines {
		m.enter(r.end, m.Settle)
	}
	if err := r.stage.Failure(); err != nil {
		return nil, err
	}
	r.ledgers[0].CountPublished()
	return r.stage.Result(func(n sim.NodeID) *sim.Member { return &r.machines[n].Member })
}
