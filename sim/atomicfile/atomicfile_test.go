package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hearsay-sim/hearsay/sim/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if string(got) != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func TestOnlyTheResultIsLeftBehind(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "result.json")
	must(t, atomicfile.Write(path, []byte("old")))
	must(t, atomicfile.Check(path))
	err := atomicfile.Stream(path, func(w io.Writer) error {
		_, _ = w.Write([]byte("half"))
		return io.ErrUnexpectedEOF
	})
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a stream that broke off gave %v", err)
	}
	wantContent(t, path, "old")
	must(t, atomicfile.Write(path, []byte("new")))
	wantContent(t, path, "new")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAnUnwritablePathIsNamedWithItsCause(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		dir:                                  "it is a folder",
		filepath.Join(dir, "gone", "r.json"): "there is no folder",
	} {
		for _, err := range []error{atomicfile.Check(path), atomicfile.Write(path, nil)} {
			if err == nil || !strings.Contains(err.Error(), path+": "+want) {
				t.Errorf("%s: got %v, want %q", path, err, want)
			}
		}
	}
}

func TestTheFileIsReplacedBehindItsLinkAndKeepsItsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and Unix permissions")
	}
	dir := t.TempDir()
	file, link, earlier := filepath.Join(dir, "file"), filepath.Join(dir, "link"), filepath.Join(dir, "earlier")
	must(t, os.WriteFile(file, []byte("old"), 0o600))
	must(t, os.Symlink(file, link))
	must(t, os.Link(file, earlier))
	must(t, atomicfile.Write(link, []byte("new")))
	wantContent(t, file, "new")
	wantContent(t, earlier, "old") // so the old bytes were never written over
	if info, _ := os.Stat(file); info.Mode().Perm() != 0o600 {
		t.Errorf("the permissions became %v", info.Mode())
	}
}

func TestRedirectedOutputIsAddedToRatherThanReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	log, err := os.Create(path)
	must(t, err)
	defer log.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = log
	_, err = log.WriteString("table, ")
	must(t, err)
	must(t, atomicfile.Write(path, []byte("result")))
	wantContent(t, path, "table, result")
}
