package study

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/atomicfile"
)

// baseline is what a scenario gave when it was last accepted.
type baseline struct {
	Header
	// Source is the scenario's bundled name, or its path from the working folder.
	Source string `json:"source"`
	record
}

// baselineName is a file's name without its folder and extension, so that an edited
// copy finds the original's baseline, or else the bundled name with a dash.
func baselineName(source string) string {
	if isBundled(source) {
		return strings.ReplaceAll(source, "/", "-")
	}
	return strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
}

func isBundled(source string) bool {
	return slices.ContainsFunc(scenarios.Library(), func(b scenarios.Bundled) bool { return b.Name == source })
}

// portable keeps a machine's folders out of a file that is to be committed.
func portable(source string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(source) {
		if relative, err := filepath.Rel(here, source); err == nil {
			source = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(source))
}

func readBaseline(path string) (*baseline, error) {
	b, err := load[baseline](path, kindBaseline)
	if err == nil && !b.isSound() {
		return nil, refuse("%s is damaged: it does not have each metric for each seed", path)
	}
	return b, err
}

func (r record) isSound() bool {
	for _, samples := range r.Samples {
		if len(samples) != len(r.Seeds) {
			return false
		}
	}
	return len(r.Seeds) > 0 && len(r.Samples) > 0
}

// write gives each setting and each metric one line, so that a diff shows what moved.
func (b *baseline) write(path string) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n  \"format\": %d,\n  \"kind\": %q,\n  \"source\": %s,\n  \"seeds\": %s,\n  \"scenario\": %s,\n  \"metrics\": %s\n}\n",
		b.Format, b.Kind, oneLineJSON(b.Source), oneLineJSON(b.Seeds), lineByLineJSON(b.Scenario), lineByLineJSON(b.Samples))
	return atomicfile.Write(path, out.Bytes())
}

func lineByLineJSON[V any](object map[string]V) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		lines = append(lines, "\n    "+oneLineJSON(key)+": "+oneLineJSON(object[key]))
	}
	return "{" + strings.Join(lines, ",") + "\n  }"
}

func oneLineJSON[V any](v V) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // text, whole numbers and samples always encode
	return strings.TrimSpace(out.String())
}

// flatten maps each path of a resolved scenario, but for the seed, to its value.
func flatten(resolved []byte) map[string]string {
	paths := map[string]string{}
	var walk func(path string, n *yaml.Node)
	walk = func(path string, n *yaml.Node) {
		switch n.Kind {
		case yaml.MappingNode:
			for pair := range slices.Chunk(n.Content, 2) {
				walk(path+"."+pair[0].Value, pair[1])
			}
		case yaml.SequenceNode:
			for i, item := range n.Content {
				walk(path+"."+strconv.Itoa(i), item)
			}
		default:
			paths[strings.TrimPrefix(path, ".")] = n.Value
		}
	}
	var document yaml.Node
	if yaml.Unmarshal(resolved, &document) == nil && len(document.Content) == 1 {
		walk("", document.Content[0])
	}
	delete(paths, "seed")
	return paths
}
