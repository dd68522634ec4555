package scenarios

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

var (
	expectPattern   = regexp.MustCompile(`^(.*?)\s*(<=|>=|==|!=|<|>|=)\s*([^<>=]*)$`)
	selectorPattern = regexp.MustCompile(`^([^\s\[\]]+)\s*(?:\[([^\[\]]*)\])?$`)
	typesetOps      = strings.NewReplacer("≤", "<=", "≥", ">=", "≠", "!=")
)

func (r *reader) readExpectations(f *field) {
	if f.given() && f.in.kind == scalarNode { // one needs no list
		f.in = &node{kind: listNode, at: f.in.at, children: []*node{f.in}}
	}
	for _, item := range f.items(MaxEntries) {
		text, ok := item.scalar()
		if !ok || r.overwhelmed() {
			continue
		}
		e, err := r.parseExpectation(oneLine(text))
		if err != nil {
			item.report(err)
			continue
		}
		item.record(e.Text)
		r.Expect = append(r.Expect, e)
	}
}

func (s *Scenario) parseExpectation(text string) (Expectation, error) {
	match := expectPattern.FindStringSubmatch(typesetOps.Replace(text))
	if match == nil {
		return Expectation{}, fmt.Errorf("cannot read %q; write METRIC OP VALUE, such as latency.p99 < 2s", abridge(text))
	}
	selector, err := s.parseSelector(match[1])
	if err != nil {
		return Expectation{}, err
	}
	e := Expectation{Text: text, Selector: selector, Op: Op(match[2])}
	if e.Op == "=" {
		e.Op = Equal
	}
	value, err := param.Parse(selector.Unit, match[3])
	if err != nil && selector.Unit == param.UnitCount {
		value, err = param.Parse(param.UnitNumber, match[3]) // a mean of counts is not whole
	}
	e.Value = value.Base()
	return e, err
}

// Select reads METRIC[group, window], in which the brackets and either of their
// parts are optional.
func (s *Scenario) Select(text string) (Selector, error) {
	selector, err := s.parseSelector(strings.TrimSpace(text))
	if err != nil {
		return Selector{}, &Error{Message: err.Error()}
	}
	return selector, nil
}

func (s *Scenario) parseSelector(text string) (Selector, error) {
	match := selectorPattern.FindStringSubmatch(text)
	if match == nil {
		return Selector{}, fmt.Errorf("cannot read %q; write METRIC or METRIC[group, window], such as latency.p99[full, 0s..15s]", abridge(text))
	}
	metric, known := s.origin.protocol.Figure(strings.ToLower(match[1]))
	if !known {
		names := namesOf(s.origin.protocol.Figures, func(m param.Metric) string { return m.Name })
		return Selector{}, errors.New(unknown("metric", match[1], names))
	}
	selector := Selector{Metric: metric.Name, Unit: metric.Unit}
	for part := range strings.SplitSeq(match[2], ",") {
		if err := s.narrow(&selector, strings.TrimSpace(part)); err != nil {
			return Selector{}, err
		}
	}
	return selector, nil
}

// narrow applies one part of a selector's brackets.
func (s *Scenario) narrow(selector *Selector, part string) (err error) {
	from, to, isWindow := strings.Cut(part, "..")
	switch {
	case part == "":
	case isWindow && selector.Window.IsWhole():
		selector.Window, err = s.parseWindow(from, to)
	case isWindow || selector.Group != "":
		err = errors.New("the brackets take one group and one window")
	case s.GroupIndex(part) == Any:
		err = errors.New(unknown("group", part, s.groupNames()))
	default:
		selector.Group = part
	}
	return err
}

var windowEnd = param.NewConstant("", param.UnitDuration, "", anyTime, "")

func (s *Scenario) parseWindow(from, to string) (Window, error) {
	first, err := windowEnd.Parse(from)
	if err != nil {
		return Window{}, err
	}
	last, err := windowEnd.Parse(to)
	w := Window{time.Duration(first.Int), time.Duration(last.Int)}
	switch {
	case err != nil:
	case w.From >= w.To:
		err = fmt.Errorf("the window %s..%s is empty; write the earlier time first", first, last)
	case w.From >= s.End():
		err = fmt.Errorf("the window starts at %s, and the run ends at %s", first, timeText(s.End()))
	}
	return w, err
}
