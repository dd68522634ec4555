package scenarios

import (
	"embed"
	"io/fs"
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
		return nil, &Error{Message: unknown("bundled scenario", name, bundledNames())}
	}
	return text, nil
}

func bundledNames() []string {
	files, _ := fs.Glob(library, "library/*/*.yaml") // fails only on a bad pattern
	return namesOf(files, func(file string) string {
		return strings.TrimSuffix(strings.TrimPrefix(file, "library/"), ".yaml")
	})
}
