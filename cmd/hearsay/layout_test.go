package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/hearsay-sim/hearsay/"

var repository = os.DirFS("../..")

// layers returns the packages in the table of docs/architecture.md, in order.
// One that ends in "/…" stands for those below it too.
func layers(t *testing.T) []string {
	t.Helper()
	page, err := fs.ReadFile(repository, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/…]+)` \\|").FindAllSubmatch(page, -1) {
		names = append(names, string(row[1]))
	}
	return names
}

func layerOf(layers []string, pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool {
		root, tree := strings.CutSuffix(layer, "/…")
		return pkg == root || tree && strings.HasPrefix(pkg, root+"/")
	})
}

// eachSource calls f for every Go file of the module that is not a test.
func eachSource(t *testing.T, f func(name string, file *ast.File)) {
	t.Helper()
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == ".git"):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, 0)
		if err == nil {
			f(name, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// protocolOf returns the protocol that a package implements or models, if any.
func protocolOf(pkg string) string {
	match := regexp.MustCompile(`^(?:protocol|sim/models)/(flood|statement|txsub|specmsg)\b`).FindStringSubmatch(pkg)
	if match == nil {
		return ""
	}
	return match[1]
}

func TestLayoutImportsGoUpTheTableOfPackages(t *testing.T) {
	order := layers(t)
	unused := slices.Clone(order)
	eachSource(t, func(name string, file *ast.File) {
		pkg := path.Dir(name)
		layer := layerOf(order, pkg)
		if layer < 0 {
			t.Errorf("%s is not in docs/architecture.md", pkg)
			return
		}
		unused = slices.DeleteFunc(unused, func(l string) bool { return l == order[layer] })
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imported, ours := strings.CutPrefix(imported, module)
			switch known := protocolOf(imported); {
			case !ours:
			case layerOf(order, imported) > layer:
				t.Errorf("%s imports %s, which is listed below it", name, imported)
			case known != "" && known != protocolOf(pkg) && pkg != "cmd/hearsay":
				t.Errorf("%s has learnt the name of %s", name, known)
			}
		}
	})
	if len(unused) > 0 {
		t.Errorf("docs/architecture.md lists %v, which do not exist", unused)
	}
}

func TestLayoutProtocolsAndModelsHaveNoGoroutinesOrSockets(t *testing.T) {
	eachSource(t, func(name string, file *ast.File) {
		if protocolOf(path.Dir(name)) == "" {
			return
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.GoStmt, *ast.ChanType, *ast.SelectStmt:
				t.Errorf("%s uses goroutines or channels", name)
			case *ast.SelectorExpr:
				if n.Sel.Name == "WaitGroup" {
					t.Errorf("%s waits for goroutines", name)
				}
			case *ast.ImportSpec:
				if n.Path.Value == `"net"` || n.Path.Value == `"crypto/rand"` {
					t.Errorf("%s imports %s", name, n.Path.Value)
				}
			}
			return true
		})
	})
}
