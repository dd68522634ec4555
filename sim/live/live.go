// Package live plays a scenario on real loopback sockets in real time, and sets
// the figures beside those of its simulation.
//
// Each node runs on a [tcphost.Host], so every message is encoded, carried by the
// kernel's TCP, decoded and verified. The world, the workload, the agents and the
// accounts are the simulator's own, through [sim.Stage]. A delay line on each
// connection applies the scenario's latency, jitter and bandwidths.
package live

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/topology"
)

// Options are the choices that a live run leaves open.
type Options struct {
	// Workers is for the simulation, as [sim.Workers].
	Workers int
	// Progress, if set, is called as real time passes, first at time 0.
	Progress func(now, end time.Duration)
}

// Run simulates a scenario and then plays it live, which takes as long as the
// scenario lasts. What a live run cannot honour is refused first, with a
// [*scenarios.Error]. Its other errors are those of [sim.Run].
func Run(ctx context.Context, s *scenarios.Scenario, m sim.Model, o Options) (*Result, error) {
	graph, err := topology.Build(s)
	if err != nil {
		return nil, err
	}
	if err := refuse(s, graph); err != nil {
		return nil, err
	}
	simulated, err := sim.Run(ctx, s, m, sim.Workers(o.Workers))
	if err != nil {
		return nil, err
	}
	caveats, err := windowCaveat(ctx, s, m, simulated, o)
	if err != nil {
		return nil, err
	}
	stage, err := sim.NewStage(s, m, sim.Wire())
	if err != nil {
		return nil, err
	}
	if err := refuse(s, stage.World.Graph); err != nil { // the model may have added links
		return nil, err
	}
	r := newRun(stage)
	measured, err := r.play(ctx, o.Progress)
	if err != nil {
		return nil, err
	}
	result := newResult(measured, simulated, r.clock.lag())
	result.Warnings = slices.Concat(result.Lag.caveat(), measured.Warnings, caveats, r.caveats())
	return result, nil
}

// windowCaveat says whether TCP's congestion window shapes the simulated figures.
// It cannot shape the live ones, since the kernel sees no round trip on loopback.
func windowCaveat(ctx context.Context, s *scenarios.Scenario, m sim.Model, simulated *sim.Result, o Options) ([]string, error) {
	const noticeable = 0.05
	if s.Network.Transport == scenarios.Ideal {
		return nil, nil
	}
	windowless := *s
	windowless.Network.Transport = scenarios.Ideal
	ideal, err := sim.Run(ctx, &windowless, m, sim.Workers(o.Workers))
	if err != nil {
		return nil, err
	}
	for _, metric := range append([]string{"catchup.p50"}, bounded...) {
		if gap := Compare(metric, simulated.Metrics, ideal.Metrics).Gap(); math.Abs(gap) > noticeable {
			return []string{fmt.Sprintf("A delay line has no congestion window, and here that matters: without one, the simulated %s "+
				"changes by %+.0f%%. Set network.transport=ideal to compare like with like.", metric, 100*gap)}, nil
		}
	}
	return nil, nil
}

// caveats are what else sets this run apart from its simulation.
func (r *run) caveats() (caveats []string) {
	const shortest = 10 * time.Millisecond
	graph := r.stage.World.Graph
	short := 0
	for _, l := range graph.Links {
		if graph.PathOf(l).Out < shortest {
			short++
		}
	}
	if 2*short > len(graph.Links) {
		caveats = append(caveats, fmt.Sprintf("Most links are shorter than %v, and the machine's timers can add a millisecond to each hop.", shortest))
	}
	if r.stalled.Load() {
		caveats = append(caveats, "A node stopped reading. The kernel's buffers hold more than network.buffer, so its peers noticed later than in the simulation.")
	}
	return caveats
}
