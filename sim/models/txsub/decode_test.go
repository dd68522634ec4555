package txsub

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestDecodePrintsMessagesAsJSON(t *testing.T) {
	hash := strings.Repeat("ab", 32)
	const request = `{"type":"RequestTxIds","blocking":true,"ack":0,"req":6}`
	for input, want := range map[string]string{
		"8400f50006":                       request,
		"0x84 00 F5 00 06\r\n":             request,
		"03938700800400058400f50006":       request,
		"82019fff":                         `{"type":"ReplyTxIds","ids":[]}`,
		"82019f8282065820" + hash + "00ff": `{"type":"ReplyTxIds","ids":[{"era":6,"hash":"` + hash + `","size":0}]}`,
		"82029f82055820" + hash + "ff":     `{"type":"RequestTxs","ids":[{"era":5,"hash":"` + hash + `"}]}`,
		"82039f8206d8184584a0a0f5f6ff": `{"type":"ReplyTxs","txs":[{"era":6,` +
			`"hash":"d36a2619a672494604e11bb447cbcf5231e9f2ba25c2169177edc941bd50ad6c","size":10,"body":"84a0a0f5f6"}]}`,
	} {
		var out, compact bytes.Buffer
		if err := decode(t.Context(), input, nil, &out); err != nil || json.Compact(&compact, out.Bytes()) != nil || compact.String() != want {
			t.Errorf("%s: got %s, %v", input, &out, err)
		}
	}
}

func TestDecodeNamesWhatIsWrongAndPrintsNothing(t *testing.T) {
	for input, want := range map[string]string{
		"":         "unexpected EOF",
		"81zz":     "hex digits",
		"820180":   "indefinite array",
		"81068105": "no message has tag 5",
	} {
		var out bytes.Buffer
		if err := decode(t.Context(), input, nil, &out); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%q: got %q, %v", input, &out, err)
		}
	}
}
