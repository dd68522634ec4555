package sim

import (
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// advised is how much of the heap has been marked for huge pages.
var advised atomic.Int64

// preferHugePages asks the kernel to back the heap that a run is about to fill
// with huge pages. A large run touches memory all over, and with small pages most
// of its cache misses also walk the page tables. Go offers no setting for this, so
// a block is allocated, marked and freed untouched; the heap then grows into it.
func preferHugePages(estimate param.Bytes) {
	const worthwhile = 4 << 20
	if estimate < worthwhile {
		return
	}
	size := min(4*int64(estimate), int64(AvailableMemory())) // only address space, until it is used
	if size <= advised.Load() {
		return
	}
	advised.Store(size)
	var block strings.Builder // unlike make, it never clears what it allocates
	block.Grow(int(size))
	block.WriteByte(0)
	_ = syscall.Madvise(unsafe.Slice(unsafe.StringData(block.String()), size), syscall.MADV_HUGEPAGE) // only advice
	runtime.GC()
}
