package statement

import (
	"encoding/binary"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/param"
	"github.com/hearsay-sim/hearsay/protocol/statement/affinity"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

// interest is the topics that a node wants, and its advertising of them (G51).
type interest struct {
	host      protocol.Host
	config    *Config
	narrow    bool // it wants only the topics
	topics    []record.Topic
	filter    *wire.Affinity // as last advertised, if ever
	quietTill protocol.Time
	listeners bitset.BitSet // the open peers that speak version 2
}

func (in *interest) wants(s *record.Statement) bool {
	if !in.narrow || len(s.Topics()) == 0 {
		return true
	}
	return slices.ContainsFunc(s.Topics(), func(t record.Topic) bool { return slices.Contains(in.topics, t) })
}

func (in *interest) subscribe(topics []record.Topic) {
	in.narrow, in.topics = true, topics
	if in.host.Now() < in.quietTill {
		in.host.SetTimer(filterTimer, in.quietTill)
	} else {
		in.advertise()
	}
}

func (in *interest) advertise() {
	var seed affinity.Seed
	binary.LittleEndian.PutUint64(seed[:], in.host.Random())
	binary.LittleEndian.PutUint64(seed[8:], in.host.Random())
	rate := float64(in.config.FalsePositiveRate) / float64(param.Whole)
	in.filter = &wire.Affinity{Filter: affinity.Of(seed, in.topics, rate)}
	in.quietTill = in.host.Now() + in.config.FilterDebounce
	for id := range in.listeners.EachSet() {
		in.host.Send(protocol.Peer(id), in.filter)
	}
}

func (in *interest) opened(id protocol.Peer, v wire.Version) {
	if v == wire.V1 {
		return
	}
	in.listeners.Set(uint(id))
	if in.filter != nil {
		in.host.Send(id, in.filter)
	}
}

func (in *interest) closed(id protocol.Peer) { in.listeners.Clear(uint(id)) }
