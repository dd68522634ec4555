package scenarios

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// readFile returns a file's bytes, or why it cannot.
func readFile(path string, limit param.Bytes) ([]byte, error) {
	data, err := readAtMost(path, int64(limit)+1)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, cause.Err)
	}
	if len(data) > int(limit) {
		return nil, fmt.Errorf("%s is larger than the limit of %s", path, limit)
	}
	return data, err
}

func readAtMost(path string, n int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, n))
}

var plainBlanks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// decodeText reads UTF-8, or UTF-16 after a byte-order mark, with any line ends and
// with the no-break spaces that text copied from a web page has.
func decodeText(data []byte) string {
	// These decoders replace what they cannot read, so they do not fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return plainBlanks.Replace(string(text))
}

// relativeTo resolves a path against the folder of the file that names it.
func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// dataFormat is a kind of file that a scenario can name.
type dataFormat struct {
	name  string
	limit param.Bytes
	parse func(text string, at position) (*dataset, error)
}

// dataset is what a data file holds. Each format fills in its own part.
type dataset struct {
	places       *Places
	nodes        int
	edges        []Edge
	publications []Publication
	warnings     []string
	hash         string
}

// datasets remembers the files read for a scenario, so that all its variants
// share one reading of each.
type datasets struct {
	mutex sync.Mutex
	read  map[[2]string]*dataset
}

func (d *datasets) get(path string, format dataFormat) (*dataset, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	id := [2]string{path, format.name}
	if set := d.read[id]; set != nil {
		return set, nil
	}
	data, err := readFile(path, format.limit)
	if err != nil {
		return nil, err
	}
	set, err := format.parse(decodeText(data), position{file: path})
	if err != nil {
		return nil, err
	}
	set.hash = fmt.Sprintf("sha256:%x", sha256.Sum256(data))
	d.read[id] = set
	return set, nil
}

// namedFile is a data file, and the path of the key that names it.
type namedFile struct{ key, path, hash string }

// dataset reads the file that f names, and returns nil if it cannot.
func (f *field) dataset(format dataFormat) *dataset {
	name, ok := f.scalar()
	if !ok {
		return nil
	}
	path := relativeTo(f.in.at.dir, name)
	set, err := f.r.origin.datasets.get(path, format)
	if err != nil {
		f.report(err)
		return nil
	}
	if pinned := f.r.origin.written.child("files").child(f.path); pinned != nil && pinned.kind == scalarNode && pinned.text != set.hash {
		f.errorf("%s is not the file that this scenario was resolved with; restore it, or remove files", path)
	}
	f.record(filepath.Base(path))
	f.r.origin.files = append(f.r.origin.files, namedFile{f.path, path, set.hash})
	for _, warning := range set.warnings {
		f.warnf("%s", warning)
	}
	return set
}
