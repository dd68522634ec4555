// Package scenarios reads the YAML files that describe a run, and holds the
// bundled ones.
//
// [Load] layers a file over those it extends, applies overrides, checks the
// result against a [Protocol]'s declarations and returns a [Scenario], in which
// every default is filled in and every quantity is a typed integer. All mistakes
// are reported together, each with its file, line and path.
package scenarios

import (
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Forever is the length of an event that does not end. Use [Event.Until] rather
// than adding it to a time.
const Forever time.Duration = param.Unlimited

// Range holds the values from Low to High, both included. A constant has the two
// equal.
type Range[T ~int64] struct{ Low, High T }

// Scenario is a validated description of a run. It is read-only, and so may be
// shared between goroutines. Lists keep the order of the file.
type Scenario struct {
	// Name is the file or bundled name that was loaded. It is no part of a result.
	Name        string
	Description string
	Protocol    string
	Seed        uint64
	// Duration is how long workloads publish, and Drain how long the run goes on.
	Duration, Drain time.Duration
	Network         Network
	// Params holds every constant, before any group's overrides.
	Params param.Values
	Groups []Group
	// Regions names the places that [RegionShare] and [Target] index. They are the
	// [Continents] under geo latency, the places of an RTT matrix, and otherwise
	// whatever labels the groups use.
	Regions []string
	Links   []Link
	Sources []Source
	Events  []Event
	Expect  []Expectation

	origin origin
}

// End is when the run stops.
func (s *Scenario) End() time.Duration { return s.Duration + s.Drain }

// Nodes counts the nodes of all groups.
func (s *Scenario) Nodes() int {
	if len(s.Groups) == 0 {
		return 0
	}
	last := &s.Groups[len(s.Groups)-1]
	return last.First + last.Count
}

// GroupIndex returns the index of the group with the given name, or [Any].
func (s *Scenario) GroupIndex(name string) int {
	return slices.IndexFunc(s.Groups, func(g Group) bool { return g.Name == name })
}

// Transport names a model of the streams between nodes.
type Transport string

// The transports.
const (
	Cubic Transport = "cubic"
	BBR   Transport = "bbr"
	Ideal Transport = "ideal"
)

// Network is what all links have in common.
type Network struct {
	Latency Latency
	Jitter  time.Duration
	// Loss is the share of packets lost in each direction, and LossBurst the mean
	// number lost in a row: 1 for independent losses.
	Loss        param.Ratio
	LossBurst   float64
	Transport   Transport
	IdleRestart bool
	Queue       time.Duration
	Buffer      param.Bytes
	Timeout     time.Duration
	// Redial is the wait before dialling again: Low at first, doubling up to High.
	// Both are Forever if lost peers are never dialled again.
	Redial Range[time.Duration]
	// Imported are the connections of a Leios file or an edge list. Their ends are
	// node numbers, and both ends dial.
	Imported []Edge
}

// LatencyKind says where the latency between two nodes comes from.
type LatencyKind uint8

// The kinds of latency.
const (
	// Geo derives it from the distance between the nodes' cities.
	Geo LatencyKind = iota
	// Drawn draws it from Range, once for each pair.
	Drawn
	// ByRegion looks it up in Places, which are the scenario's Regions.
	ByRegion
	// ByVertex looks it up in Places, to which the nodes are dealt in turn.
	ByVertex
)

// Latency is the one-way delay between nodes.
type Latency struct {
	Kind   LatencyKind
	Range  Range[time.Duration]
	Places *Places
}

// Continents are the regions of geo latency.
var Continents = []string{"europe", "north-america", "asia", "oceania", "south-america", "africa"}

// Places is a table of the paths between some places.
type Places struct {
	Names []string
	// Latency is one way, from place i to place j at [i*len(Names)+j]. Loss is laid
	// out likewise, and is nil if no path has any.
	Latency []time.Duration
	Loss    []param.Ratio
	// Up and Down are the bandwidth of a host at each place, and nil if the file's
	// format has none.
	Up, Down []param.BitRate
}

// Edge is an imported connection. A latency of 0 leaves it to the network's.
type Edge struct {
	From, To  uint32
	Out, Back time.Duration
	Loss      param.Ratio
}

// Link is an entry of links. It joins every node of From to every node of To,
// each of which is one node or a whole group.
type Link struct {
	From, To Target
	// Latency is drawn for each pair. If it is 0, the network's applies.
	Latency Range[time.Duration]
	// Loss adds to the network's.
	Loss param.Ratio
	// OneWay says that only From dials.
	OneWay bool
}

// Group is a number of like nodes.
type Group struct {
	Name string
	// Nodes are numbered from 0 through the groups in order, so this group's are
	// First to First+Count-1.
	First, Count int
	// Role is empty if the protocol has none.
	Role      string
	Behaviour Behaviour
	// Params holds every constant, with this group's overrides.
	Params param.Values
	// Keys holds the protocol's GroupKeys, with their defaults.
	Keys param.Values
	// Up and Down are 0 where a Shadow graph gives them. A topology's nodes have
	// the final figures.
	Up, Down param.BitRate
	// Loss and Latency add to those of every path to or from one of these nodes.
	Loss    param.Ratio
	Latency Range[time.Duration]
	// Start is when a node first comes up, and Skew how far ahead its wall clock
	// runs. Like Latency, they are drawn for each node.
	Start, Skew Range[time.Duration]
	Regions     []RegionShare
	Shape       Shape
	Dial        []Dial
	// Inbound is how many connections a node accepts, or param.Unlimited.
	Inbound int
	// ReplacePeers says that a node which loses a peer it dialled tries another of
	// that peer's group.
	ReplacePeers bool
}

// Behaviour is [Honest], or one of the protocol's with all its settings.
type Behaviour struct {
	Name     string
	Settings param.Values
}

// IsHonest says whether the group's nodes follow the protocol.
func (g *Group) IsHonest() bool { return g.Behaviour.Name == Honest }

// RegionShare is the part of a group that lies in one of the scenario's Regions.
// A group's shares add up to about 100%.
type RegionShare struct {
	Region int
	Share  param.Ratio
}

// All is the number of peers to dial that stands for every node of the group.
const All = -1

// Dial says that each node dials Peers distinct nodes of the group with an index.
type Dial struct{ Group, Peers int }

// ShapeKind names a pattern of connections within a group.
type ShapeKind string

// The shapes. Both ends of their connections dial.
const (
	NoShape    ShapeKind = ""
	Mesh       ShapeKind = "mesh"
	Line       ShapeKind = "line"
	Ring       ShapeKind = "ring"
	Star       ShapeKind = "star"
	SmallWorld ShapeKind = "small-world"
	ScaleFree  ShapeKind = "scale-free"
)

// Shape is a pattern of connections within a group. A small world or a
// scale-free graph adds Links connections for each node, and a small world then
// moves a share of them, Rewire, to random nodes.
type Shape struct {
	Kind   ShapeKind
	Links  int
	Rewire param.Ratio
}
