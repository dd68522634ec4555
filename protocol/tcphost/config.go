package tcphost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// Config describes a host. Only Name and Codec are required.
type Config struct {
	// Name is how peers know this host from one connection to the next. It has 1 to
	// 255 bytes, and no two hosts may share it.
	Name  string
	Codec protocol.Codec
	Hello protocol.Hello
	// Address is where to listen. The default is a free port, and an address with
	// only a port, such as ":3000", is on loopback too.
	Address string

	// Monitor takes the node's reports. By default they are discarded.
	Monitor protocol.Monitor
	// OnError is told, between the node's events, why a connection or an attempt at
	// one failed. The peer is "" if it was not admitted.
	OnError func(peer string, err error)
	// Dial connects to an address. The default is plain TCP with keep-alives.
	Dial func(ctx context.Context, address string) (net.Conn, error)

	// HandshakeTimeout limits all of connecting. The default is 10 s.
	HandshakeTimeout time.Duration
	// Timeout limits how long a peer may pause within a message, or take nothing of
	// what is written to it. The default is 30 s. Silence between messages is free.
	Timeout time.Duration
	// The wait before dialling again doubles from RedialMin, by default 1 s, to
	// RedialMax, by default 1 min. A RedialMin of [protocol.Never] means never.
	RedialMin, RedialMax time.Duration

	// MaxUnsent is the backlog, in bytes, beyond which a further message closes the
	// stream. The default is 16 MiB.
	MaxUnsent int
	// MaxInbound limits the streams with peers that this host did not choose. The
	// default is 128.
	MaxInbound int
	// MaxUnnamed limits the connections that have yet to give a name. The oldest
	// makes room, so that silent ones cannot keep others out. The default is 256.
	MaxUnnamed int
	// MaxPeers is how many names the host remembers before it refuses strangers.
	// The default is 65,536.
	MaxPeers int
}

// complete checks c and fills in its defaults.
func (c *Config) complete() error {
	switch {
	case c.Name == "" || len(c.Name) > maxNameLen:
		return fmt.Errorf("a host's name has 1 to %d bytes, not %d", maxNameLen, len(c.Name))
	case c.Codec == nil:
		return errors.New("a host needs a codec")
	case min(c.HandshakeTimeout, c.Timeout, c.RedialMin, c.RedialMax) < 0, min(c.MaxUnsent, c.MaxInbound, c.MaxUnnamed, c.MaxPeers) < 0:
		return errors.New("a time-out or a limit is negative")
	}
	host, port, err := net.SplitHostPort(cmp.Or(c.Address, ":0"))
	if err != nil {
		return err
	}
	c.Address = net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
	if c.Monitor == nil {
		c.Monitor = discard{}
	}
	if c.OnError == nil {
		c.OnError = func(string, error) {}
	}
	if c.Dial == nil {
		c.Dial = DialTCP
	}
	c.HandshakeTimeout, c.Timeout = cmp.Or(c.HandshakeTimeout, 10*time.Second), cmp.Or(c.Timeout, 30*time.Second)
	c.RedialMin = cmp.Or(c.RedialMin, time.Second)
	c.RedialMax = max(cmp.Or(c.RedialMax, time.Minute), c.RedialMin)
	c.MaxUnsent, c.MaxInbound = cmp.Or(c.MaxUnsent, 16<<20), cmp.Or(c.MaxInbound, 128)
	c.MaxUnnamed, c.MaxPeers = cmp.Or(c.MaxUnnamed, 256), cmp.Or(c.MaxPeers, 1<<16)
	return nil
}

// DialTCP is the default [Config.Dial].
func DialTCP(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// discard is a monitor that nobody reads.
type discard struct{}

func (discard) Count(protocol.Counter, int64)                      {}
func (discard) Observe(protocol.Distribution, int64)               {}
func (discard) Level(protocol.Budget, int, int64, int64)           {}
func (discard) Dropped(protocol.Budget, int64)                     {}
func (discard) Copied(protocol.Copies)                             {}
func (discard) Accepted(protocol.Key, protocol.Peer)               {}
func (discard) Tracing() bool                                      { return false }
func (discard) Waited(protocol.Key, protocol.Peer, protocol.Stage) {}
func (discard) Lost(protocol.Key, protocol.Peer, string)           {}
