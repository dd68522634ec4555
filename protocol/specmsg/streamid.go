package specmsg

import "fmt"

// ParaID names a parachain.
type ParaID uint32

// StreamID names one of a sender's streams. It holds the eight bytes of M4 as a
// big-endian number, so ids compare as their bytes do.
type StreamID uint64

const streamIDLen = 8

// Kind is what the first byte of a [StreamID] says of its stream.
type Kind uint8

// The kinds of M4. Every first byte from 0x80 up is private, and those between
// Broadcast and Private are reserved.
const (
	Channel   Kind = 0
	Ack       Kind = 1
	Broadcast Kind = 2
	Reserved  Kind = 3
	Private   Kind = 0x80
)

// ChannelID names the stream that carries a channel's payloads to recipient.
func ChannelID(recipient ParaID, domain uint8, num uint16) StreamID {
	return StreamID(recipient)<<24 | StreamID(domain)<<16 | StreamID(num)
}

// AckID names the stream of registers for a channel on which recipient sends.
func AckID(recipient ParaID, domain uint8, num uint16) StreamID {
	return StreamID(Ack)<<56 | ChannelID(recipient, domain, num)
}

// BroadcastID names a stream that anyone may read.
func BroadcastID(domain uint16, subdomain uint8, num uint32) StreamID {
	return StreamID(Broadcast)<<56 | StreamID(domain)<<40 | StreamID(subdomain)<<32 | StreamID(num)
}

// PrivateID names a private stream by the low 63 bits of opaque.
func PrivateID(opaque uint64) StreamID { return StreamID(Private)<<56 | StreamID(opaque) }

// Kind returns the id's kind.
func (id StreamID) Kind() Kind {
	first := Kind(id >> 56)
	if first >= Private {
		return Private
	}
	return min(first, Reserved)
}

// Recipient returns the reader of a Channel or Ack stream.
func (id StreamID) Recipient() ParaID { return ParaID(id >> 24) }

// Counterpart returns the other half of the channel that owner's Channel or Ack
// stream belongs to: the stream that its recipient writes back (M34).
func (id StreamID) Counterpart(owner ParaID) StreamID {
	if id.Kind() == Channel {
		return AckID(owner, uint8(id>>16), uint16(id))
	}
	return ChannelID(owner, uint8(id>>16), uint16(id))
}

// String returns the id's bytes in hex.
func (id StreamID) String() string { return fmt.Sprintf("%016x", uint64(id)) }

// bit returns one bit of the key, counting from the most significant (M14).
func (id StreamID) bit(b uint8) int { return int(id >> (63 - b) & 1) }
