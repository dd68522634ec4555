// Command dist builds the release archives and their checksums, with nothing but Go.
// Run it from the root of the repository:
//
//	go run ./cmd/dist -version v1.2.3 linux/amd64 windows/amd64
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hearsay-sim/hearsay/sim/atomicfile"
)

func main() {
	version := flag.String("version", "devel", "what hearsay --version prints")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*version, *out, flag.Args()); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(version, out string, platforms []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := pack(version, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := atomicfile.Write(filepath.Join(out, name), archive); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Print(filepath.Join(out, name))
	}
	return atomicfile.Write(filepath.Join(out, "SHA256SUMS"), sums)
}

// pack returns the archive for a platform: one folder, with the program and its manual.
func pack(version, platform string) (name string, archive []byte, err error) {
	system, processor, ok := strings.Cut(platform, "/")
	if !ok {
		return "", nil, errors.New("write a platform as GOOS/GOARCH")
	}
	staging, err := os.MkdirTemp("", "hearsay-dist")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(staging)
	name = strings.Join([]string{"hearsay", strings.ReplaceAll(version, "/", "-"), system, processor}, "_")
	folder := filepath.Join(staging, name)
	if err := copyManual(folder); err != nil {
		return "", nil, err
	}
	build := exec.Command("go", "build", "-trimpath", "-o", folder,
		"-ldflags", "-s -w -X github.com/hearsay-sim/hearsay/cmd/cli.release="+version, "./cmd/hearsay")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor), os.Stderr
	if err := build.Run(); err != nil {
		return "", nil, err
	}
	suffix, write := ".tar.gz", writeTarball
	if system == "windows" {
		suffix, write = ".zip", writeZip
	}
	var packed bytes.Buffer
	err = write(&packed, os.DirFS(staging))
	return name + suffix, packed.Bytes(), err
}

func copyManual(folder string) error {
	if err := os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs")); err != nil {
		return err
	}
	pages, _ := filepath.Glob("*.md") // it fails only for a bad pattern
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, page), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeTarball(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
