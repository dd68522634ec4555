package live

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/tcphost"
	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// machine is the [sim.Machine] of one node or actor. Its host runs throughout, and
// refuses every peer while the node is down.
type machine struct {
	sim.Member
	run      *run
	id       sim.NodeID
	host     *tcphost.Host
	ledger   *ledger
	agenda   *agenda
	up, down access
	peerAt   map[string]protocol.Peer // by address

	// The rest belongs to the host's loop.
	peers       []peer
	begun       bool
	broken      bool          // it panicked
	offset      time.Duration // what the host's clock read at time 0
	node        protocol.Node // nil while it is down
	random      rng.Stream
	workers     int
	messageTime time.Duration
	processing  time.Duration // when the last message received will have been processed
	unprocessed int
}

func (r *run) newMachine(id sim.NodeID) (*machine, error) {
	w := r.stage.World
	random := w.Random("node")
	m := &machine{
		run: r, id: id, ledger: r.ledgers[int(id)%len(r.ledgers)], agenda: newAgenda(),
		peerAt: map[string]protocol.Peer{}, random: random.Fork(uint64(id)),
	}
	// The simulator bounds neither a backlog nor the wait for a reader.
	const forever = 365 * 24 * time.Hour
	network := &w.Scenario.Network
	config := tcphost.Config{
		Name: strconv.Itoa(int(id)), Codec: r.stage.Plan.Codec(), OnError: m.onError,
		Dial: func(ctx context.Context, address string) (net.Conn, error) {
			return r.dial(ctx, m, &m.peers[m.peerAt[address]])
		},
		RedialMin: network.Redial.Low, RedialMax: network.Redial.High, HandshakeTimeout: forever, Timeout: forever,
		MaxUnsent: math.MaxInt, MaxUnnamed: len(w.Nodes),
		MaxPeers: 1, // no stranger joins the scenario
	}
	if int(id) < len(w.Nodes) {
		drawn, headers := w.Graph.Nodes[id], network.Transport != scenarios.Ideal
		m.up, m.down = access{rate: drawn.Up, headers: headers}, access{rate: drawn.Down, headers: headers}
		config.Hello, config.MaxInbound = w.Nodes[id].Hello, w.Group(id).Inbound
	}
	var err error
	if m.host, err = tcphost.Listen(config); err == nil {
		m.host.Stall(true) // a peer may reach time 0 a moment sooner
	}
	return m, err
}

// onError ends the run on what would make its figures false. Other errors close a
// stream, which the figures show.
func (m *machine) onError(_ string, err error) {
	failure, isNetwork := errors.AsType[*net.OpError](err)
	if errors.Is(err, tcphost.ErrCodecPanicked) || isNetwork && failure.Op == "accept" {
		m.run.abort(fmt.Errorf("node %d: %w", m.id, err))
	}
}

// follow plays the machine's agenda from time 0 to the end.
func (m *machine) follow() {
	r := m.run
	for e, ok := (entry{}), m.host.Do(m.begin) == nil; ok; {
		if e, ok = m.agenda.next(r.ctx, r.clock, r.end); ok {
			ok = m.host.Do(func() { r.clock.kept(r.clock.at(e.at)); m.event(e.do) }) == nil
		}
	}
}

// pulse finds out how late the machine would be, whether or not anything is due.
func (m *machine) pulse() {
	const period = 100 * time.Millisecond
	r := m.run
	for at := period * time.Duration(m.id) / time.Duration(len(r.machines)); at < r.end && sleepUntil(r.ctx, r.clock.at(at)); at += period {
		runtime.Gosched() // a goroutine that a timer wakes would jump the queue
		if m.host.Do(func() { r.clock.kept(r.clock.at(at)) }) != nil {
			return
		}
	}
}

func (m *machine) begin() {
	m.offset = m.run.clock.zero.Sub(m.host.Epoch())
	m.host.Stall(false)
	m.enter(0, func() {
		m.Begin(m.run.stage, m.id, m, m.ledger.Tally)
		m.awaitCue()
	})
	m.begun = true
}

func (m *machine) awaitCue() {
	if at := m.NextCue(); at != protocol.Never {
		m.agenda.add(at, func() {
			m.PlayCue(m)
			m.awaitCue()
		})
	}
}

// event calls the agent or the node at the present time, if the run is still on.
func (m *machine) event(f func()) {
	if now := m.host.Now() - m.offset; now <= m.run.end {
		m.enter(now, f)
	}
}

func (m *machine) enter(now time.Duration, f func()) {
	m.ledger.Lock()
	defer m.ledger.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			m.broken = true
			m.Panicked(cause)
		}
	}()
	if m.ledger.SetTime(now); !m.broken {
		f()
	}
}

// PowerOn implements [sim.Machine].
func (m *machine) PowerOn(start func() protocol.Node) {
	if m.begun {
		m.host.Restart() // so as to dial at once
	}
	m.workers = 1
	m.node = start()
	for p := range protocol.Peer(len(m.peers)) {
		if peer := &m.peers[p]; peer.early && !m.begun {
			peer.conn.Age = sim.EstablishedAge
			m.open(p)
		} else if peer.chosen {
			m.host.Choose(p)
		}
	}
}

// PowerOff implements [sim.Machine]. A silent crash was refused beforehand.
func (m *machine) PowerOff(bool) {
	for p := range protocol.Peer(len(m.peers)) {
		m.forget(p)
	}
	m.host.Restart()
	m.node, m.processing = nil, 0
}

// SetMessageTime implements [sim.Machine].
func (m *machine) SetMessageTime(d time.Duration) { m.messageTime = d }

// Post implements [sim.Env].
func (m *machine) Post(to sim.NodeID, delay time.Duration, n sim.Note) {
	if other := m.run.machines[to]; delay <= m.run.end-m.Now() {
		other.agenda.add(m.Now()+delay, func() { other.Agent().Posted(m.id, n) })
	}
}

// Stall implements [sim.Env].
func (m *machine) Stall(stalled bool) {
	m.run.stalled.CompareAndSwap(false, stalled)
	m.host.Stall(stalled)
}

// Random implements [protocol.Host]. It draws what the simulated node draws, so
// that their periodic timers have the same phase.
func (m *machine) Random() uint64 { return m.random.Uint64() }

// SetTimer implements [protocol.Host].
func (m *machine) SetTimer(t protocol.Timer, at protocol.Time) {
	m.host.SetTimer(t, min(at, protocol.Never-m.offset)+m.offset)
}

// SetWorkers implements [protocol.Host].
func (m *machine) SetWorkers(n int) {
	m.workers = max(n, 1)
	m.host.SetWorkers(n)
}

// Work implements [protocol.Host].
func (m *machine) Work(j protocol.Job, items int, each time.Duration) {
	m.host.Work(job{j, m, each}, items, each)
}

// job brings a node's work into the accounts.
type job struct {
	protocol.Job
	machine *machine
	each    time.Duration
}

func (j job) Do(item int) {
	defer func() {
		if cause := recover(); cause != nil {
			j.machine.run.abort(fmt.Errorf("node %d panicked in its work: %v\n%s", j.machine.id, cause, debug.Stack()))
		}
	}()
	j.Job.Do(item)
}

func (j job) Done(item int) {
	m := j.machine
	m.event(func() {
		m.Worked(j.each / time.Duration(m.workers))
		j.Job.Done(item)
	})
}
