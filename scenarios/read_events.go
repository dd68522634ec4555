package scenarios

import (
	"slices"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

func (r *reader) readEvents(f *field) {
	for _, item := range f.items(MaxEntries) {
		if chooseEvent(item) {
			r.Events = append(r.Events, r.readEvent(item.open()))
		}
	}
}

// chooseEvent narrows f to the declaration of the one kind of event that it names.
func chooseEvent(f *field) bool {
	kinds := namesOf(f.key.variants, keyName)
	if !f.isMap() {
		f.errorf("expected an event, such as {at: 20s, for: 10s, crash: 3 of GROUP}")
		return false
	}
	named := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return !f.child(kind).given() })
	if len(named) == 1 {
		f.key = f.key.variantOf(f.in)
		return true
	}
	if len(named) > 1 {
		f.errorf("this is both %s; write an event for each", strings.Join(named, " and "))
		return false
	}
	for _, name := range f.in.names() {
		declares := func(v *key) bool { return v.child(name) != nil }
		if !slices.ContainsFunc(f.key.variants, declares) {
			f.errorAt(f.in.child(name).at, "%s", unknown("event", name, kinds))
			return false
		}
	}
	f.errorf("says nothing of what happens; add one of %s, with its target", strings.Join(kinds, ", "))
	return false
}

func (r *reader) readEvent(f *field) Event {
	e := Event{Kind: EventKind(f.key.Name), At: f.child("at").duration(), For: Forever}
	r.checkInRun(f.child("at"), e.At)
	if length := f.child("for"); length.given() && length.key != nil {
		e.For = length.duration()
	}
	e.Target = r.readTarget(f.child(f.key.Name))
	switch e.Kind {
	case Partition:
		r.readPartition(f, &e)
	case Degrade:
		r.readDegrade(f, &e)
	case Crash:
		e.Wipe = f.child("wipe").valueUnless(e.For == Forever, f.child("for").path, "for nodes that never restart").Int != 0
	case Churn:
		r.readChurn(f, &e)
	case Change:
		r.readChange(f.child("params"), &e)
	case Leave, Stall:
	default:
		e.Settings = f.values(settingsOf(r.origin.protocol.Events, f.key.Name))
	}
	return e
}

func (r *reader) readPartition(f *field, e *Event) {
	e.From = r.readTarget(f.child("from"))
	e.OneWay = f.child("one_way").isOn()
	if f.failed() || r.failed["nodes"] {
		return
	}
	t, other := e.Target, e.From
	candidates := r.candidates(t)
	whole := t.Region == Any && t.Take(candidates) == candidates
	if whole && (candidates == r.Nodes() || t.Group == other.Group && t.Node == Any) {
		f.child(f.key.Name).errorf("%q leaves no nodes on the other side; take a part, such as \"50%% of %s\"", t.Text, r.Groups[max(t.Group, 0)].Name)
	}
}

func (r *reader) readDegrade(f *field, e *Event) {
	e.Loss = r.readLoss(f.child("loss"))
	e.Latency = f.child("latency").duration()
	e.Up, e.Down = param.BitRate(f.child("up").value().Int), param.BitRate(f.child("down").value().Int)
	given := func(name string) bool { return f.child(name).given() }
	if !f.failed() && !slices.ContainsFunc([]string{"loss", "latency", "up", "down"}, given) {
		f.errorf("degrades nothing; add loss, latency, up or down")
	}
}

func (r *reader) readChurn(f *field, e *Event) {
	e.Uptime, e.Downtime = f.child("uptime").duration(), f.child("downtime").duration()
	e.Wipe = f.child("wipe").isOn()
	if f.failed() || r.failed["duration"] {
		return
	}
	cycles := float64(min(e.Until(), r.End())-e.At) / float64(max(e.Uptime+e.Downtime, time.Nanosecond))
	if restarts := cycles * float64(e.Target.Take(r.candidates(e.Target))); restarts > MaxRestarts {
		f.errorf("this makes about %.0f restarts, and the limit is %d; raise uptime or downtime", restarts, MaxRestarts)
	}
}

func (r *reader) readChange(f *field, e *Event) {
	if !f.given() {
		return
	}
	if e.Params = f.changes(); len(e.Params) == 0 && !f.failed() {
		f.errorf("changes nothing; give at least one constant")
	}
	for i, g := range r.Groups {
		if (e.Target.Group == Any || e.Target.Group == i) && !f.failed() && !r.failed["nodes"] {
			r.validateChanged(f, g.Params.With(e.Params))
		}
	}
}
