package chain

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// Config holds the constants of a chain's runtime. Upstream has not settled on a
// grant, so the default one is what a receiver buffers (M30).
type Config struct {
	RelayWindow   int           `param:"relay_window" default:"128" range:"1..100000" doc:"Roots of each sender that the relay chain accepts (M27)."`
	RootRetention time.Duration `param:"root_retention" default:"25h" range:"0s..never" doc:"How long a root that has left the window is still served (M26)."`

	GrantMessages    int         `param:"grant_messages" default:"4096" range:"1..1e9" doc:"Messages that a receiver lets a sender have in flight (M35)."`
	GrantBytes       param.Bytes `param:"grant_bytes" default:"8MiB" range:"1B..1024GiB" doc:"Bytes that a receiver lets a sender have in flight (M35)."`
	GrantMessageSize param.Bytes `param:"grant_message_size" default:"100KiB" range:"3B..100KiB" doc:"Largest encoded payload that a receiver allows (M35)."`

	MaxInFlightMessages int64       `param:"max_in_flight_messages" default:"unlimited" range:"1..unlimited" doc:"A sender's own cap on messages in flight, per channel (M37)."`
	MaxInFlightBytes    param.Bytes `param:"max_in_flight_bytes" default:"unlimited" range:"1B..unlimited" doc:"A sender's own cap on bytes in flight, per channel (M37)."`

	RegisterShare param.Ratio   `param:"register_share" default:"0%" doc:"Share of the grant consumed before the register is republished: 0% is every consuming block, and the design suggests 25% (M38)."`
	RegisterAge   time.Duration `param:"register_age" default:"never" range:"0s..never" doc:"Longest that consumption goes unreported, whatever its share (M38)."`
}

func (c *Config) grant() Grant {
	return Grant{uint32(c.GrantMessages), uint64(c.GrantBytes), uint32(c.GrantMessageSize)}
}
