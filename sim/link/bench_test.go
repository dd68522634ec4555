package link_test

import (
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/engine"
	"github.com/hearsay-sim/hearsay/sim/link"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

const floodNodes, floodItems = 10_000, 64

type item struct{ bit uint64 }

func (*item) Size() int { return 1024 }

// flooder is the least protocol that loads the link: it forwards on first sight.
type flooder struct {
	link.Endpoint
	port *link.Port
	w    *engine.Worker
	seen uint64
}

func (*flooder) Used(link.Direction, int64, link.Usage) {}

func (f *flooder) Received(from link.Peer, msg protocol.Message, size int) {
	if bit := msg.(*item).bit; f.seen&bit == 0 {
		f.seen |= bit
		f.port.Broadcast(f.w, msg, size, from)
	}
}

func BenchmarkFlood(b *testing.B) {
	r := rng.New(1, "graph")
	var access []link.Access
	var wires []link.Wire
	for a := range floodNodes {
		access = append(access, link.Access{Up: 100 * mbit, Down: 100 * mbit})
		for band := range 8 { // offsets from separate bands never repeat a wire
			latency, offset := r.Between(10*ms, 150*ms), 1+600*band+r.Intn(600)
			wires = append(wires, link.Wire{
				A: link.NodeID(a), B: link.NodeID((a + offset) % floodNodes),
				Out: latency, Back: latency, Loss: 1e7, Open: true,
			})
		}
	}
	for _, transport := range transports {
		b.Run(string(transport), func(b *testing.B) {
			config := link.Defaults()
			config.Transport = transport
			var receptions int64
			for b.Loop() {
				receptions += flood(b, link.New(config, access, wires, nil))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(receptions), "ns/reception")
		})
	}
}

func flood(b *testing.B, net *link.Network) int64 {
	e := engine.New(engine.Config{Nodes: floodNodes, Lookahead: 10 * ms})
	nodes := make([]flooder, floodNodes)
	for id := range nodes {
		f := &nodes[id]
		f.port, f.w = net.Port(link.NodeID(id)), e.Worker(0)
		f.port.Attach(f)
		f.port.Start(f.w)
	}
	for i := range floodItems {
		e.Worker(0).Schedule(link.NodeID(i*101), time.Duration(i)*100*ms, kindAction).Message = &item{1 << i}
	}
	err := e.Run(b.Context(), time.Minute, func(w *engine.Worker) {
		for ev := w.Next(); ev != nil; ev = w.Next() {
			if link.Owns(ev.Kind) {
				net.Port(ev.Node).Handle(w, ev)
			} else {
				nodes[ev.Node].Received(protocol.NoPeer, ev.Message, ev.Message.Size())
			}
		}
	})
	if err != nil {
		b.Fatal(err)
	}
	return net.Census(e.Pending()).Received
}
