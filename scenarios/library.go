package scenarios

import (
	"embed"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

//go:embed library
var library embed.FS

// Bundled is a scenario of the embedded library.
type Bundled struct {
	// Name is PROTOCOL/NAME.
	Name, Description string
}

// Library lists the bundled scenarios by name.
func Library() []Bundled {
	var all []Bundled
	for _, name := range bundledNames() {
		b := Bundled{Name: name}
		text, _ := BundledText(name)
		root, _ := parseYAML(string(text), position{})
		if description := root.child("description"); description != nil {
			b.Description = oneLine(description.text)
		}
		all = append(all, b)
	}
	return all
}

// BundledText returns a bundled scenario as it was written, comments included.
func BundledText(name string) ([]byte, error) {
	text, err := library.ReadFile("library/" + strings.TrimSuffix(name, ".yaml") + ".yaml")
	if err != nil {
		return nil, &Error{Message: fmt.Sprintf("no bundled scenario is named %q; %s", abridge(name), likelyBundled(name))}
	}
	return text, nil
}

// likelyBundled says what a name that is not in the library may have meant. Half a
// name may fit several.
func likelyBundled(name string) string {
	var fitting []string
	for _, bundled := range bundledNames() {
		protocol, rest, _ := strings.Cut(bundled, "/")
		if fold(name) == protocol {
			return fmt.Sprintf("\"hearsay scenarios %s\" lists that protocol's", protocol)
		}
		if fold(name) == rest {
			fitting = append(fitting, strconv.Quote(bundled))
		}
	}
	if likely := Nearest(name, bundledNames()); fitting == nil && likely != "" {
		fitting = []string{strconv.Quote(likely)}
	}
	if fitting == nil {
		return `"hearsay scenarios" lists the bundled ones`
	}
	return "did you mean " + strings.Join(fitting, " or ") + "?"
}

func bundledNames() []string {
	files, _ := fs.Glob(library, "library/*/*.yaml") // fails only on a bad pattern
	return namesOf(files, func(file string) string {
		return strings.TrimSuffix(strings.TrimPrefix(file, "library/"), ".yaml")
	})
}
