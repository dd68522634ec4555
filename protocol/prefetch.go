package protocol

import "unsafe"

// Prefetcher is a [Node] that helps its host to be quick. A host with many nodes
// to run can call several ahead of their events, so that their cache misses
// overlap. It is optional, and changes nothing but speed.
type Prefetcher interface {
	// Prefetch lists, with [Lines.Want], what an event is likely to touch at one depth, and
	// guesses whom the event will make it send to. The peer may be NoPeer or unknown
	// to the node, and the message nil or of any type.
	Prefetch(p Peer, m Message, d Depth, l *Lines) Reach
}

// Depth is how far from a node its state lies. A host goes through the depths in
// order, and may stop early. What is wanted at one depth can be read without
// waiting at the next.
type Depth uint8

// The depths.
const (
	DepthNode Depth = iota // the node, and its tables by peer
	DepthPeer              // what those point to
	DepthItem              // and what that points to
)

// Reach is whom a node sends to.
type Reach uint8

// The reaches.
const (
	ReachesNobody Reach = iota
	ReachesPeer         // the one that the event is about
	ReachesAll
)

// Lines is a list of cache lines to load. Go has no prefetch instruction, and
// ordinary loads overlap well only in a loop that does nothing else.
type Lines struct {
	count uint
	sum   byte // keeps the compiler from dropping the loads
	at    [4096]*byte
}

// Want lists the line on which a value begins. The value must not be empty.
func (l *Lines) Want[T any](value *T) {
	l.at[l.count%uint(len(l.at))] = (*byte)(unsafe.Pointer(value))
	l.count++
}

// Load brings the lines into the cache, and empties the list.
func (l *Lines) Load() {
	sum := l.sum
	for _, p := range l.at[:min(l.count, uint(len(l.at)))] {
		sum += *p
	}
	l.sum, l.count = sum, 0
}
