package sim

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/scenarios"
)

// ErrMemory is wrapped by the error of a run that does not fit in memory.
var ErrMemory = errors.New("not enough memory")

// Sizer is a model that knows what its nodes keep.
type Sizer interface {
	// Memory returns the least that a run needs beyond the simulator's own share.
	Memory(s *scenarios.Scenario) param.Bytes
}

// AvailableMemory returns what the machine, or the control group, has free.
func AvailableMemory() param.Bytes {
	available := uint64(param.Unlimited)
	if machine, err := mem.VirtualMemory(); err == nil {
		available = machine.Available
	}
	if group, err := memlimit.FromCgroup(); err == nil {
		available = min(available, group)
	}
	return param.Bytes(available)
}

// What the simulator itself keeps, in bytes, rounded down.
const (
	bytesPerNode      = 700
	bytesPerIdealLink = 130
	bytesPerTCPLink   = 200
	bytesPerItem      = 130
	bytesPerCue       = 16
)

// need is one part of what a run must keep, and the keys that it grows with.
type need struct {
	bytes  float64
	reduce string
}

func needs(s *scenarios.Scenario, m Model) []need {
	var items, cues, wanting float64
	for i := range s.Sources {
		source := &s.Sources[i]
		items += source.Items()
		if source.ToAll && source.From.Group != scenarios.Any {
			cues += float64(source.Items() * float64(source.From.Take(s.Groups[source.From.Group].Count)))
		}
	}
	for i := range s.Groups {
		// Other roles may want only a few topics.
		if g, roles := &s.Groups[i], s.Declared().Roles; g.IsHonest() && len(roles) > 0 && g.Role == roles[0] {
			wanting += float64(g.Count)
		}
	}
	perLink := float64(bytesPerTCPLink)
	if s.Network.Transport == scenarios.Ideal {
		perLink = bytesPerIdealLink
	}
	all := []need{
		{float64(s.Nodes()) * bytesPerNode, "the groups' counts"},
		{dialledLinks(s) * perLink, "the groups' counts or how many peers they dial"},
		{float64(items*bytesPerItem) + float64(cues*bytesPerCue), "the workload's rate, count or duration"},
		{items * wanting / 8, "the groups' counts, or the workload's rate, count or duration"},
	}
	if sizer, ok := m.(Sizer); ok {
		all = append(all, need{float64(sizer.Memory(s)), all[len(all)-1].reduce})
	}
	return all
}

func dialledLinks(s *scenarios.Scenario) (links float64) {
	for _, g := range s.Groups {
		for _, d := range g.Dial {
			peers := float64(d.Peers)
			if d.Peers == scenarios.All {
				peers = float64(s.Groups[d.Group].Count-1) / 2 // at least, as the two may dial each other
			}
			links += float64(float64(g.Count) * peers)
		}
		if g.Shape.Kind == scenarios.Mesh {
			links += float64(g.Count) * float64(g.Count-1) / 2
		}
	}
	return links
}

// EstimateMemory returns the least that a run needs. Messages in flight and
// queues come on top, and only the run itself can tell those.
func EstimateMemory(s *scenarios.Scenario, m Model) param.Bytes {
	total, _ := estimate(s, m)
	return total
}

func estimate(s *scenarios.Scenario, m Model) (total param.Bytes, largest need) {
	var sum float64
	for _, n := range needs(s, m) {
		if sum += n.bytes; n.bytes > largest.bytes {
			largest = n
		}
	}
	return param.Bytes(min(sum, 1<<62)), largest
}

// memoryGuard stops a run before the system does.
type memoryGuard struct {
	limit    param.Bytes // 0 until it is needed, since finding it out takes time
	estimate param.Bytes
	sample   [1]metrics.Sample
}

// smallRun fits on any machine.
const smallRun = 64 << 20

func newMemoryGuard(s *scenarios.Scenario, m Model, limit param.Bytes) (*memoryGuard, error) {
	g := &memoryGuard{limit: limit, sample: [1]metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}}
	total, largest := estimate(s, m)
	if g.estimate = total; g.exceeds(total) {
		return nil, fmt.Errorf("%w: this run needs at least %d MiB and may use %d MiB; reduce %s, or raise the limit",
			ErrMemory, total>>20, g.limit>>20, largest.reduce)
	}
	return g, nil
}

func (g *memoryGuard) heap() param.Bytes {
	metrics.Read(g.sample[:])
	return param.Bytes(g.sample[0].Value.Uint64())
}

func (g *memoryGuard) exceeds(used param.Bytes) bool {
	if g.limit == 0 && used > smallRun {
		g.limit = g.heap() + AvailableMemory()/10*8
	}
	return g.limit != 0 && used > g.limit
}

func (g *memoryGuard) check(now time.Duration) error {
	if !g.exceeds(g.heap()) {
		return nil
	}
	// Garbage is no reason to stop, but so little room that every window would
	// end in a collection is.
	if runtime.GC(); !g.exceeds(g.heap() / 9 * 10) {
		return nil
	}
	return fmt.Errorf("%w: the run outgrew %d MiB after %v of virtual time; reduce the groups' counts, "+
		"or the workload's rate, size or duration, or raise the limit", ErrMemory, g.limit>>20, now.Round(time.Millisecond))
}
