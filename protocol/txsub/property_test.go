package txsub

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// The rig checks T49 after every event, and its remotes fail the test if the
// node breaks the protocol (T7, T8, T13, T15, T50.6).

// manner is how a remote behaves.
type manner int

const (
	honest manner = iota
	slow
	forgetful
	tooManyIDs
	injecting
	stopping
	vanishing
	repeating // announces its transactions twice
)

type plot struct {
	config  Config
	invalid []int
	peers   []plotPeer
	blocks  []time.Duration // each empties the mempool
	seed    uint64
}

type plotPeer struct {
	manner               manner
	txs                  []int
	oneWay, start, pause time.Duration
}

func millis(t *rapid.T, label string, low, high int) time.Duration {
	return time.Duration(rapid.IntRange(low, high).Draw(t, label)) * ms
}

func drawPlot(t *rapid.T, lastManner manner) plot {
	c := param.Defaults[Config]()
	c.InitialDelay, c.ValidationTime = 0, millis(t, "validation", 0, 30)
	c.IDLimit, c.Window = rapid.IntRange(1, 8).Draw(t, "ids"), rapid.IntRange(1, 12).Draw(t, "window")
	c.ByteLimit, c.BatchLimit = param.Bytes(rapid.IntRange(1, 800).Draw(t, "bytes")), rapid.IntRange(1, 4).Draw(t, "batches")
	c.Multiplicity, c.BlockingOnly = rapid.IntRange(1, 3).Draw(t, "multiplicity"), rapid.IntRange(0, 9).Draw(t, "blocking") == 9
	c.Retention, c.Lease = millis(t, "retention", 0, 2000), millis(t, "lease", 0, 300)
	c.Stuck = c.Lease + millis(t, "stuck", 0, 400)
	p := plot{config: c, seed: rapid.Uint64().Draw(t, "seed")}
	numbers := rapid.SliceOfNDistinct(rapid.IntRange(1, 14), 0, 14, rapid.ID)
	p.invalid = rapid.SliceOfN(rapid.IntRange(1, 14), 0, 3).Draw(t, "invalid")
	for range rapid.IntRange(1, 6).Draw(t, "peers") {
		p.peers = append(p.peers, plotPeer{
			manner(rapid.IntRange(0, int(lastManner)).Draw(t, "manner")), numbers.Draw(t, "txs"),
			millis(t, "latency", 1, 150), millis(t, "start", 0, 500), millis(t, "pause", 100, 2000),
		})
	}
	return p
}

func (p plot) stage(t failer) *rig {
	r := newRig(t, func(c *Config) { *c = p.config })
	r.ledger.invalid, r.random = p.invalid, rand.New(rand.NewPCG(p.seed, 0)).Uint64
	for i, peer := range p.peers {
		peer.join(r, protocol.Peer(i), rand.New(rand.NewPCG(p.seed, uint64(i+1))))
	}
	for _, at := range p.blocks {
		r.at(at, func() { r.include(r.pooled()...) })
	}
	return r
}

func (peer plotPeer) join(r *rig, p protocol.Peer, random *rand.Rand) {
	far := r.connect(p, peer.start, each(peer.txs, tx), &remote{oneWay: peer.oneWay})
	switch peer.manner {
	case honest:
	case slow:
		far.bodyDelay = peer.pause
	case forgetful:
		chance := 0.1 + 0.8*random.Float64()
		far.tamper = omitting(func(int) bool { return random.Float64() < chance })
	case tooManyIDs:
		far.tamper = replacing[*wire.ReplyTxIDs](offers(upTo(13)...), random)
	case injecting:
		far.tamper = replacing[*wire.ReplyTxs](bodies(99), random)
	case stopping:
		r.at(peer.pause, far.host.node.Stop)
	case vanishing:
		r.at(peer.pause, func() { r.Disconnect(p) })
	case repeating:
		far.bodyDelay = peer.pause * time.Duration(random.IntN(2))
		r.at(peer.start+peer.pause/4, func() { far.readmit(peer.txs) })
	}
}

// readmit gives the remote's transactions new tickets (T16).
func (far *remote) readmit(numbers []int) {
	pool := far.host.node.Mempool()
	far.ledger.included = numbers
	pool.Revalidate()
	far.ledger.included = nil
	for _, n := range numbers {
		pool.Publish(tx(n))
	}
}

// replacing now and then sends other in place of a message of type M.
func replacing[M protocol.Message](other M, random *rand.Rand) func(protocol.Message) protocol.Message {
	return func(m protocol.Message) protocol.Message {
		if _, ok := m.(M); ok && random.IntN(2) == 0 {
			return other
		}
		return m
	}
}

// T50.1, T51.1, T51.3, T51.4, T51.5.
func TestWholeRunsKeepTheirPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlot(t, vanishing)
		p.config.Logic = rapid.SampledFrom([]Logic{V2, V2, V1}).Draw(t, "logic")
		if p.config.BlockingOnly {
			p.invalid = nil // a rejection strands bodies just as an omission does
		}
		r := p.stage(t)
		r.wait(5 * time.Minute)
		p.checkMempool(r)
		checkCounters(r)
		for instance := range r.node.v2Instances {
			mayBeStranded := p.config.BlockingOnly && p.peers[instance.peer].manner == forgetful
			if instance.queued() > 0 && !mayBeStranded {
				t.Fatalf("%s has not finished with every id: %v", nameOf(instance.peer), r.lines)
			}
		}
		leaveNothingBehind(r, len(p.peers))
	})
}

func (p plot) checkMempool(r *rig) {
	announcements := map[int]int{}
	for i, peer := range p.peers {
		for _, n := range peer.txs {
			announcements[n]++
			if peer.manner <= slow && !slices.Contains(p.invalid, n) && !slices.Contains(r.pooled(), n) {
				r.t.Fatalf("transaction %d of peer %d never arrived: %v", n, i, r.lines)
			}
		}
	}
	for n, copies := range r.submitted {
		if copies > announcements[n] {
			r.t.Fatalf("transaction %d was submitted %d times and announced %d", n, copies, announcements[n])
		}
	}
}

func checkCounters(r *rig) {
	if err := r.counts.Check(); err != nil {
		r.t.Fatalf("%v", err)
	}
}

func leaveNothingBehind(r *rig, peers int) {
	for p := range protocol.Peer(peers) {
		r.Disconnect(p)
	}
	r.wait(r.config.Retention + time.Second)
	if r.node.Known() != 0 || len(r.node.bodies) != 0 || r.keys.Len() != len(r.pooled()) {
		r.t.Fatalf("%d ids, %d bodies and %d keys outlast all peers", r.node.Known(), len(r.node.bodies), r.keys.Len()-len(r.pooled()))
	}
}

func drawRoughPlot(t *rapid.T) plot {
	p := drawPlot(t, repeating)
	p.peers[0].manner = repeating
	for range rapid.IntRange(0, 4).Draw(t, "blocks") {
		p.blocks = append(p.blocks, millis(t, "block", 0, 4000))
	}
	return p
}

// T49, with its exceptions: ids are announced twice and entries created again.
func TestStructureSurvivesBlocksAndRepeatedAnnouncements(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawRoughPlot(t)
		r := p.stage(t)
		r.wait(time.Minute)
		checkCounters(r)
		leaveNothingBehind(r, len(p.peers))
	})
}

// T44, T45: leaving unconcerned peers asleep is only an economy.
func TestWakingEveryParkedPeerChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawRoughPlot(t)
		var transcripts [2][]line
		for i := range transcripts {
			r := p.stage(t)
			// The two runs draw at different times, so a draw must depend only on the time.
			r.random = func() uint64 { return p.seed * uint64(r.now) }
			if i == 1 {
				r.after = func() { r.node.table.changed = math.MaxUint64 }
			}
			r.wait(time.Minute)
			transcripts[i] = r.lines
		}
		if !slices.Equal(transcripts[0], transcripts[1]) {
			t.Fatalf("the runs differ:\n%v\n%v", transcripts[0], transcripts[1])
		}
	})
}

// T51.2.
func TestAChildRejectedForAMissingParentArrivesThroughAnotherPeer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newRig(t)
		r.ledger.parents = map[int]int{2: 1, 3: 2}
		r.connect(A, 0, each(rapid.Permutation([]int{1, 2, 3}).Draw(t, "order")[:2], tx), &remote{oneWay: millis(t, "A", 1, 200)})
		r.connect(B, millis(t, "start", 0, 500), each([]int{1, 2, 3}, tx), &remote{oneWay: millis(t, "B", 1, 200)})
		if r.wait(time.Minute); !slices.Equal(r.pooled(), []int{1, 2, 3}) {
			t.Fatalf("the mempool holds %v", r.pooled())
		}
	})
}

// T51.6.
func TestAPeerThatDelaysBodiesPeaksAboveAPromptOne(t *testing.T) {
	r := newRig(t)
	r.connect(A, 0, each(upTo(10), tx), &remote{oneWay: 10 * ms, bodyDelay: time.Second})
	r.connect(B, 0, each(upTo(10), tx), &remote{oneWay: 20 * ms})
	if r.wait(time.Minute); slices.Max(r.scores[A]) <= slices.Max(r.scores[B]) {
		t.Errorf("the slow peer scored %v and the prompt one %v", r.scores[A], r.scores[B])
	}
}
