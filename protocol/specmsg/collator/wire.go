package collator

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// The name and limits of the transport (M24).
const (
	ProtocolName   = "/spec-msg/exchange/1"
	MaxRequestLen  = 1024
	MaxResponseLen = 5 << 20
)

// The exchange leaves pairing and refusal to its transport (M18). Upstream opens
// a substream for each request. Here all share one stream, as frames that hold a
// kind byte, an id of eight bytes, and a body.
const (
	kindAsk = iota
	kindAnswer
	kindRefusal
	kindPush

	headerLen = 1 + 8
)

// engineID opens the header digest that holds a StreamsRoot (M27).
const engineID = "SPMS"

var (
	errBadFrame     = errors.New("not a frame of " + ProtocolName)
	errBadHandshake = errors.New("the peer does not speak " + ProtocolName)
)

// CallID pairs an answer or a refusal with its request. The asker chooses it.
type CallID uint64

// Ask carries a request.
type Ask struct {
	ID      CallID
	Request specmsg.Request
}

// Answer carries the response to an [Ask].
type Answer struct {
	ID       CallID
	Response specmsg.Response
}

// Refusal declines an [Ask], without a reason (M24).
type Refusal struct{ ID CallID }

// Push carries a block's payloads for one channel, unasked (M33). The header's
// digest stands for the header, and the stream takes the place of the id.
type Push struct {
	Stream specmsg.StreamID
	Root   specmsg.Hash
	Page   *specmsg.MessagesResponse
}

// Garbled is an [Ask] or an [Answer] whose body fails to decode (M19). It fails
// its exchange and leaves the stream open.
type Garbled struct {
	ID       CallID
	IsAnswer bool
	Body     []byte
}

// Size implements [protocol.Message].
func (m *Ask) Size() int { return frameLen(m.Request.Size()) }

// Size implements [protocol.Message].
func (m *Answer) Size() int { return frameLen(m.Response.Size()) }

// Size implements [protocol.Message].
func (*Refusal) Size() int { return frameLen(0) }

// Size implements [protocol.Message].
func (m *Push) Size() int { return frameLen(m.bodyLen()) }

// Size implements [protocol.Message].
func (m *Garbled) Size() int { return frameLen(len(m.Body)) }

func (m *Push) bodyLen() int { return len(engineID) + len(m.Root) + m.Page.Size() }

func frameLen(body int) int { return scale.FrameLen(headerLen + body) }

// Codec is the [protocol.Codec] of the exchange.
type Codec struct{}

// Handshake has each end name the protocol, the dialler first. There are no
// versions or roles to exchange.
func (Codec) Handshake(rw io.ReadWriter, local protocol.Hello, dialler bool) (protocol.Hello, error) {
	greeting := scale.AppendFrame(nil, []byte(ProtocolName))
	if dialler {
		if _, err := rw.Write(greeting); err != nil {
			return local, err
		}
	}
	name, err := scale.ReadFrame(rw, MaxRequestLen)
	switch {
	case err != nil:
	case string(name) != ProtocolName:
		err = errBadHandshake
	case !dialler:
		_, err = rw.Write(greeting)
	}
	return local, err
}

// HandshakeRoundTrips implements [protocol.Codec].
func (Codec) HandshakeRoundTrips() int { return 1 }

// Append implements [protocol.Codec].
func (Codec) Append(dst []byte, m protocol.Message, _ protocol.Conn, _ protocol.Time) []byte {
	switch m := m.(type) {
	case *Ask:
		return m.Request.Append(appendHeader(dst, kindAsk, m.ID, m.Request.Size()))
	case *Answer:
		return m.Response.Append(appendHeader(dst, kindAnswer, m.ID, m.Response.Size()))
	case *Refusal:
		return appendHeader(dst, kindRefusal, m.ID, 0)
	case *Push:
		dst = append(appendHeader(dst, kindPush, CallID(m.Stream), m.bodyLen()), engineID...)
		return m.Page.Append(append(dst, m.Root[:]...))
	case *Garbled:
		kind := byte(kindAsk)
		if m.IsAnswer {
			kind = kindAnswer
		}
		return append(appendHeader(dst, kind, m.ID, len(m.Body)), m.Body...)
	}
	return append(dst, m.(protocol.Raw)...)
}

func appendHeader(dst []byte, kind byte, id CallID, bodyLen int) []byte {
	return binary.LittleEndian.AppendUint64(append(scale.AppendFrameHeader(dst, headerLen+bodyLen), kind), uint64(id))
}

// NewDecoder implements [protocol.Codec].
func (Codec) NewDecoder(r io.Reader, _ protocol.Conn) protocol.Decoder {
	// Enough for a request or a bare proof in one read, and cheap for a collator
	// with a thousand peers.
	return decoder{bufio.NewReaderSize(r, 512)}
}

type decoder struct{ r io.Reader }

func (d decoder) Decode() (protocol.Message, error) {
	frame, err := scale.ReadFrame(d.r, headerLen+MaxResponseLen)
	if err != nil {
		return nil, err
	}
	if len(frame) < headerLen {
		return nil, errBadFrame
	}
	id, body := CallID(binary.LittleEndian.Uint64(frame[1:])), frame[headerLen:]
	switch kind := frame[0]; {
	case kind == kindAsk && len(body) <= MaxRequestLen:
		if request, err := specmsg.DecodeRequest(body); err == nil {
			return &Ask{id, request}, nil
		}
		return &Garbled{id, false, body}, nil
	case kind == kindAnswer:
		if response, err := specmsg.DecodeResponse(body); err == nil {
			return &Answer{id, response}, nil
		}
		return &Garbled{id, true, body}, nil
	case kind == kindRefusal && len(body) == 0:
		return &Refusal{id}, nil
	case kind == kindPush:
		return decodePush(specmsg.StreamID(id), body)
	}
	return nil, errBadFrame
}

func decodePush(stream specmsg.StreamID, body []byte) (protocol.Message, error) {
	push, r := &Push{Stream: stream}, scale.NewReader(body)
	engine := string(r.Take(len(engineID)))
	r.Fill(push.Root[:])
	response, err := specmsg.DecodeResponse(r.Take(r.Len()))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadFrame, err)
	}
	if push.Page, _ = response.(*specmsg.MessagesResponse); push.Page == nil || engine != engineID {
		return nil, errBadFrame
	}
	return push, nil
}
