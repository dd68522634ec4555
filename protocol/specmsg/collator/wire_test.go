package collator_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"reflect"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/protocol/specmsg/collator"
)

var (
	codec    collator.Codec
	messages = []protocol.Message{
		&collator.Ask{ID: 1, Request: &specmsg.MessagesRequest{Stream: inbound, MaxBytes: 9}},
		&collator.Answer{ID: 1 << 63, Response: &specmsg.EventResponse{Payload: make([]byte, 200)}},
		&collator.Refusal{ID: 3},
		&collator.Push{Stream: inbound, Root: specmsg.Hash{1}, Page: &specmsg.MessagesResponse{Payloads: [][]byte{{1}}}},
		&collator.Garbled{ID: 4, Body: []byte{2}},
		&collator.Garbled{ID: 5, IsAnswer: true, Body: []byte{0}},
	}
)

func encode(m protocol.Message) []byte { return codec.Append(nil, m, protocol.Conn{}, 0) }

func decode(b []byte) (protocol.Message, error) {
	return codec.NewDecoder(bytes.NewReader(b), protocol.Conn{}).Decode()
}

func TestEveryMessageRoundTripsAtItsSize(t *testing.T) {
	for _, m := range messages {
		back, err := decode(encode(m))
		if err != nil || reflect.TypeOf(back) != reflect.TypeOf(m) || !bytes.Equal(encode(back), encode(m)) || len(encode(m)) != m.Size() {
			t.Errorf("%T of %d bytes came back as %+v: %v", m, m.Size(), back, err)
		}
	}
}

func TestBadFramesEndTheStream(t *testing.T) { // M24
	for name, frame := range map[string][]byte{
		"no header":        scale.AppendFrame(nil, []byte{0}),
		"unknown kind":     scale.AppendFrame(nil, bytes.Repeat([]byte{9}, 9)),
		"half a frame":     encode(messages[0])[:20],
		"long request":     encode(&collator.Garbled{Body: make([]byte, collator.MaxRequestLen+1)}),
		"long response":    encode(&collator.Garbled{IsAnswer: true, Body: make([]byte, collator.MaxResponseLen+1)}),
		"a foreign digest": bytes.Replace(encode(messages[3]), []byte("SPMS"), []byte("aura"), 1),
	} {
		if m, err := decode(frame); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("%s: got %T and %v", name, m, err)
		}
	}
}

func TestTheHandshakeNeedsTheProtocolsName(t *testing.T) {
	a, b := net.Pipe()
	dialled := make(chan error)
	go func() {
		_, err := codec.Handshake(a, protocol.Hello{}, true)
		dialled <- err
	}()
	if _, err := codec.Handshake(b, protocol.Hello{}, false); errors.Join(err, <-dialled) != nil {
		t.Error("the handshake failed")
	}
	if _, err := codec.Handshake(bytes.NewBuffer(scale.AppendFrame(nil, []byte("/spec-msg/fetch/1"))), protocol.Hello{}, false); err == nil {
		t.Error("another protocol was accepted")
	}
}

// FuzzFrames also hands whatever decodes to a node that has a request out.
func FuzzFrames(f *testing.F) {
	for _, m := range messages {
		f.Add(encode(m))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		m, err := decode(b)
		if err != nil {
			return
		}
		if m.Size() != len(encode(m)) {
			t.Errorf("%T has size %d, and encodes to %d", m, m.Size(), len(encode(m)))
		}
		s := newStage(t, nil, inbound)
		s.announce(inbound, 1, 40)
		if answer, ok := m.(*collator.Answer); ok {
			answer.ID = s.asks[0].Message.(*collator.Ask).ID
		}
		s.receive(0, m)
	})
}
