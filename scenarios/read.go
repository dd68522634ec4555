package scenarios

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// reader fills in a scenario from what is written.
type reader struct {
	*Scenario
	mistakes []*Error
	// failed holds the paths at and above each mistake. Checks that rest on such a
	// path are skipped, so that one mistake gives one message.
	failed map[string]bool
	// groups and regions give the index of each name, a region's folded.
	groups, regions map[string]int
	// imported counts the nodes of a Leios file or an edge list.
	imported int
	// lossy says whether any path loses packets at any time.
	lossy bool
}

// overwhelmed says that there are more mistakes than will be listed, so that
// costly suggestions can be spared.
func (r *reader) overwhelmed() bool { return len(r.mistakes) > 2*maxErrors }

// varies says whether a study varies the path, or a map that holds it.
func (r *reader) varies(path string) bool {
	return slices.ContainsFunc(r.origin.options.varied, func(varied string) bool {
		return strings.HasPrefix(path+".", strings.Join(splitPath(varied), ".")+".")
	})
}

func (r *reader) readScenario() {
	r.origin.resolved = &node{kind: mapNode}
	r.origin.format = formatOf(&Protocol{})
	root := &field{r: r, key: r.origin.format, in: r.origin.written, out: r.origin.resolved}
	if text, ok := root.child("description").scalar(); ok {
		r.Description = oneLine(text)
		root.child("description").record(r.Description)
	}
	if !r.readProtocol(root) {
		return // what else is allowed depends on the protocol
	}
	root.open()
	r.readSeed(root.child("seed"))
	r.readTimes(root.child("duration"), root.child("drain"))
	network := root.child("network").open()
	r.readNetwork(network)
	r.Params = root.child("params").open().values(r.origin.protocol.Constants())
	r.readGroups(root.child("nodes"))
	r.readLinks(root.child("links"))
	r.readWorkload(root.child("workload"))
	r.readEvents(root.child("events"))
	r.readExpectations(root.child("expect"))
	r.checkNetwork(network)
	r.checkLinkCount(root.child("nodes"))
	if check := r.origin.protocol.Check; check != nil && len(r.mistakes) == 0 {
		for _, err := range leaves(check(r.Scenario)) {
			root.report(err)
		}
	}
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) }), " ")
}

func (r *reader) readProtocol(root *field) bool {
	f := root.child("protocol")
	f.key.Choices = namesOf(r.origin.protocols, func(p *Protocol) string { return p.Name })
	r.Protocol = f.value().Text
	i := slices.Index(f.key.Choices, r.Protocol)
	if i < 0 {
		root.open()
		return false
	}
	r.origin.protocol = r.origin.protocols[i]
	r.origin.format = formatOf(r.origin.protocol)
	root.key = r.origin.format
	return true
}

// readSeed takes all 64 bits, which is one more than a count has.
func (r *reader) readSeed(f *field) {
	text, _ := f.scalar()
	var err error
	if r.Seed, err = strconv.ParseUint(text, 10, 64); err != nil && !f.failed() {
		r.Seed = uint64(f.peek().Int)
	}
	if seed := r.origin.options.seed; seed != nil {
		r.Seed = *seed
	}
	f.output() // keeps its place for [Scenario.seeded]
}

func (r *reader) readTimes(duration, drain *field) {
	r.Duration, r.Drain = duration.duration(), drain.duration()
	if duration.failed() || drain.failed() || !duration.given() {
		r.failed[duration.path] = true
		r.Duration = MaxDuration + time.Second // no time is then too late
	} else if r.End() == 0 {
		duration.errorf("the run would take no time; give it a duration or a drain")
	}
}

var namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]*$`)

func isName(name string) bool {
	return utf8.RuneCountInString(name) <= 64 && namePattern.MatchString(name)
}

// checkName keeps a group's or source's name usable in paths, targets and metrics.
func checkName(f *field) {
	if !isName(f.name) {
		f.errorf("a name has up to 64 letters, digits, _ and -, and does not start with -")
	}
}

// checkInRun refuses a time at which the run is already over.
func (r *reader) checkInRun(f *field, at time.Duration) {
	if at >= r.End() && r.End() > 0 {
		f.errorf("%s is too late: the run ends at %s (duration + drain); make it earlier, or the run longer", timeText(at), timeText(r.End()))
	}
}
