package torture

import (
	"context"
	"slices"
	"strconv"
)

// shrink returns the smallest scenario that it can find which fails as the draft does.
func (s *subject) shrink(ctx context.Context, d draft, f *Failure) *Failure {
	// attempt keeps an edit if the failure survives it.
	attempt := func(edit func(draft)) bool {
		smaller := d.clone()
		edit(smaller)
		scenario, err := s.load(smaller)
		if err != nil {
			return false
		}
		v, err := s.judge(ctx, scenario)
		if err != nil || v.failure == nil || !v.failure.resembles(f) {
			return false
		}
		d, f = smaller, v.failure
		return true
	}
	for progress := f.Check != Termination; progress && ctx.Err() == nil; {
		progress = false
		for _, path := range d.paths() {
			if _, found := d.find(path); found && s.isOptional(path) && attempt(func(d draft) { d.remove(path) }) {
				progress = true
			} else if path[len(path)-1] == "count" {
				progress = lower(d, path, attempt) || progress
			}
		}
	}
	f.Scenario = string(d.text())
	return f
}

// isOptional leaves alone what would bring in a dearer default, or another run altogether.
func (s *subject) isOptional(path []string) bool {
	isFrame := len(path) == 1 && slices.Contains([]string{"protocol", "seed", "duration", "drain", "nodes"}, path[0])
	return !isFrame && !s.isNeeded(path)
}

// lower tries to halve a count, and failing that to take one from it.
func lower(d draft, path []string, attempt func(func(draft)) bool) bool {
	value, found := d.find(path)
	if !found {
		return false
	}
	count, _ := strconv.Atoi(value.Value)
	return count > 1 && slices.ContainsFunc(slices.Compact([]int{count / 2, count - 1}), func(less int) bool {
		return attempt(func(d draft) {
			value, _ := d.find(path)
			value.Value = strconv.Itoa(less)
		})
	})
}
