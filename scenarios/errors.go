package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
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

// position is where something was written.
type position struct {
	file string
	line int
	// dir is what the file paths written there are relative to.
	dir string
}

func (p position) onLine(line int) position {
	p.line = line
	return p
}

func (p position) errorf(format string, args ...any) *Error {
	return &Error{File: p.file, Line: p.line, Message: fmt.Sprintf(format, args...)}
}

// joinErrors lists mistakes by file and line, each once.
func joinErrors(mistakes []*Error) error {
	slices.SortStableFunc(mistakes, func(a, b *Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	mistakes = slices.CompactFunc(mistakes, func(a, b *Error) bool { return *a == *b })
	var all []error
	for _, e := range mistakes[:min(len(mistakes), maxErrors)] {
		all = append(all, e)
	}
	if len(mistakes) > maxErrors {
		all = append(all, &Error{Message: "and more mistakes, which are not listed"})
	}
	return errors.Join(all...)
}

// leaves undoes [errors.Join].
func leaves(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return slices.DeleteFunc([]error{err}, func(e error) bool { return e == nil })
	}
	var all []error
	for _, e := range joined.Unwrap() {
		all = append(all, leaves(e)...)
	}
	return all
}

var separators = strings.NewReplacer("_", "-", " ", "-")

// fold makes names equal that differ only in letter case and word separators.
func fold(name string) string {
	return separators.Replace(strings.ToLower(strings.TrimSpace(name)))
}

// unknown says that a name is not among the known ones, and what was likely meant.
func unknown(what, name string, known []string) string {
	const listed = 24
	name = abridge(name)
	problem := fmt.Sprintf("unknown %s %q", what, name)
	switch likely := Nearest(name, known); {
	case likely != "":
		return fmt.Sprintf("%s; did you mean %q?", problem, likely)
	case len(known) == 0:
		return problem + "; there are none to choose from"
	case len(known) > listed:
		return fmt.Sprintf("%s; write one of %s and %d more", problem, strings.Join(known[:listed], ", "), len(known)-listed)
	}
	return fmt.Sprintf("%s; write one of %s", problem, strings.Join(known, ", "))
}

// Nearest returns the known name that is a slip away from name, or failing that
// the first that contains it. It returns "" if there is neither.
func Nearest(name string, known []string) string {
	name = fold(name)
	best, bestDistance := "", min(len(name)/2, 2+len(name)/8)+1
	for _, k := range known {
		if d := levenshtein.ComputeDistance(name, fold(k)); d < bestDistance {
			best, bestDistance = k, d
		}
	}
	for _, k := range known {
		if best == "" && len(name) >= 4 && strings.Contains(fold(k), name) {
			best = k
		}
	}
	return best
}

// abridge keeps a user's text short enough to quote.
func abridge(text string) string {
	const most = 80
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

func namesOf[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}
