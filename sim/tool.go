package sim

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Toolbox is a model that brings commands of its own.
type Toolbox interface {
	Tools() []Tool
}

// Tool is a command that takes one argument, such as "decode statement HEX".
type Tool struct {
	// Path is the command's words. Tools of several models may share the first.
	Path []string
	// Argument names the argument in the usage line.
	Argument string
	Summary  string
	// Run's error is bad input, unless it wraps [ErrRejected].
	Run func(ctx context.Context, argument string, in io.Reader, out io.Writer) error
}

// ErrRejected says that a tool's input was well formed and failed its check.
var ErrRejected = errors.New("verification failed")

// ParseHex reads bytes as people paste them: in either case, with spaces or a 0x.
func ParseHex(text string) ([]byte, error) {
	return hex.DecodeString(strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x"))
}

// HexArgument reads a tool's argument. It takes "-" for standard input, since a
// large message is longer than a command line may be.
func HexArgument(argument string, in io.Reader) ([]byte, error) {
	if argument == "-" {
		const limit = 8 << 20
		text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit+1))
		if err != nil {
			return nil, err
		}
		if len(text) > limit {
			return nil, fmt.Errorf("the input is longer than the limit of %d MiB", limit>>20)
		}
		argument = string(text)
	}
	input, err := ParseHex(argument)
	if err != nil {
		return nil, fmt.Errorf("the input must be pairs of hex digits: %w", err)
	}
	return input, nil
}
