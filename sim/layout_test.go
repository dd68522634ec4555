package sim

import (
	"testing"
	"unsafe"

	"github.com/hearsay-sim/hearsay/sim/link"
)

func TestHostsAndPortsStartOnCacheLines(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the padding is for 64-bit words")
	}
	if host, port := unsafe.Sizeof(host{}), unsafe.Sizeof(link.Port{}); host%64 != 0 || port%64 != 0 {
		t.Errorf("a host takes %d bytes and a port %d: adjust their padding", host, port)
	}
}
