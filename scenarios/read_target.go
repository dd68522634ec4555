package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

var (
	somePattern = regexp.MustCompile(`(?i)^([\d.+-].*?) of (.+)$`)
	inPattern   = regexp.MustCompile(`(?i)^(\S+) in (.+)$`)
	nodePattern = regexp.MustCompile(`^(.+?)(?:\.(\d+)|\[(\d+)\])$`)
)

// readTarget reads a group, a region, "all", "GROUP in REGION" or one node as
// "GROUP.N", perhaps after "N of" or "N% of".
func (r *reader) readTarget(f *field) Target {
	text, ok := f.scalar()
	if !ok || r.overwhelmed() || r.failed["nodes"] && len(r.Groups) == 0 {
		return everyone
	}
	t := everyone
	t.Text = oneLine(text)
	f.record(t.Text)
	if err := r.parseTarget(&t); err != nil {
		f.report(err)
		return everyone
	}
	if t.Group != Any && !r.counted(t.Group) || t.Group == Any && r.failed["nodes"] {
		return t
	}
	switch candidates := r.candidates(t); {
	case t.Node != Any && t.Node >= r.Groups[t.Group].Count:
		f.errorf("there is no node %d among the %d of %s; nodes count from 0", t.Node, r.Groups[t.Group].Count, r.Groups[t.Group].Name)
	case candidates == 0:
		f.errorf("%q selects no nodes; check the groups' counts and regions", t.Text)
	case t.Count > candidates:
		f.errorf("cannot take %d of only %d nodes", t.Count, candidates)
	}
	return t
}

func (r *reader) parseTarget(t *Target) error {
	pool := t.Text
	if match := somePattern.FindStringSubmatch(pool); match != nil {
		pool = match[2]
		if err := t.parseAmount(match[1]); err != nil {
			return err
		}
	}
	if r.findPool(t, pool) {
		return nil
	}
	var group, region string
	if match := inPattern.FindStringSubmatch(pool); match != nil {
		group, region = match[1], match[2]
	} else if match := nodePattern.FindStringSubmatch(pool); match != nil {
		group = match[1]
		t.Node, _ = strconv.Atoi(match[2] + match[3]) // saturates, and is then too large
	} else {
		return fmt.Errorf("%s", unknown("group or region", pool, slices.Concat(r.groupNames(), r.Regions, []string{allWord})))
	}
	var known bool
	if t.Group, known = r.groups[group]; !known {
		return fmt.Errorf("%s", unknown("group", group, r.groupNames()))
	}
	if region == "" {
		return nil
	}
	if t.Region, known = r.regions[fold(region)]; !known {
		return fmt.Errorf("%s", unknown("region", region, r.Regions))
	}
	return nil
}

// findPool looks a name up among the groups, then the regions.
func (r *reader) findPool(t *Target, name string) bool {
	if group, known := r.groups[name]; known {
		t.Group = group
	} else if region, known := r.regions[fold(name)]; known {
		t.Region = region
	} else {
		return fold(name) == allWord
	}
	return true
}

func (t *Target) parseAmount(text string) error {
	if strings.HasSuffix(text, "%") {
		share, err := param.NewConstant("", param.UnitRatio, "", "0.0000001%..100%", "").Parse(text)
		t.Share = param.Ratio(share.Int)
		return err
	}
	count, err := param.NewConstant("", param.UnitCount, "", upTo(1, MaxNodes), "").Parse(text)
	t.Count = int(count.Int)
	return err
}

// candidates bounds the nodes from which a target takes. It is exact unless the
// target names a region, whose members are drawn.
func (s *Scenario) candidates(t Target) int {
	switch {
	case t.Node != Any:
		return 1
	case t.Group != Any:
		return s.Groups[t.Group].mostIn(t.Region)
	}
	total := 0
	for i := range s.Groups {
		total += s.Groups[i].mostIn(t.Region)
	}
	return total
}

func (g *Group) mostIn(region int) int {
	if region == Any {
		return g.Count
	}
	var inside, total int64
	for _, r := range g.Regions {
		if total += int64(r.Share); r.Region == region {
			inside += int64(r.Share)
		}
	}
	if inside == 0 {
		return 0
	}
	return int((int64(g.Count)*inside + total - 1) / total)
}
