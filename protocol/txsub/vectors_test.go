package txsub

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

// vectors returns a section of the known answers. Package wire tests the rest.
func vectors[T any](t *testing.T, section string) []T {
	t.Helper()
	data, err := os.ReadFile("testdata/txsubmission.json")
	if err != nil {
		t.Fatal(err)
	}
	var (
		sections map[string]json.RawMessage
		cases    []T
	)
	if err := json.Unmarshal(data, &sections); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(sections[section], &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no vectors in %s: %v", section, err)
	}
	return cases
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// T35.
func TestVectorsOfTheSizeCheck(t *testing.T) {
	for _, v := range vectors[struct {
		Advertised, Actual uint32
		OK                 bool
	}](t, "size_check") {
		if sizeAgrees(v.Advertised, v.Actual) != v.OK {
			t.Errorf("wrong on %+v", v)
		}
	}
}

// T13.
func TestVectorsOfOutboundIDRequests(t *testing.T) {
	for _, v := range vectors[struct {
		Length   int `json:"fifo_len"`
		Blocking bool
		Ack, Req int
		Expect   string
	}](t, "outbound_id_request") {
		r := newRig(t).dial(1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
		if v.Length > 0 {
			r.from(A, wire.NewRequestTxIDs(true, 0, v.Length))
		}
		r.from(A, wire.NewRequestTxIDs(v.Blocking, v.Ack, v.Req))
		got := "ok"
		if r.failure != nil {
			got = r.failure.Error()
		}
		if got != v.Expect {
			t.Errorf("%+v: got %q", v, got)
		}
	}
}

type scoreVector struct {
	Score, ScoreRate, ScoreMax, Expect float64
	Accepted, Penalties                int

	Stamp       float64       `json:"stamp_s"`
	Now         float64       `json:"now_s"`
	MaxDelay    time.Duration `json:"maxPeerClaimDelay_ns"`
	ExpectDelay time.Duration `json:"expect_ns"`
	ExpectScore float64       `json:"expect_score"`
	ExpectStamp float64       `json:"expect_stamp_s"`
}

// T40, T41, T42, T43.
func TestVectorsOfScores(t *testing.T) {
	c := param.Defaults[Config]()
	for _, v := range vectors[scoreVector](t, "score_decay") {
		c.Decay = v.ScoreRate
		if got := (score{v.Score, seconds(v.Stamp)}).current(seconds(v.Now), &c); math.Abs(got-v.Expect) > 1e-9 {
			t.Errorf("decay %+v: got %v", v, got)
		}
	}
	for _, v := range vectors[scoreVector](t, "score_events") {
		c.Decay = v.ScoreRate
		s := score{v.Score, seconds(v.Stamp)}
		s.update(seconds(v.Now), &c, v.Accepted, v.Penalties)
		if math.Abs(s.stored-v.ExpectScore) > 1e-9 || s.stamp != seconds(v.ExpectStamp) {
			t.Errorf("update %+v: got %+v", v, s)
		}
	}
	for _, v := range vectors[scoreVector](t, "claim_delay") {
		c.ScoreMax, c.MaxDelay = v.ScoreMax, v.MaxDelay
		if got := (score{stored: v.Score}).claimDelay(&c); (got - v.ExpectDelay).Abs() > 1 {
			t.Errorf("delay %+v: got %v", v, got)
		}
	}
}

// T31, T50.6.
func TestVectorsOfTheIDRequestChoice(t *testing.T) {
	for _, v := range vectors[struct {
		Queued    int  `json:"queue_len"`
		Awaited   int  `json:"ids_awaited"`
		Ackable   int  `json:"ackable_prefix"`
		Dry       bool `json:"last_reply_empty"`
		IDLimit   int  `json:"maxNumTxIdsToRequest"`
		Window    int  `json:"maxUnacknowledgedTxIds"`
		Pipelined bool
		Expect    *wire.RequestTxIDs
	}](t, "id_request_choice") {
		got := chooseIDRequest(&Config{IDLimit: v.IDLimit, Window: v.Window}, v.Queued, v.Awaited, v.Ackable, v.Pipelined, v.Dry)
		if (got == nil) != (v.Expect == nil) || got != nil && *got != *v.Expect {
			t.Errorf("%+v: got %+v", v, got)
		}
	}
}

// T27.
func TestVectorsOfTheByteBudget(t *testing.T) {
	for _, v := range vectors[struct {
		Outstanding uint32   `json:"bytes_outstanding"`
		Sizes       []uint32 `json:"claimable_sizes"`
		Expect      int      `json:"expect_first_n"`
	}](t, "byte_budget") {
		r := newRig(t, func(c *Config) { c.IDLimit = 10 }).accept(A)
		p := r.v2(A)
		p.fetching, p.downloads = true, &downloads{bytes: int64(v.Outstanding)}
		for i, size := range v.Sizes {
			p.handleIDs([]wire.Offer{{ID: tx(i).ID(), Size: size}})
		}
		p.requestBodies(0)
		if got := len(slices.Concat(p.downloads.batches...)); got != v.Expect {
			t.Errorf("%+v: requested %d", v, got)
		}
	}
}

// T1.
func TestVectorsOfTheSweepPeriod(t *testing.T) {
	for _, v := range vectors[struct {
		Retention time.Duration `json:"bufferedTxsMinLifetime_ms"`
		Expect    time.Duration `json:"expect_ms"`
	}](t, "sweep_period") {
		if got := (&Config{Retention: v.Retention * ms}).sweepPeriod(); got != v.Expect*ms {
			t.Errorf("%+v: got %v", v, got)
		}
	}
}

// T48.
func TestVectorsOfCounterEmission(t *testing.T) {
	for _, v := range vectors[struct {
		Changes []float64 `json:"counter_changes_at_s"`
		RunFor  float64   `json:"run_for_s"`
		Expect  []float64 `json:"expect_emissions_at_s"`
	}](t, "counter_emission") {
		r := newRig(t)
		var got []float64
		r.node = New(r.testHost, &r.config, &r.ledger, Hooks{Emit: func(totals Totals) {
			if totals[txIDMessagesSent] > 0 {
				got = append(got, r.now.Seconds())
			}
		}})
		for p, at := range v.Changes {
			r.wait(seconds(at) - r.now)
			r.accept(protocol.Peer(p))
		}
		if r.wait(seconds(v.RunFor) - r.now); !slices.Equal(got, v.Expect) {
			t.Errorf("%+v: emitted at %v", v, got)
		}
	}
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}

// T51.6. The vectors are in words, so each is put into numbers here.
func TestVectorsOfScoreRuns(t *testing.T) {
	runs := map[string]struct {
		invalid, valid int
		holds          func(peak, final float64) bool
	}{
		"10 valid: score is always 0":                           {0, 10, func(peak, _ float64) bool { return peak == 0 }},
		"10 invalid: final score above 0, peak at most 900":     {10, 0, func(peak, final float64) bool { return final > 0 && peak <= 900 }},
		"5 invalid, then 10 valid: peak above 0, final score 0": {5, 10, func(peak, final float64) bool { return peak > 0 && final == 0 }},
	}
	for _, v := range vectors[map[string]string](t, "score_runs") {
		run, ok := runs[v["single_peer_txs"]+": "+v["expect"]]
		if !ok {
			t.Fatalf("no run for %v", v)
		}
		r := newRig(t)
		r.ledger.invalid = upTo(run.invalid)
		r.connect(A, 0, each(upTo(run.invalid+run.valid), tx), &remote{oneWay: 10 * ms})
		r.wait(3 * time.Second)
		r.expectCount(txsReceived, int64(run.invalid+run.valid))
		if !run.holds(slices.Max(r.scores[A]), r.score(A)) {
			t.Errorf("%v: scores were %v", v, r.scores[A])
		}
	}
}

type trace struct {
	Name, Logic string
	Peers       []struct {
		Mempool, Omits []int
		OneWay         time.Duration `json:"one_way_ms"`
		Start          time.Duration `json:"start_ms"`
		BodyDelay      time.Duration `json:"body_delay_ms"`
		Score          float64       `json:"initial_score"`
	}
	Invalid []int
	Until   time.Duration    `json:"until_ms"`
	Events  []traceEvent     `json:"expect_events"`
	Totals  map[string]int64 `json:"expect_totals"`
	Mempool []int            `json:"expect_mempool"`
}

type traceEvent struct {
	At                      time.Duration `json:"t_ms"`
	Peer, Event             string
	Blocking                bool
	Ack, Req, Tx, Cap       int
	Txs, Accepted, Rejected []int
	Value                   float64
}

func (e traceEvent) String() string {
	return fmt.Sprintf("%s %v ", e.Peer, e.At*ms) + map[string]string{
		"RequestTxIds": describeIDRequest(e.Blocking, e.Ack, e.Req),
		"RequestTxs":   fmt.Sprint("fetch ", e.Txs),
		"submit":       fmt.Sprint("submit ", e.Txs),
		"verdict":      fmt.Sprintf("accept %v reject %v", e.Accepted, e.Rejected),
		"score":        fmt.Sprintf("score %.3g", e.Value),
		"raise_cap":    fmt.Sprintf("cap of %d is %d", e.Tx, e.Cap),
		"disconnect":   "disconnect",
	}[e.Event]
}

// byPeer joins events peer by peer, since order between peers is free.
func byPeer(events []string) string {
	slices.SortStableFunc(events, func(a, b string) int { return int(a[0]) - int(b[0]) })
	return strings.Join(events, "\n")
}

// T8, T9, T21 to T26, T28 to T34, T36 to T39, T45, T47, T53 to T58.
func TestVectorsOfTimedTraces(t *testing.T) {
	totals := map[string]protocol.Counter{
		"txsReceived": txsReceived, "txsAccepted": txsAccepted, "txsRejected": txsRejected, "lateBodies": lateBodies, "txsOmitted": txsOmitted,
	}
	for _, v := range vectors[trace](t, "traces") {
		t.Run(v.Name, func(t *testing.T) {
			r := v.run(t)
			got := byPeer(each(r.lines, func(l line) string { return fmt.Sprintf("%s %v %s", nameOf(l.peer), l.at, l.text) }))
			if want := byPeer(each(v.Events, traceEvent.String)); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			for name, want := range v.Totals {
				r.expectCount(totals[name], want)
			}
			if got := r.pooled(); !slices.Equal(got, v.Mempool) {
				t.Errorf("the mempool holds %v, want %v", got, v.Mempool)
			}
		})
	}
}

func (v trace) run(t *testing.T) *rig {
	r := newRig(t, func(c *Config) { c.Logic = Logic(strings.ToLower(v.Logic)) })
	r.ledger.invalid = v.Invalid
	for i, peer := range v.Peers {
		p := protocol.Peer(i)
		omit := omitting(func(n int) bool { return slices.Contains(peer.Omits, n) })
		r.connect(p, peer.Start*ms, each(peer.Mempool, tx), &remote{oneWay: peer.OneWay * ms, bodyDelay: peer.BodyDelay * ms, tamper: omit})
		if peer.Score > 0 {
			r.at(peer.Start*ms, func() { r.v2(p).score.stored = peer.Score })
		}
	}
	r.wait(v.Until * ms)
	return r
}
