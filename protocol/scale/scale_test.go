package scale_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"runtime"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol/scale"
)

func reader(t *testing.T, text string) *scale.Reader {
	t.Helper()
	b, err := hex.DecodeString(text)
	if err != nil {
		t.Fatal(err)
	}
	return scale.NewReader(b)
}

func TestCompactFormsAtEachBoundary(t *testing.T) {
	for v, want := range map[uint64]string{
		0: "00", 63: "fc", 64: "0101", 16383: "fdff", 16384: "02000100", 1<<30 - 1: "feffffff",
		1 << 30: "0300000040", 1<<32 - 1: "03ffffffff", 1 << 32: "070000000001", math.MaxUint64: "13ffffffffffffffff",
	} {
		if got := hex.EncodeToString(scale.AppendCompact(nil, v)); got != want || scale.CompactLen(v) != len(want)/2 {
			t.Errorf("%d encodes to %s of length %d, want %s", v, got, scale.CompactLen(v), want)
		}
		if r := reader(t, want); r.Compact() != v || r.Finish() != nil {
			t.Errorf("%s does not decode to %d: %v", want, v, r.Err())
		}
	}
}

func TestBadInputNamesItsFirstFault(t *testing.T) {
	compact := func(r *scale.Reader) { r.Compact() }
	pairs := func(r *scale.Reader) { r.Count(2, 2) }
	for _, c := range []struct {
		input string
		read  func(*scale.Reader)
		want  error
	}{
		{"", compact, scale.ErrTruncated},
		{"01", compact, scale.ErrTruncated},
		{"fd00", compact, scale.ErrNotMinimal},
		{"feff0000", compact, scale.ErrNotMinimal},
		{"03ffffff3f", compact, scale.ErrNotMinimal},
		{"07ffffffff00", compact, scale.ErrNotMinimal},
		{"17000000000000000001", compact, scale.ErrTooLarge},
		{"0000", compact, scale.ErrTrailing},
		{"070000000001", func(r *scale.Reader) { r.Compact32() }, scale.ErrTooLarge},
		{"0c", pairs, scale.ErrTooLarge},
		{"08aabbcc", pairs, scale.ErrTruncated},
		{"02", func(r *scale.Reader) { r.Bool(); r.U64() }, scale.ErrBadFlag},
		{"03ffffffff00", func(r *scale.Reader) { r.Bytes() }, scale.ErrTruncated},
	} {
		r := reader(t, c.input)
		if c.read(r); !errors.Is(r.Finish(), c.want) {
			t.Errorf("%q: got %v, want %v", c.input, r.Err(), c.want)
		}
	}
}

func TestFramesRoundTripAndEndCleanly(t *testing.T) {
	for _, n := range []int{0, 127, 128, 4097, 100_000} {
		payload := bytes.Repeat([]byte{1, 2, 3}, n)[:n]
		frame := scale.AppendFrame(nil, payload)
		stream := bytes.NewReader(frame)
		if got, err := scale.ReadFrame(stream, n); err != nil || !bytes.Equal(got, payload) || len(frame) != scale.FrameLen(n) {
			t.Errorf("%d bytes: read %d from a frame of %d: %v", n, len(got), len(frame), err)
		}
		if _, err := scale.ReadFrame(stream, n); !errors.Is(err, io.EOF) {
			t.Errorf("after %d bytes: got %v, want EOF", n, err)
		}
	}
}

func TestADeclaredLengthAloneAllocatesLittle(t *testing.T) {
	header := scale.AppendFrameHeader(nil, 1<<30)
	if _, err := scale.ReadFrame(bytes.NewReader(header), 1<<30-1); !errors.Is(err, scale.ErrFrameTooLarge) {
		t.Errorf("past the limit: got %v", err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := scale.ReadFrame(bytes.NewReader(header), 1<<30)
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, io.ErrUnexpectedEOF) || spent > 1<<16 {
		t.Errorf("got %v after allocating %d bytes", err, spent)
	}
}

func FuzzCompactHasOneForm(f *testing.F) {
	f.Add([]byte{7, 0, 0, 0, 0, 1})
	f.Fuzz(func(t *testing.T, b []byte) {
		r := scale.NewReader(b)
		if v := r.Compact(); r.Finish() == nil && !bytes.Equal(scale.AppendCompact(nil, v), b) {
			t.Errorf("%x decodes to %d, which encodes otherwise", b, v)
		}
	})
}
