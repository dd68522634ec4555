package statement

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	gossip "github.com/hearsay-sim/hearsay/protocol/statement"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
	"github.com/hearsay-sim/hearsay/sim"
)

// witness is as much of an environment as an audit uses.
type witness struct {
	sim.Env
	keys     *protocol.Interner
	violated []error
}

func (w *witness) Keys() *protocol.Interner             { return w.keys }
func (w *witness) Remote(protocol.Peer) sim.NodeID      { return 0 }
func (w *witness) Accepted(protocol.Key, protocol.Peer) {}
func (w *witness) Violated(err error)                   { w.violated = append(w.violated, err) }

func TestTheAuditCatchesEachBrokenInvariant(t *testing.T) {
	batchOf := func(size int) *wire.Batch {
		return wire.NewBatch(wire.V2, []*record.Statement{record.New(record.Fields{Topics: []record.Topic{{1}}, Data: make([]byte, size)})})
	}
	b := batchOf(1)
	conn := func(role wire.Role) protocol.Conn {
		return protocol.Conn{Local: protocol.Hello{Version: 2}, Remote: protocol.Hello{Version: 2, Role: uint8(role)}}
	}
	for broken, before := range map[string]func(a *audit, h protocol.Host){
		"second chunk": func(a *audit, _ protocol.Host) { a.SendStarted(0, batchOf(2)) },
		"budget spent": func(a *audit, _ protocol.Host) { a.SendStarted(1, batchOf(500)) },
		"no filter":    func(a *audit, _ protocol.Host) { a.Opened(0, conn(wire.Light)) },
		"larger than":  func(a *audit, _ protocol.Host) { a.agent.config.MaxNotificationSize = 10 },
		"its supplier": func(a *audit, h protocol.Host) {
			h.Accepted(h.Keys().Key(b.Statements.At(0).ID()), 1)
			a.Heard(0, b.Statements)
		},
		"past the filter": func(a *audit, _ protocol.Host) { a.FilterActivated(0, affinity.Of(affinity.Seed{}, nil, 0.01)) },
		"twice": func(a *audit, _ protocol.Host) {
			a.SendStarted(0, b)
			a.SendEnded(0, b, true)
		},
	} {
		env, config := &witness{keys: protocol.NewInterner()}, param.Defaults[gossip.Config]()
		config.MaxInFlightBytes = 500
		a := newAudit(&agent{env: env, config: &config})
		host, _ := a.restart(env, gossip.Unobserved{})
		a.Opened(0, conn(wire.Full))
		a.Opened(1, conn(wire.Full))
		before(a, host)
		a.SendStarted(0, b)
		if len(env.violated) != 1 || !strings.Contains(env.violated[0].Error(), broken) {
			t.Errorf("%s: got %v", broken, env.violated)
		}
	}
}

func TestPowerAgreesWithTheLibrary(t *testing.T) {
	for _, exponent := range []float64{0.1, 0.8, 1, 2.5, 4} {
		if got, want := power(1000, exponent), math.Pow(1000, exponent); math.Abs(got/want-1) > 1e-4 {
			t.Errorf("1000 to the %v is %v, not %v", exponent, want, got)
		}
	}
}

// signed is a statement of upstream's format with a good Ed25519 signature.
const (
	signed = "10000135cb69b9107b1695f39568dd92b32f93d7895a930fb4d195c01e7d3e74fceabe320018bc37043bed45156d9a87fa6aa1d2a4dfc0dc83" +
		"ae369d46aeb8316df80803a107bff3ce10be1d70dd18e74bc09967e4d6309ba50d5f1ddc8664125531b802070000000094357704010101010101" +
		"0101010101010101010101010101010101010101010101010101081c68656172736179"
	signedJSON = `{"hash":"e4213680058f432d2bce20e4519a7260175f81d14d1544a6faa6be10f000e1ce","signature_valid":true`
)

func TestDecode(t *testing.T) {
	const statement, notification = 0, 1
	for _, c := range []struct {
		tool                  int
		argument, input, want string
	}{
		{statement, signed, "", signedJSON},
		{statement, "-", "\ufeff0X" + strings.ToUpper(signed) + "\r\n", signedJSON},
		{statement, signed[:len(signed)-1] + "8", "", `"signature_valid":false`},
		{statement, "00", "", `"proof":null`},
		{statement, signed + "00", "", "not a statement: bytes follow"},
		{statement, "0g", "", "hex digits"},
		{notification, "0004" + signed, "", `{"version":2,"kind":"statements","statements":[` + signedJSON},
		{notification, "04" + signed, "", `{"version":1,"kind":"statements","statements":[` + signedJSON},
		{notification, "00", "", `{"version":1,"kind":"statements","statements":[]}`},
		{notification, "01" + strings.Repeat("00", 16) + "0300000004" + strings.Repeat("ff", 8), "", `"num_hashes":3,"words":1`},
		{notification, "0008" + signed, "", "not a notification: input ends early"},
		{notification, "0200", "", "in version 2, first byte is neither"},
	} {
		var printed, got bytes.Buffer
		err := Model{}.Tools()[c.tool].Run(t.Context(), c.argument, strings.NewReader(c.input), &printed)
		if err == nil {
			err = json.Compact(&got, printed.Bytes())
		}
		if err != nil {
			got.WriteString(err.Error())
		}
		if !strings.Contains(got.String(), c.want) {
			t.Errorf("%.40s: got %s, want %s in it", c.argument, &got, c.want)
		}
	}
}
