package protocol

// Prefetcher is a [Node] that helps its host to be quick. A host with many nodes
// to run can call several ahead of their events, so that their cache misses
// overlap. It is optional, and changes nothing but speed.
type Prefetcher interface {
	// Prefetch reads what an event is likely to touch, and returns any sum of it
	// and a guess at whom the event will make it send to. The peer may be NoPeer
	// or unknown to the node, and the message nil or of any type.
	Prefetch(p Peer, m Message) (sum uintptr, guess Reach)
}

// Reach is whom a node sends to.
type Reach uint8

// The reaches.
const (
	ReachesNobody Reach = iota
	ReachesPeer         // the one that the event is about
	ReachesAll
)
