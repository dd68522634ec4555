package txsub

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/txsub/wire"
	"github.com/hearsay-sim/hearsay/sim"
)

// Tools implements [sim.Toolbox].
func (Model) Tools() []sim.Tool {
	return []sim.Tool{{
		Path: []string{"decode", "txsub"}, Argument: "HEX", Run: decode,
		Summary: "Print tx-submission messages as JSON, from bare CBOR or multiplexer segments",
	}}
}

func decode(_ context.Context, argument string, in io.Reader, out io.Writer) error {
	data, err := sim.HexArgument(argument, in)
	if err != nil {
		return err
	}
	messages, errBare := bareMessages(data)
	if errBare != nil {
		var errFramed error
		if messages, errFramed = framedMessages(data); len(messages) == 0 {
			return fmt.Errorf("this is neither a tx-submission message (%w) nor multiplexer segments (%w)", errBare, errFramed)
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	for _, m := range messages {
		if err := encoder.Encode(view(m)); err != nil {
			return err
		}
	}
	return nil
}

func bareMessages(data []byte) (messages []wire.Message, err error) {
	for len(data) > 0 || len(messages) == 0 {
		var m wire.Message
		if m, data, err = wire.Parse(data); err != nil {
			return nil, err
		}
		messages = append(messages, m)
	}
	return messages, nil
}

func framedMessages(data []byte) (messages []wire.Message, err error) {
	for decoder := (wire.Codec{}).NewDecoder(bytes.NewReader(data), protocol.Conn{}); ; {
		m, err := decoder.Decode()
		switch {
		case errors.Is(err, io.EOF) && len(messages) > 0:
			return messages, nil
		case err != nil:
			return nil, err
		}
		messages = append(messages, m.(wire.Message))
	}
}

// messageView is a message in JSON, with only the fields of its type.
type messageView struct {
	Type     string   `json:"type"`
	Blocking *bool    `json:"blocking,omitzero"`
	Ack      *uint16  `json:"ack,omitzero"`
	Req      *uint16  `json:"req,omitzero"`
	IDs      []txView `json:"ids,omitzero"`
	Txs      []txView `json:"txs,omitzero"`
}

type txView struct {
	Era  uint16  `json:"era"`
	Hash string  `json:"hash"`
	Size *uint32 `json:"size,omitzero"`
	Body *string `json:"body,omitzero"`
}

func view(m wire.Message) messageView {
	v := messageView{Type: m.Name()}
	switch m := m.(type) {
	case *wire.RequestTxIDs:
		v.Blocking, v.Ack, v.Req = &m.Blocking, &m.Ack, &m.Req
	case *wire.ReplyTxIDs:
		v.IDs = viewAll(m.Offers, viewOffer)
	case *wire.RequestTxs:
		v.IDs = viewAll(m.IDs, viewID)
	case *wire.ReplyTxs:
		v.Txs = viewAll(m.Txs, viewTx)
	}
	return v
}

func viewAll[T any](list []T, viewOne func(T) txView) []txView {
	views := make([]txView, len(list))
	for i, x := range list {
		views[i] = viewOne(x)
	}
	return views
}

func viewID(id wire.ID) txView { return txView{Era: id.Era, Hash: fmt.Sprintf("%x", id.Hash())} }

func viewOffer(o wire.Offer) txView {
	v := viewID(o.ID)
	v.Size = &o.Size
	return v
}

func viewTx(tx *wire.Tx) txView {
	v := viewOffer(tx.Offer())
	v.Body = new(hex.EncodeToString(tx.AppendBody(nil)))
	return v
}
