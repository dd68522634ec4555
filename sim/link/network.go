package link

import (
	"time"

	"github.com/hearsay-sim/hearsay/sim/rng"
)

// Network is the ports of all nodes. Only the ports change during a run.
type Network struct {
	config Config
	ideal  bool
	faults timeline
	tracer Tracer
	ports  []Port
}

// New builds a network of one port for each access link. Every
// port is down until it is started.
func New(config Config, access []Access, wires []Wire, faults []Fault) *Network {
	config.Queue = min(config.Queue, forever)
	config.Timeout = min(config.Timeout, forever)
	config.HandshakeRoundTrips = max(config.HandshakeRoundTrips, 1)
	n := &Network{config: config, ideal: config.Transport == Ideal, faults: newTimeline(faults), ports: make([]Port, len(access))}

	random := rng.New(config.Seed, "link")
	for id := range n.ports {
		n.ports[id] = Port{
			net:     n,
			id:      NodeID(id),
			ideal:   config.Transport == Ideal,
			paces:   config.Transport == BBR,
			uniform: len(faults) == 0 && config.Jitter == 0,
			random:  random.Fork(uint64(id)),
			rates:   [...]Rate{Up: access[id].Up, Down: access[id].Down},
			grace:   paceOf(access[id].Up).timeFor(config.Buffer),
		}
	}
	n.allot(wires)
	for i := range wires {
		n.join(&wires[i])
	}
	return n
}

// allot gives each port its share of one flat array of connections.
func (n *Network) allot(wires []Wire) {
	degrees := make([]uint32, len(n.ports))
	for i := range wires {
		degrees[wires[i].A]++
		degrees[wires[i].B]++
	}
	conns := make([]conn, 2*len(wires))
	var senders []sender
	if n.config.Transport != Ideal {
		senders = make([]sender, len(conns))
	}
	for id, degree := range degrees {
		p := &n.ports[id]
		p.conns, conns = conns[:0:degree], conns[degree:]
		if !p.ideal {
			p.senders, senders = senders[:degree:degree], senders[degree:]
		}
	}
}

func (n *Network) join(wire *Wire) {
	a, b := &n.ports[wire.A], &n.ports[wire.B]
	atA, atB := n.newConn(wire.B, wire.Path), n.newConn(wire.A, wire.reversed())
	atA.peer, atB.peer = Peer(len(b.conns)), Peer(len(a.conns))
	if wire.Open {
		atA.state, atB.state = open, open
	}
	a.conns, b.conns = append(a.conns, atA), append(b.conns, atB)
}

func (n *Network) newConn(remote NodeID, path Path) conn {
	c := conn{remote: remote, latency: path.Out, backMicros: micros(path.Back)}
	if n.config.Transport != Ideal {
		c.loss = uint32(path.Loss)
	}
	return c
}

// Port returns a node's port.
func (n *Network) Port(node NodeID) *Port { return &n.ports[node] }

// Capacity returns the mean rate of a link over a second, faults included.
func (p *Port) Capacity(d Direction, second int64) (mean Rate) {
	const whole = Rate(time.Second)
	own := p.rates[d]
	if p.uniform {
		return own
	}
	at := Time(second) * time.Second
	for end := at + time.Second; at < end; {
		rate, until := p.net.faults.rate(p.id, d, at, own)
		span := Rate(min(until, end) - at)
		mean += rate/whole*span + rate%whole*span/whole // in two parts, so as not to overflow
		at = until
	}
	return mean
}

// either is the chance that at least one of two independent things happens.
func either(a, b Chance) Chance { return a + b - a*b/Certain }

// micros packs a span into 32 bits, rounding up. It saturates after 71 minutes.
func micros(span Time) uint32 {
	return uint32(min((uint64(span)+999)/1000, 1<<32-1))
}

func fromMicros(n uint32) Time { return Time(n) * time.Microsecond }
