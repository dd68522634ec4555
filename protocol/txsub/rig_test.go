package txsub

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/mempool"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

const ms = time.Millisecond

// Peers are called A, B, C and so on in transcripts.
const (
	A protocol.Peer = iota
	B
	C
)

func nameOf(p protocol.Peer) string { return string(rune('A' + p)) }

// tx returns a transaction that announces 100 bytes and sorts by its number.
func tx(number int) *wire.Tx { return sizedTx(number, 100) }

func sizedTx(number, announced int) *wire.Tx {
	wrapper := 6
	if announced > 261 {
		wrapper = 7
	}
	return wire.PaddedTx(wire.ID{ID: protocol.NewID(protocol.Hash{byte(number)}), Era: wire.Conway}, nil, announced-wrapper)
}

func numberOf(id wire.ID) int { return int(id.Hash()[0]) }

func each[T, U any](list []T, f func(T) U) []U {
	mapped := make([]U, len(list))
	for i, x := range list {
		mapped[i] = f(x)
	}
	return mapped
}

func numbersOf(txs []*wire.Tx) []int {
	return each(txs, func(tx *wire.Tx) int { return numberOf(tx.ID()) })
}

func offers(numbers ...int) *wire.ReplyTxIDs {
	return &wire.ReplyTxIDs{Offers: each(numbers, func(n int) wire.Offer { return tx(n).Offer() })}
}

func bodies(numbers ...int) *wire.ReplyTxs { return &wire.ReplyTxs{Txs: each(numbers, tx)} }

func fetch(numbers ...int) *wire.RequestTxs {
	return &wire.RequestTxs{IDs: each(numbers, func(n int) wire.ID { return tx(n).ID() })}
}

func describe(m protocol.Message) string {
	switch m := m.(type) {
	case *wire.RequestTxIDs:
		return describeIDRequest(m.Blocking, int(m.Ack), int(m.Req))
	case *wire.ReplyTxIDs:
		return fmt.Sprint("offer ", each(m.Offers, func(o wire.Offer) int { return numberOf(o.ID) }))
	case *wire.RequestTxs:
		return fmt.Sprint("fetch ", each(m.IDs, numberOf))
	case *wire.ReplyTxs:
		return fmt.Sprint("bodies ", numbersOf(m.Txs))
	default:
		return m.(wire.Message).Name()
	}
}

func describeIDRequest(blocking bool, ack, req int) string {
	if blocking {
		return fmt.Sprintf("block %d/%d", ack, req)
	}
	return fmt.Sprintf("poll %d/%d", ack, req)
}

// clock runs closures in order of time, and then of scheduling.
type clock struct {
	now    protocol.Time
	events []event
}

type event struct {
	at protocol.Time
	do func()
}

func (c *clock) at(t protocol.Time, do func()) {
	t = max(t, c.now)
	c.events = slices.Insert(c.events, sort.Search(len(c.events), func(i int) bool { return c.events[i].at > t }), event{t, do})
}

// testHost hosts one node, with an interner of its own.
type testHost struct {
	protocol.Host // what the protocol never calls

	*clock
	node   *Node
	keys   *protocol.Interner
	random func() uint64
	send   func(protocol.Peer, protocol.Message)
	hangUp func(protocol.Peer)
	timers map[protocol.Timer]int // how often each has been set
	counts Totals
	peaks  map[protocol.Budget]int64
	copies protocol.Copies
	stages []string
}

func newHost(c *clock) *testHost {
	return &testHost{
		clock: c, keys: protocol.NewInterner(), random: func() uint64 { return 0 }, hangUp: func(protocol.Peer) {},
		timers: map[protocol.Timer]int{}, counts: Totals{}, peaks: map[protocol.Budget]int64{},
	}
}

func (h *testHost) Now() protocol.Time                       { return h.now }
func (h *testHost) Random() uint64                           { return h.random() }
func (h *testHost) Keys() *protocol.Interner                 { return h.keys }
func (h *testHost) Send(p protocol.Peer, m protocol.Message) { h.send(p, m) }
func (h *testHost) Count(c protocol.Counter, n int64)        { h.counts[c] += n }
func (h *testHost) Accepted(protocol.Key, protocol.Peer)     {}
func (h *testHost) Dropped(protocol.Budget, int64)           {}
func (h *testHost) Tracing() bool                            { return true }

func (h *testHost) Level(b protocol.Budget, _ int, level, _ int64) {
	h.peaks[b] = max(h.peaks[b], level)
}

func (h *testHost) Copied(c protocol.Copies) {
	h.copies.Received += c.Received
	h.copies.Duplicate += c.Duplicate
}

func (h *testHost) Waited(k protocol.Key, _ protocol.Peer, s protocol.Stage) {
	h.stages = append(h.stages, fmt.Sprintf("%v %d %s", h.now, h.keys.Hash(k)[0], s))
}

func (h *testHost) Lost(k protocol.Key, p protocol.Peer, why string) {
	h.Waited(k, p, protocol.Stage("lost: "+why))
}

func (h *testHost) Disconnect(p protocol.Peer) {
	h.hangUp(p)
	h.at(h.now, func() { h.node.Closed(p) })
}

func (h *testHost) SetTimer(t protocol.Timer, at protocol.Time) {
	h.timers[t]++
	if setting := h.timers[t]; at != protocol.Never {
		h.at(at, func() {
			if h.timers[t] == setting {
				h.node.Fired(t)
			}
		})
	}
}

// Work needs no queue, because a mempool has one item under way at most.
func (h *testHost) Work(job protocol.Job, _ int, each time.Duration) {
	h.at(h.now+each, func() { job.Done(0) })
}

// testLedger judges transactions by their numbers.
type testLedger struct {
	invalid, included []int
	parents           map[int]int
	applied           []int
}

func (l *testLedger) Reset() { l.applied = nil }

func (l *testLedger) Apply(tx *wire.Tx) error {
	n := numberOf(tx.ID())
	parent, child := l.parents[n]
	if slices.Contains(l.invalid, n) || slices.Contains(l.included, n) || child && !slices.Contains(l.applied, parent) {
		return errors.New("invalid")
	}
	l.applied = append(l.applied, n)
	return nil
}

// failer is a test, or one case of a property test.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// rig is a node under test, whose peers are played by hand or by remotes. It
// keeps a transcript, and checks the invariants after every event.
type rig struct {
	*testHost
	t         failer
	config    Config
	ledger    testLedger
	lines     []line
	read      int // how many lines have been expected
	remotes   map[protocol.Peer]*remote
	scores    map[protocol.Peer][]float64
	submitted map[int]int // copies, by number
	failure   error
	after     func() // runs after every event
}

type line struct {
	at   protocol.Time
	peer protocol.Peer
	text string
}

// newRig starts a node with no initial delay that validates in 1 ms.
func newRig(t failer, adjust ...func(*Config)) *rig {
	r := &rig{
		testHost: newHost(&clock{}), t: t, config: param.Defaults[Config](), after: func() {},
		remotes: map[protocol.Peer]*remote{}, scores: map[protocol.Peer][]float64{}, submitted: map[int]int{},
	}
	r.config.InitialDelay, r.config.ValidationTime = 0, ms
	for _, f := range adjust {
		f(&r.config)
	}
	r.send = func(p protocol.Peer, m protocol.Message) {
		r.note(p, "%s", describe(m))
		if far := r.remotes[p]; far != nil {
			far.forward(m)
		}
	}
	r.hangUp = func(p protocol.Peer) { delete(r.remotes, p) }
	r.node = New(r.testHost, &r.config, &r.ledger, r.hooks())
	return r
}

func (r *rig) hooks() Hooks {
	return Hooks{
		Submitted: func(p protocol.Peer, b *mempool.Batch) {
			r.note(p, "submit %v", numbersOf(b.Txs))
			for _, n := range numbersOf(b.Txs) {
				r.submitted[n]++
			}
		},
		Judged: func(p protocol.Peer, b *mempool.Batch) {
			sorted := map[bool][]int{}
			for i, n := range numbersOf(b.Txs) {
				sorted[b.Verdicts[i] == nil] = append(sorted[b.Verdicts[i] == nil], n)
			}
			r.note(p, "accept %v reject %v", sorted[true], sorted[false])
		},
		Scored: func(p protocol.Peer, score float64, _ time.Duration) {
			if score != 0 || r.score(p) != 0 {
				r.note(p, "score %.3g", score)
			}
			r.scores[p] = append(r.scores[p], score)
		},
		CapRaised: func(p protocol.Peer, id wire.ID, limit int) { r.note(p, "cap of %d is %d", numberOf(id), limit) },
		Failed: func(p protocol.Peer, why error) {
			r.failure = why
			r.note(p, "disconnect")
		},
	}
}

// score is p's score as last updated.
func (r *rig) score(p protocol.Peer) float64 {
	if all := r.scores[p]; len(all) > 0 {
		return all[len(all)-1]
	}
	return 0
}

func (r *rig) note(p protocol.Peer, format string, args ...any) {
	r.lines = append(r.lines, line{r.now, p, fmt.Sprintf(format, args...)})
}

func (r *rig) wait(d time.Duration) {
	r.t.Helper()
	end := r.now + d
	for len(r.events) > 0 && r.events[0].at <= end {
		e := r.events[0]
		r.events, r.now = r.events[1:], e.at
		e.do()
		if err := r.node.Check(); err != nil {
			r.t.Fatalf("at %v: %v", r.now, err)
		}
		r.after()
	}
	r.now = end
}

// from delivers p's messages now.
func (r *rig) from(p protocol.Peer, messages ...protocol.Message) {
	r.t.Helper()
	for _, m := range messages {
		r.at(r.now, func() { r.node.Received(p, m) })
		r.wait(0)
	}
}

// accept opens connections from peers, and skips what the node first says.
func (r *rig) accept(peers ...protocol.Peer) *rig {
	for _, p := range peers {
		r.node.Opened(p, protocol.Conn{Accepted: true})
		r.from(p, wire.Init{})
	}
	r.skip()
	return r
}

// dial opens a connection to A, with the given transactions in the mempool.
func (r *rig) dial(numbers ...int) *rig {
	r.t.Helper()
	r.publish(numbers...)
	r.node.Opened(A, protocol.Conn{Dialled: true})
	r.expect("A Init")
	return r
}

func (r *rig) publish(numbers ...int) {
	for _, n := range numbers {
		r.node.Mempool().Publish(tx(n))
	}
}

func (r *rig) include(numbers ...int) {
	r.ledger.included = append(r.ledger.included, numbers...)
	r.node.Mempool().Revalidate()
}

func (r *rig) pooled() []int {
	return each(r.node.Mempool().After(0), func(e mempool.Entry) int { return numberOf(e.Tx.ID()) })
}

func (r *rig) v2(p protocol.Peer) *v2 { return r.node.inbound[p].strategy.(*v2) }

func (r *rig) skip() { r.read = len(r.lines) }

// expect compares what has happened since the last call.
func (r *rig) expect(want ...string) {
	r.t.Helper()
	got := each(r.lines[r.read:], func(l line) string { return nameOf(l.peer) + " " + l.text })
	if r.skip(); !slices.Equal(got, want) {
		r.t.Fatalf("at %v\n got: %s\nwant: %s", r.now, strings.Join(got, "; "), strings.Join(want, "; "))
	}
}

func (r *rig) expectFailure(want error) {
	r.t.Helper()
	if r.expect("A disconnect"); !errors.Is(r.failure, want) {
		r.t.Fatalf("closed because of %q, want %q", r.failure, want)
	}
}

func (r *rig) expectCount(c protocol.Counter, want int64) {
	r.t.Helper()
	if got := r.counts[c]; got != want {
		r.t.Fatalf("%s = %d, want %d", Metrics.Counters[c].Name, got, want)
	}
}

// remote is a real outbound side at the far end of a link.
type remote struct {
	oneWay, bodyDelay time.Duration
	// tamper may change what the remote sends.
	tamper func(protocol.Message) protocol.Message

	rig       *rig
	host      *testHost
	ledger    testLedger
	busyUntil protocol.Time
}

// connect gives the rig a peer with these transactions, whose Init arrives at start.
func (r *rig) connect(p protocol.Peer, start protocol.Time, txs []*wire.Tx, far *remote) *remote {
	far.rig, far.host = r, newHost(r.clock)
	far.host.hangUp = func(protocol.Peer) { r.t.Fatalf("the node broke the protocol towards %s", nameOf(p)) }
	far.host.send = func(_ protocol.Peer, m protocol.Message) {
		arrival := r.now + far.oneWay
		if _, first := m.(wire.Init); first {
			arrival = start
		} else if far.tamper != nil {
			m = far.tamper(m)
		}
		r.at(arrival, func() {
			if r.remotes[p] == far {
				r.node.Received(p, m)
			}
		})
	}
	config := r.config
	config.Capacity = param.Unlimited
	far.host.node = New(far.host, &config, &far.ledger, Hooks{})
	for _, tx := range txs {
		far.host.node.Mempool().Publish(tx)
	}
	r.remotes[p] = far
	r.node.Opened(p, protocol.Conn{Accepted: true})
	far.host.node.Opened(0, protocol.Conn{Dialled: true})
	return far
}

// forward has the remote serve a request once it is free.
func (far *remote) forward(m protocol.Message) {
	far.busyUntil = max(far.busyUntil, far.rig.now+far.oneWay)
	if _, ok := m.(*wire.RequestTxs); ok {
		far.busyUntil += far.bodyDelay
	}
	far.rig.at(far.busyUntil, func() { far.host.node.Received(0, m) })
}

// omitting leaves the bodies that it picks out of every reply.
func omitting(pick func(number int) bool) func(protocol.Message) protocol.Message {
	return func(m protocol.Message) protocol.Message {
		if reply, ok := m.(*wire.ReplyTxs); ok {
			return &wire.ReplyTxs{Txs: slices.DeleteFunc(slices.Clone(reply.Txs), func(tx *wire.Tx) bool { return pick(numberOf(tx.ID())) })}
		}
		return m
	}
}
