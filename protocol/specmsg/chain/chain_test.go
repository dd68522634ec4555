package chain_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/chain"
)

// side is a chain with a server of all its blocks.
type side struct {
	*chain.Chain
	server specmsg.Server
	last   *chain.Block
}

func (s *side) seal(at time.Duration) *chain.Block {
	b := s.Seal(at)
	if b != nil && b.Streams != nil {
		s.last = b
		s.server.Retain(b.Streams)
		for _, root := range b.Expired {
			s.server.Forget(root)
		}
	}
	return b
}

func (s *side) page(stream specmsg.StreamID, start uint64) (*specmsg.MessagesResponse, error) {
	response, err := s.server.Serve(&specmsg.MessagesRequest{Stream: stream, Start: start, Under: s.last.Streams.Root(), MaxBytes: math.MaxUint32})
	page, _ := response.(*specmsg.MessagesResponse)
	return page, err
}

// run is all of a stream of the other side, from a position on.
func (s *side) run(cursor int, other *side, start uint64) chain.Run {
	page, _ := other.page(s.Cursor(cursor).Stream, start)
	return chain.Run{Cursor: cursor, Start: specmsg.Frontier{Count: start, Peaks: page.StartPeaks}, Payloads: page.Payloads, Lift: page.Lift}
}

// channel runs from a to b. It is each side's cursor 0.
type channel struct {
	*testing.T
	a, b *side
	out  *chain.Sender
	in   *chain.Receiver
}

var stream = specmsg.ChannelID(2, 0, 0)

func configured(change func(*chain.Config)) chain.Config {
	config := param.Defaults[chain.Config]()
	if change != nil {
		change(&config)
	}
	return config
}

func opening(t *testing.T, change func(*chain.Config)) *channel {
	c := &channel{T: t, a: &side{Chain: chain.New(1, configured(change))}, b: &side{Chain: chain.New(2, configured(change))}}
	c.out, _ = c.a.Open(stream, 3)
	c.in, _ = c.b.Accept(1, stream, 2)
	return c
}

func open(t *testing.T, change func(*chain.Config)) *channel {
	c := opening(t, change)
	c.roundTrip()
	return c
}

// deliver has a seal a block and b consume it.
func (c *channel) deliver(at time.Duration) *chain.Block {
	c.a.seal(at)
	c.b.Consume(c.b.run(0, c.a, c.b.Cursor(0).Next))
	return c.b.seal(at)
}

func (c *channel) roundTrip() {
	c.deliver(0)
	c.a.Consume(c.a.run(0, c.b, c.a.Cursor(0).Next))
	c.a.seal(0)
}

func (c *channel) send(size int, want error) {
	c.Helper()
	if _, err := c.out.Send(make([]byte, size)); !errors.Is(err, want) {
		c.Fatalf("sending %d bytes: got %v, want %v", size, err, want)
	}
}

func TestPayloadAndRegisterVectors(t *testing.T) { // M34, M35
	type vector struct {
		Kind, Data, Encoded string
		Version             uint8
		Closed              bool
		UpTo                uint64 `json:"up_to"`
		Messages            uint32 `json:"max_messages"`
		Bytes               uint64 `json:"max_bytes"`
		Size                uint32 `json:"max_message_size"`
		Length              int    `json:"data_length"`
		EncodedLength       int    `json:"encoded_length"`
	}
	var file struct {
		Signal, Register []vector
		Payload          []vector `json:"channel_payload"`
		Length           []vector `json:"data_length"`
	}
	text, err := os.ReadFile("../testdata/specmsg.json")
	if err = errors.Join(err, json.Unmarshal(text, &file)); err != nil || len(file.Signal)*len(file.Register)*len(file.Payload)*len(file.Length) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for _, v := range file.Signal {
		v.Encoded = "00" + v.Encoded
		file.Payload = append(file.Payload, v)
	}
	kinds := map[string]chain.PayloadKind{"OpenChannel": chain.OpenChannel, "CloseChannel": chain.CloseChannel, "Upgrade": chain.Upgrade, "Data": chain.Data}
	for _, v := range file.Payload {
		data, _ := hex.DecodeString(v.Data)
		encoded := chain.Payload{Kind: kinds[v.Kind], Version: v.Version, Data: data}.Encode()
		if p, err := chain.DecodePayload(encoded); hex.EncodeToString(encoded) != v.Encoded || err != nil || p.Kind != kinds[v.Kind] {
			t.Errorf("%s encodes to %x, which decodes to %+v: %v", v.Kind, encoded, p, err)
		}
	}
	for _, v := range file.Length {
		got := len(chain.Payload{Kind: chain.Data, Data: make([]byte, v.Length)}.Encode())
		if got != v.EncodedLength || (got <= specmsg.MaxPayloadLen) != (v.Length <= chain.MaxDataLen) {
			t.Errorf("%d bytes of data encode to %d", v.Length, got)
		}
	}
	for _, v := range file.Register {
		r := chain.Register{Version: v.Version, UpTo: v.UpTo, MaxMessages: v.Messages, MaxBytes: v.Bytes, MaxMessageSize: v.Size, Closed: v.Closed}
		if back, err := chain.DecodeRegister(r.Encode()); hex.EncodeToString(r.Encode()) != v.Encoded || back != r || err != nil {
			t.Errorf("the register encodes to %x, which decodes to %+v: %v", r.Encode(), back, err)
		}
	}
}

func FuzzLeavesHaveOneEncoding(f *testing.F) {
	f.Add([]byte{1, 4, 0xaa})
	f.Add([]byte{0, 3})
	f.Add(make([]byte, 26))
	f.Fuzz(func(t *testing.T, b []byte) {
		if p, err := chain.DecodePayload(b); err == nil && !bytes.Equal(p.Encode(), b) {
			t.Errorf("%x decodes to %+v", b, p)
		}
		if r, err := chain.DecodeRegister(b); err == nil && !bytes.Equal(r.Encode(), b) {
			t.Errorf("%x decodes to %+v", b, r)
		}
	})
}

func TestOnlyABlockThatAppendsProvidesARoot(t *testing.T) { // M27
	c := open(t, nil)
	if c.a.last.Provides() || c.a.seal(0) != nil {
		t.Error("a block that read a register, or did nothing, provided a root")
	}
	if c.send(1, nil); !c.a.seal(0).Provides() {
		t.Error("a block that sent provided no root")
	}
}

func TestLiftsLeadToOneRootForEachSource(t *testing.T) { // M29
	c := open(t, nil)
	news := specmsg.BroadcastID(0, 0, 0)
	_ = c.b.Subscribe(1, news)
	for range 3 {
		c.send(1, nil)
		_, _ = c.a.Emit(news, nil)
	}
	first := c.a.seal(0).Streams.Root()
	c.b.Consume(c.b.run(0, c.a, 1))
	c.b.Consume(c.b.run(1, c.a, 0))
	b := c.b.seal(0)
	c.send(1, nil)
	second := c.a.seal(0).Streams.Root()
	var fresh []specmsg.Lift
	for _, consumed := range b.Consumed {
		page, _ := c.a.server.Serve(&specmsg.MessagesRequest{Stream: consumed.Stream, Start: consumed.End.Count, Under: second})
		fresh = append(fresh, page.(*specmsg.MessagesResponse).Lift)
	}
	for root, lifts := range map[specmsg.Hash][]specmsg.Lift{first: b.Lifts, second: fresh} {
		if got, err := b.Requires(lifts); err != nil || !slices.Equal(got, []chain.Requirement{{Source: 1, Root: root}}) {
			t.Errorf("got %x and %v, want %x", got, err, root)
		}
	}
	if _, err := b.Requires([]specmsg.Lift{b.Lifts[0], fresh[1]}); !errors.Is(err, chain.ErrLiftsDisagree) {
		t.Errorf("mixed lifts: got %v", err)
	}
}

func TestACandidateNamesAtMost256Sources(t *testing.T) { // M29
	var b chain.Block
	for source := range specmsg.ParaID(chain.MaxSources + 1) {
		b.Consumed, b.Lifts = append(b.Consumed, chain.Consumption{Source: source}), append(b.Lifts, specmsg.Lift{})
		if _, err := b.Requires(b.Lifts); (err != nil) != (source == chain.MaxSources) {
			t.Fatalf("%d sources: got %v", source+1, err)
		}
	}
}

func TestAChannelTakesNoGapAndNothingTwice(t *testing.T) { // M34
	c := open(t, nil)
	c.send(1, nil)
	c.send(1, nil)
	c.a.seal(0)
	if c.b.Consume(c.b.run(0, c.a, 2)); c.b.seal(0) != nil {
		t.Error("a run past a gap was consumed")
	}
	c.b.Consume(c.b.run(0, c.a, 0))
	b := c.b.seal(0)
	if required, _ := b.Requires(b.Lifts); b.Consumed[0].From != 1 || required[0].Root != c.a.last.Streams.Root() {
		t.Errorf("an overlapping run was consumed as %+v", b.Consumed[0])
	}
}

func TestNothingIsSentBeforeTheFirstRegister(t *testing.T) { // M36
	c := opening(t, nil)
	c.send(1, chain.ErrNotAccepted)
	c.roundTrip()
	c.send(1, nil)
	if !c.in.IsOpen() || c.in.Version() != 2 || c.out.Version() != 2 {
		t.Errorf("open is %v, at versions %d and %d", c.in.IsOpen(), c.out.Version(), c.in.Version())
	}
	_, _ = c.b.Accept(1, stream, 9)
	_ = c.out.Upgrade(5)
	if c.roundTrip(); c.in.Version() != 5 || c.out.Version() != 5 {
		t.Errorf("upgraded to versions %d and %d", c.out.Version(), c.in.Version())
	}
}

func TestEitherSideClosesAndReopeningContinuesThePositions(t *testing.T) { // M36
	c := open(t, nil)
	c.in.SetClosed(true)
	c.roundTrip()
	c.send(1, chain.ErrClosed)
	c.in.SetClosed(false)
	c.roundTrip()
	_ = c.out.Close()
	c.send(1, chain.ErrClosed)
	if c.roundTrip(); c.in.IsOpen() {
		t.Error("the receiver missed CloseChannel")
	}
	_, _ = c.a.Open(stream, 3)
	if position, err := c.out.Send(nil); position != 3 || err != nil {
		t.Errorf("after open, close and open, data went at %d: %v", position, err)
	}
}

func TestSuspendingStopsConsumptionAndGrantsNothing(t *testing.T) { // M36
	c := open(t, nil)
	c.send(1, nil)
	c.in.SetSuspended(true)
	c.roundTrip()
	if c.send(1, chain.ErrNoCredit); c.b.Cursor(0).Next != 1 {
		t.Error("a suspended channel was consumed")
	}
	c.in.SetSuspended(false)
	c.roundTrip()
	c.send(1, nil)
}

func TestCreditIsMeasuredBeforeTheSend(t *testing.T) { // M37
	c := open(t, func(c *chain.Config) { c.GrantMessages, c.GrantBytes, c.GrantMessageSize = 3, 50, 40 })
	c.send(39, chain.ErrTooLarge) // 41 once encoded
	c.send(38, nil)
	c.send(38, nil) // overshoots
	c.send(0, chain.ErrNoCredit)
	if got := c.out.Credit(); got != (chain.Credit{Messages: 2, MaxMessages: 3, Bytes: 80, MaxBytes: 50}) {
		t.Errorf("credit is %+v", got)
	}
	c.roundTrip()
	_ = c.out.Upgrade(3) // a signal counts too
	c.send(0, nil)
	c.send(0, nil)
	c.send(0, chain.ErrNoCredit)
}

func TestAShrunkGrantAndALocalCapBindLaterSends(t *testing.T) { // M37
	c := open(t, func(c *chain.Config) { c.MaxInFlightMessages = 2 })
	c.send(0, nil)
	c.send(0, nil)
	c.send(0, chain.ErrNoCredit)
	c.b.Reconfigure(configured(func(c *chain.Config) { c.GrantMessages = 1 }))
	c.roundTrip()
	c.send(0, nil)
	c.send(0, chain.ErrNoCredit)
}

func TestARegisterWaitsForItsShareOrItsAge(t *testing.T) { // M38
	c := open(t, func(c *chain.Config) { c.GrantMessages, c.RegisterShare, c.RegisterAge = 8, param.Whole/4, time.Minute })
	if c.send(0, nil); c.deliver(time.Second).Provides() || c.b.Due() != 61*time.Second {
		t.Errorf("an eighth of the grant was reported, or is due at %v", c.b.Due())
	}
	if c.send(0, nil); !c.deliver(2*time.Second).Provides() || c.b.Due() != protocol.Never {
		t.Error("a quarter of the grant was not reported")
	}
	c.send(0, nil)
	if c.deliver(3 * time.Second); c.b.seal(62*time.Second) != nil || !c.b.seal(63*time.Second).Provides() {
		t.Error("the register did not go out at its age")
	}
}

func TestARegisterThatGoesBackIsIgnored(t *testing.T) { // M38
	c := open(t, nil)
	read := func(position uint64, r chain.Register) {
		var before specmsg.Frontier
		for range position {
			before = before.Append(specmsg.Hash{})
		}
		c.a.Consume(chain.Run{Start: before, Payloads: [][]byte{r.Encode()}})
		c.a.seal(0)
	}
	read(5, chain.Register{Version: 2, UpTo: 0, Closed: true})
	read(6, chain.Register{Version: 1, UpTo: 1, Closed: true})
	read(4, chain.Register{Version: 2, UpTo: 1, Closed: true})
	c.send(0, nil)
	read(7, chain.Register{Version: 2, UpTo: 1, Closed: true})
	c.send(0, chain.ErrClosed)
}

func TestChannelDataAreDroppedOnlyOnceTheirWatermarkIsFinal(t *testing.T) { // M26
	c := open(t, nil)
	c.send(0, nil)
	c.roundTrip()
	reading := c.a.last.Number
	for final, want := range []error{nil, specmsg.ErrPruned} {
		c.a.Finalise(reading - 1 + uint64(final))
		c.send(0, nil)
		c.a.seal(0)
		if _, err := c.a.page(stream, 1); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if c.deliver(0); c.b.Cursor(0).Next != 4 {
		t.Error("what follows the cut was not served")
	}
}

func TestALossyStreamIsKeptWhileItsRootIsYoungOrInTheWindow(t *testing.T) { // M26, M39
	s := &side{Chain: chain.New(1, configured(func(c *chain.Config) { c.RelayWindow = 2 }))}
	news := specmsg.PrivateID(1)
	emit := func(at time.Duration) (expired int) {
		_, _ = s.Emit(news, nil)
		s.Finalise(s.seal(at).Number)
		return len(s.last.Expired)
	}
	if got := []int{emit(0), emit(0), emit(0), emit(0), emit(25 * time.Hour), emit(26 * time.Hour)}; !slices.Equal(got, []int{0, 0, 0, 0, 0, 3}) {
		t.Errorf("roots expired so: %v", got)
	}
	_, gone := s.page(news, 1)
	if _, kept := s.page(news, 2); !errors.Is(gone, specmsg.ErrPruned) || kept != nil {
		t.Errorf("before the cut: %v; after it: %v", gone, kept)
	}
	if _, err := s.Emit(stream, nil); !errors.Is(err, chain.ErrWrongKind) {
		t.Errorf("emitting on a channel: got %v", err)
	}
}
