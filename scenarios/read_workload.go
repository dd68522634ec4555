package scenarios

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

func (r *reader) readWorkload(f *field) {
	items := 0.0
	for _, entry := range f.entries() {
		checkName(entry)
		source := r.readSource(entry.open())
		items += source.Items()
		r.Sources = append(r.Sources, source)
	}
	if items > MaxItems && !r.failed["duration"] {
		f.errorf("this publishes about %.0f items, and the limit is %d; lower the rate or the duration", items, MaxItems)
	}
}

func (r *reader) readSource(f *field) Source {
	s := Source{Name: f.name, From: r.readTarget(f.child("from"))}
	rate, count, replay := f.child("rate"), f.child("count"), f.child("replay")
	preload := f.child("preload").peek().Int != 0
	switch given := slices.DeleteFunc([]*field{rate, count, replay}, func(c *field) bool { return !c.given() }); {
	case len(given) > 1:
		given[1].errorf("a source takes one of rate, count and replay; remove this or %s (null removes one that is inherited)", given[0].name)
	case len(given) == 0 && !f.failed():
		f.errorf("says nothing of how much to publish; add a rate, a count or a replay")
	case len(given) == 0:
	case preload && !count.given():
		f.child("preload").errorf("a preload takes a count, not a %s", given[0].name)
	case preload:
		s.Kind, s.Count = Preload, int(count.value().Int)
		f.child("preload").value()
		f.refuse("for a preload, which every node of the target holds from the start", "at", "start", "stop", "arrivals", "to_all", "spread")
	case rate.given():
		r.readRate(f, &s)
	case count.given():
		r.readCount(f, &s)
	default:
		r.readReplay(f, &s)
	}
	if s.Kind != Replay {
		s.Size = readSize(f.child("size"))
	}
	if s.Kind != Preload {
		toAll := f.child("to_all")
		s.ToAll = toAll.isOn()
		s.Spread = time.Duration(f.child("spread").valueUnless(!s.ToAll && !toAll.failed(), toAll.path, "without to_all").Int)
	}
	s.Keys = f.values(r.origin.protocol.SourceKeys)
	return s
}

func readSize(f *field) Size {
	if name := f.word(); name != "" {
		return Size{Name: name}
	}
	return Size{Range: f.rangeOf[param.Bytes]()}
}

// readPeriod reads when a source publishes, and how its items are spaced.
func (r *reader) readPeriod(f *field, s *Source) {
	start, stop := f.child("start"), f.child("stop")
	s.Start, s.Stop = start.duration(), r.Duration
	if stop.given() {
		s.Stop = stop.duration()
	}
	switch {
	case start.failed() || stop.failed():
	case s.Stop > r.Duration:
		stop.errorf("%s is after the duration, %s, when all publishing stops; stop sooner, or raise duration", timeText(s.Stop), timeText(r.Duration))
	case s.Start >= s.Stop:
		start.errorf("nothing would be published from %s until %s; start sooner, or raise stop or duration", timeText(s.Start), timeText(s.Stop))
	}
	s.Even = f.child("arrivals").value().Text == evenWord
}

func (r *reader) readCount(f *field, s *Source) {
	s.Kind, s.Count = ByCount, int(f.child("count").value().Int)
	at := f.child("at")
	if !at.given() && (f.child("start").given() || f.child("stop").given() || f.child("arrivals").given()) {
		r.readPeriod(f, s)
		return
	}
	f.refuse("beside at, which publishes all at once", "start", "stop", "arrivals")
	s.Start = at.duration()
	if s.Stop = s.Start; s.Start > r.Duration {
		at.errorf("%s is after the duration, %s, when all publishing stops; publish sooner, or raise duration", timeText(s.Start), timeText(r.Duration))
	} else {
		r.checkInRun(at, s.Start)
	}
}

func (r *reader) readRate(f *field, s *Source) {
	s.Kind = ByRate
	f.refuse("beside a rate, which takes start and stop", "at")
	rate := f.child("rate")
	rate.output() // ahead of its period
	r.readPeriod(f, s)
	if !rate.isMap() {
		s.Phases = []Phase{readPhase(rate, s.Start, s.Stop)}
		return
	}
	for _, step := range rate.entries() {
		at, err := param.Parse(param.UnitDuration, step.name)
		start := time.Duration(at.Int)
		switch {
		case err != nil:
			step.report(err)
		case (start < s.Start || start >= s.Stop) && !f.failed():
			step.errorf("this step is outside the time from %s until %s in which the source publishes", timeText(s.Start), timeText(s.Stop))
		case slices.ContainsFunc(s.Phases, func(p Phase) bool { return p.Start == start }):
			step.errorf("there is a step at %s already", at)
		default:
			s.Phases = append(s.Phases, readPhase(step, start, s.Stop))
		}
	}
	if len(s.Phases) == 0 && !rate.failed() {
		rate.errorf("has no steps; write a rate, or steps such as {0s: 10/s, 30s: 50/s}")
	}
	s.joinPhases()
}

func readPhase(f *field, start, stop time.Duration) Phase {
	from, to := f.ends()
	return Phase{start, stop, param.Rate(from.Int), param.Rate(to.Int)}
}

// joinPhases ends each step where the next starts, and starts with the first.
func (s *Source) joinPhases() {
	slices.SortFunc(s.Phases, func(a, b Phase) int { return cmp.Compare(a.Start, b.Start) })
	for i, p := range s.Phases {
		if i == 0 {
			s.Start = p.Start
		} else {
			s.Phases[i-1].Stop = p.Start
		}
	}
}

func (r *reader) readReplay(f *field, s *Source) {
	s.Kind, s.Stop = Replay, r.Duration
	f.refuse("beside a replay, whose file gives the times and sizes", "at", "start", "stop", "arrivals", "size")
	replay := f.child("replay")
	set := replay.dataset(dataFormat{"replay", MaxDataSize, parseReplay})
	if set == nil {
		return
	}
	all := set.publications
	s.Replay = all[:sort.Search(len(all), func(i int) bool { return all[i].At >= r.Duration })]
	if len(s.Replay) == 0 {
		replay.errorf("the first row is at %s, and publishing stops at %s; times count from the start of the run", timeText(all[0].At), timeText(r.Duration))
		return
	}
	if late := len(all) - len(s.Replay); late > 0 {
		replay.warnf("%d of the %d rows are left out, because publishing stops at %s", late, len(all), timeText(r.Duration))
	}
	bySize := func(a, b Publication) int { return cmp.Compare(a.Size, b.Size) }
	s.Size.Low, s.Size.High = slices.MinFunc(s.Replay, bySize).Size, slices.MaxFunc(s.Replay, bySize).Size
}
