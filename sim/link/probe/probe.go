// Package probe measures delivery times over one path, or one fan of paths, by
// driving package link as a run does. Its experiments are those that were made on
// Linux to check the model.
package probe

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/sim/link"
	"github.com/hearsay-sim/hearsay/sim/rng"
)

// Experiment describes what to measure. Each trial opens new connections and
// writes a series of messages on them.
type Experiment struct {
	RTT         time.Duration `param:"rtt" default:"80ms" range:"2us..1m" doc:"Round-trip time, or LOW..HIGH spaced evenly over a fan."`
	RTTMax      time.Duration // if above RTT, a fan's peers are spaced evenly up to it
	Loss        param.Ratio   `param:"loss" default:"0%" range:"0%..90%" doc:"Loss per packet, in each direction."`
	LossBurst   float64       `param:"loss_burst" default:"1" range:"1..1000" doc:"Mean number of packets lost in a row."`
	Jitter      time.Duration `param:"jitter" default:"0s" range:"0s..1m" doc:"The most that is added to a one-way trip."`
	Size        param.Bytes   `param:"size" default:"128KiB" range:"1B..1GiB" doc:"Size of a message."`
	Rate        param.BitRate `param:"rate" default:"100Mbit/s" range:"1kbit/s..1000Gbit/s" doc:"Rate of the bottleneck, which a fan shares."`
	PeerRate    param.BitRate `param:"peer_rate" default:"100Mbit/s" range:"1kbit/s..1000Gbit/s" doc:"Rate of each peer's own link, in a fan."`
	Queue       time.Duration `param:"queue" default:"2s" range:"0s..1h" doc:"Longest wait at a bottleneck."`
	Gap         time.Duration `param:"gap" default:"1s" range:"0s..1h" doc:"Pause from a delivery to the next write."`
	Warmup      int           `param:"warmup" default:"0" range:"0..100000" doc:"Uncounted messages at the start of a trial."`
	Messages    int           `param:"messages" default:"1" range:"1..100000" doc:"Counted messages in a trial."`
	Trials      int           `param:"trials" default:"200" range:"1..1000000" doc:"Trials, each on new connections."`
	Outage      time.Duration `param:"outage" default:"0s" range:"0s..1h" doc:"Time for which nothing passes, from each counted write."`
	FanOut      int           `param:"fan_out" default:"0" range:"0..10000" doc:"Receivers that one sender writes to at once."`
	FanIn       int           `param:"fan_in" default:"0" range:"0..10000" doc:"Senders that write to one receiver at once."`
	Transport   string        `param:"transport" default:"cubic" choices:"cubic,bbr,ideal" doc:"How streams behave."`
	IdleRestart bool          `param:"idle_restart" default:"true" doc:"Whether an idle connection's window shrinks."`
	Seed        uint64
}

// Params declares an experiment's settings, with their defaults and ranges.
var Params = param.Declare[Experiment]()

// Limits on the size of an experiment.
const (
	maxMessages = 10_000_000
	maxBytes    = 1 << 40
	maxOutages  = 100 // a trial is played again for each
)

// Validate reports settings that contradict each other or ask for too much.
func (x Experiment) Validate() error {
	messages := int64(x.Trials) * int64(x.Warmup+x.Messages) * int64(x.peers())
	switch {
	case x.FanOut > 0 && x.FanIn > 0:
		return param.Conflict("a fan goes one way: give only one of them", "fan_out", "fan_in")
	case x.RTTMax > x.RTT && x.peers() < 2:
		return param.Conflict("a range is spread over the peers of a fan: give one time, or a fan of at least 2", "rtt")
	case x.Loss > 0 && link.Transport(x.Transport) == link.Ideal:
		return param.Conflict("the ideal transport loses nothing: use cubic or bbr", "loss", "transport")
	case x.LossBurst > 1 && x.Loss == 0:
		return param.Conflict("bursts need some loss", "loss_burst", "loss")
	case x.Outage > 0 && x.Messages > maxOutages:
		return param.Conflict(fmt.Sprintf("a trial takes at most %d outages: ask for more trials instead", maxOutages), "messages", "outage")
	case messages > maxMessages:
		return param.Conflict(fmt.Sprintf("that is more than %d messages in all: ask for fewer", maxMessages), "trials", "messages")
	case messages*int64(x.Size) > maxBytes:
		return param.Conflict("that is more than 1 TiB in all: ask for less", "trials", "size")
	}
	return nil
}

func (x Experiment) isFan() bool { return x.FanOut > 0 || x.FanIn > 0 }
func (x Experiment) peers() int  { return max(1, x.FanOut, x.FanIn) }

// Summary describes the times, in seconds, from a write until its last byte was read.
type Summary struct {
	// Name is "latency" or, for a fan, the "first", "median" or "last" peer to finish.
	Name           string
	Mean, P50, P90 float64
}

// Run makes a valid experiment. It fails if the context ends, or if a trial
// outlasts the virtual clock.
func (x Experiment) Run(ctx context.Context) ([]Summary, error) {
	var first, median, last []float64
	seeds := rng.New(x.Seed, "trial")
	for range x.Trials {
		rounds, err := x.try(ctx, seeds.Uint64())
		if err != nil {
			return nil, err
		}
		for _, r := range rounds[x.Warmup:] {
			n := len(r.times)
			first = append(first, r.times[0].Seconds())
			median = append(median, ((r.times[(n-1)/2] + r.times[n/2]) / 2).Seconds())
			last = append(last, r.times[n-1].Seconds())
		}
	}
	if !x.isFan() {
		return []Summary{summarize("latency", last)}, nil
	}
	return []Summary{summarize("first", first), summarize("median", median), summarize("last", last)}, nil
}

func summarize(name string, samples []float64) Summary {
	slices.Sort(samples)
	var sum float64 // gonum's sum is ordered differently on different processors
	for _, s := range samples {
		sum += s
	}
	return Summary{
		Name: name,
		Mean: sum / float64(len(samples)),
		P50:  stat.Quantile(0.5, stat.Empirical, samples, nil),
		P90:  stat.Quantile(0.9, stat.Empirical, samples, nil),
	}
}
