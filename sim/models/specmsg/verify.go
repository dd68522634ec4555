package specmsg

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
	"github.com/hearsay-sim/hearsay/sim"
)

// maxLineLen has room for six times the largest response, in hex (M24).
const maxLineLen = 64 << 20

// Tools implements [sim.Toolbox].
func (Model) Tools() []sim.Tool {
	return []sim.Tool{{
		Path: []string{"verify"}, Argument: "FILE", Run: verifyFile,
		Summary: `Verify speculative-messaging exchanges: JSON Lines of hex "request" and "response" (- for standard input)`,
	}}
}

func verifyFile(ctx context.Context, name string, in io.Reader, out io.Writer) error {
	if name == "-" {
		return verifyLines(ctx, "standard input", in, out)
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return verifyLines(ctx, name, file, out)
}

// verifyLines prints a verdict for each line that is not blank, as it is read.
func verifyLines(ctx context.Context, name string, in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(nil, maxLineLen)
	number, exchanges, rejected := 1, 0, 0
	for ; ctx.Err() == nil && lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		request, response, err := parseExchange(lines.Bytes())
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		verdict := verdictOf(request, response)
		if exchanges++; verdict != "ok" {
			rejected++
		}
		if _, err := fmt.Fprintln(out, verdict); err != nil {
			return err
		}
	}
	switch err := errors.Join(ctx.Err(), lines.Err()); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: the line is longer than %d MiB", name, number, maxLineLen>>20)
	case err != nil:
		return err
	case exchanges == 0:
		return fmt.Errorf("%s holds no exchanges; %s", name, lineFormat)
	case rejected > 0:
		return fmt.Errorf("%w for %d of %d exchanges", sim.ErrRejected, rejected, exchanges)
	}
	return nil
}

const lineFormat = `each line must be like {"request": "HEX", "response": "HEX"}`

func parseExchange(line []byte) (request, response []byte, err error) {
	var fields struct{ Request, Response *string }
	if err := json.Unmarshal(line, &fields); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", lineFormat, err)
	}
	if request, err = parseHex("request", fields.Request); err == nil {
		response, err = parseHex("response", fields.Response)
	}
	return request, response, err
}

func parseHex(field string, text *string) ([]byte, error) {
	if text == nil {
		return nil, fmt.Errorf("%q is missing; %s", field, lineFormat)
	}
	b, err := sim.ParseHex(*text)
	if err != nil {
		return nil, fmt.Errorf("%q is not hex: %w", field, err)
	}
	return b, nil
}

func verdictOf(request, response []byte) string {
	switch _, err := specmsg.VerifyEncoded(request, response); {
	case err == nil:
		return "ok"
	case errors.Is(err, specmsg.ErrDecode):
		return "decode"
	default:
		return err.Error()
	}
}
