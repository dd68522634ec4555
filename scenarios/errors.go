package scenarios

import (
	"fmt"
	"strings"
)

// Error is one mistake in a scenario or in a file that it names. All the errors
// of this package are bad input, and [errors.As] finds an *Error in each.
type Error struct {
	// File is a file, a bundled name or a command-line flag. Line is 0 and Path is
	// empty where they do not apply.
	File    string
	Line    int
	Path    string
	Message string
}

func (e *Error) Error() string {
	var parts []string
	if e.Line > 0 {
		parts = append(parts, fmt.Sprintf("%s:%d", e.File, e.Line))
	} else if e.File != "" {
		parts = append(parts, e.File)
	}
	if e.Path != "" {
		parts = append(parts, e.Path)
	}
	return strings.Join(append(parts, e.Message), ": ")
}
