package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Option changes what a file says, or how it is judged.
type Option func(*options)

type options struct {
	assignments, varied []string
	seed                *uint64
}

// Set applies assignments of the form PATH=VALUE, in order. A value is YAML, and
// is laid over the file as a file is over the one it extends.
func Set(assignments ...string) Option {
	return func(o *options) { o.assignments = slices.Concat(o.assignments, assignments) }
}

// Seed replaces the scenario's seed.
func Seed(seed uint64) Option { return func(o *options) { o.seed = &seed } }

// Varying says that a study varies these paths. A key that does nothing at one of
// their values, such as loss on the ideal transport, is then dropped, not refused.
func Varying(paths ...string) Option {
	return func(o *options) { o.varied = slices.Concat(o.varied, paths) }
}

// origin is what a scenario was made from, and what it resolved to.
type origin struct {
	// layered is the file over all that it extends.
	layered   *node
	protocols []*Protocol
	datasets  *datasets
	options   options

	// written is layered with the options applied.
	written, resolved *node
	protocol          *Protocol
	format            *key
	files             []namedFile
	warnings          []string
}

// Load reads the file with the given name, or else the bundled scenario.
func Load(name string, protocols []*Protocol, opts ...Option) (*Scenario, error) {
	file, err := locate(name, position{})
	if err != nil {
		return nil, err
	}
	return file.load(protocols, opts)
}

// LoadBytes reads a scenario as if it were the file with the given name.
func LoadBytes(name string, data []byte, protocols []*Protocol, opts ...Option) (*Scenario, error) {
	if len(data) > MaxFileSize {
		return nil, position{file: name}.errorf("larger than the limit of %s", param.Bytes(MaxFileSize))
	}
	return document{position{file: name, dir: filepath.Dir(name)}, data}.load(protocols, opts)
}

// With returns the scenario that further options give. It reads no file again.
func (s *Scenario) With(opts ...Option) (*Scenario, error) {
	o := s.origin
	return resolve(s.Name, origin{layered: o.layered, protocols: o.protocols, datasets: o.datasets, options: o.options}, opts)
}

// WithSeed returns the same scenario under another seed.
func (s *Scenario) WithSeed(seed uint64) *Scenario {
	seeded := *s
	seeded.Seed, seeded.origin.options.seed = seed, &seed
	return &seeded
}

// Declared returns the declarations of the scenario's protocol.
func (s *Scenario) Declared() *Protocol { return s.origin.protocol }

// Warnings lists what is allowed but may surprise, such as gaps in a data file.
func (s *Scenario) Warnings() []string { return slices.Clone(s.origin.warnings) }

// document is a scenario file that has been found but not parsed.
type document struct {
	at   position
	data []byte
}

// locate finds a scenario that is named at some position. A bundled scenario has
// no folder, and can name only other bundled ones.
func locate(name string, from position) (document, error) {
	inLibrary := from.file != "" && from.dir == ""
	if inLibrary && !strings.Contains(name, "/") {
		protocol, _, _ := strings.Cut(from.file, "/")
		name = protocol + "/" + name
	}
	path := relativeTo(from.dir, name)
	info, statErr := os.Stat(path)
	isFile := statErr == nil && !info.IsDir()
	if text, err := BundledText(name); err == nil && (inLibrary || !isFile) {
		return document{position{file: strings.TrimSuffix(name, ".yaml")}, text}, nil
	}
	if os.IsNotExist(statErr) {
		return document{}, from.errorf("no file or bundled scenario is named %q; %s", abridge(name), likelyScenario(name, path))
	}
	data, err := readFile(path, MaxFileSize)
	if err != nil {
		return document{}, from.errorf("%v", err)
	}
	return document{position{file: path, dir: filepath.Dir(path)}, data}, nil
}

// likelyScenario looks among the files beside the path, and then in the library.
func likelyScenario(name, path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a missing folder has nothing to suggest
	var stems, files []string
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); ext == ".yaml" || ext == ".yml" {
			stems, files = append(stems, stem(entry.Name())), append(files, entry.Name())
		}
	}
	if i := slices.Index(stems, Nearest(stem(path), stems)); i >= 0 {
		return fmt.Sprintf("did you mean %q?", filepath.Join(filepath.Dir(name), files[i]))
	}
	return likelyBundled(name)
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (d document) load(protocols []*Protocol, opts []Option) (*Scenario, error) {
	layered, err := d.layer(nil)
	if err != nil {
		return nil, err
	}
	return resolve(d.at.file, origin{layered: layered, protocols: protocols, datasets: &datasets{read: map[[2]string]*dataset{}}}, opts)
}

// layer parses the document and lays it over what it extends. The chain names the
// files that extend it.
func (d document) layer(chain []string) (*node, error) {
	root, err := parseYAML(decodeText(d.data), d.at)
	if err != nil {
		return nil, err
	}
	if root.kind != mapNode {
		return nil, root.at.errorf("a scenario is a map with the keys protocol, duration and nodes; \"hearsay init\" writes one to start from")
	}
	if root.child("format") != nil && root.child("metrics") != nil {
		return nil, d.at.errorf("this is a result, not a scenario; \"hearsay report\" reads it")
	}
	extends := root.child("extends")
	if extends == nil || extends.kind == nullNode {
		return root, nil
	}
	base, err := extended(extends, append(chain, d.at.file))
	if err != nil {
		return nil, err
	}
	return overlay(base, root.without("extends")), nil
}

func extended(extends *node, chain []string) (*node, error) {
	if extends.kind != scalarNode {
		return nil, extends.at.errorf("extends takes one file or bundled name")
	}
	base, err := locate(extends.text, extends.at)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(chain, base.at.file):
		return nil, extends.at.errorf("extends goes round in a cycle: %s extends %s", strings.Join(chain, " extends "), base.at.file)
	case len(chain) > MaxExtends:
		return nil, extends.at.errorf("extends is nested more than %d deep, which is the limit", MaxExtends)
	}
	return base.layer(chain)
}

// resolve applies the options to a layered file, and reads the outcome.
func resolve(name string, o origin, opts []Option) (*Scenario, error) {
	for _, opt := range opts {
		opt(&o.options)
	}
	r := &reader{Scenario: &Scenario{Name: name, origin: o}, failed: map[string]bool{}}
	r.origin.written = o.layered
	for _, assignment := range o.options.assignments {
		r.assign(assignment)
	}
	r.readScenario()
	if len(r.mistakes) > 0 {
		return nil, joinErrors(r.mistakes)
	}
	return r.Scenario, nil
}
