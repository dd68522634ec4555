package statement_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/crypto/blake2b"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/peerstore"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// blob is hex in JSON, and nil for null.
type blob []byte

func (b *blob) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode([]byte{}, text)
	return err
}

func topicsOf(blobs []blob) (topics []record.Topic) {
	for _, b := range blobs {
		topics = append(topics, record.Topic(b))
	}
	return topics
}

func readJSON[T any](t testing.TB, file string) (v T) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file)
	if err == nil {
		err = json.Unmarshal(text, &v)
	}
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func vectors[V any](t testing.TB, section string) (all []V) {
	t.Helper()
	if err := json.Unmarshal(readJSON[map[string]json.RawMessage](t, "statement.json")[section], &all); err != nil || len(all) == 0 {
		t.Fatalf("no vectors for %s: %v", section, err)
	}
	return all
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%x", any(got)), fmt.Sprintf("%x", any(want)); g != w {
		t.Errorf("%s: got %.200s, want %.200s", what, g, w)
	}
}

func hashOf(s *record.Statement) blob {
	h := s.ID().Hash()
	return h[:]
}

func TestG1_CompactVectors(t *testing.T) {
	for _, v := range vectors[struct {
		Value   uint64
		Encoded blob
	}](t, "compact") {
		same(t, "encoding", scale.AppendCompact(nil, v.Value), v.Encoded)
		same(t, "value", uint64(scale.NewReader(v.Encoded).Compact32()), v.Value)
	}
}

type statementVector struct {
	Name  string
	Proof *struct {
		Kind              record.Scheme
		Signature, Signer blob
	}
	DecryptionKey                         blob   `json:"decryption_key"`
	Expiry                                uint64 `json:",string"`
	Topics                                []blob
	Channel, Data, Encoded, Hash, Account blob
	Material                              blob `json:"signature_material"`
	Secret                                blob `json:"ed25519_secret"`
	EncodedLen                            int  `json:"encoded_len"`
	Valid                                 bool `json:"signature_valid"`
}

func (v statementVector) fields() record.Fields {
	f := record.Fields{Expiry: v.Expiry, Topics: topicsOf(v.Topics), Data: v.Data}
	if v.Proof != nil {
		f.Proof = &record.Proof{Scheme: v.Proof.Kind, Signature: v.Proof.Signature, Signer: v.Proof.Signer}
	}
	if v.DecryptionKey != nil {
		f.DecryptionKey = (*[32]byte)(v.DecryptionKey)
	}
	if v.Channel != nil {
		f.Channel = (*record.Channel)(v.Channel)
	}
	return f
}

func TestG2_G4_G5_G6_G7_StatementVectors(t *testing.T) {
	for _, v := range vectors[statementVector](t, "statements") {
		f, s := v.fields(), record.Read(scale.NewReader(v.Encoded))
		same(t, v.Name+": encoding", f.Encode(), v.Encoded)
		same(t, v.Name+": material", f.AppendMaterial(nil), v.Material)
		same(t, v.Name+": hash", hashOf(s), v.Hash)
		same(t, v.Name+": size", s.Size(), v.EncodedLen)
		if v.Proof != nil {
			same(t, v.Name+": account", s.Account(), record.Account(v.Account))
		}
		if v.Secret != nil {
			same(t, v.Name+": signature", record.NewAuthor([32]byte(v.Secret)).Sign(&f).Signature, v.Proof.Signature)
		}
		// The all-zero sr25519 proof is filler, for which the vectors give no verdict.
		if v.Proof == nil || v.Proof.Kind != record.Sr25519 {
			same(t, v.Name+": validity", s.Verify(), v.Valid)
		}
	}
}

func TestG7_SignatureVectors(t *testing.T) {
	for _, v := range readJSON[[]statementVector](t, "statement-signatures.json") {
		s := record.Read(scale.NewReader(v.Encoded))
		same(t, v.Name+": hash", hashOf(s), v.Hash)
		same(t, v.Name+": validity", s.Verify(), v.Valid)
	}
}

type decodingVector struct {
	Name                   string
	Bytes, Canonical, Hash blob
	Decodes                bool
}

func TestG3_DecodingVectors(t *testing.T) {
	for _, v := range vectors[decodingVector](t, "statement_decoding") {
		s := record.Read(scale.NewReader(v.Bytes))
		if same(t, v.Name+": decodes", s != nil, v.Decodes); s != nil {
			same(t, v.Name+": canonical", s.Encoded(), v.Canonical)
			same(t, v.Name+": hash", hashOf(s), v.Hash)
		}
	}
}

type notificationVector struct {
	Name, Result string
	Version      wire.Version
	Payload      blob
	Prefix       blob `json:"length_prefix"`
	Hashes       []blob
	Seed         blob `json:"seed_le"`
	Words        int
	NumHashes    int  `json:"num_hashes"`
	Start        blob `json:"payload_prefix"`
	Zeros        int  `json:"then_zero_bytes"`
}

func connOf(v wire.Version, local wire.Role) protocol.Conn {
	return protocol.Conn{Local: protocol.Hello{Version: 2, Role: uint8(local)}, Remote: protocol.Hello{Version: uint16(v)}}
}

func TestG11_G13_G44_NotificationVectors(t *testing.T) {
	for _, v := range append(vectors[notificationVector](t, "notifications"), vectors[notificationVector](t, "batch_limit")...) {
		frame := slices.Concat(v.Prefix, v.Payload)
		if v.Start != nil {
			frame = scale.AppendFrame(nil, append(v.Start, make([]byte, v.Zeros)...))
		}
		m, err := wire.Codec{}.NewDecoder(bytes.NewReader(frame), connOf(v.Version, wire.Full)).Decode()
		if err != nil {
			t.Fatalf("%s: %v", v.Name, err)
		}
		same(t, v.Name+": encoding", wire.Codec{}.Append(nil, m, protocol.Conn{}, 0), frame)
		result := "bad_message"
		switch m := m.(type) {
		case *wire.Batch:
			result = "statements"
			same(t, v.Name+": count", m.Statements.Len(), cmp.Or(v.Zeros, len(v.Hashes)))
			for i, hash := range v.Hashes {
				same(t, v.Name+": hash", hashOf(m.Statements.At(i)), hash)
			}
		case *wire.Affinity:
			result = "affinity"
			same(t, v.Name+": seed", m.Filter.Seed(), affinity.Seed(v.Seed))
			same(t, v.Name+": shape", []int{len(m.Filter.Words()), m.Filter.Hashes()}, []int{v.Words, v.NumHashes})
		}
		same(t, v.Name+": result", result, v.Result)
	}
}

type filterVector struct {
	Name      string
	Seed      blob `json:"seed_le"`
	Words     int
	NumHashes int     `json:"num_hashes"`
	Expected  int     `json:"expected_items"`
	Rate      float64 `json:"false_positive_rate"`
	Size      int     `json:"encoded_len"`
	Digest    blob    `json:"encoded_blake2b_256"`
	Absent    blob    `json:"absent_topic"`
	Encoded   blob
	Probes    []struct {
		Topic              blob
		Siphash            string
		Positions          []uint64
		Inserted, Contains bool
	}
	Matches []struct {
		Topics  []blob `json:"statement_topics"`
		Matches bool
	}
}

func TestG45_G46_G47_FilterVectors(t *testing.T) {
	for _, v := range vectors[filterVector](t, "affinity_filters") {
		f := affinity.Read(scale.NewReader(v.Encoded))
		var inserted []record.Topic
		for _, p := range v.Probes {
			topic := record.Topic(p.Topic)
			same(t, v.Name+": siphash", fmt.Sprintf("%016x", f.Hash(&topic)), p.Siphash)
			same(t, v.Name+": positions", f.Positions(&topic), p.Positions)
			same(t, v.Name+": contains", f.Contains(&topic), p.Contains)
			if p.Inserted {
				inserted = append(inserted, topic)
			}
		}
		for _, m := range v.Matches {
			same(t, v.Name+": matches", f.Matches(topicsOf(m.Topics)), m.Matches)
		}
		if v.Name == "match all" {
			same(t, v.Name, affinity.MatchAll().Words(), f.Words())
		} else {
			same(t, v.Name+": encoding", affinity.New(affinity.Seed(v.Seed), v.Words, v.NumHashes, inserted).Append(nil), v.Encoded)
		}
	}
}

func TestG50_SizingVectors(t *testing.T) {
	for _, v := range vectors[filterVector](t, "affinity_sizing") {
		words, hashes := affinity.Shape(v.Expected, v.Rate)
		same(t, fmt.Sprint(v.Expected, " at ", v.Rate), []int{words, hashes}, []int{v.Words, v.NumHashes})
	}
}

func TestG44_G50_UpstreamsSnapshot(t *testing.T) {
	v := vectors[filterVector](t, "affinity_snapshot")[0]
	topics := make([]record.Topic, v.Expected)
	for i := range topics {
		binary.LittleEndian.PutUint64(topics[i][:], uint64(i))
	}
	f := affinity.Of(affinity.Seed(v.Seed), topics, v.Rate)
	same(t, "size", f.Size(), v.Size)
	same(t, "digest", blake2b.Sum256(f.Append(nil)), [32]byte(v.Digest))
	same(t, "the absent topic", f.Contains((*record.Topic)(v.Absent)), false)
}

func TestG30_G31_PackingVectors(t *testing.T) {
	for _, v := range vectors[struct {
		Name           string
		Version        wire.Version
		Sizes, Skipped []int
		Chunks         [][]int
		PayloadLens    []int `json:"payload_lens"`
	}](t, "packing") {
		s := newStage(t)
		s.openAs(ann, wire.Full, v.Version)
		var all statements
		for i, size := range v.Sizes {
			st := s.draft(sized(size))
			if size == record.MinSize { // which has no data field
				f := record.Fields{Expiry: math.MaxUint64 - uint64(i)}
				f.Proof = author.Sign(&f)
				st = record.New(f)
			}
			all = append(all, s.submit(st)...)
		}
		s.tick()
		var chunks [][]int
		var lengths []int
		for _, m := range s.sent[ann] {
			var chunk []int
			for st := range m.(*wire.Batch).Statements.All() {
				chunk = append(chunk, slices.Index(all, st))
			}
			chunks, lengths = append(chunks, chunk), append(lengths, len(m.(*wire.Batch).AppendPayload(nil)))
		}
		same(t, v.Name+": chunks", chunks, v.Chunks)
		same(t, v.Name+": lengths", lengths, v.PayloadLens)
		s.expect("skipped_oversized_statements", int64(len(v.Skipped)))
	}
}

func TestG23_LimiterVectors(t *testing.T) {
	for _, v := range vectors[struct {
		Name  string
		Rate  int
		Steps []struct {
			At      time.Duration `json:"at_ns"`
			Count   int
			Allowed bool
		}
	}](t, "rate_limiter") {
		var limiter peerstore.Limiter
		quota := peerstore.PerSecond(v.Rate, 5*v.Rate)
		for i, step := range v.Steps {
			same(t, fmt.Sprint(v.Name, ": available at step ", i), step.Count <= limiter.Available(quota, step.At), step.Allowed)
			same(t, fmt.Sprint(v.Name, ": step ", i), limiter.Allow(step.Count, quota, step.At), step.Allowed)
		}
	}
}

func TestG63_G64_DecayVectors(t *testing.T) {
	for _, v := range vectors[struct {
		Name                string
		Start, Seconds, End int64
		Banned              bool
	}](t, "reputation_decay") {
		var r peerstore.Reputation
		clock := peerstore.Clock{Phase: 300 * ms, Divisor: 200}
		r.Add(v.Start, clock, 0)
		end := r.Add(0, clock, time.Duration(v.Seconds)*sec)
		same(t, v.Name, end, v.End)
		same(t, v.Name+": banned", end < -configOf(t).BanThreshold, v.Banned)
	}
}
