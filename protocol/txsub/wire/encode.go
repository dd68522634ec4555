package wire

import (
	"encoding/binary"
	"math"
)

// The first bytes of CBOR items. Messages are written by hand, because their
// sizes must be known without encoding them.
const (
	majorMask   = 0xe0
	majorUint   = 0x00
	majorBytes  = 0x40
	majorArray  = 0x80
	majorTag    = 0xc0
	indefinite  = 0x1f
	simpleFalse = 0xf4
	simpleTrue  = 0xf5
	stopCode    = 0xff

	// embeddedCBOR is the tag around a transaction's bytes (T6).
	embeddedCBOR = 24
)

// headSize is the length of the shortest head that holds n (T5).
func headSize(n int) int {
	switch {
	case n < 24:
		return 1
	case n <= math.MaxUint8:
		return 2
	case n <= math.MaxUint16:
		return 3
	default:
		return 5
	}
}

func appendHead(dst []byte, major byte, n int) []byte {
	switch headSize(n) {
	case 1:
		return append(dst, major|byte(n))
	case 2:
		return append(dst, major|24, byte(n))
	case 3:
		return binary.BigEndian.AppendUint16(append(dst, major|25), uint16(n))
	default:
		return binary.BigEndian.AppendUint32(append(dst, major|26), uint32(n))
	}
}

func appendList[T any](dst []byte, tag byte, members []T, appendMember func([]byte, T) []byte) []byte {
	dst = append(dst, majorArray|2, tag, majorArray|indefinite)
	for _, m := range members {
		dst = appendMember(dst, m)
	}
	return append(dst, stopCode)
}

func appendEra(dst []byte, era uint16) []byte {
	return appendHead(append(dst, majorArray|2), majorUint, int(era))
}

func appendID(dst []byte, id ID) []byte {
	hash := id.Hash()
	return append(appendHead(appendEra(dst, id.Era), majorBytes, len(hash)), hash[:]...)
}

func appendOffer(dst []byte, o Offer) []byte {
	return appendHead(appendID(append(dst, majorArray|2), o.ID), majorUint, int(o.Size))
}

func appendTx(dst []byte, tx *Tx) []byte {
	dst = appendHead(appendEra(dst, tx.ID().Era), majorTag, embeddedCBOR)
	return tx.AppendBody(appendHead(dst, majorBytes, tx.Len()))
}
