package scenarios

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

const transportPath = "network.transport"

func timeText(d time.Duration) string { return param.Duration(d).String() }

func (r *reader) readNetwork(f *field) {
	n := &r.Network
	n.Transport = Transport(f.child("transport").value().Text)
	r.readTopology(f.child("topology"))
	r.readLatency(f.child("latency"))
	n.Jitter = f.child("jitter").duration()
	n.Loss = r.readLoss(f.child("loss"))
	n.LossBurst = r.readPacketKey(f.child("loss_burst")).Float
	n.IdleRestart = f.child("idle_restart").valueUnless(n.Transport != Cubic, transportPath, "on the "+string(n.Transport)+" transport").Int != 0
	n.Queue = time.Duration(r.readPacketKey(f.child("queue")).Int)
	n.Buffer = param.Bytes(f.child("buffer").value().Int)
	n.Timeout = f.child("timeout").duration()
	n.Redial = readRedial(f.child("redial"), r.Declared().Redial)
}

// readPacketKey reads a key that only a transport with packets heeds.
func (r *reader) readPacketKey(f *field) param.Value {
	return f.valueUnless(r.Network.Transport == Ideal, transportPath, "on the ideal transport, which has no packets to lose")
}

func (r *reader) readLoss(f *field) param.Ratio {
	loss := param.Ratio(r.readPacketKey(f).Int)
	r.lossy = r.lossy || loss > 0 || f.failed() || r.varies(f.path)
	return loss
}

func readRedial(f *field, protocolWait time.Duration) Range[time.Duration] {
	switch {
	case !f.given() && protocolWait > 0:
		f.record(param.Duration(protocolWait).String())
		return Range[time.Duration]{protocolWait, protocolWait}
	case !f.given():
		f.record("1s..8s")
		return Range[time.Duration]{time.Second, 8 * time.Second}
	case f.word() == neverWord:
		return Range[time.Duration]{Forever, Forever}
	}
	return f.rangeOf[time.Duration]()
}

func topologyFormat(file string) dataFormat {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".gml":
		return dataFormat{"Shadow graph", MaxDataSize, parseShadow}
	case ".yaml", ".yml", ".json":
		return dataFormat{"Leios topology", MaxLeiosSize, parseLeios}
	default:
		return dataFormat{"edge list", MaxDataSize, parseEdgeList}
	}
}

func (r *reader) readTopology(f *field) {
	if !f.given() {
		return
	}
	if shape := ShapeKind(fold(f.in.text)); slices.Contains(shapeFormat().Choices, string(shape)) {
		f.errorf("this key names a file; for a pattern, write \"shape: %s\" in a group", shape)
		return
	}
	set := f.dataset(topologyFormat(f.in.text))
	if set == nil {
		return
	}
	r.imported, r.Network.Imported = set.nodes, set.edges
	lossy := slices.ContainsFunc(set.edges, func(e Edge) bool { return e.Loss > 0 })
	if set.places != nil {
		r.Network.Latency = Latency{Kind: ByVertex, Places: set.places}
		lossy = set.places.Loss != nil
	}
	if r.lossy = lossy; lossy && r.Network.Transport == Ideal {
		f.warnf("the file's packet loss does nothing on the ideal transport")
	}
}

func (r *reader) readLatency(f *field) {
	latency := &r.Network.Latency
	switch {
	case latency.Kind == ByVertex:
		if f.given() && fold(f.in.text) != geoWord && !r.varies("network.topology") {
			f.errorf("does nothing beside a Shadow graph, which gives every path; remove it")
		}
	case !f.given() || f.word() == geoWord:
		f.record(geoWord)
		r.setRegions(Continents)
	case f.isMap():
		latency.Kind = ByRegion
		if set := f.open().child("rtt_matrix").dataset(dataFormat{"RTT matrix", MaxDataSize, parseMatrix}); set != nil {
			latency.Places = set.places
			r.setRegions(set.places.Names)
		}
	default:
		*latency = Latency{Kind: Drawn, Range: f.rangeOf[time.Duration]()}
	}
}

// checkNetwork judges the network's keys against the rest of the scenario.
func (r *reader) checkNetwork(f *field) {
	if burst := f.child("loss_burst"); r.Network.LossBurst > 1 && !r.lossy {
		burst.errorf("does nothing where no packets are lost; remove it, or set network.loss")
	}
	if r.imported == 0 || r.failed["nodes"] {
		return
	}
	if !slices.ContainsFunc(r.Groups, func(g Group) bool { return g.First+g.Count == r.imported }) {
		f.child("topology").errorf("the file has %d nodes, which are dealt to whole groups in order; make the counts of the first groups add up to %[1]d (all groups have %d)", r.imported, r.Nodes())
	}
	timed := !slices.ContainsFunc(r.Network.Imported, Edge.isUntimed)
	if latency := f.child("latency"); timed && r.Network.Latency.Kind != Geo {
		latency.warnf("applies only to connections that are not in network.topology, which gives its own latencies")
	}
}

func (r *reader) readLinks(f *field) {
	for _, item := range f.items(MaxLinks) {
		item.open()
		link := Link{
			From:    r.readLinkEnd(item.child("from")),
			To:      r.readLinkEnd(item.child("to")),
			Latency: item.child("latency").rangeOf[time.Duration](),
			Loss:    r.readLoss(item.child("loss")),
			OneWay:  item.child("one_way").isOn(),
		}
		if !item.failed() && link.From.Group != Any && link.From.Group == link.To.Group && link.From.Node == link.To.Node && r.candidates(link.From) == 1 {
			item.errorf("links %s to itself", link.From)
		}
		r.Links = append(r.Links, link)
	}
	r.checkListedOnce(f)
}

func (r *reader) readLinkEnd(f *field) Target {
	t := r.readTarget(f)
	if f.given() && !f.failed() && (t.Group == Any || t.Region != Any || t.Count > 0 || t.Share > 0) {
		f.errorf("the end of a link is a group, or one node such as NAME.0")
	}
	return t
}

// checkListedOnce refuses two entries with the same ends, since the latency of the
// second would do nothing.
func (r *reader) checkListedOnce(f *field) {
	if f.failed() || r.failed["nodes"] {
		return
	}
	type end struct{ first, count int }
	endOf := func(t Target) end { return end{r.Groups[t.Group].First + max(t.Node, 0), r.candidates(t)} }
	listed := map[[2]end]bool{}
	for i, item := range f.items(MaxLinks) {
		link := r.Links[i]
		if link.From.Group == Any || link.To.Group == Any {
			continue
		}
		from, to := endOf(link.From), endOf(link.To)
		if listed[[2]end{from, to}] || listed[[2]end{to, from}] {
			item.errorf("%s and %s are linked already, and two nodes share one connection; keep one entry", link.From, link.To)
		}
		listed[[2]end{from, to}] = true
	}
}

func (r *reader) checkLinkCount(f *field) {
	if len(r.mistakes) == 0 && r.MostLinks() > MaxLinks {
		f.errorf("these make %d connections, and the limit is %d; dial fewer peers, or have fewer nodes", r.MostLinks(), MaxLinks)
	}
}

// MostLinks bounds the connections that the scenario makes. It is exact unless
// some are asked for twice.
func (s *Scenario) MostLinks() int {
	links := len(s.Network.Imported)
	for _, l := range s.Links {
		links += s.candidates(l.From) * s.candidates(l.To)
	}
	for i, g := range s.Groups {
		pairs := g.Count * (g.Count - 1) / 2
		within := g.Count * max(g.Shape.Links, 1)
		switch g.Shape.Kind {
		case NoShape:
			within = 0
		case Mesh:
			within = pairs
		default:
		}
		for _, d := range g.Dial {
			peers := d.Peers
			if peers == All {
				peers = s.Groups[d.Group].Count
			}
			if d.Group == i {
				within += g.Count * peers
			} else {
				links += g.Count * peers
			}
		}
		links += min(within, pairs)
	}
	return links
}
