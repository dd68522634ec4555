package statement

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"

	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
	"github.com/hearsay-sim/hearsay/sim"
)

// Tools implements [sim.Toolbox].
func (Model) Tools() []sim.Tool {
	return []sim.Tool{
		decoder("statement", "Print a statement as JSON, with its hash and whether its signature holds", decodeStatement),
		decoder("notification", "Print a statement gossip payload of either version, without its length prefix, as JSON", decodeNotification),
	}
}

func decoder[View any](name, summary string, decode func([]byte) (View, error)) sim.Tool {
	run := func(_ context.Context, argument string, in io.Reader, out io.Writer) error {
		input, err := sim.HexArgument(argument, in)
		if err != nil {
			return err
		}
		view, err := decode(input)
		if err != nil {
			return fmt.Errorf("not a %s: %w", name, err)
		}
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(view)
	}
	return sim.Tool{Path: []string{"decode", name}, Argument: "HEX", Summary: summary, Run: run}
}

// hexBytes is null in JSON if it is nil.
type hexBytes []byte

func (h hexBytes) MarshalJSON() ([]byte, error) {
	if h == nil {
		return []byte("null"), nil
	}
	return json.Marshal(hex.EncodeToString(h))
}

func optional[T ~[32]byte](value *T) hexBytes {
	if value == nil {
		return nil
	}
	return (*value)[:]
}

type statementView struct {
	Hash           hexBytes   `json:"hash"`
	SignatureValid bool       `json:"signature_valid"`
	Account        hexBytes   `json:"account"`
	Proof          *proofView `json:"proof"`
	DecryptionKey  hexBytes   `json:"decryption_key"`
	Expiry         uint64     `json:"expiry,string"` // too wide for a JSON number
	ExpiresAt      int64      `json:"expires_at"`
	Channel        hexBytes   `json:"channel"`
	Topics         []hexBytes `json:"topics"`
	Data           hexBytes   `json:"data"`
	EncodedLen     int        `json:"encoded_len"`
}

type proofView struct {
	Kind      record.Scheme `json:"kind"`
	Scheme    string        `json:"scheme"`
	Signature hexBytes      `json:"signature"`
	Signer    hexBytes      `json:"signer"`
}

func decodeStatement(input []byte) (statementView, error) {
	r := scale.NewReader(input)
	s := record.Read(r)
	if err := r.Finish(); err != nil {
		return statementView{}, err
	}
	return viewOf(s), nil
}

func viewOf(s *record.Statement) statementView {
	f, hash := s.Fields(), s.ID().Hash()
	view := statementView{
		Hash: hash[:], SignatureValid: s.Verify(), DecryptionKey: optional(f.DecryptionKey), Expiry: f.Expiry,
		ExpiresAt: s.ExpiresAt(), Channel: optional(f.Channel), Topics: []hexBytes{}, Data: f.Data, EncodedLen: s.Size(),
	}
	if p := f.Proof; p != nil {
		account := p.Account()
		view.Account, view.Proof = account[:], &proofView{p.Scheme, p.Scheme.String(), p.Signature, p.Signer}
	}
	for _, topic := range f.Topics {
		view.Topics = append(view.Topics, topic[:])
	}
	return view
}

type notificationView struct {
	Version    wire.Version    `json:"version"`
	Kind       string          `json:"kind"`
	Statements []statementView `json:"statements,omitzero"`
	Filter     *filterView     `json:"filter,omitempty"`
}

type filterView struct {
	Seed    hexBytes `json:"seed"`
	Hashes  int      `json:"num_hashes"`
	Words   int      `json:"words"`
	Encoded hexBytes `json:"encoded"`
}

// decodeNotification tries version 2 and then 1, as the handshake does. It does not
// let version 1 pass off a broken batch of version 2 as an empty one.
func decodeNotification(payload []byte) (notificationView, error) {
	parser := wire.Parser{Version: wire.V2, MaxBatch: wire.MaxBatch(wire.DefaultLimit)}
	n := parser.Parse(payload)
	asV2, failed := n.(*wire.Malformed)
	if failed && (len(payload) <= 1 || payload[0] != 0) {
		parser.Version = wire.V1
		n = parser.Parse(payload)
	}
	switch n := n.(type) {
	case *wire.Batch:
		view := notificationView{Version: parser.Version, Kind: "statements", Statements: []statementView{}}
		for s := range n.Statements.All() {
			view.Statements = append(view.Statements, viewOf(s))
		}
		return view, nil
	case *wire.Affinity:
		f, seed := n.Filter, n.Filter.Seed()
		return notificationView{Version: parser.Version, Kind: "affinity", Filter: &filterView{seed[:], f.Hashes(), len(f.Words()), f.Append(nil)}}, nil
	}
	if parser.Version == wire.V2 {
		return notificationView{}, asV2.Err
	}
	return notificationView{}, fmt.Errorf("in version 2, %w; in version 1, %w", asV2.Err, n.(*wire.Malformed).Err)
}
