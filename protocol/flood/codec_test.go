package flood_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/flood"
)

func decode(frame []byte) (protocol.Message, error) {
	return flood.Codec{}.NewDecoder(bytes.NewReader(frame), protocol.Conn{}).Decode()
}

func TestAMessageIsAFrameOfItsNonceAndData(t *testing.T) {
	sent := flood.NewMessage(258, []byte("hi"))
	frame := flood.Codec{}.Append(nil, sent, protocol.Conn{}, 0)
	if want := []byte("\x0a\x02\x01\x00\x00\x00\x00\x00\x00hi"); !bytes.Equal(frame, want) || sent.Size() != len(want) {
		t.Fatalf("a message of size %d became %x", sent.Size(), frame)
	}
	got, err := decode(frame)
	if m, ok := got.(*flood.Message); !ok || m.Nonce() != 258 || string(m.Data()) != "hi" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := decode([]byte{1, 0}); err == nil {
		t.Error("a frame without a nonce was decoded")
	}
}

func afterLength(frame []byte) []byte {
	_, n := binary.Uvarint(frame)
	return frame[n:]
}

func FuzzFramesReadBack(f *testing.F) {
	f.Add([]byte("\x0a\x02\x01\x00\x00\x00\x00\x00\x00hi"))
	f.Add([]byte{0xff, 0xff, 0xff, 0x1f})
	f.Add([]byte("\x88\x00a nonce."))
	f.Fuzz(func(t *testing.T, input []byte) {
		m, err := decode(input)
		if err != nil {
			return
		}
		// LEB128 allows a padded length, so only the bodies must be the same.
		frame := flood.Codec{}.Append(nil, m, protocol.Conn{}, 0)
		if !bytes.HasPrefix(afterLength(input), afterLength(frame)) || m.Size() != len(frame) {
			t.Errorf("%x was read as a message of size %d, which is written %x", input, m.Size(), frame)
		}
	})
}
