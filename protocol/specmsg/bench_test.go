package specmsg

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"golang.org/x/crypto/blake2b"
)

// shapes are exchanges with a sender of 16 streams, 1,000 leaves into one of them.
var shapes = []shape{{0, 0}, {1, 32}, {64, 512}, {1024, 32}, {10, MaxPayloadLen}}

type shape struct{ payloads, size int }

func (s shape) exchange() (*MessagesRequest, *MessagesResponse) {
	var ledger Ledger
	for i := range 1000 {
		ledger.Append(ChannelID(ParaID(i%16), 0, 0), 0, nil)
		ledger.Append(ChannelID(0, 0, 1), 0, nil)
	}
	request := &MessagesRequest{Stream: ChannelID(0, 0, 1), Start: 1000, MaxBytes: math.MaxUint32}
	for range s.payloads {
		ledger.Append(request.Stream, 0, make([]byte, s.size))
	}
	var server Server
	server.Retain(ledger.Commit())
	request.Under = server.newest.Root()
	response, _ := server.Serve(request)
	return request, response.(*MessagesResponse)
}

// preimages has the length of everything that verifying a response hashes, by M2
// to M16. The time that BLAKE2b takes depends on nothing else.
func preimages(r *MessagesResponse) (all [][]byte) {
	for _, p := range r.Payloads {
		all = append(all, make([]byte, 2+len(p)))
	}
	pairs := len(r.StartPeaks) + len(r.Payloads) + len(r.Extension.Nodes) - 1
	return slices.Concat(all,
		slices.Repeat([][]byte{make([]byte, 65)}, pairs),
		slices.Repeat([][]byte{make([]byte, 41)}, 2),
		slices.Repeat([][]byte{make([]byte, 66)}, len(r.Trie)))
}

func TestVerifyingAllocatesNothingAndItsCostIsKnown(t *testing.T) {
	for _, s := range shapes[:4] {
		request, response := s.exchange()
		blocks := 0
		for _, p := range preimages(response) {
			blocks += (len(p) + blake2b.BlockSize - 1) / blake2b.BlockSize
		}
		if response.HashBlocks() != blocks {
			t.Errorf("%v: HashBlocks is %d, want %d", s, response.HashBlocks(), blocks)
		}
		// Long leaves borrow a pooled state, and the race detector empties pools.
		if n := testing.AllocsPerRun(5, func() { _, _ = VerifyMessages(request, response) }); n > 0 && s.size < 255 {
			t.Errorf("%v: %v allocations", s, n)
		}
	}
}

// BenchmarkVerify reports the time of verification over that of bare BLAKE2b on
// the same preimages, as "x-blake2b". The two alternate in short bursts, and the
// quickest burst of each counts, so that other work on the machine cancels out.
func BenchmarkVerify(b *testing.B) {
	for _, s := range shapes {
		b.Run(fmt.Sprintf("%dx%dB", s.payloads, s.size), func(b *testing.B) {
			request, response := s.exchange()
			inputs, repeats := preimages(response), 1+500/response.HashBlocks()
			burst := func(f func()) time.Duration {
				start := time.Now()
				for range repeats {
					f()
				}
				return time.Since(start)
			}
			verifying, hashing := time.Hour, time.Hour
			for b.Loop() {
				verifying = min(verifying, burst(func() {
					if _, err := VerifyExchange(request, response); err != nil {
						b.Fatal(err)
					}
				}))
				hashing = min(hashing, burst(func() {
					for _, p := range inputs {
						blake2b.Sum256(p)
					}
				}))
			}
			b.ReportMetric(float64(verifying)/float64(repeats), "ns/op")
			b.ReportMetric(float64(verifying)/float64(hashing), "x-blake2b")
		})
	}
}
