package statement_test

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

const (
	ms    = time.Millisecond
	sec   = time.Second
	epoch = 1_000_000 // what the wall clock reads at time 0

	ann, bob, cyd, dee protocol.Peer = 0, 1, 2, 3
)

// stage is a host for one node, whose peers the test plays. Its random numbers
// start as 0, so every periodic timer fires 1ns past a multiple of its period,
// and reputations decay on the second.
type stage struct {
	*testing.T
	config *statement.Config
	store  *store.Store
	node   *statement.Node
	under  protocol.Node // node, or a client

	now     protocol.Time
	keys    *protocol.Interner
	serial  int
	random  uint64
	timers  map[protocol.Timer]protocol.Time
	workers []protocol.Time // when each is next free
	tasks   []task

	sent     map[protocol.Peer][]protocol.Message
	unsent   map[protocol.Peer]int
	stalled  map[protocol.Peer]bool
	closed   []protocol.Peer
	dialled  []protocol.Peer
	accepted int
	figures  map[string]int64 // counters, numbers of samples, and the peaks of levels
	trace    []string
}

type task struct {
	job  protocol.Job
	item int
	done protocol.Time
}

// newStage starts a full node with constants given as "name=value". The clock
// then stands at 1ms, so the first tick comes just after 1s.
func newStage(t *testing.T, constants ...string) *stage {
	t.Helper()
	s := &stage{
		T: t, config: configOf(t, constants...), store: store.Open(store.NewCatalog(0)), keys: protocol.NewInterner(),
		sent: map[protocol.Peer][]protocol.Message{}, unsent: map[protocol.Peer]int{}, stalled: map[protocol.Peer]bool{},
		figures: map[string]int64{},
	}
	s.restart()
	s.wait(ms)
	return s
}

func configOf(t *testing.T, constants ...string) *statement.Config {
	t.Helper()
	values := param.Values{}
	for _, setting := range constants {
		name, text, _ := strings.Cut(setting, "=")
		constant, declared := statement.Params.Find(name)
		value, err := constant.Parse(text)
		if !declared || err != nil {
			t.Fatalf("%s: %v", setting, err)
		}
		values[name] = value
	}
	config := param.Bind[statement.Config](values)
	return &config
}

func (s *stage) restart() {
	s.timers, s.tasks = map[protocol.Timer]protocol.Time{}, nil
	s.node = statement.NewNode(s, s.config, s.store, nil)
	s.under = s.node
}

// wait runs the timers and the work of the next d, in G15's order.
func (s *stage) wait(d time.Duration) {
	for end := s.now + d; ; {
		at, next := protocol.Never, protocol.Timer(0)
		for _, t := range slices.Sorted(maps.Keys(s.timers)) {
			if s.timers[t] < at {
				at, next = s.timers[t], t
			}
		}
		switch {
		case len(s.tasks) > 0 && s.tasks[0].done <= end && (s.tasks[0].done < at || s.tasks[0].done == at && next > 0):
			first := s.tasks[0]
			s.now, s.tasks = first.done, s.tasks[1:]
			first.job.Do(first.item)
			first.job.Done(first.item)
		case at <= end:
			s.now = max(s.now, at)
			delete(s.timers, next)
			s.under.Fired(next)
		default:
			s.now = end
			return
		}
	}
}

// tick waits until just after the next tick.
func (s *stage) tick() { s.wait((s.now+sec-1)/sec*sec + 1 - s.now) }

func (s *stage) openAs(p protocol.Peer, role wire.Role, v wire.Version) {
	s.under.Opened(p, protocol.Conn{Local: s.config.Hello(wire.Full), Remote: protocol.Hello{Version: uint16(v), Role: uint8(role)}})
}

func (s *stage) open(peers ...protocol.Peer) {
	for _, p := range peers {
		s.openAs(p, wire.Full, wire.V2)
	}
}

// stallAnn makes the transport take no more of what is written to her.
func (s *stage) stallAnn() { s.stalled[ann], s.unsent[ann] = true, math.MaxInt32 }

func (s *stage) drainAnn() {
	s.stalled[ann], s.unsent[ann] = false, 0
	s.under.Writable(ann)
}

type statements = []*record.Statement

var author = record.NewAuthor([32]byte{1})

// draft makes a statement that outranks all before it.
func (s *stage) draft(changes ...func(*record.Draft)) *record.Statement {
	s.serial++
	d := record.Draft{Author: author, Expiry: math.MaxUint32<<32 | uint64(s.serial)}
	for _, change := range changes {
		change(&d)
	}
	return drafted(d)
}

func drafted(d record.Draft) *record.Statement {
	return d.Statement(func(hash func() protocol.Hash) *protocol.ID { return protocol.SharedID(0, hash) })
}

func forged(d *record.Draft) { d.Forged = true }

func data(n int) func(*record.Draft) { return func(d *record.Draft) { d.DataLen = n } }

// sized makes the encoding n bytes long.
func sized(n int) func(*record.Draft) {
	return func(d *record.Draft) {
		for d.DataLen = n; d.Size() > n && d.DataLen > 0; {
			d.DataLen--
		}
	}
}

func topic(t byte) func(*record.Draft) {
	return func(d *record.Draft) { d.Topics = append(d.Topics, record.Topic{t}) }
}

func channel(c byte) func(*record.Draft) {
	return func(d *record.Draft) { d.Channel = &record.Channel{c} }
}

func expiring(second uint64) func(*record.Draft) {
	return func(d *record.Draft) { d.Expiry = (epoch+second)<<32 | d.Expiry&math.MaxUint32 }
}

func priority(p uint64) func(*record.Draft) {
	return func(d *record.Draft) { d.Expiry = d.Expiry&^math.MaxUint32 | p }
}

func (s *stage) drafts(n int, changes ...func(*record.Draft)) (all statements) {
	for range n {
		all = append(all, s.draft(changes...))
	}
	return all
}

func (s *stage) submit(all ...*record.Statement) statements {
	s.Helper()
	for _, st := range all {
		s.submitGives(st, store.New)
	}
	return all
}

func (s *stage) submitGives(st *record.Statement, want store.Outcome) {
	s.Helper()
	if got := s.node.Submit(st); got != want {
		s.Fatalf("submission gave %v, want %v", got, want)
	}
}

func (s *stage) load(all ...*record.Statement) statements {
	s.node.Load(all)
	return all
}

func (s *stage) receive(p protocol.Peer, all ...*record.Statement) {
	s.under.Received(p, wire.NewBatch(wire.V2, all))
}

func (s *stage) receiveFilter(p protocol.Peer, topics ...byte) {
	var list []record.Topic
	for _, t := range topics {
		list = append(list, record.Topic{t})
	}
	s.under.Received(p, &wire.Affinity{Filter: affinity.Of(affinity.Seed{}, list, 1e-6)})
}

func (s *stage) has(st *record.Statement) bool { return s.store.Has(s.keys.Key(st.ID())) }

// expectSent checks the chunks written to p since it was last asked.
func (s *stage) expectSent(p protocol.Peer, chunks ...statements) {
	s.Helper()
	serials := func(chunk statements) (out []uint32) {
		for _, st := range chunk {
			out = append(out, uint32(st.Priority()))
		}
		return out
	}
	var got, want [][]uint32
	for _, m := range s.sent[p] {
		got = append(got, serials(slices.Collect(m.(*wire.Batch).Statements.All())))
	}
	for _, chunk := range chunks {
		want = append(want, serials(chunk))
	}
	if delete(s.sent, p); !slices.EqualFunc(got, want, slices.Equal) {
		s.Fatalf("at %v, peer %d was sent %v, want %v", s.now, p, got, want)
	}
}

func (s *stage) expect(metric string, want int64) {
	s.Helper()
	if !strings.HasPrefix(metric, "budget.") && !strings.HasPrefix(metric, "copies.") {
		metric = "statement." + metric
	}
	if got := s.figures[metric]; got != want {
		s.Fatalf("at %v, %s is %d, want %d", s.now, metric, got, want)
	}
}

func (s *stage) expectReputation(p protocol.Peer, want int64) {
	s.Helper()
	if got := s.node.Reputation(p); got != want {
		s.Fatalf("at %v, peer %d has reputation %d, want %d", s.now, p, got, want)
	}
}

func (s *stage) check(holds bool, claim string) {
	s.Helper()
	if !holds {
		s.Fatalf("at %v, it is not so that %s", s.now, claim)
	}
}

func (s *stage) expectTraced(text string) {
	s.Helper()
	s.check(slices.ContainsFunc(s.trace, func(line string) bool { return strings.Contains(line, text) }), "the trace has "+text)
}

// The rest implements protocol.Host.

func (s *stage) Now() protocol.Time                          { return s.now }
func (s *stage) Epoch() time.Time                            { return time.Unix(epoch, 0) }
func (s *stage) Random() uint64                              { return s.random }
func (s *stage) Keys() *protocol.Interner                    { return s.keys }
func (s *stage) Broadcast(protocol.Message, protocol.Peer)   { s.Fatal("a broadcast") }
func (s *stage) Unsent(p protocol.Peer) int                  { return s.unsent[p] }
func (s *stage) AwaitRoom(protocol.Peer, int)                {}
func (s *stage) Dial(p protocol.Peer)                        { s.dialled = append(s.dialled, p) }
func (s *stage) Disconnect(p protocol.Peer)                  { s.closed = append(s.closed, p) }
func (s *stage) SetTimer(t protocol.Timer, at protocol.Time) { s.timers[t] = at }
func (s *stage) SetWorkers(n int)                            { s.workers = make([]protocol.Time, n) }
func (s *stage) Accepted(protocol.Key, protocol.Peer)        { s.accepted++ }
func (s *stage) Tracing() bool                               { return true }

func (s *stage) Send(p protocol.Peer, m protocol.Message) {
	if s.sent[p] = append(s.sent[p], m); s.stalled[p] {
		s.unsent[p] += m.Size()
	}
}

func (s *stage) Work(job protocol.Job, items int, each time.Duration) {
	for item := range items {
		slices.Sort(s.workers)
		s.workers[0] = max(s.workers[0], s.now) + each
		s.tasks = append(s.tasks, task{job, item, s.workers[0]})
	}
	slices.SortStableFunc(s.tasks, func(a, b task) int { return cmp.Compare(a.done, b.done) })
}

func (s *stage) Count(c protocol.Counter, n int64) {
	s.figures[statement.Metrics.Counters[c].Name] += n
}

func (s *stage) Observe(d protocol.Distribution, sample int64) {
	name := statement.Metrics.Distributions[d].Name
	s.figures[name+".count"]++
	s.figures[name+".max"] = max(s.figures[name+".max"], sample)
}

func (s *stage) Level(b protocol.Budget, _ int, level, _ int64) {
	name := statement.Metrics.Bounds[b].Name
	s.figures[name], s.figures[name+".now"] = max(s.figures[name], level), level
}

func (s *stage) Dropped(b protocol.Budget, n int64) {
	s.figures[statement.Metrics.Bounds[b].Name+".dropped"] += n
}

func (s *stage) Copied(c protocol.Copies) {
	s.figures["copies.received"] += int64(c.Received)
	s.figures["copies.duplicate"] += int64(c.Duplicate)
	s.figures["copies.unwanted"] += int64(c.Unwanted)
}

func (s *stage) Waited(_ protocol.Key, _ protocol.Peer, stage protocol.Stage) {
	s.trace = append(s.trace, string(stage))
}

func (s *stage) Lost(_ protocol.Key, _ protocol.Peer, why string) { s.trace = append(s.trace, why) }
