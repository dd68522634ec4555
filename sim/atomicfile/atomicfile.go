// Package atomicfile writes result files so that a reader, or the next run after
// a crash or a full disk, finds the old content or the new and never a part.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

var errFolder = errors.New("it is a folder")

// Write replaces the file at path with data, keeping its permissions and any
// symbolic link to it. A device or a pipe, such as /dev/stdout, cannot be
// replaced and is written to.
func Write(path string, data []byte) error {
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream is [Write] for content too large to hold, which produce writes to an
// unbuffered writer. If produce fails, the file stays as it was and its error is
// returned as it is.
func Stream(path string, produce func(io.Writer) error) error {
	t, err := locate(path)
	if err != nil {
		return describe(path, err)
	}
	var failure error
	err = t.write(func(f *os.File) error {
		failure = produce(namedWriter{f, path})
		return failure
	})
	return cmp.Or(failure, describe(path, err))
}

type namedWriter struct {
	file *os.File
	path string
}

func (w namedWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, describe(w.path, err)
}

// Check says whether [Write] is likely to succeed, and changes nothing. Call it
// before the work whose result is to be written.
func Check(path string) error {
	t, err := locate(path)
	if err != nil || t.isStream() {
		return describe(path, err)
	}
	draft, err := t.draft()
	if err != nil {
		return describe(path, err)
	}
	return describe(path, errors.Join(draft.Close(), os.Remove(draft.Name())))
}

// target is what a path leads to.
type target struct {
	path string
	// old is nil if nothing is there yet.
	old fs.FileInfo
	// standard is set if the file is this process's own output. Replacing that
	// would lose whatever else is printed.
	standard *os.File
}

func locate(path string) (target, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return target{path: path}, nil
	case err != nil:
		return target{}, err
	case old.IsDir():
		return target{}, errFolder
	}
	t := target{path: path, old: old}
	for _, f := range []*os.File{os.Stderr, os.Stdout} {
		if info, err := f.Stat(); err == nil && os.SameFile(info, old) {
			t.standard = f
		}
	}
	if !t.isStream() {
		t.path, err = filepath.EvalSymlinks(path)
	}
	return t, err
}

func (t target) isStream() bool {
	return t.standard != nil || t.old != nil && !t.old.Mode().IsRegular()
}

func (t target) write(fill func(*os.File) error) error {
	switch {
	case t.standard != nil:
		return fill(t.standard)
	case t.isStream():
		f, err := os.OpenFile(t.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(fill(f), f.Close())
	default:
		return t.replace(fill)
	}
}

// draft creates a file beside the target, because a rename is atomic only within
// one file system. Unlike os.CreateTemp's, its permissions follow the umask.
func (t target) draft() (*os.File, error) {
	name := filepath.Join(filepath.Dir(t.path), "."+rand.Text()+".tmp")
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func (t target) replace(fill func(*os.File) error) error {
	draft, err := t.draft()
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) // nothing is left to remove after the rename
	// Windows will not rename an open file.
	err = cmp.Or(fill(draft), draft.Sync(), draft.Close())
	if err == nil && t.old != nil {
		err = os.Chmod(draft.Name(), t.old.Mode().Perm())
	}
	if err != nil {
		return err
	}
	return os.Rename(draft.Name(), t.path)
}

// describe names the user's path in err, rather than the draft's.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
