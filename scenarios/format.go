package scenarios

import (
	"slices"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// The ranges that several keys share.
var (
	anyTime      = "0s.." + param.Duration(MaxDuration).String()
	anyLength    = "1us.." + param.Duration(MaxDuration).String()
	anyLatency   = param.Duration(MinLatency).String() + ".." + param.Duration(MaxLatency).String()
	addedLatency = "0s.." + param.Duration(MaxLatency).String()
)

const (
	anyBandwidth     = "1kbit/s..100Tbit/s"
	anyRate          = "0/s..1e9/s"
	anySize          = "0B..1GiB"
	defaultBandwidth = param.BitRate(100e6)
)

func upTo(low, high int) string {
	return param.Value{Unit: param.UnitCount, Int: int64(low)}.String() + ".." + param.Value{Unit: param.UnitCount, Int: int64(high)}.String()
}

// formatOf declares the scenarios of one protocol.
func formatOf(p *Protocol) *key {
	constants := keysOf(p.Constants())
	return mapKey("", "A scenario.",
		textKey("description", "One line that says what the scenario shows."),
		textKey("extends", "A file or bundled name to start from."),
		textKey("protocol", "The protocol that the nodes run.").require(),
		quantityKey("seed", param.UnitCount, "1", "", "Decides everything that is drawn at random."),
		quantityKey("duration", param.UnitDuration, "", anyTime, "How long workloads publish.").require(),
		quantityKey("drain", param.UnitDuration, "30s", anyTime, "How long the network then has to settle."),
		networkFormat(),
		mapKey("params", "The protocol's constants.", constants...),
		namedKey("nodes", "Groups of nodes, by name.", groupFormat(p, constants)).require(),
		listKey("links", "Connections listed by hand.", linkFormat()),
		namedKey("workload", "Sources of items, by name.", sourceFormat(p)),
		listKey("events", "Faults and changes during the run.", eventFormat(p, constants)),
		listKey("expect", "What must hold for the run to pass.", textKey("", "METRIC[group, window] OP VALUE")),
		namedKey("files", "The hash that each named file must have, as a result file records it.", &key{}),
	)
}

func networkFormat() *key {
	return mapKey("network", "What all links have in common.",
		choiceKey("transport", "How streams behave: as Linux TCP with one of two congestion controls, or ideally.", string(Cubic), string(BBR), string(Ideal)),
		textKey("topology", "A file that gives the connections or the paths: Leios (.yaml, .json), Shadow (.gml) or an edge list."),
		rangeKey("latency", param.UnitDuration, "", anyLatency, "One way. A range is drawn for each pair of nodes; geo, the default, follows distance.").
			orWords(geoWord).orMap(textKey("rtt_matrix", "A CSV file of round-trip times between places.").require()),
		quantityKey("jitter", param.UnitDuration, "0s", addedLatency, "The most that is added at random to each trip."),
		quantityKey("loss", param.UnitRatio, "0%", "", "Packets lost in each direction."),
		quantityKey("loss_burst", param.UnitNumber, "1", "1..1000", "The mean number of packets lost in a row; 1 makes losses independent."),
		switchKey("idle_restart", "true", "Whether an idle connection shrinks its congestion window."),
		quantityKey("queue", param.UnitDuration, "2s", "1us..1h", "The wait at an access link beyond which packets are dropped."),
		quantityKey("buffer", param.UnitBytes, "256KiB", "1KiB..1GiB", "What a stream absorbs before a reader that has stopped holds up its writer."),
		quantityKey("timeout", param.UnitDuration, "30s", "1ms.."+param.Duration(MaxDuration).String(), "How long a connection may hear nothing before it closes."),
		rangeKey("redial", param.UnitDuration, "", "1ms.."+param.Duration(MaxDuration).String(),
			"The wait before dialling a lost peer again, doubling through the range; by default the protocol's own wait (5s for statement), or else 1s..8s.").orWords(neverWord),
	)
}

func groupFormat(p *Protocol, constants []*key) *key {
	group := mapKey("", "A group of like nodes.",
		quantityKey("count", param.UnitCount, "1", upTo(0, MaxNodes), "How many nodes."),
		behaviourFormat(p),
		quantityKey("up", param.UnitBitRate, defaultBandwidth.String(), anyBandwidth, "Each node's uplink."),
		quantityKey("down", param.UnitBitRate, defaultBandwidth.String(), anyBandwidth, "Each node's downlink."),
		quantityKey("loss", param.UnitRatio, "0%", "", "Further loss on every path to or from these nodes."),
		rangeKey("latency", param.UnitDuration, "0s", addedLatency, "Further latency, each way, on every path to or from these nodes."),
		rangeKey("start", param.UnitDuration, "0s", anyTime, "When each node first comes up."),
		rangeKey("skew", param.UnitDuration, "0s", "-"+param.Duration(MaxDuration).String()+".."+param.Duration(MaxDuration).String(), "How far ahead each node's wall clock runs."),
		quantityKey("inbound", param.UnitCount, "unlimited", "0..unlimited", "How many connections a node accepts."),
		switchKey("replace_peers", "false", "Whether a node that loses a peer dials another of that group, rather than the same again."),
		textKey("regions", "Where the nodes are: one region, or a share for each.").orNamed(quantityKey("", param.UnitRatio, "", "", "The share of the group in this region.")),
		shapeFormat(),
		namedKey("dial", "For each group, how many distinct peers a node dials there, or all.",
			quantityKey("", param.UnitCount, "", upTo(0, MaxNodes), "How many distinct peers each node dials in this group.").orWords(allWord)),
		mapKey("params", "Constants that differ for this group.", constants...),
	)
	if len(p.Roles) > 0 {
		group.keys = append(group.keys, choiceKey("role", "The kind of node.", p.Roles...))
	}
	group.keys = append(group.keys, keysOf(p.GroupKeys)...)
	return group
}

func behaviourFormat(p *Protocol) *key {
	behaviour := choiceKey("behaviour", "How the nodes misbehave: a name, or {NAME: SETTINGS}.", Honest)
	for _, v := range p.Behaviours {
		settings := mapKey(v.Name, v.Meaning, keysOf(v.Settings)...)
		if len(settings.keys) > 0 { // one value stands for the first setting
			settings.Constant = settings.keys[0].Constant
			settings.Name, settings.Meaning = v.Name, v.Meaning
		}
		behaviour.Choices = append(behaviour.Choices, v.Name)
		behaviour.keys = append(behaviour.keys, settings)
	}
	return behaviour
}

func shapeFormat() *key {
	links := func() *key {
		return quantityKey("links", param.UnitCount, "4", upTo(1, MaxNodes), "The connections added for each node; the mean degree is twice this.")
	}
	shape := textKey("shape", "A pattern of connections within the group. A star's hub is the first node.").orMap(
		mapKey(string(SmallWorld), "A ring of near neighbours with some links moved at random (Watts and Strogatz).",
			links(), quantityKey("rewire", param.UnitRatio, "10%", "", "The share of links that are moved.")),
		mapKey(string(ScaleFree), "Each node joins earlier ones in proportion to their degree (Barabási and Albert).", links()),
	)
	shape.Choices = []string{string(Mesh), string(Line), string(Ring), string(Star), string(SmallWorld), string(ScaleFree)}
	return shape
}

func linkFormat() *key {
	return mapKey("", "Joins every node of one end to every node of the other.",
		textKey("from", "A node, such as full.0, or a group.").require(),
		textKey("to", "A node or a group.").require(),
		rangeKey("latency", param.UnitDuration, "", anyLatency, "One way; by default the network's."),
		quantityKey("loss", param.UnitRatio, "0%", "", "Further loss on these connections."),
		switchKey("one_way", "false", "Whether only the first end dials."),
	)
}

func sourceFormat(p *Protocol) *key {
	source := mapKey("", "A source of items.",
		textKey("from", "The target at whose nodes items start, each at a random one that is up.").require(),
		rangeKey("rate", param.UnitRate, "", anyRate, "Items in total. FIRST..LAST ramps; a map from times to rates steps.").
			orNamed(rangeKey("", param.UnitRate, "", anyRate, "The rate from this time until the next.")),
		quantityKey("count", param.UnitCount, "", upTo(0, MaxItems), "A number of items: at one time, from start to stop, or preloaded."),
		textKey("replay", "A CSV file of times and sizes."),
		switchKey("preload", "false", "Whether every node of the target holds the items from the start."),
		quantityKey("at", param.UnitDuration, "0s", anyTime, "When a count is published all at once."),
		quantityKey("start", param.UnitDuration, "0s", anyTime, "When publishing starts."),
		quantityKey("stop", param.UnitDuration, "", anyTime, "When publishing stops; by default at the scenario's duration."),
		choiceKey("arrivals", "Whether items come at random or evenly spaced.", "poisson", evenWord),
		rangeKey("size", param.UnitBytes, "512B", anySize, "The data bytes of an item, or a distribution that the protocol names.").orWords(p.Sizes...),
		switchKey("to_all", "false", "Whether each item is given to every node of the target."),
		quantityKey("spread", param.UnitDuration, "0s", anyTime, "The time within which to_all reaches them."),
	)
	source.keys = append(source.keys, keysOf(p.SourceKeys)...)
	return source
}

func eventFormat(p *Protocol, constants []*key) *key {
	at := quantityKey("at", param.UnitDuration, "", anyTime, "When the event starts.").require()
	length := quantityKey("for", param.UnitDuration, "", anyLength, "How long it lasts; by default to the end.")
	wipe := switchKey("wipe", "false", "Whether a node restarts without its stored state.")
	event := func(kind EventKind, meaning string, keys ...*key) *key {
		return mapKey(string(kind), meaning, slices.Concat([]*key{at, length, textKey(string(kind), meaning).require()}, keys)...)
	}
	leave := event(Leave, "The target closes its streams and goes away for good.")
	leave.keys = slices.DeleteFunc(leave.keys, func(k *key) bool { return k == length })
	variants := []*key{
		event(Partition, "Nothing passes between the target and the other side.",
			textKey("from", "The other side; by default all other nodes."),
			switchKey("one_way", "false", "Whether only what the target sends is lost.")),
		event(Degrade, "The target's access links get worse.",
			quantityKey("loss", param.UnitRatio, "0%", "", "Further loss."),
			quantityKey("latency", param.UnitDuration, "0s", addedLatency, "Further latency, each way."),
			quantityKey("up", param.UnitBitRate, "", anyBandwidth, "The uplink meanwhile."),
			quantityKey("down", param.UnitBitRate, "", anyBandwidth, "The downlink meanwhile.")),
		event(Crash, "The target stops silently, and restarts when the event ends.", wipe),
		leave,
		event(Churn, "Each node of the target closes its streams, goes down and comes back, at random.",
			quantityKey("uptime", param.UnitDuration, "", anyLength, "The mean time up.").require(),
			quantityKey("downtime", param.UnitDuration, "", anyLength, "The mean time down.").require(), wipe),
		event(Stall, "The target stops reading, yet stays honest."),
		event(Change, "The target runs with other constants.", mapKey("params", "The constants that change.", constants...).require()),
	}
	for _, v := range p.Events {
		variants = append(variants, event(EventKind(v.Name), v.Meaning, keysOf(v.Settings)...))
	}
	return &key{Meaning: "One event.", keys: []*key{}, variants: variants}
}

// The words that stand in place of a quantity.
const (
	geoWord   = "geo"
	neverWord = "never"
	allWord   = "all"
	evenWord  = "even"
)
