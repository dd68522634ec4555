package chain

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// retention remembers what may be dropped later (M26).
type retention struct {
	// cuts are the watermarks read by blocks that are not yet final.
	cuts []cut
	// roots are those still served, the oldest first, and finalRoots counts the
	// ones among them that are final.
	roots      []servedRoot
	finalRoots int
}

type cut struct {
	block  uint64
	stream specmsg.StreamID
	below  uint64
}

type servedRoot struct {
	block uint64
	at    time.Duration
	root  specmsg.Hash
	// lossy has a cut for each lossy stream that the block appended to.
	lossy []cut
}

func (c *Chain) sealed(b *Block) {
	if !b.Provides() {
		return
	}
	served := servedRoot{block: b.Number, at: b.At, root: b.Streams.Root()}
	for _, g := range b.Grown {
		if g.Stream.Kind() != specmsg.Channel {
			served.lossy = append(served.lossy, cut{b.Number, g.Stream, g.From})
		}
	}
	c.roots = append(c.roots, served)
}

// Finalise says that the blocks up to number are irreversible. So then are the
// blocks whose registers they read, and channel data below those watermarks go.
func (c *Chain) Finalise(number uint64) {
	for len(c.cuts) > 0 && c.cuts[0].block <= number {
		c.ledger.Prune(c.cuts[0].stream, c.cuts[0].below)
		c.cuts = c.cuts[1:]
	}
	for c.finalRoots < len(c.roots) && c.roots[c.finalRoots].block <= number {
		c.finalRoots++
	}
}

// expire gives up the roots that have both left the relay window and outlived
// their retention, and with each the lossy leaves from before its block. Every
// later boundary and head is kept.
func (c *Chain) expire(now time.Duration) (expired []specmsg.Hash) {
	for c.finalRoots > c.config.RelayWindow && now-c.roots[0].at > c.config.RootRetention {
		for _, old := range c.roots[0].lossy {
			c.ledger.Prune(old.stream, old.below)
		}
		expired = append(expired, c.roots[0].root)
		c.roots = c.roots[1:]
		c.finalRoots--
	}
	return expired
}
