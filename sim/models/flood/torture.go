package flood

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/sim/torture"
)

// Copies implements [sim.Carrier].
func (*plan) Copies(protocol.Message) int { return 1 }

// Torture implements [torture.Subject].
func (Model) Torture() torture.Terms { return torture.Terms{Promise: torture.Gossip(cause)} }

// cause states the promise: a node sends a message once, to the peers that it has
// at first sight.
func cause(h *torture.Hop) string {
	_, looping := h.Looping()
	switch sight, _ := h.Got(h.From); {
	case h.Apart() == "" && (looping || !h.Connected()):
		return "" // whatever was lost, the two should have a stream again
	case h.World().Items[h.Item].Preload:
		return "a preload is never sent"
	case h.Cut():
		return "the one copy was lost when its stream closed"
	case !h.OpenAt(sight):
		return "there was no stream when the neighbour first saw it"
	}
	return ""
}
