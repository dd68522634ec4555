package scenarios

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// defaultRegions is where Cardano's stake pools were in May 2026, by the countries
// in topology-v4-mainnet of github.com/input-output-hk/ouroboros-leios. The shares
// are in the order of Continents, and the first is rounded down to make 100%.
var defaultRegions = []param.Ratio{466e6, 409e6, 95e6, 20e6, 6e6, 4e6}

func (r *reader) readGroups(f *field) {
	entries := f.entries()
	r.groups = make(map[string]int, len(entries))
	// Groups dial one another, so all are counted first.
	for i, entry := range entries {
		checkName(entry)
		r.groups[entry.name] = i
		r.Groups = append(r.Groups, Group{Name: entry.name, First: r.Nodes(), Count: int(entry.open().child("count").value().Int)})
	}
	for i, entry := range entries {
		r.readGroup(entry, &r.Groups[i])
	}
	switch nodes := r.Nodes(); {
	case nodes == 0 && f.given() && !f.failed():
		f.errorf("there are no nodes; add a group, such as peer: {count: 100}")
	case nodes > MaxNodes:
		f.errorf("the groups have %d nodes, and the limit is %d", nodes, MaxNodes)
	case !f.given():
		r.failed[f.path] = true
	}
}

// counted says whether a group's count can be relied on.
func (r *reader) counted(group int) bool {
	path := "nodes." + r.Groups[group].Name
	written := r.origin.written.child("nodes").child(r.Groups[group].Name)
	return !r.failed[path] || written.child("count") != nil && !r.failed[path+".count"]
}

func (r *reader) readGroup(f *field, g *Group) {
	protocol := r.origin.protocol
	if len(protocol.Roles) > 0 {
		g.Role = f.child("role").value().Text
	}
	g.Behaviour = r.readBehaviour(f.child("behaviour"))
	g.Keys = f.values(protocol.GroupKeys)
	g.Up, g.Down = r.readBandwidth(f.child("up")), r.readBandwidth(f.child("down"))
	g.Loss = r.readLoss(f.child("loss"))
	g.Latency = f.child("latency").rangeOf[time.Duration]()
	g.Start = r.readStart(f.child("start"))
	g.Skew = r.readSkew(f.child("skew"))
	g.Regions = r.readRegions(f.child("regions"))
	g.Shape = r.readShape(f.child("shape"), g)
	for _, entry := range f.child("dial").entries() {
		r.readDial(entry, g)
	}
	g.Inbound = int(f.child("inbound").value().Int)
	g.ReplacePeers = f.child("replace_peers").isOn()
	g.Params = r.Params
	if params := f.child("params"); params.given() {
		g.Params = r.Params.With(params.changes())
		r.validateChanged(params, g.Params)
	}
}

func (r *reader) readStart(f *field) Range[time.Duration] {
	start := f.rangeOf[time.Duration]()
	r.checkInRun(f, start.Low)
	if start.High > r.End() {
		f.warnf("some nodes may never start, because the run ends at %s", timeText(r.End()))
	}
	return start
}

func (r *reader) readSkew(f *field) Range[time.Duration] {
	skew := f.rangeOf[time.Duration]()
	if skew != (Range[time.Duration]{}) && !r.origin.protocol.ReadsWallClock {
		f.errorf("does nothing, because %s never reads a node's wall clock; remove it", r.Protocol)
	}
	return skew
}

// validateChanged checks constants that started from sound ones.
func (r *reader) validateChanged(f *field, values param.Values) {
	if !r.failed["params"] {
		f.validate(r.origin.protocol.Params, values)
	}
}

func (r *reader) readBandwidth(f *field) param.BitRate {
	if !f.given() && r.Network.Latency.Kind == ByVertex {
		return 0
	}
	return param.BitRate(f.value().Int)
}

// readVariant reads NAME or {NAME: SETTINGS}, and returns the name and the field
// of its settings, which is nil if it takes none.
func readVariant(f *field) (string, *field) {
	var name string
	var written *node
	switch {
	case !f.isMap():
		name = f.peek().Text
	case len(f.in.children) != 1:
		f.errorf("write one name, or {NAME: SETTINGS}; to replace one that is inherited, set that to null")
		return "", nil
	default:
		written = f.in.children[0]
		name = f.parse(written.name).Text
	}
	if f.failed() || name == "" {
		return "", nil
	}
	settings := f.holding(name, written)
	if settings.key != nil && len(settings.key.keys) > 0 {
		return name, settings
	}
	if settings.given() && (!settings.isMap() || len(written.children) > 0) {
		settings.errorf("takes no settings; write \"%s: %s\"", f.name, name)
	}
	f.record(name)
	return name, nil
}

// openSettings opens a variant's settings, of which one value gives the first.
func openSettings(f *field) *field {
	if f.given() && f.in.kind == scalarNode {
		first := *f.in
		first.name = f.key.keys[0].Name
		f.in = &node{kind: mapNode, at: first.at, children: []*node{&first}}
	}
	f.output()
	return f.open()
}

func (r *reader) readBehaviour(f *field) Behaviour {
	name, settings := readVariant(f)
	b := Behaviour{Name: name}
	if settings != nil {
		b.Settings = openSettings(settings).values(settingsOf(r.origin.protocol.Behaviours, name))
	}
	return b
}

func settingsOf(variants []Variant, name string) *param.Set {
	for _, v := range variants {
		if v.Name == name {
			return v.Settings
		}
	}
	return nil
}

func (r *reader) readShape(f *field, g *Group) Shape {
	name, settings := readVariant(f)
	shape := Shape{Kind: ShapeKind(name)}
	if settings == nil {
		return shape
	}
	shape.Links = int(openSettings(settings).child("links").value().Int)
	if shape.Kind == SmallWorld {
		shape.Rewire = param.Ratio(settings.child("rewire").value().Int)
	}
	if least := 2*shape.Links + 1; g.Count > 0 && g.Count < least && r.counted(r.groups[g.Name]) {
		f.errorf("%d links for each node take at least %d nodes, and %s has %d; lower links, or write mesh", shape.Links, least, g.Name, g.Count)
	}
	return shape
}

func (r *reader) readDial(f *field, g *Group) {
	peers := All
	if f.word() != allWord {
		peers = int(f.value().Int)
	}
	target, known := r.groups[f.name]
	if !known {
		f.errorf("%s", unknown("group", f.name, r.groupNames()))
		return
	}
	others := r.Groups[target].Count
	if f.name == g.Name {
		others--
	}
	if g.Count > 0 && peers > max(others, 0) && r.counted(target) {
		f.errorf("cannot dial %d distinct peers: %s has only %d to offer; dial at most that many, write all, or raise its count", peers, f.name, others)
	}
	if peers != 0 {
		g.Dial = append(g.Dial, Dial{target, peers})
	}
}

func (s *Scenario) groupNames() []string {
	return namesOf(s.Groups, func(g Group) string { return g.Name })
}

// setRegions fixes the regions that groups can be in.
func (r *reader) setRegions(names []string) {
	r.Regions, r.regions = names, make(map[string]int, len(names))
	for i, name := range names {
		r.regions[fold(name)] = i
	}
}

func (r *reader) readRegions(f *field) []RegionShare {
	if !f.given() {
		return r.everywhere(f)
	}
	if f.in.kind == scalarNode {
		f.record(f.in.text)
		return []RegionShare{{r.region(f, f.in.text), param.Whole}}
	}
	var shares []RegionShare
	var sum param.Ratio
	for _, entry := range f.entries() {
		share := param.Ratio(entry.value().Int)
		shares = append(shares, RegionShare{r.region(entry, entry.name), share})
		sum += share
	}
	// Published shares are rounded, so their sum may be a little off.
	if slack := param.Whole / 100; !f.failed() && (sum < param.Whole-slack || sum > param.Whole+slack) {
		f.errorf("the shares add up to %s; make them 100%% (null removes one that is inherited)", sum)
	}
	return shares
}

// everywhere returns the regions of a group that names none.
func (r *reader) everywhere(f *field) []RegionShare {
	var shares []RegionShare
	switch r.Network.Latency.Kind {
	case Geo:
		for i, share := range defaultRegions {
			shares = append(shares, RegionShare{i, share})
			f.child(Continents[i]).record(share.String())
		}
	case ByRegion:
		for i := range r.Regions {
			shares = append(shares, RegionShare{i, param.Whole / param.Ratio(len(r.Regions))})
		}
	default:
	}
	return shares
}

// region returns the index of a region. Where latency does not depend on regions,
// they are labels for targets, and any name makes one.
func (r *reader) region(f *field, name string) int {
	if i, known := r.regions[fold(name)]; known {
		return i
	}
	switch kind := r.Network.Latency.Kind; {
	case kind == ByRegion && r.Regions == nil: // the matrix could not be read
	case kind == Geo || kind == ByRegion:
		f.errorf("%s", unknown("region", name, r.Regions))
	case !isName(fold(name)) || len(r.Regions) == MaxEntries:
		f.errorf("a region's name has up to 64 letters, digits, _ and -, and there may be %d regions", MaxEntries)
	default:
		if r.regions == nil {
			r.regions = map[string]int{}
		}
		r.regions[fold(name)] = len(r.Regions)
		r.Regions = append(r.Regions, name)
		return len(r.Regions) - 1
	}
	return Any
}
