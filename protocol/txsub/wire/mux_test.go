package wire_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
)

func TestOnlyALargeMessageInTinySegmentsIsRefused(t *testing.T) { // T10
	for _, c := range []struct {
		body, segment int
		want          error
	}{{16_384, 1, nil}, {2_400_000, 12_288, nil}, {100_000, 1, wire.ErrFragmented}} {
		reply := &wire.ReplyTxs{Txs: []*wire.Tx{wire.NewTx(6, make([]byte, c.body))}}
		var stream []byte
		for part := range slices.Chunk(reply.AppendCBOR(nil), c.segment) {
			stream = wire.Segment{Protocol: wire.Number, Payload: part}.Append(stream)
		}
		if _, err := (wire.Codec{}).NewDecoder(bytes.NewReader(stream), protocol.Conn{}).Decode(); !errors.Is(err, c.want) {
			t.Errorf("%d bytes in segments of %d: got %v, want %v", c.body, c.segment, err, c.want)
		}
	}
}
