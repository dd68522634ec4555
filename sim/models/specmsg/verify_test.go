package specmsg_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/models/specmsg"
)

const exchangesFile = "../../../protocol/specmsg/testdata/specmsg-exchanges.jsonl"

func verify(t *testing.T, name, input string) (string, error) {
	var out bytes.Buffer
	err := specmsg.Model{}.Tools()[0].Run(t.Context(), name, strings.NewReader(input), &out)
	return out.String(), err
}

func TestVerifyPrintsEachVerdict(t *testing.T) {
	text, _ := os.ReadFile(exchangesFile)
	var want strings.Builder
	for _, m := range regexp.MustCompile(`"expect":"(.*?)"`).FindAllSubmatch(text, -1) {
		want.WriteString(string(m[1]) + "\n")
	}
	if got, err := verify(t, exchangesFile, ""); got != want.String() || !errors.Is(err, sim.ErrRejected) {
		t.Errorf("got %v after:\n%s", err, got)
	}
}

const (
	request  = "0000000007d001000100000000000000002296b56542b5601b1e2796e2512323e5259dcd13a302fcbdc5de196b58ad83e4ffffffff"
	response = "00000000000000000000040c8d540100000000"
	good     = `{"request":"` + request + `","response":"` + response + `"}`
)

func TestVerifyReadsFilesAsTheyAreSaved(t *testing.T) {
	untidy := "\ufeff" + good + "\r\n\r\n" + strings.ToUpper(good) + "\n" + strings.ReplaceAll(good, `":"`, `": "0x`)
	if got, err := verify(t, "-", untidy); got != "ok\nok\nok\n" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestVerifyNamesTheLineThatItCannotRead(t *testing.T) {
	for input, want := range map[string]string{
		"\n":                                     "no exchanges",
		good + "\n\nhello":                       "standard input:3: each line must be like",
		`{"request":"00"}`:                       `:1: "response" is missing`,
		`{"request":"0g","response":""}`:         `:1: "request" is not hex`,
		`[{"request":"00","response":"00"}, {}]`: ":1: each line must be like",
	} {
		if _, err := verify(t, "-", input); err == nil || errors.Is(err, sim.ErrRejected) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

func FuzzVerifyLines(f *testing.F) {
	f.Add(good + "\n{}")
	f.Fuzz(func(t *testing.T, input string) {
		if out, err := verify(t, "-", input); err == nil && strings.ReplaceAll(out, "ok\n", "") != "" || errors.Is(err, io.EOF) {
			t.Errorf("got %q and %v", out, err)
		}
	})
}
